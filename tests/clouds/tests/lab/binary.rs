use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use keelyard_testbed::{Network, Scratch, eventually, kubectl};
use serde_json::{Value, json};

use crate::{api, create_server, link_to, public_address, stdout};

fn testbed(arguments: &[&str], folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_keelyard-testbed"));
    command.args(arguments).arg("--dir").arg(folder);
    command
}

/// It ends with the test process, which holds its input.
fn up(provider: &str, flags: &[&str], folder: &Path, temporary: &Scratch) -> Child {
    let mut command = testbed(&[&["up", provider, "--until-input-ends"], flags].concat(), folder);
    command.env("TMPDIR", temporary.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "ready");
    child
}

fn billed(folder: &Path) -> Vec<Value> {
    serde_json::from_str(&stdout(&mut testbed(&["billed"], folder))).unwrap()
}

#[track_caller]
fn fails(arguments: &[&str], folder: &Path, code: i32, words: &str) {
    let output = testbed(arguments, folder).output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && complaint.contains(words), "{complaint}");
    assert!(output.stdout.is_empty());
}

#[test]
fn up_serves_a_cloud_until_it_is_ended_and_billed_lists_what_exists() {
    let [parent, temporary] = [(); 2].map(|()| Scratch::create());
    // Longer than a socket's path may be.
    let folder = parent.path().join("a folder ".repeat(15));
    fails(&["up", "nimbus"], &folder, 2, "invalid value 'nimbus'");
    fails(&["up", "hetzer"], &folder, 2, "hetzner");
    fails(&["up", "three-fold"], &folder, 2, "threefold");
    if Network::start().is_none() {
        return;
    }
    let mut serving = up("hetzner", &[], &folder, &temporary);
    assert_eq!(stdout(&mut testbed(&["billed"], &folder)), "[]");
    fails(&["up", "hetzner", "--until-input-ends"], &folder, 1, "already serves");
    let [account, cluster] =
        ["account.json", "cluster.yaml"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
    assert!(cluster.starts_with("name: demo\nprovider: hetzner\naccount: test\n"), "{cluster}");
    let channels = format!("{}/v1-release/channels", cluster.rsplit("mirror: ").next().unwrap().trim());
    assert!(stdout(Command::new("curl").args(["-fsS", "--noproxy", "*", &channels])).contains("stable"));

    let address = public_address(&create_server(&account, json!({"name": "one"})));
    assert!(billed(&folder).iter().any(|it| it["kind"] == "server" && it["name"] == "one"));
    let link = link_to(address).unwrap();
    let index = || fs::read_to_string(format!("/sys/class/net/{link}/ifindex")).ok();
    let (before, _input) = (index(), serving.stdin.take());
    stdout(Command::new("kill").arg(serving.id().to_string()));
    assert!(serving.wait().unwrap().success());
    assert!(!folder.exists());
    let is_clean = || fs::read_dir(temporary.path()).unwrap().next().is_none();
    eventually("its link and its files to go", || (index() != before && is_clean()).then_some(()));
    fails(&["billed"], &folder, 1, "no testbed serves");

    let mut seeded = up("hetzner", &["--seed"], &folder, &temporary);
    let servers = api(&fs::read_to_string(folder.join("account.json")).unwrap(), "/servers", None);
    let kops = &servers["servers"][0];
    assert!(kops["status"] == "running" && kops["labels"]["kops.k8s.io/cluster"].is_string(), "{kops}");
    assert!(billed(&folder).iter().any(|it| it["name"] == "stray-volume"));
    assert_eq!(link_to(public_address(kops)), None, "a seeded server has no machine");
    // Waiting closes its input.
    assert!(seeded.wait().unwrap().success());
    assert!(!folder.exists());
}

#[test]
fn up_serves_the_other_clouds_with_what_they_were_seeded_with() {
    let clouds = [("stackit-ske", "cluster", 401), ("alibaba", "cluster", 400), ("stackit", "volume", 401)];
    for (provider, seeded, unsigned) in clouds {
        if provider == "stackit" && Network::start().is_none() {
            return;
        }
        let [parent, temporary] = [(); 2].map(|()| Scratch::create());
        let folder = parent.path().join("cloud");
        let mut serving = up(provider, &["--seed"], &folder, &temporary);
        let [account, cluster] =
            ["account.json", "cluster.yaml"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
        assert!(
            cluster.starts_with(&format!("name: demo\nprovider: {provider}\naccount: test\n")),
            "{cluster}"
        );
        let endpoint =
            serde_json::from_str::<Value>(&account).unwrap()["endpoint"].as_str().unwrap().to_owned();
        assert!(endpoint.starts_with("http://127.0.0.1:"), "{endpoint}");
        let status = ["-sS", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}"];
        let status = stdout(Command::new("curl").args(status).arg(format!("{endpoint}/iaas/v2/keypairs")));
        assert_eq!(status, unsigned.to_string(), "{provider}");
        let bill = billed(&folder);
        assert!(bill.iter().any(|it| it["kind"] == seeded && it["billed"] == true), "{bill:?}");
        assert!(serving.wait().unwrap().success());
        assert!(!folder.exists());
        eventually("its files to go", || {
            fs::read_dir(temporary.path()).unwrap().next().is_none().then_some(())
        });
    }
}

#[test]
fn up_serves_a_harvester_whose_account_sees_what_was_seeded() {
    if Network::start().is_none() {
        return;
    }
    let [parent, temporary] = [(); 2].map(|()| Scratch::create());
    let folder = parent.path().join("cloud");
    let mut serving = up("harvester", &["--seed"], &folder, &temporary);
    let [account, cluster] =
        ["account.json", "cluster.yaml"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
    assert!(cluster.starts_with("name: demo\nprovider: harvester\naccount: test\n"), "{cluster}");
    let account: Value = serde_json::from_str(&account).unwrap();
    let kubeconfig = parent.write("kubeconfig", account["kubeconfig"].as_str().unwrap());
    let disks = stdout(kubectl(&kubeconfig).args(["-n", "vms", "get", "pvc", "-o", "name"]));
    assert!(disks.contains("/stray-disk"), "{disks}");
    let bill = billed(&folder);
    assert!(bill.iter().any(|it| it["kind"] == "VirtualMachine" && it["name"] == "shop-pool1-1"), "{bill:?}");
    assert!(serving.wait().unwrap().success());
    assert!(!folder.exists());
    eventually("its files to go", || fs::read_dir(temporary.path()).unwrap().next().is_none().then_some(()));
}

#[test]
fn up_serves_a_grid_whose_proxy_lists_what_was_seeded() {
    if Network::start().is_none() {
        return;
    }
    let [parent, temporary] = [(); 2].map(|()| Scratch::create());
    let folder = parent.path().join("cloud");
    let mut serving = up("threefold", &["--seed"], &folder, &temporary);
    let [account, cluster] =
        ["account.json", "cluster.yaml"].map(|name| fs::read_to_string(folder.join(name)).unwrap());
    assert!(cluster.starts_with("name: demo\nprovider: threefold\naccount: test\n"), "{cluster}");
    let bill = billed(&folder);
    assert!(bill.iter().any(|it| it["kind"] == "machine" && it["labels"]["name"] == "legacy"), "{bill:?}");
    assert!(bill.iter().any(|it| it["labels"]["name"] == "forgotten" && it["billed"] == true), "{bill:?}");

    let account: Value = serde_json::from_str(&account).unwrap();
    let contracts = format!("{}/contracts", account["proxy"].as_str().unwrap());
    assert!(contracts.starts_with("http://127.0.0.1:"), "{contracts}");
    eventually("the proxy to list every contract", || {
        let listed = stdout(Command::new("curl").args(["-fsS", "--noproxy", "*", &contracts]));
        let listed: Vec<Value> = serde_json::from_str(&listed).unwrap();
        bill.iter().all(|it| listed.iter().any(|contract| contract["contract_id"] == it["id"])).then_some(())
    });
    assert!(serving.wait().unwrap().success());
    assert!(!folder.exists());
    eventually("its files to go", || fs::read_dir(temporary.path()).unwrap().next().is_none().then_some(()));
}
