//! The system's own dialogs. Paths come from here and from drops, never from the web view.

use std::path::PathBuf;

use tauri::{AppHandle, Manager, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, MessageDialogButtons, MessageDialogKind};
use tokio::sync::oneshot;

fn dialog(handle: &AppHandle, title: &str) -> FileDialogBuilder<Wry> {
    let mut dialog = handle.dialog().file().set_title(title);
    if let Ok(home) = handle.path().home_dir() {
        dialog = dialog.set_directory(home);
    }
    match crate::window::get(handle) {
        Some(window) => dialog.set_parent(&window),
        None => dialog,
    }
}

pub async fn pick_files(handle: &AppHandle, title: &str) -> Option<Vec<PathBuf>> {
    let (sender, receiver) = oneshot::channel();
    dialog(handle, title).pick_files(|paths| drop(sender.send(paths)));
    receiver.await.ok()??.into_iter().map(|path| path.into_path().ok()).collect()
}

pub async fn pick_file(handle: &AppHandle, title: &str) -> Option<PathBuf> {
    let (sender, receiver) = oneshot::channel();
    dialog(handle, title).pick_file(|path| drop(sender.send(path)));
    receiver.await.ok()??.into_path().ok()
}

pub async fn save_file(handle: &AppHandle, title: &str, name: &str) -> Option<PathBuf> {
    let name = name.replace(|c: char| !(c.is_alphanumeric() || "-_.".contains(c)), "-");
    let (sender, receiver) = oneshot::channel();
    dialog(handle, title).set_file_name(name).save_file(|path| drop(sender.send(path)));
    receiver.await.ok()??.into_path().ok()
}

/// For when the page cannot ask.
pub async fn confirm(handle: &AppHandle, title: &str, text: &str, yes: &str, no: &str) -> bool {
    let (sender, receiver) = oneshot::channel();
    let dialog = handle.dialog().message(text).title(title).kind(MessageDialogKind::Warning);
    dialog.buttons(MessageDialogButtons::OkCancelCustom(yes.into(), no.into())).show(|is_agreed| {
        let _ = sender.send(is_agreed);
    });
    receiver.await.unwrap_or(false)
}
