//! A guest's service account and its bindings.

use keelyard_model::{Error, Result};
use keelyard_operations::GuestOrder;
use serde_json::{Value, json};

use super::Part;
use crate::object::Object;
use crate::{Api, Kind, kinds};

/// On everything that is made for a credential, with its id.
pub const GUEST_LABEL: &str = "keelyard/guest";
/// On the service account for as long as a ClusterRoleBinding may exist. An account that may not read
/// those can so tell that there is none.
const STORAGE_MARK: &str = "keelyard/storage";

#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub kind: Kind,
    pub role: &'static str,
}

pub(super) const CLOUD_PROVIDER: Binding =
    Binding { kind: kinds::ROLE_BINDING, role: "harvesterhci.io:cloudprovider" };
pub(super) const STORAGE: Binding =
    Binding { kind: kinds::CLUSTER_ROLE_BINDING, role: "harvesterhci.io:csi-driver" };

pub(super) struct Guest<'a> {
    pub api: Api,
    pub order: &'a GuestOrder,
}

impl Guest<'_> {
    pub fn namespace(&self) -> &str {
        &self.order.request.namespace
    }

    pub fn account_name(&self) -> String {
        format!("prov-{}", self.order.request.guest)
    }

    /// Neither a guest's name nor a namespace has a dot, so no two pairs give the same.
    pub fn binding_name(&self, binding: Binding) -> String {
        match binding.kind.is_namespaced {
            true => self.account_name(),
            false => format!("{}.{}", self.account_name(), self.namespace()),
        }
    }

    pub fn wanted_bindings(&self) -> &'static [Binding] {
        if self.order.request.storage { &[CLOUD_PROVIDER, STORAGE] } else { &[CLOUD_PROVIDER] }
    }

    pub fn binding(&self, binding: Binding) -> Value {
        let subject =
            json!({"kind": "ServiceAccount", "name": self.account_name(), "namespace": self.namespace()});
        json!({
            "metadata": metadata(self.order, &self.binding_name(binding)),
            "roleRef": {"apiGroup": kinds::CLUSTER_ROLE.group, "kind": "ClusterRole", "name": binding.role},
            "subjects": [subject],
        })
    }

    /// Whether it gives that role to the service account, and to nobody else.
    pub fn binds(&self, binding: Binding, found: &Value) -> bool {
        let wanted = self.binding(binding);
        found["roleRef"] == wanted["roleRef"] && found["subjects"] == wanted["subjects"]
    }

    /// Gives the service account.
    pub async fn ensure_account_and_bindings(&self) -> Result<Value> {
        let storage = self.order.request.storage;
        let mut wanted = json!({"metadata": metadata(self.order, &self.account_name())});
        if storage {
            wanted["metadata"]["annotations"] = json!({STORAGE_MARK: "true"});
        }
        let account = self.ensure(kinds::SERVICE_ACCOUNT, &wanted, |_| true).await?;
        if !storage {
            for binding in self.storage_binding(has_storage_mark(&account)).await? {
                binding.remove(&self.api).await?;
            }
        }
        if has_storage_mark(&account) != storage {
            let mark = json!({STORAGE_MARK: storage.then_some("true")});
            let patch = json!({"metadata": {"uid": account.uid(), "annotations": mark}});
            self.api.patch(kinds::SERVICE_ACCOUNT, self.namespace(), &self.account_name(), &patch).await?;
        }
        for &binding in self.wanted_bindings() {
            self.ensure(binding.kind, &self.binding(binding), |found| self.binds(binding, found)).await?;
        }
        Ok(account)
    }

    /// A record from a backup may be of a credential that has since been issued anew, under another id.
    /// Every token ends with its service account, so that alone tells.
    pub async fn check_no_successor(&self) -> Result<()> {
        let (kind, name) = (kinds::SERVICE_ACCOUNT, self.account_name());
        let found = self.api.get(kind, self.namespace(), &name).await?;
        if found.is_none_or(|it| is_own(self.order, &it) || it.label(GUEST_LABEL).is_none()) {
            return Ok(());
        }
        Err(Error::conflict(
            format!(
                "Another credential of this guest may still work: {} belongs to it, and was left as it is.",
                kind.title(self.namespace(), &name)
            ),
            "Revoke that one where it was issued, or delete the ServiceAccount to end its tokens.",
        ))
    }

    /// Finds ours or creates it. One of ours that no longer `fits` is replaced.
    pub async fn ensure(&self, kind: Kind, wanted: &Value, fits: impl Fn(&Value) -> bool) -> Result<Value> {
        if let Some(found) = get_own(&self.api, self.order, kind, self.namespace(), wanted.name()).await? {
            if fits(&found) && !found.is_going() {
                return Ok(found);
            }
            Part::of(kind, &found).remove(&self.api).await?;
        }
        self.api.create(kind, self.namespace(), wanted).await
    }
}

pub(super) fn metadata(order: &GuestOrder, name: &str) -> Value {
    json!({"name": name, "labels": {GUEST_LABEL: order.id, "app.kubernetes.io/managed-by": "keelyard"}})
}

pub(super) fn is_own(order: &GuestOrder, found: &Value) -> bool {
    found.label(GUEST_LABEL) == Some(order.id.as_str())
}

pub(super) fn has_storage_mark(account: &Value) -> bool {
    account.annotation(STORAGE_MARK) == Some("true")
}

/// Refuses an object of that name that was not made for this order.
pub(super) async fn get_own(
    api: &Api,
    order: &GuestOrder,
    kind: Kind,
    namespace: &str,
    name: &str,
) -> Result<Option<Value>> {
    match api.get(kind, namespace, name).await? {
        Some(found) if !is_own(order, &found) => {
            let (owner, action) = match found.label(GUEST_LABEL) {
                None => ("Keelyard did not make it", "remove it yourself if nothing uses it"),
                Some(_) => (
                    "it belongs to another credential",
                    "revoke that one. If it was forgotten, remove what it left yourself",
                ),
            };
            let message = format!("There already is {}, and {owner}.", kind.title(namespace, name));
            Err(Error::conflict(message, format!("Choose another name or namespace, or {action}."))
                .at("guest"))
        }
        found => Ok(found),
    }
}
