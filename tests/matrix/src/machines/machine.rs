//! A machine, and what k3s does when it starts there.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Etcd, Keys, State};

const NO_SERVER: &str = "no server there has the token's CA";

#[derive(Clone, Default)]
pub struct Machine {
    pub serial: usize,
    pub boots: usize,
    pub is_off: bool,
    /// Its sshd listens from then on.
    pub booted_at: Option<Instant>,
    /// Without them, it lets every route in.
    pub keys: Option<Keys>,
    pub has_new_host_key: bool,
    pub is_cut_off_from_internet: bool,
    /// Its Node still says Ready, but its kubelet is not heard from.
    pub is_mute: bool,
    /// The probe's lines on what a cloud has built.
    pub hardware: Vec<String>,
    /// Its interface in the private network shows only after this many reboots.
    pub private_interface_after_boots: usize,
    /// Lines that override the probe's own.
    pub quirks: Vec<String>,
    /// The version that exits at once here.
    pub fails_at: Option<&'static str>,
    /// Cluster id and node name.
    pub owner: Option<(String, String)>,
    pub generation: u32,
    pub is_server: bool,
    pub program: Option<String>,
    pub config: Value,
    pub is_enabled: bool,
    /// The version that runs.
    pub running: Option<String>,
    /// When its service became active, or will.
    pub active_at: Option<Instant>,
    pub is_starting: bool,
    pub failure: Option<String>,
    /// The one whose certificates, and on a server whose data, it has.
    pub etcd: Option<usize>,
    pub renewals: usize,
    pub snapshots: BTreeMap<String, String>,
    pub has_volumes: bool,
}

impl Machine {
    pub fn bare(serial: usize) -> Self {
        Self { serial, ..Self::default() }
    }

    pub fn node(&self) -> &str {
        self.owner.as_ref().map_or("", |(_, node)| node)
    }

    pub fn serves(&self, etcd: usize) -> bool {
        !self.is_off && self.running.is_some() && self.etcd == Some(etcd)
    }

    /// `None` if there is nothing of k3s on it, or it is dead.
    pub fn describe(&self) -> Option<String> {
        let Self { program, running, is_enabled, boots, .. } = self;
        let (_, node) = self.owner.as_ref().filter(|_| !self.is_off)?;
        Some(format!(
            "k3s as {node}: has {program:?}, runs {running:?}, enabled {is_enabled}, {boots} reboots"
        ))
    }

    pub fn setting(&self, key: &str) -> &str {
        self.config[key].as_str().unwrap_or_default()
    }
}

impl State {
    pub fn start(&mut self, address: &str) {
        let machine = self.machines.get_mut(address).unwrap();
        if machine.running.is_none() && !machine.is_starting {
            let delay = if machine.is_server { self.delays.server_start } else { self.delays.agent_start };
            machine.active_at =
                Some(delay).filter(|delay| !delay.is_zero()).map(|delay| Instant::now() + delay);
            machine.is_starting = machine.active_at.is_some();
        }
        if !machine.is_starting {
            self.finish_start(address);
        }
    }

    pub fn reboot(&mut self, address: &str) {
        let machine = self.machines.get_mut(address).unwrap();
        (machine.running, machine.boots) = (None, machine.boots + 1);
        if machine.is_enabled {
            self.start(address);
        }
    }

    pub(super) fn finish_starts(&mut self) {
        let is_due = |machine: &Machine| machine.is_starting && machine.active_at <= Some(Instant::now());
        while let Some((address, machine)) = self.machines.iter_mut().find(|(_, machine)| is_due(machine)) {
            machine.is_starting = false;
            let address = address.clone();
            self.finish_start(&address);
        }
    }

    /// A worker that finds no server keeps trying, so it comes up with the next.
    fn finish_start(&mut self, address: &str) {
        let waits = |machine: &Machine| {
            !machine.is_server && machine.is_enabled && machine.failure.as_deref() == Some(NO_SERVER)
        };
        let waiting =
            self.machines.iter().filter(|(_, machine)| waits(machine)).map(|(address, _)| address.clone());
        for address in Vec::from_iter(std::iter::once(address.to_owned()).chain(waiting)) {
            self.try_to_start(&address);
        }
    }

