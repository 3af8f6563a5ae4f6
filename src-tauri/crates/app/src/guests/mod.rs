//! Scoped credentials for guest clusters: which there are, and what acting on one takes.

mod issuing;
mod platform;
mod revoking;

use std::path::PathBuf;
use std::time::Duration;

use keelyard_access::{Connection, Interaction};
use keelyard_model::text::shell_quote;
use keelyard_model::{
    Account, ClusterId, CredentialUser, Error, ErrorCode, GuestCredential, GuestId, GuestRequest, GuestState,
    Result, Secret,
};
use keelyard_operations::{
    GUEST_NOTE, GuestNote, GuestOrder, Issuer, Provider, ROTATE_CREDENTIAL, provider_secret_name,
};
use keelyard_store::{ClusterRecord, GuestRecord, Lock};

use crate::sign_in::Purpose;
use crate::{App, blocking};

impl App {
    /// By name, those of created clusters included. Asks nobody.
    pub async fn guests(&self) -> Result<Vec<GuestCredential>> {
        let (accounts, clusters) = (self.accounts().await?, self.store.clusters().await?);
        let issued = self.store.guests().await?.into_iter();
        let mut guests: Vec<_> = issued.map(|record| listed(record, &accounts, &clusters)).collect();
        for cluster in &clusters {
            guests.extend(self.guest_of_created(cluster).await?);
        }
        guests.sort_by_cached_key(|guest| (guest.request.guest.clone(), guest.request.namespace.clone()));
        Ok(guests)
    }

    /// Empty where the account may not list them.
    pub async fn guest_namespaces(&self, account: &str) -> Result<Vec<String>> {
        let account = self.account_named(account).await?;
        let provider = self.journal.provider(&account.provider)?;
        issuer_of(&*provider)?.namespaces(&self.fields_of(&account).await?).await
    }

    /// Holds the token, so it is only for an export that the user has asked for.
    pub async fn guest_kubeconfig(&self, id: &GuestId) -> Result<Secret> {
        let record = self.guest_record(id).await?;
        refuse_revoked(&record)?;
        let kubeconfig = self.store.guest_kubeconfig(id).await?.ok_or_else(|| {
            let message = format!("The vault holds no kubeconfig for \"{}\".", record.request.guest);
            Error::new(ErrorCode::NotFound, message, "Rotate the credential to get one.")
        })?;
        tracing::info!(guest = %id, "scoped credential exported");
        Ok(kubeconfig)
    }

    /// Writes it with mode 0600.
    pub async fn export_guest(&self, id: &GuestId, path: PathBuf) -> Result<()> {
        let kubeconfig = self.guest_kubeconfig(id).await?;
        blocking(move || keelyard_access::write_private(&path, kubeconfig.expose().as_bytes())).await?
    }

    pub async fn guest(&self, id: &GuestId) -> Result<GuestCredential> {
        self.guests().await?.into_iter().find(|guest| guest.id == *id).ok_or_else(|| {
            let message = "That scoped credential is no longer in Keelyard.";
            Error::new(ErrorCode::NotFound, message, "Choose one from the list.")
        })
    }

    /// Connected again, the cluster would have another id, and those credentials could never be rotated.
    pub(crate) async fn check_gets_no_delivery(&self, cluster: &ClusterRecord) -> Result<()> {
        let mut guests = self.store.guests().await?;
        guests.retain(|guest| guest.request.delivery.as_ref().is_some_and(|to| to.cluster == *cluster.id()));
        if guests.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = guests.iter().map(|guest| guest.request.guest.as_str()).collect();
        Err(Error::conflict(
            format!("\"{}\" gets the credentials of {}, so it was kept.", cluster.name(), names.join(", ")),
            "Revoke those first. If only its kubeconfig is outdated, give the cluster a new one instead.",
        ))
    }

    async fn guest_of_created(&self, cluster: &ClusterRecord) -> Result<Option<GuestCredential>> {
        let (Some(spec), Some(link)) = (&cluster.spec, &cluster.cluster.cloud) else { return Ok(None) };
        if !self.journal.provider(&spec.provider).is_ok_and(|provider| issuer_of(&*provider).is_ok()) {
            return Ok(None);
        }
        let note = self.store.secret(cluster.id(), &provider_secret_name(GUEST_NOTE)).await?;
        let Some(note) = note.filter(|note| !note.expose().is_empty()) else { return Ok(None) };
        let GuestNote { request, grant } = serde_json::from_str(note.expose())
            .map_err(|_| Error::internal("the note on a cluster's credential is unreadable"))?;
        Ok(Some(GuestCredential {
            id: cluster.id().to_string().try_into()?,
            account: link.account.clone(),
            request,
            state: GuestState::Active,
            grant: Some(grant),
            delivered_to: None,
            created: Some(CredentialUser { id: cluster.id().clone(), name: cluster.name().to_owned() }),
            left: Vec::new(),
        }))
    }

