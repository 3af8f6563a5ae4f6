//! A real Secret Service on a bus of its own, far from the developer's keychain.

use std::process::Command;
use std::sync::{Mutex, PoisonError};

use crate::process::{Daemon, Scratch, stdout_of};

const SERVICE: &str = "/org/freedesktop/secrets";
const LOGIN: &str = "/org/freedesktop/secrets/collection/login";

/// A private dbus-daemon with an unlocked gnome-keyring.
pub struct Keychain {
    keyring: Mutex<Option<Daemon>>,
    _bus: Daemon,
    address: String,
    folder: Scratch,
}

impl Keychain {
    pub fn start() -> Self {
        let folder = Scratch::create();
        let address = format!("unix:path={}/bus", folder.path().display());
        // No service folders: nothing can be started through this bus, not even a password prompt.
        let config = format!(
            r#"<busconfig><type>session</type><listen>{address}</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#
        );
        let mut command = Command::new("dbus-daemon");
        command.args(["--nofork", "--print-address", "--config-file"]).arg(folder.write("bus.conf", config));
        let mut bus = Daemon::start(&command, &folder.path().join("dbus.log"));
        bus.wait_until(|bus| bus.output().contains("guid=").then_some(()))
            .unwrap_or_else(|error| panic!("dbus-daemon: {error}"));
        let keychain = Self { keyring: Mutex::default(), _bus: bus, address, folder };
        keychain.unlock();
        keychain
    }

    /// The variables that point a program at this keychain.
    pub fn env(&self) -> Vec<(String, String)> {
        vec![("DBUS_SESSION_BUS_ADDRESS".into(), self.address.clone())]
    }

    /// Locks the keychain. A request to unlock it then ends as if the user had dismissed the prompt.
    pub fn lock(&self) {
        stdout_of(self.call(SERVICE, "Service.Lock").arg(format!("array:objpath:{LOGIN}")));
    }

    /// Unlocks the keychain by starting gnome-keyring afresh, as logging in does. Entries are kept.
    pub fn unlock(&self) {
        let mut running = self.keyring.lock().unwrap_or_else(PoisonError::into_inner);
        *running = None;
        let home = self.folder.path();
        let mut command = Command::new("gnome-keyring-daemon");
        command.args(["--foreground", "--unlock", "--components=secrets"]);
        command.envs(self.env()).env("HOME", home).env("XDG_RUNTIME_DIR", home);
        let password = self.folder.write("password", "test password");
        let mut keyring = Daemon::start_with_input(&command, &home.join("keyring.log"), password);
        let has_default = |_: &Daemon| {
            let reply = self.call(SERVICE, "Service.ReadAlias").arg("string:default").output().ok()?;
            String::from_utf8_lossy(&reply.stdout).contains(LOGIN).then_some(())
        };
        keyring.wait_until(has_default).unwrap_or_else(|error| panic!("gnome-keyring: {error}"));
        *running = Some(keyring);
    }

    /// Deletes every entry. The keychain must be unlocked.
    pub fn clear(&self) {
        for item in self.items() {
            stdout_of(&mut self.call(&item, "Item.Delete"));
        }
    }

    /// How many entries the keychain holds.
    pub fn entry_count(&self) -> usize {
        self.items().len()
    }

    fn items(&self) -> Vec<String> {
        let reply = stdout_of(self.call(SERVICE, "Service.SearchItems").arg("dict:string:string:"));
        reply.split('"').filter(|part| part.starts_with(SERVICE)).map(String::from).collect()
    }

    fn call(&self, object: &str, method: &str) -> Command {
        let mut command = Command::new("dbus-send");
        command.envs(self.env()).args([
            "--session",
            "--print-reply",
            "--dest=org.freedesktop.secrets",
            object,
        ]);
        command.arg(format!("org.freedesktop.Secret.{method}"));
        command
    }
}
