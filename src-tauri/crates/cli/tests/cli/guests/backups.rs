use age::secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::{Site, run};
use crate::computer::Computer;

pub fn restore_credentials_and_older_ones_still_open(site: &Site) {
    let (old, new) = (&site.computer, Computer::new());
    let identity = age::pq::Identity::generate();
    let recipient = identity.to_public();
    let key = new.write("key.txt", identity.to_string().expose_secret());
    let restore = |file: &str| new.ok(&["backup", "restore", file, "--identity", &key]);
    let opened = |file: &str| -> Value {
        serde_json::from_slice(&age::decrypt(&identity, &std::fs::read(old.path(file)).unwrap()).unwrap())
            .unwrap()
    };
    site.run("guest issue kept --account test -n vms").ok();
    let (listed, first) = (site.json("guest list"), site.token(old, "kept"));
    site.run(&format!("backup create all.age --recipient {recipient}")).ok();
    site.run(&format!("backup create part.age --cluster below --recipient {recipient}")).ok();
    assert_eq!(opened("part.age")["guests"], json!([]));

    let mut released = opened("all.age");
    released.as_object_mut().unwrap().remove("guests").unwrap();
    new.home.write("released.age", age::encrypt(&recipient, released.to_string().as_bytes()).unwrap());
    restore("released.age");
    assert_eq!((new.names(&[]), new.json(&["guest", "list"])), (vec!["below".to_owned()], json!([])));
    restore(&old.path("all.age"));
    assert_eq!(new.json(&["guest", "list"]), listed);
    assert!(site.token(&new, "kept") == first);

    site.keychain.clear();
    site.run("vault start-over --yes").ok();
    site.run("guest kubeconfig kept").fails("holds no kubeconfig");
    old.ok(&["backup", "restore", "all.age", "--identity", &key]);
    assert!(site.token(old, "kept") == first);

    // The old computer makes a token that the backup does not know, and is then lost.
    site.run("guest rotate kept --yes").ok();
    let lost = site.token(old, "kept");
    run(&new, "guest rotate kept --yes").ok();
    restore(&old.path("all.age"));
    let current = site.token(&new, "kept");
    site.wait_until_refused(&[&first, &lost]);
    assert_eq!(site.status_with(&current), 200);

    run(&new, "guest revoke kept --yes").ok();
    assert!(site.made_in("vms").is_empty());

    // The old computer's record is now of a credential that has been issued anew.
    run(&new, "guest issue kept --account test -n vms").ok();
    assert!(restore(&old.path("all.age")).contains("the backup's was skipped"));
    site.run("guest revoke kept --yes").fails("Another credential of this guest may still work");
    assert_eq!(site.status_with(&site.token(&new, "kept")), 200);
    run(&new, "guest revoke kept --yes").ok();
    site.run("guest revoke kept --yes").ok();
}
