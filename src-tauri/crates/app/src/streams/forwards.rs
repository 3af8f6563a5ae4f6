//! Port forwards. They change nothing in Kubernetes, so a cluster's marks do not guard them.

use keelyard_access::Interaction;
use keelyard_model::{AppEvent, Error, Forward, ForwardId, ForwardRequest, Result};
use keelyard_store::ClusterRecord;
use keelyard_workloads::{ForwardState, Forwarder};
use tokio_util::task::AbortOnDropHandle;

use crate::sign_in::Purpose;
use crate::{App, locked};

const MAX_OPEN: usize = 64;

pub(super) struct OpenForward {
    forward: Forward,
    task: AbortOnDropHandle<()>,
}

impl App {
    /// Lasts until it is stopped, the vault is locked or the cluster is forgotten.
    pub async fn start_forward(&self, request: &ForwardRequest, interaction: Interaction) -> Result<Forward> {
        if locked(&self.streams.forwards).len() >= MAX_OPEN {
            return Err(Error::conflict(
                format!("{MAX_OPEN} ports are forwarded already."),
                "Stop one first.",
            ));
        }
        let cluster = &request.object.cluster;
        let bind = |connection| Forwarder::bind(connection, request);
        let forwarder = self.ask(cluster, Purpose::Asked(interaction), bind).await?;
        let record = self.still_open(cluster).await?;
        // A program that connects must not open a browser.
        forwarder.use_connection(self.connection(cluster, Purpose::Watching).await?);
        let ForwardState { pod, problem } = forwarder.state().borrow().clone();
        let forward = Forward {
            id: ForwardId::random(),
            cluster_name: record.name().to_owned(),
            object: request.object.clone(),
            port: request.port,
            local_port: forwarder.local_port(),
            pod,
            problem,
        };
        let mut forwards = locked(&self.streams.forwards);
        let task = tokio::spawn(self.clone().keep_forward(forward.id.clone(), forwarder, record));
        forwards.push(OpenForward { forward: forward.clone(), task: AbortOnDropHandle::new(task) });
        tracing::info!(%cluster, port = forward.local_port, "forward started");
        self.announce(AppEvent::ForwardsChanged);
        Ok(forward)
    }

    /// Oldest first.
    pub fn forwards(&self) -> Vec<Forward> {
        locked(&self.streams.forwards).iter().map(|open| open.forward.clone()).collect()
    }

    /// Its port is free when this returns.
    pub async fn stop_forward(&self, id: &ForwardId) {
        if let Some(task) = self.remove_forward(id) {
            task.abort();
            let _ = task.await;
        }
    }

    fn remove_forward(&self, id: &ForwardId) -> Option<AbortOnDropHandle<()>> {
        let removed = locked(&self.streams.forwards).extract_if(.., |open| open.forward.id == *id).next()?;
        self.announce(AppEvent::ForwardsChanged);
        Some(removed.task)
    }

    async fn keep_forward(self, id: ForwardId, forwarder: Forwarder, record: ClusterRecord) {
        let notice = |record: &ClusterRecord| {
            self.edit_forward(&id, |forward| record.name().clone_into(&mut forward.cluster_name));
        };
        let mut state = forwarder.state();
        let follow_state = async {
            while state.changed().await.is_ok() {
                let ForwardState { pod, problem } = state.borrow_and_update().clone();
                self.edit_forward(&id, |forward| (forward.pod, forward.problem) = (pod, problem));
            }
        };
        tokio::select! {
            () = follow_state => {}
            () = forwarder.serve() => {}
            () = self.keep_connected(&record, notice, |new| forwarder.use_connection(new)) => {}
        }
        drop(forwarder);
        self.remove_forward(&id);
    }

    fn edit_forward(&self, id: &ForwardId, edit: impl FnOnce(&mut Forward)) {
        let mut forwards = locked(&self.streams.forwards);
        let Some(open) = forwards.iter_mut().find(|open| open.forward.id == *id) else { return };
        let before = open.forward.clone();
        edit(&mut open.forward);
        if open.forward != before {
            self.announce(AppEvent::ForwardsChanged);
        }
    }
}
