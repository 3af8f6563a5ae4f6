use std::process::Command;

use keelyard_ssh::{HostKey, Known, KnownHosts};
use keelyard_testbed::Scratch;

use crate::support::{random_text, shell};

fn new_key(folder: &Scratch, name: &str, kind: &str) -> HostKey {
    let script = format!("ssh-keygen -q -t {kind} -N '' -f {name}; cat {name}.pub");
    HostKey::parse(&shell(folder.path(), &script)).unwrap()
}

fn lookup(folder: &Scratch, host: &str, port: u16) -> Known {
    KnownHosts::read(&["missing", "hosts"].map(|name| folder.path().join(name))).unwrap().lookup(host, port)
}

#[test]
fn fingerprints_are_those_of_ssh_keygen() {
    let folder = Scratch::create();
    for kind in ["ed25519", "ecdsa", "rsa"] {
        let key = new_key(&folder, kind, kind);
        let printed = shell(folder.path(), &format!("ssh-keygen -lf {kind}.pub"));
        assert_eq!(printed.split(' ').nth(1).unwrap(), key.fingerprint());
        assert_eq!(HostKey::parse(&key.to_openssh()).unwrap(), key);
    }
}

#[test]
fn finds_every_key_of_a_host_and_port_also_when_hashed() {
    let folder = Scratch::create();
    let keys =
        [("a", "ed25519"), ("b", "ecdsa"), ("c", "ed25519")].map(|(name, kind)| new_key(&folder, name, kind));
    let [a, b, c] = keys.each_ref().map(HostKey::to_openssh);
    folder.write("hosts", format!("web,10.0.0.1 {a} a comment\nweb {b}\n[web]:2222,[::1]:2222 {c}\n"));
    for is_hashed in [false, true] {
        if is_hashed {
            assert!(!shell(folder.path(), "ssh-keygen -q -H -f hosts >/dev/null; cat hosts").contains("web"));
        }
        assert_eq!(lookup(&folder, "WEB", 22).keys, keys[..2]);
        assert_eq!(lookup(&folder, "10.0.0.1", 22).keys, keys[..1]);
        assert_eq!(lookup(&folder, "web", 2222).keys, keys[2..]);
        assert_eq!(lookup(&folder, "::1", 2222).files, [folder.path().join("hosts")]);
        assert_eq!(lookup(&folder, "10.0.0.11", 22), Known::default());
    }
}

#[test]
fn markers_and_broken_lines_add_no_trusted_key() {
    let folder = Scratch::create();
    let keys = ["good", "revoked", "authority"].map(|name| new_key(&folder, name, "ed25519"));
    let [good, revoked, authority] = keys.each_ref().map(HostKey::to_openssh);
    let content = format!(
        "\u{FEFF}  web\t{good}\r\n#web,* {authority}\r\nweb {revoked}\r\n@revoked * {revoked}\r\nweb ssh-rsa AAAA\r\n\
         web\r\n@cert-authority w* {authority}\r\n@other web {authority}\r\n|1|x|y {authority}\r\n"
    );
    let wide = content.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [wide, content.into_bytes()] {
        folder.write("hosts", bytes);
        let known = lookup(&folder, "web", 22);
        assert_eq!(
            (&known.keys[..], &known.revoked[..], known.has_authority),
            (&keys[..1], &keys[1..2], true)
        );
    }
}

#[test]
fn an_unreadable_file_is_not_taken_for_an_empty_one() {
    let folder = Scratch::create();
    let error = KnownHosts::read(&[folder.path().to_owned()]).err().unwrap();
    assert!(error.message.contains("it is a folder"), "{error}");
}

#[test]
fn patterns_match_as_in_ssh_keygen() {
    let folder = Scratch::create();
    let key = new_key(&folder, "key", "ed25519").to_openssh();
    let mut random = fastrand::Rng::with_seed(9);
    let pieces = ["a", "b", "A", ".", "*", "*", "?", ",a", ",*", ",!b", ",!*a", ",[a*]:2?"];
    let mut matches = 0;
    for _ in 0..40 {
        let patterns =
            format!("{}{}", ["a", "*", "?"][random.usize(..3)], random_text(&mut random, &pieces, 4));
        let file = folder.write("hosts", format!("{patterns} {key}\n"));
        for _ in 0..6 {
            let host = format!("a{}", random_text(&mut random, &["a", "b", ".a"], 3));
            let port = [22, 22, 23][random.usize(..3)];
            let mut search = Command::new("ssh-keygen");
            let found =
                search.args(["-F", &KnownHosts::name(&host, port), "-f"]).arg(&file).output().unwrap();
            let is_known = !lookup(&folder, &host, port).keys.is_empty();
            assert_eq!(is_known, found.status.success(), "{patterns} and {host}:{port}");
            matches += usize::from(is_known);
        }
    }
    assert!((30..210).contains(&matches), "{matches}");
}
