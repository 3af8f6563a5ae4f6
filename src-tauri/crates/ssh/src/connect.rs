//! From an address to an encrypted connection whose host key has been seen.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result, text};
use russh::client::{self, Config, Handle};
use russh::keys::{Algorithm, PublicKeyOrCertificate};
use russh::{ChannelOpenFailure, Preferred};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::address::place;
use crate::{Hop, HostKey, login};

const CONNECT_DEADLINE: Duration = Duration::from_secs(15);
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(10);
const MISSED_KEEPALIVES: u32 = 3;
/// sshd drops connections at random once ten have not logged in yet, and a jump host gets them all.
const LOGINS_AT_ONCE: usize = 6;
const CHECK_MACHINE: &str =
    "Check the address and port, that the machine is on, and that no firewall blocks SSH.";

/// A logged-in connection. It keeps the jump hosts under it open, and closes when dropped.
pub(crate) struct Link {
    pub handle: Handle<Gatekeeper>,
    pub place: String,
    _through: Option<Box<Link>>,
}

pub(crate) struct Gatekeeper {
    trusted: Vec<HostKey>,
    refused: Arc<OnceLock<HostKey>>,
}

impl client::Handler for Gatekeeper {
    type Error = russh::Error;

    async fn check_server_key(&mut self, shown: &PublicKeyOrCertificate) -> Result<bool, russh::Error> {
        let PublicKeyOrCertificate::PublicKey { key, .. } = shown else { return Ok(false) };
        let key = HostKey(key.key_data().clone());
        let is_trusted = self.trusted.contains(&key);
        if !is_trusted {
            _ = self.refused.set(key);
        }
        Ok(is_trusted)
    }
}

enum Greeting {
    Trusted(Handle<Gatekeeper>),
    Refused(HostKey),
}

/// The key that a host proves to hold, of a type in `known` if it has one. The jump hosts are checked and
/// logged in to; the host itself is told no user name and offered no credential.
pub async fn learn_host_key(jumps: &[Hop], host: &str, port: u16, known: &[HostKey]) -> Result<HostKey> {
    let through = open_jumps(jumps).await?;
    match greet(through.as_ref(), host, port, config(known), Vec::new()).await? {
        Greeting::Refused(key) => Ok(key),
        Greeting::Trusted(_) => Err(Error::internal("a host key was accepted although none is trusted")),
    }
}

pub(crate) async fn open_jumps(jumps: &[Hop]) -> Result<Option<Link>> {
    let mut through = None;
    for jump in jumps {
        through = Some(open(through, jump).await?);
    }
    Ok(through)
}

pub(crate) async fn open(through: Option<Link>, hop: &Hop) -> Result<Link> {
    let queue = login_queue(hop);
    let _turn = queue.acquire().await;
    match greet(through.as_ref(), &hop.host, hop.port, config(&hop.trusted), hop.trusted.clone()).await? {
        Greeting::Refused(shown) => Err(refusal(hop, &shown)),
        Greeting::Trusted(mut handle) => {
            login::log_in(&mut handle, hop).await?;
            Ok(Link { handle, place: hop.place(), _through: through.map(Box::new) })
        }
    }
}

fn login_queue(hop: &Hop) -> Arc<Semaphore> {
    static QUEUES: Mutex<BTreeMap<String, Arc<Semaphore>>> = Mutex::new(BTreeMap::new());
    let mut queues = QUEUES.lock().unwrap_or_else(PoisonError::into_inner);
    queues.retain(|_, queue| Arc::strong_count(queue) > 1);
    queues.entry(hop.place()).or_insert_with(|| Arc::new(Semaphore::new(LOGINS_AT_ONCE))).clone()
}

fn refusal(hop: &Hop, shown: &HostKey) -> Error {
    let place = hop.place();
    let message = if hop.trusted.is_empty() {
        format!("The host key of {place}, {shown}, is not trusted, so Keelyard did not log in.")
    } else {
        let expected = hop.trusted.iter().map(HostKey::to_string).collect::<Vec<_>>().join(" or ");
        format!(
            "The host key of {place} has changed, so Keelyard did not log in. \
             It expected {expected}, and was shown {shown}."
        )
    };
    let otherwise = "Someone may be posing as the machine. If it was reinstalled, replace it.";
    Error::new(ErrorCode::Untrusted, message, hop.if_untrusted.as_deref().unwrap_or(otherwise))
}

