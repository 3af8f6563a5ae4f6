//! All that one cluster has in a project, with what its controllers have ordered.

use std::collections::BTreeSet;

use futures::future::try_join_all;
use keelyard_k3s::{Host, Keyring, Slot, Traces};
use keelyard_model::{ClusterSpec, Result};
use keelyard_operations::Subject;

use crate::objects::{Kind, Object};
use crate::project::Project;
use crate::recipe::{self, Recipe};
use crate::{add_ons, labels, settings};

/// The cloud controller names a balancer with this, its Service's UID, a hyphen and the Service's name.
pub const SERVICE_PREFIX: &str = "k8s-svc-";

#[derive(Default)]
pub struct Estate {
    /// By kind, then oldest first.
    pub objects: Vec<Object>,
    /// Those of the servers that are in a pool.
    pub machines: Vec<(Slot, Object)>,
    /// Its own, or the user's.
    pub network: Option<Object>,
    /// The ids of the boot disks that outlive their machines, as the user chose.
    pub kept_disks: BTreeSet<String>,
    /// What looks like the cluster's and stays, a sentence each.
    pub spared: Vec<String>,
}

impl Estate {
    pub async fn read(project: &Project, subject: &Subject) -> Result<Self> {
        let kinds =
            [Kind::KeyPair, Kind::Network, Kind::SecurityGroup, Kind::Nic, Kind::PublicIp, Kind::Server];
        let (labelled, volumes, balancers, supplied, traces) = tokio::try_join!(
            try_join_all(kinds.map(|kind| project.of_cluster(kind, subject))),
            project.list(Kind::Volume),
            project.list(Kind::Balancer),
            supplied_network(project, &subject.spec),
            Traces::load(subject),
        )?;
        let (whole, parts): (Vec<_>, Vec<_>) = labelled
            .into_iter()
            .flatten()
            .partition(|object| !matches!(object.kind, Kind::Nic | Kind::PublicIp));
        let mut estate = Self { objects: whole, ..Self::default() };
        for group in estate.objects.iter_mut().filter(|object| object.kind == Kind::SecurityGroup) {
            // A list need not have the rules.
            if let Some(whole) = project.afresh(group).await? {
                *group = whole;
            }
        }
        for server in estate.objects.iter().filter(|object| object.kind == Kind::Server) {
            estate.machines.extend(slot_of(subject, server).await?.map(|slot| (slot, server.clone())));
            if keeps_disk(subject, server).await? {
                estate.kept_disks.extend(server.own_boot_disk().map(Into::into));
            }
        }
        let own_network = estate.foundation(Kind::Network).cloned();
        estate.network = supplied.or(own_network);

        let users_own = supplied_ids(&subject.spec);
        for object in parts.into_iter().chain(volumes).chain(balancers) {
            if !users_own.contains(object.id()) && estate.claims(subject, &traces, &object) {
                estate.admit(project, subject, object).await?;
            }
        }
        estate.objects.sort_by_key(|object| (object.kind, object.kind == Kind::PublicIp && !object.is_api()));
        Ok(estate)
    }

    fn claims(&mut self, subject: &Subject, traces: &Traces, object: &Object) -> bool {
        if object.label(labels::CLUSTER).is_some() {
            return object.is_of(subject);
        }
        if object.kind == Kind::Balancer {
            // A restored snapshot brings another cluster's Services, so a known UID alone proves nothing.
            let Some(rest) = object.id().strip_prefix(SERVICE_PREFIX) else { return false };
            let network = self.network.as_ref().filter(|network| object.is_in_network(network.id()));
            let is_traced = traces.services.iter().any(|uid| rest.starts_with(&format!("{uid}-")));
            if !is_traced && network.is_some_and(|network| network.is_of(subject)) {
                self.spared.push(format!(
                    "The {object} is in the cluster's network, but is not known to be this cluster's, so it stays, and is still billed."
                ));
            }
            return is_traced && network.is_some();
        }
        let is_ours = self.server_booting_from(object).is_some()
            || traces.volumes.contains(&(add_ons::CSI_DRIVER.into(), object.id().into()));
        let goes_with = |server: &Object| {
            server.text("/bootVolume/id") == object.id()
                && server.json["bootVolume"]["deleteOnTermination"] == true
        };
        let holder = self.all(Kind::Server).find(|server| object.holder() == Some(server.id()));
        if let Some(server) = holder.filter(|server| !is_ours && !goes_with(server)) {
            self.spared.push(format!(
                "The {object} is attached to the {server}, but is not known to be this cluster's, so it stays, and is still billed."
            ));
        }
        is_ours
    }

