//! Whether a route leads to a machine, and is let in there.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keelyard_model::{Error, ErrorCode, Result};
use keelyard_ssh::{Hop, HostKey, Identity, Route};
use sha2::{Digest, Sha256};
use tokio::time::Instant;

use super::{Machine, State};

/// Public lines, as in a `.pub` file.
#[derive(Clone, Debug)]
pub struct Keys {
    pub host: String,
    pub staged: Option<String>,
    /// Those of root.
    pub authorized: Vec<String>,
}

impl Keys {
    /// A valid line, for a key that nobody has.
    pub fn invent(serial: usize) -> String {
        let blob = [b"\0\0\0\x0bssh-ed25519\0\0\0\x20", &Sha256::digest(serial.to_string())[..]].concat();
        format!("ssh-ed25519 {}", STANDARD.encode(blob))
    }

    /// OpenSSH's private format holds the public key as it is, so no arithmetic is needed.
    pub fn is_pair(private: &str, public: &str) -> bool {
        let body: String = private.lines().filter(|line| !line.starts_with("-----")).collect();
        let public = STANDARD.decode(public.split(' ').nth(1).unwrap()).unwrap();
        STANDARD.decode(body).is_ok_and(|private| private.windows(public.len()).any(|part| part == public))
    }

    pub(crate) fn admit(&self, hop: &Hop) -> Result<()> {
        if !hop.trusted.contains(&HostKey::parse(&self.host)?) {
            return Err(untrusted());
        }
        let is_authorized = match &hop.identity {
            Identity::Key { private_key, .. } => {
                self.authorized.iter().any(|public| Self::is_pair(private_key.expose(), public))
            }
            Identity::Agent => false,
        };
        if hop.user != "root" || !is_authorized {
            return Err(Error::new(ErrorCode::Unauthorized, "The key was refused.", "Use another."));
        }
        Ok(())
    }
}

fn untrusted() -> Error {
    Error::new(ErrorCode::Untrusted, "Its host key has changed.", "Find out why.")
}

impl State {
    /// The key of the machine at the route's end.
    pub(super) fn log_in(&self, route: &Route) -> Result<String> {
        let mut from = None;
        for jump in &route.jumps {
            from = Some(self.hop(from.as_deref(), jump)?);
        }
        self.hop(from.as_deref(), &route.target)
    }

    fn hop(&self, from: Option<&str>, hop: &Hop) -> Result<String> {
        let listens = |machine: &Machine| !machine.is_off && machine.booted_at <= Some(Instant::now());
        let mut ends = self.leads_to(from, &hop.host, hop.port).into_iter();
        let Some(key) = ends.find(|key| hop.port == 22 && self.machines.get(key).is_some_and(listens)) else {
            return Err(Error::new(
                ErrorCode::Unavailable,
                format!("{} does not answer.", hop.host),
                "Start it.",
            ));
        };
        let machine = &self.machines[&key];
        if machine.has_new_host_key {
            return Err(untrusted());
        }
        machine.keys.as_ref().map_or(Ok(()), |keys| keys.admit(hop))?;
        Ok(key)
    }
}
