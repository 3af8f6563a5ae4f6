//! Live tables of any kind of resource.

use keelyard_app::Interaction;
use keelyard_ipc::TableCommands;
use keelyard_model::*;

use crate::shell::Shell;

impl TableCommands for Shell {
    async fn kind_list(&self, id: ClusterId) -> Result<Kinds> {
        self.app().await?.kinds(&id, Interaction::Background).await
    }

    async fn table_open(&self, spec: TableSpec) -> Result<TableId> {
        self.app().await?.open_table(spec).await
    }

    async fn table_rows(&self, id: TableId, query: RowQuery, after: Option<u64>) -> Result<TableSlice> {
        self.app().await?.table_rows(&id, query, after).await
    }

    async fn table_close(&self, id: TableId) -> Result<()> {
        self.app().await?.close_table(&id);
        Ok(())
    }
}
