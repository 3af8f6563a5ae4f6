//! Scoped credentials for guest clusters.

use keelyard_app::Interaction;
use keelyard_ipc::GuestCommands;
use keelyard_model::*;

use crate::dialogs;
use crate::shell::Shell;

impl GuestCommands for Shell {
    async fn guest_list(&self) -> Result<Vec<GuestCredential>> {
        self.app().await?.guests().await
    }

    async fn guest_namespaces(&self, account: String) -> Result<Vec<String>> {
        self.app().await?.guest_namespaces(&account).await
    }

    async fn guest_issue(&self, account: String, request: GuestRequest) -> Result<GuestCredential> {
        self.app().await?.issue_guest(&account, request, Interaction::Window).await
    }

    async fn guest_rotate(&self, id: GuestId) -> Result<GuestCredential> {
        self.app().await?.rotate_guest(&id, Interaction::Window).await
    }

    async fn guest_revoke(&self, id: GuestId, typed_name: String) -> Result<Revocation> {
        self.app().await?.revoke_guest(&id, &typed_name, Interaction::Window).await
    }

    async fn guest_forget(&self, id: GuestId) -> Result<()> {
        self.app().await?.forget_guest(&id).await
    }

    async fn guest_export(&self, id: GuestId) -> Result<Option<String>> {
        let app = self.app().await?;
        let name = format!("{}.kubeconfig", app.guest(&id).await?.request.guest);
        let Some(path) = dialogs::save_file(&self.handle, "Export with its token", &name).await else {
            return Ok(None);
        };
        app.export_guest(&id, path.clone()).await?;
        Ok(Some(path.display().to_string()))
    }
}
