//! What is in the store, the account and the cluster, behind the provider's back.

use keelyard_clouds::Resource;
use keelyard_model::ClusterSpec;
use serde_json::Value;

use super::Lab;
use crate::checks::sorted;
use crate::specs::CLUSTER;
use crate::{CloudWorld, MachineWorld, World};

impl<W: World> Lab<W> {
    pub async fn id(&self) -> String {
        self.rig.cluster(CLUSTER).await.id().to_string()
    }

    pub async fn stored_spec(&self) -> ClusterSpec {
        self.rig.cluster(CLUSTER).await.spec.unwrap()
    }

    pub fn inventory(&self) -> Vec<String> {
        self.rig.now(|| self.world.inventory())
    }
}

impl<W: CloudWorld> Lab<W> {
    pub fn fence_off(&self) {
        self.rig.now(|| self.world.fence_off());
    }

    /// All that is not foreign. The methods below look at nothing else.
    pub fn own(&self) -> Vec<Resource<W::Id>> {
        self.rig.now(|| self.world.own())
    }

    /// Each as its kind and name.
    pub fn own_names(&self) -> Vec<String> {
        sorted(self.own().iter().map(|found| format!("{} {}", found.kind, found.name)))
    }

    pub fn kinds(&self) -> Vec<&'static str> {
        sorted(self.own().iter().map(|found| found.kind))
    }

    pub fn names(&self, kind: &str) -> Vec<String> {
        sorted(self.own().into_iter().filter(|found| found.kind == kind).map(|found| found.name))
    }

    pub fn all(&self, kind: &str) -> Vec<Value> {
        self.own().into_iter().filter(|found| found.kind == kind).map(|found| found.json).collect()
    }

    #[track_caller]
    pub fn the(&self, kind: &str) -> Value {
        let [only] = self.all(kind).try_into().unwrap_or_else(|all| panic!("not one {kind}: {all:?}"));
        only
    }
}

impl<W: MachineWorld> Lab<W> {
    #[track_caller]
    pub fn server(&self, name: &str) -> Value {
        self.all("server").into_iter().find(|server| server["name"] == name).expect(name)
    }

    /// Of the cluster that was started last.
    pub fn nodes(&self) -> Vec<Value> {
        let state = self.world.machines().state();
        self.rig.now(|| state.nodes(state.etcds.len() - 1))
    }

    /// See [`Machines::put`](crate::machines::Machines::put).
    pub fn put(&self, path: &str, object: Value) {
        self.world.machines().put(path, object);
    }
}
