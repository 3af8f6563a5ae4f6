//! What needs attention, and what is muted.

use keelyard_ipc::AttentionCommands;
use keelyard_model::*;

use crate::shell::Shell;

impl AttentionCommands for Shell {
    async fn attention_list(&self) -> Result<Attention> {
        Ok(self.app().await?.attention())
    }

    async fn attention_mute(&self, mute: Mute, muted: bool) -> Result<()> {
        self.app().await?.mute(&mute, muted).await
    }
}
