//! Running exec plugins, here small shell scripts.

use std::sync::Mutex;

use keelyard_access::{Connection, Credential, Interaction, Kubeconfig};
use keelyard_model::ErrorCode::NeedsSignIn;
use keelyard_model::{Result, Timestamp};
use keelyard_testbed::{Scratch, eventually};
use serde_json::{Value, json};

use crate::support::*;

/// Runs in a folder of its own, and counts its runs.
struct Plugin {
    folder: Scratch,
    text: String,
}

impl Plugin {
    fn new(body: &str) -> Self {
        Self::with(body, TRUSTED, "")
    }

    fn with(body: &str, cluster: &str, fields: &str) -> Self {
        let folder = Scratch::create();
        let path = script(&folder, "plugin", &fill(&format!("cd \"${{0%/*}}\"; echo >> runs\n{body}")));
        Self {
            text: config(cluster, &format!("exec: {{{V1}, command: '{}', {fields}}}", path.display())),
            folder,
        }
    }

    fn kubeconfig(&self) -> Kubeconfig {
        kubeconfig(&self.text)
    }

    fn connect(&self) -> Connection {
        Connection::direct(&self.kubeconfig()).unwrap()
    }

    fn sign_in(&self, interaction: Interaction) -> (Result<Credential>, Vec<String>) {
        let lines = Mutex::new(vec![]);
        let outcome =
            wait(self.kubeconfig().sign_in(None, interaction, &|line| lines.lock().unwrap().push(line)));
        (outcome, lines.into_inner().unwrap())
    }

