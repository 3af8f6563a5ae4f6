//! What other tools deploy with the same twin. It passes the nodes' checks, and takes no time.

mod clusters;
mod networks;

pub use clusters::{Layout, SEEDED_TOKEN, Seeded};
use serde_json::{Value, json};

use super::catalogue::user_secret;
use super::chain::Signer;
use super::grid::{Grid, surroundings};
use super::simulator::key_type_name;
use super::zos::{Data, Deployment};
use super::{Kyc, zos};

fn metadata(kind: &str, name: &str, project: &str) -> String {
    json!({"version": 3, "type": kind, "name": name, "projectName": project}).to_string()
}

impl Grid {
    /// Returns the new contract.
    fn seed_deployment(&mut self, node_id: u32, metadata: &str, workloads: Vec<Value>) -> u64 {
        let twin = self.twin();
        let requirement = json!({"requests": [{"twin_id": twin, "weight": 1}], "weight_required": 1});
        let deployment = json!({
            "twin_id": twin,
            "metadata": metadata,
            "workloads": workloads,
            "signature_requirement": requirement,
        });
        let mut deployment: Deployment = serde_json::from_value(deployment).expect("a deployment");
        let addresses = deployment.workloads.iter().filter(|it| matches!(it.data, Data::Ip { v4: true, .. }));
        let id = (self.chain)
            .create_contract(twin, node_id, deployment.contract_hash(), metadata, addresses.count() as u32)
            .unwrap_or_else(|error| panic!("cannot seed a contract on node {node_id}: {error}"));
        deployment.contract_id = id;
        self.hand_in(node_id, deployment).seeded = true;
        id
    }

    fn seed_update(&mut self, node_id: u32, deployment: Deployment) {
        self.chain.update_contract(deployment.contract_id, deployment.contract_hash());
        self.hand_in(node_id, deployment);
    }

    fn hand_in(&mut self, node_id: u32, mut deployment: Deployment) -> &mut zos::Hosted {
        let (twin, key_type, contract) = (self.twin(), self.options.key_type, deployment.contract_id);
        let signature = hex::encode(Signer::new(key_type, user_secret()).sign(&deployment.hash()));
        let signatures =
            json!([{"twin_id": twin, "signature": signature, "signature_type": key_type_name(key_type)}]);
        deployment.signature_requirement.signatures = serde_json::from_value(signatures).expect("signatures");

        self.plans.outdated = true;
        let around = zos::Surroundings { kyc: Kyc::Verified, ..surroundings!(self) };
        let host = self.hosts.get_mut(&node_id).unwrap_or_else(|| panic!("the grid has no node {node_id}"));
        let accepted = match deployment.version {
            0 => host.deploy(twin, deployment, &around),
            _ => host.update(twin, deployment, &around),
        };
        accepted.unwrap_or_else(|error| panic!("node {node_id} refuses what is seeded: {error}"));
        host.work_at_once(&around);
        let hosted = host.hosted.get_mut(&(twin, contract)).expect("the deployment just made");
        if let Some(failed) = hosted.deployment.workloads.iter().find(|workload| !workload.exists()) {
            panic!("cannot seed {} on node {node_id}: {}", failed.name, failed.result.message);
        }
        hosted
    }
}
