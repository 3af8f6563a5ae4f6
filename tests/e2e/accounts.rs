//! A cloud account, and what others have made in it. Its servers exist in the simulator's API alone.

use keelyard_clouds::hetzner::{Access, Kops, Options, Simulator};
use keelyard_testbed::{ControlPlane, assert_no_secret_in};

use crate::support::find::{
    DIALOG, PAGE, SIDEBAR, TOASTS, button, choice, exactly, fact, field, named, note_of, row,
};
use crate::support::kubeconfigs::{Context, kubeconfig};
use crate::support::{Computer, Window, alone};

const KOPS: &str = "prod.k8s.local";
const NOTICE: &str = "The clouds are <b>simulated</b>.";
const SECOND_TOKEN: &str = "SecondTokenSecondTokenSecondTokenSecondTokenSecondTokenSecondTok";

#[test]
fn an_account_is_added_and_a_kops_cluster_in_it_is_attached_and_thinned_out() {
    let _turn = alone();
    let simulator = Simulator::new(Options::default());
    let served = simulator.serve();
    let kops = simulator.seed_kops(KOPS, 3);
    let strays = simulator.seed_strays();
    let plane = ControlPlane::start();
    plane.add_node(&kops.needs_update[0], false, "4", "8Gi");
    let mut computer = Computer::with_keychain();
    computer.set_variable("HCLOUD_TOKEN", &simulator.token());
    computer.set_variable("HCLOUD_ENDPOINT", served.endpoint());
    computer.set_variable("KEELYARD_NOTICE", NOTICE);
    computer.connect(&kubeconfig(&[Context::admin("prod", &plane)]));
    let window = computer.launch();
    assert_eq!(window.wait_for("//*[@role='note']"), NOTICE);

    window.keys(&["ctrl+k"]);
    window.wait_for(DIALOG);
    window.type_line("accounts");
    window.see(PAGE, "No accounts yet");
    window.screenshot("accounts-empty");
    window.press("Add an account…");
    window.click(&format!("{DIALOG}//label[contains(., 'HCLOUD_TOKEN')]/input"));
    window.fill("Account name", "main");
    window.screenshot("accounts-add");
    window.press("Save account");
    window.see(&row("Clusters found", KOPS), "kops");
    for stray in &strays {
        window.see(&row("Billed, but in no cluster", &stray.name), "€");
    }
    assert!(!window.wait_for(&named("Billed, but in no cluster")).contains(KOPS));
    window.screenshot("accounts-survey");

    attach(&window, &kops);
    other_changes_cost_no_requests(&window, &computer, &simulator, &plane);
    delete_instances(&window, &simulator, &kops);
    replace_the_token(&window, &simulator, served.endpoint());

    window.press("Remove main");
    window.see(DIALOG, "cannot be removed while these need it: prod");
    window.press("Done");
    window.open_cluster("prod", "Cloud");
    window.press("Detach…");
    window.press("Detach");
    window.wait_until_gone(&button("Cloud"));
    window.go("Accounts");
    window.see(&row("Clusters found", KOPS), "Not on the fleet");
    window.press("Remove main");
    window.press("Remove");
    window.see(PAGE, "No accounts yet");
    assert_no_secret_in(&computer.data(), &[&simulator.token(), SECOND_TOKEN]);
    window.quit();
}

fn attach(window: &Window, kops: &Kops) {
    window.press("View");
    window.see(&fact("API address"), &kops.api_address);
    window.see(&named("Group nodes-fsn1"), "1 to update");
    let cost = window.see(&fact("Monthly cost"), "€");
    window.screenshot("accounts-found");
    window.press("Attach…");
    window.select("Connected cluster", "prod");
    window.see(DIALOG, "The addresses differ.");
    window.screenshot("accounts-attach");
    window.press("Attach");
    window.wait_for(&exactly("h1", "prod"));
    window.see(&named("Cloud resources"), &format!("api.{KOPS}"));
    window.screenshot("attached-cloud");
    window.go("Fleet");
    window.see_in_fleet("prod", &cost);
    window.see(&named("Fleet cost"), &cost);
}

fn other_changes_cost_no_requests(
    window: &Window,
    computer: &Computer,
    simulator: &Simulator,
    plane: &ControlPlane,
) {
    window.open_cluster("prod", "Cloud");
    window.wait_for(&named("Cloud resources"));
    window.wait_for(&format!("{}[not(@aria-disabled)]", button("Ask again")));
    let before = simulator.request_count();
    computer.connect(&kubeconfig(&[Context::admin("other", plane)]));
    window.see(SIDEBAR, "other");
    computer.cli(&["forget", "other"]);
    window.wait_until_gone(&button("other"));
    assert_eq!(simulator.request_count(), before);
}

fn delete_instances(window: &Window, simulator: &Simulator, kops: &Kops) {
    let servers = || -> Vec<String> {
        let all = simulator.resources().into_iter().filter(|resource| resource.kind == "server");
        all.map(|server| server.name).filter(|name| kops.servers.contains(name)).collect()
    };
    let outdated = &kops.needs_update[0];
    window.open_cluster("prod", "Machines");
    let shown = window.see(&row("Machines of nodes-fsn1", outdated), "Ready");
    assert!(shown.contains("Needs update"), "{shown}");
    window.screenshot("attached-machines");

    window.press(&format!("Delete {outdated}"));
    let warning = window.see(DIALOG, "Nothing is drained first.");
    assert!(warning.contains(&format!("{KOPS} in the account main")), "{warning}");
    window.fill("Type the cluster's name to confirm", "pro");
    assert!(!window.is_enabled(&button("Delete 1 machine")));
    window.fill("Type the cluster's name to confirm", "prod");
    window.press("Delete 1 machine");
    window.wait_until_gone(&row("Machines of nodes-fsn1", outdated));
    assert_eq!(servers().len(), kops.servers.len() - 1);
    assert!(!servers().contains(outdated));

    window.click(&(named("Group spare-fsn1") + &button("Delete group…")));
    window.fill("Type the cluster's name to confirm", "prod");
    window.screenshot("attached-delete");
    window.press("Delete 2 machines");
    window.wait_until_gone(&named("Group spare-fsn1"));
    assert_eq!(servers().len(), kops.servers.len() - 3);
    assert!(!servers().iter().any(|name| name.starts_with("spare-")));
}

fn replace_the_token(window: &Window, simulator: &Simulator, endpoint: &str) {
    window.go("Accounts");
    window.see(&row("Clusters found", KOPS), "Attached to prod");
    simulator.revoke_token(&simulator.token());
    window.press("Test");
    window.see(&format!("{TOASTS}//*[@role='alert']"), "main: ");
    window.press("Dismiss");

    window.press("Replace…");
    window.click(&choice("Type one in"));
    let other_project = Simulator::new(Options::default());
    let elsewhere = other_project.serve();
    window.fill("API address", elsewhere.endpoint());
    window.fill("API token", &other_project.token());
    window.press("Save account");
    window.see(DIALOG, "These clusters are really gone.");
    window.screenshot("accounts-other-project");

    window.fill("API address", endpoint);
    window.wait_until_gone(&format!("{DIALOG}//input[@type='checkbox']"));
    window.fill("API token", SECOND_TOKEN);
    window.press("Save account");
    window.wait_for(&format!("{}[@role='alert']", note_of("API token")));
    window.screenshot("accounts-refused");
    simulator.add_token(SECOND_TOKEN, Access::ReadWrite);
    window.press("Save account");
    window.wait_until_gone(&field("API token"));
    window.press("Test");
    window.see(TOASTS, "main passed the test");
}
