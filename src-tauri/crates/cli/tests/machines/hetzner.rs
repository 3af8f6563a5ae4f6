//! One cluster at the simulated Hetzner, from a token to an empty bill.

use base64::Engine;
use keelyard_clouds::HetznerLab;
use keelyard_clouds::hetzner::{Access, Options, Simulator};
use keelyard_testbed::{Scratch, assert_no_secret_in, eventually};
use serde_json::{Value, json};

use crate::computer::{Computer, PASSPHRASE, Ran};
use crate::window::Window;

const MACHINES: [&str; 2] = ["demo-servers-1", "demo-workers-1"];
const SECOND_TOKEN: &str = "SecondSimulatedHetznerToken0000000000000000000000000000000000000";
const THIRD_TOKEN: &str = "ThirdSimulatedHetznerToken00000000000000000000000000000000000000";

struct Demo {
    computer: Computer,
    lab: HetznerLab,
    kubeconfig: String,
}

#[test]
fn a_cloud_cluster_survives_a_new_token_and_a_lock_out_and_leaves_no_bill() {
    let Some(lab) = HetznerLab::start() else { return };
    let demo = Demo::create(lab);
    demo.kubectl_works_and_nothing_is_left_to_do();
    demo.the_host_keys_of_the_user_data_are_gone();
    demo.a_new_token_reaches_the_controllers();
    demo.controllers_order_a_balancer_and_a_volume();
    demo.an_action_removes_nothing_that_was_not_shown();
    demo.a_lock_out_is_mended_through_the_cloud_alone();
    demo.no_secret_is_in_the_data_folder_or_the_user_data();
    demo.destroy_finds_what_the_controllers_made_although_the_cluster_is_silent();
}

impl Demo {
    fn create(lab: HetznerLab) -> Self {
        let computer = Computer::new();
        computer
            .pipe(&["account", "add", "test", "--provider", "hetzner", "-f", "-"], &lab.account_json())
            .ok();
        let spec = json!({
            "name": "demo", "provider": "hetzner", "account": "test", "location": "fsn1",
            "pools": [
                {"name": "servers", "role": "control-plane", "count": 1, "machineType": "cx23"},
                {"name": "workers", "role": "worker", "count": 1, "machineType": "cax11"},
            ],
            "settings": {
                "apiAccess": "primary-ip", "allowedRanges": [format!("{}/32", lab.host_address())],
                "cloudController": true, "csi": true, "mirror": lab.mirror(),
            },
        });
        computer.write("demo.json", spec);
        let estimate = computer.json(&["plan", "-f", "demo.json"])["estimate"]["monthly"].clone();
        let created = computer.run(&["apply", "-f", "demo.json", "--yes"]);
        assert!(created.code == 0 && created.stderr.contains("keelyard backup create"), "{}", created.stderr);
        assert!(estimate.is_object() && computer.json(&["list"])[0]["cloud"]["monthly"] == estimate);
        let kubeconfig = computer.write("kubeconfig", computer.ok(&["kubeconfig", "demo", "--embed"]));
        Self { computer, lab, kubeconfig }
    }

    #[track_caller]
    fn kubectl(&self, arguments: &str) -> String {
        let common = ["--kubeconfig", &self.kubeconfig, "--request-timeout=30s"];
        self.computer.kubectl(&common.into_iter().chain(arguments.split(' ')).collect::<Vec<_>>()).ok()
    }

    /// Gives its UID.
    fn create_object(&self, object: Value) -> String {
        self.computer.write("object.json", object);
        self.kubectl("create -f object.json -o jsonpath={.metadata.uid}")
    }

    fn token_in_cluster(&self) -> String {
        let encoded = self.kubectl("-n kube-system get secret hcloud -o jsonpath={.data.token}");
        String::from_utf8(base64::prelude::BASE64_STANDARD.decode(encoded).unwrap()).unwrap()
    }

    fn replace_account(&self, token: &str, endpoint: &str) -> Ran {
        let command = ["account", "add", "test", "--provider", "hetzner", "-f", "-", "--replace"];
        self.computer.pipe(&command, &json!({"token": token, "endpoint": endpoint}).to_string())
    }

