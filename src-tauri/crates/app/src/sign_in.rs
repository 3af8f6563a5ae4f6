//! Credentials that a plugin or an OIDC issuer hands out: approved first, fetched by one process at
//! a time, and kept in the vault until they expire.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use keelyard_access::{Connection, Credential, CredentialSource, Interaction};
use keelyard_model::{
    AppEvent, ClusterId, CredentialKind, Error, ErrorCode, ExecCommand, Greeting, Result, Secret, Timestamp,
};
use keelyard_operations::Host;
use keelyard_store::{Change, Store};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::access::{Access, KubeconfigKeeper};
use crate::{App, locked};

/// Another process may be waiting for a person in a browser.
const LOCK_PATIENCE: Duration = Duration::from_secs(600);
/// A second rejection this soon after a renewal shows that renewing does not help.
const RENEWAL_REST: Duration = Duration::from_secs(300);
const UNCLAIMED_LIFE: Duration = Duration::from_hours(30 * 24);

/// Why a credential is wanted, which decides whether a plugin may run, and how.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// Nobody asked: after a failure, nothing runs until somebody does.
    Watching,
    Asked(Interaction),
}

/// What the last sign-in left.
#[derive(Clone, Default)]
pub(crate) struct SignIn {
    /// Kept past a failure and its own expiry, for the refresh token that it may hold.
    pub credential: Option<Credential>,
    failure: Option<(Timestamp, Error)>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    credential: Option<String>,
    failure: Option<(Timestamp, Error)>,
}

/// Sign-ins by fingerprint, for contexts that are not in the vault yet.
pub(crate) type Unsaved = Arc<Mutex<HashMap<String, SignIn>>>;

impl SignIn {
    pub(crate) fn of(credential: Credential) -> Self {
        Self { credential: Some(credential), failure: None }
    }

    pub(crate) async fn load(store: &Store, fingerprint: &str) -> Result<Self> {
        Ok(Self::find(store, fingerprint).await?.unwrap_or_default())
    }

    pub(crate) async fn find(store: &Store, fingerprint: &str) -> Result<Option<Self>> {
        let Some(secret) = store.sign_in(fingerprint).await? else { return Ok(None) };
        let stored: Stored = serde_json::from_str(secret.expose())
            .map_err(|_| Error::internal("a stored sign-in is unreadable"))?;
        let credential =
            stored.credential.map(|text| Credential::from_stored(&Secret::new(text))).transpose()?;
        Ok(Some(Self { credential, failure: stored.failure }))
    }

    pub(crate) async fn save(
        &self,
        change: &mut Change,
        fingerprint: &str,
        kept_until: Option<Timestamp>,
    ) -> Result<()> {
        let credential =
            self.credential.as_ref().map(|credential| credential.to_stored().expose().to_owned());
        let text = serde_json::to_string(&Stored { credential, failure: self.failure.clone() })
            .map_err(Error::internal)?;
        change.save_sign_in(fingerprint, &Secret::new(text), kept_until).await
    }

    fn usable(&self, rejected: Option<&Credential>) -> Option<Credential> {
        self.credential.clone().filter(|credential| credential.is_fresh() && Some(credential) != rejected)
    }
}

pub(crate) struct VaultSource {
    app: App,
    access: Access,
    purpose: Purpose,
    /// Tells the window whose plugin output it is.
    subject: String,
    unsaved: Unsaved,
    renewed_at: Mutex<Option<Instant>>,
}

impl VaultSource {
    pub(crate) fn new(
        app: &App,
        access: Access,
        purpose: Purpose,
        subject: String,
        unsaved: Unsaved,
    ) -> Self {
        Self { app: app.clone(), access, purpose, subject, unsaved, renewed_at: Mutex::default() }
    }

    pub(crate) fn connect(self) -> Result<Connection> {
        Connection::new(&self.access.kubeconfig.clone(), Arc::new(self))
    }

    async fn last(&self, fingerprint: &str) -> Result<SignIn> {
        let stored = SignIn::find(&self.app.store, fingerprint).await?;
        Ok(stored.or_else(|| locked(&self.unsaved).get(fingerprint).cloned()).unwrap_or_default())
    }

    async fn sign_in(&self, fingerprint: &str, last: SignIn) -> Result<Credential> {
        let interaction = match self.purpose {
            Purpose::Watching => Interaction::Background,
            Purpose::Asked(interaction) => interaction,
        };
        let show = |line| self.app.announce(AppEvent::PluginOutput { subject: self.subject.clone(), line });
        let outcome = self.access.kubeconfig.sign_in(last.credential.as_ref(), interaction, &show).await;
        let next = match &outcome {
            Ok(credential) => SignIn::of(credential.clone()),
            Err(error) if error.is_transient() => return outcome,
            Err(error) => SignIn { failure: Some((Timestamp::now(), error.clone())), ..last.clone() },
        };
        locked(&self.unsaved).insert(fingerprint.to_owned(), next.clone());
        let mut change = self.app.store.change().await?;
        // An issuer may have just replaced the kubeconfig's refresh token with this one. If the
        // import then fails, this is the only one that still works.
        let is_rotated = next.credential.is_some()
            && self.access.kubeconfig.endpoint().credential.kind == CredentialKind::Oidc;
        next.save(&mut change, fingerprint, is_rotated.then(|| Timestamp::now() + UNCLAIMED_LIFE)).await?;
        if outcome.is_ok() && last.failure.is_some() {
            change.reconnect_users_of(fingerprint).await?;
        }
        change.commit().await?;
        outcome
    }
}

