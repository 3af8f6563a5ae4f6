//! Steps that are the same at every cloud.

use std::collections::BTreeMap;
use std::path::Path;

use keelyard_testbed::eventually;

use super::find::{DIALOG, PAGE, button, choice, fact, named};
use super::{Computer, Window};

/// What the account dialog calls the keys of a lab's account file.
const LABELS: [(&str, &str); 6] = [
    ("projectId", "Project id"),
    ("region", "Region"),
    ("serviceAccountKey", "Service account key"),
    ("accessKeyId", "AccessKey ID"),
    ("accessKeySecret", "AccessKey secret"),
    ("endpoint", "API address"),
];

impl Window<'_> {
    /// Fills the open account dialog, for the account "main".
    #[track_caller]
    pub fn fill_account(&self, account_json: &str) {
        self.fill("Account name", "main");
        for (key, value) in serde_json::from_str::<BTreeMap<String, String>>(account_json).unwrap() {
            let (_, label) = LABELS.iter().find(|(known, _)| *known == key).unwrap();
            self.fill(label, &value);
        }
    }

    /// Opens the wizard's first page, for the cluster "shop".
    #[track_caller]
    pub fn begin_shop(&self, provider: &str) {
        self.go("Create a cluster");
        self.click(&choice(provider));
        self.screenshot("wizard-providers");
        self.press("Continue");
        self.fill("Name", "shop");
    }

    /// Presses "Continue" until the review shows.
    #[track_caller]
    pub fn go_to_review(&self) {
        let current = format!("{}/li[@aria-current]", named("Steps"));
        loop {
            let step = self.wait_for(&current);
            if step.contains("Review") {
                return;
            }
            self.press("Continue");
            eventually("the next step", || (self.wait_for(&current) != step).then_some(()));
        }
    }

    /// From the review of "shop", at a cloud without prices, to its page.
    #[track_caller]
    pub fn create_unpriced_shop(&self, shots: &str) {
        assert_eq!(self.wait_for(&fact("Monthly price")), "Price not available");
        self.screenshot(&format!("{shots}-review"));
        self.press("Create cluster");
        self.await_success("Create shop");
        self.press("Open shop");
    }

    #[track_caller]
    pub fn scale_workers(&self, cluster: &str, machines: u32, shots: &str) {
        self.open_cluster(cluster, "Machines");
        self.click(&(named("Group workers") + &button("Scale…")));
        self.fill("Machines", &machines.to_string());
        self.press("Review");
        assert_eq!(self.wait_for(&fact("Monthly price")), "Price not available");
        self.screenshot(&format!("{shots}-scale"));
        self.press("Apply changes");
        self.await_success(&format!("Change {cluster}"));
    }

    /// Agrees to the open destroy dialog, and gives what it said.
    #[track_caller]
    pub fn confirm_destroy(&self, cluster: &str, shot: &str) -> String {
        self.wait_for(&named("Will be removed"));
        self.screenshot(shot);
        let said = self.wait_for(DIALOG);
        self.fill("Type the cluster's name to confirm", cluster);
        self.press("Destroy");
        self.await_success(&format!("Destroy {cluster}"));
        self.see(PAGE, "Nothing is left.");
        said
    }
}

impl Computer {
    /// As kubectl lists them.
    #[track_caller]
    pub fn node_count(&self, kubeconfig: &Path) -> usize {
        self.kubectl(kubeconfig, &["get", "nodes", "-o", "name"]).lines().count()
    }
}
