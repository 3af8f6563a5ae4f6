//! One cluster from its creation to its end. The checks share it, since a cluster is slow to make.

use keelyard_model::Timestamp;
use keelyard_testbed::{Architecture, Machine, MachineOptions, assert_no_secret_in, eventually};
use serde_json::{Value, json};

use crate::computer::Ran;
use crate::lab::{Lab, assert_no_k3s, hosts, node_name};

struct Cluster {
    spec: Value,
    server: Machine,
    worker: Machine,
    lab: Lab,
}

#[test]
fn a_cluster_is_created_changed_maintained_and_destroyed() {
    let Some(lab) = Lab::start() else { return };
    let server = lab.machine();
    let worker =
        lab.machine_with(MachineOptions { architecture: Architecture::Aarch64, ..Default::default() });
    let mut spec = lab.spec(&[&server], &[&worker]);
    spec["version"] = json!("v1.33");
    spec["settings"]["drainSeconds"] = json!(5);
    // Each is something other than text to a careless YAML writer.
    spec["pools"][1]["name"] = json!("null");
    spec["pools"][1]["labels"] = json!({"no": "off", "1e3": "010", "example.com/empty": ""});
    spec["pools"][1]["taints"] = json!(["true=1.10:NoSchedule", "0x1F:PreferNoSchedule"]);
    let mut cluster = Cluster { spec, server, worker, lab };

    cluster.two_processes_create_one_cluster();
    cluster.kubectl_works_and_nothing_is_left_to_do();
    cluster.labels_and_taints_arrive_as_written_and_follow_the_spec();
    cluster.logs_and_a_terminal_come_from_the_machine();
    cluster.a_worker_is_added_and_leaves_only_when_its_budget_allows();
    cluster.it_upgrades_one_minor_at_a_time();
    cluster.a_worker_reboots();
    cluster.certificates_are_renewed();
    cluster.no_secret_is_in_the_data_folder();
    cluster.lab.destroy(&[&cluster.server, &cluster.worker]);
}

impl Cluster {
    fn assert_healthy(&self) {
        self.lab.assert_nodes(&[&self.server, &self.worker]);
    }

    fn two_processes_create_one_cluster(&self) {
        let racers = [(); 2].map(|()| self.lab.start_apply(&self.spec, &[]));
        let mut outcomes = racers.map(|racer| Ran::from(racer.wait_with_output().unwrap()));
        outcomes.sort_by_key(|ran| ran.code);
        let [winner, loser] = outcomes;
        assert_eq!(winner.code, 0, "{}\n{}", winner.stderr, loser.stderr);
        assert!(
            ["is running", "already"].iter().any(|cause| loser.stderr.contains(cause)),
            "{}",
            loser.stderr
        );
        assert_eq!(self.lab.computer.names(&[]), ["lab"]);
        let log = self.server.stdout("journalctl -u k3s --no-pager");
        assert_eq!(log.matches("Initializing a new cluster").count(), 1);
    }

    fn kubectl_works_and_nothing_is_left_to_do(&self) {
        let Lab { computer, .. } = &self.lab;
        self.assert_healthy();
        let plain = computer.write("plain", computer.ok(&["kubeconfig", "lab"]));
        computer.kubectl(&["--kubeconfig", &plain, "create", "namespace", "kept"]).ok();
        let status = computer.json(&["status", "lab"]);
        assert_eq!(status["health"], "healthy", "{status}");
        assert_eq!(status["nodes"], json!({"controlPlane": 1, "workers": 1, "ready": 2}));
        assert_eq!(self.lab.node(&self.worker)["status"]["nodeInfo"]["architecture"], "arm64");
        assert_eq!(self.lab.apply(&self.spec, &[]).ok().trim(), "Nothing to do.");

        self.lab.kubectl("create secret generic at-rest --from-literal=word=plain-to-see");
        self.lab.kubectl("create configmap control --from-literal=word=left-in-the-open");
        let is_in_etcd =
            |word| self.server.run(&format!("grep -rq {word} /var/lib/rancher/k3s/server/db")).status;
        assert!(is_in_etcd("left-in-the-open").success() && !is_in_etcd("plain-to-see").success());
    }

    fn labels_and_taints_arrive_as_written_and_follow_the_spec(&mut self) {
        let node = self.lab.node(&self.worker);
        for (key, value) in self.spec["pools"][1]["labels"].as_object().unwrap() {
            assert_eq!(&node["metadata"]["labels"][key], value, "{key}");
        }
        let taints = node["spec"]["taints"].as_array().unwrap();
        assert!(
            taints.contains(&json!({"key": "true", "value": "1.10", "effect": "NoSchedule"})),
            "{taints:?}"
        );
        assert!(taints.contains(&json!({"key": "0x1F", "effect": "PreferNoSchedule"})), "{taints:?}");

        self.lab.kubectl(&format!("label node {} by=hand", node_name(&self.worker)));
        self.spec["pools"][1]["labels"] = json!({"no": "yes"});
        self.spec["pools"][1]["taints"] = json!([]);
        self.lab.apply(&self.spec, &[]).ok();
        let node = self.lab.node(&self.worker);
        let labels = ["no", "1e3", "by"].map(|key| node["metadata"]["labels"][key].as_str());
        assert_eq!((labels, &node["spec"]["taints"]), ([Some("yes"), None, Some("hand")], &Value::Null));
    }

