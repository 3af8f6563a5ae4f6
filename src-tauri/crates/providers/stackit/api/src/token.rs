//! The key flow: a signed assertion buys an access token, and a new one buys the next.

use std::time::Duration;

use http::{Request, header};
use keelyard_model::{Error, ErrorCode, Result, Secret};
use keelyard_provider_kit::Transport;
use serde::Deserialize;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::account::{Account, KEY};
use crate::key::Key;
use crate::refusal::{Refusal, reason};

const PUBLIC_ENDPOINT: &str = "https://service-account.api.stackit.cloud/token";
const MARGIN: Duration = Duration::from_secs(60);
const SHORTEST_KNOWN_LIFE: u32 = 600;

/// The token, with the time to renew it.
#[derive(Default)]
pub struct Session(Mutex<Option<(Secret, Instant)>>);

#[derive(Deserialize)]
struct Grant {
    access_token: Secret,
    expires_in: Option<u32>,
}

impl Session {
    /// Never gives `rejected` again.
    pub async fn token(
        &self,
        transport: &dyn Transport,
        account: &Account,
        rejected: Option<&Secret>,
    ) -> Result<Secret> {
        let mut held = self.0.lock().await;
        if let Some((token, renew_at)) = &*held
            && Instant::now() < *renew_at
            && rejected.is_none_or(|rejected| rejected.expose() != token.expose())
        {
            return Ok(token.clone());
        }
        let key = Key::of(account)?;
        let fixed = account.endpoint.as_ref().map(|endpoint| format!("{endpoint}/token"));
        let first = fixed.clone().or_else(|| key.token_endpoint()).unwrap_or_else(|| PUBLIC_ENDPOINT.into());
        let grant = match ask(transport, &key, &first).await {
            // Keys are reported that name an endpoint which does not know them.
            Err(error)
                if error.code == ErrorCode::Unauthorized && fixed.is_none() && first != PUBLIC_ENDPOINT =>
            {
                ask(transport, &key, PUBLIC_ENDPOINT).await?
            }
            grant => grant?,
        };
        let life = Duration::from_secs(grant.expires_in.unwrap_or(SHORTEST_KNOWN_LIFE).into());
        *held = Some((grant.access_token.clone(), Instant::now() + life - MARGIN.min(life / 2)));
        Ok(grant.access_token)
    }
}

async fn ask(transport: &dyn Transport, key: &Key, endpoint: &str) -> Result<Grant> {
    let assertion = key.assertion()?;
    let form = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer")
        .append_pair("assertion", assertion.expose())
        .finish();
    let request = Request::post(endpoint).header(header::CONTENT_TYPE, "application/x-www-form-urlencoded");
    let reply = transport.send(request.body(form.into_bytes()).map_err(Error::internal)?).await?;
    if reply.status().is_success() {
        return serde_json::from_slice(reply.body()).map_err(|_| crate::client::unexpected());
    }
    let said = reason(&String::from_utf8_lossy(reply.body()).replace(assertion.expose(), "[assertion]"));
    let error = Refusal::new("sign in", reply.status().as_u16(), &said, None).error;
    if error.is_transient() {
        return Err(error);
    }
    let action =
        "Check that the key is still active, that the private key is its own, and this computer's clock.";
    Err(Error::new(
        ErrorCode::Unauthorized,
        format!("STACKIT rejected the service account's key: {said}."),
        action,
    )
    .at(KEY))
}
