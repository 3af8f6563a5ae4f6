//! What a node does in the background: its queue, and following the chain.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;

use super::{Host, Hosted, Result, Workload, ensure};
use crate::kit::Faults;
use crate::threefold::Kyc;
use crate::threefold::chain::{Chain, Contract, ContractState};

/// What a node sees of the rest of the grid.
pub struct Surroundings<'a> {
    pub chain: &'a Chain,
    pub now: Duration,
    pub delay: Duration,
    pub kyc: Kyc,
    /// The hub's files by path.
    pub flists: &'a BTreeMap<String, String>,
}

pub(super) struct Job {
    pub due: Duration,
    pub key: (u32, u64),
    pub hash: [u8; 32],
    pub operations: Vec<(Operation, Workload)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Add,
    Change,
    Remove,
}

impl Host {
    /// Returns whether anything happened.
    pub fn work(&mut self, around: &Surroundings, faults: &mut Faults<String>) -> bool {
        let due = self.jobs.iter().take_while(|job| job.due <= around.now).count();
        for job in self.jobs.drain(..due).collect::<Vec<_>>() {
            self.run(&job, around, faults);
        }
        due > 0
    }

    /// Runs the job that was queued last, ahead of the others.
    pub fn work_at_once(&mut self, around: &Surroundings) {
        let job = self.jobs.pop_back().expect("a queued job");
        self.run(&job, around, &mut Faults::default());
    }

    /// Deletes, pauses and resumes as the contracts demand. Returns whether anything happened.
    pub fn follow(&mut self, contracts: &[Contract]) -> bool {
        let mut changed = false;
        for contract in contracts.iter().filter(|contract| contract.node == self.id) {
            let key = (contract.twin, contract.id);
            let (from, to) = match contract.state {
                ContractState::Created => ("paused", "ok"),
                ContractState::GracePeriod(_) => ("ok", "paused"),
                ContractState::Deleted(_) => {
                    if self.ended.insert(contract.id) {
                        self.jobs.retain(|job| job.key != key);
                        changed |= self.hosted.remove(&key).is_some();
                    }
                    continue;
                }
            };
            let Some(hosted) = self.hosted.get_mut(&key) else { continue };
            let affected = hosted.deployment.workloads.iter().filter(|it| it.result.state == from);
            for workload in affected.cloned().collect::<Vec<_>>() {
                hosted.record(&workload, to, "", workload.result.data.clone());
                changed = true;
            }
        }
        changed
    }

    fn run(&mut self, job: &Job, around: &Surroundings, faults: &mut Faults<String>) {
        let contract = match self.contract_of(job, around.chain) {
            Ok(contract) => contract,
            Err(error) => {
                let hosted = self.target(job);
                for workload in hosted.deployment.workloads.clone() {
                    hosted.record(&workload, "error", &error, Value::Null);
                }
                return;
            }
        };
        for (operation, workload) in &job.operations {
            if *operation == Operation::Remove {
                self.target(job).record(workload, "deleted", "deleted by an update", Value::Null);
                continue;
            }
            let current = self.target(job).deployment.workload(&workload.name).map(Workload::exists);
            if current.is_none() {
                self.target(job).record(workload, "init", "", Value::Null);
            }
            let deployment = &self.hosted[&job.key].deployment;
            let outcome = (faults.strike(&workload.name).map_or(Ok(()), Err))
                .and_then(|()| self.provision(deployment, workload, &contract, around));
            let failed = if current == Some(true) { "unchanged" } else { "error" };
            match outcome {
                Ok(data) => self.target(job).record(workload, "ok", "", data),
                Err(error) => self.target(job).record(workload, failed, &error, Value::Null),
            }
        }
    }

    fn target(&mut self, job: &Job) -> &mut Hosted {
        self.hosted.get_mut(&job.key).expect("jobs end with their deployment")
    }

    /// Only finalized blocks count, as on a node whose endpoint lags.
    fn contract_of(&self, job: &Job, chain: &Chain) -> Result<Contract> {
        let contract = (chain.finalized_contract(job.key.1).filter(|it| !self.ended.contains(&it.id)))
            .ok_or("failed to get deployment contract: contract not found: object not found")?;
        ensure(contract.node == self.id, "invalid node address in contract")?;
        ensure(contract.hash == job.hash, "contract hash does not match deployment hash")?;
        Ok(contract)
    }
}
