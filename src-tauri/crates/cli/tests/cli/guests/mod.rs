//! Harvester accounts and scoped credentials, on real API servers. One scenario, as each is slow to start.

mod accounts;
mod backups;
mod created;
mod delivering;
mod issuing;
mod marks;

use std::cell::RefCell;
use std::time::{Duration, Instant};

use keelyard_clouds::harvester::{Host, Options, User};
use keelyard_testbed::{Keychain, assert_no_secret_in};
use serde_json::Value;

use crate::computer::{Computer, Ran};

const DAY: Duration = Duration::from_hours(24);

struct Site {
    /// Caps a token's life at a day.
    host: Host,
    /// Another installation, which also stands in for Rancher's own cluster.
    other: Host,
    /// Has the account `test`, for the admin of `host`.
    computer: Computer,
    keychain: Keychain,
    /// Every token that was exported.
    tokens: RefCell<Vec<String>>,
}

#[test]
fn harvester_accounts_issue_rotate_and_revoke_scoped_credentials() {
    let site = Site::start();
    accounts::come_from_a_cluster_or_from_rancher(&site);
    accounts::show_no_price(&site);
    issuing::a_refusal_creates_nothing(&site);
    issuing::a_token_is_scoped_capped_rotated_and_revoked(&site);
    delivering::rancher_gets_each_token_and_a_failure_is_resumed(&site);
    marks::guard_the_platform_the_manager_and_the_guest(&site);
    delivering::revoking_carries_on_without_rancher(&site);
    created::a_created_cluster_keeps_its_credential_to_itself(&site);
    backups::restore_credentials_and_older_ones_still_open(&site);
    accounts::stay_tied_to_the_installation_that_issued(&site);

    let tokens = site.tokens.borrow();
    let secrets: Vec<_> = tokens.iter().map(String::as_str).chain([site.host.token(User::Admin)]).collect();
    assert_no_secret_in(&site.computer.data(), &secrets);
}

impl Site {
    fn start() -> Self {
        let host = Host::start(Options { token_cap: Some(DAY), ..Options::default() });
        host.follow("vms");
        host.follow("other-vms");
        let keychain = Keychain::start();
        let computer = Computer::with_keychain(&keychain);
        computer.write("harvester.yaml", host.kubeconfig(User::Admin));
        let file = computer
            .write("account.yaml", format!("kubeconfigFile: harvester.yaml\naddress: {}\n", host.url()));
        computer.ok(&["account", "add", "test", "--provider", "harvester", "-f", &file]);
        Self { host, other: Host::start(Options::default()), computer, keychain, tokens: RefCell::default() }
    }

    /// `words` are split at spaces.
    fn run(&self, words: &str) -> Ran {
        run(&self.computer, words)
    }

    #[track_caller]
    fn json(&self, words: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{words} -o json")).ok()).unwrap()
    }

    #[track_caller]
    fn token(&self, computer: &Computer, guest: &str) -> String {
        let token = token_in(&run(computer, &format!("guest kubeconfig {guest}")).ok());
        self.tokens.borrow_mut().push(token.clone());
        token
    }

    fn status_with(&self, token: &str) -> u16 {
        self.host.send_with_token(token, "GET", "/api/v1/namespaces/vms/pods", "application/json", &[]).0
    }

    /// The API server remembers for ten seconds that it has accepted a token.
    #[track_caller]
    fn wait_until_refused(&self, tokens: &[&str]) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while tokens.iter().any(|token| self.status_with(token) != 401) {
            assert!(Instant::now() < deadline, "an ended token is still accepted");
            std::thread::sleep(Duration::from_millis(250));
        }
    }

    fn made_in(&self, namespace: &str) -> Vec<&'static str> {
        let mut kinds: Vec<_> = self.host.resources(namespace).iter().map(|resource| resource.kind).collect();
        kinds.sort_unstable();
        kinds
    }
}

fn run(computer: &Computer, words: &str) -> Ran {
    computer.run(&words.split(' ').collect::<Vec<_>>())
}

fn add_account(computer: &Computer, name: &str, fields: &str, flags: &[&str]) -> Ran {
    computer.pipe(&[&["account", "add", name, "--provider", "harvester", "-f", "-"], flags].concat(), fields)
}

#[track_caller]
fn assert_no_price_in(text: &str) {
    let lower = text.to_lowercase();
    assert!(["price", "month", "cost", "billed"].iter().all(|word| !lower.contains(word)), "{text}");
}

#[track_caller]
fn token_in(kubeconfig: &str) -> String {
    let parsed: Value = keelyard_model::read_document(kubeconfig.as_bytes(), "The kubeconfig").unwrap();
    parsed["users"][0]["user"]["token"].as_str().unwrap().into()
}
