//! What can be told about a credential without asking anyone. Nothing is verified here.

use keelyard_model::text::one_line;
use keelyard_model::{CredentialKind, CredentialSummary, Endpoint, Timestamp};
use serde_json::Value;

use super::{Credential, review};
use crate::pem::{self, Pem};
use crate::schema::{Cluster, User};

#[derive(Default)]
pub(crate) struct Claims {
    pub subject: Option<String>,
    pub expires_at: Option<Timestamp>,
}

pub(crate) fn endpoint(cluster: &Cluster, user: &User, namespace: Option<&str>) -> Endpoint {
    Endpoint {
        server: cluster.server.clone(),
        namespace: namespace.map(Into::into),
        insecure: cluster.insecure_skip_tls_verify || !cluster.uses_tls(),
        credential: summary(user),
    }
}

fn summary(user: &User) -> CredentialSummary {
    let named = |subject: Option<String>| Claims { subject, expires_at: None };
    // A server looks at the certificate before any header.
    let (kind, claims) = if let Some(exec) = &user.exec {
        (CredentialKind::ExecPlugin, named(Some(review::program_name(&exec.command).into())))
    } else if let Some(oidc) = &user.auth_provider {
        let claims = oidc.get("id-token").and_then(token_claims).unwrap_or_default();
        (
            CredentialKind::Oidc,
            if oidc.get("refresh-token").is_some() { named(claims.subject) } else { claims },
        )
    } else if user.has_certificate() {
        let claims = user.client_certificate_data.as_ref().and_then(certificate_claims);
        (CredentialKind::ClientCertificate, claims.unwrap_or_default())
    } else if user.has_token() {
        (CredentialKind::Token, user.token.as_deref().and_then(token_claims).unwrap_or_default())
    } else if user.username.is_some() {
        // A name with no password is a key in disguise.
        let has_password = user.password.as_ref().is_some_and(|password| !password.is_empty());
        (CredentialKind::Password, named(user.username.clone().filter(|_| has_password)))
    } else {
        (CredentialKind::None, Claims::default())
    };
    CredentialSummary {
        kind,
        subject: claims.subject.as_deref().map(one_line),
        expires_at: claims.expires_at,
    }
}

/// The earlier of the expiry dates that its token and its certificate state.
pub(crate) fn stated_expiry(credential: &Credential) -> Option<Timestamp> {
    let token = credential.token.as_deref().and_then(token_claims);
    let certificate =
        credential.identity.as_ref().and_then(|(certificate, _)| certificate_claims(certificate));
    token.into_iter().chain(certificate).filter_map(|claims| claims.expires_at).min()
}

pub(crate) fn token_claims(token: &str) -> Option<Claims> {
    let [_, payload, _] = token.split('.').collect::<Vec<_>>()[..] else { return None };
    let claims: Value = serde_json::from_slice(&pem::decode_base64(payload)?).ok()?;
    Some(Claims {
        subject: ["email", "preferred_username", "sub"]
            .iter()
            .find_map(|key| claims[key].as_str())
            .map(Into::into),
        expires_at: claims["exp"].as_f64().and_then(|seconds| Timestamp::from_second(seconds as i64).ok()),
    })
}

fn certificate_claims(chain: &Pem) -> Option<Claims> {
    let der = chain.blocks("CERTIFICATE").next()?;
    let certificate = pem::parse_certificate(&der)?;
    let subject = certificate.subject().iter_common_name().find_map(|name| name.as_str().ok());
    Some(Claims {
        subject: subject.map(Into::into),
        expires_at: Timestamp::from_second(certificate.validity().not_after.timestamp()).ok(),
    })
}

pub(crate) fn moment(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d at %H:%M UTC").to_string()
}