    fn allow(&self, ranges: &str) -> Ran {
        let ran = self.computer.run(&["set", "demo", &format!("settings.allowedRanges={ranges}"), "--yes"]);
        self.lab.settle();
        ran
    }

    fn kubectl_works_and_nothing_is_left_to_do(&self) {
        assert_eq!(self.kubectl("get nodes -o jsonpath={.items[*].metadata.name}"), MACHINES.join(" "));
        assert_eq!(
            self.kubectl("get nodes -o jsonpath={.items[*].spec.taints[*].key}").find("uninitialized"),
            None
        );
        assert_eq!(self.kubectl("-n kube-system get helmcharts -o name").matches("/hcloud-").count(), 2);
        let requests = self.lab.simulator().request_count();
        assert_eq!(self.computer.ok(&["apply", "-f", "demo.json", "--yes"]).trim(), "Nothing to do.");
        assert!(self.lab.simulator().requests()[requests..].iter().all(|exchange| exchange.method == "GET"));

        let view = self.computer.json(&["cloud", "demo"]);
        assert_eq!(view["drift"], json!([]));
        for (group, machine) in view["groups"].as_array().unwrap().iter().zip(MACHINES) {
            assert_eq!(
                group["instances"][0]["node"],
                json!({"kind": "found", "name": machine, "ready": true})
            );
            assert_eq!(group["instances"][0]["needsUpdate"], false);
        }
    }

    fn the_host_keys_of_the_user_data_are_gone(&self) {
        let sent = self.lab.simulator().user_data();
        assert_eq!(sent.len(), MACHINES.len());
        for (name, user_data) in sent {
            let key = self
                .lab
                .machine(&name)
                .stdout("ssh-keygen -yf /etc/ssh/ssh_host_ed25519_key | cut -d ' ' -f 2");
            assert!(key.starts_with("AAAA") && user_data.contains("ssh-ed25519 AAAA"), "{key}");
            assert!(!user_data.contains(key.trim()), "{name} still has its one-time key");
        }
    }

    fn a_new_token_reaches_the_controllers(&self) {
        assert_eq!(self.token_in_cluster(), self.lab.token());
        self.lab.simulator().revoke_token(&self.lab.token());
        let other = Simulator::new(Options { token: THIRD_TOKEN.into(), ..Options::default() }).serve();
        self.replace_account(THIRD_TOKEN, other.endpoint()).fails("--assume-gone");

        self.lab.simulator().add_token(SECOND_TOKEN, Access::ReadWrite);
        assert!(self.replace_account(SECOND_TOKEN, self.lab.endpoint()).ok().contains("credential to demo"));
        assert_eq!(self.token_in_cluster(), SECOND_TOKEN);
    }

