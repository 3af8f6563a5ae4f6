//! k3s on the simulated ThreeFold Grid, on testbed machines, from a mnemonic to a twin with no contract.

use std::collections::BTreeMap;
use std::fs;

use keelyard_clouds::ThreeFoldLab;
use keelyard_clouds::threefold::{MNEMONIC, node};
use keelyard_testbed::assert_no_secret_in;

use crate::support::find::{DIALOG, PAGE, TOASTS, button, fact, field, named, row};
use crate::support::{Computer, Window, alone};

const TOKEN: &str = "OwnToken4711xyz";

#[test]
fn a_master_and_a_worker_are_created_scaled_refreshed_and_destroyed() {
    let _turn = alone();
    let Some(lab) = ThreeFoldLab::start() else { return };
    let grid = lab.simulator();
    let computer = Computer::with_keychain();
    let window = computer.launch();

    describe_shop(&window, &lab);
    price_several(&window);
    assert!(grid.resources().is_empty());
    window.press("Create cluster");
    window.await_success("Create shop");
    window.screenshot("threefold-created");
    window.press("Open shop");
    window.see(PAGE, "1 control plane · 1 worker · 2 ready");
    window.screenshot("threefold-overview");
    let kubeconfig = window.write_kubeconfig();
    window.press("Done");
    assert_eq!(computer.node_count(&kubeconfig), 2);
    assert!(grid.machines().iter().all(|machine| machine.env["K3S_TOKEN"] == TOKEN));

    window.press("Machines");
    window.click(&(named("Group workers") + &button("Scale…")));
    window.fill("Machines", "2");
    window.press("Review");
    window.see(&fact("Difference a month"), "+$");
    window.screenshot("threefold-scale");
    window.press("Apply changes");
    window.await_success("Change shop");
    window.open_cluster("shop", "Overview");
    window.see(PAGE, "2 workers · 3 ready");
    assert_eq!(computer.node_count(&kubeconfig), 3);

    let tunnel_key = save_wireguard_file(&window, &computer, &lab);
    follow_trouble(&window, &lab);

    window.open_cluster("shop", "Settings");
    window.press("Destroy…");
    window.confirm_destroy("shop", "threefold-destroy");
    let left: Vec<_> = grid.resources().into_iter().map(|contract| contract.name).collect();
    assert_eq!(left, [""; 0]);
    assert!(computer.cluster_names().is_empty());
    assert_no_secret_in(&computer.data(), &[MNEMONIC, TOKEN, &tunnel_key]);
    window.quit();
}

/// From an empty window to the review.
fn describe_shop(window: &Window, lab: &ThreeFoldLab) {
    let account: BTreeMap<String, String> = serde_json::from_str(&lab.account_json()).unwrap();
    window.begin_shop("ThreeFold Grid");
    window.press("Add an account…");
    window.fill("Account name", "main");
    window.fill("Mnemonic", MNEMONIC);
    window.screenshot("threefold-account");
    // Chosen before anything is sent, so that no real network is asked.
    window.select("Network", "Custom");
    window.press("Advanced");
    for (key, label) in
        [("chain", "Chain"), ("relay", "Relay"), ("proxy", "Grid proxy"), ("kyc", "KYC"), ("hub", "Hub")]
    {
        window.fill(&format!("{label} address"), &account[key]);
        // The driver does not scroll to a field that is half behind the dialog's footer.
        window.script("document.activeElement.scrollIntoView({ block: 'start' })", vec![]);
    }
    window.press("Save account");
    window.see(&fact("Twin"), &lab.simulator().twin_id().to_string());
    window.see(&fact("KYC"), "Verified");
    window.see(&fact("Balance"), "TFT");
    window.screenshot("threefold-placement");
    window.press("Continue");
    window.fill_within(&named("Pool 2"), "Machines", "1");
    window.see(&format!("{PAGE}//footer"), "TFT");
    window.screenshot("threefold-pools");
    window.click(&(named("Pool 2") + &button("Advanced")));
    let hidden = format!("//option[starts-with(normalize-space(), 'Node {}')]", node::HIDDEN);
    window.click(&(named("Pool 2") + &hidden));
    window.wait_for(&field("Mycelium seed"));
    assert!(window.texts(&field("Taints")).is_empty());
    window.screenshot("threefold-advanced");
    window.press("Continue");
    window.fill("Cluster token", TOKEN);
    window.screenshot("threefold-access");
    window.go_to_review();
    window.see(&named("Monthly price"), "TFT");
    assert!(!window.wait_for("//body").contains(TOKEN));
    window.screenshot("threefold-review");
}

fn price_several(window: &Window) {
    window.press("Create several…");
    window.fill("More names", "blog, Not_Legal");
    window.press("Review");
    window.see(DIALOG, "Not_Legal: That name cannot be used");
    window.fill("More names", "blog");
    window.press("Review");
    assert_eq!(window.wait_for(&fact("blog")), window.wait_for(&fact("shop")));
    window.see(&fact("A month, in all"), "$");
    window.screenshot("threefold-several");
    window.press("Cancel");
}

/// Gives the user's private key.
fn save_wireguard_file(window: &Window, computer: &Computer, lab: &ThreeFoldLab) -> String {
    let file = computer.path("shop.conf");
    window.press("Settings");
    window.press("Save WireGuard tunnel");
    window.choose_file("^Save", &file);
    window.see(TOASTS, "shop.conf");
    window.screenshot("threefold-settings");
    let text = fs::read_to_string(file).unwrap();
    let grid = lab.simulator();
    grid.check_wireguard_file(&grid.machines()[0].network, &text).unwrap();
    text.lines().find_map(|line| line.strip_prefix("PrivateKey = ")).unwrap().into()
}

/// A worker's contract is cancelled elsewhere, the other's node falls silent, and the master's bill is unpaid.
fn follow_trouble(window: &Window, lab: &ThreeFoldLab) {
    let grid = lab.simulator();
    let (workers, masters): (Vec<_>, Vec<_>) =
        grid.machines().into_iter().partition(|machine| !machine.env["K3S_URL"].is_empty());
    grid.chain().cancel_contract(workers[1].contract_id);
    window.open_cluster("shop", "Settings");
    window.press("Refresh…");
    window.wait_for(&format!("{DIALOG}{}", named("Plan")));
    window.screenshot("threefold-refresh");
    window.click(&format!("{DIALOG}//footer/button[last()]"));
    window.await_success(&window.wait_for(&format!("{PAGE}//article//h2")));
    window.open_cluster("shop", "Cloud");
    window.see(&fact("Drift"), "Matches its spec");

    grid.set_online(workers[0].node_id, false);
    grid.chain().start_grace_period(masters[0].contract_id);
    window.press("Ask again");
    window.see(&named("Cloud resources"), "grace period until");
    window.screenshot("threefold-cloud");
    window.press("Machines");
    window.see(&row("Machines of workers", &workers[0].name), "Unreachable, still billed");
    window.screenshot("threefold-machines");
    window.go("Accounts");
    window.see(&named("Clusters found"), "On the fleet as shop");
    window.screenshot("threefold-survey");
}
