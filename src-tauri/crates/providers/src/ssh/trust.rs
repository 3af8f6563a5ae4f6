//! Which host keys are believed: those in `known_hosts` if it has any for the host, else the pinned ones.

use keelyard_model::{Error, ErrorCode, Question, Result, text};
use keelyard_operations::Subject;
use keelyard_ssh::{Address, Hop, HostKey, KnownHosts, Route, learn_host_key};

use super::account::Account;
use super::record::Record;
use super::spec::{is_same_machine, place};

pub struct Trust {
    pub record: Record,
    known_hosts: KnownHosts,
    account: Account,
}

/// The key that a host showed.
pub struct Sighting {
    pub host: Address,
    pub key: HostKey,
    has_authority: bool,
}

impl Trust {
    pub async fn load(subject: &Subject) -> Result<Self> {
        let fields = subject.account.as_ref().ok_or_else(|| Error::internal("the cluster has no account"))?;
        Ok(Self {
            record: Record::read(subject).await?,
            known_hosts: tokio::task::spawn_blocking(KnownHosts::load).await.map_err(Error::internal)??,
            account: Account::of(fields),
        })
    }

    /// Whether a key is expected of the host, so that any other is a changed one and never asked about.
    pub fn knows(&self, host: &Address) -> bool {
        !self.record.pinned(host).is_empty()
            || !self.known_hosts.lookup(&host.host, host.port).keys.is_empty()
    }

    pub fn route(&self, host: &Address, jump: Option<&Address>) -> Route {
        let jump = jump.filter(|jump| !is_same_machine(jump, host));
        Route {
            jumps: jump.map(|jump| self.hop(jump, None)).into_iter().collect(),
            target: self.hop(host, jump),
            sudo_password: self.account.sudo_password.clone(),
        }
    }

    pub async fn sight(&self, host: &Address, jump: Option<&Address>) -> Result<Sighting> {
        let known = self.known_hosts.lookup(&host.host, host.port);
        let key = learn_host_key(&self.route(host, jump).jumps, &host.host, host.port, &known.keys).await?;
        if known.revoked.contains(&key) {
            let message = format!("The host key of {}, {key}, is revoked in known_hosts.", place(host));
            return Err(Error::new(ErrorCode::Untrusted, message, "Give the machine a new host key."));
        }
        Ok(Sighting { host: host.clone(), key, has_authority: known.has_authority })
    }

    fn hop(&self, host: &Address, jump: Option<&Address>) -> Hop {
        let known = self.known_hosts.lookup(&host.host, host.port);
        let mut trusted = if known.keys.is_empty() { self.record.pinned(host) } else { known.keys };
        trusted.retain(|key| !known.revoked.contains(key));
        let cause = if trusted.is_empty() {
            "Its approved key is revoked in known_hosts. If it has a new one"
        } else {
            "Someone may be posing as the machine. If it was reinstalled"
        };
        let name = text::shell_quote(&KnownHosts::name(&host.host, host.port));
        let forget = known.files.iter().map(|file| {
            format!("`ssh-keygen -R {name} -f {}`, then ", text::shell_quote(&file.to_string_lossy()))
        });
        let way_out = format!(
            "{cause}, run {}`{}`, and accept the key once its fingerprint matches the one on the machine's \
             console. Keelyard follows known_hosts, so then try again.",
            forget.collect::<String>(),
            self.ssh_command(host, jump),
        );
        Hop {
            host: host.host.clone(),
            port: host.port,
            user: self.user(host),
            identity: self.account.identity.clone(),
            trusted,
            if_untrusted: Some(way_out),
        }
    }

    fn user(&self, host: &Address) -> String {
        host.user.as_ref().unwrap_or(&self.account.user).clone()
    }

    fn ssh_command(&self, host: &Address, jump: Option<&Address>) -> String {
        let through = jump.map(|jump| Address { user: Some(self.user(jump)), ..jump.clone() });
        let through = through.map(|jump| format!(" -J {}", text::shell_quote(&jump.to_string())));
        let user = text::shell_quote(&self.user(host));
        format!("ssh{} -p {} -l {user} {}", through.unwrap_or_default(), host.port, host.host)
    }
}

pub fn question(sightings: &[Sighting]) -> Question {
    let (these, agree) = match sightings {
        [_] => ("this machine".to_owned(), "Trust this key"),
        _ => (format!("these {} machines", sightings.len()), "Trust these keys"),
    };
    let mut lines = vec![format!("Keelyard has not seen {these} before:")];
    lines.extend(sightings.iter().map(|seen| format!("{}  {}", place(&seen.host), seen.key)));
    lines.push(
        "Compare each fingerprint with what `ssh-keygen -lf` prints for the machine's own \
         /etc/ssh/ssh_host_*_key.pub."
            .into(),
    );
    if sightings.iter().any(|seen| seen.has_authority) {
        lines.push(
            "known_hosts has a @cert-authority line, but Keelyard does not check host certificates.".into(),
        );
    }
    Question { text: lines.join("\n"), agree: agree.into(), foreseen: false }
}
