//! Does what the script's last line asks of a machine.

use std::time::Duration;

use async_trait::async_trait;
use keelyard_k3s::Shell;
use keelyard_model::{Error, Result, TerminalSize};
use keelyard_operations::Terminal;
use keelyard_ssh::{Output, Route};
use serde_json::json;

use super::mirror::checksum;
use super::{Etcd, Keys, Machine, Machines, PRIVATE_INTERFACE, State};
use crate::Effect;

#[async_trait]
impl Shell for Machines {
    async fn run(&self, route: &Route, script: &str, input: &[u8], _: Duration, _: usize) -> Result<Output> {
        let (route, script) = (route.clone(), script.to_owned());
        let input = String::from_utf8(input.into()).unwrap();
        let line = script.lines().last().unwrap().replace('\'', "");
        let reads = ["probe", "read_", "await_"].iter().any(|start| line.starts_with(start));
        self.spend(|delays| delays.login).await;
        if line.starts_with("install_k3s") {
            self.spend(|delays| delays.install).await;
        }
        self.call(if reads { Effect::Reads } else { Effect::Changes }, move |state| {
            let address = state.log_in(&route)?;
            let words: Vec<_> = line.split(' ').collect();
            state.scripts.push(script);
            state.calls.extend((!reads).then(|| format!("{} {}", words[0], words[2])));
            Ok(match state.run(&address, &words, &input) {
                Ok(stdout) => Output { code: 0, stdout: stdout.into(), stderr: String::new() },
                Err(stderr) => Output { code: 1, stdout: Vec::new(), stderr },
            })
        })
        .await
    }

    async fn terminal(&self, _: &Route, _: TerminalSize) -> Result<Terminal> {
        Err(Error::internal("these machines have no terminal"))
    }
}

