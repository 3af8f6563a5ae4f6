//! The scoped credential with which a created cluster's controllers reach Harvester.

use std::time::Duration;

use keelyard_harvester_api::{Credentials, Holdings};
use keelyard_k3s::{Chore, SupplierAction};
use keelyard_model::{
    ClusterAction, ClusterSpec, Error, GuestGrant, GuestId, GuestRequest, Result, Secret, Timestamp,
};
use keelyard_operations::{GUEST_NOTE, GuestNote, GuestOrder, Issuer, ROTATE_CREDENTIAL};
use keelyard_provider_kit::vault;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::settings;
use crate::site::{self, Site};

pub const KIND: &str = "scoped credential";
const ENTRY: &str = "harvester/credential";
const ISSUE: &str = "issue-token";
const RETIRE: &str = "retire-tokens";
/// A token is replaced in the last third of its life, but no earlier than this before its end.
const LONGEST_NOTICE: Duration = Duration::from_secs(30 * 86_400);

/// Later releases must still read it.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub serial: u32,
    pub kubeconfig: String,
    request: GuestRequest,
    pub grant: GuestGrant,
}

impl Stored {
    async fn load(site: &Site<'_>) -> Result<Option<Self>> {
        Ok(vault::load::<Option<Self>>(site.subject, ENTRY).await?.flatten())
    }

    fn note(&self) -> Result<Secret> {
        vault::entry(&GuestNote { request: self.request.clone(), grant: self.grant.clone() })
    }

    fn expiry_flaw(&self) -> Option<&'static str> {
        let end = self.grant.expires_at?.as_second();
        let notice = ((end - self.grant.issued_at.as_second()) / 3).min(LONGEST_NOTICE.as_secs() as i64);
        match end - Timestamp::now().as_second() {
            ..=0 => Some("has expired"),
            left => (left <= notice).then_some("expires soon"),
        }
    }
}

/// As the vault and Harvester have it.
pub struct Credential {
    pub stored: Option<Stored>,
    held: Holdings,
    wanted: GuestRequest,
    is_noted: bool,
}

impl Credential {
    pub async fn read(site: &Site<'_>) -> Result<Self> {
        let (stored, wanted) = (Stored::load(site).await?, wanted(site)?);
        let held = issuer(site).holdings(&order(site, wanted.clone(), 1)?).await?;
        let note = site.subject.vault.secret(GUEST_NOTE).await?;
        let expected = stored.as_ref().map(Stored::note).transpose()?;
        let is_noted = note.as_ref().map(Secret::expose) == expected.as_ref().map(Secret::expose);
        Ok(Self { stored, held, wanted, is_noted })
    }

    pub fn is_at_harvester(&self) -> bool {
        !self.held.parts.is_empty()
    }

    pub fn exists(&self) -> bool {
        self.is_at_harvester() || self.stored.is_some()
    }

    /// Why it must be issued again, as the end of a sentence.
    pub fn flaw(&self) -> Option<&'static str> {
        let Some(stored) = &self.stored else { return Some("has no token in the vault") };
        if stored.request != self.wanted {
            return Some("was issued for other settings");
        }
        if !self.held.is_complete(self.wanted.storage) || !self.held.serials().contains(&stored.serial) {
            return Some("lacks its token, its ServiceAccount or a binding");
        }
        stored.expiry_flaw()
    }

    pub fn is_outdated(&self) -> bool {
        self.exists() && (self.flaw().is_some() || !self.is_noted)
    }

    /// Beyond every token there is: the vault may be from a backup, and the newest token on a lost computer.
    pub fn next_serial(&self) -> u32 {
        let ours = self.stored.as_ref().map_or(0, |stored| stored.serial);
        self.held.serials().into_iter().fold(ours, u32::max).saturating_add(1)
    }

    /// What is left to do once the cluster has the newest token.
    pub fn chores(&self) -> Vec<Chore> {
        let is_due = match &self.stored {
            Some(stored) => self.flaw().is_some() || self.held.serials() != [stored.serial],
            None => self.held.serials().len() > 1,
        };
        Vec::from_iter(is_due.then(retiring))
    }
}

pub fn request(spec: &ClusterSpec, guest: &str, namespace: &str, storage: bool) -> Result<GuestRequest> {
    let (guest, namespace) = (guest.into(), namespace.into());
    let lifetime_seconds = settings::credential_lifetime(spec)?;
    Ok(GuestRequest { guest, namespace, lifetime_seconds, storage, ..GuestRequest::default() })
}

