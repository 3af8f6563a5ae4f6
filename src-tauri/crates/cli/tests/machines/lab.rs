//! A computer with an account, a network of machines, and a cluster named `lab`.

use std::cell::RefCell;
use std::fs;
use std::process::Child;

use keelyard_testbed::{Machine, MachineOptions, Network};
use serde_json::{Value, json};

use crate::computer::{Computer, PROGRAM, Ran};

/// Where an installation leaves traces.
const TRACES: &str = "ls -d /usr/local/bin/k3s* /etc/rancher/* /var/lib/rancher/* /etc/systemd/system/k3s* \
    /etc/systemd/system/*/k3s* 2>/dev/null; grep -lxE 'etcd|kube-apiserver' /proc/[0-9]*/comm 2>/dev/null; true";

pub struct Lab {
    pub computer: Computer,
    pub network: Network,
    kubeconfig: RefCell<Option<String>>,
}

impl Lab {
    /// The account `key` logs in as `ops`.
    pub fn start() -> Option<Self> {
        let lab =
            Self { network: Network::start()?, computer: Computer::new(), kubeconfig: RefCell::default() };
        fs::create_dir(lab.computer.path(".ssh")).unwrap();
        lab.computer.write(".ssh/known_hosts", "");
        lab.add_account("key", json!({"user": "ops", "privateKey": lab.network.client_key()})).ok();
        Some(lab)
    }

    pub fn add_account(&self, name: &str, fields: Value) -> Ran {
        self.computer.pipe(&["account", "add", name, "--provider", "ssh", "-f", "-"], &fields.to_string())
    }

    /// One that known_hosts lists.
    pub fn machine(&self) -> Machine {
        self.machine_with(MachineOptions::default())
    }

    pub fn machine_with(&self, options: MachineOptions) -> Machine {
        let machine = self.network.add(options);
        self.computer.write(".ssh/known_hosts", self.known_hosts() + &self.network.known_hosts(&[&machine]));
        machine
    }

    pub fn known_hosts(&self) -> String {
        fs::read_to_string(self.computer.path(".ssh/known_hosts")).unwrap()
    }

    pub fn spec(&self, servers: &[&Machine], workers: &[&Machine]) -> Value {
        let mut pools = vec![json!({"name": "servers", "role": "control-plane", "hosts": hosts(servers)})];
        if !workers.is_empty() {
            pools.push(json!({"name": "workers", "role": "worker", "hosts": hosts(workers)}));
        }
        json!({
            "name": "lab", "provider": "ssh", "account": "key", "pools": pools,
            "settings": {"mirror": self.network.mirror()},
        })
    }

    pub fn apply(&self, spec: &Value, flags: &[&str]) -> Ran {
        self.start_apply(spec, flags).wait_with_output().unwrap().into()
    }

    pub fn start_apply(&self, spec: &Value, flags: &[&str]) -> Child {
        let mut command = self.computer.program(PROGRAM);
        let mut child = command.args(["apply", "--yes", "-f", "-"]).args(flags).spawn().unwrap();
        serde_json::to_writer(child.stdin.take().unwrap(), spec).unwrap();
        child
    }

    #[track_caller]
    pub fn assert_settled(&self, spec: &Value) {
        assert_eq!(self.computer.pipe(&["plan", "-f", "-"], &spec.to_string()).ok().trim(), "Nothing to do.");
    }

    pub fn roll_back(&self) -> Ran {
        let operations = self.computer.json(&["operation", "list"]);
        let stopped =
            operations.as_array().unwrap().iter().find(|operation| operation["canRollBack"] == true);
        let id =
            stopped.unwrap_or_else(|| panic!("nothing to roll back in {operations}"))["id"].as_str().unwrap();
        self.computer.run(&["operation", "roll-back", id])
    }

    /// Gives its name.
    #[track_caller]
    pub fn take_snapshot(&self) -> String {
        self.computer.ok(&["snapshot", "take", "lab"]);
        self.computer.json(&["snapshot", "list", "lab"])[0]["name"].as_str().unwrap().into()
    }

    /// What `keelyard machines` says of it.
    #[track_caller]
    pub fn report_on(&self, machine: &Machine) -> Value {
        let machines = self.computer.json(&["machines", "lab"]);
        let found = machines.as_array().unwrap().iter().find(|listed| listed["name"] == node_name(machine));
        found.unwrap_or_else(|| panic!("no {} in {machines}", node_name(machine))).clone()
    }

    /// Takes a new copy of the credential, which spares each kubectl call the opening of the vault.
    pub fn refresh_kubeconfig(&self) {
        self.kubeconfig.replace(Some(self.computer.ok(&["kubeconfig", "lab", "--embed"])));
    }

    pub fn try_kubectl(&self, arguments: &str) -> Ran {
        if self.kubeconfig.borrow().is_none() {
            self.refresh_kubeconfig();
        }
        let file = self.computer.write("kubeconfig", self.kubeconfig.borrow().as_ref().unwrap());
        let common = ["--kubeconfig", &file, "--request-timeout=30s"];
        self.computer.kubectl(&common.into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &str) -> String {
        self.try_kubectl(arguments).ok()
    }

    #[track_caller]
    pub fn node(&self, machine: &Machine) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get node {} -o json", node_name(machine)))).unwrap()
    }

    /// Exactly these are nodes, all ready and none cordoned.
    #[track_caller]
    pub fn assert_nodes(&self, machines: &[&Machine]) {
        let listed = self.kubectl("get nodes --no-headers");
        let name_and_status = |line: &str| line.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
        let mut expected: Vec<_> =
            machines.iter().map(|machine| format!("{} Ready", node_name(machine))).collect();
        expected.sort();
        assert_eq!(listed.lines().map(name_and_status).collect::<Vec<_>>(), expected);
    }

    #[track_caller]
    pub fn destroy(&self, machines: &[&Machine]) {
        self.computer.ok(&["destroy", "lab", "--yes"]);
        assert_eq!(self.computer.names(&[]), [""; 0]);
        assert_no_k3s(machines);
        self.kubeconfig.replace(None);
    }
}

pub fn hosts(machines: &[&Machine]) -> Value {
    machines.iter().map(|machine| machine.address().to_string()).collect()
}

pub fn node_name(machine: &Machine) -> String {
    format!("node-{}", machine.address()).replace('.', "-")
}

pub fn traces_of_k3s(machine: &Machine) -> String {
    machine.stdout(TRACES)
}

/// It also fails for a machine that is no longer running.
#[track_caller]
pub fn assert_no_k3s(machines: &[&Machine]) {
    for machine in machines {
        assert_eq!(traces_of_k3s(machine), "", "on {}", machine.address());
    }
}

pub fn fingerprint(machine: &Machine) -> String {
    machine.stdout("ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key.pub | cut -d ' ' -f 2")
}
