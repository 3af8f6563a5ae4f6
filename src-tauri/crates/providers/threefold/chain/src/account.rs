//! An account's fields: its secret, and the network that it is on.

use std::sync::Arc;

use keelyard_model::{Control, Error, Field, Result};
use keelyard_operations::AccountFields;
use keelyard_provider_kit::account::{safe_url, value};
use keelyard_provider_kit::form::{choice, field};
use serde_json::Value;
use url::Url;

use crate::{Identity, KeyType, mnemonic};

pub const MNEMONIC: &str = "mnemonic";
pub const KEY_TYPE: &str = "keyType";
pub const NETWORK: &str = "network";
pub const CHAIN: &str = "chain";
pub const RELAY: &str = "relay";
pub const PROXY: &str = "proxy";
pub const KYC: &str = "kyc";
pub const HUB: &str = "hub";

const DEFAULT_HUB: &str = "https://hub.grid.tf";

#[derive(Clone)]
pub struct Account {
    pub identity: Arc<Identity>,
    pub network: Network,
    pub endpoints: Endpoints,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    Main,
    Test,
    Qa,
    Dev,
    Custom,
}

/// With no slash at their ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoints {
    pub chain: String,
    pub relay: String,
    pub proxy: String,
    pub kyc: String,
    pub hub: String,
}

impl Account {
    pub fn of(fields: Option<&AccountFields>) -> Result<Self> {
        let secret =
            value(fields, MNEMONIC).ok_or_else(|| mnemonic::refuse("The account has no mnemonic."))?;
        let key_type = chosen(fields, KEY_TYPE, KeyType::ALL, KeyType::name)?;
        let network = chosen(fields, NETWORK, Network::ALL, Network::name)?;
        let identity = Identity::parse(secret, key_type)?;
        Ok(Self { identity, network, endpoints: Endpoints::of(fields, network)? })
    }
}

/// The first is the default.
fn chosen<T: Copy, const N: usize>(
    fields: Option<&AccountFields>,
    key: &str,
    all: [T; N],
    name: fn(T) -> &'static str,
) -> Result<T> {
    let written = value(fields, key);
    all.into_iter().find(|it| written.is_none_or(|text| text.eq_ignore_ascii_case(name(*it)))).ok_or_else(
        || {
            let action = format!("Choose one of {}.", all.map(name).join(", "));
            Error::invalid(format!("The account's {key} is not one that Keelyard knows."), action).at(key)
        },
    )
}

impl Network {
    const ALL: [Self; 5] = [Self::Main, Self::Test, Self::Qa, Self::Dev, Self::Custom];

    pub fn name(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Test => "test",
            Self::Qa => "qa",
            Self::Dev => "dev",
            Self::Custom => "custom",
        }
    }

    pub fn dashboard(self) -> Option<String> {
        self.url("https", "dashboard", "")
    }

    fn url(self, scheme: &str, service: &str, path: &str) -> Option<String> {
        match self {
            Self::Main => Some(format!("{scheme}://{service}.grid.tf{path}")),
            Self::Custom => None,
            _ => Some(format!("{scheme}://{service}.{}.grid.tf{path}", self.name())),
        }
    }
}

impl Endpoints {
    fn of(fields: Option<&AccountFields>, network: Network) -> Result<Self> {
        let address = |key: &str, [secure, plain]: [&str; 2], default: Option<String>| {
            let refuse = |message: String| {
                Error::invalid(message, format!("Give a {secure}:// address with no login or query.")).at(key)
            };
            let Some(written) = value(fields, key) else {
                return default.ok_or_else(|| refuse(format!("A custom network needs its {key} address.")));
            };
            let url = safe_url(written, secure, plain)
                .ok_or_else(|| refuse(format!("The {key} address cannot be used.")))?;
            Ok(url.as_str().trim_end_matches('/').to_owned())
        };
        let (socket, web) = (["wss", "ws"], ["https", "http"]);
        Ok(Self {
            chain: address(CHAIN, socket, network.url("wss", "tfchain", "/ws"))?,
            relay: address(RELAY, socket, network.url("wss", "relay", ""))?,
            proxy: address(PROXY, web, network.url("https", "gridproxy", ""))?,
            kyc: address(KYC, web, network.url("https", "kyc", ""))?,
            hub: address(HUB, web, Some(DEFAULT_HUB.into()))?,
        })
    }

    /// As a twin names it: with no scheme or port.
    pub fn relay_host(&self) -> String {
        Url::parse(&self.relay).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default()
    }
}

pub fn fields() -> Vec<Field> {
    let secret = "The words from the ThreeFold Dashboard, or a seed in hex. It can spend the account's TFT.";
    let key_types = KeyType::ALL.map(|it| choice(it.name(), it.name(), None)).into();
    let labels = ["Mainnet", "Testnet", "QAnet", "Devnet", "Custom"];
    let networks =
        Network::ALL.iter().zip(labels).map(|(it, label)| choice(it.name(), label, None)).collect();
    let address = |key, label, help, example: &str| {
        field(key, label, help, Value::Null, Control::Text { placeholder: Some(example.into()) })
    };
    let replaces = "Replaces the network's own. A custom network needs it.";
    vec![
        Field { required: true, ..field(MNEMONIC, "Mnemonic", secret, Value::Null, Control::Secret) },
        field(NETWORK, "Network", "Where the twin is.", "main", Control::Choice { choices: networks }),
        field(
            KEY_TYPE,
            "Key type",
            "The same words give another account with each type. The Dashboard's default is sr25519.",
            "sr25519",
            Control::Choice { choices: key_types },
        ),
        address(CHAIN, "Chain address", replaces, "wss://tfchain.grid.tf/ws"),
        address(RELAY, "Relay address", replaces, "wss://relay.grid.tf"),
        address(PROXY, "Grid proxy address", replaces, "https://gridproxy.grid.tf"),
        address(KYC, "KYC address", replaces, "https://kyc.grid.tf"),
        address(HUB, "Hub address", "Where the default flist comes from.", DEFAULT_HUB),
    ]
}
