//! What the window needs before anything else.

use keelyard_ipc::{AppCommands, AppInfo};
use keelyard_model::*;

use crate::shell::Shell;

impl AppCommands for Shell {
    async fn app_info(&self) -> Result<AppInfo> {
        let data_folder = self.app().await?.folder().display().to_string();
        let notice = std::env::var("KEELYARD_NOTICE").ok().filter(|notice| !notice.trim().is_empty());
        Ok(AppInfo { version: env!("CARGO_PKG_VERSION").into(), data_folder, notice })
    }

    async fn link_open(&self, url: String) -> Result<()> {
        open::that_detached(web_link(&url)?.as_str()).map_err(|_| {
            Error::new(ErrorCode::NotFound, "No browser could be started.", "Copy the address into one.")
        })
    }
}
