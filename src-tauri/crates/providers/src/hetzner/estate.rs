//! All that one cluster has in a project, with what its controllers have ordered.

use futures::future::try_join_all;
use keelyard_k3s::{Holdings, Host, Keyring, Slot, Traces};
use keelyard_model::{Resource, Result};
use keelyard_operations::Subject;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::api::Api;
use super::objects::{Kind, Object};
use super::{balancer, firewall, labels, network, settings};

pub const CSI_DRIVER: &str = "csi.hetzner.cloud";
/// Told apart from the foundations of the same kinds.
const SERVICE_BALANCER: &str = "Service load balancer";
const MACHINE_ADDRESS: &str = "machine's address";

pub struct Estate {
    /// By kind, then oldest first.
    pub objects: Vec<Object>,
    /// Those of the servers that are in a pool.
    pub machines: Vec<(Slot, Object)>,
    pub network: Option<Object>,
    /// What the cluster uses but others do too, a sentence each.
    pub shared: Vec<String>,
}

/// `Holdings::detail`
#[derive(Default, Serialize, Deserialize)]
pub struct Detail {
    pub network: Option<i64>,
    pub location: Option<String>,
    /// A machine that runs outside that network.
    pub outsider: Option<String>,
}

impl Estate {
    pub async fn read(api: &Api, subject: &Subject) -> Result<Self> {
        let ours = [(labels::CLUSTER, subject.id.as_str())];
        let kinds = [
            Kind::SshKey,
            Kind::Network,
            Kind::PlacementGroup,
            Kind::Firewall,
            Kind::PrimaryIp,
            Kind::Server,
        ];
        let (labelled, volumes, balancers, supplied, traces) = tokio::try_join!(
            try_join_all(kinds.map(|kind| api.labelled(kind, &ours))),
            api.list(Kind::Volume, &[]),
            api.list(Kind::Balancer, &[]),
            // A network of the user's that has gone must not keep the cluster from being destroyed.
            async {
                network::supplied(api, &subject.spec)
                    .await
                    .or_else(|error| error.field.as_ref().map(|_| None).ok_or(error))
            },
            Traces::load(subject),
        )?;
        let mut estate =
            Self { objects: labelled.concat(), machines: Vec::new(), network: None, shared: Vec::new() };
        let own_network = estate.first(Kind::Network).cloned();
        for server in estate.objects.iter().filter(|object| object.kind == Kind::Server) {
            estate.machines.extend(slot_of(subject, server).await?.map(|slot| (slot, server.clone())));
        }
        let addresses: Vec<_> =
            estate.objects.extract_if(.., |object| object.kind == Kind::PrimaryIp).collect();
        for object in addresses.into_iter().chain(volumes).chain(balancers) {
            let is_traced = object.kind == Kind::Volume
                && traces.volumes.contains(&(CSI_DRIVER.into(), object.id.to_string()));
            match (object.label(labels::CLUSTER), object.label(labels::SERVICE_UID)) {
                (Some(cluster), _) if cluster == subject.id.as_str() => {}
                (Some(_), _) if is_traced => {
                    estate.shared.push(format!(
                        "The {object} is marked as another cluster's, so it stays, and is still billed."
                    ));
                    continue;
                }
                (None, Some(service)) if traces.services.contains(service) => {}
                (None, Some(service)) if estate.serves_only_us(&object) => {
                    Traces::add_service(subject, service).await?
                }
                (None, Some(_))
                    if own_network
                        .as_ref()
                        .is_some_and(|network| object.address_in(network.id).is_some()) => {}
                (None, None) if is_traced => {}
                _ => continue,
            }
            estate.admit(api, subject, object).await?;
        }
        estate.network = supplied.or(own_network);
        estate.objects.sort_by_key(|object| object.kind);
        Ok(estate)
    }

    /// A controller adopts a balancer by name, and a restored snapshot brings another cluster's claims.
    async fn admit(&mut self, api: &Api, subject: &Subject, object: Object) -> Result<()> {
        let users: Vec<_> =
            object.reached_servers().chain(object.holder()).filter(|_| !is_api(&object)).collect();
        for id in users {
            // One of ours that was just deleted may still be named there.
            if !self.all(Kind::Server).any(|server| server.id == id)
                && let Some(other) = api.by_id(Kind::Server, id).await?
                && other.label(labels::CLUSTER) != Some(subject.id.as_str())
            {
                self.shared.push(format!(
                    "The {object} is also used by the {other}, so it stays, and is still billed."
                ));
                return Ok(());
            }
        }
        self.objects.push(object);
        Ok(())
    }

    fn serves_only_us(&self, balancer: &Object) -> bool {
        let mut targets = balancer.reached_servers().peekable();
        targets.peek().is_some() && targets.all(|id| self.all(Kind::Server).any(|server| server.id == id))
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.objects.iter().filter(move |object| object.kind == kind)
    }

    fn first(&self, kind: Kind) -> Option<&Object> {
        self.all(kind).next()
    }

    pub fn foundation(&self, kind: Kind) -> Option<&Object> {
        self.all(kind).find(|object| noun(object) == kind.noun())
    }

    pub fn network_id(&self) -> Option<i64> {
        self.network.as_ref().map(|network| network.id)
    }

