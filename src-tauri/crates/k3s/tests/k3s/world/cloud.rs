//! The supplier: a cloud that makes machines, or a record of the user's own.

use std::time::Duration;

use async_trait::async_trait;
use keelyard_k3s::{Holdings, Host, Slot, Supplier, Terms};
use keelyard_matrix::{Effect, LATENESS};
use keelyard_model::{ClusterId, ClusterSpec, Error, FormPage, ProviderInfo, Resource, Result};
use keelyard_operations::{AccountFields, StepContext, Subject};
use keelyard_ssh::{Hop, Identity, Route};
use tokio::time::Instant;

use super::{STABLE_ADDRESS, World};

#[derive(Clone)]
pub struct Thing {
    pub name: String,
    /// A machine's address.
    pub id: String,
    cluster: Option<ClusterId>,
    slot: Option<Slot>,
    listed_from: Option<Instant>,
    pub deleted_from: Option<Instant>,
}

impl Thing {
    pub fn foreign(name: &str) -> Self {
        Self {
            name: name.into(),
            id: name.into(),
            cluster: None,
            slot: None,
            listed_from: None,
            deleted_from: None,
        }
    }

    pub fn of(cluster: &ClusterId, name: &str) -> Self {
        Self { cluster: Some(cluster.clone()), ..Self::foreign(name) }
    }

    pub fn owner(&self) -> &str {
        match (&self.cluster, &self.slot) {
            (None, _) => "another cluster",
            (_, None) => "the cluster",
            (_, Some(slot)) => &slot.pool,
        }
    }
}

impl World {
    async fn listed(&self, subject: &Subject) -> Result<Vec<Thing>> {
        let cluster = Some(subject.id.clone());
        self.call(Effect::Reads, move |world, _| {
            let now = Instant::now();
            let shows = |thing: &&Thing| {
                thing.listed_from <= Some(now) && thing.deleted_from.is_none_or(|then| now < then)
            };
            Ok(world
                .things()
                .iter()
                .filter(|thing| thing.cluster == cluster)
                .filter(shows)
                .cloned()
                .collect())
        })
        .await
    }

    async fn find_or_create(&self, subject: &Subject, name: &str, slot: Option<Slot>) -> Result<()> {
        if let Some(found) = self.listed(subject).await?.into_iter().find(|thing| thing.name == name) {
            return self
                .call(Effect::Changes, move |world, _| {
                    world.things().iter_mut().rfind(|thing| thing.id == found.id).unwrap().slot = slot;
                    Ok(())
                })
                .await;
        }
        let (mut thing, is_cloud) = (Thing { slot, ..Thing::of(&subject.id, name) }, self.is_cloud);
        self.call(if is_cloud { Effect::Creates } else { Effect::Changes }, move |world, lag| {
            if is_cloud {
                thing.id = format!("{}.{}.test", thing.name, world.state().next_serial());
                if thing.slot.is_some() {
                    world.state().wipe(&thing.id);
                }
            }
            world.things().push(Thing { listed_from: Some(Instant::now() + lag), ..thing });
            Ok(())
        })
        .await
    }

    async fn delete(&self, id: String) -> Result<()> {
        let is_cloud = self.is_cloud;
        self.call(if is_cloud { Effect::Deletes } else { Effect::Changes }, move |world, lag| {
            let mut things = world.things();
            let thing = things.iter_mut().rfind(|thing| thing.id == id).unwrap();
            thing.deleted_from.get_or_insert(Instant::now() + lag);
            if is_cloud {
                world.state().machines.remove(&id);
            }
            Ok(())
        })
        .await
    }
}

#[async_trait]
impl Supplier for World {
    fn info(&self) -> ProviderInfo {
        ProviderInfo { id: "world".into(), ..ProviderInfo::default() }
    }

    fn terms(&self) -> Terms {
        if self.is_cloud {
            let (settling_time, boot_time) = (LATENESS + Duration::from_secs(10), Duration::from_secs(120));
            Terms { supplies_api_address: true, settling_time, boot_time, ..Terms::default() }
        } else {
            Terms { settings: &["jumpHost"], machines_outlive_cluster: true, ..Terms::default() }
        }
    }

    async fn form(&self, _: &ClusterSpec, _: Option<&AccountFields>) -> Result<Vec<FormPage>> {
        Ok(Vec::new())
    }

    async fn validate(&self, _: &ClusterSpec, _: Option<&AccountFields>) -> Result<Vec<Error>> {
        Ok(Vec::new())
    }

    fn wanted(&self, spec: &ClusterSpec, _: &Holdings) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        for pool in &spec.pools {
            let counted =
                (1..=pool.count.unwrap_or(0)).map(|number| format!("{}-{}-{number}", spec.name, pool.name));
            let slot =
                |name: String| Slot { request: name.clone(), name, pool: pool.name.clone(), role: pool.role };
            slots.extend(pool.hosts.iter().cloned().chain(counted).map(slot));
        }
        Ok(slots)
    }

    async fn list(&self, subject: &Subject) -> Result<Holdings> {
        let mut held =
            Holdings { api_address: self.is_cloud.then(|| STABLE_ADDRESS.into()), ..Holdings::default() };
        for Thing { name, id, slot, .. } in self.listed(subject).await? {
            let billed = self.is_cloud;
            match slot {
                Some(slot) => {
                    held.machines.push(Host { slot, address: id.clone(), id, private_address: None, billed })
                }
                None => held.others.push(Resource {
                    holds_data: name == "volume",
                    kind: name.clone(),
                    id,
                    name,
                    billed,
                }),
            }
        }
        // Machines are acquired side by side, so the order of their making differs between runs.
        held.machines.sort_by(|a, b| a.slot.name.cmp(&b.slot.name));
        Ok(held)
    }

    async fn acquire(&self, slot: &Slot, context: &dyn StepContext) -> Result<()> {
        self.find_or_create(context.subject(), &slot.name, Some(slot.clone())).await
    }

    async fn release(&self, name: &str, context: &dyn StepContext) -> Result<()> {
        for thing in self.listed(context.subject()).await?.into_iter().filter(|thing| thing.name == name) {
            self.delete(thing.id).await?;
        }
        Ok(())
    }

    async fn route(&self, _: &Subject, host: &Host, _: &Holdings) -> Result<Route> {
        let (host, user) = (host.address.clone(), "root".into());
        let target =
            Hop { host, port: 22, user, identity: Identity::Agent, trusted: Vec::new(), if_untrusted: None };
        Ok(Route { jumps: Vec::new(), target, sudo_password: None })
    }

    fn foundations(&self, _: &ClusterSpec) -> Vec<String> {
        Vec::from_iter(self.is_cloud.then(|| "network".into()))
    }

    async fn acquire_foundation(&self, kind: &str, context: &dyn StepContext) -> Result<()> {
        self.find_or_create(context.subject(), kind, None).await
    }

    async fn release_other(&self, resource: &Resource, _: &dyn StepContext) -> Result<()> {
        self.delete(resource.id.clone()).await
    }
}