    fn wrote(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    fn runs(&self) -> usize {
        self.wrote("runs").len()
    }
}

fn bob() -> String {
    print_status(json!({"token": "$BOB"}))
}

#[test]
fn it_runs_once_for_many_requests_and_not_before_the_first() {
    let plugin = Plugin::new(&bob());
    let connection = plugin.connect();
    assert!(plugin.runs() == 0 && plugin.kubeconfig().fixed_credential().is_none());
    assert!(wait(futures::future::join_all((0..8).map(|_| connection.greet()))).iter().all(Result::is_ok));
    assert_eq!(plugin.runs(), 1);
}

#[test]
fn it_runs_again_after_expiry_and_after_a_rejection() {
    let expired = json!({"token": "$ALICE", "expirationTimestamp": "2020-01-01T00:00:00Z"});
    for first in [expired, json!({"token": "revoked"})] {
        let plugin = Plugin::new(&format!(
            "if [ -e seen ]; then {}; else {}; fi; : > seen",
            bob(),
            print_status(first)
        ));
        assert_eq!(wait(plugin.connect().greet()).unwrap().user.as_deref(), Some("bob"));
        assert_eq!(plugin.runs(), 2);
    }
}

#[test]
fn its_time_does_not_count_against_the_connection_test() {
    assert!(wait(Plugin::new(&format!("sleep 8.5; {}", bob())).connect().greet()).is_ok());
}

#[test]
fn a_credential_with_no_stated_expiry_gets_its_own_or_a_short_one() {
    let expiry = |status: Value| {
        Plugin::new(&print_status(status)).sign_in(Interaction::Window).0.unwrap().expires_at()
    };
    assert_eq!(expiry(json!({"token": unsigned_token(4_000_000_000)})).unwrap().as_second(), 4_000_000_000);
    let assumed = expiry(json!({"token": "opaque", "expirationTimestamp": null})).unwrap();
    assert!((5..=10).contains(&Timestamp::now().duration_until(assumed).as_mins()));
}

#[test]
fn it_is_told_what_kubectl_tells_it() {
    let extension =
        "{name: client.authentication.k8s.io/exec, extension: {audience: a, count: 1, flag: yes, text: '1'}}";
    let cluster = format!("{TRUSTED}, tls-server-name: api.test, extensions: [{{name: other}}, {extension}]");
    for fields in ["", "provideClusterInfo: true"] {
        let plugin =
            Plugin::with(&format!("printf %s \"$KUBERNETES_EXEC_INFO\" > told; {}", bob()), &cluster, fields);
        let told = || serde_json::from_str::<Value>(&plugin.wrote("told")).unwrap();
        plugin.sign_in(Interaction::Background).0.unwrap();
        let by_us = told();
        kubectl_is(&mut kubectl(&[plugin.folder.write("config", &plugin.text)])).unwrap();
        assert_eq!((by_us, plugin.runs()), (told(), 2));
    }
}

#[test]
fn its_messages_are_shown_while_it_waits() {
    let plugin = Plugin::new(&format!(
        "printf 'Enter code ABCD: ' >&2; until [ -e go ]; do sleep 0.05; done; {}",
        bob()
    ));
    let answer = |line: String| drop(plugin.folder.write("go", line));
    wait(plugin.kubeconfig().sign_in(None, Interaction::Background, &answer)).unwrap();
    assert_eq!(plugin.wrote("go"), "Enter code ABCD:");
}

#[test]
fn a_failure_quotes_its_last_words_but_no_secret_and_no_output() {
    let token = unsigned_token(1);
    let body = format!(
        "echo output; echo \"bad $API_KEY\" >&2; echo 'bad {token}' >&2; echo 'Log in first.' >&2; exit 7"
    );
    let (outcome, lines) =
        Plugin::with(&body, TRUSTED, "env: [{name: API_KEY, value: hunter2}]").sign_in(Interaction::Window);
    let error = assert_error(outcome, NeedsSignIn, "exit code 7");
    assert!(error.message.ends_with("Log in first."), "{error}");
    assert!(
        ["hunter2", "output", &token[4..20]].iter().all(|secret| !error.message.contains(secret)),
        "{error}"
    );
    assert_eq!(lines[0], "bad ••••••");
    for output in
        ["hunter2", "{\"status\": {\"token\": \"hunter2\"", "{\"status\": {\"token\": \"hunter2\\nx\"}}"]
    {
        let (outcome, _) = Plugin::new(&format!("printf %s '{output}'")).sign_in(Interaction::Window);
        assert!(!assert_error(outcome, NeedsSignIn, "\"plugin\"").message.contains("hunter2"));
    }
}

#[test]
fn endless_output_is_cut_off() {
    assert_error(Plugin::new("yes").sign_in(Interaction::Window).0, NeedsSignIn, "more than 1 MiB");
    let (outcome, lines) =
        Plugin::new(&format!("yes | head -n 5000 >&2; {}", bob())).sign_in(Interaction::Window);
    assert!(outcome.is_ok() && lines.len() == 500);
}

fn is_running(id: &str) -> bool {
    let status = std::fs::read_to_string(format!("/proc/{}/status", id.trim()));
    status.is_ok_and(|status| !status.contains("(zombie)"))
}

#[test]
fn giving_up_kills_it_and_its_children() {
    let plugin = Plugin::new("sleep 300 & echo $! > child; echo $$ > self; echo started >&2; wait");
    let (kubeconfig, started) = (plugin.kubeconfig(), tokio::sync::Notify::new());
    let on_output = |_| {
        assert!(is_running(&plugin.wrote("child")));
        started.notify_one();
    };
    wait(async {
        tokio::select! {
            outcome = kubeconfig.sign_in(None, Interaction::Window, &on_output) => panic!("{outcome:?}"),
            () = started.notified() => {}
        }
    });
    for name in ["self", "child"] {
        eventually("the process ends", || (!is_running(&plugin.wrote(name))).then_some(()));
    }
}

#[test]
fn a_browser_that_it_leaves_open_is_neither_awaited_nor_killed() {
    let plugin =
        Plugin::new(&format!("(while [ -e runs ]; do sleep 0.1; done) & echo $! > child; {}", bob()));
    plugin.sign_in(Interaction::Background).0.unwrap();
    assert!(is_running(&plugin.wrote("child")));
}

#[test]
fn only_a_click_lets_it_open_a_browser() {
    let desktop = Scratch::create();
    script(&desktop, "xdg-open", "echo \"$1\" > opened");
    let env = format!(
        "env: [{{name: PATH, value: '{}:/usr/bin:/bin'}}, {{name: DISPLAY, value: none}}, {{name: BROWSER, value: xdg-open}}]",
        desktop.path().display()
    );
    let body = format!("printf %s \"$DISPLAY\" > display; $BROWSER page; xdg-open page; {}", bob());
    let plugin = Plugin::with(&body, TRUSTED, &env);
    plugin.sign_in(Interaction::Background).0.unwrap();
    assert_eq!([plugin.wrote("display"), plugin.wrote("opened")], ["", ""]);
    plugin.sign_in(Interaction::Window).0.unwrap();
    assert_eq!([plugin.wrote("display"), plugin.wrote("opened")], ["none", "page\n"]);
}
