//! What the window's commands share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Once;
use std::time::Duration;

use keelyard_app::{App, Settings};
use keelyard_model::{Error, ErrorCode, Result};
use tauri::{AppHandle, Manager};
use tokio::sync::{Mutex, OnceCell};

use crate::page::Page;
use crate::{dialogs, notifications, tray};

const FIRST_PAINT: Duration = Duration::from_millis(250);

pub struct Shell {
    pub handle: AppHandle,
    pub page: Page,
    settings: Result<Settings>,
    app: OnceCell<App>,
    live: Once,
    /// The files that the user has chosen, by what for.
    picked: Mutex<HashMap<String, PathBuf>>,
}

impl Shell {
    pub fn new(handle: AppHandle, settings: Result<Settings>) -> Self {
        Self {
            handle,
            page: Page::default(),
            settings,
            app: OnceCell::new(),
            live: Once::new(),
            picked: Mutex::default(),
        }
    }

    /// Starts on first use, so that a failure reaches the window and can be tried again from there.
    pub async fn app(&self) -> Result<&App> {
        let start = || async {
            let app = App::open(self.settings.clone()?).await?;
            app.verify().await.map(|()| app)
        };
        self.app.get_or_try_init(start).await
    }

    /// Opens the database and the vault while the web view starts. The page asks again, and shows any failure.
    pub async fn warm_up(handle: AppHandle) {
        if let Ok(app) = handle.state::<Self>().app().await {
            let _ = app.vault_status().await;
        }
    }

    /// Starts the watches, once. They wait for the page's first paint, which hundreds of handshakes would delay.
    pub fn go_live_soon(&self, app: App) {
        let handle = self.handle.clone();
        let go_live = async move {
            tokio::time::sleep(FIRST_PAINT).await;
            if let Err(error) = app.go_live().await {
                tracing::warn!(%error, "the clusters are not being watched");
            }
            tauri::async_runtime::spawn(notifications::deliver(handle.clone(), app.clone()));
            tauri::async_runtime::spawn(tray::keep(handle, app));
        };
        self.live.call_once(|| drop(tauri::async_runtime::spawn(go_live)));
    }

    pub fn settings(&self) -> Option<&Settings> {
        self.settings.as_ref().ok()
    }

    pub fn open_logs(&self) -> Result<()> {
        let folder = keelyard_app::log_folder(&self.settings.as_ref().map_err(Error::clone)?.folder);
        let doing = format!("open {}", folder.display());
        let folder = folder
            .metadata()
            .and_then(|_| std::path::absolute(&folder))
            .map_err(|cause| Error::io(doing, &cause))?;
        open::that_detached(&folder).map_err(|_| {
            let action = format!("The logs are in {}.", folder.display());
            Error::new(ErrorCode::NotFound, "No file manager could be started.", action)
        })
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
