//! The desktop app: a window around `keelyard-app`.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bridge;
mod commands;
mod dialogs;
mod menu;
mod notifications;
mod page;
mod platform;
mod quit;
mod shell;
mod size;
mod tray;
mod window;

use std::process::ExitCode;

use keelyard_app::{PASSPHRASE_VARIABLE, Settings, WindowClaim, WindowLock};
use keelyard_model::Result;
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
    if let Some(problem) = platform::missing_display() {
        eprintln!("{problem}");
        return ExitCode::FAILURE;
    }
    match settings.as_ref().map(|settings| WindowLock::claim(&settings.folder)) {
        Ok(Ok(WindowClaim::Granted(lock))) => run(settings, Some(lock)),
        Ok(Ok(WindowClaim::Shown)) => ExitCode::SUCCESS,
        Ok(Ok(WindowClaim::Unanswered)) => {
            eprintln!(
                "Keelyard is already running on this data folder, and does not answer. End it, then try again."
            );
            ExitCode::FAILURE
        }
        // The window says what is wrong with the folder.
        _ => run(settings, None),
    }
}

fn run(settings: Result<Settings>, lock: Option<WindowLock>) -> ExitCode {
    let built = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(tauri::generate_handler![bridge::call, bridge::subscribe])
        .on_window_event(window::on_event)
        .setup(|tauri| {
            let handle = tauri.handle();
            tauri.manage(Shell::new(handle.clone(), settings));
            tauri.manage(bridge::Subscription::default());
            tauri::async_runtime::spawn(Shell::warm_up(handle.clone()));
            window::open(handle)?;
            menu::install(handle)?;
            if let Some(lock) = lock {
                tauri::async_runtime::spawn(window::show_for_later_starts(handle.clone(), lock));
            }
            Ok(())
        })
        .build(tauri::generate_context!());
    match built {
        Ok(tauri) => {
            tauri.run(|handle, event| match event {
                RunEvent::Exit => {
                    quit::commit();
                    tauri::async_runtime::block_on(handle.state::<Shell>().shut_down());
                }
                event if platform::is_reopening(&event) => window::show(handle),
                _ => {}
            });
            ExitCode::SUCCESS
        }
        Err(cause) => {
            eprintln!("Keelyard could not open its window: {cause}.");
            ExitCode::FAILURE
        }
    }
}
