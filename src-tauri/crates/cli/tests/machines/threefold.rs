//! A cluster on the simulated ThreeFold Grid, from a mnemonic to no contract.

use std::cell::Cell;
use std::fs;

use keelyard_clouds::ThreeFoldLab;
use keelyard_clouds::threefold::{MNEMONIC, Simulator};
use keelyard_testbed::{Scratch, assert_no_secret_in};
use serde_json::{Value, json};

use crate::computer::{Computer, PASSPHRASE};

const TOKEN: &str = "Tk7joinMe4Now";
const USER_KEY: &str = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBERERERERERERERERERERERERERERERERERERERERER";

/// Keeps all that the program prints.
struct User {
    computer: Computer,
    printed: Scratch,
    runs: Cell<u32>,
}

impl User {
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let ran = self.computer.run(&arguments.split(' ').collect::<Vec<_>>());
        self.runs.update(|runs| runs + 1);
        self.printed
            .write(&format!("{} {arguments}", self.runs.get()), format!("{}{}", ran.stdout, ran.stderr));
        ran.ok()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} -o json"))).unwrap()
    }

    #[track_caller]
    fn kubectl(&self, arguments: &str) -> String {
        let common = ["--kubeconfig=kubeconfig", "--request-timeout=30s"];
        self.computer.kubectl(&common.into_iter().chain(arguments.split(' ')).collect::<Vec<_>>()).ok()
    }
}

#[test]
fn a_cluster_serves_kubectl_shows_no_secret_and_leaves_no_contract() {
    let Some(lab) = ThreeFoldLab::start() else { return };
    lab.seed();
    let grid = lab.simulator();
    let (others, their_keys) = (grid.chain().contracts(), wireguard_keys(grid));
    let user = User { computer: Computer::new(), printed: Scratch::create(), runs: Cell::new(0) };
    user.computer.write("account.json", lab.account_json());
    user.computer.write("demo.json", spec());
    user.run("account add test --provider threefold -f account.json");
    user.run("plan -f demo.json");
    assert_eq!(grid.chain().extrinsics(), []);

    user.run("apply -f demo.json --yes");
    let mut machines = grid.machines();
    machines.retain(|machine| !machine.seeded);
    machines.sort_by(|one, other| one.name.cmp(&other.name));
    let [master, worker] = &machines[..] else { panic!("{} machines", machines.len()) };
    grid.check_network(&master.network).unwrap();
    assert!(lab.machine(&worker.name).stdout("cat /root/.ssh/authorized_keys").contains(USER_KEY));

    user.computer.write("kubeconfig", user.run("kubeconfig demo"));
    user.kubectl("wait nodes --all --for=condition=Ready --timeout=0s");
    assert_eq!(
        user.kubectl("get nodes -o jsonpath={.items[*].status.addresses[0].address}"),
        format!("{} {}", master.private_ip, worker.private_ip)
    );
    assert_eq!(user.json("status demo")["nodes"], json!({"controlPlane": 1, "workers": 1, "ready": 2}));
    assert_eq!(user.run("plan -f demo.json").lines().next(), Some("Nothing to do."));
    assert_eq!(user.json("cloud demo")["drift"], json!([]));
    for arguments in ["spec demo", "machines demo", "account survey test", "operation list"] {
        user.run(arguments);
    }
    for (machine, role) in [(master, "server"), (worker, "agent")] {
        let log = user.run(&format!("logs demo {}", machine.name));
        assert!(log.contains(&format!("k3s {role} is up and running")), "{log}");
    }

    user.run("file demo wireguard --file demo.conf");
    let tunnel = fs::read_to_string(user.computer.path("demo.conf")).unwrap();
    grid.check_wireguard_file(&master.network, &tunnel).unwrap();
    let mut secrets = wireguard_keys(grid);
    secrets.retain(|key| !their_keys.contains(key));
    assert!(!secrets.is_empty() && master.env["K3S_TOKEN"] == TOKEN);
    let own_key = tunnel.lines().find_map(|line| line.strip_prefix("PrivateKey = ")).unwrap();
    secrets.extend(
        [own_key, MNEMONIC, grid.seed_hex().trim_start_matches("0x"), TOKEN, PASSPHRASE].map(String::from),
    );
    let secrets: Vec<_> = secrets.iter().map(String::as_str).collect();
    assert_no_secret_in(&user.computer.data(), &secrets);
    let seen_by_strangers = Scratch::create();
    seen_by_strangers
        .write("chain", grid.chain().contracts().iter().flat_map(|it| it.data.clone()).collect::<Vec<_>>());

    user.run("destroy demo --yes --delete-volumes");
    assert_eq!(grid.chain().contracts(), others);
    assert!(user.computer.names(&[]).is_empty() && user.computer.names(&["--forgotten"]).is_empty());
    assert!(grid.calls().iter().all(|call| call.encrypted));
    seen_by_strangers.write("relay", grid.envelopes().concat());
    seen_by_strangers.write("web", format!("{:?}", grid.requests()));
    for folder in [&user.computer.data(), user.printed.path(), seen_by_strangers.path()] {
        assert_no_secret_in(folder, &secrets);
    }
}

fn spec() -> Value {
    let pool = |name, role, public: bool| {
        let settings = json!({"cores": 2, "memoryGib": 4, "diskGib": 20, "publicIpv4": public});
        json!({"name": name, "role": role, "count": 1, "settings": settings})
    };
    json!({
        "name": "demo", "provider": "threefold", "account": "test",
        // The node would split a key at the comma.
        "settings": {"token": TOKEN, "sshKey": format!("{USER_KEY} desk, at home")},
        "pools": [pool("master", "control-plane", true), pool("workers", "worker", false)],
    })
}

/// Of every network on every node.
fn wireguard_keys(grid: &Simulator) -> Vec<String> {
    let deployments = grid.deployments();
    let workloads = deployments.iter().flat_map(|deployed| deployed.json["workloads"].as_array().unwrap());
    workloads.filter_map(|it| Some(it["data"]["wireguard_private_key"].as_str()?.to_owned())).collect()
}
