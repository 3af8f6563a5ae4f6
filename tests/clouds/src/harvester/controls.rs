//! What a test may do to a namespace, and ask about it.

use std::net::Ipv4Addr;
use std::sync::Arc;

use serde_json::{Value, json};

use super::install::{OWNER_BINDING, RBAC};
use super::instances::user_data;
use super::kind::{Kind, name, uid};
use super::space::Space;
use super::{Delays, Host, Trouble};
use crate::kit::{items, labels, lock};
use crate::{Metal, Resource};

/// Never billed: Harvester sends no bill.
fn resource(kind: &'static str, json: Value) -> Resource {
    let (id, name, labels) = (uid(&json).into(), name(&json).into(), labels(&json["metadata"]["labels"]));
    Resource { kind, id, name, labels, billed: false, json }
}

impl Host {
    #[track_caller]
    pub(super) fn with_space<T>(&self, namespace: &str, work: impl FnOnce(&mut Space) -> T) -> T {
        let space = self.0.core.space(namespace);
        work(&mut lock(&space))
    }

    /// Call it before the namespace has VMs. Followed namespaces may share one.
    pub fn set_metal(&self, namespace: &str, metal: Arc<dyn Metal>) {
        self.with_space(namespace, |space| space.metal = Some(metal));
    }

    pub fn set_delays(&self, namespace: &str, delays: Delays) {
        self.with_space(namespace, |space| space.delays = delays);
    }

    pub fn fail_next_vm(&self, namespace: &str, trouble: Trouble) {
        self.fail_nth_vm(namespace, 1, trouble);
    }

    /// Counts from 1, among the VMs that the controller has yet to see.
    pub fn fail_nth_vm(&self, namespace: &str, nth: usize, trouble: Trouble) {
        assert!(nth > 0, "the next VM is number 1");
        self.with_space(namespace, |space| space.troubles.insert(space.vms_seen + nth, trouble));
    }

    /// Ends every trouble, present or ordered.
    pub fn heal(&self, namespace: &str) {
        self.with_space(namespace, |space| {
            space.troubles.clear();
            space.guests.values_mut().for_each(|guest| guest.trouble = None);
        });
    }

    pub fn stop_vm(&self, namespace: &str, vm: &str) {
        self.patch(&Kind::Vm.path(namespace, vm), &json!({"spec": {"runStrategy": "Halted"}}));
    }

    /// Lets the VM's interface report another address before its own, as it may with kube-vip.
    #[track_caller]
    pub fn add_address(&self, namespace: &str, vm: &str, address: Ipv4Addr) {
        self.with_space(namespace, |space| {
            let guest = space.guests.values_mut().find(|guest| guest.name == vm);
            guest.unwrap_or_else(|| panic!("the controller has not seen {vm}")).more_addresses.push(address);
        });
    }

    pub fn user_data(&self, namespace: &str, vm: &str) -> Option<String> {
        let vm = self.get(&Kind::Vm.path(namespace, vm))?;
        user_data(&vm, |secret| self.get(&Kind::Secret.path(namespace, secret)))
    }

    /// What Harvester would have refused or got wrong, since the last call.
    pub fn take_problems(&self, namespace: &str) -> Vec<String> {
        self.with_space(namespace, |space| std::mem::take(&mut space.problems))
    }

    /// All that was made in the namespace and still exists, and the ClusterRoleBindings of its accounts.
    pub fn resources(&self, namespace: &str) -> Vec<Resource> {
        let list = |path: &str| self.0.core.list(path).unwrap_or_else(|error| panic!("list {path}: {error}"));
        let mut all = Vec::new();
        for kind in Kind::ALL {
            let mut objects = list(&kind.collection(namespace));
            objects.retain(|it| (kind, name(it)) != (Kind::Binding, OWNER_BINDING));
            all.extend(objects.into_iter().map(|it| resource(kind.name(), it)));
        }
        let mut bindings =
            list(&format!("{RBAC}/clusterrolebindings?labelSelector=!kubernetes.io/bootstrapping"));
        bindings.retain(|it| items(&it["subjects"]).iter().any(|subject| subject["namespace"] == namespace));
        all.extend(bindings.into_iter().map(|it| resource("ClusterRoleBinding", it)));
        all
    }
}
