//! One cluster as it is held and remembered, with the ways to reach it.

use std::time::Duration;

use futures::future::select_ok;
use keelyard_model::{Error, ErrorCode, Resource, Result, Role, text};
use keelyard_operations::wait::{not_yet, within};
use keelyard_operations::{StepContext, Subject};
use tokio::sync::Mutex;

use crate::address::ApiAddress;
use crate::admin::Admin;
use crate::kube::Kube;
use crate::probe::Probe;
use crate::record::{self, Record, Tokens};
use crate::remote::Remote;
use crate::{Holdings, Host, K3s};

const PROBE_LIMIT: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Remembered(pub Mutex<Option<Holdings>>);

pub struct Cluster<'a> {
    pub k3s: &'a K3s,
    pub subject: &'a Subject,
    pub held: Holdings,
    pub record: Record,
}

impl<'a> Cluster<'a> {
    pub async fn open(k3s: &'a K3s, subject: &'a Subject) -> Result<Self> {
        Ok(Self {
            k3s,
            subject,
            held: k3s.supplier.list(subject).await?,
            record: Record::load(subject).await?,
        })
    }

    /// Asks the supplier once in a run. The steps that change its holdings keep the memory true.
    pub async fn recall(k3s: &'a K3s, context: &'a dyn StepContext) -> Result<Self> {
        let (subject, remembered) = (context.subject(), context.memory().get::<Remembered>());
        let held = match &mut *remembered.0.lock().await {
            Some(held) => held.clone(),
            unknown => unknown.insert(k3s.supplier.list(subject).await?).clone(),
        };
        Ok(Self { k3s, subject, held, record: Record::load(subject).await? })
    }

    pub async fn remote(&self, name: &str) -> Result<Remote<'_>> {
        let host = self.held.machine(name).ok_or_else(|| {
            let message = format!("This cluster has no machine \"{}\".", text::one_line(name));
            Error::new(
                ErrorCode::NotFound,
                message,
                "Choose one from its list. If it was deleted elsewhere, apply the spec again.",
            )
        })?;
        let route = self.k3s.supplier.route(self.subject, host, &self.held).await?;
        let hidden = Vec::from_iter(Tokens::load(self.subject).await?);
        Ok(Remote { shell: &*self.k3s.shell, subject: self.subject, host, route, hidden })
    }

    pub async fn probe(&self, name: &str) -> Result<Probe> {
        within(PROBE_LIMIT, "The machine", self.remote(name).await?.probe()).await
    }

    pub fn servers(&self) -> impl Iterator<Item = &Host> {
        self.held.machines.iter().filter(|host| host.slot.role == Role::ControlPlane)
    }

    /// The first to answer that it runs this generation of the cluster.
    pub async fn running_server(&self, except: &[String]) -> Result<Remote<'_>> {
        let none =
            || not_yet("No server of this cluster is running and can be reached.", "Look at its machines.");
        let candidates = self.servers().map(|host| &host.slot.name).filter(|name| !except.contains(name));
        let attempts: Vec<_> = candidates
            .map(|name| {
                Box::pin(async move {
                    let probe = self.probe(name).await?;
                    if probe.is_running() && probe.generation == self.record.generation {
                        Ok(name)
                    } else {
                        Err(none())
                    }
                })
            })
            .collect();
        if attempts.is_empty() {
            return Err(none());
        }
        let (name, _) = select_ok(attempts).await.map_err(|_| none())?;
        self.remote(name).await
    }

    pub fn api_address(&self) -> Result<&ApiAddress> {
        self.record.api_address.as_ref().ok_or_else(|| record::missing("API address"))
    }

    /// The stable address may lead to the very server that is down, so each server's own is tried too.
    pub async fn kube(&self) -> Result<Kube<'a>> {
        self.kube_through(self.servers()).await
    }

    pub async fn kube_through(&self, servers: impl Iterator<Item = &Host>) -> Result<Kube<'a>> {
        let (admin, stable) = (Admin::load(self.subject).await?, self.api_address()?);
        let kubeconfig = |address: &ApiAddress| admin.kubeconfig(&self.subject.spec.name, address);
        let own = servers.map(|host| ApiAddress::of_server(&host.address)).filter(|own| own != stable);
        Ok(Kube::new(&*self.k3s.web, kubeconfig(stable), own.map(|own| kubeconfig(&own))))
    }

    /// k3s replaces the admin certificate when it starts close to its expiry.
    pub async fn reread_admin(&self) -> Result<Admin> {
        let admin = self.running_server(&[]).await?.admin().await?;
        if Admin::load(self.subject).await.ok().as_ref() != Some(&admin) {
            admin.save(self.subject).await?;
        }
        Ok(admin)
    }
}

impl Holdings {
    pub(crate) fn machine(&self, name: &str) -> Option<&Host> {
        self.machines.iter().find(|host| host.slot.name == name)
    }

    pub(crate) fn strays(&self) -> impl Iterator<Item = &Resource> {
        self.others.iter().filter(|other| other.kind == Self::STRAY)
    }
}

impl Host {
    pub(crate) fn inner_address(&self) -> &str {
        self.private_address.as_deref().unwrap_or(&self.address)
    }

    pub(crate) fn resource(&self) -> Resource {
        let (id, name) = (self.id.clone(), self.slot.name.clone());
        Resource { kind: "machine".into(), id, name, billed: self.billed, holds_data: false }
    }
}
