//! Calls the functions in `scripts/` on one machine.

use std::time::Duration;

use keelyard_model::{Error, Result, Role, Secret, TerminalSize, text};
use keelyard_operations::wait::not_yet;
use keelyard_operations::{Subject, Terminal};
use keelyard_ssh::{HostKey, Route};

use crate::Host;
use crate::admin::Admin;
use crate::links::Shell;
use crate::probe::Probe;
use crate::record::Tokens;
use crate::snapshots::MAX_SNAPSHOT_BYTES;

const COMMON: &str = include_str!("../scripts/common.sh");
const INSPECT: Script =
    Script { text: include_str!("../scripts/inspect.sh"), minutes: 1, max_output: 8 << 20 };
const BOOT: Script = Script { text: include_str!("../scripts/boot.sh"), minutes: 20, ..INSPECT };
const INSTALL: Script = Script { text: include_str!("../scripts/install.sh"), minutes: 32, ..INSPECT };
const SERVICE: Script = Script { text: include_str!("../scripts/service.sh"), minutes: 5, ..INSPECT };
const SNAPSHOTS: Script = Script { text: include_str!("../scripts/snapshots.sh"), minutes: 30, ..INSPECT };
const UNINSTALL: Script = Script { text: include_str!("../scripts/uninstall.sh"), minutes: 10, ..INSPECT };
const DOWNLOAD: Script = Script { minutes: 30, max_output: MAX_SNAPSHOT_BYTES, ..INSPECT };

const ERROR_LINES: usize = 15;
const LONGEST_LINE: usize = 400;

struct Script {
    text: &'static str,
    minutes: u64,
    max_output: usize,
}

pub struct Remote<'a> {
    pub shell: &'a dyn Shell,
    pub subject: &'a Subject,
    pub host: &'a Host,
    pub route: Route,
    /// Kept out of errors and logs.
    pub hidden: Vec<Tokens>,
}

