//! `keelyard kubeconfig` and `keelyard credential`.

use std::path::PathBuf;

use keelyard_model::{ClusterId, Secret};

use crate::arguments::Format;
use crate::output::{note, verbatim};
use crate::{Cli, Outcome};

impl Cli {
    pub async fn kubeconfig(&self, name: &str, embed: bool, file: Option<PathBuf>, merge: bool) -> Outcome {
        let id = self.unlocked_cluster(name).await?.id;
        let written = match file {
            Some(path) if embed => self.app.export_kubeconfig(&id, path).await?,
            Some(path) => self.app.write_kubeconfig(&id, Some(path)).await?,
            None if merge => self.app.merge_kubeconfig(&id).await?,
            None if embed => {
                let kubeconfig = self.app.kubeconfig_with_secrets(&id).await?;
                self.app
                    .embedding_warning(&id)
                    .await?
                    .iter()
                    .for_each(|warning| note(format!("warning: {warning}")));
                return self.print_kubeconfig(&kubeconfig);
            }
            None => {
                let (kubeconfig, warning) = self.app.kubeconfig(&id).await?;
                warning.iter().for_each(|warning| note(format!("warning: {warning}")));
                return self.print_kubeconfig(&Secret::new(kubeconfig));
            }
        };
        written.warning.iter().for_each(|warning| note(format!("warning: {warning}")));
        self.out.show(&written, || {
            let backup = written.backup.iter().map(|backup| format!("The earlier file is kept as {backup}"));
            let wrote = format!("Wrote the context {} to {}", written.context, written.path);
            [wrote].into_iter().chain(backup).chain([format!("To use it: {}", written.command)]).collect()
        })
    }

    pub async fn credential(&self, cluster: String, server: Option<&str>) -> Outcome {
        let id = match ClusterId::try_from(cluster.clone()) {
            Ok(id) => self.app.cluster(&id).await?.id,
            Err(_) => self.app.cluster_named(&cluster).await?.id,
        };
        self.unlock().await?;
        verbatim(self.app.exec_credential(&id, server).await?.expose())
    }

    pub fn print_kubeconfig(&self, yaml: &Secret) -> Outcome {
        match self.out.0 {
            Format::Text => verbatim(yaml.expose()),
            Format::Json => {
                let value: serde_json::Value =
                    keelyard_model::read_document(yaml.expose().as_bytes(), "The kubeconfig")?;
                self.out.show(&value, Vec::new)
            }
        }
    }
}
