//! The plan for a cluster that exists: upgrade, then grow, then shrink.

use keelyard_model::{ClusterSpec, Error, Pool, Resource, Result, text};
use keelyard_provider_kit::settings::{fault, in_pool, quoted};

use super::Planner;
use super::orders::{ClusterOrder, Job, PoolOrder};
use crate::estate::{Estate, pool_resource};
use crate::foundations::Kind;
use crate::objects::{Cluster, NodePool};
use crate::offer::{fits, numbers};
use crate::settings::{self, DISK, EDITION, PoolState, Size};

const LOSS: &str = "ACK picks the workers that go, and does not drain them. Data on their own disks is lost.";
const PREPAID: &str = "Workers on subscription leave the cluster but are not released, and stay billed.";

/// Those that applying the spec removes. ACK's own empty default pool is left alone, and so are all pools
/// of a cluster that was connected before it had any.
pub fn unlisted_pools<'a>(spec: &ClusterSpec, estate: &'a Estate) -> Vec<&'a NodePool> {
    let is_unlisted = |found: &&NodePool| {
        let is_placeholder = found.nodepool_info.is_default && found.size() == 0;
        !is_placeholder && !spec.pools.is_empty() && spec.pools.iter().all(|pool| pool.name != found.name())
    };
    estate.pools.iter().filter(is_unlisted).collect()
}