    /// Whether the marks let it be rotated or revoked.
    pub async fn permit_guest_change(&self, id: &GuestId) -> Result<()> {
        self.permit_ending(&self.guest_record(id).await?).await
    }

    /// Refuses that of a created cluster, which only its operations may touch.
    async fn guest_record(&self, id: &GuestId) -> Result<GuestRecord> {
        if let Some(record) = self.store.guests().await?.into_iter().find(|record| record.id == *id) {
            return Ok(record);
        }
        let name = self.guest(id).await?.created.map(|cluster| cluster.name).unwrap_or_default();
        Err(Error::conflict(
            format!("That credential belongs to \"{name}\", which was created here, and ends with it."),
            format!(
                "For a new token, run its action: `keelyard run {} {ROTATE_CREDENTIAL}`.",
                shell_quote(&name)
            ),
        ))
    }

    /// Its platform and its manager are written to.
    async fn permit_guest(&self, record: &GuestRecord) -> Result<()> {
        self.permit_platform(Some(&record.account)).await?;
        let Some(delivery) = &record.request.delivery else { return Ok(()) };
        match self.permit(&delivery.cluster).await {
            // Nothing can be written to a manager that has gone, and revoking must carry on without it.
            Err(error) if error.code == ErrorCode::NotFound => Ok(()),
            verdict => verdict,
        }
    }

    /// Ending a token also cuts off the guest, which is known only by its name.
    async fn permit_ending(&self, record: &GuestRecord) -> Result<()> {
        self.permit_named(&record.request.guest).await?;
        self.permit_guest(record).await
    }

    /// One process works on a credential at a time. Read its record only after taking this.
    async fn hold_guest(&self, id: &GuestId) -> Result<Lock> {
        self.store.lock(&format!("guest-{id}"), Duration::from_secs(1)).await?.ok_or_else(|| {
            Error::conflict("That credential is being changed right now.", "Wait for that, then try again.")
        })
    }

    async fn save_guest(&self, record: &GuestRecord) -> Result<()> {
        let mut change = self.store.change().await?;
        change.save_guest(record).await?;
        change.commit().await
    }

    async fn issuing_account(&self, record: &GuestRecord) -> Result<Account> {
        let account = self.accounts().await?.into_iter().find(|account| account.id == record.account);
        account.ok_or_else(|| Error::internal("a scoped credential has no account"))
    }

    async fn order(
        &self,
        record: &GuestRecord,
        account: &Account,
        interaction: Interaction,
    ) -> Result<GuestOrder> {
        let manager = match &record.request.delivery {
            Some(delivery) => Some(self.manager(&delivery.cluster, interaction).await),
            None => None,
        };
        Ok(GuestOrder {
            id: record.id.clone(),
            account: self.fields_of(account).await?,
            request: record.request.clone(),
            serial: record.serial,
            manager,
        })
    }

    async fn manager(&self, id: &ClusterId, interaction: Interaction) -> Result<Connection> {
        if !self.records().await?.iter().any(|record| record.id() == id) {
            return Err(Error::new(
                ErrorCode::NotFound,
                "The cluster that gets a copy of the credential is no longer in Keelyard.",
                "Restore that cluster. Or revoke the credential, remove the copy yourself, and forget it here.",
            ));
        }
        self.follow_referenced_files(id).await?;
        self.connection(id, Purpose::Asked(interaction)).await
    }
}

fn listed(record: GuestRecord, accounts: &[Account], clusters: &[ClusterRecord]) -> GuestCredential {
    let GuestRecord { id, account, request, state, grant, left, .. } = record;
    let account = accounts.iter().find(|known| known.id == account).map(|known| known.name.clone());
    let delivered_to = manager_name(&request, clusters);
    GuestCredential {
        id,
        account: account.unwrap_or_default(),
        request,
        state,
        grant,
        delivered_to,
        created: None,
        left,
    }
}

fn manager_name(request: &GuestRequest, clusters: &[ClusterRecord]) -> Option<String> {
    let id = &request.delivery.as_ref()?.cluster;
    let manager = clusters.iter().find(|cluster| cluster.id() == id && !cluster.is_forgotten())?;
    Some(manager.name().to_owned())
}

fn issuer_of(provider: &dyn Provider) -> Result<&dyn Issuer> {
    provider.cloud().and_then(|cloud| cloud.issuer()).ok_or_else(|| {
        let message = format!("The provider \"{}\" issues no scoped credentials.", provider.info().id);
        Error::invalid(message, "Choose an account at one that does.").at("account")
    })
}

fn refuse_revoked(record: &GuestRecord) -> Result<()> {
    if record.state != GuestState::PartlyRevoked {
        return Ok(());
    }
    let message = format!("The credential of \"{}\" is partly revoked.", record.request.guest);
    Err(Error::conflict(message, "Revoke it again, and then issue a new one."))
}
