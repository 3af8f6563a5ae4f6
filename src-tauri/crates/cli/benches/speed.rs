//! Times the real `keelyard` program beside kubectl on the same input, with a real keychain.
#![allow(clippy::unwrap_used)]

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/computer.rs"]
mod computer;

use std::time::{Duration, Instant};

use computer::{Computer, admin, base64, certificate_of, server};
use keelyard_testbed::Keychain;

fn main() {
    let keychain = Keychain::start();
    let computer = Computer::with_keychain(&keychain);
    computer.connect("token", admin());
    computer.connect("certificate", certificate_of("erin").0);
    computer.ok(&["kubeconfig", "token", "--file", "through-vault"]);
    computer.ok(&["kubeconfig", "token", "--embed", "--file", "embedded"]);

    println!("{:<44}{:>12}{:>12}", "median wall time", "keelyard", "kubectl");
    for name in ["token", "certificate"] {
        row(&format!("credential ({name})"), median(41, || drop(computer.ok(&["credential", name]))), None);
    }
    let ask = |file| median(21, || drop(computer.kubectl(&["--kubeconfig", file, "auth", "whoami"]).ok()));
    row("kubectl auth whoami: vault, plain file", ask("through-vault"), Some(ask("embedded")));

    let read = |file: &str| computer.kubectl(&["--kubeconfig", file, "config", "get-contexts"]);
    let fleet = computer.write("fleet", fleet(2000));
    let import = median(3, || drop(Computer::with_keychain(&keychain).ok(&["connect", &fleet, "--all"])));
    row("2,000 contexts: import, read", import, Some(median(3, || drop(read(&fleet).ok()))));

    let aliases = (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1));
    let refused = [
        ("33 MiB", format!("a: {}", "x".repeat(33 << 20))),
        ("nested 100,000 deep", format!("a: {}", "[".repeat(100_000))),
        ("expanding aliases", format!("a0: &a0 x\n{}", aliases.collect::<String>())),
        ("three million values", format!("a:\n{}", "- 1\n".repeat(3_000_000))),
    ];
    for (what, text) in refused {
        let file = computer.write("refused", text);
        row(
            &format!("refusing {what}"),
            median(3, || drop(computer.run(&["connect", &file]).fails("refused"))),
            None,
        );
    }
}

/// Each context has a cluster, a CA and a token of its own.
fn fleet(size: usize) -> String {
    let ca = base64(server().ca_pem());
    let list = |entry: &dyn Fn(usize) -> String| {
        (0..size).map(|n| format!("- name: n{n}\n  {}\n", entry(n))).collect::<String>()
    };
    format!(
        "apiVersion: v1\nkind: Config\nclusters:\n{}users:\n{}contexts:\n{}",
        list(&|n| format!(
            "cluster:\n    server: https://127.0.0.1:1/{n}\n    certificate-authority-data: {ca}"
        )),
        list(&|n| format!("user:\n    token: t{n:0800}")),
        list(&|n| format!("context:\n    cluster: n{n}\n    user: n{n}")),
    )
}

fn median(runs: usize, work: impl Fn()) -> Duration {
    let time = |_| {
        let started = Instant::now();
        work();
        started.elapsed()
    };
    let mut times: Vec<_> = (0..runs).map(time).collect();
    times.sort();
    times[runs / 2]
}

fn row(what: &str, ours: Duration, theirs: Option<Duration>) {
    let shown = |time: Duration| format!("{} ms", time.as_millis());
    println!("{what:<44}{:>12}{:>12}", shown(ours), theirs.map(shown).unwrap_or_default());
}