impl Remote<'_> {
    pub fn name(&self) -> &str {
        &self.host.slot.name
    }

    pub async fn probe(&self) -> Result<Probe> {
        let output = self.call("inspect the machine", INSPECT, &["probe"], &[]).await?;
        Ok(Probe::parse(self.name(), &String::from_utf8_lossy(&output)))
    }

    pub async fn log(&self, lines: usize) -> Result<String> {
        let output = self.call("read the log", INSPECT, &["read_log", &lines.to_string()], &[]).await?;
        let shown = self.hide(&String::from_utf8_lossy(&output));
        Ok(shown.lines().map(|line| text::one_line(line) + "\n").collect())
    }

    /// Adds the end of k3s's log, if the machine gives it.
    pub async fn explain(&self, mut error: Error) -> Error {
        if let Some(log) = self.log(ERROR_LINES).await.ok().filter(|log| !log.is_empty()) {
            error.message = format!("{} Its k3s log ends:\n{}", error.message, tail(&log));
        }
        error
    }

    pub async fn admin(&self) -> Result<Admin> {
        let output = self.call("read the kubeconfig", INSPECT, &["read_admin"], &[]).await?;
        Admin::parse(&String::from_utf8_lossy(&output)).ok_or_else(|| {
            not_yet(format!("k3s has written no usable kubeconfig on {}.", self.name()), "Read its k3s log.")
        })
    }

    pub async fn await_boot(&self) -> Result<()> {
        self.run("wait for cloud-init", BOOT, &["await_boot"], &[]).await
    }

    pub async fn restart_machine(&self) -> Result<()> {
        self.run("start a reboot", BOOT, &["restart_machine"], &[]).await
    }

    pub async fn stage_host_key(&self) -> Result<HostKey> {
        let output = self.call("make a host key", BOOT, &["stage_host_key"], &[]).await?;
        HostKey::parse(&String::from_utf8_lossy(&output))
    }

    pub async fn activate_host_key(&self, key: &HostKey) -> Result<()> {
        self.run("replace the host key", BOOT, &["activate_host_key", &key.to_openssh()], &[]).await
    }

    pub async fn install(&self, url: &str, sha256: &str, afresh: bool) -> Result<()> {
        self.run("install k3s", INSTALL, &["install_k3s", url, sha256, &afresh.to_string()], &[]).await
    }

    pub async fn uninstall(&self, keep_volumes: bool) -> Result<()> {
        self.run("uninstall k3s", UNINSTALL, &["uninstall_k3s", &keep_volumes.to_string()], &[]).await
    }

    pub async fn configure(&self, generation: u32, config: &Secret) -> Result<()> {
        let config = config.expose().as_bytes();
        let words = ["configure", &generation.to_string(), &config.len().to_string()];
        self.run("configure k3s", SERVICE, &words, config).await
    }

    /// Returns before k3s is ready.
    pub async fn start(&self) -> Result<()> {
        self.run("start k3s", SERVICE, &["start"], &[]).await
    }

    pub async fn stop(&self) -> Result<()> {
        self.run("stop k3s", SERVICE, &["stop"], &[]).await
    }

    pub async fn suspend(&self) -> Result<()> {
        self.run("stop k3s", SERVICE, &["suspend_k3s"], &[]).await
    }

    pub async fn discard_certificates(&self) -> Result<()> {
        self.run("renew the certificates", SERVICE, &["discard_certificates"], &[]).await
    }

    /// Does nothing unless the machine is still in that boot.
    pub async fn reboot(&self, boot: &str) -> Result<()> {
        self.run("start a reboot", SERVICE, &["reboot_machine", boot], &[]).await
    }

    pub async fn retire(&self) -> Result<()> {
        self.run("keep k3s from restarting", SERVICE, &["retire"], &[]).await
    }

    pub async fn take_snapshot(&self, prefix: &str) -> Result<()> {
        self.run("take a snapshot", SNAPSHOTS, &["take_snapshot", prefix], &[]).await
    }

    pub async fn read_snapshot(&self, name: &str) -> Result<Vec<u8>> {
        self.call("read the snapshot", DOWNLOAD, &["read_snapshot", name], &[]).await
    }

    pub async fn write_snapshot(&self, name: &str, content: &[u8]) -> Result<()> {
        self.run(
            "store the snapshot",
            SNAPSHOTS,
            &["write_snapshot", name, &content.len().to_string()],
            content,
        )
        .await
    }

    pub async fn restore(&self, name: &str, generation: u32, foreign: bool, config: &Secret) -> Result<()> {
        let config = config.expose().as_bytes();
        let words = [
            "restore_snapshot",
            name,
            &generation.to_string(),
            &foreign.to_string(),
            &config.len().to_string(),
        ];
        self.run("restore the snapshot", SNAPSHOTS, &words, config).await
    }

    pub async fn terminal(&self, size: TerminalSize) -> Result<Terminal> {
        self.shell.terminal(&self.route, size).await
    }

    async fn run(&self, doing: &str, script: Script, words: &[&str], input: &[u8]) -> Result<()> {
        self.call(doing, script, words, input).await.map(drop)
    }

    /// `words` are a function and its own arguments. Only a script that fails gives a conflict.
    async fn call(&self, doing: &str, script: Script, words: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let unit = if self.host.slot.role == Role::ControlPlane { "k3s" } else { "k3s-agent" };
        let arguments = [&[self.subject.id.as_str(), self.name(), unit], &words[1..]].concat();
        let quoted: String =
            arguments.iter().map(|word| format!(" '{}'", word.replace('\'', r"'\''"))).collect();
        // A Windows checkout may have changed the line ends.
        let text = format!("{COMMON}\n{}\n{}{quoted}\n", script.text, words[0]).replace("\r\n", "\n");
        let deadline = Duration::from_secs(60 * script.minutes);
        let output = self.shell.run(&self.route, &text, input, deadline, script.max_output).await?;
        if output.code == 0 {
            return Ok(output.stdout);
        }
        Err(Error::conflict(
            format!(
                "Could not {doing} on {} ({}):\n{}",
                self.name(),
                self.host.address,
                tail(&self.hide(&output.stderr))
            ),
            "Mend that on the machine, then try again.",
        ))
    }

    fn hide(&self, text: &str) -> String {
        self.hidden.iter().fold(text.to_owned(), |text, tokens| tokens.hide_in(&text))
    }
}

fn tail(text: &str) -> String {
    let shorten = |line: &str| text::one_line(line).chars().take(LONGEST_LINE).collect::<String>();
    let mut lines: Vec<_> = text.lines().rev().take(ERROR_LINES).map(shorten).collect();
    lines.reverse();
    lines.join("\n")
}
