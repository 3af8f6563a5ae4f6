//! An account: a kubeconfig for Harvester, direct or through Rancher's proxy.

use keelyard_access::{Context, Kubeconfig, Loaded, load_text};
use keelyard_model::text::one_line;
use keelyard_model::{Control, CredentialKind, Error, Field, Result, Timestamp};
use keelyard_operations::AccountFields;
use keelyard_provider_kit::account::value;
use keelyard_provider_kit::form::field;
use serde_json::Value;

use crate::{Api, Client, Right, address, kinds, refuse_missing};

pub(crate) const KUBECONFIG: &str = "kubeconfig";
const CONTEXT: &str = "context";
pub(crate) const ADDRESS: &str = "address";
/// With more, an account is not searched for one that it can work in.
const MAX_SEARCHED_NAMESPACES: usize = 50;
const MAX_LISTED_CONTEXTS: usize = 10;

pub fn account_fields() -> Vec<Field> {
    let typed = |placeholder: Option<&str>| Control::Text { placeholder: placeholder.map(Into::into) };
    let kubeconfig = "From Harvester's Support page, or from Virtualization Management in Rancher.";
    let address = "Where guest clusters reach Harvester. Only if Keelyard cannot find it.";
    vec![
        Field {
            required: true,
            ..field(KUBECONFIG, "Kubeconfig", kubeconfig, Value::Null, Control::SecretFile)
        },
        field(
            CONTEXT,
            "Context",
            "Only if it is not the kubeconfig's current one.",
            Value::Null,
            typed(None),
        ),
        field(ADDRESS, "Direct address", address, Value::Null, typed(Some("https://192.0.2.10:6443"))),
    ]
}

/// When its credential expires, if the kubeconfig tells. Rancher's tokens do not.
pub fn account_expiry(account: &AccountFields) -> Option<Timestamp> {
    kubeconfig(account).ok()?.endpoint().credential.expires_at
}

/// The kubeconfig's address and the direct one, each with its twin.
pub fn platform_addresses(account: &AccountFields) -> Vec<String> {
    let Ok(kubeconfig) = kubeconfig(account) else { return Vec::new() };
    let server = kubeconfig.endpoint().server;
    let direct = value(Some(account), ADDRESS).and_then(|typed| address::typed(typed, &server).ok());
    let known = [server].into_iter().chain(direct);
    known.flat_map(|known| [address::twin(&known), Some(known)]).flatten().collect()
}

/// Runs no plugin, and reads no file.
pub(crate) fn kubeconfig(account: &AccountFields) -> Result<Kubeconfig> {
    let Some(written) = account.get(KUBECONFIG).filter(|it| !it.expose().trim().is_empty()) else {
        return Err(Error::invalid("The account has no kubeconfig.", "Give Harvester's.").at(KUBECONFIG));
    };
    let loaded = load_text(written.expose().as_bytes(), "The kubeconfig");
    self_contained(choose(loaded, value(Some(account), CONTEXT))?).map_err(|error| error.at(KUBECONFIG))
}

fn choose(loaded: Loaded, wanted: Option<&str>) -> Result<Context> {
    let Loaded { mut contexts, problems } = loaded;
    if contexts.is_empty() {
        let none = || Error::invalid("That is not a kubeconfig.", "Give the whole file.");
        return Err(problems.into_iter().next().unwrap_or_else(none).at(KUBECONFIG));
    }
    let chosen = contexts.iter().position(|context| match wanted {
        Some(name) => context.name == name,
        None => context.current || contexts.len() == 1,
    });
    if let Some(index) = chosen {
        return Ok(contexts.swap_remove(index));
    }
    let names: Vec<_> = contexts.iter().take(MAX_LISTED_CONTEXTS).map(|it| one_line(&it.name)).collect();
    let message = match wanted {
        Some(_) => "The kubeconfig has no context of that name.",
        None => "The kubeconfig has several contexts, and no current one.",
    };
    Err(Error::invalid(message, format!("Name one of its contexts: {}.", names.join(", "))).at(CONTEXT))
}

fn self_contained(context: Context) -> Result<Kubeconfig> {
    let entry = context.entry?;
    if matches!(entry.endpoint().credential.kind, CredentialKind::ExecPlugin | CredentialKind::Oidc) {
        return Err(Error::invalid(
            "The kubeconfig signs in through a plugin or an auth provider, which an account never runs.",
            "Use one with a token or a client certificate in it, such as that from Harvester's Support page.",
        ));
    }
    if !entry.files().is_empty() {
        return Err(Error::invalid(
            "The kubeconfig refers to other files, which an account never reads.",
            "Put their content in it, as \"kubectl config view --minify --flatten\" does for certificates.",
        ));
    }
    entry.inline()
}

impl Client {
    /// Checks what can be known before a namespace is chosen.
    pub async fn check_account(&self, account: &AccountFields) -> Result<()> {
        let api = self.api(account)?;
        value(Some(account), ADDRESS).map(|typed| address::typed(typed, &api.server())).transpose()?;
        api.harvester().await?;
        if can_work_in(&api, "").await? {
            return Ok(());
        }
        // A user who may not list namespaces may still have one.
        let namespaces = api.namespaces().await?;
        if namespaces.is_empty() || namespaces.len() > MAX_SEARCHED_NAMESPACES {
            return Ok(());
        }
        for namespace in &namespaces {
            if can_work_in(&api, namespace).await? {
                return Ok(());
            }
        }
        let example = api.namespace().unwrap_or_else(|| "default".into());
        let needed = [kinds::VM, kinds::SECRET, kinds::SERVICE_ACCOUNT, kinds::ROLE_BINDING]
            .map(|kind| Right::each(&["get", "list", "create", "delete"], kind, &example));
        refuse_missing(&api.missing(&needed.concat()).await?).map_err(|error| Error {
            action:
                "Ask an administrator for what is listed, in that namespace or another. So far the account \
                     can create neither machines nor credentials in any."
                    .into(),
            ..error
        })
    }
}

/// An account is of use if it can create either clusters or credentials.
async fn can_work_in(api: &Api, namespace: &str) -> Result<bool> {
    let either = [kinds::VM, kinds::SERVICE_ACCOUNT].map(|kind| Right::new("create", kind, namespace));
    Ok(api.missing(&either).await?.len() < either.len())
}
