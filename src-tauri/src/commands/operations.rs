//! Running and past operations.

use keelyard_ipc::OperationCommands;
use keelyard_model::*;

use crate::shell::Shell;

impl OperationCommands for Shell {
    async fn operation_list(&self) -> Result<Vec<Operation>> {
        self.app().await?.operations().await
    }

    async fn operation_get(&self, id: OperationId) -> Result<Operation> {
        self.app().await?.operation(&id).await
    }

    async fn operation_retry(&self, id: OperationId) -> Result<()> {
        self.app().await?.retry(&id).await.map(drop)
    }

    async fn operation_roll_back(&self, id: OperationId) -> Result<()> {
        self.app().await?.roll_back(&id).await.map(drop)
    }

    async fn operation_cancel(&self, id: OperationId) -> Result<()> {
        self.app().await?.cancel(&id).await
    }

    async fn operation_agree(&self, id: OperationId, step: String) -> Result<()> {
        self.app().await?.agree(&id, &step).await
    }
}
