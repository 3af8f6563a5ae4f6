//! What exists of a credential, and removing it.

use std::time::Duration;

use futures::future::join3;
use keelyard_model::{Error, ErrorCode, Result};
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::Value;

use super::guest::{CLOUD_PROVIDER, GUEST_LABEL, Guest, STORAGE, has_storage_mark, is_own};
use super::token::SERIAL_LABEL;
use crate::object::Object;
use crate::{Api, Kind, Propagation, kinds};

const REMOVAL_LIMIT: Duration = Duration::from_secs(120);
const REMOVAL_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default)]
pub struct Holdings {
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub kind: Kind,
    /// Empty for the ClusterRoleBinding.
    pub namespace: String,
    pub name: String,
    pub uid: String,
    /// Of a token's Secret.
    pub(super) serial: Option<u32>,
    /// Neither being deleted, nor changed by somebody.
    is_sound: bool,
}

impl Holdings {
    /// Whether it has its account, a token, and the bindings that are wanted and no other.
    pub fn is_complete(&self, storage: bool) -> bool {
        let has = |kind: Kind| self.parts.iter().any(|part| part.kind == kind && part.is_sound);
        [kinds::SERVICE_ACCOUNT, CLOUD_PROVIDER.kind, kinds::SECRET].into_iter().all(has)
            && if storage { has(STORAGE.kind) } else { !self.has_storage() }
    }

    pub fn has_storage(&self) -> bool {
        self.parts.iter().any(|part| part.kind == STORAGE.kind)
    }

    /// Of the tokens that have not been ended, in rising order.
    pub fn serials(&self) -> Vec<u32> {
        let mut serials: Vec<_> = self.parts.iter().filter_map(|part| part.serial).collect();
        serials.sort_unstable();
        serials
    }
}

impl Part {
    pub(super) fn of(kind: Kind, found: &Value) -> Self {
        Self {
            kind,
            namespace: found.namespace().into(),
            name: found.name().into(),
            uid: found.uid().into(),
            serial: found.label(SERIAL_LABEL).and_then(|serial| serial.parse().ok()),
            is_sound: !found.is_going(),
        }
    }

    /// Waits until it is gone, since Rancher puts finalizers on bindings and Secrets.
    pub(super) async fn remove(&self, api: &Api) -> Result<()> {
        let Self { kind, namespace, name, uid, .. } = self;
        let title = kind.title(namespace, name);
        let look = || async {
            Ok(match api.get(*kind, namespace, name).await? {
                Some(found) if found.uid() == uid => {
                    Look::NotYet(format!("A finalizer still holds {title}."))
                }
                _ => Look::Done(()),
            })
        };
        let deleted = api.delete(*kind, namespace, name, uid, Propagation::Background).await;
        deleted.map_err(|error| naming(&title, error))?;
        poll(REMOVAL_LIMIT, REMOVAL_INTERVAL, look).await.map_err(|error| naming(&title, error))
    }
}

/// A broken connection's error does not say what it was about.
pub(super) fn naming(title: &str, error: Error) -> Error {
    if error.message.contains(title) {
        return error;
    }
    Error { message: format!("Keelyard cannot tell what became of {title}. {}", error.message), ..error }
}

impl Guest<'_> {
    /// An answer for each kind, so that one failure hides nothing else.
    pub async fn survey(&self) -> [Result<Vec<Part>>; 4] {
        let (tokens, accounts, bindings) = join3(
            self.parts(kinds::SECRET),
            self.list(kinds::SERVICE_ACCOUNT),
            self.parts(CLOUD_PROVIDER.kind),
        )
        .await;
        let is_marked = accounts.as_ref().is_ok_and(|accounts| accounts.iter().any(has_storage_mark));
        let storage = self.storage_binding(self.order.request.storage || is_marked).await;
        let accounts =
            accounts.map(|found| found.iter().map(|it| Part::of(kinds::SERVICE_ACCOUNT, it)).collect());
        [tokens, accounts, bindings, storage]
    }

    pub async fn parts(&self, kind: Kind) -> Result<Vec<Part>> {
        Ok(self.list(kind).await?.iter().map(|found| self.part(kind, found)).collect())
    }

    /// Unless one `may_exist`, an account need not be allowed to look.
    pub async fn storage_binding(&self, may_exist: bool) -> Result<Vec<Part>> {
        let name = self.binding_name(STORAGE);
        let found = match self.api.get(STORAGE.kind, "", &name).await {
            Err(error) if error.code == ErrorCode::Forbidden && !may_exist => None,
            found => found.map_err(|error| naming(&STORAGE.kind.title("", &name), error))?,
        };
        Ok(found.iter().filter(|it| is_own(self.order, it)).map(|it| self.part(STORAGE.kind, it)).collect())
    }

    async fn list(&self, kind: Kind) -> Result<Vec<Value>> {
        let mut selector = format!("{GUEST_LABEL}={}", self.order.id);
        // Rancher's copy is no token, and may be in the same namespace.
        if kind == kinds::SECRET {
            selector += &format!(",{SERIAL_LABEL}");
        }
        let listed = self.api.list(kind, self.namespace(), &selector).await;
        let title = format!("the credential's {} in {}", kind.name, self.namespace());
        let listed = listed.map_err(|error| naming(&title, error))?;
        Ok(listed.into_iter().filter(|found| is_own(self.order, found)).collect())
    }

    fn part(&self, kind: Kind, found: &Value) -> Part {
        let mut part = Part::of(kind, found);
        let binding = [CLOUD_PROVIDER, STORAGE].into_iter().find(|binding| binding.kind == kind);
        part.is_sound &= binding.is_none_or(|binding| self.binds(binding, found));
        part
    }
}
