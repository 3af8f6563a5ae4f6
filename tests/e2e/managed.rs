//! The managed services, simulated, with real API servers behind them: a cluster that is created here,
//! one that was there before, and one that somebody else is creating.

use keelyard_clouds::{AlibabaLab, SkeLab};

use crate::support::find::{DIALOG, PAGE, button, choice, exactly, fact, field, named, note_of, row};
use crate::support::{Computer, Window, alone};

const NOT_OURS: &str = "Keelyard did not create this cluster.";

#[test]
fn ske_clusters_are_connected_created_scaled_hibernated_and_destroyed() {
    let _turn = alone();
    let lab = SkeLab::start();
    lab.seed_running("legacy");
    lab.seed_creating("pending");
    let computer = Computer::with_keychain();
    let window = computer.launch();
    let sitting =
        Sitting { computer: &computer, window: &window, title: "STACKIT Kubernetes Engine", id: "ske" };

    sitting.connect_legacy(&lab.account_json(), "Healthy");
    sitting.cancel_pending(|| lab.simulator().cluster("pending").is_some());
    sitting.destroy_legacy();
    assert!(lab.simulator().resources().is_empty());

    sitting.create_and_scale(|| {
        window.click(&(exactly("label", "Machine type") + "/../button"));
        window.see(DIALOG, "Price not available");
        window.screenshot("ske-types");
        window.type_line("g2i.4");
        window.wait_until_gone(DIALOG);
    });
    let pool = &lab.simulator().cluster("shop").unwrap()["nodepools"][0];
    assert_eq!((pool["machine"]["type"].as_str(), pool["minimum"].as_u64()), (Some("g2i.4"), Some(3)));
    hibernate_and_wake(&window);
    sitting.destroy_shop();
    assert!(lab.simulator().resources().is_empty());
    window.quit();
}

#[test]
fn ack_clusters_are_connected_created_scaled_and_destroyed() {
    let _turn = alone();
    let lab = AlibabaLab::start();
    lab.seed();
    let held = || -> Vec<_> { lab.simulator().resources().into_iter().map(|it| (it.kind, it.id)).collect() };
    let computer = Computer::with_keychain();
    let window = computer.launch();
    let sitting = Sitting { computer: &computer, window: &window, title: "Alibaba Cloud ACK", id: "ack" };

    sitting.connect_legacy(&lab.account_json(), "Running");
    window.see(&(fact("Console") + "/button"), "console.");
    sitting.cancel_pending(|| lab.simulator().clusters().iter().any(|it| it["name"] == "pending"));
    sitting.destroy_legacy();
    // Their networks were not Keelyard's to delete.
    let networks = held();
    assert!(networks.iter().all(|(kind, _)| ["vpc", "vswitch"].contains(kind)), "{networks:?}");

    sitting.create_and_scale(|| {
        assert!(window.texts(&(exactly("label", "Machine type") + "/../button")).is_empty());
        window.fill("CPU per worker", "4");
        window.fill("Memory per worker", "16");
    });
    sitting.destroy_shop();
    assert_eq!(held(), networks);
    window.quit();
}

fn hibernate_and_wake(window: &Window) {
    window.open_cluster("shop", "Settings");
    window.press("Hibernate…");
    window.wait_for(&named("Plan"));
    window.screenshot("ske-hibernate");
    window.press("Hibernate");
    window.await_success("Hibernate shop");
    window.go("Fleet");
    window.see_in_fleet("shop", "Stopped");
    window.wait_until_gone(&named("Needs attention"));
    window.screenshot("ske-stopped-fleet");
    window.open_cluster("shop", "Overview");
    window.see(PAGE, "It is hibernated.");
    window.wait_for(&button("Wake"));
    window.screenshot("ske-stopped");
    window.press("Wake");
    window.await_success("Wake shop");
    window.go("Fleet");
    window.see_in_fleet("shop", "Healthy");
}

struct Sitting<'a> {
    computer: &'a Computer,
    window: &'a Window<'a>,
    /// The provider's.
    title: &'a str,
    /// Starts the names of screenshots.
    id: &'a str,
}

