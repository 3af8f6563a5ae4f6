//! What a node decides before it answers `deploy` or `update`. The contract is not part of it.

use std::time::Duration;

use serde_json::Value;

use super::engine::{Job, Operation};
use super::{Deployment, Host, Hosted, Result, Surroundings, Workload, ensure};
use crate::threefold::Kyc;

impl Host {
    pub fn deploy(&mut self, sender: u32, deployment: Deployment, around: &Surroundings) -> Result {
        authorize(sender, &deployment, around)?;
        ensure(deployment.version == 0, "expected version to be 0 on deployment creation: invalid version")?;
        ensure(!self.hosted.contains_key(&(sender, deployment.contract_id)), "exists")?;
        deployment.workloads.iter().try_for_each(|workload| self.check_shared_name(sender, workload))?;

        let empty = Deployment { workloads: Vec::new(), ..deployment.clone() };
        let mut hosted = Hosted { deployment: empty, changes: Vec::new(), seeded: false };
        for workload in &deployment.workloads {
            hosted.record(workload, "init", "", Value::Null);
        }
        self.hosted.insert((sender, deployment.contract_id), hosted);
        let operations = deployment.workloads.iter().map(|it| (Operation::Add, it.clone())).collect();
        self.enqueue(&deployment, operations, around.now + around.delay);
        Ok(())
    }

    pub fn update(&mut self, sender: u32, update: Deployment, around: &Surroundings) -> Result {
        authorize(sender, &update, around)?;
        let hosted = (self.hosted.get_mut(&(sender, update.contract_id)))
            .ok_or("deployment not found: deployment does not exist")?;
        let operations =
            upgrade(&hosted.deployment, &update).map_err(|it| format!("{it}: upgrade validation error"))?;
        let workloads = std::mem::take(&mut hosted.deployment.workloads);
        hosted.deployment = Deployment { workloads, ..update.clone() };
        self.enqueue(&update, operations, around.now + around.delay);
        Ok(())
    }

    /// A network's name is shared by all of a twin's deployments on the node, even if it failed.
    fn check_shared_name(&self, twin: u32, workload: &Workload) -> Result {
        let name = &workload.name;
        let own = self.hosted.values().map(|it| &it.deployment).filter(|it| it.twin_id == twin);
        let is_taken = own.filter_map(|it| it.workload(name)).any(|it| it.network().is_some());
        let message = format!("global workload with the same name '{name}' exists: conflict");
        ensure(workload.network().is_none() || !is_taken, message)
    }

    fn enqueue(&mut self, target: &Deployment, mut operations: Vec<(Operation, Workload)>, due: Duration) {
        operations.sort_by_key(|(operation, workload)| {
            (*operation != Operation::Remove, workload.machine().is_some(), workload.network().is_none())
        });
        let key = (target.twin_id, target.contract_id);
        self.jobs.push_back(Job { due, key, hash: target.contract_hash(), operations });
    }
}

fn authorize(sender: u32, deployment: &Deployment, around: &Surroundings) -> Result {
    deployment.check()?;
    let owner = deployment.twin_id;
    ensure(owner == sender, format!("twin id mismatch (deployment: {owner}, message: {sender})"))?;
    match around.kyc {
        Kyc::Verified => deployment.verify_signatures(around.chain),
        Kyc::Pending | Kyc::Rejected => Err(format!("user with twin id {sender} is not verified")),
        Kyc::Unknown | Kyc::Down => Err("failed to get twin verification status".to_owned()),
    }
}

/// A workload that keeps an older version is left alone, whatever its data now says.
fn upgrade(current: &Deployment, update: &Deployment) -> Result<Vec<(Operation, Workload)>> {
    let (expected, got) = (current.version + 1, update.version);
    ensure(got == expected, format!("expecting deployment version {expected}, got {got}"))?;
    let omitted = current.workloads.iter().filter(|it| update.workload(&it.name).is_none());
    let mut operations: Vec<_> = omitted.map(|it| (Operation::Remove, it.clone())).collect();
    for workload in &update.workloads {
        let (name, kind, is_new) = (&workload.name, workload.kind(), workload.version == expected);
        let Some(older) = current.workload(name) else {
            ensure(is_new, format!("invalid version number for workload '{name}' expected '{expected}'"))?;
            operations.push((Operation::Add, workload.clone()));
            continue;
        };
        ensure(older.kind() == kind, format!("cannot change workload type '{name}'"))?;
        if is_new {
            let can_change = workload.network().is_some() || kind == "zmount";
            ensure(can_change, format!("workload '{kind}' does not support upgrade"))?;
            operations.push((Operation::Change, workload.clone()));
        }
    }
    Ok(operations)
}
