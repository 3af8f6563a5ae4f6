use age::secrecy::ExposeSecret;
use keelyard_testbed::assert_no_secret_in;
use serde_json::json;

use crate::computer::*;

#[test]
fn everything_restores_on_another_computer_and_overwrites_nothing() {
    let (old, new) = (Computer::new(), Computer::new());
    old.connect("dev", token_of("alice"));
    old.connect("prod", admin());
    old.ok(&["edit", "prod", "--alias", "Production", "-l", "env=prod"]);
    old.ok(&["hub", "prod"]);
    old.pipe(&["backup", "create", "all.age"], "for a rainy day\n").ok();
    assert_no_secret_in(old.home.path(), &[server().admin_token(), "for a rainy day"]);
    old.pipe(&["backup", "create", "all.age"], "another passphrase\n").fails("--force");
    new.connect("dev", token_of("bob"));

    let file = old.path("all.age");
    new.pipe(&["backup", "restore", &file], "for a sunny day\n").fails("does not open");
    let whole = std::fs::read(&file).unwrap();
    new.home.write("cut.age", &whole[..whole.len() - 9]);
    new.pipe(&["backup", "restore", "cut.age"], "for a rainy day\n").fails("cut short");
    new.pipe(&["backup", "restore", &new.write("notes", "milk")], "for a rainy day\n")
        .fails("not a Keelyard backup");
    assert_eq!(new.names(&[]), ["dev"]);

    assert!(new.pipe(&["backup", "restore", &file], "for a rainy day\n").ok().contains("that one is dev-2"));
    assert!(!new.pipe(&["backup", "restore", &file], "for a rainy day\n").ok().contains("Restored"));
    assert_eq!(["prod", "dev", "dev-2"].map(|name| new.user(name)), ["admin", "bob", "alice"]);
    let [before, after] = [&old, &new].map(|computer| computer.json(&["list"])[0].clone());
    for key in ["id", "name", "alias", "labels", "hub", "createdAt"] {
        assert_eq!(before[key], after[key], "{key}");
    }
}

#[test]
fn a_colleague_gets_the_chosen_clusters_in_plain_age() {
    let (sender, colleague) = (Computer::new(), Computer::new());
    sender.connect("shared", token_of("alice"));
    sender.connect("private", admin());
    let identity = age::pq::Identity::generate();
    let recipient = identity.to_public().to_string();
    sender.run(&["backup", "create", "part.age", "--recipient", "age1nonsense"]).fails("public key");
    sender.ok(&["backup", "create", "part.age", "--cluster", "shared", "--recipient", &recipient]);

    let file = sender.path("part.age");
    let plain = String::from_utf8(age::decrypt(&identity, &std::fs::read(&file).unwrap()).unwrap()).unwrap();
    assert!(plain.contains(server().user_token("alice")) && !plain.contains(server().admin_token()));
    let key = colleague.write(
        "key.txt",
        format!("\u{feff}# public key: {recipient}\r\n{}\r\n", identity.to_string().expose_secret()),
    );
    assert_eq!(
        colleague.json(&["backup", "restore", &file, "--identity", &key])["restored"],
        json!(["shared"])
    );
    assert_eq!(colleague.user("shared"), "alice");

    let newer = age::encrypt(&identity.to_public(), br#"{"keelyardBackup": 2}"#).unwrap();
    colleague.home.write("newer.age", newer);
    colleague.run(&["backup", "restore", "newer.age", "--identity", &key]).fails("newer Keelyard");
}
