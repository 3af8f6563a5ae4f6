//! From a valid spec to a new cluster's document, or to the edits that an existing one needs.

use std::collections::BTreeSet;

use keelyard_k3s::marks::Taint;
use keelyard_model::{ClusterId, ClusterSpec, Pool, Resource, Result, text};
use serde_json::{Map, Value, json};

use crate::catalogue::Catalogue;
use crate::cluster::{Cluster, NodePool, OWNER_LABEL};
use crate::edit::{self, Edit};
use crate::estate::pool_resource;
use crate::settings::{self, PoolSettings, USUAL_DISK_GB};

pub fn new_cluster(spec: &ClusterSpec, id: &ClusterId, catalogue: &Catalogue) -> Result<Map<String, Value>> {
    let pools = spec.pools.iter().map(|pool| new_pool(spec, pool, catalogue)).collect::<Result<Vec<_>>>()?;
    let version = catalogue.version(settings::version(spec)?)?.to_string();
    let mut body = Map::new();
    body.insert("kubernetes".into(), json!({"version": version}));
    body.insert("labels".into(), json!({OWNER_LABEL: id}));
    body.insert("nodepools".into(), pools.into());
    if let Some(ranges) = settings::allowed_ranges(spec)? {
        body.insert("extensions".into(), json!({"acl": {"enabled": true, "allowedCidrs": written(&ranges)}}));
    }
    Ok(body)
}

fn new_pool(spec: &ClusterSpec, pool: &Pool, catalogue: &Catalogue) -> Result<Value> {
    let (set, (minimum, maximum)) = (PoolSettings::of(pool)?, settings::bounds(pool));
    let zones = set.zones.unwrap_or_else(|| settings::location(spec).into_iter().collect());
    let (image, version) = catalogue.image(set.image.as_deref())?;
    let mut body = json!({
        "name": pool.name,
        "availabilityZones": zones,
        "minimum": minimum,
        "maximum": maximum,
        "maxSurge": zones.len(),
        "maxUnavailable": 0,
        "allowSystemComponents": set.system_components.unwrap_or(true),
        "cri": {"name": "containerd"},
        "machine": {"type": pool.machine_type, "image": {"name": image, "version": version}},
        "volume": {"size": set.disk_gb.unwrap_or(USUAL_DISK_GB)},
        "labels": pool.labels,
        "taints": taints(pool, None),
    });
    if let Some(kind) = set.disk_type {
        body["volume"]["type"] = kind.into();
    }
    Ok(body)
}

/// One that the pool has stays as SKE wrote it.
fn taints(pool: &Pool, now: Option<NodePool>) -> Vec<Value> {
    let document = |written: &String| {
        let parsed = Taint::parse(written);
        let tidy = parsed.as_ref().map_or_else(|| written.clone(), Taint::written);
        let had = now.and_then(|now| now.taints().find(|(had, _)| *had == tidy));
        had.map(|(_, taint)| taint.clone()).or_else(|| Some(json!(parsed?)))
    };
    pool.taints.iter().filter_map(document).collect()
}

fn written(things: &[impl ToString]) -> Vec<String> {
    things.iter().map(ToString::to_string).collect()
}

#[derive(Default)]
pub struct Changes {
    pub edits: Vec<Edit>,
    /// How the cluster differs from the spec, a sentence each.
    pub differences: Vec<String>,
    pub removes: Vec<Resource>,
    pub notes: Vec<String>,
    pub is_irreversible: bool,
}