    async fn admit(&mut self, project: &Project, subject: &Subject, object: Object) -> Result<()> {
        let is_on_ours = |server: &Object| {
            object.holder() == Some(server.id()) || server.nic(object.text("/networkInterface")).is_some()
        };
        if !object.is_api()
            && !self.all(Kind::Server).any(is_on_ours)
            && let Some(other) = other_user(project, subject, &object).await?
        {
            self.spared.push(format!("The {object} is now used by the {other}, so it stays."));
            return Ok(());
        }
        if object.label(labels::BOOT_DISK) == Some(labels::KEEP)
            && self.server_booting_from(&object).is_none()
        {
            self.kept_disks.insert(object.id().into());
        }
        self.objects.push(object);
        Ok(())
    }

    pub fn server_booting_from(&self, volume: &Object) -> Option<&Object> {
        self.all(Kind::Server).find(|server| server.own_boot_disk() == Some(volume.id()))
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.objects.iter().filter(move |object| object.kind == kind)
    }

    /// Of addresses and balancers, the API's.
    pub fn foundation(&self, kind: Kind) -> Option<&Object> {
        self.all(kind).find(|object| object.is_api() || !kind.is_billed())
    }

    pub fn strays(&self) -> impl Iterator<Item = &Object> {
        self.all(Kind::Server)
            .filter(|server| self.machines.iter().all(|(_, known)| known.id() != server.id()))
    }

    /// The name of the machine that a NIC, an address or a boot disk comes and goes with.
    pub fn machine_of<'a>(&'a self, part: &'a Object) -> Option<&'a str> {
        let marked = self.server_booting_from(part).unwrap_or(part);
        marked
            .label(labels::MACHINE)
            .filter(|_| part.kind != Kind::Server && !self.kept_disks.contains(part.id()))
    }
}

/// One that has gone is `None`, so that it does not keep the cluster from being destroyed.
async fn supplied_network(project: &Project, spec: &ClusterSpec) -> Result<Option<Object>> {
    match settings::network(spec) {
        Ok(Some(id)) => project.by_id(Kind::Network, &id).await,
        _ => Ok(None),
    }
}

/// The NICs and volumes that the spec names. They are the user's, whatever labels they carry.
pub fn supplied_ids(spec: &ClusterSpec) -> BTreeSet<String> {
    let recipes = spec.pools.iter().filter_map(|pool| Recipe::of(spec, pool).ok());
    recipes
        .flat_map(|recipe| Vec::from_iter(recipe.supplied_volumes().chain(&recipe.nics).cloned()))
        .collect()
}

/// A server outside the cluster that the NIC, address or volume has been moved to.
pub async fn other_user(project: &Project, subject: &Subject, part: &Object) -> Result<Option<Object>> {
    let nic = match part.word("/networkInterface") {
        Some(id) => project.by_id(Kind::Nic, id).await?,
        None => None,
    };
    let Some(holder) = nic.as_ref().unwrap_or(part).holder() else { return Ok(None) };
    Ok(project.by_id(Kind::Server, holder).await?.filter(|server| !server.is_of(subject)))
}

/// Until then it holds nothing. One whose keys this vault does not have may hold anything.
pub async fn has_been_entered(subject: &Subject, server: &Object) -> Result<bool> {
    let keys = Keyring(subject).machine(server.label(labels::MACHINE).unwrap_or_default()).await?;
    Ok(keys.is_none_or(|keys| keys.has_been_entered()))
}

pub async fn keeps_disk(subject: &Subject, server: &Object) -> Result<bool> {
    Ok(server.label(labels::BOOT_DISK) == Some(labels::KEEP) && has_been_entered(subject, server).await?)
}

/// `None` for a stray: a server with the cluster's id that Keelyard did not order for that pool.
async fn slot_of(subject: &Subject, server: &Object) -> Result<Option<Slot>> {
    let slot = || {
        Some(Slot {
            name: server.label(labels::MACHINE)?.into(),
            pool: server.label(labels::POOL)?.into(),
            role: labels::read_role(server.label(labels::ROLE)?)?,
            request: recipe::request(
                server.text("/machineType"),
                server.label(labels::INPUTS).unwrap_or_default(),
            ),
        })
    };
    Keyring(subject).if_ordered(slot()).await
}

/// By label, since a server's name is not unique.
pub async fn machines_named(project: &Project, subject: &Subject, name: &str) -> Result<Vec<(Slot, Object)>> {
    let mut machines = Vec::new();
    for server in project.of_machine(Kind::Server, subject, name).await? {
        machines.extend(slot_of(subject, &server).await?.map(|slot| (slot, server)));
    }
    Ok(machines)
}

pub fn host(slot: &Slot, server: &Object) -> Host {
    Host {
        slot: slot.clone(),
        id: server.id().into(),
        address: server.public_address().or(server.private_address()).unwrap_or_default().into(),
        private_address: server.private_address().map(Into::into),
        billed: true,
    }
}
