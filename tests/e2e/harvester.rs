//! k3s on the stand-in for Harvester, on testbed machines, from a kubeconfig to an empty namespace.

use keelyard_clouds::HarvesterLab;
use keelyard_clouds::harvester::User;
use keelyard_testbed::assert_no_secret_in;

use crate::support::find::{DIALOG, PAGE, button, exactly, fact, field, named, note_of, row};
use crate::support::{Computer, Window, alone};

#[test]
fn a_server_and_a_worker_are_created_scaled_and_destroyed_with_their_credential() {
    let _turn = alone();
    let Some(lab) = HarvesterLab::start() else { return };
    let mut computer = Computer::with_keychain();
    computer.set_variable("KEELYARD_K3S_MIRROR", &lab.mirror());
    let window = computer.launch();
    let names_of = |kind: &str| -> Vec<String> {
        let resources = lab.host().resources("vms").into_iter();
        resources.filter(|resource| resource.kind == kind).map(|resource| resource.name).collect()
    };

    describe_shop(&window, &lab);
    assert!(lab.host().resources("vms").is_empty());
    window.press("Create cluster");
    window.await_success("Create shop");
    look(&window, "created");
    window.press("Open shop");
    window.see(PAGE, "1 control plane · 1 worker · 2 ready");
    look(&window, "overview");
    let kubeconfig = window.write_kubeconfig();
    window.press("Done");
    assert_eq!(computer.node_count(&kubeconfig), 2);

    window.press("Machines");
    window.click(&(named("Group workers") + &button("Scale…")));
    window.fill("Machines", "2");
    window.press("Review");
    window.see(&fact("Size afterwards"), "10 CPU cores");
    look(&window, "scale");
    window.press("Apply changes");
    window.await_success("Change shop");
    assert_eq!(computer.node_count(&kubeconfig), 3);
    assert_eq!(names_of("VirtualMachine").len(), 3);

    tour(&window);
    let before = names_of("Secret");
    window.go("Vault");
    window.see(&row("Guest credentials", "shop"), "in 30 days");
    look(&window, "vault");
    window.click(&(row("Guest credentials", "shop") + &button("Rotate…")));
    window.wait_for(&format!("{DIALOG}{}", named("Plan")));
    look(&window, "rotate");
    window.click(&format!("{DIALOG}//footer/button[last()]"));
    window.await_success(&window.wait_for(&format!("{PAGE}//article//h2")));
    let after = names_of("Secret");
    assert_eq!(after.iter().filter(|name| !before.contains(name)).count(), 1, "{before:?} {after:?}");
    assert_eq!(after.len(), before.len());

    window.open_cluster("shop", "Settings");
    window.press("Destroy…");
    assert_unbilled(&window.confirm_destroy("shop", "harvester-destroy"));
    let left: Vec<_> = lab.host().resources("vms").into_iter().map(|resource| resource.name).collect();
    assert_eq!(left, [""; 0]);
    assert!(computer.cluster_names().is_empty());
    window.go("Vault");
    window.wait_for(&row("Credentials", "Cloud account"));
    window.wait_until_gone(&named("Guest credentials"));
    assert_no_secret_in(&computer.data(), &[lab.host().token(User::Admin)]);
    window.quit();
}

/// From an empty window to the review.
fn describe_shop(window: &Window, lab: &HarvesterLab) {
    window.begin_shop("Harvester");
    window.press("Add an account…");
    window.fill("Account name", "main");
    window.fill("Kubeconfig", &lab.host().kubeconfig(User::Admin));
    look(window, "account");
    window.press("Save account");
    window.see(&field("Network"), "default/vlan10");
    window.select("Namespace", "vms");
    window.select("Image", "Debian 12");
    look(window, "placement");
    window.press("Continue");
    window.wait_for(&named("Pool 2"));
    for pool in ["Pool 1", "Pool 2"] {
        window.fill_within(&named(pool), "Machines", "1");
    }
    window.fill_within(&named("Pool 2"), "CPU cores", "4");
    window.see(&named("Total size"), "6 CPU cores");
    look(window, "pools");
    window.press("Continue");
    window.select("API access", "kube-vip");
    window.wait_for(&field("Virtual IP"));
    window.press("Continue");
    window.see(&note_of("Virtual IP"), "kube-vip needs a virtual IP");
    look(window, "kube-vip");
    window.click(&(field("API access") + &exactly("option", "Harvester's load balancer")));
    window.wait_until_gone(&field("Virtual IP"));
    window.fill("Credential lifetime (days)", "30");
    look(window, "access");
    window.go_to_review();
    window.see(&fact("Size"), "6 CPU cores");
    look(window, "review");
}

/// The screens on which another cloud shows a price.
fn tour(window: &Window) {
    window.open_cluster("shop", "Cloud");
    window.see(&fact("Drift"), "Matches its spec");
    window.wait_for(&row("Cloud resources", "shop-workers-2"));
    look(window, "cloud");
    window.press("Machines");
    window.see(&row("Machines of workers", "shop-workers-2"), "Ready");
    look(window, "machines");
    window.go("Fleet");
    window.see_in_fleet("shop", "Harvester");
    look(window, "fleet");
    window.open_cluster("shop", "Settings");
    window.press("Forget…");
    look(window, "forget");
    window.press("Forget");
    assert_unbilled(&window.wait_for(&row("Forgotten", "shop")));
    window.screenshot("harvester-forgotten");
    window.go("Accounts");
    window.see(&row("Clusters found", "shop"), "Forgotten");
    window.wait_for(&exactly("h2", "In no cluster"));
    window.wait_for(&format!("{}{}[@disabled]", row("Guest credentials", "shop"), button("Rotate…")));
    look(window, "survey");
    window.press("Restore");
    window.see(&row("Clusters found", "shop"), "On the fleet");
    window.press("Replace…");
    window.wait_for(&field("Kubeconfig"));
    look(window, "replace");
    window.press("Cancel");
}

#[track_caller]
fn look(window: &Window, screen: &str) {
    window.screenshot(&format!("harvester-{screen}"));
    assert_unbilled(&window.wait_for("//body"));
}

#[track_caller]
fn assert_unbilled(shown: &str) {
    let shown = shown.to_lowercase();
    for word in ["price", "bill", "cost", "a month"] {
        assert!(!shown.contains(word), "{word:?} is in: {shown}");
    }
}
