//! The one window: opening it, closing it, and files dropped on it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use keelyard_app::App;
use keelyard_model::{AppEvent, ConcernLink};
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, DragDropEvent, Manager, Url, WebviewWindowBuilder, Window, WindowEvent};

use crate::shell::Shell;

/// Showing the window again calls off a quit that waits for operations.
static IS_QUITTING: AtomicBool = AtomicBool::new(false);

/// GTK would panic without one.
pub fn missing_display() -> Option<&'static str> {
    let is_unset = |name| std::env::var_os(name).is_none_or(|value| value.is_empty());
    (cfg!(target_os = "linux") && is_unset("DISPLAY") && is_unset("WAYLAND_DISPLAY")).then_some(
        "There is no display to open a window on. The `keelyard` command does the same job without one.",
    )
}

pub fn open(tauri: &tauri::App) -> tauri::Result<()> {
    for config in &tauri.config().app.windows {
        WebviewWindowBuilder::from_config(tauri, config)?
            .on_navigation(is_own_page)
            .on_new_window(|_, _| NewWindowResponse::Deny)
            .build()?;
    }
    Ok(())
}

fn is_own_page(url: &Url) -> bool {
    if cfg!(windows) { url.host_str() == Some("tauri.localhost") } else { url.scheme() == "tauri" }
}

pub fn on_event(window: &Window, event: &WindowEvent) {
    let Some(app) = window.state::<Shell>().started() else { return };
    match event {
        WindowEvent::DragDrop(drag) => on_drag(app, drag),
        WindowEvent::CloseRequested { api, .. } => {
            api.prevent_close();
            quit(window.app_handle(), app);
        }
        _ => {}
    }
}

/// Operations outlive the window. A window that is opened meanwhile shows their progress.
pub fn quit(handle: &AppHandle, app: App) {
    IS_QUITTING.store(true, Ordering::Relaxed);
    let handle = handle.clone();
    tauri::async_runtime::spawn(async move {
        for window in handle.webview_windows().values() {
            let _ = window.hide();
        }
        while IS_QUITTING.load(Ordering::Relaxed) && app.is_working().await.unwrap_or(false) {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        if IS_QUITTING.load(Ordering::Relaxed) {
            handle.exit(0);
        }
    });
}

pub fn show(handle: &AppHandle) {
    IS_QUITTING.store(false, Ordering::Relaxed);
    for window in handle.webview_windows().values() {
        let _ = window.show().and_then(|()| window.unminimize()).and_then(|()| window.set_focus());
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
