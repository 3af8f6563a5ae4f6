//! A real ssh-agent.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::{Daemon, Scratch};

pub struct SshAgent {
    _daemon: Daemon,
    folder: Scratch,
}

impl SshAgent {
    /// Starts an agent that holds this private key, which must have no passphrase.
    pub fn start(private_key: &str) -> Self {
        let folder = Scratch::create();
        let mut command = Command::new("ssh-agent");
        command.args(["-D", "-a"]).arg(folder.path().join("socket"));
        let mut daemon = Daemon::start(&command, &folder.path().join("log"));
        let listening = daemon.wait_until(|daemon| daemon.output().contains("SSH_AUTH_SOCK").then_some(()));
        listening.unwrap_or_else(|error| panic!("{error}"));
        let agent = Self { _daemon: daemon, folder };
        agent.add(private_key);
        agent
    }

    pub fn add(&self, private_key: &str) {
        let mut command = Command::new("ssh-add");
        let mut child =
            command.args(["-q", "-"]).envs(self.env()).stdin(Stdio::piped()).spawn().expect("run ssh-add");
        child.stdin.take().expect("a pipe").write_all(private_key.as_bytes()).expect("send the key");
        assert!(child.wait().expect("wait for ssh-add").success(), "ssh-add refused the key");
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("socket")
    }

    pub fn env(&self) -> Vec<(String, String)> {
        vec![("SSH_AUTH_SOCK".to_owned(), self.socket().display().to_string())]
    }
}
