//! Machines that the user already has. Acquiring one only approves its host key and writes it down.

mod account;
mod names;
mod record;
mod spec;
mod trust;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use keelyard_k3s::{Holdings, Host, Slot, Supplier, Terms};
use keelyard_model::{ClusterId, ClusterSpec, Error, FormPage, ProviderInfo, Result};
use keelyard_operations::{AccountFields, Limits, StepContext, Subject};
use keelyard_ssh::{Address, Route, Session};
use tokio::sync::Mutex;

use record::{Record, host_in};
use trust::{Sighting, Trust};

const MACHINES_AT_ONCE: usize = 8;
const RIGHTS_DEADLINE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct OwnMachines {
    /// Held while a record is read and written back. Other processes are kept out by the journal.
    writing: Mutex<()>,
    /// Held while a cluster waits for an answer, so that its other steps do not ask the same.
    asking: Mutex<HashMap<ClusterId, Arc<Mutex<()>>>>,
}

impl OwnMachines {
    async fn change(&self, subject: &Subject, edit: impl FnOnce(&mut Record) + Send) -> Result<()> {
        let _writing = self.writing.lock().await;
        let mut record = Record::read(subject).await?;
        edit(&mut record);
        record.write(subject).await
    }

    /// Has the user approve the host's key if it is unknown, and in the same question those of `others`.
    async fn approve(
        &self,
        host: &Address,
        others: &[Address],
        jump: Option<&Address>,
        context: &dyn StepContext,
    ) -> Result<()> {
        let subject = context.subject();
        let trust = Trust::load(subject).await?;
        if trust.knows(host) {
            return Ok(());
        }
        let own = trust.sight(host, jump).await?;
        let asking = self.asking.lock().await.entry(subject.id.clone()).or_default().clone();
        let _asking = asking.lock().await;
        let trust = Trust::load(subject).await?;
        if trust.knows(host) {
            return Ok(());
        }
        let unknown = others.iter().filter(|other| !trust.knows(other));
        let mut looks = Vec::new();
        for other in unknown.filter(|other| !spec::is_same_machine(other, host)) {
            looks.push(trust.sight(other, jump));
        }
        // One that cannot be seen now fails in its own step.
        let seen: Vec<Result<Sighting>> =
            futures::stream::iter(looks).buffered(MACHINES_AT_ONCE).collect().await;
        let sightings: Vec<_> = [own].into_iter().chain(seen.into_iter().flatten()).collect();
        context.ask(trust::question(&sightings)).await?;
        self.change(subject, |record| {
            for Sighting { host, key, .. } in sightings {
                record.pin(&host, &[key]);
            }
        })
        .await
    }
}

#[async_trait]
impl Supplier for OwnMachines {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "ssh".into(),
            title: "Your own machines".into(),
            summary: "k3s on Linux machines that you can reach over SSH.".into(),
            caveats: vec![
                "Each machine needs systemd, root or sudo, and no k3s yet.".into(),
                "Destroying the cluster uninstalls k3s and leaves the machines.".into(),
            ],
            account_fields: account::fields(),
            high_availability: true,
            upgrades: true,
            ..ProviderInfo::default()
        }
    }

    fn terms(&self) -> Terms {
        Terms {
            settings: &[spec::JUMP_HOST],
            machines_outlive_cluster: true,
            limits: Limits { parallel_steps: MACHINES_AT_ONCE, ..Limits::default() },
            ..Terms::default()
        }
    }

    async fn check_account(&self, fields: &AccountFields) -> Result<()> {
        account::check(fields).await
    }

    async fn form(&self, _draft: &ClusterSpec, _account: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        Ok(vec![spec::page()])
    }

    async fn validate(&self, spec: &ClusterSpec, _account: Option<&AccountFields>) -> Result<Vec<Error>> {
        Ok(spec::faults(spec))
    }

    fn wanted(&self, spec: &ClusterSpec, held: &Holdings) -> Result<Vec<Slot>> {
        names::slots(spec, &held.machines)
    }

    async fn list(&self, subject: &Subject) -> Result<Holdings> {
        let machines =
            Record::read(subject).await?.members.into_iter().map(host_in).collect::<Result<_>>()?;
        Ok(Holdings { machines, ..Holdings::default() })
    }

    async fn acquire(&self, slot: &Slot, context: &dyn StepContext) -> Result<()> {
        let subject = context.subject();
        let (host, jump) = spec::read_request(&slot.request)?;
        if let Some(jump) = &jump {
            self.approve(jump, &[], None, context).await?;
        }
        self.approve(&host, &spec::hosts(&subject.spec)?, jump.as_ref(), context).await?;
        let trust = Trust::load(subject).await?;
        let route = trust.route(&host, jump.as_ref());
        // A machine that cannot be entered is never written down, so nothing is owed to it later.
        if !trust.record.members.iter().any(|member| member.name == slot.name) {
            Session::open(&route).await?.run_as_root("true", &[], RIGHTS_DEADLINE, 1024).await?;
        }
        self.change(subject, |record| {
            // Keys from known_hosts are pinned too, so that a backup works on another computer.
            record.pin(&host, &route.target.trusted);
            for (jump, hop) in jump.iter().zip(&route.jumps) {
                record.pin(jump, &hop.trusted);
            }
            record.enrol(slot);
        })
        .await
    }

    async fn release(&self, name: &str, context: &dyn StepContext) -> Result<()> {
        self.change(context.subject(), |record| record.dismiss(name)).await
    }

    async fn route(&self, subject: &Subject, host: &Host, _held: &Holdings) -> Result<Route> {
        let trust = Trust::load(subject).await?;
        let (recorded, recorded_jump) = spec::read_request(&host.slot.request)?;
        // The spec comes first, since the old user or jump host may be gone. A new jump host has to wait
        // until its key is approved.
        let in_spec =
            spec::hosts(&subject.spec)?.into_iter().find(|host| spec::is_same_machine(host, &recorded));
        let jump = match spec::jump_host(&subject.spec)? {
            Some(jump) if !trust.knows(&jump) => recorded_jump,
            jump => jump,
        };
        Ok(trust.route(&in_spec.unwrap_or(recorded), jump.as_ref()))
    }
}
