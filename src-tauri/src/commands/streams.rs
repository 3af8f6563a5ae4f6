//! Pods' logs, shells and port forwards.

use keelyard_app::Interaction;
use keelyard_ipc::StreamCommands;
use keelyard_model::*;

use crate::dialogs;
use crate::shell::Shell;

impl StreamCommands for Shell {
    async fn log_open(&self, request: LogRequest) -> Result<LogId> {
        self.app().await?.open_log(&request, Interaction::Background).await
    }

    async fn log_lines(&self, id: LogId, query: LogQuery, after: Option<u64>) -> Result<LogSlice> {
        self.app().await?.log_lines(&id, &query, after).await
    }

    async fn log_save(&self, id: LogId) -> Result<Option<String>> {
        let app = self.app().await?;
        let name = format!("{}.log", app.log_name(&id)?);
        let path = app.save_log(&id, dialogs::save_file(&self.handle, "Save the log", &name)).await?;
        Ok(path.map(|path| path.display().to_string()))
    }

    async fn log_close(&self, id: LogId) -> Result<()> {
        self.app().await?.close_log(&id);
        Ok(())
    }

    async fn shell_open(
        &self,
        pod: ObjectRef,
        container: Option<String>,
        size: TerminalSize,
    ) -> Result<TerminalId> {
        self.app().await?.open_shell(&pod, container.as_deref(), size, Interaction::Window).await
    }

    async fn forward_start(&self, request: ForwardRequest) -> Result<Forward> {
        self.app().await?.start_forward(&request, Interaction::Window).await
    }

    async fn forward_list(&self) -> Result<Vec<Forward>> {
        Ok(self.app().await?.forwards())
    }

    async fn forward_stop(&self, id: ForwardId) -> Result<()> {
        self.app().await?.stop_forward(&id).await;
        Ok(())
    }
}