impl Planner<'_> {
    pub(super) fn change(&mut self, cluster: &Cluster) -> Result<()> {
        let (spec, estate) = (self.spec, self.estate);
        self.check_fixed(cluster)?;
        let is_unfinished = !estate.record.is_adopted && !estate.record.is_ready;
        if is_unfinished {
            let (version, edition) = (cluster.current_version.clone(), cluster.cluster_spec.clone());
            let waiting = Job::Create(ClusterOrder { version, edition, pools: Vec::new() });
            self.add("cluster", "Wait for the cluster", waiting)?;
        }
        self.upgrade(cluster)?;
        let (mut new, mut changed) = (Vec::new(), Vec::new());
        for (index, pool) in spec.pools.iter().enumerate() {
            let in_place = |fault| in_pool(index, fault);
            match estate.pool(&pool.name) {
                None => new.push(PoolOrder::new(pool, self.offer()?).map_err(in_place)?),
                Some(found) => {
                    self.check_pool(pool, found).map_err(in_place)?;
                    changed.push((found, PoolState::of(pool)));
                }
            }
        }
        if !new.is_empty() && estate.foundation(Kind::KeyPair).is_none() {
            self.make(Kind::KeyPair)?;
        }
        for order in new {
            self.add_pool(order, false)?;
        }
        changed.sort_by_key(|(found, to)| to.count.is_some_and(|count| count < found.size()));
        for (found, to) in changed {
            self.change_pool(found, to, is_unfinished)?;
        }
        for pool in unlisted_pools(spec, estate) {
            let title = format!(
                "Remove the pool {} and its {}",
                pool.name(),
                text::count(pool.size() as usize, "worker")
            );
            self.add(
                format!("remove-pool/{}", pool.name()),
                title,
                Job::RemovePool { id: pool.id().into() },
            )?;
            self.plan.removes.push(pool_resource(pool));
            self.note_loss(pool);
        }
        if is_unfinished { self.connect() } else { Ok(()) }
    }

    fn check_fixed(&self, cluster: &Cluster) -> Result<()> {
        if let Some((zone, _)) =
            self.estate.zone().zip(self.spec.location.as_deref()).filter(|(is, wanted)| is != wanted)
        {
            let message = format!("The cluster is in {}, and cannot be moved.", text::one_line(zone));
            return Err(
                Error::invalid(message, "Put that zone back, or create another cluster.").at("location")
            );
        }
        if settings::edition(self.spec)?.is_some_and(|edition| edition != cluster.cluster_spec) {
            let action = "Change it in the ACK console, or remove the setting.";
            return Err(fault(EDITION, "Keelyard cannot change a cluster's edition.", action));
        }
        Ok(())
    }

    fn upgrade(&mut self, cluster: &Cluster) -> Result<()> {
        let (estate, current) = (self.estate, &cluster.current_version);
        let target = match self.spec.version.as_deref().filter(|wanted| !fits(current, wanted)) {
            None => None,
            Some(wanted) => {
                let possible = self.situation.upgrades.as_ref().map_err(Clone::clone)?;
                let fitting = possible.iter().filter(|version| fits(version, wanted));
                Some(fitting.max_by_key(|version| numbers(version)).ok_or_else(|| {
                    let message =
                        format!("ACK cannot take the cluster from {current} to {}.", quoted(wanted));
                    let choices = [std::slice::from_ref(current), possible].concat().join(", ");
                    let action = format!("It goes up one minor version at a time. Use one of: {choices}.");
                    Error::invalid(text::one_line(&message), text::one_line(&action)).at("version")
                })?)
            }
        };
        if let Some(version) = target {
            let title = format!("Upgrade the control plane to {}", text::one_line(version));
            self.add("upgrade", title, Job::Upgrade { version: version.clone() })?;
            self.note("An upgrade cannot be undone.");
        }
        let is_behind =
            |pool: &&NodePool| target.is_some() || estate.record.pools_behind.get(pool.id()) == Some(current);
        for pool in estate.pools.iter().filter(is_behind) {
            let title = format!("Upgrade the workers in {}", pool.name());
            self.add(
                format!("upgrade-pool/{}", pool.name()),
                title,
                Job::UpgradePool { id: pool.id().into() },
            )?;
        }
        Ok(())
    }

    /// ACK would give another type or disk only to workers that join later, and the pool would be mixed.
    fn check_pool(&self, pool: &Pool, found: &NodePool) -> Result<()> {
        let group = &found.scaling_group;
        let action = "Rename the pool as well: Keelyard then adds the new one before it removes the old.";
        let refuse = |what: &str, field: &str| {
            Err(Error::invalid(format!("The {what} of a pool's workers cannot be changed."), action)
                .at(field))
        };
        match settings::size(pool)? {
            Some(Size::Type(name)) if !group.instance_types.contains(&name) => {
                return refuse("type", "machineType");
            }
            Some(Size::Shape { cores, memory_gb }) => {
                let known =
                    self.offer()?.types.iter().filter(|known| group.instance_types.contains(&known.name));
                if known.map(|known| known.has(cores, memory_gb)).max() == Some(false) {
                    return refuse("size", "settings.cores");
                }
            }
            _ => {}
        }
        if settings::disk_gb(pool)?.is_some_and(|disk_gb| disk_gb != group.system_disk_size) {
            return refuse("disk", &format!("settings.{DISK}"));
        }
        if found.auto_scaling.enable && pool.count.is_some() {
            let action = "Leave the count out, or switch auto scaling off in the ACK console.";
            return Err(Error::invalid("ACK's autoscaler sets the size of this pool.", action).at("count"));
        }
        Ok(())
    }

    fn change_pool(&mut self, found: &NodePool, to: PoolState, is_unfinished: bool) -> Result<()> {
        let (name, size) = (found.name(), found.size());
        let from =
            PoolState { count: to.count.and(Some(size)), labels: found.labels(), taints: found.taints() };
        let title = match to.count.filter(|count| *count != size) {
            Some(count) => format!("Scale {name} from {size} to {}", text::count(count as usize, "worker")),
            None if from != to => format!("Change the labels and taints of {name}"),
            None if is_unfinished => format!("Wait for the workers in {name}"),
            None => return Ok(()),
        };
        if let Some(count) = to.count.filter(|count| *count < size) {
            self.plan.removes.push(Resource {
                kind: "worker".into(),
                id: format!("{}/{size}-{count}", found.id()),
                name: format!("{} of {size} in {name}", size - count),
                ..pool_resource(found)
            });
            self.note_loss(found);
        }
        self.add(format!("change-pool/{name}"), title, Job::ChangePool { id: found.id().into(), from, to })
    }

    fn note_loss(&mut self, pool: &NodePool) {
        self.note(LOSS);
        if pool.is_prepaid() {
            self.note(PREPAID);
        }
    }
}
