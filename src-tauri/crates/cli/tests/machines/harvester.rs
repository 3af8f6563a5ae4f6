//! Clusters on the stand-in for Harvester, from a kubeconfig to an empty namespace.

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_clouds::HarvesterLab;
use keelyard_clouds::harvester::User;
use keelyard_testbed::{Scratch, assert_no_secret_in, eventually};
use serde_json::{Value, json};

use crate::computer::{Computer, PASSPHRASE};

const MACHINES: [&str; 2] = ["demo-cp-1", "demo-workers-1"];
const VMS: &str = "/apis/kubevirt.io/v1/namespaces/vms/virtualmachines";

struct Demo {
    computer: Computer,
    lab: HarvesterLab,
    kubeconfig: String,
}

#[test]
fn a_guest_behind_the_balancer_gets_only_its_own_credential_and_leaves_nothing() {
    let Some(lab) = HarvesterLab::start() else { return };
    lab.seed();
    let others: Vec<_> = eventually("the other guest to have its disks and run", || {
        let all = lab.host().resources("vms");
        let count = |kind| all.iter().filter(|resource| resource.kind == kind).count();
        (count("VirtualMachineInstance") == count("VirtualMachine"))
            .then(|| all.iter().map(|it| it.id.clone()).collect())
    });
    let demo = Demo::create(lab, &[pool("cp", "control-plane"), pool("workers", "worker")], json!({}));
    demo.its_nodes_are_its_vms_and_nothing_is_left_to_do(&MACHINES);
    let first = demo.guest_token();
    assert_eq!([VMS, "/api/v1/namespaces/vms/secrets"].map(|path| demo.status_for(&first, path)), [200, 403]);

    demo.computer.ok(&["run", "demo", "rotate-credential", "--yes"]);
    let second = demo.guest_token();
    demo.is_refused(&first);
    assert_eq!(demo.status_for(&second, VMS), 200);
    demo.no_secret_is_out_of_place(&[&first, &second]);

    assert_eq!(demo.destroy(), others);
    demo.is_refused(&second);
}

#[test]
fn kube_vip_serves_the_api_with_no_balancer() {
    let Some(lab) = HarvesterLab::start() else { return };
    let address = lab.free_address();
    let settings = json!({"apiAccess": "kube-vip", "virtualIp": address, "csi": false});
    let demo = Demo::create(lab, &[pool("cp", "control-plane")], settings);
    let server = demo.kubectl("config view -o jsonpath={.clusters[0].cluster.server}");
    assert_eq!(server, format!("https://{address}:6443"));
    demo.its_nodes_are_its_vms_and_nothing_is_left_to_do(&MACHINES[..1]);
    let kinds: Vec<_> = demo.lab.host().resources("vms").iter().map(|resource| resource.kind).collect();
    assert!(!kinds.contains(&"LoadBalancer") && !kinds.contains(&"ClusterRoleBinding"), "{kinds:?}");
    assert_eq!(demo.destroy(), [""; 0]);
}

fn pool(name: &str, role: &str) -> Value {
    json!({"name": name, "role": role, "count": 1, "settings": {"cores": 2, "memoryGib": 4, "diskGib": 40}})
}

fn decoded(text: String) -> String {
    String::from_utf8(BASE64_STANDARD.decode(text).unwrap()).unwrap()
}

impl Demo {
    fn create(lab: HarvesterLab, pools: &[Value], mut settings: Value) -> Self {
        let computer = Computer::new();
        let add = ["account", "add", "test", "--provider", "harvester", "-f", "-"];
        computer.pipe(&add, &lab.account_json()).ok();
        settings["namespace"] = json!("vms");
        settings["network"] = json!("default/vlan10");
        settings["image"] = json!("default/debian-12");
        settings["mirror"] = json!(lab.mirror());
        let spec = json!({
            "name": "demo", "provider": "harvester", "account": "test", "pools": pools, "settings": settings,
        });
        computer.write("demo.json", spec);
        computer.ok(&["apply", "-f", "demo.json", "--yes"]);
        let kubeconfig = computer.write("kubeconfig", computer.ok(&["kubeconfig", "demo", "--embed"]));
        Self { computer, lab, kubeconfig }
    }