impl Changes {
    /// Without a catalogue the differences are all there, but not the edits that need it.
    pub fn between(cluster: &Cluster, spec: &ClusterSpec, catalogue: Option<&Catalogue>) -> Result<Self> {
        let mut changes = Self::default();
        changes.version(cluster, spec, catalogue)?;
        changes.ranges(cluster, spec)?;
        for pool in &spec.pools {
            if let Some(now) = cluster.pool(&pool.name) {
                changes.pool(now, pool, catalogue)?;
                continue;
            }
            changes.differ(format!("The pool {} is missing", pool.name));
            let added = catalogue.map(|catalogue| new_pool(spec, pool, catalogue)).transpose()?;
            changes.edits.extend(added.map(|pool| Edit::AddPool { pool }));
        }
        for extra in cluster.pools().filter(|now| spec.pools.iter().all(|pool| pool.name != now.name())) {
            changes.differ(format!("The pool {}, of {}, is not in the spec", extra.name(), extra.size()));
            changes.edits.push(Edit::RemovePool { name: extra.name().into() });
            changes.removes.push(pool_resource(extra));
        }
        let is_elsewhere = |pool: &Pool, zone: &str| {
            let now = cluster.pool(&pool.name).filter(|_| !pool.settings.contains_key(settings::ZONES));
            now.is_some_and(|now| !now.zones().contains(&zone))
        };
        if let Some(zone) = settings::location(spec)
            && spec.pools.iter().any(|pool| is_elsewhere(pool, &zone))
        {
            changes.notes.push(format!("Existing pools stay in their zones. Only a new one goes to {zone}."));
        }
        changes.is_irreversible |= !changes.removes.is_empty();
        Ok(changes)
    }

    fn differ(&mut self, how: String) {
        self.differences.push(text::one_line(&how) + ".");
    }

    /// SKE upgrades by itself, so the spec's version is only the least.
    fn version(
        &mut self,
        cluster: &Cluster,
        spec: &ClusterSpec,
        catalogue: Option<&Catalogue>,
    ) -> Result<()> {
        let Some((running, wanted)) = cluster.version().zip(settings::version(spec)?) else { return Ok(()) };
        if wanted.minor() < running.minor() {
            self.notes.push(format!("The cluster stays at {running}: SKE cannot go back to {wanted}."));
        } else if wanted > running {
            self.differ(format!("The cluster runs Kubernetes {running}, and the spec has {wanted}"));
            let exact = catalogue.map(|catalogue| catalogue.version(Some(wanted))).transpose()?;
            self.edits.extend(exact.map(|exact| Edit::Upgrade { to: exact.to_string() }));
            self.notes.push("An upgrade cannot be undone, and SKE may replace every node for it.".into());
            self.is_irreversible = true;
        }
        Ok(())
    }

    fn ranges(&mut self, cluster: &Cluster, spec: &ClusterSpec) -> Result<()> {
        let now = cluster.allowed_ranges().map(|ranges| text::one_line(&ranges.join(", ")));
        let Some(wanted) = settings::allowed_ranges(spec)? else {
            let kept = |now| format!("The API stays limited to {now}. To open it, allow 0.0.0.0/0.");
            self.notes.extend(now.map(kept));
            return Ok(());
        };
        if settings::ranges_of(cluster).as_ref() != Some(&wanted) {
            let (now, ranges) = (now.as_deref().unwrap_or("anyone"), written(&wanted));
            self.differ(format!("The API admits {now}, and the spec has {}", ranges.join(", ")));
            let path = written(&["extensions", "acl"]);
            let from = edit::get(&cluster.body, &path).clone();
            let mut to = from.as_object().cloned().unwrap_or_default();
            to.extend([("enabled".into(), true.into()), ("allowedCidrs".into(), ranges.into())]);
            self.edits.push(Edit::Set { pool: None, path, from, to: to.into() });
        }
        Ok(())
    }

    fn set(&mut self, pool: NodePool, path: &[&str], to: impl Into<Value>) {
        let (from, to) = (path.iter().fold(pool.0, |value, key| &value[key]).clone(), to.into());
        if from != to {
            self.edits.push(Edit::Set { pool: Some(pool.name().into()), path: written(path), from, to });
        }
    }

    fn differ_in(&mut self, pool: NodePool, now: impl AsRef<str>, wanted: impl AsRef<str>) {
        self.differ(format!(
            "The pool {} has {}, and the spec has {}",
            pool.name(),
            now.as_ref(),
            wanted.as_ref()
        ));
    }

    fn lose(&mut self, pool: NodePool, how: &str) {
        let name = format!("of {}, {how}", text::one_line(pool.name()));
        self.removes.push(Resource { kind: "nodes".into(), id: name.clone(), name, ..pool_resource(pool) });
    }