    pub fn servers(&self) -> impl Iterator<Item = &Object> {
        self.machines.iter().map(|(_, server)| server)
    }

    pub fn strays(&self) -> impl Iterator<Item = &Object> {
        self.all(Kind::Server).filter(|server| self.servers().all(|known| known.id != server.id))
    }

    pub fn api_address(&self) -> Option<&str> {
        let of_balancer = self.foundation(Kind::Balancer).and_then(Object::public_address);
        of_balancer.or(self.foundation(Kind::PrimaryIp).map(|address| address.ip.as_str()))
    }

    /// A server's own address comes and goes with it, and is not listed apart.
    pub fn is_part_of_server(&self, object: &Object) -> bool {
        object.kind == Kind::PrimaryIp
            && !is_api(object)
            && self.all(Kind::Server).any(|server| object.holder() == Some(server.id))
    }

    pub fn holdings(&self, subject: &Subject) -> Holdings {
        let network = self.network_id();
        let apart = self
            .objects
            .iter()
            .filter(|object| object.kind != Kind::Server && !self.is_part_of_server(object));
        let is_sound =
            |kind, is_sound: &dyn Fn(&Object) -> bool| (kind, self.foundation(kind).is_none_or(is_sound));
        let soundness = [
            is_sound(Kind::Firewall, &|found| {
                firewall::has_rules(found, &subject.spec)
                    && firewall::unguarded(found, self.servers()).is_empty()
            }),
            is_sound(Kind::Balancer, &|found| {
                balancer::lacks(found, &subject.id, network).is_empty() && found.public_address().is_some()
            }),
        ];
        let is_inside = |server: &Object| network.is_some_and(|network| server.address_in(network).is_some());
        let elsewhere =
            self.machines.iter().find(|(_, server)| !is_inside(server) && !server.private_net.is_empty());
        let idle = self.machines.iter().filter(|(_, server)| !is_up(server) || server.private_net.is_empty());
        let detail = Detail {
            network,
            location: self
                .objects
                .iter()
                .find(|object| is_api(object))
                .map(|object| object.location().into()),
            outsider: elsewhere.map(|(slot, _)| slot.name.clone()),
        };
        Holdings {
            machines: self.machines.iter().map(|(slot, server)| host(slot, server, network)).collect(),
            others: apart.chain(self.strays()).map(|object| object.resource(noun(object))).collect(),
            api_address: self.api_address().map(Into::into),
            outdated: soundness
                .iter()
                .filter(|(_, is_sound)| !is_sound)
                .map(|(kind, _)| kind.noun().into())
                .collect(),
            idle: idle.map(|(slot, _)| slot.name.clone()).collect(),
            spared: self.shared.clone(),
            detail: json!(detail),
            ..Holdings::default()
        }
    }
}

pub fn is_api(object: &Object) -> bool {
    object.label(labels::ROLE) == Some(labels::API)
}

pub fn is_up(server: &Object) -> bool {
    ["running", "migrating"].contains(&&*server.status)
}

/// As a `Resource::kind`.
fn noun(object: &Object) -> &'static str {
    match object.kind {
        Kind::Server => Holdings::STRAY,
        Kind::Balancer if !is_api(object) => SERVICE_BALANCER,
        Kind::PrimaryIp if !is_api(object) => MACHINE_ADDRESS,
        kind => kind.noun(),
    }
}

pub fn kind_of(resource: &Resource) -> Option<Kind> {
    match resource.kind.as_str() {
        Holdings::STRAY => Some(Kind::Server),
        SERVICE_BALANCER => Some(Kind::Balancer),
        MACHINE_ADDRESS => Some(Kind::PrimaryIp),
        noun => Kind::ALL.into_iter().find(|kind| kind.noun() == noun),
    }
}

/// `None` for a stray: a server with the cluster's id that Keelyard did not order for that pool.
async fn slot_of(subject: &Subject, server: &Object) -> Result<Option<Slot>> {
    let slot = || {
        Some(Slot {
            name: server.label(labels::MACHINE)?.into(),
            pool: server.label(labels::POOL)?.into(),
            role: labels::read_role(server.label(labels::ROLE)?)?,
            request: settings::request(server.type_name(), server.label(labels::INPUTS).unwrap_or_default()),
        })
    };
    Keyring(subject).if_ordered(slot()).await
}

/// The cluster's machines of this name.
pub async fn machines_named(api: &Api, subject: &Subject, name: &str) -> Result<Vec<(Slot, Object)>> {
    let mut machines = Vec::new();
    for server in
        api.labelled(Kind::Server, &[(labels::CLUSTER, subject.id.as_str()), (labels::MACHINE, name)]).await?
    {
        machines.extend(slot_of(subject, &server).await?.map(|slot| (slot, server)));
    }
    Ok(machines)
}

/// Without a network, its first counts: Keelyard gives a machine only one.
pub fn host(slot: &Slot, server: &Object, network: Option<i64>) -> Host {
    let first = server.private_net.first().map(|link| link.ip.as_str());
    let private = network.and_then(|network| server.address_in(network)).or(first);
    Host {
        slot: slot.clone(),
        id: server.id.to_string(),
        address: server.public_address().or(private).unwrap_or_default().into(),
        private_address: private.map(Into::into),
        billed: true,
    }
}
