//! What the window's commands share.

use std::collections::HashMap;
use std::path::PathBuf;

use keelyard_app::{App, Settings};
use keelyard_model::{Error, Result};
use tauri::AppHandle;
use tokio::sync::{Mutex, OnceCell};

use crate::{dialogs, notifications, tray};

pub struct Shell {
    pub handle: AppHandle,
    settings: Result<Settings>,
    app: OnceCell<App>,
    /// The files that the user has chosen, by what for.
    picked: Mutex<HashMap<String, PathBuf>>,
}

impl Shell {
    pub fn new(handle: AppHandle, settings: Result<Settings>) -> Self {
        Self { handle, settings, app: OnceCell::new(), picked: Mutex::default() }
    }

    /// Starts on first use, so that a failure reaches the window and can be tried again from there.
    pub async fn app(&self) -> Result<&App> {
        let start = || async {
            let app = App::open(self.settings.clone()?).await?;
            app.go_live().await?;
            tauri::async_runtime::spawn(notifications::deliver(self.handle.clone(), app.clone()));
            tauri::async_runtime::spawn(tray::keep(self.handle.clone(), app.clone()));
            Ok(app)
        };
        self.app.get_or_try_init(start).await
    }

    pub fn started(&self) -> Option<App> {
        self.app.get().cloned()
    }

    pub async fn shut_down(&self) {
        if let Some(app) = self.started() {
            app.close().await;
        }
    }

    pub async fn pick(&self, purpose: &str, title: &str) -> Option<String> {
        let path = dialogs::pick_file(&self.handle, title).await?;
        self.picked.lock().await.insert(purpose.into(), path.clone());
        Some(path.display().to_string())
    }

    pub async fn picked(&self, purpose: &str) -> Result<PathBuf> {
        let path = self.picked.lock().await.get(purpose).cloned();
        path.ok_or_else(|| Error::invalid("No file has been chosen.", "Choose it first."))
    }
}