impl Sitting<'_> {
    fn screenshot(&self, name: &str) {
        self.window.screenshot(&format!("{}-{name}", self.id));
    }

    /// It is "old" from then on.
    fn connect_legacy(&self, account_json: &str, state: &str) {
        let window = self.window;
        window.go("Connect a cluster");
        window.click(&choice("A cloud account"));
        self.screenshot("source");
        window.press("Add an account…");
        window.select("Provider", self.title);
        window.fill_account(account_json);
        self.screenshot("account");
        window.press("Save account");
        window.see(&row("Clusters found", "pending"), "Being created");
        window.see(&row("Clusters found", "legacy"), state);
        window.click(&choice("legacy"));
        self.screenshot("choose");
        window.press("Continue");
        window.fill("Name for legacy", "Not a name");
        window.press("Connect 1 cluster");
        window.wait_for(&format!("{}[@role='alert']", note_of("Name for legacy")));
        self.screenshot("names");
        window.fill("Name for legacy", "old");
        window.press("Connect 1 cluster");
        window.wait_for(&exactly("h1", "old"));
        window.see(PAGE, "2 ready");
        window.see(&fact("Expires"), "Renews by itself");
        assert_eq!(self.computer.node_count(&window.write_kubeconfig()), 2);
        window.press("Done");
        window.click(&fact("Checked"));
        self.screenshot("adopted");
    }

    /// Thinking better of it leaves no trace, here or there.
    fn cancel_pending(&self, exists: impl Fn() -> bool) {
        let window = self.window;
        window.go("Accounts");
        window.see(&row("Clusters found", "legacy"), "On the fleet as old");
        let stage = window.wait_for(&format!("{}/td[2]//div[@title]", row("Clusters found", "pending")));
        assert!(!stage.is_empty());
        self.screenshot("accounts");
        window.press("Cancel creation…");
        window.see(DIALOG, NOT_OURS);
        window.press("Keep it");
        window.wait_until_gone(&button("pending"));
        assert_eq!(self.computer.cluster_names(), ["old"]);
        assert!(exists());

        window.press("Cancel creation…");
        window.confirm_destroy("pending", &format!("{}-cancel", self.id));
        assert!(!exists());
    }

    fn destroy_legacy(&self) {
        let window = self.window;
        window.open_cluster("old", "Cloud");
        window.see(&fact("Drift"), "Matches its spec");
        assert!(window.texts(&button("Detach…")).is_empty());
        window.press("Settings");
        window.press("Forget…");
        window.see(DIALOG, "can be connected again");
        self.screenshot("forget");
        window.press("Forget");
        window.wait_until_gone(&button("old"));
        assert!(window.texts(&named("Forgotten, still billed")).is_empty());

        window.go("Accounts");
        window.press("Connect…");
        window.press("Connect 1 cluster");
        window.wait_for(&exactly("h1", "legacy"));
        window.press("Settings");
        window.press("Destroy…");
        let said = window.confirm_destroy("legacy", &format!("{}-destroy-adopted", self.id));
        assert_eq!(said.matches("did not create").count(), 1, "{said}");
        assert!(said.contains(NOT_OURS), "{said}");
    }

    fn create_and_scale(&self, choose_size: impl Fn()) {
        let window = self.window;
        window.begin_shop(self.title);
        window.see(&field("Zone"), "eu");
        self.screenshot("details");
        window.press("Continue");
        window.fill("Machines", "2");
        assert!(window.texts(&field("Role")).is_empty());
        choose_size();
        window.press("Advanced");
        self.screenshot("pools");
        window.go_to_review();
        window.create_unpriced_shop(self.id);
        let kubeconfig = window.write_kubeconfig();
        window.press("Done");
        assert_eq!(self.computer.node_count(&kubeconfig), 2);

        window.scale_workers("shop", 3, self.id);
        assert_eq!(self.computer.node_count(&kubeconfig), 3);
        window.open_cluster("shop", "Cloud");
        assert_eq!(window.wait_for(&fact("Monthly cost")), "Price not available");
        self.screenshot("cloud");
        window.press("Machines");
        window.see(&named("Group workers"), "3 ");
        window.wait_for(&format!("{}[not(@aria-disabled)]", button("Ask again")));
        assert!(!window.wait_for(PAGE).contains("Snapshots"));
        self.screenshot("machines");
        window.go("Fleet");
        window.see_in_fleet("shop", "Price not available");
    }

    fn destroy_shop(&self) {
        self.window.open_cluster("shop", "Settings");
        self.window.press("Destroy…");
        let said = self.window.confirm_destroy("shop", &format!("{}-destroy", self.id));
        assert!(!said.contains("did not create"), "{said}");
        assert!(self.computer.cluster_names().is_empty());
    }
}
