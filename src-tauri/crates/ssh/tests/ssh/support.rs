use std::path::Path;
use std::process::Command;
use std::time::Duration;

use keelyard_model::{Error, Result, Secret};
use keelyard_ssh::{Hop, HostKey, Identity, Output, Route, Session};
use keelyard_testbed::{Machine, MachineOptions, Network};

pub const DEADLINE: Duration = Duration::from_secs(90);

pub struct Bed {
    pub machine: Machine,
    pub network: Network,
}

impl Bed {
    pub fn start() -> Option<Self> {
        let network = Network::start()?;
        Some(Self { machine: network.add(MachineOptions::default()), network })
    }

    pub fn route(&self, user: &str) -> Route {
        self.route_to(&self.machine, user)
    }

    pub fn route_to(&self, machine: &Machine, user: &str) -> Route {
        let target = Hop {
            host: machine.address().to_string(),
            port: 22,
            user: user.into(),
            identity: identity(self.network.client_key(), None),
            trusted: vec![host_key(machine)],
            if_untrusted: None,
        };
        Route { jumps: Vec::new(), target, sudo_password: None }
    }

    pub fn configure_sshd(&self, lines: &str) {
        self.machine.stdout(&format!("echo '{lines}' > /etc/ssh/sshd_config.d/test.conf"));
        self.machine.power_off();
        self.machine.power_on();
    }
}

pub fn host_key(machine: &Machine) -> HostKey {
    HostKey::parse(&machine.host_public_key()).unwrap()
}

pub fn identity(key: &str, passphrase: Option<&str>) -> Identity {
    Identity::Key { private_key: Secret::new(key), passphrase: passphrase.map(Secret::new) }
}

pub async fn run(route: &Route, script: &str, input: &[u8]) -> Result<Output> {
    Session::open(route).await?.run_as_root(script, input, DEADLINE, 16 << 20).await
}

pub async fn failure(route: &Route) -> Error {
    run(route, "true", b"").await.unwrap_err()
}

/// The standard output of a command on this computer.
pub fn shell(folder: &Path, script: &str) -> String {
    let output = Command::new("sh").args(["-ec", script]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn random_text(random: &mut fastrand::Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}
