//! A k3s cluster on testbed machines, from the wizard to its destruction.

use std::path::Path;

use keelyard_testbed::{Machine, MachineOptions, Network, assert_no_secret_in};

use crate::support::find::{DIALOG, PAGE, button, choice, field, named, note_of, row};
use crate::support::{Computer, Window, alone};

const SNAPSHOT_PASSPHRASE: &str = "for a rainy day";

#[test]
fn three_servers_and_three_workers_are_created_scaled_upgraded_and_destroyed() {
    let _turn = alone();
    let Some(network) = Network::start() else { return };
    let machines =
        ["s1", "s2", "s3", "w1", "w2", "w3", "w4"].map(|name| network.add(MachineOptions::named(name)));
    let [servers, workers] = [&machines[..3], &machines[3..]].map(|some| some.iter().collect::<Vec<_>>());
    let balancer = network.balancer(&servers);
    let computer = Computer::with_keychain();
    let window = computer.launch();

    window.go("Create a cluster");
    window.click(&choice("Your own machines"));
    window.screenshot("ssh-provider");
    window.press("Continue");
    window.fill("Name", "lab");
    add_account(&window, &computer, network.client_key());
    describe_pools(&window, &servers, &workers[..3]);
    window.fill("Mirror", &network.mirror());
    window.select("k3s version", "v1.33");
    window.press("Continue");
    window.see(&note_of("API address"), "address");
    window.screenshot("ssh-kubernetes");
    window.fill("API address", &balancer.address().to_string());
    window.press("Continue");
    window.see(PAGE, "provider: ssh");
    window.screenshot("ssh-review");
    window.press("Create cluster");
    window.see(PAGE, "SHA256:");
    window.screenshot("ssh-host-keys");
    window.press("Trust these keys");
    window.await_success("Create lab");

    window.press("Open lab");
    window.see(PAGE, "3 control plane · 3 workers · 6 ready");
    let kubeconfig = window.write_kubeconfig();
    window.keys(&["Escape"]);
    assert_eq!(nodes(&computer, &kubeconfig, "tier=web"), ["v1.33.7+k3s3"; 3]);
    look_at_a_machine(&window, servers[0]);

    window.press("Edit pools and version");
    window.fill("Machines", &hosts(&workers[1..]));
    window.press("Continue");
    window.wait_for(&field("Mirror"));
    window.press("Continue");
    window.see(&named("Will be removed"), &workers[0].address().to_string().replace('.', "-"));
    window.screenshot("ssh-scale");
    window.press("Apply changes");
    window.press("Trust this key");
    window.await_success("Change lab");
    assert!(!has_k3s(workers[0]) && has_k3s(workers[3]));
    assert_eq!(nodes(&computer, &kubeconfig, "tier=web").len(), 3);

    upgrade_with_the_window_closed(&window, &computer);
    assert_eq!(nodes(&computer, &kubeconfig, ""), ["v1.34.3+k3s1"; 6]);
    download_a_snapshot(&window, &computer);
    let token = servers[0].stdout("cat /var/lib/rancher/k3s/server/token");
    let password = token.trim().rsplit(':').next().unwrap();
    assert_no_secret_in(&computer.data(), &[network.client_key(), password]);

    window.open_cluster("lab", "Settings");
    window.wait_for(&button("Renew certificates…"));
    window.press("Destroy…");
    window.fill("Type the cluster's name to confirm", "lab");
    window.wait_for(&named("Will be removed"));
    window.screenshot("ssh-destroy");
    window.press("Destroy");
    window.await_success("Destroy lab");
    assert!(!machines.iter().any(has_k3s) && computer.cluster_names().is_empty());

    window.go("Vault");
    window.press("Show in Accounts");
    window.press("Remove lab key");
    window.press("Remove");
    window.see(PAGE, "No accounts yet");
    window.go("Vault");
    window.see(PAGE, "No credentials yet");
    window.quit();
}

