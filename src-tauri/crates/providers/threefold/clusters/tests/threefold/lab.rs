//! Short ways to run operations, and to look at what they left on the Grid.

use keelyard_clouds::threefold::{Machine, Simulator};
pub use keelyard_matrix::checks::{says, succeeded};
use keelyard_model::{ClusterSpec, Error, Operation, OperationState, Resource};

use crate::desk::Desk;

pub fn names(resources: &[Resource], kind: &str) -> Vec<String> {
    resources.iter().filter(|found| found.kind == kind).map(|found| found.name.clone()).collect()
}

impl Desk {
    pub async fn fails(&self, spec: &ClusterSpec) -> Operation {
        let operation = self.try_apply(spec).await;
        assert_eq!(operation.state, OperationState::Failed);
        operation
    }

    pub async fn is_met(&self, spec: &ClusterSpec) -> bool {
        self.plan(spec).await.unwrap().steps.is_empty()
    }

    pub async fn unplannable(&self, spec: &ClusterSpec) -> Error {
        self.plan(spec).await.unwrap_err()
    }

    /// Takes the action, and gives the spec that it leaves behind.
    pub async fn spec_after(&self, action: &str) -> ClusterSpec {
        succeeded(self.act(action).await).spec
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
