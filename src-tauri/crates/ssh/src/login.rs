//! Proves who we are, with a key or through the agent.

use std::sync::Arc;
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};
use russh::client::{AuthResult, Handle};
use russh::keys::agent::AgentIdentity;
use russh::keys::agent::client::{AgentClient, AgentStream};
use russh::keys::{Algorithm, HashAlg, PrivateKeyWithHashAlg};
use russh::{AgentAuthError, MethodKind};
use tokio::time::timeout;

use crate::connect::{Gatekeeper, lost};
use crate::{Hop, Identity, key};

/// Long enough to touch a hardware token or to confirm the agent's prompt.
const LOGIN_DEADLINE: Duration = Duration::from_secs(45);
const AGENT_DEADLINE: Duration = Duration::from_secs(10);

type Agent = AgentClient<Box<dyn AgentStream + Send + Unpin>>;

pub(crate) async fn log_in(handle: &mut Handle<Gatekeeper>, hop: &Hop) -> Result<()> {
    let attempt = async {
        let Identity::Key { private_key, passphrase } = &hop.identity else {
            return with_agent(handle, hop).await;
        };
        let key = key::open(private_key, passphrase.as_ref()).await?;
        let offered = format!("the key {}", key.fingerprint(HashAlg::Sha256));
        let hash = signature_hash(handle, key.algorithm()).await;
        match handle.authenticate_publickey(&hop.user, PrivateKeyWithHashAlg::new(Arc::new(key), hash)).await
        {
            Ok(AuthResult::Success) => Ok(()),
            Ok(answer) if !was_cut_off(&answer) => Err(rejected(hop, &offered, &answer)),
            _ => Err(lost(&hop.place())),
        }
    };
    timeout(LOGIN_DEADLINE, attempt).await.unwrap_or_else(|_| {
        let message =
            format!("Logging in to {} took over {} seconds.", hop.place(), LOGIN_DEADLINE.as_secs());
        Err(Error::new(
            ErrorCode::TimedOut,
            message,
            "Check the machine's load, and any prompt of your agent.",
        ))
    })
}

async fn with_agent(handle: &mut Handle<Gatekeeper>, hop: &Hop) -> Result<()> {
    let (mut agent, identities) = open_agent().await?;
    let mut failure = lost(&hop.place());
    for (tried, identity) in identities.into_iter().enumerate() {
        let outcome = match identity {
            AgentIdentity::PublicKey { key, .. } => {
                let hash = signature_hash(handle, key.algorithm()).await;
                handle.authenticate_publickey_with(&hop.user, key, hash, &mut agent).await
            }
            AgentIdentity::Certificate { certificate, .. } => {
                let hash = signature_hash(handle, certificate.algorithm()).await;
                handle.authenticate_certificate_with(&hop.user, certificate, hash, &mut agent).await
            }
        };
        match outcome {
            Ok(AuthResult::Success) => return Ok(()),
            Ok(answer) if !was_cut_off(&answer) => {
                failure = rejected(hop, "any of the agent's keys", &answer)
            }
            Err(AgentAuthError::Key(_)) => {
                failure = agent_fault("The SSH agent refused to sign.", "Unlock it or confirm its prompt");
            }
            _ if tried == 0 => break,
            _ => {
                let message = format!("{} hung up after {} of the agent's keys.", hop.place(), tried + 1);
                return Err(agent_fault(&message, "Check the user name, keep fewer keys in the agent"));
            }
        }
    }
    Err(failure)
}

/// RSA signs with SHA-2 even where the server does not say that it may.
async fn signature_hash(handle: &Handle<Gatekeeper>, algorithm: Algorithm) -> Option<HashAlg> {
    if !algorithm.is_rsa() {
        return None;
    }
    Some(handle.best_supported_rsa_hash().await.ok().flatten().flatten().unwrap_or(HashAlg::Sha256))
}

/// russh reports a closed connection as a rejection that leaves no method to try.
fn was_cut_off(answer: &AuthResult) -> bool {
    matches!(answer, AuthResult::Failure { remaining_methods, .. } if remaining_methods.is_empty())
}

fn rejected(hop: &Hop, offered: &str, answer: &AuthResult) -> Error {
    let (place, user) = (hop.place(), &hop.user);
    let (message, action) = match answer {
        AuthResult::Failure { partial_success: true, .. } => (
            format!("{place} wants a second factor from {user}, which Keelyard cannot give."),
            "Use a user who may log in with a key alone.",
        ),
        AuthResult::Failure { remaining_methods, .. }
            if !remaining_methods.contains(&MethodKind::PublicKey) =>
        {
            (
                format!("{place} does not allow logging in with a key."),
                "Set PubkeyAuthentication in its sshd_config.",
            )
        }
        _ => (
            format!("{place} did not accept {offered} for the user {user}."),
            "Check the user name, and that the public key is in that user's ~/.ssh/authorized_keys.",
        ),
    };
    Error::new(ErrorCode::Unauthorized, message, action)
}

pub(crate) async fn open_agent() -> Result<(Agent, Vec<AgentIdentity>)> {
    let ask = async {
        let mut agent = connect_agent().await?;
        let identities = agent.request_identities().await?;
        Ok::<_, russh::keys::Error>((agent, identities))
    };
    match timeout(AGENT_DEADLINE, ask).await {
        Ok(Ok((_, identities))) if identities.is_empty() => {
            Err(agent_fault("The SSH agent holds no key.", "Add one with ssh-add"))
        }
        Ok(Ok(opened)) => Ok(opened),
        _ => Err(agent_fault(
            "No SSH agent answers.",
            "Start one, with SSH_AUTH_SOCK set where Keelyard starts",
        )),
    }
}

#[cfg(unix)]
async fn connect_agent() -> Result<Agent, russh::keys::Error> {
    Ok(AgentClient::connect_env().await?.dynamic())
}

#[cfg(windows)]
async fn connect_agent() -> Result<Agent, russh::keys::Error> {
    let pipe = std::env::var_os("SSH_AUTH_SOCK").unwrap_or_else(|| r"\\.\pipe\openssh-ssh-agent".into());
    match AgentClient::connect_named_pipe(pipe).await {
        Ok(agent) => Ok(agent.dynamic()),
        Err(_) => Ok(AgentClient::connect_pageant().await?.dynamic()),
    }
}

fn agent_fault(message: &str, remedy: &str) -> Error {
    Error::new(ErrorCode::Unauthorized, message, format!("{remedy}, or give the account a private key."))
}
