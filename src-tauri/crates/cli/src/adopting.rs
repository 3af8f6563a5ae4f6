//! `keelyard account connect` and `keelyard account cancel`: a managed service's clusters, whoever made them.

use std::time::Duration;

use keelyard_model::text::{count, shell_quote};
use keelyard_model::{Cluster, ClusterId, Error, ErrorCode, FoundCluster, Result};

use crate::arguments::ConnectFound;
use crate::operations::typed_name;
use crate::output::{self, note};
use crate::plans::consequences;
use crate::{Cli, Outcome};

const STOP_PATIENCE: Duration = Duration::from_secs(90);

pub fn is_adopted(cluster: &Cluster) -> bool {
    cluster.provider.is_some() && cluster.cloud.as_ref().is_some_and(|link| link.found.is_some())
}

impl Cli {
    pub fn is_managed(&self, provider: &str) -> bool {
        self.app.providers().iter().any(|info| info.id == provider && info.is_managed)
    }

    pub async fn connect_found(&self, ConnectFound { account, found, name, .. }: ConnectFound) -> Outcome {
        self.unlock().await?;
        let mut clusters = self.app.survey(&account).await?.clusters;
        if let Some(wanted) = &found {
            clusters = vec![choose(clusters, &account, wanted)?];
        }
        let (mut connected, mut failures) = (Vec::new(), Vec::new());
        for one in &clusters {
            match self.connect_one(&account, one, name.as_deref()).await {
                Ok(outcome) => connected.push(outcome),
                Err(error) if found.is_some() => return Err(error.into()),
                Err(error) => {
                    failures.push(Error { message: format!("{}: {}", one.name, error.message), ..error })
                }
            }
        }
        let listed: Vec<_> = connected.iter().map(|(_, cluster)| cluster).collect();
        self.out.show(&listed, || {
            if clusters.is_empty() {
                note("The account holds no cluster.");
            }
            connected.iter().map(|(verb, cluster)| format!("{verb} {}", cluster.details.name)).collect()
        })?;
        for cluster in listed.iter().filter(|cluster| cluster.endpoint.is_none()) {
            note(format!("{} is not running. It gets its kubeconfig once it is.", cluster.details.name));
        }
        failures.iter().for_each(output::error);
        if failures.is_empty() {
            return Ok(());
        }
        let message =
            format!("{} of {} could not be connected.", failures.len(), count(clusters.len(), "cluster"));
        Err(Error::invalid(message, "See the reasons above. Any others are saved.").into())
    }

    pub async fn cancel_creation(&self, account: &str, wanted: &str, yes: bool) -> Outcome {
        self.unlock().await?;
        let found = choose(self.app.survey(account).await?.clusters, account, wanted)?;
        let Some(stage) = &found.creation else {
            let (account, id) = (shell_quote(account), shell_quote(&found.id));
            let action = match &found.entry {
                Some(entry) => format!("To delete it, run `keelyard destroy {}`.", shell_quote(&entry.name)),
                None => {
                    format!("To delete it, run `keelyard account connect {account} {id}`, then destroy it.")
                }
            };
            return Err(Error::conflict(format!("\"{}\" is not being created.", found.name), action).into());
        };
        note(format!("{} is being created: {stage}", found.name));
        let (id, is_borrowed) = match &found.entry {
            Some(entry) => (entry.id.clone(), false),
            None => (self.app.adopt(account, &found, None).await?.id, true),
        };
        let agreed = async {
            consequences(&self.app.destroy_plan(&id, false).await?, &[]).for_each(note);
            let typed = typed_name(&found.name, "cancel its creation and delete it", yes).await?;
            match typed.trim() == found.name {
                true => Outcome::Ok(()),
                false => {
                    Err(Error::invalid("That is not its name, so nothing was cancelled.", "Try again.")
                        .into())
                }
            }
        };
        if let Err(refusal) = agreed.await {
            if is_borrowed {
                self.app.forget(&id).await?;
            }
            return Err(refusal);
        }
        self.stop_operations(&id).await?;
        let name = self.app.cluster(&id).await?.details.name;
        self.follow(Some(self.app.destroy(&id, &name, false).await?), yes).await
    }

    async fn connect_one(
        &self,
        account: &str,
        found: &FoundCluster,
        name: Option<&str>,
    ) -> Result<(&'static str, Cluster)> {
        match &found.entry {
            Some(entry) if !entry.forgotten && name.is_none_or(|name| name == entry.name) => {
                Ok(("Already connected:", self.app.cluster(&entry.id).await?))
            }
            _ => Ok(("Connected", self.app.adopt(account, found, name).await?)),
        }
    }

    /// A creation that was started here holds the cluster until its process has stopped it.
    async fn stop_operations(&self, cluster: &ClusterId) -> Result<()> {
        let operations = self.app.operations().await?.into_iter();
        for running in operations.filter(|one| one.cluster_id == *cluster && one.state.is_active()) {
            self.app.cancel(&running.id).await?;
            let deadline = tokio::time::Instant::now() + STOP_PATIENCE;
            // If it outlasts this, the destroy says that an operation is running.
            while self.app.operation(&running.id).await?.state.is_active()
                && tokio::time::Instant::now() < deadline
            {
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        }
        Ok(())
    }
}

/// By id, or else by a name that only one has.
fn choose(mut clusters: Vec<FoundCluster>, account: &str, wanted: &str) -> Result<FoundCluster> {
    let is_id = clusters.iter().any(|found| found.id == wanted);
    clusters.retain(|found| wanted == if is_id { &found.id } else { &found.name });
    let action = format!("`keelyard account survey {}` shows the ids.", shell_quote(account));
    match <[_; 1]>::try_from(clusters) {
        Ok([found]) => Ok(found),
        Err(none) if none.is_empty() => {
            let message = format!("The account \"{account}\" holds no cluster \"{wanted}\".");
            Err(Error::new(ErrorCode::NotFound, message, action))
        }
        Err(several) => {
            Err(Error::conflict(format!("{} clusters are named \"{wanted}\".", several.len()), action))
        }
    }
}
