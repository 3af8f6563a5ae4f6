//! What is checked before any part of a credential is made.

use keelyard_model::{Error, ErrorCode, GuestRequest, Result};

use super::guest::{Binding, CLOUD_PROVIDER, Guest, STORAGE, get_own};
use super::token::AUTHORITY_MAP;
use crate::object::Object;
use crate::refusal::unless_forbidden;
use crate::{Api, Right, is_label, kinds};

/// Kubernetes' lower limit. Its upper one, 2^32, is beyond what a request can hold.
pub const MIN_LIFETIME_SECONDS: u32 = 600;

pub(super) fn names(request: &GuestRequest) -> Result<()> {
    label(&request.guest, "The guest cluster's name", "guest")?;
    label(&request.namespace, "The namespace", "namespace")
}

pub(super) fn label(name: &str, what: &str, field: &str) -> Result<()> {
    if is_label(name) {
        return Ok(());
    }
    let fault = if name.is_empty() { "is empty" } else { "is not a Kubernetes name" };
    let action = "Use up to 63 lower-case letters, digits and inner hyphens.";
    Err(Error::invalid(format!("{what} {fault}."), action).at(field))
}

pub(super) fn lifetime(request: &GuestRequest) -> Result<()> {
    if request.lifetime_seconds.is_none_or(|seconds| seconds >= MIN_LIFETIME_SECONDS) {
        return Ok(());
    }
    let action = "Ask for longer, or for one that lasts until it is revoked.";
    Err(Error::invalid("A token must last at least 10 minutes.", action).at("lifetimeSeconds"))
}

/// Passes where the account may not look.
pub(super) async fn namespace(api: &Api, name: &str, field: &str) -> Result<()> {
    let fault = match unless_forbidden(api.get(kinds::NAMESPACE, "", name).await)? {
        Some(None) => "does not exist",
        Some(Some(found)) if found.is_going() => "is being deleted",
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("The namespace {name} {fault}."), "Choose another, or create it.").at(field))
}

impl Guest<'_> {
    pub async fn missing_rights(&self) -> Result<Vec<Right>> {
        let (request, namespace) = (&self.order.request, self.namespace());
        let mut needed = [kinds::SERVICE_ACCOUNT, kinds::SECRET, CLOUD_PROVIDER.kind]
            .map(|kind| Right::each(&["get", "list", "create", "delete"], kind, namespace))
            .concat();
        if request.lifetime_seconds.is_some() {
            needed.push(Right::new("create", kinds::SERVICE_ACCOUNT, namespace).subresource("token"));
            needed.push(Right::new("get", kinds::CONFIG_MAP, namespace).named(AUTHORITY_MAP));
        }
        if request.storage {
            needed.push(Right::new("patch", kinds::SERVICE_ACCOUNT, namespace));
            needed.extend(Right::each(&["get", "create", "delete"], STORAGE.kind, ""));
        }
        let mut missing = self.api.missing(&needed).await?;
        for &binding in self.wanted_bindings() {
            missing.extend(self.missing_to_bind(binding).await?);
        }
        Ok(missing)
    }

    /// Kubernetes lets a user hand out a role who has `bind` on it, or all of its rules. Only a
    /// rehearsal tells the latter.
    async fn missing_to_bind(&self, binding: Binding) -> Result<Option<Right>> {
        let scope = if binding.kind.is_namespaced { self.namespace() } else { "" };
        let bind = Right::new("bind", kinds::CLUSTER_ROLE, scope).named(binding.role);
        if self.api.may(&bind).await? {
            return Ok(None);
        }
        let Err(error) = self.api.rehearse(binding.kind, scope, &self.binding(binding)).await else {
            return Ok(None);
        };
        match error.code {
            ErrorCode::Forbidden => Ok(Some(bind.remarking("or every right in that role"))),
            // A taken name and a missing role have checks of their own.
            ErrorCode::Conflict | ErrorCode::NotFound => Ok(None),
            _ => Err(error),
        }
    }

    pub async fn check_roles_and_names(&self) -> Result<()> {
        for &binding in self.wanted_bindings() {
            self.check_role(binding).await?;
        }
        let names = [
            (kinds::SERVICE_ACCOUNT, self.account_name()),
            (CLOUD_PROVIDER.kind, self.binding_name(CLOUD_PROVIDER)),
            (kinds::SECRET, self.token_name()),
        ];
        for (kind, name) in names {
            get_own(&self.api, self.order, kind, self.namespace(), &name).await?;
        }
        // Even without storage: one that was left behind would give the new account its rights.
        let name = self.binding_name(STORAGE);
        let cluster_wide = get_own(&self.api, self.order, STORAGE.kind, "", &name).await;
        if self.order.request.storage {
            cluster_wide.map(drop)
        } else {
            unless_forbidden(cluster_wide).map(drop)
        }
    }

    /// Kubernetes lets an administrator bind a role that does not exist.
    async fn check_role(&self, binding: Binding) -> Result<()> {
        let exists = match unless_forbidden(self.api.get(kinds::CLUSTER_ROLE, "", binding.role).await)? {
            Some(role) => role.is_some(),
            None => {
                let rehearsal =
                    self.api.rehearse(binding.kind, self.namespace(), &self.binding(binding)).await;
                !rehearsal
                    .is_err_and(|it| it.code == ErrorCode::NotFound && it.message.contains(binding.role))
            }
        };
        if exists {
            return Ok(());
        }
        let message = format!("Harvester has no ClusterRole {}.", binding.role);
        Err(match binding.kind.is_namespaced {
            true => Error::conflict(message, "Ask its administrator to restore the role."),
            false => {
                Error::conflict(message, "Turn the storage driver off, or update Harvester.").at("storage")
            }
        })
    }
}
