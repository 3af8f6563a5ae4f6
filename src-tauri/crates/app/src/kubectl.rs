//! Kubeconfigs for kubectl, and the credentials that it asks for.

use std::path::{Path, PathBuf};

use keelyard_access::{CredentialSource, Interaction};
use keelyard_model::text::shell_quote;
use keelyard_model::{ClusterId, Error, ErrorCode, Result, Secret, WrittenKubeconfig};

use crate::access::Access;
use crate::settings::HOME_VARIABLE;
use crate::sign_in::{Purpose, SignIn};
use crate::{App, blocking};

impl App {
    /// Holds no secret: its user is `keelyard credential`. Comes with a warning if that left something out.
    pub async fn kubeconfig(&self, id: &ClusterId) -> Result<(String, Option<String>)> {
        let record = self.store.cluster(id).await?;
        let kubeconfig = Access::load(&self.store, &record).await?.kubeconfig;
        let args = ["credential".into(), id.to_string(), "--server".into(), kubeconfig.endpoint().server];
        let env = [(HOME_VARIABLE.into(), unicode(self.folder())?)];
        let text =
            kubeconfig.export_with_plugin(record.name(), &unicode(&command_line_program()?)?, &args, &env)?;
        Ok((text, kubeconfig.export_warning()))
    }

    pub async fn kubeconfig_with_secrets(&self, id: &ClusterId) -> Result<Secret> {
        let record = self.store.cluster(id).await?;
        let access = Access::load(&self.store, &record).await?;
        let issued = SignIn::load(&self.store, &access.fingerprint(&self.store)?).await?.credential;
        tracing::info!(cluster = %id, "kubeconfig exported with secrets");
        access.kubeconfig.export_with_secrets(record.name(), issued.as_ref())
    }

    /// Writes it with mode 0600: to `path`, or, without one, into the data folder.
    pub async fn write_kubeconfig(&self, id: &ClusterId, path: Option<PathBuf>) -> Result<WrittenKubeconfig> {
        let (content, warning) = self.kubeconfig(id).await?;
        let own = self.kubeconfig_file(id);
        own.parent().filter(|_| path.is_none()).map(keelyard_store::create_private_folder).transpose()?;
        Ok(WrittenKubeconfig { warning, ..self.write(id, path.unwrap_or(own), Secret::new(content)).await? })
    }

    pub async fn export_kubeconfig(&self, id: &ClusterId, path: PathBuf) -> Result<WrittenKubeconfig> {
        self.write(id, path, self.kubeconfig_with_secrets(id).await?).await
    }

    /// The one way in which Keelyard writes `~/.kube/config`.
    pub async fn merge_kubeconfig(&self, id: &ClusterId) -> Result<WrittenKubeconfig> {
        let (path, (kubeconfig, warning)) = (keelyard_access::home_kubeconfig()?, self.kubeconfig(id).await?);
        blocking(move || {
            let merged = keelyard_access::merge_into(&path, &kubeconfig)?;
            Ok(WrittenKubeconfig {
                path: path.display().to_string(),
                command: format!("kubectl --context {} get nodes", shell_quote(&merged.context)),
                context: merged.context,
                backup: merged.backup.map(|backup| backup.display().to_string()),
                warning,
            })
        })
        .await?
    }

    /// The answer to kubectl. `server` is where kubectl will send it.
    pub async fn exec_credential(&self, id: &ClusterId, server: Option<&str>) -> Result<Secret> {
        let cluster = self.store.cluster(id).await?.cluster;
        if server.is_some_and(|server| cluster.endpoint.is_some_and(|endpoint| endpoint.server != server)) {
            return Err(Error::conflict(
                format!(
                    "\"{}\" has moved to another address since this kubeconfig was written.",
                    cluster.details.name
                ),
                "Write it again with `keelyard kubeconfig`.",
            ));
        }
        self.follow_referenced_files(id).await?;
        let source = self.source(id, Purpose::Asked(Interaction::Terminal)).await?;
        source.credential(None).await?.to_exec_output()
    }

    pub(crate) fn remove_kubeconfig_file(&self, id: &ClusterId) {
        // It holds no secret, and there seldom is one.
        let _ = std::fs::remove_file(self.kubeconfig_file(id));
    }

    fn kubeconfig_file(&self, id: &ClusterId) -> PathBuf {
        self.folder().join("kubeconfigs").join(format!("{id}.yaml"))
    }

    async fn write(&self, id: &ClusterId, path: PathBuf, content: Secret) -> Result<WrittenKubeconfig> {
        let shown = path.display().to_string();
        blocking(move || keelyard_access::write_private(&path, content.expose().as_bytes())).await??;
        let assign = if cfg!(windows) { "$env:KUBECONFIG=" } else { "export KUBECONFIG=" };
        Ok(WrittenKubeconfig {
            command: format!("{assign}{}", shell_quote(&shown)),
            path: shown,
            context: self.store.cluster(id).await?.cluster.details.name,
            backup: None,
            warning: None,
        })
    }
}

/// The command line itself, or, from the window, the one installed beside it.
fn command_line_program() -> Result<PathBuf> {
    let own = std::env::current_exe().map_err(|cause| Error::io("find Keelyard's own program", &cause))?;
    // Once an update has replaced the running program, Linux gives a path that leads nowhere.
    if own.is_file() && own.file_stem().is_none_or(|name| name != "keelyard-desktop") {
        return Ok(own);
    }
    let beside = own.with_file_name(format!("keelyard{}", std::env::consts::EXE_SUFFIX));
    if beside.is_file() {
        return Ok(beside);
    }
    let message = format!("kubectl needs Keelyard's command line, which is not at {}.", beside.display());
    Err(Error::new(
        ErrorCode::NotFound,
        message,
        "Install Keelyard again, or export the kubeconfig with its secrets.",
    ))
}

fn unicode(path: &Path) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        let message =
            format!("The path {} is not valid Unicode, so a kubeconfig cannot hold it.", path.display());
        Error::invalid(message, "Move it to a folder with another name.")
    })
}
