//! A cluster at the simulated Hetzner Cloud, on testbed machines, from a token to an empty bill.

use std::path::Path;

use keelyard_clouds::HetznerLab;
use keelyard_clouds::hetzner::{Access, Resource};
use keelyard_testbed::assert_no_secret_in;
use serde_json::json;

use crate::support::find::{DIALOG, PAGE, TOASTS, button, choice, exactly, fact, field, named, note_of, row};
use crate::support::{Computer, Window, alone};

const SECOND_TOKEN: &str = "SecondTokenSecondTokenSecondTokenSecondTokenSecondTokenSecondTok";

#[test]
fn three_servers_and_three_workers_are_priced_created_scaled_rolled_and_destroyed() {
    let _turn = alone();
    let Some(lab) = HetznerLab::start() else { return };
    let mut computer = Computer::with_keychain();
    computer.set_variable("KEELYARD_K3S_MIRROR", &lab.mirror());
    lab.simulator().set_stock("cpx22", "nbg1", false);
    let window = computer.launch();

    let price = create(&window, &lab);
    window.press("Open shop");
    window.see(PAGE, "3 control plane · 3 workers · 6 ready");
    let kubeconfig = window.write_kubeconfig();
    window.keys(&["Escape"]);
    assert_eq!(nodes(&computer, &kubeconfig, "").len(), 6);
    assert_eq!(nodes(&computer, &kubeconfig, "tier=batch"), ["shop-batch-1"]);

    the_bill_is_as_promised(&window, &lab, &price);
    a_second_apply_plans_nothing(&window);
    scale(&window, &price);
    assert_eq!(nodes(&computer, &kubeconfig, "").len(), 7);
    let successor = roll(&window, &lab);
    assert_eq!(nodes(&computer, &kubeconfig, "tier=batch"), [successor]);
    delete_a_pool(&window, &lab);
    assert!(nodes(&computer, &kubeconfig, "tier=batch").is_empty());
    the_token_is_replaced(&window, &lab);
    let secret = "go-template={{.data.token | base64decode}}";
    let held = computer.kubectl(&kubeconfig, &["-n", "kube-system", "get", "secret", "hcloud", "-o", secret]);
    assert_eq!(held, SECOND_TOKEN);
    a_lock_out_is_mended(&window, &lab);
    forget_and_restore(&window);

    window.open_cluster("shop", "Settings");
    window.press("Destroy…");
    window.see(&row("Will be removed", "load balancer"), "Billed €");
    window.fill("Type the cluster's name to confirm", "shop");
    window.screenshot("cloud-destroy");
    window.press("Destroy");
    window.await_success("Destroy shop");
    window.see(PAGE, "Nothing is left.");
    let left: Vec<_> = lab.simulator().resources().into_iter().map(|resource| resource.name).collect();
    assert_eq!(left, [""; 0]);
    assert!(computer.cluster_names().is_empty());
    assert_no_secret_in(&computer.data(), &[&lab.token(), SECOND_TOKEN]);
    window.quit();
}

/// Gives the monthly price that the review showed.
fn create(window: &Window, lab: &HetznerLab) -> String {
    window.go("Create a cluster");
    window.click(&choice("Hetzner Cloud"));
    window.screenshot("cloud-provider");
    window.press("Continue");
    window.fill("Name", "shop");
    window.screenshot("cloud-no-account");
    window.press("Add an account…");
    window.fill("Account name", "main");
    window.fill("API address", lab.endpoint());
    window.fill("API token", &lab.token());
    window.press("Save account");
    window.see(&field("Location"), "fsn1");
    window.see(&named("Price"), "€");
    window.screenshot("cloud-details");
    window.press("Continue");

    describe_pools(window);
    window.press("Continue");
    window.fill("Allowed addresses", &format!("{}/32", lab.host_address()));
    window.click(&choice("Install Hetzner's volume driver (CSI)"));
    window.screenshot("cloud-access");
    window.press("Continue");
    window.wait_for(&field("Mirror"));

    // On second thoughts it goes where the last pool's type is sold out, which only planning finds.
    for earlier in [field("Allowed addresses"), named("Pool 3"), field("Location")] {
        window.press("Back");
        window.wait_for(&earlier);
    }
    window.select("Location", "Nuremberg, DE (nbg1)");
    for next in [named("Pool 3"), field("Allowed addresses"), field("Mirror")] {
        window.press("Continue");
        window.wait_for(&next);
    }
    window.press("Continue");
    window.see(&format!("{}//*[@role='alert']", named("Pool 3")), "cpx22");
    window.screenshot("cloud-sold-out");
    choose_type(window, 3, "cx23");
    window.press("Continue");
    window.see(&field("Allowed addresses"), &lab.host_address().to_string());
    window.press("Continue");
    window.wait_for(&field("Mirror"));
    window.press("Continue");

    let price = window.see(&fact("Monthly price"), "€");
    window.see(&named("Price"), &price);
    window.see(PAGE, "provider: hetzner");
    window.screenshot("cloud-review");
    window.press("Create several…");
    window.fill("More names", "shop-2");
    window.press("Review");
    assert_eq!(window.wait_for(&fact("shop-2")), price);
    window.wait_for(&button("Create 2 clusters"));
    window.screenshot("cloud-several");
    window.press("Cancel");
    assert!(lab.simulator().resources().is_empty());
    window.press("Create cluster");
    window.await_success("Create shop");
    window.screenshot("cloud-created");
    window.press("Back up…");
    window.see(DIALOG, "Back up the vault");
    window.press("Cancel");
    price
}

