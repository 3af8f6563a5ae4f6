use std::fs::{self, File};
use std::process::Command;

use keelyard_testbed::{Display, Keychain, Scratch};

#[test]
fn the_keychain_stores_locks_unlocks_and_clears() {
    let keychain = Keychain::start();
    let folder = Scratch::create();
    let secret_tool = |args: &[&str]| {
        let input = File::open(folder.write("input", "kept safe")).unwrap();
        let mut command = Command::new("secret-tool");
        command.envs(keychain.env()).args(args).args(["service", "test"]).stdin(input);
        String::from_utf8(command.output().unwrap().stdout).unwrap()
    };
    secret_tool(&["store", "--label=test"]);
    assert_eq!((secret_tool(&["lookup"]).as_str(), keychain.entry_count()), ("kept safe", 1));
    keychain.lock();
    assert_eq!(secret_tool(&["lookup"]), "");
    keychain.unlock();
    assert_eq!(secret_tool(&["lookup"]), "kept safe");
    keychain.clear();
    assert_eq!((secret_tool(&["lookup"]).as_str(), keychain.entry_count()), ("", 0));
}

#[test]
fn displays_are_separate_and_can_be_photographed() {
    let (display, other) = (Display::start(), Display::start());
    assert_ne!(display.env(), other.env());
    let folder = Scratch::create();
    let path = folder.path().join("screen.png");
    display.screenshot(&path);
    let png = fs::read(path).unwrap();
    assert_eq!(&png[1..4], b"PNG");
    assert_eq!(png[16..24], [1440_u32.to_be_bytes(), 900_u32.to_be_bytes()].concat());
}