impl State {
    fn run(&mut self, address: &str, words: &[&str], input: &str) -> Result<String, String> {
        let [function, cluster, node, unit, arguments @ ..] = words else { panic!("{words:?}") };
        let serial = self.next_serial();
        let machine = self.machines.get_mut(address).unwrap();
        let owner = Some((cluster.to_string(), node.to_string()));
        let is_ours = machine.owner == owner;
        let config = || serde_saphyr::from_str(input).unwrap();
        match (*function, arguments) {
            ("probe", []) => return Ok(probe(machine, cluster)),
            ("read_log", [_]) => {
                return Ok(format!("starting\n{}\n", machine.failure.as_deref().unwrap_or("ready")));
            }
            ("await_boot", []) => {}
            ("restart_machine", []) => self.reboot(address),
            ("stage_host_key", []) => {
                let keys = machine.keys.as_mut().unwrap();
                return Ok(format!("{}\n", keys.staged.get_or_insert_with(|| Keys::invent(serial))));
            }
            ("activate_host_key", [kind, key, ..]) => {
                let (keys, line) = (machine.keys.as_mut().unwrap(), format!("{kind} {key}"));
                if let Some(staged) = keys.staged.take_if(|staged| *staged == line) {
                    keys.host = staged;
                }
            }
            ("install_k3s", _) if machine.is_cut_off_from_internet => {
                return Err("curl: (7) Network is unreachable".into());
            }
            ("install_k3s", [url, sha256, afresh]) => {
                assert!(
                    machine.owner.as_ref().is_none_or(|(id, _)| id == cluster),
                    "installed over another cluster"
                );
                if !is_ours || *afresh == "true" {
                    (machine.owner, machine.generation) = (owner, 0);
                }
                assert_eq!(checksum(url), *sha256);
                machine.program = url.rsplit('/').nth(1).map(|version| version.replace("%2B", "+"));
                machine.is_server = *unit == "k3s";
            }
            ("uninstall_k3s" | "retire", _) if !is_ours => {}
            _ if !is_ours => return Err("The machine does not hold that node.".into()),
            ("uninstall_k3s", [keep]) => {
                let Machine { boots, fails_at, has_volumes, serial, .. } = *machine;
                let has_volumes = has_volumes && *keep == "true";
                *machine = Machine { boots, fails_at, has_volumes, ..Machine::bare(serial + 1000) };
            }
            ("retire", []) => (machine.program, machine.generation) = (None, 0),
            ("configure", [generation, _]) => {
                if machine.generation < generation.parse().unwrap() {
                    (machine.running, machine.etcd) = (None, None);
                }
                (machine.config, machine.generation) = (config(), generation.parse().unwrap());
            }
            ("start", []) => {
                machine.is_enabled = true;
                self.start(address);
            }
            ("stop", []) => machine.running = None,
            ("suspend_k3s", []) => (machine.running, machine.is_enabled) = (None, false),
            ("discard_certificates", []) => {
                (machine.running, machine.renewals) = (None, machine.renewals + 1)
            }
            ("reboot_machine", [boot]) if *boot != boot_id(machine) => {}
            ("reboot_machine", [_]) => self.reboot(address),
            ("read_admin", []) => {
                let ca = &self.etcds[machine.etcd.ok_or("no such file")?].ca;
                let user = json!({"client-certificate-data": format!("certificate-{}", machine.renewals), "client-key-data": format!("key-{ca}")});
                let cluster = json!({"server": "https://127.0.0.1:6443", "certificate-authority-data": ca});
                return Ok(format!(
                    "{ca}\n{}",
                    json!({"clusters": [{"cluster": cluster}], "users": [{"user": user}]})
                ));
            }
            ("take_snapshot", [prefix]) => {
                let content = json!(self.etcds[machine.etcd.unwrap()]).to_string();
                machine.snapshots.entry(format!("{prefix}-{node}")).or_insert(content);
            }
            ("read_snapshot", [name]) => return Ok(machine.snapshots[*name].clone()),
            ("write_snapshot", [name, _]) => drop(machine.snapshots.insert(name.to_string(), input.into())),
            ("restore_snapshot", [_, generation, ..])
                if machine.generation >= generation.parse().unwrap() => {}
            ("restore_snapshot", [name, generation, ..]) => {
                (machine.running, machine.config) = (None, config());
                let etcd: Etcd =
                    serde_json::from_str(&machine.snapshots[*name]).map_err(|_| "bad snapshot")?;
                if etcd.token != machine.setting("token") || !machine.setting("server").is_empty() {
                    return Err("bootstrap data already found and encrypted with different token".into());
                }
                (machine.etcd, machine.generation) = (Some(self.etcds.len()), generation.parse().unwrap());
                let agent_token = machine.setting("agent-token").into();
                self.etcds.push(Etcd { members: [node.to_string()].into(), agent_token, ..etcd });
            }
            _ => panic!("no such function: {words:?}"),
        }
        Ok(String::new())
    }
}

fn boot_id(machine: &Machine) -> String {
    format!("{}-{}", machine.serial, machine.boots)
}

fn probe(machine: &Machine, cluster: &str) -> String {
    let boot = boot_id(machine);
    let mut lines = vec![format!("boot={boot}\nidentity={boot}\narchitecture=x86_64\nmemory=4000000")];
    let is_hidden = |line: &&String| {
        line.ends_with(PRIVATE_INTERFACE) && machine.boots < machine.private_interface_after_boots
    };
    lines.extend(machine.hardware.iter().filter(|line| !is_hidden(line)).cloned());
    match &machine.owner {
        Some((owner, node)) if owner == cluster => {
            let idle = if machine.failure.is_some() { "failed" } else { "inactive" };
            let idle = if machine.is_starting { "activating" } else { idle };
            let service = if machine.running.is_some() { "active" } else { idle };
            lines.push(format!("node={node}\ngeneration={}\nservice={service}", machine.generation));
            lines.extend(machine.program.iter().map(|version| format!("version={version}")));
            lines.extend(
                machine
                    .snapshots
                    .iter()
                    .map(|(name, content)| format!("snapshot={} 1700000000 {name}", content.len())),
            );
        }
        Some(_) => lines.push("foreign=/etc/rancher/k3s/keelyard-owner".into()),
        None => {}
    }
    [lines, machine.quirks.clone()].concat().join("\n")
}