    fn logs_and_a_terminal_come_from_the_machine(&self) {
        let (computer, name) = (&self.lab.computer, node_name(&self.worker));
        assert!(
            computer.ok(&["logs", "lab", &name]).contains(&format!("Successfully registered node {name}"))
        );
        assert_eq!(computer.ok(&["logs", "lab", &name, "--lines", "1"]).lines().count(), 1);
        let shown = computer.pipe(&["ssh", "lab", &name], "echo $(id -un) on $(uname -n)\nexit\n").ok();
        assert!(shown.contains(&format!("ops on {}", self.worker.name())), "{shown}");
        computer.run(&["logs", "lab", "elsewhere"]).fails("elsewhere");
    }

    fn a_worker_is_added_and_leaves_only_when_its_budget_allows(&self) {
        let (lab, extra) = (&self.lab, self.lab.machine());
        let mut larger = self.spec.clone();
        larger["pools"][1]["hosts"] = hosts(&[&extra, &self.worker]);
        lab.apply(&larger, &[]).ok();
        lab.assert_nodes(&[&self.server, &self.worker, &extra]);

        lab.kubectl(&format!("apply -f {}", lab.computer.write("guarded.json", guarded_pod(&extra))));
        eventually("the budget to count its pod", || {
            (lab.kubectl("get pdb guard -o jsonpath={.status.currentHealthy}") == "1").then_some(())
        });
        lab.apply(&self.spec, &[]).fails("--allow-delete");
        lab.apply(&self.spec, &["--allow-delete"]).fails("no controller will bring back: default/guarded");
        lab.apply(&self.spec, &["--allow-delete", "--agree"]).fails("disruption budget guard");
        assert_eq!(lab.kubectl("get pod guarded -o jsonpath={.metadata.deletionTimestamp}"), "");
        assert_eq!(extra.stdout("systemctl is-active k3s-agent"), "active");

        lab.kubectl("delete pdb guard");
        lab.apply(&self.spec, &["--allow-delete", "--agree"]).ok();
        self.assert_healthy();
        assert_eq!(lab.kubectl("get pods -o name"), "");
        assert_no_k3s(&[&extra]);
    }

    fn it_upgrades_one_minor_at_a_time(&mut self) {
        let versions =
            |lab: &Lab| lab.kubectl("get nodes -o jsonpath={.items[*].status.nodeInfo.kubeletVersion}");
        for refused in ["v1.35", "v1.32"] {
            self.spec["version"] = json!(refused);
            self.lab.apply(&self.spec, &[]).fails("error: version");
        }
        assert_eq!(versions(&self.lab), "v1.33.7+k3s3 v1.33.7+k3s3");
        self.spec["version"] = json!("v1.34");
        self.lab.apply(&self.spec, &[]).ok();
        assert_eq!(versions(&self.lab), "v1.34.3+k3s1 v1.34.3+k3s1");
        self.assert_healthy();
        self.lab.kubectl("get namespace kept");
        self.lab.assert_settled(&self.spec);
    }

    fn a_worker_reboots(&self) {
        let boots = || {
            [&self.server, &self.worker].map(|machine| machine.stdout("cat /proc/sys/kernel/random/boot_id"))
        };
        let before = boots();
        self.lab.computer.ok(&["run", "lab", &format!("reboot/{}", node_name(&self.worker)), "--yes"]);
        let after = boots();
        assert!(before[0] == after[0] && before[1] != after[1], "{before:?} became {after:?}");
        self.assert_healthy();
    }

    fn certificates_are_renewed(&self) {
        let days_left = |machine| {
            let end = self.lab.report_on(machine)["certificatesExpireAt"].clone();
            serde_json::from_value::<Timestamp>(end).unwrap().duration_since(Timestamp::now()).as_hours() / 24
        };
        let credential = || self.lab.computer.ok(&["kubeconfig", "lab", "--embed"]);
        let (machines, old_credential) = ([&self.server, &self.worker], credential());
        for machine in machines {
            machine.age_certificates(20);
            assert!(days_left(machine) <= 20);
        }
        self.lab.computer.ok(&["run", "lab", "renew-certificates", "--yes"]);
        assert!(machines.into_iter().all(|machine| days_left(machine) > 300));
        assert!(credential() != old_credential, "the vault holds the renewed admin certificate");
        self.lab.refresh_kubeconfig();
        self.assert_healthy();
    }

    fn no_secret_is_in_the_data_folder(&self) {
        let read = |file| self.server.stdout(&format!("cat /var/lib/rancher/k3s/server/{file}"));
        let [token, agent_token, admin_key] = ["token", "agent-token", "tls/client-admin.key"].map(read);
        let [token, agent_token] = [&token, &agent_token].map(|token| token.rsplit(':').next().unwrap());
        assert_no_secret_in(
            &self.lab.computer.data(),
            &[token, agent_token, &admin_key, self.lab.network.client_key()],
        );
        let search = self.worker.run(&format!("grep -rq {token} /etc/rancher /var/lib/rancher /var/log"));
        assert_eq!(search.status.code(), Some(1), "a worker does not get the server token");
    }
}

fn guarded_pod(machine: &Machine) -> Value {
    let labels = json!({"app": "guarded"});
    json!({"apiVersion": "v1", "kind": "List", "items": [
        {
            "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "guarded", "labels": labels},
            "spec": {"nodeName": node_name(machine), "containers": [{"name": "main", "image": "none"}]},
        },
        {
            "apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "guard"},
            "spec": {"minAvailable": 1, "selector": {"matchLabels": labels}},
        },
    ]})
}
