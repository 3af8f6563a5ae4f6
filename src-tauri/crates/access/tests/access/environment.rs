//! What depends on the process's environment. Each test starts itself again, with no terminal and the
//! variables it wants, and that copy reports who it is with its default kubeconfig.

use std::process::Command;
use std::{env, fs};

use keelyard_access::{default_paths, load_files};
use keelyard_testbed::Scratch;
use serde_json::json;

use crate::support::proxy::Proxy;
use crate::support::*;

const REPORT: &str = "KEELYARD_TEST_REPORT";

/// The test's home folder, or `None` in the copy, which has then made its report.
fn home() -> Option<Scratch> {
    let Some(report) = env::var_os(REPORT) else { return Some(Scratch::create()) };
    let outcome = we_are(load_files(&wait(default_paths())));
    fs::write(report, outcome.map_or_else(|error| error.message, |user| user["username"].to_string()))
        .unwrap();
    None
}

fn report(home: &Scratch, variables: &[(&str, &str)]) -> String {
    let report = home.path().join("report");
    let mut copy = Command::new("setsid");
    copy.arg("--wait")
        .arg(env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()]);
    copy.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", home.path()).env(REPORT, &report);
    let output = copy.envs(variables.iter().copied()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    read(report).trim_matches('"').into()
}

fn write_default(home: &Scratch, text: &str) -> std::path::PathBuf {
    fs::create_dir_all(home.path().join(".kube")).unwrap();
    home.write(".kube/config", text)
}

#[test]
fn kubeconfig_comes_from_us_then_the_login_shell_then_the_home_folder() {
    let Some(home) = home() else { return };
    write_default(&home, &config(TRUSTED, "token: $ALICE"));
    home.write("from-shell", config(TRUSTED, "token: $BOB"));
    let own = format!(":{0}/missing:{0}/own:", home.path().display());
    home.write("own", config(TRUSTED, "token: $ADMIN"));
    home.write(".profile", "echo Welcome; export NOTE='two\nlines' KUBECONFIG=$HOME/from-shell");
    assert_eq!(report(&home, &[("KUBECONFIG", &own)]), "admin");
    assert_eq!(report(&home, &[]), "bob");
    assert_eq!(report(&home, &[("SHELL", "/bin/bash"), ("KUBECONFIG", "")]), "bob");
    assert_eq!(report(&home, &[("TERM", "xterm")]), "alice");
    assert_eq!(report(&home, &[("SHELL", "/missing")]), "alice");
    assert_eq!(report(&home, &[("SHELL", script(&home, "hangs", "sleep 300").to_str().unwrap())]), "alice");
}

#[test]
fn a_plugin_gets_the_login_shells_path_and_variables_but_never_the_passphrase() {
    let Some(home) = home() else { return };
    write_default(&home, &config(TRUSTED, &format!("exec: {{{V1}, command: company-login}}")));
    script(
        &home,
        "company-login",
        &fill(&format!("env > ~/plugin-saw; {}", print_status(json!({"token": "$BOB"})))),
    );
    assert!(report(&home, &[]).contains("not found on your PATH"));
    home.write(
        ".profile",
        "env > ~/shell-saw; export PATH=$HOME:$PATH PROFILE=work KEELYARD_PASSPHRASE=hunter2",
    );
    for terminal in ["", "xterm"] {
        assert_eq!(report(&home, &[("TERM", terminal), ("KEELYARD_PASSPHRASE", "hunter2")]), "bob");
        assert!(read(home.path().join("plugin-saw")).contains("PROFILE=work"));
    }
    assert_eq!(report(&home, &[]), "bob");
    assert!(["plugin-saw", "shell-saw"].iter().all(|name| !read(home.path().join(name)).contains("hunter2")));
}

#[test]
fn the_systems_authorities_apply_only_where_the_kubeconfig_has_none() {
    let Some(home) = home() else { return };
    let bundle = home.write("system.crt", plane().ca_pem());
    let system = [("SSL_CERT_FILE", bundle.to_str().unwrap())];
    write_default(&home, &config("server: $URL, certificate-authority-data: ''", "token: $BOB"));
    assert_eq!(report(&home, &system), "bob");
    let other =
        format!("server: $URL, certificate-authority-data: {}", base64(keelyard_testbed::unrelated_ca_pem()));
    write_default(&home, &config(&other, "token: $BOB"));
    assert!(report(&home, &system).contains("not signed by"));
}

#[test]
fn we_use_a_proxy_from_the_environment_exactly_when_kubectl_does() {
    let Some(home) = home() else { return };
    let proxy = Proxy::start("http", false);
    let check = |host: &str, fields: &str, variables: &[(&str, &str)], proxied: bool| {
        let cluster = format!(
            "server: 'https://{host}:$PORT', certificate-authority-data: $CA, tls-server-name: api.test"
        );
        let path = write_default(&home, &config(&format!("{cluster}, {fields}"), "token: $BOB"));
        let outcome = report(&home, &[variables, &[("TERM", "xterm")]].concat());
        assert_eq!(proxy.was_used(), proxied, "{host} {variables:?}: {outcome}");
        let theirs = kubectl_is(kubectl(&[path]).envs(variables.iter().copied()));
        assert_eq!((proxy.was_used(), theirs.is_ok()), (proxied, outcome == "bob"), "{host} {variables:?}");
    };
    // Without a proxy, this name fails with no query sent, and this address reaches loopback.
    let (name, address) = (&*format!("{}.corp.test", "a".repeat(64)), "0.0.0.0");
    for (host, exceptions, proxied) in [
        (name, "", true),
        (name, "*", false),
        (name, "other.test, CORP.test ,", false),
        (name, ".corp.test", false),
        (name, "*.corp.test", false),
        (name, "orp.test,10.0.0.0/8,,", true),
        (name, &format!(".{name}"), true),
        (name, "corp.test:$PORT", false),
        (name, "corp.test:1", true),
        (address, "0.0.0.0", false),
        (address, "0.0.0.0:$PORT", false),
        (address, "0.1.0.0/15", false),
        (address, "0.1.0.0/16,::/0,0.0", true),
        ("[::]", "0::0", false),
        ("[::]", "[::]:$PORT", false),
        ("[::]", "::/8", false),
        ("[::]", "fd00::/8", true),
        ("127.0.0.1", "", false),
        ("localhost", "", false),
    ] {
        check(host, "", &[("HTTPS_PROXY", &proxy.url), ("NO_PROXY", &fill(exceptions))], proxied);
    }
    check(name, "", &[("HTTPS_PROXY", ""), ("https_proxy", &proxy.url.replace("http://", ""))], true);
    check(name, "", &[("HTTP_PROXY", &proxy.url), ("ALL_PROXY", &proxy.url)], false);
    check("127.0.0.1", &format!("proxy-url: {}", proxy.url), &[("no_proxy", "*")], true);

    write_default(
        &home,
        &config("server: 'https://0.0.0.0:$PORT', insecure-skip-tls-verify: true", "token: $BOB"),
    );
    home.write(".profile", format!("export https_proxy={}", proxy.url));
    assert!(report(&home, &[]) == "bob" && proxy.was_used());
}
