//! k3s at the simulated STACKIT, on testbed machines, from a key to an empty project.

use keelyard_clouds::StackitLab;

use crate::support::find::{PAGE, fact, field, named, row};
use crate::support::{Computer, alone};

#[test]
fn a_server_and_a_worker_are_created_scaled_and_destroyed() {
    let _turn = alone();
    let Some(lab) = StackitLab::start() else { return };
    let mut computer = Computer::with_keychain();
    computer.set_variable("KEELYARD_K3S_MIRROR", &lab.mirror());
    let window = computer.launch();

    window.begin_shop("STACKIT servers");
    window.press("Add an account…");
    window.fill_account(&lab.account_json());
    window.press("Save account");
    window.see(&field("Zone"), "eu01");
    window.screenshot("stackit-details");
    window.press("Continue");
    window.wait_for(&named("Pool 2"));
    for pool in ["Pool 1", "Pool 2"] {
        window.fill_within(&named(pool), "Machines", "1");
    }
    window.screenshot("stackit-pools");
    window.press("Advanced");
    window.fill("Boot volume size", "40");
    window.screenshot("stackit-advanced");
    window.press("Continue");
    window.fill("Allowed addresses", &format!("{}/32", lab.host_address()));
    window.screenshot("stackit-access");
    window.go_to_review();
    assert!(lab.simulator().resources().is_empty());
    window.create_unpriced_shop("stackit");
    window.see(PAGE, "1 control plane · 1 worker · 2 ready");
    let kubeconfig = window.write_kubeconfig();
    window.press("Done");
    assert_eq!(computer.node_count(&kubeconfig), 2);

    window.scale_workers("shop", 2, "stackit");
    assert_eq!(computer.node_count(&kubeconfig), 3);
    let disks = lab.simulator().list("volumes");
    assert_eq!(disks.iter().filter(|disk| disk["size"] == 40).count(), 2, "{disks:?}");
    window.open_cluster("shop", "Cloud");
    window.see(&fact("Drift"), "Matches its spec");
    window.see(&row("Cloud resources", "shop-workers-2"), "Price not available");
    window.see(&row("Cloud resources", "Boot volume of shop-workers-2"), "40 GB");
    window.screenshot("stackit-cloud");
    window.press("Machines");
    window.see(&row("Machines of workers", "shop-workers-2"), "Ready");
    window.screenshot("stackit-machines");

    window.press("Settings");
    window.press("Destroy…");
    window.confirm_destroy("shop", "stackit-destroy");
    let left: Vec<_> = lab.simulator().resources().into_iter().map(|resource| resource.name).collect();
    assert_eq!(left, [""; 0]);
    assert!(computer.cluster_names().is_empty());
    window.quit();
}
