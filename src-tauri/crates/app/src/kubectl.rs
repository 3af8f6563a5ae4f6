//! Kubeconfigs for kubectl, and the credentials that it asks for.

use std::path::{Path, PathBuf};

use keelyard_access::{CredentialSource, Interaction};
use keelyard_model::text::shell_quote;
use keelyard_model::{ClusterId, Error, ErrorCode, Result, Secret, WrittenKubeconfig};
use keelyard_store::ClusterRecord;

use crate::access::Access;
use crate::managed::Lease;
use crate::settings::HOME_VARIABLE;
use crate::sign_in::{Purpose, SignIn};
use crate::{App, blocking};

impl App {
    /// Holds no secret: its user is `keelyard credential`. Comes with a warning if that left something out.
    pub async fn kubeconfig(&self, id: &ClusterId) -> Result<(String, Option<String>)> {
        let record = self.store.cluster(id).await?;
        let access = match self.access_for_kubectl(&record).await {
            Ok(access) => access,
            // Only its address and CA are wanted, and those of an expired one will most likely do.
            Err(error) => Access::find(&self.store, id).await?.ok_or(error)?,
        };
        Ok((self.without_secrets(&record, &access)?, access.kubeconfig.export_warning()))
    }

    /// What to know about a copy from `kubeconfig_with_secrets`.
    pub async fn embedding_warning(&self, id: &ClusterId) -> Result<Option<String>> {
        let lease = Access::find(&self.store, id).await?.as_ref().and_then(Lease::of);
        Ok(lease.map(|lease| {
            let end = lease.ends_at.strftime("%Y-%m-%d at %H:%M UTC");
            format!("This copy expires on {end}. A kubeconfig without secrets renews by itself.")
        }))
    }

    pub async fn kubeconfig_with_secrets(&self, id: &ClusterId) -> Result<Secret> {
        let record = self.store.cluster(id).await?;
        let access = self.access_for_kubectl(&record).await?;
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
        let written = self.write(id, path, self.kubeconfig_with_secrets(id).await?).await?;
        Ok(WrittenKubeconfig { warning: self.embedding_warning(id).await?, ..written })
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
        self.follow_referenced_files(id).await?;
        let record = self.store.cluster(id).await?;
        let mut access = self.access_for_kubectl(&record).await?;
        if self.lease(&record, &access).is_some() {
            access = self.tried_out(id, access).await?;
        }
        if server.is_some_and(|server| access.kubeconfig.endpoint().server != server) {
            return Err(Error::conflict(
                format!(
                    "\"{}\" has moved to another address since this kubeconfig was written.",
                    record.name()
                ),
                "Write it again with `keelyard kubeconfig`.",
            ));
        }
        let lease = self.lease(&record, &access);
        let credential =
            self.source(id, access, Purpose::Asked(Interaction::Terminal)).credential(None).await?;
        match lease {
            Some(lease) => credential.lasting_until(lease.ends_at).to_exec_output(),
            None => credential.to_exec_output(),
        }
    }

    /// Brings the file in the data folder, if there is one, up to a new address or CA.
    pub(crate) async fn refresh_kubeconfig_file(&self, record: &ClusterRecord, access: &Access) {
        let path = self.kubeconfig_file(record.id());
        if !path.exists() {
            return;
        }
        let write =
            async { self.write(record.id(), path, Secret::new(self.without_secrets(record, access)?)).await };
        if let Err(error) = write.await {
            tracing::warn!(%error, "a kubeconfig file was not written again");
        }
    }

    pub(crate) fn remove_kubeconfig_file(&self, id: &ClusterId) {
        // It holds no secret, and there seldom is one.
        let _ = std::fs::remove_file(self.kubeconfig_file(id));
    }

    async fn access_for_kubectl(&self, record: &ClusterRecord) -> Result<Access> {
        let error = match self.current_access(record).await {
            Ok(access) => return Ok(access),
            Err(error) => error,
        };
        match self.explain_failure(record.id(), error, Purpose::Asked(Interaction::Terminal)).await {
            Some(error) => Err(error),
            None => Access::load(&self.store, record).await,
        }
    }

    fn without_secrets(&self, record: &ClusterRecord, access: &Access) -> Result<String> {
        let server = access.kubeconfig.endpoint().server;
        let args = ["credential".into(), record.id().to_string(), "--server".into(), server];
        let env = [(HOME_VARIABLE.into(), unicode(self.folder())?)];
        access.kubeconfig.export_with_plugin(record.name(), &unicode(&command_line_program()?)?, &args, &env)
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
