//! What the twin holds: the cluster's own contracts in words, and the others byte for byte.

use keelyard_clouds::threefold::chain::Contract;
use keelyard_clouds::threefold::{Deployed, NodeCall, Resource};
use keelyard_zos::Deployment;
use serde_json::{Value, json};

use super::ThreeFoldWorld;

/// A contract from before the cluster, and its deployment if it has one.
#[derive(Debug, PartialEq)]
pub struct Foreign(Option<Contract>, Option<Value>);

impl ThreeFoldWorld {
    /// All that exists now is somebody else's from here on.
    pub fn fence_off(&self) {
        let (resources, deployments) = (self.simulator.resources(), self.simulator.deployments());
        *self.foreign.lock().unwrap() =
            resources.iter().map(|it| self.holding(it.id, &deployments)).collect();
    }

    /// The contracts made since `fence_off`. Panics if one from before has changed or gone.
    pub fn own(&self) -> Vec<Resource> {
        let (mut resources, deployments) = (self.simulator.resources(), self.simulator.deployments());
        for before in self.foreign.lock().unwrap().iter() {
            let id = before.0.as_ref().unwrap().id;
            assert_eq!(self.holding(id, &deployments), *before, "a foreign contract was touched");
            resources.retain(|found| found.id != id);
        }
        resources
    }

    /// An extrinsic that is still in the pool counts too: it may yet become a contract.
    pub(super) fn describe_own(&self) -> Vec<String> {
        let (own, deployments) = (self.own(), self.simulator.deployments());
        let pending = (0..self.simulator.chain().pending()).map(|_| "an extrinsic in the pool".into());
        own.iter().map(|it| self.describe(it, self.holding(it.id, &deployments))).chain(pending).collect()
    }

    fn holding(&self, id: u64, deployments: &[Deployed]) -> Foreign {
        let deployed = deployments.iter().find(|it| it.contract_id == id);
        Foreign(self.simulator.chain().contract(id), deployed.map(|it| it.json.clone()))
    }

    /// Free of ids, keys and versions.
    fn describe(&self, resource: &Resource, Foreign(contract, deployment): Foreign) -> String {
        let contract = contract.unwrap();
        let head =
            format!("{} on {} with {} addresses", resource.kind, resource.node_id, contract.public_ips);
        let Some(deployment) = deployment else { return format!("{head}, not deployed") };
        let workloads = deployment["workloads"].as_array().unwrap().iter().map(|workload| {
            let (name, data) = (workload["name"].as_str().unwrap(), &workload["data"]);
            let detail = match workload["type"].as_str().unwrap() {
                "network" => {
                    json!([data["peers"].as_array().map(Vec::len), self.simulator.check_network(name)])
                }
                _ => json!(name),
            };
            format!("{} {detail} {}", workload["type"], workload["result"]["state"])
        });
        let workloads: Vec<_> = workloads.collect();
        let is_agreed = self.matches(&contract, deployment);
        format!("{head}: {}, as in its contract: {is_agreed}", workloads.join(", "))
    }

    /// Whether the contract has the hash of what its node holds, or was last sent: after an update
    /// that failed, a node holds the new version with the old workloads, which nobody signed.
    fn matches(&self, contract: &Contract, held: Value) -> bool {
        let is_its_update = |call: &NodeCall| {
            call.command == "zos.deployment.update"
                && call.error.is_none()
                && call.payload["contract_id"] == contract.id
        };
        let sent = self.simulator.calls().into_iter().rfind(is_its_update).map(|call| call.payload);
        let hash = |json| serde_json::from_value::<Deployment>(json).unwrap().hash().unwrap();
        [held].into_iter().chain(sent).any(|json| hash(json).as_bytes() == contract.hash)
    }
}