#[async_trait]
impl CredentialSource for VaultSource {
    async fn credential(&self, rejected: Option<&Credential>) -> Result<Credential> {
        if let Some(fixed) = self.access.kubeconfig.fixed_credential() {
            return Ok(fixed);
        }
        if !self.access.is_approved() {
            return Err(Error::new(
                ErrorCode::NeedsConsent,
                "It signs in by running a program that you have not approved.",
                "Sign in, to see the program and allow it.",
            ));
        }
        let asked_at = Timestamp::now();
        let fingerprint = self.access.fingerprint(&self.app.store)?;
        if let Some(credential) = self.last(&fingerprint).await?.usable(rejected) {
            return Ok(credential);
        }
        let lock = self.app.store.lock(&format!("sign-in-{fingerprint}"), LOCK_PATIENCE).await?;
        let _lock = lock.ok_or_else(|| {
            Error::new(
                ErrorCode::TimedOut,
                "Another sign-in with this credential is still running.",
                "Finish or end it.",
            )
        })?;
        let last = self.last(&fingerprint).await?;
        if let Some(credential) = last.usable(rejected) {
            return Ok(credential);
        }
        let is_watching = matches!(self.purpose, Purpose::Watching);
        // Those who waited behind a run share its failure, and do not each open a browser in turn.
        if let Some((_, error)) = last.failure.as_ref().filter(|(at, _)| is_watching || *at >= asked_at) {
            return Err(error.clone());
        }
        if rejected.is_some() && is_watching {
            let before = locked(&self.renewed_at).replace(Instant::now());
            if before.is_some_and(|before| before.elapsed() < RENEWAL_REST) {
                return Err(Error::new(
                    ErrorCode::NeedsSignIn,
                    "The server rejects even a newly issued credential.",
                    "Check that your account still has access, then sign in.",
                ));
            }
        }
        self.sign_in(&fingerprint, last).await
    }
}

/// Work that the user can end, by subject.
#[derive(Default)]
pub(crate) struct Cancellable(Mutex<HashMap<String, CancellationToken>>);

impl Cancellable {
    pub(crate) async fn run<T>(&self, subject: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let token = locked(&self.0).entry(subject.to_owned()).or_default().clone();
        token.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::cancelled()))
    }

    pub(crate) fn cancel(&self, subject: &str) {
        if let Some(token) = locked(&self.0).remove(subject) {
            token.cancel();
        }
    }

    pub(crate) fn cancel_all(&self) {
        locked(&self.0).drain().for_each(|(_, token)| token.cancel());
    }
}

impl App {
    pub(crate) fn source(&self, id: &ClusterId, access: Access, purpose: Purpose) -> VaultSource {
        VaultSource::new(self, access, purpose, id.to_string(), Unsaved::default())
    }

    pub(crate) async fn connection(&self, id: &ClusterId, purpose: Purpose) -> Result<Connection> {
        let record = self.store.cluster(id).await?;
        let access = self.current_access(&record).await?;
        match self.lease(&record, &access) {
            Some(_) => self.leased_connection(id, &access),
            None => self.source(id, access, purpose).connect(),
        }
    }

    /// The plugin that must be approved before signing in, if any.
    pub async fn unapproved_exec(&self, id: &ClusterId) -> Result<Option<ExecCommand>> {
        let access = Access::find(&self.store, id).await?;
        Ok(access.filter(|access| !access.is_approved()).and_then(|access| access.kubeconfig.exec()))
    }

    pub async fn sign_in(
        &self,
        id: &ClusterId,
        allow_exec: bool,
        interaction: Interaction,
    ) -> Result<Greeting> {
        if allow_exec {
            let mut change = self.store.change().await?;
            let mut record = change.cluster(id).await?;
            let mut access = Access::load(&self.store, &record).await?;
            access.approve();
            access.save(&self.store, &mut change, &mut record).await?;
            change.commit().await?;
        }
        let greet = || {
            self.ask(id, Purpose::Asked(interaction), |connection| async move { connection.greet().await })
        };
        let work = async {
            match greet().await {
                Err(error) if matches!(error.code, ErrorCode::Unauthorized | ErrorCode::NeedsSignIn) => {
                    if self.renew_kubeconfig(id).await? {
                        greet().await
                    } else {
                        Err(error)
                    }
                }
                greeted => greeted,
            }
        };
        let greeting = self.sign_ins.run(id.as_str(), work).await?;
        self.reconnect(id).await?;
        Ok(greeting)
    }

    /// Asks a created cluster's provider for a new kubeconfig. Says whether it gave one.
    async fn renew_kubeconfig(&self, id: &ClusterId) -> Result<bool> {
        let record = self.store.cluster(id).await?;
        if record.spec.is_none() {
            return Ok(false);
        }
        let (provider, subject) = self.journal.subject(&record).await?;
        let Some(kubeconfig) = provider.renew_kubeconfig(&subject).await? else { return Ok(false) };
        let keeper = KubeconfigKeeper::new(&self.store, self.journal.providers());
        keeper.store_kubeconfig(id, kubeconfig).await.map(|()| true)
    }

    pub fn cancel_sign_in(&self, id: &ClusterId) {
        self.sign_ins.cancel(id.as_str());
    }
}