    fn try_to_start(&mut self, address: &str) {
        let mut machine = self.machines[address].clone();
        if machine.running.is_none() {
            machine.failure = self.bring_up(address, &mut machine).err();
            machine.running = machine.program.clone().filter(|_| machine.failure.is_none());
            self.machines.insert(address.into(), machine);
        }
    }

    fn bring_up(&mut self, address: &str, machine: &mut Machine) -> Result<(), String> {
        if machine.program.is_none() || machine.program.as_deref() == machine.fails_at {
            return Err(format!("fatal: cannot start with the token {}", machine.setting("token")));
        }
        let node = machine.node().to_owned();
        let index = match machine.etcd {
            Some(index) if machine.is_server && !self.etcds[index].members.contains(&node) => {
                return Err("the member has been permanently removed".into());
            }
            Some(index) if machine.is_server => index,
            None if machine.config["cluster-init"] == true => {
                let ca = format!("{:064x}", self.next_serial());
                let (token, agent_token) =
                    (machine.setting("token").into(), machine.setting("agent-token").into());
                self.etcds.push(Etcd {
                    ca,
                    token,
                    agent_token,
                    members: [node.clone()].into(),
                    ..Etcd::default()
                });
                self.etcds.len() - 1
            }
            _ => self.join(address, machine)?,
        };
        machine.etcd = Some(index);
        let objects = &mut self.etcds[index].objects;
        let password = format!("/api/v1/namespaces/kube-system/secrets/{node}.node-password.k3s");
        if *objects.entry(password).or_insert(json!(machine.serial)) != machine.serial {
            return Err("node password rejected".into());
        }
        let taint = |text: &Value| {
            let (pair, effect) = text.as_str().unwrap().split_once(':').unwrap();
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            json!({"key": key, "value": value, "effect": effect})
        };
        let taints: Vec<_> =
            machine.config["node-taint"].as_array().into_iter().flatten().map(taint).collect();
        let labels =
            if machine.is_server { json!({"node-role.kubernetes.io/etcd": "true"}) } else { json!({}) };
        let mut new = json!({"metadata": {"name": node, "labels": labels, "resourceVersion": "1"}, "spec": {"taints": taints}});
        let mut arguments = machine.config["kubelet-arg"].as_array().into_iter().flatten();
        if let Some(id) = arguments.find_map(|argument| argument.as_str()?.strip_prefix("provider-id=")) {
            new["spec"]["providerID"] = json!(id);
        }
        let object = objects.entry(format!("/api/v1/nodes/{node}")).or_insert(new);
        object["status"] = json!({"nodeInfo": {"kubeletVersion": machine.program}});
        Ok(())
    }

    fn join(&mut self, address: &str, machine: &Machine) -> Result<usize, String> {
        let mut servers = self.servers_at(Some(address), machine.setting("server")).into_iter();
        let has_its_ca =
            |index: &usize| machine.setting("token").starts_with(&format!("K10{}::", self.etcds[*index].ca));
        let index = servers.find(has_its_ca).ok_or(NO_SERVER)?;
        let Etcd { token, agent_token, members, .. } = &self.etcds[index];
        let credential =
            if machine.is_server { format!("::server:{token}") } else { format!("::node:{agent_token}") };
        if !machine.setting("token").ends_with(&credential) {
            return Err("not authorized".into());
        }
        if machine.is_server {
            if machine.setting("agent-token") != agent_token || machine.config["secrets-encryption"] != true {
                return Err("critical configuration value mismatch".into());
            }
            if self.healthy_members(index) < members.len() {
                return Err("etcdserver: unhealthy cluster".into());
            }
            self.etcds[index].members.insert(machine.node().into());
        }
        Ok(index)
    }
}
