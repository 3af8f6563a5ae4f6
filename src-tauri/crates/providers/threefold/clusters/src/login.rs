//! The cluster's token and SSH key, and the way into its machines and its API.

use std::time::Duration;

use keelyard_k3s::{AdminKeys, ApiAddress, LoginKey};
use keelyard_model::{Error, ErrorCode, Result, Role, Secret, TerminalSize};
use keelyard_operations::{Subject, Terminal, spec_secret_name};
use keelyard_provider_kit::settings::quoted;
use keelyard_provider_kit::vault;
use keelyard_ssh::{Hop, HostKey, Output, Route};
use serde::{Deserialize, Serialize};

use crate::ledger::{Ledger, Member};
use crate::{Links, settings};

const SSH_KEY: LoginKey = LoginKey("threefold/ssh-key");
const ACCESS: &str = "threefold/access";
const SSH_PORT: u16 = 22;
const DEADLINE: Duration = Duration::from_secs(30);
const MAX_OUTPUT: usize = 1 << 20;
const READ_KUBECONFIG: &str = "cat /etc/rancher/k3s/k3s.yaml";
/// Every k3s certificate has this name. Whether it has an address depends on the order of the interfaces.
const SERVER_NAME: &str = "kubernetes";

pub async fn token(subject: &Subject) -> Result<Option<Secret>> {
    let stored = subject.vault.secret(&spec_secret_name(settings::TOKEN)).await?;
    Ok(stored.filter(|token| !token.expose().is_empty()))
}

pub async fn token_or_new(subject: &Subject) -> Result<Secret> {
    if let Some(token) = token(subject).await? {
        return Ok(token);
    }
    let token = keelyard_zos::random_token()?;
    subject.vault.store_secret(&spec_secret_name(settings::TOKEN), token.clone()).await?;
    Ok(token)
}

/// The first call makes it.
pub async fn public_key(subject: &Subject) -> Result<String> {
    SSH_KEY.public(subject).await
}

/// What the master gave, and where it answered.
#[derive(Serialize, Deserialize)]
pub struct Access {
    contract: Option<u64>,
    pub host: String,
    keys: AdminKeys,
}

impl Access {
    /// `None` unless it is from the master that the ledger has now.
    pub async fn load(subject: &Subject, ledger: &Ledger) -> Result<Option<Self>> {
        let stored: Option<Self> = vault::load(subject, ACCESS).await?;
        Ok(stored.filter(|access| ledger.master().is_some_and(|it| it.deal.contract == access.contract)))
    }

    pub async fn save(&self, subject: &Subject) -> Result<()> {
        vault::save(subject, ACCESS, self).await
    }

    pub fn kubeconfig(&self, name: &str) -> Secret {
        self.keys.kubeconfig(name, &ApiAddress::of_server(&self.host), Some(SERVER_NAME))
    }
}

pub struct Login<'a> {
    pub links: &'a Links,
    pub subject: &'a Subject,
    pub ledger: Ledger,
}

impl Login<'_> {
    pub async fn read_access(&self) -> Result<Access> {
        let master = self.master()?;
        let (route, output) = self.run(master, READ_KUBECONFIG).await?;
        let keys = AdminKeys::parse(&String::from_utf8_lossy(&output.stdout)).ok_or_else(|| {
            let message = format!("k3s has written no usable kubeconfig on {}.", master.name);
            Error::new(ErrorCode::Unavailable, message, "Read the machine's log, and check the flist.")
        })?;
        Ok(Access { contract: master.deal.contract, host: route.target.host, keys })
    }

    /// The image runs its services under zinit, whose log is one ring buffer.
    pub async fn log(&self, machine: &str, lines: u32) -> Result<String> {
        let script = format!("zinit log --snapshot 2>&1 | tail -n {lines}");
        let (_, output) = self.run(self.member(machine)?, &script).await?;
        let log = String::from_utf8_lossy(&output.stdout).into_owned();
        // The token is in the machine's environment, so any service may print it.
        Ok(token(self.subject).await?.into_iter().fold(log, |log, it| log.replace(it.expose(), "(token)")))
    }

    pub async fn terminal(&self, machine: &str, size: TerminalSize) -> Result<Terminal> {
        let (route, _) = self.run(self.member(machine)?, "true").await?;
        self.links.shell.terminal(&route, size).await
    }

    fn member(&self, name: &str) -> Result<&Member> {
        self.ledger
            .member(name)
            .ok_or_else(|| missing(format!("The cluster has no machine {}.", quoted(name))))
    }

    /// A worker's private address could be a stranger's on this computer's own network, so one with no
    /// public IPv4 address is reached through the master.
    async fn run(&self, member: &Member, script: &str) -> Result<(Route, Output)> {
        if member.role == Role::ControlPlane || member.shape.public_ipv4 {
            return self.run_directly(member, script).await;
        }
        let private = member.addresses.private.clone().ok_or_else(|| no_address(member))?;
        let (to_master, _) = self.run_directly(self.master()?, "true").await?;
        self.run_at(member, vec![to_master.target], private, script).await
    }

    /// At the first of its addresses that lets us in. The error is that of the best.
    async fn run_directly(&self, member: &Member, script: &str) -> Result<(Route, Output)> {
        let mut addresses = member.addresses.clone();
        let has_tunnel = self.ledger.network.as_ref().is_some_and(|network| !network.is_ours)
            || self.ledger.mesh().is_some_and(|mesh| mesh.has_user_access());
        addresses.private.take_if(|_| member.shape.public_ipv4 || !has_tunnel || !member.deal.is_up);
        let mut failure = None;
        for host in addresses.ways_in() {
            match self.run_at(member, Vec::new(), host, script).await {
                Ok(ran) => return Ok(ran),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        Err(failure.unwrap_or_else(|| no_address(member)))
    }

    fn master(&self) -> Result<&Member> {
        self.ledger.master().ok_or_else(|| missing("The cluster has no master."))
    }

    /// The Grid does not tell host keys. The first with which our key is let in is kept.
    async fn run_at(
        &self,
        member: &Member,
        jumps: Vec<Hop>,
        host: String,
        script: &str,
    ) -> Result<(Route, Output)> {
        let entry = format!("threefold/host-key/{}/{}", member.deal.contract.unwrap_or(0), member.name);
        let kept = self.subject.vault.secret(&entry).await?;
        let key = match &kept {
            Some(kept) => HostKey::parse(kept.expose())?,
            None => self.links.host_keys.learn(&jumps, &host, SSH_PORT).await?,
        };
        let identity = SSH_KEY.identity(self.subject).await?.ok_or_else(|| {
            Error::conflict("The cluster's SSH key is not in the vault.", "Restore a newer backup.")
        })?;
        let target = Hop {
            host,
            port: SSH_PORT,
            user: "root".into(),
            identity,
            trusted: vec![key.clone()],
            if_untrusted: Some("Another machine may have its address. Refresh the cluster.".into()),
        };
        let route = Route { jumps, target, sudo_password: None };
        let output = self.links.shell.run(&route, script, &[], DEADLINE, MAX_OUTPUT).await?;
        if kept.is_none() {
            self.subject.vault.store_secret(&entry, Secret::new(key.to_openssh())).await?;
        }
        Ok((route, output))
    }
}

fn missing(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::NotFound, message, "Look at the cluster's machines, and apply its spec.")
}

fn no_address(member: &Member) -> Error {
    missing(format!("{} has no address yet.", member.name))
}
