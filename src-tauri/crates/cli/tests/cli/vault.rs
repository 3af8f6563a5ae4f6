use keelyard_testbed::Keychain;

use crate::computer::*;

#[test]
fn without_a_keychain_there_is_no_plain_text_fallback() {
    let computer = Computer::with(Vec::new());
    let text = kubeconfig("dev", admin()).to_string();
    assert!(computer.pipe(&["connect", "-"], &text).fails("keychain").contains("KEELYARD_PASSPHRASE"));
    assert!(computer.names(&[]).is_empty());
}

#[test]
fn a_wrong_passphrase_opens_nothing() {
    let mut computer = Computer::new();
    computer.connect("dev", admin());
    computer.env[0].1 = "wrong horse".into();
    for command in [&["status"][..], &["kubeconfig", "dev", "--embed"], &["credential", "dev"]] {
        computer.run(command).fails("not the vault's passphrase");
    }
}

#[test]
fn changes_between_keychain_and_passphrase_and_the_folder_can_move() {
    let keychain = Keychain::start();
    let mut computer = Computer::with_keychain(&keychain);
    computer.connect("dev", admin());
    computer.pipe(&["vault", "use-passphrase"], "short\n").fails("8 characters");
    computer.pipe(&["vault", "use-passphrase"], &format!("{PASSPHRASE}\r\n")).ok();
    assert_eq!(keychain.entry_count(), 0);
    computer.run(&["status"]).fails("locked");

    computer.env.push(("KEELYARD_PASSPHRASE".into(), PASSPHRASE.into()));
    assert_eq!(computer.json(&["vault", "use-keychain"])["mode"], "keychain");
    let moved = Computer::with_keychain(&keychain);
    std::fs::rename(computer.data(), moved.data()).unwrap();
    assert_eq!(moved.user("dev"), "admin");
}

#[test]
fn a_locked_keychain_and_a_lost_entry_are_told_apart_and_overwrite_nothing() {
    let keychain = Keychain::start();
    let computer = Computer::with_keychain(&keychain);
    computer.connect("dev", admin());
    computer.pipe(&["backup", "create", "all.age"], "for a rainy day\n").ok();
    computer.run(&["vault", "start-over", "--yes"]).fails("no need");

    keychain.lock();
    computer.run(&["status"]).fails("locked");
    computer.run(&["vault", "start-over", "--yes"]).fails("locked");
    keychain.unlock();
    assert_eq!(computer.user("dev"), "admin");

    keychain.clear();
    let before = std::fs::read(computer.data().join("keelyard.db")).unwrap();
    computer.pipe(&["connect", "-"], &kubeconfig("new", admin()).to_string()).fails("key is missing");
    assert_eq!(keychain.entry_count(), 0);
    assert!(std::fs::read(computer.data().join("keelyard.db")).unwrap() == before);

    computer.ok(&["vault", "start-over", "--yes"]);
    assert_eq!(computer.json(&["status", "dev"])["health"], "needs-sign-in");
    computer.pipe(&["backup", "restore", "all.age"], "for a rainy day\n").ok();
    assert_eq!((computer.names(&[]), computer.user("dev")), (vec!["dev".into()], "admin".into()));
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let computer = Computer::new();
    if !computer.program("unshare").args(["--mount", "true"]).status().unwrap().success() {
        assert!(std::env::var_os("CI").is_none(), "CI must be able to mount");
        return eprintln!("skipped: mounting a small disk needs root");
    }
    computer.write("first", kubeconfig("first", admin()));
    computer.write("many", many_contexts((0..300).map(|number| format!("context-{number}"))));
    let script = r#"mkdir "$KEELYARD_HOME" && mount -t tmpfs -o size=2m tmpfs "$KEELYARD_HOME" && "$0" connect first || exit
        for room in 100000 0; do
            cat /dev/zero >> "$KEELYARD_HOME/filler" 2> /dev/null; truncate -s "-$room" "$KEELYARD_HOME/filler"
            "$0" connect many --all && exit 9
        done
        rm "$KEELYARD_HOME/filler"; "$0" status"#;
    let ran = Ran::from(
        computer.program("unshare").args(["--mount", "sh", "-c", script, PROGRAM]).output().unwrap(),
    );
    assert_eq!(
        ran.stderr.lines().filter(|line| line.starts_with("error:") && line.contains("full")).count(),
        2,
        "{}",
        ran.stderr
    );
    let after = ran.ok();
    assert!(after.contains("healthy") && !after.contains("context-"), "{after}");
}