    /// Neither has the cluster's label, nor is in its network. Only the open window learns of them.
    fn controllers_order_a_balancer_and_a_volume(&self) {
        let uid = self.create_object(json!({
            "apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"},
            "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]},
        }));
        let simulator = self.lab.simulator();
        for (name, uid) in [("of-web", uid.as_str()), ("foreign", "00000000-0000-4000-8000-000000000000")] {
            let labels = json!({"hcloud-ccm/service-uid": uid});
            let balancer =
                json!({"name": name, "load_balancer_type": "lb11", "location": "fsn1", "labels": labels});
            simulator.make("load_balancer", balancer);
        }
        let labels = json!({"managed-by": "csi-driver"});
        let volume = simulator
            .make("volume", json!({"name": "pvc-data", "size": 10, "location": "fsn1", "labels": labels}));
        self.create_object(json!({
            "apiVersion": "v1", "kind": "PersistentVolume",
            "metadata": {"name": "pvc-data", "annotations": {"pv.kubernetes.io/provisioned-by": "csi.hetzner.cloud"}},
            "spec": {
                "capacity": {"storage": "10Gi"}, "accessModes": ["ReadWriteOnce"],
                "csi": {"driver": "csi.hetzner.cloud", "volumeHandle": volume.to_string()},
            },
        }));
        let is_known = || {
            let view = self.computer.ok(&["cloud", "demo"]);
            (view.contains("of-web") && view.contains("pvc-data")).then_some(())
        };
        assert_eq!(is_known(), None);
        let window = Window::open_with_stale_cost(&self.computer, "demo");
        window.unlock();
        // Looking at the cloud now would make the cost fresh, and so put the window's look off.
        let cost = || self.computer.json(&["list"])[0]["cloud"]["monthly"]["amount"].clone();
        eventually("the window to read the cost", || (cost() != "1").then_some(()));
        eventually("the window to note the balancer and the volume", is_known);
    }

    fn an_action_removes_nothing_that_was_not_shown(&self) {
        let window = Window::open_with_stale_cost(&self.computer, "demo");
        window.unlock();
        let id = window.runtime.block_on(window.app.cluster_named("demo")).unwrap().id;
        let refusal =
            window.runtime.block_on(window.app.act_reviewed(&id, "delete-pool/workers", &[])).unwrap_err();
        assert!(refusal.message.contains("would now also remove demo-workers-1"), "{refusal}");
        assert_eq!(self.computer.json(&["spec", "demo"])["pools"][1]["count"], 1);
    }

    fn a_lock_out_is_mended_through_the_cloud_alone(&self) {
        self.allow("192.0.2.0/24").ok();
        assert_eq!(self.computer.json(&["status", "demo"])["health"], "unreachable");
        self.lab.simulator().add_token(THIRD_TOKEN, Access::ReadWrite);
        self.replace_account(THIRD_TOKEN, self.lab.endpoint()).fails("The account was saved, but 1 cluster");
        self.lab.simulator().revoke_token(SECOND_TOKEN);

        self.allow(&format!("192.0.2.0/24,{}/32", self.lab.host_address())).ok();
        assert_eq!(self.computer.json(&["status", "demo"])["nodes"]["ready"], 2);
        self.computer.pipe(&["apply", "-f", "-", "--yes"], &self.computer.ok(&["spec", "demo"])).ok();
        assert_eq!(self.token_in_cluster(), THIRD_TOKEN);
        assert_eq!(self.lab.simulator().user_data().len(), MACHINES.len(), "a machine was replaced");
    }

    fn no_secret_is_in_the_data_folder_or_the_user_data(&self) {
        let server = self.lab.machine(MACHINES[0]);
        let join_token = server.stdout("sed 's/.*://' /var/lib/rancher/k3s/server/token");
        let admin_key = self.kubectl("config view --raw -o jsonpath={.users[0].user.client-key-data}");
        let admin_key =
            String::from_utf8(base64::prelude::BASE64_STANDARD.decode(admin_key).unwrap()).unwrap();
        let secrets = [&self.lab.token(), SECOND_TOKEN, THIRD_TOKEN, PASSPHRASE, &join_token, &admin_key];
        assert_no_secret_in(&self.computer.data(), &secrets);
        let sent = Scratch::create();
        for (name, user_data) in self.lab.simulator().user_data() {
            sent.write(&name, user_data);
        }
        assert_no_secret_in(sent.path(), &secrets);
    }

    fn destroy_finds_what_the_controllers_made_although_the_cluster_is_silent(&self) {
        for server in self.lab.simulator().list("servers") {
            self.lab.simulator().call(
                "POST",
                &format!("/servers/{}/actions/poweroff", server["id"]),
                Value::Null,
            );
        }
        let destroyed = self.computer.run(&["destroy", "demo", "--yes", "--delete-volumes"]);
        for removed in ["load balancer of-web (billed, ", "Removes: volume pvc-data (holds data) (billed, "] {
            assert!(destroyed.stderr.contains(removed), "{}", destroyed.stderr);
        }
        destroyed.ok();
        let left: Vec<_> =
            self.lab.simulator().resources().into_iter().map(|resource| resource.name).collect();
        assert_eq!(left, ["foreign"]);
        assert!(self.computer.names(&[]).is_empty() && self.computer.names(&["--forgotten"]).is_empty());
    }
}
