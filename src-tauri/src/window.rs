//! The one window: opening it, closing it, and files dropped on it.

use std::time::Duration;

use keelyard_app::App;
use keelyard_model::AppEvent;
use tauri::webview::NewWindowResponse;
use tauri::{DragDropEvent, Manager, Url, WebviewWindowBuilder, Window, WindowEvent};

use crate::shell::Shell;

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
            tauri::async_runtime::spawn(quit_when_idle(app, window.clone()));
        }
        _ => {}
    }
}

/// Operations outlive the window. A window that is opened meanwhile shows their progress.
async fn quit_when_idle(app: App, window: Window) {
    let _ = window.hide();
    while app.is_working().await.unwrap_or(false) {
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
    window.app_handle().exit(0);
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
