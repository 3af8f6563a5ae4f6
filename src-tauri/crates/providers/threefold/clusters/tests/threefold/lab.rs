//! Short ways to run operations, and to look at what they left on the Grid.

use keelyard_clouds::threefold::{Machine, Simulator};
use keelyard_model::{ClusterSpec, Error, Operation, OperationState, Plan, Resource};
use keelyard_operations::Goal;

use crate::desk::Desk;

#[track_caller]
pub fn says(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

#[track_caller]
pub fn succeeded(operation: Operation) -> Operation {
    assert_eq!(operation.state, OperationState::Succeeded, "{:?}", operation.error);
    operation
}

pub fn names(resources: &[Resource], kind: &str) -> Vec<String> {
    resources.iter().filter(|found| found.kind == kind).map(|found| found.name.clone()).collect()
}

impl Desk {
    pub async fn build(&self, spec: &ClusterSpec) -> Operation {
        succeeded(self.rig.apply(spec).await.unwrap().unwrap())
    }

    pub async fn fails(&self, spec: &ClusterSpec) -> Operation {
        let operation = self.rig.apply(spec).await.unwrap().unwrap();
        assert_eq!(operation.state, OperationState::Failed);
        operation
    }

    pub async fn is_met(&self, spec: &ClusterSpec) -> bool {
        self.rig.journal.plan_apply(spec, self.rig.account()).await.unwrap().steps.is_empty()
    }

    pub async fn unplannable(&self, spec: &ClusterSpec) -> Error {
        self.rig.journal.plan_apply(spec, self.rig.account()).await.unwrap_err()
    }

    /// Gives the spec that it leaves behind.
    pub async fn act(&self, action: &str) -> ClusterSpec {
        let run = self.rig.journal.act(self.rig.cluster("lab").await.id(), action).await.unwrap().unwrap();
        succeeded(run.finish().await.unwrap()).spec
    }

    pub async fn destroy_plan(&self, name: &str) -> Plan {
        let goal = Goal::Destroy { delete_volumes: false };
        self.rig.journal.plan(&self.rig.cluster(name).await, &goal).await.unwrap()
    }

    pub async fn try_destroy(&self, name: &str) -> Operation {
        let run = self.rig.journal.destroy(self.rig.cluster(name).await.id(), false).await.unwrap();
        run.finish().await.unwrap()
    }

    pub async fn destroy(&self, name: &str) {
        succeeded(self.try_destroy(name).await);
    }

    /// The twin's live contracts, as "kind node", sorted.
    pub fn contracts(&self) -> Vec<String> {
        let live = self.sim(Simulator::resources).into_iter();
        let mut contracts: Vec<_> = live.map(|found| format!("{} {}", found.kind, found.node_id)).collect();
        contracts.sort();
        contracts
    }

    pub fn machine(&self, name: &str) -> Machine {
        let live: Vec<_> = self.sim(Simulator::resources).iter().map(|found| found.id).collect();
        let mut machines = self.sim(Simulator::machines).into_iter();
        machines.find(|found| found.name == name && live.contains(&found.contract_id)).unwrap()
    }

    pub async fn problem(&self, machine: &str) -> String {
        let machines = self.rig.observe("lab").await.machines;
        machines.into_iter().find(|found| found.name == machine).unwrap().problem.unwrap_or_default()
    }

    /// Between every two nodes of that machine's network.
    pub fn peers_connect(&self, machine: &str) {
        let network = self.machine(machine).network;
        self.sim(|sim| sim.check_network(&network)).unwrap();
    }

    pub async fn wireguard_file(&self) -> String {
        let file = self.rig.call("lab", async |provider, subject| provider.file(subject, "wireguard").await);
        let (file, network) = (file.await.unwrap().expose().to_owned(), self.machine("labmaster1").network);
        self.sim(|sim| sim.check_wireguard_file(&network, &file)).unwrap();
        file
    }

    pub fn kubernetes_nodes(&self) -> Vec<String> {
        self.rig.now(|| self.world.guests.nodes())
    }
}
