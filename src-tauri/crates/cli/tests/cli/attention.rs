//! `keelyard attention` and its mutes.

use std::time::{Duration, SystemTime};

use keelyard_model::Timestamp;
use keelyard_testbed::{Authority, Port, eventually};
use serde_json::{Value, json};

use crate::computer::{Computer, admin, base64, kubeconfig, server};

const DAY: Duration = Duration::from_hours(24);

/// Of this kind, as the shared server may have troubles of other tests' making.
fn concerns(computer: &Computer, args: &[&str], kind: &str) -> Vec<Value> {
    let all = computer.json(&[&["attention"], args].concat());
    all.as_array().unwrap().iter().filter(|concern| concern["kind"] == kind).cloned().collect()
}

/// With a server that refuses every connection.
fn connect_silent(computer: &Computer, port: &Port, name: &str, user: Value, authority: &str) {
    let mut config = kubeconfig(name, user);
    let address = format!("https://127.0.0.1:{}", port.number());
    config["clusters"][0]["cluster"] =
        json!({"server": address, "certificate-authority-data": base64(authority)});
    computer.ok(&["connect", &computer.write(name, config), "--all"]);
}

fn token_until(end: Timestamp) -> String {
    format!("e30.{}.c2ln", base64(&json!({"sub": "robot", "exp": end.as_second()}).to_string()))
}

#[test]
fn a_silence_keeps_its_age_and_can_be_muted() {
    let (computer, port) = (Computer::new(), Port::reserve());
    assert_eq!(computer.json(&["attention"]), json!([]));
    computer.connect("fine", admin());
    connect_silent(&computer, &port, "dark", admin(), server().ca_pem());

    let [first] = &concerns(&computer, &[], "unreachable")[..] else { panic!("wanted one") };
    assert_eq!(first["link"], json!({"to": "cluster", "id": first["cluster"]}));
    assert_eq!((&first["place"], &first["muted"]), (&json!("dark"), &json!(false)));
    assert!(concerns(&computer, &["fine"], "unreachable").is_empty());
    assert_eq!(concerns(&computer, &["dark"], "unreachable")[0], *first);
    let table = computer.ok(&["attention", "dark"]);
    assert!(table.starts_with("WHERE") && table.contains("refused the connection"), "{table}");

    let is_muted = || concerns(&computer, &["dark"], "unreachable")[0]["muted"] == true;
    computer.ok(&["mute", "fine"]);
    assert!(!is_muted());
    for scope in [&[][..], &["dark"], &["--concern", first["key"].as_str().unwrap()]] {
        computer.ok(&[&["mute"], scope].concat());
        assert!(is_muted(), "{scope:?}");
        computer.ok(&[&["unmute"], scope].concat());
        assert!(!is_muted(), "{scope:?}");
    }
    computer.run(&["mute", "nobody"]).fails("no cluster named");
    computer.ok(&["forget", "fine"]);

    connect_silent(&computer, &port, "moved", json!({"token": "old"}), server().ca_pem());
    computer.write("moved", kubeconfig("moved", admin()));
    let changed = eventually("the changed file", || concerns(&computer, &["moved"], "source-changed").pop());
    assert!(changed["what"].as_str().unwrap().contains(&computer.path("moved")));
}

#[test]
fn what_expires_soon_and_is_not_renewed_is_listed() {
    let (computer, port, now) = (Computer::new(), Port::reserve(), Timestamp::now());
    let lasting = server().ca_pem();
    let ending = Authority::until("old CA", SystemTime::now() + 2 * DAY);
    let (certificate, key) = ending.admin_until("ann", SystemTime::now() + 3 * DAY);
    let ann = json!({"client-certificate-data": base64(&certificate), "client-key-data": base64(&key)});
    let renewed = computer.write("token", token_until(now + DAY));
    for (name, user, authority) in [
        ("authority", json!({"token": token_until(now + 30 * DAY)}), ending.cert_pem()),
        ("certificate", ann, &format!("{}{lasting}", ending.cert_pem())),
        ("followed", json!({"tokenFile": renewed}), lasting),
        ("lapsed", json!({"token": token_until(now - DAY)}), lasting),
    ] {
        connect_silent(&computer, &port, name, user, authority);
    }
    let expiring = concerns(&computer, &[], "expiring");
    let said = |concern: &Value| {
        let what = concern["what"].as_str().unwrap().split(" on ").next().unwrap();
        format!("{}: {what}", concern["place"].as_str().unwrap())
    };
    assert_eq!(
        expiring.iter().map(said).collect::<Vec<_>>(),
        [
            "authority: Its CA certificate expires",
            "certificate: Its client certificate expires",
            "lapsed: Its token expired"
        ]
    );
    assert_eq!(expiring[2]["since"], json!(Timestamp::from_second((now - DAY).as_second()).unwrap()));
}
