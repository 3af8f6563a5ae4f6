//! How to reach a machine, and as whom.

use keelyard_model::{Result, Secret};

use crate::{HostKey, address, key, login};

#[derive(Clone, Debug)]
pub enum Identity {
    Key { private_key: Secret, passphrase: Option<Secret> },
    Agent,
}

impl Identity {
    /// Proves that the key opens, or that the agent answers and holds a key. Asks no machine.
    /// A fault of the key has the field `privateKey` or `keyPassphrase`.
    pub async fn check(&self) -> Result<()> {
        match self {
            Self::Key { private_key, passphrase } => {
                key::open(private_key, passphrase.as_ref()).await.map(drop)
            }
            Self::Agent => login::open_agent().await.map(drop),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Hop {
    pub host: String,
    pub port: u16,
    pub user: String,
    pub identity: Identity,
    /// Any of these host keys is accepted, and nothing else.
    pub trusted: Vec<HostKey>,
    /// What to tell the user to do if the host shows another key. It depends on where `trusted` is from.
    pub if_untrusted: Option<String>,
}

impl Hop {
    pub(crate) fn place(&self) -> String {
        address::place(&self.host, self.port)
    }
}

#[derive(Clone, Debug)]
pub struct Route {
    /// The nearest first. They only pass bytes on, and see neither the key nor the scripts.
    pub jumps: Vec<Hop>,
    pub target: Hop,
    pub sudo_password: Option<Secret>,
}
