//! The `oidc` auth-provider: an ID token, renewed with a refresh token.

use std::time::Duration;

use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Request, StatusCode};
use keelyard_model::{Error, ErrorCode, Result};
use serde_json::Value;
use url::Url;

use super::{Credential, summary};
use crate::load::{MAX_VALUE_BYTES, checked_token};
use crate::net::{Budget, Transport};
use crate::pem::{self, Pem};
use crate::schema::{AuthProvider, Cluster};
use crate::{address, redact};

const DEADLINE: Duration = Duration::from_secs(20);
const GET_A_NEW_ONE: &str = "Get a new kubeconfig from your identity provider, and replace this one with it.";

/// `written` carries any client certificate that goes with the token.
pub(crate) async fn sign_in(
    provider: &AuthProvider,
    written: Credential,
    previous: Option<&Credential>,
) -> Result<Credential> {
    let rotated = previous.and_then(|previous| previous.refresh_token.as_deref());
    let refresh_token = rotated.or(provider.get("refresh-token"));
    let credential = |token: &str, refresh_token: Option<&str>| Credential {
        token: Some(token.into()),
        expires_at: summary::token_claims(token).and_then(|claims| claims.expires_at),
        refresh_token: refresh_token.map(Into::into),
        ..written.clone()
    };
    let given = provider.get("id-token").map(|token| credential(token, refresh_token));
    if let Some(given) = given.filter(|given| previous.is_none() && given.is_fresh()) {
        return Ok(given);
    }
    let refresh_token = refresh_token.ok_or_else(|| {
        Error::invalid(
            "The OIDC token has expired or was rejected, and there is no refresh token.",
            GET_A_NEW_ONE,
        )
    })?;
    let tokens = Issuer { provider, budget: Budget::new(DEADLINE) }.refresh(refresh_token).await?;
    let id_token =
        checked_token(tokens["id_token"].as_str().unwrap_or_default(), "id_token").map_err(|_| {
            Error::invalid("The OIDC issuer renewed the sign-in, but gave no ID token.", GET_A_NEW_ONE)
        })?;
    let rotated = tokens["refresh_token"].as_str().filter(|token| !token.is_empty());
    Ok(credential(&id_token, rotated.or(Some(refresh_token))))
}

struct Issuer<'a> {
    provider: &'a AuthProvider,
    budget: Budget,
}

impl Issuer<'_> {
    async fn refresh(&mut self, refresh_token: &str) -> Result<Value> {
        let endpoint = self.token_endpoint().await?;
        let client = self.provider.get("client-id").unwrap_or_default();
        let secret = self.provider.get("client-secret");
        let form = |in_form: &[(&str, &str)]| {
            url::form_urlencoded::Serializer::new(String::new())
                .extend_pairs([("grant_type", "refresh_token"), ("refresh_token", refresh_token)])
                .extend_pairs(in_form)
                .finish()
        };
        let post =
            || Request::post(endpoint.as_str()).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        // Issuers differ in where they want the client named, so both places are tried, as kubectl does.
        let login = Credential::basic(&address::escape(client), &address::escape(secret.unwrap_or_default()));
        let mut answer = self.ask(&endpoint, post().header(AUTHORIZATION, &login), form(&[])).await?;
        if answer.0.is_client_error() {
            let mut fields = vec![("client_id", client)];
            fields.extend(secret.map(|secret| ("client_secret", secret)));
            answer = self.ask(&endpoint, post(), form(&fields)).await?;
        }
        let (status, body) = answer;
        if status.is_success() {
            return Ok(body);
        }
        let reason = ["error_description", "error"].iter().find_map(|key| body[key].as_str());
        let secrets = [refresh_token, secret.unwrap_or_default(), &login];
        let reason = redact::gist(reason.unwrap_or(status.as_str()), &secrets);
        Err(Error::invalid(format!("The OIDC issuer refused to renew the sign-in: {reason}."), GET_A_NEW_ONE))
    }

    async fn token_endpoint(&mut self) -> Result<Url> {
        let secure = |text: &str, field: &str| address::parse(text, "https", &["https"], field);
        let issuer = self.provider.get("idp-issuer-url").unwrap_or_default().trim_end_matches('/');
        let discovery = secure(&format!("{issuer}/.well-known/openid-configuration"), "\"idp-issuer-url\"")?;
        let (_, settings) = self.ask(&discovery, Request::get(discovery.as_str()), String::new()).await?;
        let endpoint = settings["token_endpoint"].as_str().ok_or_else(|| {
            Error::invalid(
                format!("{} does not answer as an OIDC issuer.", address::origin(&discovery)),
                "Check \"idp-issuer-url\" in the kubeconfig.",
            )
        })?;
        secure(endpoint, "the issuer's \"token_endpoint\"")
    }

    async fn ask(
        &mut self,
        url: &Url,
        request: http::request::Builder,
        body: String,
    ) -> Result<(StatusCode, Value)> {
        let authority = self.provider.get(AuthProvider::AUTHORITY_DATA);
        let authority =
            authority.map(|data| Pem::new(&pem::decode_base64(data).unwrap_or_else(|| data.into())));
        let site = Cluster {
            server: address::origin(url),
            certificate_authority_data: authority,
            ..Cluster::default()
        };
        let request = request.body(body.into_bytes()).map_err(Error::internal)?;
        let exchange = async {
            let mut response = Transport::new(&site, None).await?.send(request).await?;
            Ok((response.status(), response.bytes(MAX_VALUE_BYTES).await?))
        };
        let of_issuer = |error: Error| Error {
            message: format!("The OIDC sign-in could not be renewed. {}", error.message),
            ..error
        };
        let (status, body) = self.budget.spend(&site.server, exchange).await.map_err(of_issuer)?;
        if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
            let message = format!("{} answered {status}.", site.server);
            return Err(of_issuer(Error::new(ErrorCode::Unavailable, message, "Try again in a moment.")));
        }
        Ok((status, serde_json::from_slice(&body).unwrap_or_default()))
    }
}