/// The third worker gets a pool of its own, which is quick to roll. The last pool's fields get filled.
fn describe_pools(window: &Window) {
    window.wait_for(&named("Pool 2"));
    window.fill("Machines", "2");
    window.press("Advanced");
    window.fill("Maximum", "3");
    window.press("Advanced");
    window.press("Add a pool");
    window.wait_for(&named("Pool 3"));
    window.fill("Pool name", "batch");
    choose_type(window, 3, "cpx22");
    window.press("Advanced");
    window.fill("Node labels", "tier=batch");
    window.screenshot("cloud-pools");
    window.click(&named("Price"));
    window.see(&named("Price items"), "cpx22");
    window.screenshot("cloud-price");
    window.keys(&["Escape"]);
}

fn choose_type(window: &Window, pool: usize, name: &str) {
    window.click(&format!(
        "{}{}/../button",
        named(&format!("Pool {pool}")),
        exactly("label", "Machine type")
    ));
    window.wait_for(&format!("{}//td/div/button[@disabled]", named("Machine types")));
    window.screenshot("cloud-types");
    window.type_line(name);
    window.wait_until_gone(DIALOG);
    window.see(&named(&format!("Pool {pool}")), name);
}

fn the_bill_is_as_promised(window: &Window, lab: &HetznerLab, price: &str) {
    window.press("Cloud");
    assert_eq!(window.wait_for(&fact("Monthly cost")), price);
    window.see(&fact("Drift"), "Matches its spec");
    let balancer = &of_kind(lab, "load_balancer")[0].json["public_net"]["ipv4"]["ip"];
    window.see(&fact("API address"), balancer.as_str().unwrap());
    for resource in ["server", "load_balancer"].into_iter().flat_map(|kind| of_kind(lab, kind)) {
        window.see(&row("Cloud resources", &resource.name), "€");
    }
    window.screenshot("cloud-view");
    window.press("Machines");
    window.wait_for(&button("Take a snapshot"));
    window.see(&row("Machines of batch", "shop-batch-1"), "Up to date");
    window.screenshot("cloud-machines");
    window.go("Fleet");
    window.see_in_fleet("shop", price);
    window.see(&named("Fleet cost"), price);
    window.screenshot("cloud-fleet");
}

fn a_second_apply_plans_nothing(window: &Window) {
    window.open_cluster("shop", "Machines");
    window.press("Edit pools and version");
    window.wait_for(&named("Pool 3"));
    window.press("Back");
    window.wait_for(&format!("{}[@disabled]", field("Location")));
    window.screenshot("cloud-edit");
    window.press("Continue");
    window.wait_for(&named("Pool 3"));
    go_on_to_the_review(window);
    assert_eq!(window.wait_for(&named("Plan")), "Nothing needs to be done.");
    assert_eq!(window.wait_for(&fact("Difference a month")), "None");
    window.press("Apply changes");
    window.see(TOASTS, "shop already matches this spec");
}

fn go_on_to_the_review(window: &Window) {
    for next in [field("Allowed addresses"), field("Mirror"), named("Plan")] {
        window.press("Continue");
        window.wait_for(&next);
    }
}

fn scale(window: &Window, price: &str) {
    window.open_cluster("shop", "Machines");
    window.click(&(named("Group workers") + &button("Scale…")));
    window.fill("Machines", "4");
    window.press("Review");
    window.wait_for(&format!("{}[@role='alert']", note_of("Machines")));
    window.screenshot("cloud-scale-refused");
    window.fill("Machines", "3");
    window.press("Review");
    assert_eq!(window.wait_for(&fact("Now")), price);
    window.see(&fact("Difference a month"), "+€");
    let afterwards = window.wait_for(&fact("Afterwards"));
    window.screenshot("cloud-scale");
    window.press("Apply changes");
    window.await_success("Change shop");
    window.go("Fleet");
    window.see_in_fleet("shop", &afterwards);
}

