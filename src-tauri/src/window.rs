//! The one window: opening, showing and hiding it, and files dropped on it.

use std::time::Duration;

use keelyard_app::{App, WindowLock};
use keelyard_model::{AppEvent, ConcernLink};
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, DragDropEvent, Manager, WebviewWindow, WebviewWindowBuilder, Window, WindowEvent};

use crate::shell::Shell;
use crate::{platform, quit, size};

const LATER_START_PAUSE: Duration = Duration::from_millis(200);

pub fn open(handle: &AppHandle) -> tauri::Result<()> {
    for mut config in handle.config().app.windows.clone() {
        size::restore(handle, &mut config);
        let window = WebviewWindowBuilder::from_config(handle, &config)?
            // The screen may be smaller than the one that the size is from.
            .prevent_overflow()
            .browser_accelerator_keys(false)
            .on_navigation(platform::is_own_page)
            .on_new_window(|_, _| NewWindowResponse::Deny)
            .build()?;
        platform::offer_keys_to_the_page_first(&window)?;
    }
    Ok(())
}

pub fn get(handle: &AppHandle) -> Option<WebviewWindow> {
    handle.get_webview_window("main")
}

pub fn on_event(window: &Window, event: &WindowEvent) {
    let handle = window.app_handle();
    match event {
        WindowEvent::DragDrop(drag) => {
            if let Some(app) = handle.state::<Shell>().started() {
                on_drag(app, drag);
            }
        }
        WindowEvent::Resized(_) => {
            if let Some(window) = get(handle) {
                size::remember_soon(window);
            }
        }
        WindowEvent::CloseRequested { api, .. } => {
            api.prevent_close();
            quit::request(handle);
        }
        _ => {}
    }
}

/// Calls off a quit that waits for operations.
pub fn show(handle: &AppHandle) {
    if let Some(window) = get(handle).filter(|_| quit::stay_if(|| true)) {
        let _ = window.show().and_then(|()| window.unminimize()).and_then(|()| window.set_focus());
    }
}

pub fn hide(handle: &AppHandle) {
    let Some(window) = get(handle) else { return };
    let _ = handle.run_on_main_thread(move || {
        let _ = size::remember(&window);
        let _ = window.hide();
    });
}

/// Holds the lock until the process ends.
pub async fn show_for_later_starts(handle: AppHandle, lock: WindowLock) {
    loop {
        tokio::time::sleep(LATER_START_PAUSE).await;
        if quit::stay_if(|| lock.answer()) {
            show(&handle);
        }
    }
}

/// Without a link, the whole list.
pub fn show_concern(handle: &AppHandle, link: Option<ConcernLink>) {
    show(handle);
    if let Some(app) = handle.state::<Shell>().started() {
        app.announce(AppEvent::ShowConcern { link });
    }
}

fn on_drag(app: App, drag: &DragDropEvent) {
    let (over, dropped) = match drag {
        DragDropEvent::Enter { paths, .. } => (!paths.is_empty(), Vec::new()),
        DragDropEvent::Drop { paths, .. } => (false, paths.clone()),
        DragDropEvent::Leave => (false, Vec::new()),
        _ => return,
    };
    app.announce(AppEvent::Dragging { over });
    if !dropped.is_empty() {
        tauri::async_runtime::spawn(async move {
            app.announce(match app.import_files(dropped, false).await {
                Ok(import) => AppEvent::Dropped { import },
                Err(error) => AppEvent::DropFailed { error },
            });
        });
    }
}
