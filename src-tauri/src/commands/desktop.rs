//! The menu, quitting and diagnostics. These work without a data folder too.

use keelyard_ipc::{DesktopCommands, PageState, QuitAnswer, Shortcut};
use keelyard_model::*;

use crate::shell::Shell;
use crate::{menu, platform, quit};

impl DesktopCommands for Shell {
    async fn page_report(&self, state: PageState) -> Result<()> {
        self.page.set_unsaved(state.has_unsaved);
        menu::allow_navigating(&self.handle, state.can_navigate).map_err(Error::internal)
    }

    async fn menu_shortcuts(&self) -> Result<Vec<Shortcut>> {
        Ok(menu::shortcuts())
    }

    async fn quit_answer(&self, answer: QuitAnswer) -> Result<()> {
        quit::answer(&self.handle, answer);
        Ok(())
    }

    async fn diagnostics(&self) -> Result<String> {
        keelyard_app::diagnostics(self.settings(), self.app().await, platform::describe()).await
    }
}