/// Gives the name of the new machine.
fn roll(window: &Window, lab: &HetznerLab) -> String {
    window.open_cluster("shop", "Machines");
    window.see(&named("Group workers"), "3 machines · target 3, max 3");
    window.choose_for("shop-batch-1", "Replace…");
    window.see(&format!("{DIALOG}{}", named("Will be lost")), "shop-batch-1");
    window.screenshot("cloud-replace");
    window.press("Cancel");

    window.choose_for("batch", "Edit…");
    choose_type(window, 3, "cx33");
    go_on_to_the_review(window);
    window.see(&named("Will be removed"), "shop-batch-1");
    window.see(&fact("Difference a month"), "+€");
    window.screenshot("cloud-roll");
    window.press("Apply changes");
    window.await_success("Change shop");

    let batch: Vec<_> =
        of_kind(lab, "server").into_iter().filter(|one| one.name.contains("-batch-")).collect();
    let [successor] = &batch[..] else { panic!("{batch:?}") };
    assert_eq!(successor.json["server_type"]["name"], "cx33");
    window.open_cluster("shop", "Machines");
    let shown = window.see(&row("Machines of batch", &successor.name), "cx33");
    assert!(shown.contains("Up to date") && shown.contains("Ready"), "{shown}");
    successor.name.clone()
}

fn delete_a_pool(window: &Window, lab: &HetznerLab) {
    window.choose_for("batch", "Delete pool…");
    window.see(&named("Will be lost"), "Billed €");
    window.press("Delete pool");
    window.await_success("Delete pool batch in shop");
    assert_eq!(of_kind(lab, "server").len(), 6);
    window.open_cluster("shop", "Machines");
    window.wait_for(&named("Group workers"));
    window.wait_until_gone(&named("Group batch"));
}

fn forget_and_restore(window: &Window) {
    window.open_cluster("shop", "Settings");
    window.press("Forget…");
    window.press("Forget");
    window.see(&row("Forgotten, still billed", "shop"), "€");
    window.screenshot("cloud-forgotten");
    window.go("Accounts");
    window.see(&row("Clusters found", "shop"), "Forgotten, still billed");
    window.press("Restore");
    window.see(&row("Clusters found", "shop"), "On the fleet");
}

/// Someone shuts both ways in at the console.
fn a_lock_out_is_mended(window: &Window, lab: &HetznerLab) {
    let (firewall, balancer) = (&of_kind(lab, "firewall")[0], &of_kind(lab, "load_balancer")[0]);
    window.open_cluster("shop", "Cloud");
    window.see(&fact("Drift"), "Matches its spec");
    let act = |path: String, body| lab.simulator().call("POST", &path, body);
    act(format!("/firewalls/{}/actions/set_rules", firewall.id), json!({ "rules": [] }));
    act(format!("/load_balancers/{}/actions/delete_service", balancer.id), json!({ "listen_port": 6443 }));
    window.press("Edit allowed addresses");
    window.see(&field("Allowed addresses"), &lab.host_address().to_string());

    window.open_cluster("shop", "Cloud");
    window.press("Ask again");
    window.see(&named("Drift"), "firewall");
    window.screenshot("cloud-drift");
    window.press("Machines");
    window.see(&row("Machines of servers", "shop-servers-1"), "Unknown");
    window.screenshot("cloud-silent");
    window.press("Cloud");
    window.press("Apply the spec…");
    window.press("Apply changes");
    window.await_success("Change shop");
    assert_eq!(of_kind(lab, "firewall")[0].json["rules"], firewall.json["rules"]);
    window.go("Fleet");
    window.see_in_fleet("shop", "Healthy");
}

fn the_token_is_replaced(window: &Window, lab: &HetznerLab) {
    lab.simulator().add_token(SECOND_TOKEN, Access::ReadWrite);
    window.go("Accounts");
    window.press("Replace…");
    window.fill("API address", lab.endpoint());
    window.fill("API token", SECOND_TOKEN);
    window.press("Save account");
    window.see(&row("Secrets", "shop"), "Updated");
    window.screenshot("cloud-token");
    window.press("Done");
}

fn of_kind(lab: &HetznerLab, kind: &str) -> Vec<Resource> {
    lab.simulator().resources().into_iter().filter(|resource| resource.kind == kind).collect()
}

fn nodes(computer: &Computer, kubeconfig: &Path, label: &str) -> Vec<String> {
    let names = "jsonpath={.items[*].metadata.name}";
    let listed = computer.kubectl(kubeconfig, &["get", "nodes", "-l", label, "-o", names]);
    listed.split_whitespace().map(str::to_owned).collect()
}