fn add_account(window: &Window, computer: &Computer, key: &str) {
    window.press("Add an account…");
    window.fill("Account name", "lab key");
    window.fill("User", "ops");
    window.fill("Private key", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAA");
    window.press("Save account");
    window.see(&note_of("Private key"), "public");
    window.screenshot("ssh-account");
    window.press("Choose file…");
    window.choose_file("Choose the file", &computer.write("id_ed25519", key));
    window.wait_for(&button("Clear"));
    window.press("Save account");
    window.see(&field("Account"), "lab key");
}

/// The last pool's fields are the ones that get filled.
fn describe_pools(window: &Window, servers: &[&Machine], workers: &[&Machine]) {
    window.fill("Machines", &hosts(servers));
    window.press("Add a pool");
    window.wait_for(&named("Pool 2"));
    window.fill("Machines", &hosts(workers));
    window.fill("Node labels", "tier=web");
    window.fill("Taints", "web=true:Sometimes");
    window.press("Continue");
    window.see(&format!("{}//*[@role='alert']", named("Pool 2")), "NoSchedule");
    window.screenshot("ssh-pools");
    window.fill("Taints", "web=true:NoSchedule");
    window.press("Continue");
}

fn look_at_a_machine(window: &Window, machine: &Machine) {
    window.press("Machines");
    let own_row = row("Machines", &format!("{} · amd64", machine.address()));
    window.see(&own_row, "Running");
    window.screenshot("ssh-machines");
    window.click(&format!("{own_row}{}", button("Log")));
    window.see(&format!("{DIALOG}//pre"), "k3s");
    window.screenshot("ssh-log");
    window.press("Done");

    window.click(&format!("{own_row}{}", button("Terminal")));
    window.see(DIALOG, "Type exit");
    window.type_line(r"printf '\033[38;2;250;150;0m%s is %s\033[0m\n' $(hostname) $((6*7))");
    window.see(DIALOG, "s1 is 42");
    window.wait_for(&format!("{DIALOG}//span[contains(@style, 'rgb(250, 150, 0)')]"));
    window.screenshot("ssh-terminal");
    window.type_line("exit");
    window.see(DIALOG, "The session has ended.");
    window.press("Close");
}

fn upgrade_with_the_window_closed(window: &Window, computer: &Computer) {
    window.open_cluster("lab", "Machines");
    window.press("Edit pools and version");
    window.wait_for(&named("Pool 2"));
    window.press("Continue");
    window.select("k3s version", "v1.34");
    window.press("Continue");
    window.see(&named("Plan"), "v1.34.3+k3s1");
    window.press("Apply changes");
    window.see_operation("Change lab", "Running");
    window.finish_in_the_background();

    computer.start_again();
    window.go("Operations");
    window.see_operation("Change lab", "Running");
    window.await_success("Change lab");
}

fn download_a_snapshot(window: &Window, computer: &Computer) {
    window.open_cluster("lab", "Machines");
    window.press("Download…");
    window.fill("New passphrase", SNAPSHOT_PASSPHRASE);
    window.fill("Repeat it", SNAPSHOT_PASSPHRASE);
    window.screenshot("ssh-download");
    window.press("Save snapshot…");
    let file = computer.path("snapshot.age");
    window.choose_file("Save the snapshot", &file);
    window.wait_until_gone(DIALOG);
    assert!(std::fs::read(&file).unwrap().starts_with(b"age-encryption.org/v1"));
    window.screenshot("ssh-snapshots");

    window.press("Restore from a file…");
    window.choose_file("Choose a backup", &file);
    window.fill("Passphrase or age identity", SNAPSHOT_PASSPHRASE);
    window.press("Upload");
    window.see(&format!("{DIALOG}{}", named("Plan")), "Cannot be undone");
    window.screenshot("ssh-restore");
    window.press("Cancel");
}

fn hosts(machines: &[&Machine]) -> String {
    machines.iter().map(|machine| format!("{}\n", machine.address())).collect()
}

/// The version of each node that has the label.
fn nodes(computer: &Computer, kubeconfig: &Path, label: &str) -> Vec<String> {
    let versions = "jsonpath={.items[*].status.nodeInfo.kubeletVersion}";
    let listed = computer.kubectl(kubeconfig, &["get", "nodes", "-l", label, "-o", versions]);
    listed.split_whitespace().map(str::to_owned).collect()
}

fn has_k3s(machine: &Machine) -> bool {
    machine.run("test -e /usr/local/bin/k3s || test -e /etc/rancher/k3s").status.success()
}