    fn pool(&mut self, now: NodePool, pool: &Pool, catalogue: Option<&Catalogue>) -> Result<()> {
        let (set, (minimum, maximum)) = (PoolSettings::of(pool)?, settings::bounds(pool));
        if (minimum, maximum) != (now.minimum(), now.maximum()) {
            let size = NodePool(&json!({"minimum": minimum, "maximum": maximum})).size();
            self.differ_in(now, now.size(), &size);
            self.set(now, &["minimum"], minimum);
            self.set(now, &["maximum"], maximum);
            if minimum < now.minimum() || maximum < now.maximum() {
                self.lose(now, &format!("which shrinks from {} to {size}", now.size()));
            }
        }
        if self.machines(now, pool, &set, catalogue)? {
            self.lose(now, "which are each replaced");
        }
        self.zones(now, set.zones.as_deref().unwrap_or_default());
        if let Some(allowed) = set.system_components.filter(|it| *it != now.runs_system_components()) {
            self.differ_in(now, format!("systemComponents {}", !allowed), allowed.to_string());
            self.set(now, &["allowSystemComponents"], allowed);
        }
        if pool.labels != now.labels() {
            self.differ(format!("The pool {} has other labels than in the spec", pool.name));
            self.set(now, &["labels"], json!(pool.labels));
        }
        let wanted = json!({"taints": taints(pool, Some(now))});
        let names = |pool: NodePool| pool.taints().map(|(written, _)| written).collect::<BTreeSet<_>>();
        if names(NodePool(&wanted)) != names(now) {
            self.differ(format!("The pool {} has other taints than in the spec", pool.name));
            self.set(now, &["taints"], wanted["taints"].clone());
        }
        Ok(())
    }

    /// Says whether the pool's nodes are replaced.
    fn machines(
        &mut self,
        now: NodePool,
        pool: &Pool,
        set: &PoolSettings,
        catalogue: Option<&Catalogue>,
    ) -> Result<bool> {
        let before = self.differences.len();
        if let Some(kind) = pool.machine_type.as_deref().filter(|kind| *kind != now.machine_type()) {
            self.differ_in(now, format!("the machine type {}", now.machine_type()), kind);
            self.set(now, &["machine", "type"], kind);
        }
        if let Some(image) = set.image.as_deref().filter(|image| *image != now.image()) {
            self.differ_in(now, format!("the image {}", now.image()), image);
            if let Some((image, version)) = catalogue.map(|it| it.image(Some(image))).transpose()? {
                self.set(now, &["machine", "image", "name"], image);
                self.set(now, &["machine", "image", "version"], version);
            }
        }
        if let Some(size) = set.disk_gb.filter(|size| *size != now.disk_gb()) {
            self.differ_in(now, format!("disks of {} GB", now.disk_gb()), format!("{size} GB"));
            self.set(now, &["volume", "size"], size);
        }
        if let Some(kind) = set.disk_type.as_deref().filter(|kind| *kind != now.disk_type()) {
            self.differ_in(now, format!("the disk type {}", now.disk_type()), kind);
            self.set(now, &["volume", "type"], kind);
        }
        Ok(self.differences.len() > before)
    }

    /// SKE only lets zones be added, at the end.
    fn zones(&mut self, now: NodePool, wanted: &[String]) {
        let mut zones = now.zones();
        let added: Vec<_> = wanted.iter().map(String::as_str).filter(|zone| !zones.contains(zone)).collect();
        if added.is_empty() {
            return;
        }
        self.differ_in(now, format!("the zones {}", zones.join(", ")), wanted.join(", "));
        zones.extend(added);
        for pace in ["maxSurge", "maxUnavailable"] {
            // Each must be 0, or at least the number of zones.
            if now.0[pace].as_u64().is_some_and(|nodes| (1..zones.len() as u64).contains(&nodes)) {
                self.set(now, &[pace], zones.len());
            }
        }
        self.set(now, &["availabilityZones"], zones);
        self.is_irreversible = true;
    }
}
