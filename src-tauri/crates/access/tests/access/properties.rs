//! Seeded damage to kubeconfigs: nothing panics, and nothing that is shown holds a secret.

use fastrand::Rng;
use keelyard_access::{Connection, Kubeconfig, load_text};

use crate::support::*;

const SECRET: &str = "hunter2hunter2";
const PIECES: &[&str] = &[
    "\n",
    "\n  ",
    "\t",
    ":",
    ": ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    ",",
    "\"",
    "'",
    "&a ",
    "*a",
    "<<: ",
    "!!binary ",
    "!x ",
    "|\n",
    "? ",
    "#",
    "---\n",
    "%",
    "\\",
    "null",
    "\u{FEFF}",
    "\u{A0}",
    "雲",
    "\0",
    "@",
    "/",
    "```",
];

/// The same on every run, so that a seed always does the same damage.
fn identity() -> (String, String) {
    let pkcs8_head = hex::decode("302e020100300506032b657004220420").unwrap();
    let key = pki::pem("PRIVATE KEY", &[pkcs8_head, vec![7; 32]].concat());
    (pki::params("ann").self_signed(&rcgen::KeyPair::from_pem(&key).unwrap()).unwrap().pem(), key)
}

fn samples() -> Vec<String> {
    let (certificate, key) = identity();
    let cluster = format!("server: https://a.test, certificate-authority-data: {}", base64(&certificate));
    let proxied = format!("{cluster}, proxy-url: 'socks5://ann:{SECRET}@p.test'");
    let oidc = "idp-issuer-url: 'https://i.test', client-id: c";
    let flow = [
        config(&proxied, &format!("token: {SECRET}, as: a, as-user-extra: {{k: [v]}}")),
        config(&cluster, &format!("username: ann, password: {SECRET}")),
        config(&cluster, &pki::user(&certificate, &key)),
        config(&cluster, &format!("exec: {{{V1}, command: x, args: ['--token={SECRET}']}}")),
        config(
            &cluster,
            &format!("auth-provider: {{name: oidc, config: {{{oidc}, refresh-token: {SECRET}}}}}"),
        ),
    ];
    let other_forms = |text: &String| {
        let parsed = kubeconfig(text);
        [parsed.to_stored(), parsed.export_with_secrets("x", None).unwrap()]
            .map(|form| form.expose().to_owned())
    };
    flow.iter().flat_map(other_forms).chain(flow.clone()).collect()
}

fn damage(random: &mut Rng, text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.u8(1..4) {
        // Certificates fill most of the text, so aim at the structure half of the time.
        let joints: Vec<_> = (0..bytes.len()).filter(|at| b" :\n".contains(&bytes[*at])).collect();
        let joint = random.choice(joints).filter(|_| random.bool());
        let at = joint.unwrap_or_else(|| random.usize(..=bytes.len()));
        let end = (at + random.usize(..12)).min(bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1 | 2 => drop(bytes.drain(at..end)),
            3 => bytes.insert(at, random.u8(..)),
            _ => drop(bytes.splice(at..at, random.choice(PIECES).unwrap().bytes())),
        }
    }
    bytes
}

#[test]
fn damaged_kubeconfigs_never_panic_or_leak() {
    let (samples, key) = (samples(), base64(identity().1));
    let (mut usable, mut refused) = (0, 0);
    for seed in 0..seeds(6000) {
        let mut random = Rng::with_seed(seed);
        let bytes = damage(&mut random, &samples[seed as usize % samples.len()]);
        let loaded = load_text(&bytes, "The text");
        assert!(!loaded.contexts.is_empty() || !loaded.problems.is_empty(), "seed {seed}");
        let mut shown = format!("{loaded:?}");
        refused += loaded.problems.len();
        for entry in loaded.contexts.into_iter().filter_map(|context| context.entry.ok()) {
            let _ = (entry.exec(), entry.digest());
            let inlined = entry.inline();
            shown += &format!("{:?} {:?} {inlined:?}", entry.endpoint(), entry.warnings());
            if let Ok(inlined) = inlined {
                usable += 1;
                assert_eq!(Kubeconfig::from_stored(&inlined.to_stored()).unwrap(), inlined, "seed {seed}");
                shown +=
                    &format!("{:?} {:?}", inlined.fixed_credential(), Connection::direct(&inlined).unwrap());
                shown += &format!("{:?}", inlined.export_with_plugin("x", "keelyard", &[], &[]));
            }
        }
        let text = String::from_utf8_lossy(&bytes);
        assert!(!shown.contains(SECRET) && !shown.contains(&key[80..120]), "seed {seed}: {shown}\n{text}");
    }
    assert!(usable > 400 && refused > 400, "{usable} usable, {refused} refused");
}

#[test]
fn arbitrary_text_never_panics() {
    for seed in 0..seeds(4000) {
        let mut random = Rng::with_seed(seed);
        let soup: String = (0..random.u8(..40)).map(|_| *random.choice(PIECES).unwrap()).collect();
        let noise: Vec<_> = (0..random.u8(..40)).map(|_| random.u8(..)).collect();
        for bytes in [soup.as_bytes(), &noise] {
            assert_eq!(load_text(bytes, "The text").problems.len(), 1, "seed {seed}");
        }
    }
}

#[test]
fn any_name_survives_an_export() {
    let original = kubeconfig(&config(TRUSTED, "token: t"));
    for seed in 0..seeds(1000) {
        let mut random = Rng::with_seed(seed);
        let piece = |_| {
            if random.bool() { random.choice(PIECES).unwrap().to_string() } else { random.char(..).into() }
        };
        let name: String = (0..=seed % 5).map(piece).collect();
        let exported = original.export_with_secrets(&name, None).unwrap();
        let context = current(load_text(exported.expose().as_bytes(), "The text")).unwrap();
        assert_eq!((context.name, context.entry.unwrap().inline().unwrap()), (name, original.clone()));
    }
}