fn config(known: &[HostKey]) -> Config {
    let is_known = |offered: &Algorithm| {
        known.iter().map(|key| key.0.algorithm()).any(|own| match own {
            Algorithm::Rsa { .. } => matches!(offered, Algorithm::Rsa { .. }),
            _ => own == *offered,
        })
    };
    let mut algorithms = Preferred::DEFAULT.key.into_owned();
    // RSA without a named hash signs with SHA-1.
    algorithms.retain(|algorithm| *algorithm != Algorithm::Rsa { hash: None });
    algorithms.sort_by_key(|algorithm| !is_known(algorithm));
    Config {
        preferred: Preferred { key: algorithms.into(), ..Preferred::DEFAULT },
        keepalive_interval: Some(KEEPALIVE_INTERVAL),
        keepalive_max: MISSED_KEEPALIVES as usize,
        inactivity_timeout: Some(KEEPALIVE_INTERVAL * (MISSED_KEEPALIVES + 3)),
        ..Config::default()
    }
}

async fn greet(
    through: Option<&Link>,
    host: &str,
    port: u16,
    config: Config,
    trusted: Vec<HostKey>,
) -> Result<Greeting> {
    let place = place(host, port);
    let refused = Arc::new(OnceLock::new());
    let (config, gatekeeper) = (Arc::new(config), Gatekeeper { trusted, refused: refused.clone() });
    let attempt = async {
        let outcome = if let Some(jump) = through {
            let opened = jump.handle.channel_open_direct_tcpip(host, port.into(), "127.0.0.1", 0).await;
            let channel = opened.map_err(|cause| not_forwarded(&jump.place, &place, &cause))?;
            client::connect_stream(config, channel.into_stream(), gatekeeper).await
        } else {
            let socket = TcpStream::connect((host, port)).await.map_err(|cause| {
                let message = format!("Could not reach {place}: {cause}.");
                Error::new(ErrorCode::Unavailable, message, CHECK_MACHINE)
            })?;
            _ = socket.set_nodelay(true);
            client::connect_stream(config, socket, gatekeeper).await
        };
        match (outcome, refused.get()) {
            (_, Some(key)) => Ok(Greeting::Refused(key.clone())),
            (Ok(handle), None) => Ok(Greeting::Trusted(handle)),
            (Err(cause), None) => Err(handshake_failed(&place, &cause)),
        }
    };
    timeout(CONNECT_DEADLINE, attempt).await.unwrap_or_else(|_| {
        let message =
            format!("{place} did not answer over SSH within {} seconds.", CONNECT_DEADLINE.as_secs());
        Err(Error::new(ErrorCode::TimedOut, message, CHECK_MACHINE))
    })
}

fn not_forwarded(jump: &str, place: &str, cause: &russh::Error) -> Error {
    match cause {
        russh::Error::ChannelOpenFailure(ChannelOpenFailure::AdministrativelyProhibited) => Error::new(
            ErrorCode::Forbidden,
            format!("The jump host {jump} does not allow connections to {place}."),
            "Check AllowTcpForwarding and PermitOpen in its sshd_config, and the key's options.",
        ),
        russh::Error::ChannelOpenFailure(_) => {
            let message = format!("The jump host {jump} could not reach {place}.");
            Error::new(ErrorCode::Unavailable, message, CHECK_MACHINE)
        }
        _ => lost(jump),
    }
}

fn handshake_failed(place: &str, cause: &russh::Error) -> Error {
    match cause {
        russh::Error::NoCommonAlgo { theirs, .. } => Error::invalid(
            format!(
                "{place} offers only SSH algorithms that Keelyard does not use: {}.",
                gist(&theirs.join(", "))
            ),
            "Update its SSH server, or give it an Ed25519 host key.",
        ),
        _ => Error::new(
            ErrorCode::Unavailable,
            format!("{place} did not complete an SSH handshake: {}.", gist(&cause.to_string())),
            "Check that this is its SSH port, and that the machine has finished starting.",
        ),
    }
}

pub(crate) fn lost(place: &str) -> Error {
    let message = format!("The SSH connection to {place} was lost.");
    Error::new(ErrorCode::Unavailable, message, "Check the machine and the network, then try again.")
}

/// The end of what a machine said, fit for a message.
pub(crate) fn gist(said: &str) -> String {
    let line = text::one_line(said.trim().trim_end_matches('.'));
    let surplus = line.chars().count().saturating_sub(400);
    line.chars().skip(surplus).collect()
}
