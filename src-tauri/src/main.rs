//! The desktop app: a window around `keelyard-app`.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bridge;
mod commands;
mod dialogs;
mod notifications;
mod shell;
mod tray;
mod window;

use std::process::ExitCode;

use keelyard_app::{PASSPHRASE_VARIABLE, Settings};
use tauri::{Manager, RunEvent};

use crate::shell::Shell;

fn main() -> ExitCode {
    let settings = Settings::from_environment();
    // The web view starts processes of its own, which must not inherit the passphrase.
    // SAFETY: no other thread exists yet.
    #[allow(unsafe_code)]
    unsafe {
        std::env::remove_var(PASSPHRASE_VARIABLE);
    }
    if let Some(problem) = window::missing_display() {
        eprintln!("{problem}");
        return ExitCode::FAILURE;
    }

    let built = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(tauri::generate_handler![bridge::call, bridge::subscribe])
        .on_window_event(window::on_event)
        .setup(|tauri| {
            tauri.manage(Shell::new(tauri.handle().clone(), settings));
            tauri.manage(bridge::Subscription::default());
            tauri::async_runtime::spawn(Shell::warm_up(tauri.handle().clone()));
            Ok(window::open(tauri)?)
        })
        .build(tauri::generate_context!());
    match built {
        Ok(tauri) => {
            tauri.run(|handle, event| {
                if let RunEvent::Exit = event {
                    tauri::async_runtime::block_on(handle.state::<Shell>().shut_down());
                }
            });
            ExitCode::SUCCESS
        }
        Err(cause) => {
            eprintln!("Keelyard could not open its window: {cause}.");
            ExitCode::FAILURE
        }
    }
}