/// Its ServiceAccount's.
pub fn name(site: &Site<'_>) -> String {
    format!("prov-{}", site.fixed.name)
}

fn wanted(site: &Site<'_>) -> Result<GuestRequest> {
    let spec = &site.subject.spec;
    request(spec, &site.fixed.name, site.namespace(), settings::csi(spec)?)
}

fn issuer(site: &Site<'_>) -> Credentials {
    Credentials::new(site.client.clone())
}

fn order(site: &Site<'_>, request: GuestRequest, serial: u32) -> Result<GuestOrder> {
    let id = GuestId::try_from(site.subject.id.to_string())?;
    Ok(GuestOrder {
        id,
        account: site::account(site.subject.account.as_ref())?.clone(),
        request,
        serial,
        manager: None,
    })
}

/// Refuses a name that another guest has, and a Harvester whose direct address is not known.
pub async fn check(site: &Site<'_>) -> Result<()> {
    issuer(site).check(&order(site, wanted(site)?, 1)?).await.map_err(in_spec)
}

fn in_spec(error: Error) -> Error {
    match error.field.as_deref() {
        Some("guest") => error.at("name"),
        Some("namespace") => error.at("settings.namespace"),
        Some("lifetimeSeconds") => error.at("settings.credentialDays"),
        Some("storage") => error.at("settings.csi"),
        Some("address") => error.at("account"),
        _ => error,
    }
}

pub async fn acquire(site: &Site<'_>) -> Result<()> {
    let credential = Credential::read(site).await?;
    let serial = match &credential.stored {
        Some(stored) if credential.flaw().is_none() => stored.serial,
        Some(_) => credential.next_serial(),
        // The first try was cut off, and no step is planned that would end its token.
        None => credential.held.serials().pop().unwrap_or(1),
    };
    issue(site, serial).await
}

async fn issue(site: &Site<'_>, serial: u32) -> Result<()> {
    let stored = match Stored::load(site).await? {
        Some(stored) if stored.serial >= serial => stored,
        _ => {
            let order = order(site, wanted(site)?, serial)?;
            let issued = issuer(site).issue(&order).await.map_err(in_spec)?;
            let kubeconfig = issued.kubeconfig.expose().into();
            let stored = Stored { serial, kubeconfig, request: order.request, grant: issued.grant };
            vault::save(site.subject, ENTRY, &stored).await?;
            stored
        }
    };
    site.subject.vault.store_secret(GUEST_NOTE, stored.note()?).await
}

pub async fn revoke(site: &Site<'_>) -> Result<()> {
    let left = issuer(site).remove(&order(site, wanted(site)?, 1)?).await;
    if let Some(first) = left.first() {
        let messages: Vec<_> = left.iter().map(|error| error.message.as_str()).collect();
        return Err(Error { message: messages.join(" "), ..first.clone() });
    }
    site.subject.vault.store_secret(GUEST_NOTE, Secret::new("")).await?;
    vault::save(site.subject, ENTRY, &Value::Null).await
}

pub fn rotation(next_serial: u32) -> SupplierAction {
    let offer = ClusterAction {
        id: ROTATE_CREDENTIAL.into(),
        title: "Rotate credential".into(),
        description:
            "Restarts the cloud provider and storage driver with a new token, then ends the old one.".into(),
        target: None,
        needs_review: true,
    };
    let title = "Issue a new token for Harvester".into();
    let before = vec![Chore { name: ISSUE.into(), title, input: json!({"serial": next_serial}) }];
    SupplierAction { offer, before, after: vec![retiring()] }
}

fn retiring() -> Chore {
    Chore { name: RETIRE.into(), title: "End the earlier tokens".into(), input: Value::Null }
}

pub async fn run(site: &Site<'_>, chore: &Chore) -> Result<()> {
    let serial = chore.input["serial"].as_u64().and_then(|serial| serial.try_into().ok());
    match (chore.name.as_str(), serial, Stored::load(site).await?) {
        (ISSUE, Some(serial), _) => issue(site, serial).await,
        (RETIRE, _, Some(stored)) => {
            issuer(site).retire_others(&order(site, stored.request, stored.serial)?).await
        }
        _ => Err(Error::conflict(
            format!("The step \"{}\" no longer fits.", chore.title),
            "Apply the spec again.",
        )),
    }
}
