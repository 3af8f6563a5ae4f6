use std::os::unix::fs::PermissionsExt;

use keelyard_testbed::{Keychain, assert_no_secret_in};

use crate::computer::*;

fn whoami(computer: &Computer, flags: &[&str]) -> Ran {
    computer.kubectl(&[flags, &["auth", "whoami", "-o", "jsonpath={.status.userInfo.username}"]].concat())
}

#[test]
fn kubectl_works_through_the_keychain_with_no_secret_on_disk() {
    let keychain = Keychain::start();
    let computer = Computer::with_keychain(&keychain);
    let (user, key) = certificate_of("erin");
    computer.connect("by-certificate", user);
    computer.connect("by-token", admin());
    for (name, user) in [("by-certificate", "erin"), ("by-token", "admin")] {
        let file = computer.write(name, computer.ok(&["kubeconfig", name]));
        computer.ok(&["edit", name, "--name", user]);
        assert_eq!(whoami(&computer, &["--kubeconfig", &file]).ok(), user);
    }
    assert_eq!(keychain.entry_count(), 1);
    assert_no_secret_in(computer.home.path(), &[&key, server().admin_token()]);

    computer.ok(&["forget", "admin"]);
    whoami(&computer, &["--kubeconfig", "by-token"]).fails("no longer in Keelyard");
}

#[test]
fn a_passphrase_vault_answers_from_the_environment_or_the_terminal() {
    let mut computer = Computer::new();
    computer.connect("dev", admin());
    computer.ok(&["kubeconfig", "dev", "--file", "config"]);
    assert_eq!(whoami(&computer, &["--kubeconfig", "config"]).ok(), "admin");
    computer.env.clear();
    whoami(&computer, &["--kubeconfig", "config"]).fails("KEELYARD_PASSPHRASE");

    let mut script = computer.program("script");
    let mut on_a_terminal = script
        .args(["-qec", "\"$KEELYARD\" credential dev", "/dev/null"])
        .env("KEELYARD", PROGRAM)
        .spawn()
        .unwrap();
    let (mut keys, mut screen) = (on_a_terminal.stdin.take().unwrap(), on_a_terminal.stdout.take().unwrap());
    let mut shown = vec![0; "Keelyard vault passphrase: ".len()];
    std::io::Read::read_exact(&mut screen, &mut shown).unwrap();
    assert_eq!(shown, b"Keelyard vault passphrase: ");
    std::io::Write::write_all(&mut keys, format!("{PASSPHRASE}\n").as_bytes()).unwrap();
    assert!(std::io::read_to_string(screen).unwrap().contains(server().admin_token()));
    assert!(on_a_terminal.wait().unwrap().success());
}

#[test]
fn an_export_with_secrets_is_private_and_stands_alone() {
    let computer = Computer::new();
    computer.connect("dev", certificate_of("erin").0);
    let file = computer.write("export", "readable by all");
    computer.run(&["kubeconfig", "dev", "--embed", "--file", &file]).fails("--force");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "readable by all");
    computer.ok(&["kubeconfig", "dev", "--embed", "--file", &file, "--force"]);
    assert_eq!(std::fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    let printed = computer.write("printed", computer.json(&["kubeconfig", "dev", "--embed"]));
    std::fs::remove_dir_all(computer.data()).unwrap();
    for file in [file, printed] {
        assert_eq!(whoami(&computer, &["--kubeconfig", &file]).ok(), "erin");
    }
}

#[test]
fn only_a_merge_writes_the_home_kubeconfig() {
    let computer = Computer::new();
    std::fs::create_dir(computer.path(".kube")).unwrap();
    let own = kubeconfig("mine", token_of("alice")).to_string();
    let file = computer.write(".kube/config", &own);
    computer.ok(&["connect", &file]);
    computer.connect("dev", admin());
    computer.ok(&["kubeconfig", "dev"]);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), own);

    let merged = computer.json(&["kubeconfig", "dev", "--merge"]);
    assert_eq!(std::fs::read_to_string(merged["backup"].as_str().unwrap()).unwrap(), own);
    assert_eq!(whoami(&computer, &[]).ok(), "alice");
    assert_eq!(whoami(&computer, &["--context", "dev"]).ok(), "admin");
    computer.run(&["connect", &file, "--context", "dev"]).fails("Keelyard");
    computer.ok(&["status"]);
    assert_eq!(computer.json(&["list", "--query", "mine"])[0]["source"]["changed"], false);
}

#[test]
fn an_old_kubeconfig_does_not_send_a_new_credential_to_the_old_address() {
    let computer = Computer::new();
    computer.connect("dev", token_of("alice"));
    computer.ok(&["kubeconfig", "dev", "--file", "old"]);
    let mut moved = kubeconfig("dev", admin());
    moved["clusters"][0]["cluster"]["server"] = format!("https://localhost:{}", server().port()).into();
    computer.pipe(&["connect", "-", "--replace"], &moved.to_string()).ok();
    whoami(&computer, &["--kubeconfig", "old"]).fails("has moved");
}
