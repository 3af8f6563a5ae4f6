//! Plans and operations.

use keelyard_model::{ClusterSpec, Error, Operation, Plan, Result};
use keelyard_operations::Goal;

use super::Lab;
use crate::checks::succeeded;
use crate::specs::CLUSTER;
use crate::{CloudWorld, MachineWorld, World};

impl<W: World> Lab<W> {
    /// It must succeed, and a second apply must plan nothing.
    pub async fn apply(&self, spec: &ClusterSpec) -> Operation {
        let ended = self.apply_once(spec).await;
        assert_eq!(self.plan(spec).await.unwrap().steps, []);
        ended
    }

    pub async fn apply_once(&self, spec: &ClusterSpec) -> Operation {
        succeeded(self.try_apply(spec).await)
    }

    pub async fn try_apply(&self, spec: &ClusterSpec) -> Operation {
        self.rig.apply(&self.world.place(spec)).await.unwrap().expect("something to do")
    }

    pub async fn plan(&self, spec: &ClusterSpec) -> Result<Plan> {
        self.rig.journal.plan_apply(&self.world.place(spec), self.rig.account()).await
    }

    pub async fn act(&self, action: &str) -> Operation {
        self.try_act(action).await.unwrap()
    }

    pub async fn try_act(&self, action: &str) -> Result<Operation> {
        let cluster = self.rig.cluster(CLUSTER).await;
        self.rig.journal.act(cluster.id(), action).await?.expect("something to do").finish().await
    }

    pub async fn retry(&self, operation: &Operation) -> Operation {
        self.rig.journal.retry(&operation.id).await.unwrap().finish().await.unwrap()
    }

    pub async fn destroy_plan(&self, delete_volumes: bool) -> Result<Plan> {
        self.destroy_plan_named(CLUSTER, delete_volumes).await
    }

    pub async fn destroy_plan_named(&self, name: &str, delete_volumes: bool) -> Result<Plan> {
        self.rig.journal.plan(&self.rig.cluster(name).await, &Goal::Destroy { delete_volumes }).await
    }

    pub async fn destroy(&self, delete_volumes: bool) -> Operation {
        self.destroy_named(CLUSTER, delete_volumes).await.unwrap()
    }

    pub async fn destroy_named(&self, name: &str, delete_volumes: bool) -> Result<Operation> {
        let cluster = self.rig.cluster(name).await;
        self.rig.journal.destroy(cluster.id(), delete_volumes).await?.finish().await
    }
}

impl<W: CloudWorld> Lab<W> {
    /// Nothing of the cluster may be left, and nothing foreign may have changed.
    pub async fn destroy_all(&self) {
        succeeded(self.destroy(true).await);
        assert_eq!(self.own_names(), [""; 0]);
    }
}

impl<W: MachineWorld> Lab<W> {
    /// Why the review of a spec fails. Nothing may have been written for it.
    pub async fn refusal(&self, spec: &ClusterSpec) -> Error {
        let writes = self.world.write_count();
        let outcome = self.rig.apply(&self.world.place(spec)).await;
        assert_eq!(self.world.write_count(), writes);
        outcome.map(|ended| ended.map(|ended| ended.error)).unwrap_err()
    }
}
