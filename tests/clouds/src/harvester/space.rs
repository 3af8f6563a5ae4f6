//! One namespace as the controller knows it, and a pass over it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Result};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::{Value, json};

use super::balancers::Balancer;
use super::host::Core;
use super::kind::{Kind, has_finalizer, is_deleting, name, uid};
use super::vms::Guest;
use super::{Delays, Trouble};
use crate::Metal;
use crate::kit::{items, lock};

/// A round can enable the next, as when a deletion frees a disk. No chain is nearly this long.
const MOST_ROUNDS: usize = 50;

#[derive(Default)]
pub(super) struct Space {
    pub name: String,
    pub delays: Delays,
    pub metal: Option<Arc<dyn Metal>>,
    /// By the VM's uid.
    pub guests: BTreeMap<String, Guest>,
    /// By uid.
    pub balancers: BTreeMap<String, Balancer>,
    /// By the instance's uid, when it will have ended.
    pub endings: BTreeMap<String, Duration>,
    /// The uids of what was seeded, which exists only in the API.
    pub seeded: BTreeSet<String>,
    pub vms_seen: usize,
    /// By the value of `vms_seen` that they wait for.
    pub troubles: BTreeMap<usize, Trouble>,
    pub problems: Vec<String>,
    objects: BTreeMap<Kind, BTreeMap<String, Arc<Value>>>,
    addresses_used: u32,
}

impl Space {
    pub fn new(name: &str, delays: Delays) -> Self {
        Self { name: name.to_owned(), delays, ..Self::default() }
    }

    pub fn report(&mut self, problem: String) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}

pub(super) struct Pass<'a> {
    pub core: &'a Core,
    pub space: &'a mut Space,
    pub now: Duration,
    pub has_changed: bool,
}

impl Core {
    /// Does all that is due. It lists only stale kinds, so an idle pass sends nothing.
    pub fn reconcile(&self, namespace: &str, now: Duration) -> Result<()> {
        let space = self.space(namespace);
        let mut pass = Pass { core: self, space: &mut lock(&space), now, has_changed: false };
        for _ in 0..MOST_ROUNDS {
            pass.round().inspect_err(|_| self.mark_stale(namespace, Kind::ALL))?;
            if !std::mem::take(&mut pass.has_changed) {
                return Ok(());
            }
        }
        Err(io::Error::other("the controller does not come to rest"))
    }
}

impl Pass<'_> {
    fn round(&mut self) -> Result<()> {
        let stale = lock(&self.core.stale).remove(&self.space.name);
        for kind in stale.into_iter().flatten() {
            let objects = self.core.list(&kind.collection(&self.space.name))?.into_iter();
            self.space.objects.insert(kind, objects.map(|it| (name(&it).to_owned(), Arc::new(it))).collect());
        }
        self.fill_tokens()?;
        self.run_vms()?;
        self.end_instances()?;
        self.release_claims()?;
        self.run_balancers()?;
        self.collect_garbage()?;
        self.emit_topology();
        Ok(())
    }

    pub fn all(&self, kind: Kind) -> Vec<Arc<Value>> {
        self.space.objects.get(&kind).into_iter().flat_map(BTreeMap::values).cloned().collect()
    }

    pub fn find(&self, kind: Kind, name: &str) -> Option<Arc<Value>> {
        self.space.objects.get(&kind)?.get(name).cloned()
    }

    /// Asks the server, since the lists were not made at one moment.
    pub fn reread(&mut self, kind: Kind, name: &str) -> Result<Option<Arc<Value>>> {
        let object = self.core.get(&kind.path(&self.space.name, name))?.map(Arc::new);
        let known = self.space.objects.entry(kind).or_default();
        match &object {
            Some(object) => known.insert(name.to_owned(), object.clone()),
            None => known.remove(name),
        };
        Ok(object)
    }

    pub fn create(&mut self, kind: Kind, object: Value) -> Result<()> {
        let object = kind.typed(object);
        let reply = self.core.call("POST", &kind.collection(&self.space.name), Some(&object))?;
        self.note(kind, name(&object), reply)
    }

    /// Applies a merge patch, unless it would change nothing. A lost race is left to the next round.
    pub fn ensure(&mut self, kind: Kind, object: &Value, patch: Value) -> Result<()> {
        self.patch(kind, object, "", patch)
    }

    /// For the kinds that have the subresource.
    pub fn ensure_status(&mut self, kind: Kind, object: &Value, status: Value) -> Result<()> {
        self.patch(kind, object, "/status", json!({"status": status}))
    }

    fn patch(&mut self, kind: Kind, object: &Value, subresource: &str, mut patch: Value) -> Result<()> {
        if !would_change(object, &patch) {
            return Ok(());
        }
        patch["metadata"]["resourceVersion"] = object["metadata"]["resourceVersion"].clone();
        let path = kind.path(&self.space.name, name(object)) + subresource;
        let reply = self.core.call("PATCH", &path, Some(&patch))?;
        // The reply does not say whether the patch has let the object go.
        self.note(kind, name(object), reply.filter(|object| !is_deleting(object)))
    }

    pub fn drop_finalizer(&mut self, kind: Kind, object: &Value, finalizer: &str) -> Result<()> {
        if !has_finalizer(object, finalizer) {
            return Ok(());
        }
        let rest: Vec<_> =
            items(&object["metadata"]["finalizers"]).iter().filter(|it| *it != finalizer).collect();
        self.ensure(kind, object, json!({"metadata": {"finalizers": rest}}))
    }

    pub fn delete(&mut self, kind: Kind, object: &Value) -> Result<()> {
        if is_deleting(object) {
            return Ok(());
        }
        let options = json!({"preconditions": {"uid": uid(object)}});
        self.core.call("DELETE", &kind.path(&self.space.name, name(object)), Some(&options))?;
        self.note(kind, name(object), None)
    }

    fn note(&mut self, kind: Kind, name: &str, written: Option<Value>) -> Result<()> {
        self.has_changed = true;
        match written {
            Some(object) => {
                _ = self.space.objects.entry(kind).or_default().insert(name.into(), object.into())
            }
            None => _ = self.reread(kind, name)?,
        }
        Ok(())
    }

    pub fn report(&mut self, kind: Kind, object: &Value, problem: &str) {
        self.space.report(format!("{} {}: {problem}", kind.name(), name(object)));
    }

    pub fn new_id(&self) -> u64 {
        self.core.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn metal_for(&self, object: &Value) -> Option<Arc<dyn Metal>> {
        self.space.metal.clone().filter(|_| !self.space.seeded.contains(uid(object)))
    }

    pub fn delays_for(&self, object: &Value) -> Delays {
        if self.space.seeded.contains(uid(object)) { Delays::NONE } else { self.space.delays }
    }

    /// Without machines it is multicast, so a connection to it fails at once and sends nothing.
    pub fn lease_address(&mut self, holder: &Value) -> Ipv4Addr {
        self.space.addresses_used += 1;
        let unreachable = Ipv4Addr::new(239, 255, 0, 0).to_bits() + self.space.addresses_used;
        self.metal_for(holder).map_or(unreachable.into(), |metal| metal.public_address())
    }
}

fn would_change(current: &Value, patch: &Value) -> bool {
    match patch.as_object() {
        Some(fields) => fields.iter().any(|(key, value)| would_change(&current[key], value)),
        None => current != patch,
    }
}