    #[track_caller]
    fn kubectl(&self, arguments: &str) -> String {
        self.kubectl_with(&self.kubeconfig, arguments)
    }

    #[track_caller]
    fn kubectl_with(&self, kubeconfig: &str, arguments: &str) -> String {
        let common = ["--kubeconfig", kubeconfig, "--request-timeout=30s"];
        self.computer.kubectl(&common.into_iter().chain(arguments.split(' ')).collect::<Vec<_>>()).ok()
    }

    fn its_nodes_are_its_vms_and_nothing_is_left_to_do(&self, machines: &[&str]) {
        let id = |name| self.lab.host().get(&format!("{VMS}/{name}")).unwrap()["metadata"]["uid"].clone();
        let ids: Vec<_> =
            machines.iter().map(|it| format!("harvester://{}", id(it).as_str().unwrap())).collect();
        assert_eq!(self.kubectl("get nodes -o jsonpath={.items[*].spec.providerID}"), ids.join(" "));
        assert_eq!(self.computer.ok(&["plan", "-f", "demo.json"]).lines().next(), Some("Nothing to do."));
        assert_eq!(self.computer.json(&["cloud", "demo"])["drift"], json!([]));
    }

    /// The token that both of the guest's controllers are given.
    fn guest_token(&self) -> String {
        let [controller, storage] = ["cloud-config", "cloud-provider-config"].map(|key| {
            decoded(self.kubectl(&format!("-n kube-system get secrets -o jsonpath={{.items[*].data.{key}}}")))
        });
        assert_eq!(controller, storage);
        let file = self.computer.write("guest", controller);
        let field = |path| self.kubectl_with(&file, &format!("config view --raw -o jsonpath={{{path}}}"));
        assert_eq!(field(".clusters[0].cluster.server"), self.lab.guest_url());
        field(".users[0].user.token")
    }

    fn status_for(&self, token: &str, path: &str) -> u16 {
        self.lab.host().send_with_token(token, "GET", path, "application/json", b"").0
    }

    /// An API server remembers a good token for some seconds.
    fn is_refused(&self, token: &str) {
        eventually("the token to be refused", || (self.status_for(token, VMS) == 401).then_some(()));
    }

    fn no_secret_is_out_of_place(&self, guest_tokens: &[&str]) {
        let admin = self.lab.host().token(User::Admin);
        let join_token =
            self.lab.machine(MACHINES[0]).stdout("sed 's/.*://' /var/lib/rancher/k3s/server/token");
        let admin_key =
            decoded(self.kubectl("config view --raw -o jsonpath={.users[0].user.client-key-data}"));
        let secrets = [&[admin, PASSPHRASE, &join_token, &admin_key], guest_tokens].concat();
        assert_no_secret_in(&self.computer.data(), &secrets);

        let [sent, guest] = [(); 2].map(|()| Scratch::create());
        for name in MACHINES {
            sent.write(name, self.lab.host().user_data("vms", name).unwrap());
            let files = "tar -c /etc/rancher /etc/systemd/system /var/lib/cloud /var/log /root /tmp; true";
            let archive = self.lab.machine(name).run(files).stdout;
            assert!(String::from_utf8_lossy(&archive).contains("etc/rancher/k3s/config.yaml"));
            guest.write(name, archive);
        }
        assert_no_secret_in(sent.path(), &secrets);
        guest.write("objects", self.kubectl("get secrets,configmaps,helmcharts -A -o json"));
        assert_no_secret_in(guest.path(), &[admin, PASSPHRASE]);
    }

    /// Gives the ids of what is left in the namespace.
    fn destroy(&self) -> Vec<String> {
        self.computer.ok(&["destroy", "demo", "--yes", "--delete-volumes"]);
        assert!(self.computer.names(&[]).is_empty() && self.computer.names(&["--forgotten"]).is_empty());
        self.lab.host().resources("vms").into_iter().map(|resource| resource.id).collect()
    }
}
