//! Runs and undoes steps. Each write follows a look that shows the cluster to be ours, or its name free.

use keelyard_model::{Error, ErrorCode, Result, Step};
use keelyard_operations::{StepContext, Subject};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::cluster::{Cluster, State};
use crate::edit::{Edit, outdated};
use crate::estate::Estate;
use crate::plan::{being_deleted, name_is_taken};
use crate::service::Service;
use crate::tie::{Stage, Tie};
use crate::wanted::Changes;

#[derive(Serialize, Deserialize)]
#[serde(tag = "task", rename_all = "kebab-case")]
pub enum Task {
    Enable,
    /// `vanished` is the cluster that the record had before. Should it show again, this did not make it.
    Create {
        name: String,
        body: Map<String, Value>,
        vanished: Option<Tie>,
    },
    Update {
        edits: Vec<Edit>,
    },
    Await,
    Connect,
    Hibernate,
    Wake,
    Delete,
}

pub struct Work<'a> {
    pub service: Service,
    pub context: &'a dyn StepContext,
}

impl Work<'_> {
    pub async fn run(&self, step: &Step) -> Result<()> {
        match Task::deserialize(&step.input).map_err(Error::internal)? {
            Task::Enable => self.service.enable().await,
            Task::Create { name, body, vanished } => self.create(&name, body, vanished.as_ref()).await,
            Task::Update { edits } => self.update(|body| edits.iter().try_for_each(|it| it.make(body))).await,
            Task::Await => self.finish_work().await,
            Task::Connect => self.connect().await,
            Task::Hibernate => self.switch(State::Hibernated).await,
            Task::Wake => self.switch(State::Healthy).await,
            Task::Delete => self.delete(None).await,
        }
    }

    pub async fn undo(&self, step: &Step) -> Result<()> {
        match Task::deserialize(&step.input).map_err(Error::internal)? {
            Task::Create { vanished, .. } => self.delete(vanished.as_ref()).await,
            // SKE stays enabled: that is free, and other clusters may need it by now.
            Task::Enable | Task::Await | Task::Connect | Task::Delete => Ok(()),
            _ if self.look().await?.ours.is_none() => Ok(()),
            Task::Update { edits } => {
                let take_back = |body: &mut _| {
                    edits.iter().rev().for_each(|edit| edit.take_back(body));
                    Ok(())
                };
                self.update(take_back).await?;
                self.await_rest().await
            }
            Task::Hibernate => self.switch(State::Healthy).await,
            Task::Wake => self.switch(State::Hibernated).await,
        }
    }

    pub fn subject(&self) -> &Subject {
        self.context.subject()
    }

    /// Notes the first sight of a cluster that was ordered.
    pub async fn look(&self) -> Result<Estate> {
        let mut estate = Estate::read(&self.service, self.subject()).await?;
        if let Some(cluster) = estate.ours.as_ref().filter(|_| !estate.tie.has_existed()) {
            estate.tie = Tie::to(cluster, Stage::Seen);
            estate.tie.save(self.subject()).await?;
        }
        Ok(estate)
    }

    /// For any work but deleting it.
    pub async fn living(&self) -> Result<Cluster> {
        let cluster = self.look().await?.into_ours()?;
        if cluster.state() == State::Deleting { Err(being_deleted(&cluster)) } else { Ok(cluster) }
    }

    fn is(&self, cluster: &Cluster, vanished: Option<&Tie>) -> bool {
        vanished.is_some_and(|tie| tie.holds(cluster, &self.subject().id))
    }

    async fn create(&self, name: &str, body: Map<String, Value>, vanished: Option<&Tie>) -> Result<()> {
        let subject = self.subject();
        let mut estate = self.settle().await?;
        if estate.ours.is_none() && estate.tie.name != name {
            estate = Estate::under(Tie::by_name(name, Stage::Unmade), &self.service, subject).await?;
        }
        match &estate.ours {
            Some(cluster) if self.is(cluster, vanished) => return Err(outdated()),
            Some(cluster) if cluster.state() == State::Deleting => return Err(being_deleted(cluster)),
            // An earlier spec's create has landed late. To mend that may lose nodes, so it needs a plan.
            Some(cluster) if !Changes::between(cluster, &subject.spec, None)?.differences.is_empty() => {
                return Err(outdated());
            }
            Some(_) => return Ok(()),
            None if estate.is_taken => return Err(name_is_taken(subject, name)),
            None => {}
        }
        Tie::by_name(name, Stage::Ordered).save(subject).await?;
        match self.service.put("create the cluster", name, body).await {
            Ok(Some(cluster)) if cluster.name == name => {
                Tie::to(&cluster, Stage::Ordered).save(subject).await?
            }
            Ok(_) => {}
            Err(refusal) => {
                // Only SKE's own "no" shows that nothing is on its way.
                if refusal.status.is_some_and(|status| (400..500).contains(&status) && status != 408) {
                    estate.tie.save(subject).await?;
                }
                return Err(refusal.into());
            }
        }
        match self.await_sight().await?.ours {
            Some(_) => Ok(()),
            None => {
                let message = format!("SKE accepted the cluster {name}, but does not show it.");
                Err(Error::new(ErrorCode::Unavailable, message, "Retry, or roll back."))
            }
        }
    }

    async fn update(&self, edit: impl FnOnce(&mut Map<String, Value>) -> Result<()>) -> Result<()> {
        let cluster = self.living().await?;
        let mut body = cluster.body.clone();
        edit(&mut body)?;
        if body != cluster.body {
            let reply = self.service.put("change the cluster", &cluster.name, body).await?;
            self.await_start(reply.as_ref()).await;
        }
        Ok(())
    }

    async fn connect(&self) -> Result<()> {
        let estate = self.look().await?;
        let (stage, cluster) = (estate.tie.stage, estate.into_ours()?);
        // Its schedule may have put it to sleep. It gets one when it wakes.
        if !cluster.is_stopped() {
            self.context.store_kubeconfig(self.service.kubeconfig(&cluster).await?).await?;
        }
        if stage == Stage::Seen {
            Tie::to(&cluster, Stage::Finished).save(self.subject()).await?;
        }
        Ok(())
    }

    async fn delete(&self, spared: Option<&Tie>) -> Result<()> {
        let Some(cluster) = self.settle().await?.ours.filter(|it| !self.is(it, spared)) else {
            return Ok(());
        };
        if cluster.state() != State::Deleting || !cluster.problems().is_empty() {
            self.service.delete(&cluster).await?;
        }
        self.await_gone().await
    }
}
