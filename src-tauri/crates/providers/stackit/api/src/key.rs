//! A service account's key, and the assertions that it signs.

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{RSA_PKCS1_SHA512, RsaKeyPair};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use keelyard_model::{Error, ErrorCode, Result, Secret, Timestamp};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use serde::Deserialize;
use serde_json::json;

use crate::account::{Account, KEY, PRIVATE_KEY};

const ASSERTION_SECONDS: i64 = 3600;

pub struct Key {
    credentials: Credentials,
    pair: RsaKeyPair,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    credentials: Credentials,
    valid_until: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Credentials {
    kid: String,
    iss: String,
    sub: String,
    aud: String,
    private_key: Option<Secret>,
    token_endpoint: Option<String>,
}

impl Key {
    pub fn of(account: &Account) -> Result<Self> {
        let written = account.key.expose().trim_start_matches('\u{feff}').trim();
        let fault = |message: &str, action: &str| Error::invalid(message, action).at(KEY);
        if written.starts_with("-----BEGIN") {
            return Err(fault(
                "This is a private key, not the service account's key.",
                "Give the key's JSON file here.",
            ));
        }
        // The parser's own message may quote the key.
        let Document { credentials, valid_until } = serde_json::from_str(written).map_err(|_| {
            fault(
                "This is not a whole service account key.",
                "Give the JSON file that the STACKIT Portal offers, unchanged.",
            )
        })?;
        if let Some(end) =
            valid_until.and_then(|end| end.parse::<Timestamp>().ok()).filter(|end| *end < Timestamp::now())
        {
            let message = format!("The service account key expired on {}.", end.strftime("%Y-%m-%d"));
            return Err(Error::new(ErrorCode::Unauthorized, message, "Give the account a new key.").at(KEY));
        }
        let pair = match (&account.private_key, &credentials.private_key) {
            (Some(separate), _) => read_pair(separate).map_err(|error| error.at(PRIVATE_KEY))?,
            (None, Some(embedded)) => read_pair(embedded).map_err(|error| error.at(KEY))?,
            (None, None) => {
                let message = "This key has no private key in it, because you made the pair yourself.";
                return Err(Error::invalid(message, "Give your private key too.").at(PRIVATE_KEY));
            }
        };
        Ok(Self { credentials, pair })
    }

    /// The key's own, unless that would send an assertion to anyone but STACKIT.
    pub fn token_endpoint(&self) -> Option<String> {
        let url = url::Url::parse(self.credentials.token_endpoint.as_ref()?).ok()?;
        (url.scheme() == "https" && url.domain()?.ends_with(".stackit.cloud")).then(|| url.into())
    }

    /// A JWT, signed with RS512.
    pub fn assertion(&self) -> Result<Secret> {
        let Credentials { kid, iss, sub, aud, .. } = &self.credentials;
        let (now, id) = (Timestamp::now().as_second(), uuid::Uuid::new_v4().to_string());
        let header = json!({"alg": "RS512", "typ": "JWT", "kid": kid});
        let claims = json!({"iss": iss, "sub": sub, "aud": aud, "jti": id, "iat": now, "exp": now + ASSERTION_SECONDS});
        let signed = [header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let mut signature = vec![0; self.pair.public_modulus_len()];
        self.pair
            .sign(&RSA_PKCS1_SHA512, &SystemRandom::new(), signed.as_bytes(), &mut signature)
            .map_err(Error::internal)?;
        Ok(Secret::new(format!("{signed}.{}", URL_SAFE_NO_PAD.encode(signature))))
    }
}

impl Account {
    /// The key's JSON with its private key inside, as STACKIT's own programs read it.
    pub fn whole_key(&self) -> Result<Secret> {
        Key::of(self)?;
        let written = self.key.expose().trim_start_matches('\u{feff}').trim();
        let mut key: serde_json::Value =
            serde_json::from_str(written).map_err(|_| crate::client::unexpected())?;
        if let (Some(separate), Some(credentials)) =
            (&self.private_key, key.get_mut("credentials").and_then(|it| it.as_object_mut()))
        {
            credentials.insert("privateKey".into(), json!(tidied(separate).expose()));
        }
        Ok(Secret::new(key.to_string()))
    }
}

/// It may be indented, or have its line breaks written out as in JSON.
fn tidied(pem: &Secret) -> Secret {
    let unescaped = Secret::new(pem.expose().replace("\\r", "").replace("\\n", "\n"));
    let lines = unescaped.expose().trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim);
    Secret::new(lines.collect::<Vec<_>>().join("\n"))
}

/// PKCS#1 or PKCS#8.
fn read_pair(pem: &Secret) -> Result<RsaKeyPair> {
    let tidy = tidied(pem);
    let pair = match PrivateKeyDer::from_pem_slice(tidy.expose().as_bytes()) {
        Ok(PrivateKeyDer::Pkcs1(key)) => RsaKeyPair::from_der(key.secret_pkcs1_der()).ok(),
        Ok(PrivateKeyDer::Pkcs8(key)) => RsaKeyPair::from_pkcs8(key.secret_pkcs8_der()).ok(),
        _ => None,
    };
    pair.ok_or_else(|| {
        Error::invalid(
            "The private key cannot be read.",
            "Give a whole RSA key of 2,048 bits or more, in PEM, with no passphrase.",
        )
    })
}
