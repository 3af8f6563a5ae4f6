//! Tokens, and the kubeconfig around them. Each serial has a Secret, and its tokens end with that.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_access::Kubeconfig;
use keelyard_model::text::count;
use keelyard_model::{Error, ErrorCode, GuestGrant, Result, Secret, Timestamp};
use keelyard_operations::Issued;
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::{Value, json};

use super::guest::{Guest, get_own, metadata};
use crate::object::{Object, secret_value, text};
use crate::refusal::unless_forbidden;
use crate::{address, kinds};

pub(super) const SERIAL_LABEL: &str = "keelyard/serial";
pub(super) const AUTHORITY_MAP: &str = "kube-root-ca.crt";
const AUTHORITY_KEY: &str = "ca.crt";
const ACCOUNT_NAME: &str = "kubernetes.io/service-account.name";
const ACCOUNT_UID: &str = "kubernetes.io/service-account.uid";
const FILL_LIMIT: Duration = Duration::from_secs(120);
const FILL_INTERVAL: Duration = Duration::from_millis(500);
const MINUTE: i64 = 60;

struct Token {
    value: Secret,
    authority: String,
    expires_at: Option<Timestamp>,
    note: Option<String>,
}

impl Guest<'_> {
    pub fn token_name(&self) -> String {
        format!("{}-token-{}", self.account_name(), self.order.serial)
    }

    /// Harvester's own certificate authority. The account's kubeconfig may have Rancher's.
    pub async fn published_authority(&self) -> Result<Option<String>> {
        let map = unless_forbidden(self.api.get(kinds::CONFIG_MAP, self.namespace(), AUTHORITY_MAP).await)?;
        let authority = map.flatten().map(|map| text(&map["data"][AUTHORITY_KEY]).to_owned());
        let authority = authority.filter(|authority| !authority.is_empty());
        // A token without a lifetime brings its own copy.
        if authority.is_none() && self.order.request.lifetime_seconds.is_some() {
            return Err(Error::new(
                ErrorCode::Unavailable,
                format!(
                    "Harvester's certificate authority cannot be read from the ConfigMap {}/{AUTHORITY_MAP}.",
                    self.namespace()
                ),
                "Check that the account may read it. In a new namespace, try again in a moment.",
            ));
        }
        Ok(authority)
    }

    pub async fn mint(&self, account: &Value, server: String, authority: Option<String>) -> Result<Issued> {
        let was_known = authority.is_some();
        let token = match self.order.request.lifetime_seconds {
            Some(seconds) => self.expiring_token(seconds, authority.unwrap_or_default()).await?,
            None => self.lasting_token(account).await?,
        };
        // Only now can a TLS front, which the guest would not trust, be told from Harvester itself.
        let server = match was_known {
            true => server,
            false => address::for_guest(&self.api, self.order, Some(&token.authority)).await?,
        };
        let kubeconfig = self.kubeconfig(&server, &token)?;
        let grant = GuestGrant {
            subject: format!("{}/{}", self.namespace(), self.account_name()),
            server,
            issued_at: Timestamp::now(),
            expires_at: token.expires_at,
            notes: token.note.into_iter().collect(),
        };
        Ok(Issued { kubeconfig, grant })
    }

    async fn ensure_secret(&self, of_type: &str, annotations: Value) -> Result<Value> {
        let mut wanted = json!({"metadata": metadata(self.order, &self.token_name()), "type": of_type});
        wanted["metadata"]["labels"][SERIAL_LABEL] = self.order.serial.to_string().into();
        wanted["metadata"]["annotations"] = annotations;
        let fits = |found: &Value| {
            found["type"] == of_type && found.annotation(ACCOUNT_UID) == wanted.annotation(ACCOUNT_UID)
        };
        self.ensure(kinds::SECRET, &wanted, fits).await
    }

    async fn lasting_token(&self, account: &Value) -> Result<Token> {
        let annotations = json!({ACCOUNT_NAME: account.name(), ACCOUNT_UID: account.uid()});
        self.ensure_secret("kubernetes.io/service-account-token", annotations).await?;
        let (namespace, name) = (self.namespace(), self.token_name());
        let look = || async {
            let secret = get_own(&self.api, self.order, kinds::SECRET, namespace, &name).await?;
            let value = |key| secret_value(secret.as_ref()?, key);
            Ok(match value("token").zip(value(AUTHORITY_KEY)) {
                Some((value, authority)) => Look::Done(Token {
                    value,
                    authority: authority.expose().into(),
                    expires_at: None,
                    note: None,
                }),
                None => Look::NotYet(format!("Harvester has put no token in the Secret {namespace}/{name}.")),
            })
        };
        poll(FILL_LIMIT, FILL_INTERVAL, look).await
    }

    /// Such a token cannot be deleted, but it is valid only while the Secret that it is bound to exists.
    async fn expiring_token(&self, seconds: u32, authority: String) -> Result<Token> {
        let anchor = self.ensure_secret("Opaque", json!({})).await?;
        let (name, uid) = (anchor.name(), anchor.uid());
        let bound = json!({"apiVersion": "v1", "kind": "Secret", "name": name, "uid": uid});
        let spec = json!({"expirationSeconds": seconds, "boundObjectRef": bound});
        let answer = self.api.request_token(self.namespace(), &self.account_name(), spec).await?;
        let time = |value: &Value| text(value).parse::<Timestamp>().ok();
        let (status, made_at) = (&answer["status"], time(&answer["metadata"]["creationTimestamp"]));
        let Some((value, expiry)) = status["token"].as_str().zip(time(&status["expirationTimestamp"])) else {
            let message = "Harvester's answer lacks the token or its expiry.";
            return Err(Error::new(ErrorCode::Unavailable, message, "Try again in a moment."));
        };
        // By the server's clock where it can be, since this computer's may differ.
        let granted = expiry.as_second() - made_at.unwrap_or_else(Timestamp::now).as_second();
        let note = (granted + MINUTE < i64::from(seconds)).then(|| {
            let (granted, asked) = (in_words(granted), in_words(seconds.into()));
            format!("Harvester granted {granted} instead of {asked}. Rotate the token before it expires.")
        });
        Ok(Token { value: Secret::new(value), authority, expires_at: Some(expiry), note })
    }

    /// The cloud provider and the storage driver take their namespace from the context.
    fn kubeconfig(&self, server: &str, token: &Token) -> Result<Secret> {
        let authority = BASE64_STANDARD.encode(&token.authority);
        let document = json!({
            "clusters": [{"cluster": {"server": server, "certificate-authority-data": authority}}],
            "users": [{"user": {"token": token.value.expose()}}],
            "contexts": [{"context": {"namespace": self.namespace()}}],
        });
        Kubeconfig::from_stored(&Secret::new(document.to_string()))?
            .export_with_secrets(&self.account_name(), None)
    }
}

/// To the nearest minute, in the largest unit that fits without a remainder.
fn in_words(seconds: i64) -> String {
    let minutes = usize::try_from((seconds + MINUTE / 2) / MINUTE).unwrap_or_default();
    let units = [(24 * 60, "day"), (60, "hour")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| minutes.is_multiple_of(*size)).unwrap_or((1, "minute"));
    count(minutes / size, unit)
}
