//! `keelyard diagnostics`, and the redaction behind it.

use std::fs;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use fastrand::Rng;
use keelyard_app::Redactor;
use keelyard_clouds::hetzner::{Options, Simulator};
use keelyard_model::Secret;
use serde_json::json;

use crate::computer::{Computer, PASSPHRASE, admin, certificate_of, server};

/// It looks like words, so only the vault can tell.
const STORED_TOKEN: &str = "plainlowercasewordsthatnoshapewouldevertakeforatokenatallbyitself";

fn log(computer: &Computer, lines: &[String]) {
    fs::create_dir_all(computer.data().join("logs")).unwrap();
    fs::write(computer.data().join("logs/keelyard.9999-01-01.log"), lines.join("\n")).unwrap();
}

#[test]
fn the_report_tells_what_failed_and_holds_no_secret() {
    let mut computer = Computer::new();
    let (certificate, key) = certificate_of("carol");
    computer.connect("by-token", admin());
    computer.connect("by-key", certificate);
    let cloud = Simulator::new(Options { token: STORED_TOKEN[..64].into(), ..Options::default() });
    let served = cloud.serve();
    let account = json!({ "token": cloud.token(), "endpoint": served.endpoint() }).to_string();
    computer.pipe(&["account", "add", "main", "--provider", "hetzner", "-f", "-"], &account).ok();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let spec = json!({ "name": "trial", "provider": "local", "settings": { "port": port } });
    computer.pipe(&["apply", "-f", "-", "--yes"], &spec.to_string()).fails("Another program is using port");

    let key_line = key.lines().nth(1).unwrap();
    let planted = [
        format!("one {} end", cloud.token()),
        format!("two {} end", &cloud.token()[20..40]),
        format!("three {} end", server().admin_token()),
        format!("four {PASSPHRASE} end"),
        format!("five {key_line} end"),
        format!("six {key:?} end"),
        format!("seven {} end", computer.path("file")),
        format!("eight {} end", server().url()),
        "nine \u{1b}[2J end".into(),
    ];
    log(&computer, &planted);
    let report = computer.ok(&["diagnostics"]);
    let expected = [
        format!("Keelyard {}\n", env!("CARGO_PKG_VERSION")),
        "Vault: passphrase, open\nClusters: 3 (2 connected, 1 local)\nAccounts: 1 (1 hetzner)".into(),
        "Create trial (local): Failed".into(),
        format!("Another program is using port {port}"),
        "one [removed] end\ntwo [removed] end\nthree [removed] end\nfour [removed] end\nfive [removed] end"
            .into(),
        format!("seven ~/file end\neight {} end\nnine \u{FFFD}[2J end", server().url()),
    ];
    for words in expected {
        assert!(report.contains(&words), "{words} is not in {report}");
    }
    assert!(key.lines().all(|line| !report.contains(line)), "{report}");
    assert!(computer.json(&["diagnostics"])["report"].as_str().unwrap().contains("one [removed] end"));

    computer.env.clear();
    let report = computer.ok(&["diagnostics"]);
    assert!(report.contains("Vault: passphrase, locked, so secrets were found by their shape"), "{report}");
    assert!(!report.contains(key_line), "{report}");
}

#[test]
fn a_damaged_database_is_reported_and_no_vault_is_set_up() {
    let computer = Computer::new();
    assert!(computer.ok(&["diagnostics"]).contains("Vault: not set up"));
    assert!(computer.ok(&["diagnostics"]).contains("Vault: not set up"));

    let computer = Computer::new();
    log(&computer, &(0..50_000).map(|number| format!("line {number}")).collect::<Vec<_>>());
    fs::write(computer.data().join("keelyard.db"), "not a database, but long enough to be read").unwrap();
    let report = computer.ok(&["diagnostics"]);
    assert!(report.contains("Could not be read: ") && report.contains("(Storage)"), "{report}");
    assert!(report.contains("End of the log\nline 49900\n") && report.ends_with("line 49999\n"), "{report}");
}

#[test]
fn what_helps_to_find_a_fault_is_kept() {
    let text = "2026-03-04T10:11:12.123456Z  WARN keelyard_operations::journal::runner: step failed \
        code=Unauthorized cause=\"https://api.hetzner.cloud:443/v1/servers rejected the token.\" \
        network 3f2c8a1e-77b0-4c1d-9a55-0e6b1d2f4a90 KubeletHasSufficientMemory v1.34.3+k3s1 \
        ~/.local/share/keelyard/clusters root@192.0.2.10:22 größer 日本";
    assert_eq!(Redactor::default().redact(text), text);
}

fn random_text(random: &mut Rng, letters: &str, length: std::ops::Range<usize>) -> String {
    let letters: Vec<char> = letters.chars().collect();
    (0..random.usize(length)).map(|_| letters[random.usize(..letters.len())]).collect()
}

/// A secret, and a text that holds it in one of the shapes that need no vault.
fn shaped_secret(random: &mut Rng) -> (String, String) {
    let bytes: Vec<u8> = (0..random.usize(32..120)).map(|_| random.u8(..)).collect();
    let (standard, url_safe) = (BASE64_STANDARD.encode(&bytes), BASE64_URL_SAFE_NO_PAD.encode(&bytes));
    let hex: String = bytes[..16]
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|half| char::from_digit(half.into(), 16).unwrap())
        .collect();
    let word = random_text(random, "bcdfgjkqvwxz", 16..17);
    let (secret, template) = match random.u8(..12) {
        0 => (standard, "@"),
        1 => (url_safe, "@"),
        2 => (hex, "@"),
        3 => (word, "-----BEGIN EC PRIVATE KEY-----\n@\n-----END EC PRIVATE KEY-----"),
        4 => (word, "-----BEGIN OPENSSH PRIVATE KEY-----\\n@ and then it is cut off"),
        5 => (word, "eyJhbGciOiJub25lIn0.e30.@"),
        6 => (word, "authorization: BEARER @"),
        7 => return (word.clone(), format!("socks5://me:{word}/x@proxy.example:1080/")),
        8 => (word, "K10ab12::server:@"),
        9 => (word, "abc123.@"),
        10 => (word, r#"{\"password\": \"two words @\"}"#),
        _ => (word, "https://host.example/path?AccessKeyId=@&page=2"),
    };
    let text = template.replace('@', &secret);
    (secret, text)
}

#[test]
fn no_part_of_a_secret_is_left_in_any_text() {
    const NOISE: &str = "aeio  \n\t\"'\\{}[]:=,.-_/äß日🙂";
    for seed in 0..1500 {
        let mut random = Rng::with_seed(seed);
        let known = random_text(&mut random, "BCDFGHJKLM#%!?ÖЖ語", 4..60);
        let stored = match random.u8(..4) {
            0 => known.clone(),
            1 => json!({ "users": [{ "user": { "password": known } }] }).to_string(),
            2 => json!({ "kubeconfig": json!({ "token": known }).to_string() }).to_string(),
            _ => format!("kind: Config\nusers:\n- user:\n    token: '{known}'\n"),
        };
        let mut redactor = Redactor::default();
        redactor.learn(&Secret::new(stored));
        // A long one may be cut short at both ends.
        let letters: Vec<char> = known.chars().collect();
        let cut = random.usize(..=letters.len().saturating_sub(12) / 2);
        let known: String = letters[cut..letters.len() - cut].iter().collect();
        let (shaped, holder) = shaped_secret(&mut random);

        let [before, between, after] = [(); 3].map(|()| random_text(&mut random, NOISE, 0..30));
        let text = format!("start\n{before}{known}{between} {holder} {after}\nend");
        let redacted = redactor.redact(&text);
        for secret in [known, shaped] {
            let letters: Vec<char> = secret.chars().collect();
            let mut parts = letters.windows(letters.len().min(6)).map(String::from_iter);
            assert!(parts.all(|part| !redacted.contains(&part)), "seed {seed}: {secret} in {redacted}");
        }
        assert!(redacted.starts_with("start\n"), "seed {seed}: {redacted}");
    }
}
