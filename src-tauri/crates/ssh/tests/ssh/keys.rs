use keelyard_model::{Error, ErrorCode};
use keelyard_ssh::Session;
use keelyard_testbed::Scratch;

use crate::support::{Bed, identity, random_text, shell};

const PASSPHRASE: &str = " pass phrase é ";
const KEYS: &str = "ssh-keygen -q -t ed25519 -N '' -C 'me@laptop' -f ed25519; \
    ssh-keygen -q -t ecdsa -b 384 -N '' -C '' -m PEM -f ecdsa; ssh-keygen -q -t rsa -b 2048 -N '' -m PEM -f rsa";

fn make_keys() -> Scratch {
    let folder = Scratch::create();
    folder.write("word", PASSPHRASE);
    shell(folder.path(), KEYS);
    folder
}

/// Each form's name and text, and whether it needs the passphrase.
fn forms(folder: &Scratch) -> Vec<(String, String, bool)> {
    let rewrite =
        |options: &str| format!("cp KEY copy; ssh-keygen -q -p {options} -f copy >/dev/null; cat copy");
    let putty = |options: &str| format!("puttygen KEY -O private {options} -o out.ppk; cat out.ppk");
    let every_type = [
        (rewrite("-N ''"), false),
        (rewrite("-a 2 -N \"$(cat word)\""), true),
        (putty(""), false),
        (putty("-P --new-passphrase word --ppk-param passes=1,memory=64"), true),
        (putty("-P --new-passphrase word --ppk-param version=2"), true),
    ];
    let not_ed25519 = [
        ("cat KEY".to_owned(), false),
        (rewrite("-m PEM -N \"$(cat word)\""), true),
        (rewrite("-m PKCS8 -N ''"), false),
        (rewrite("-m PKCS8 -N \"$(cat word)\""), true),
        ("openssl pkey -in KEY -traditional -aes256 -passout file:word".to_owned(), true),
    ];
    let mut forms = Vec::new();
    for key in ["ed25519", "ecdsa", "rsa"] {
        for (script, is_locked) in every_type.iter().chain(not_ed25519.iter().filter(|_| key != "ed25519")) {
            let script = script.replace("KEY", key);
            forms.push((script.clone(), shell(folder.path(), &script), *is_locked));
        }
    }
    forms
}

async fn refusal(key: &str, passphrase: Option<&str>) -> Error {
    let error = identity(key, passphrase).check().await.unwrap_err();
    assert_eq!(error.code, ErrorCode::Invalid, "{error}");
    error
}

#[tokio::test]
async fn every_usual_form_logs_in_and_tells_a_missing_passphrase_from_a_wrong_one() {
    let Some(bed) = Bed::start() else { return };
    let folder = make_keys();
    bed.machine.authorize(&shell(folder.path(), "cat *.pub"));
    let mut route = bed.route("root");
    for (name, key, is_locked) in forms(&folder) {
        // One that needs no passphrase ignores it.
        route.target.identity = identity(&key, Some(PASSPHRASE));
        Session::open(&route).await.unwrap_or_else(|error| panic!("{name}: {error}"));
        if is_locked {
            let (missing, wrong) = (refusal(&key, None).await, refusal(&key, Some("other")).await);
            assert!(missing.message.contains("protected by a passphrase"), "{name}: {missing}");
            assert!(wrong.message.contains("does not open"), "{name}: {wrong}");
            assert_eq!(wrong.field.as_deref(), Some("keyPassphrase"));
        }
    }
}

#[tokio::test]
async fn keys_survive_pasting() {
    let folder = make_keys();
    let read = |script| shell(folder.path(), script);
    let armoured = [
        read("cat ed25519"),
        read("openssl ecparam -name prime256v1 -genkey"),
        read("openssl genpkey -algorithm ed25519"),
        read("openssl pkey -in ecdsa -traditional -aes128 -passout file:word"),
    ];
    let putty =
        ["puttygen ed25519 -o a.ppk; cat a.ppk", "puttygen ecdsa -C '' -o b.ppk; cat b.ppk"].map(read);
    let mut pasted = Vec::new();
    for key in armoured.iter().chain(&putty) {
        pasted.extend(["\r\n", "\r", "\n\n", " \n", "\n    "].map(|line_end| key.replace('\n', line_end)));
        pasted.extend([key.trim().to_owned(), format!("\u{FEFF}{key}"), format!("My key:\n{key}\nThanks")]);
    }
    for key in &armoured {
        pasted
            .extend([" ", "\\n", "\\r\\n", "\n> ", "\u{200B}\n"].map(|line_end| key.replace('\n', line_end)));
        pasted.extend([format!("\"{key}\""), key.replace(' ', "\u{A0}"), key.replace("-----", "—–")]);
    }
    for key in pasted {
        let passphrase = format!("{PASSPHRASE}\r\n");
        identity(&key, Some(&passphrase)).check().await.unwrap_or_else(|error| panic!("{key:?}: {error}"));
    }
}

#[tokio::test]
async fn what_is_no_usable_key_is_named() {
    let folder = make_keys();
    let cases = [
        ("cat ed25519.pub", "public key"),
        ("ssh-keygen -e -f rsa.pub", "public key"),
        ("openssl pkey -in rsa -pubout", "public key"),
        ("openssl req -x509 -key rsa -subj /CN=x", "certificate"),
        ("echo '~/.ssh/id_ed25519'", "name of a file"),
        ("head -n 3 ed25519", "cut short"),
        ("tail -n 3 ed25519", "cut short"),
        ("sed 3d rsa", "damaged"),
        ("puttygen ed25519 -o a.ppk; head -n 6 a.ppk", "cut short"),
        ("cat rsa ed25519", "more than one"),
        ("openssl pkey -in rsa -traditional -des3 -passout file:word", "too old"),
        ("openssl genpkey -algorithm ed448", "not supported"),
        ("seq 100000", "too large"),
        ("echo hello", "not a private key"),
    ];
    for (script, cause) in cases {
        let error = refusal(&shell(folder.path(), script), Some(PASSPHRASE)).await;
        assert!(error.message.contains(cause), "{script}: {error}");
        assert_eq!(error.field.as_deref(), Some("privateKey"));
    }
}

#[tokio::test]
async fn a_mangled_key_opens_or_is_refused_without_being_quoted() {
    let folder = make_keys();
    let scripts = ["cat ed25519", "cat ecdsa", "puttygen ed25519 -o a.ppk; cat a.ppk"];
    let mut random = fastrand::Rng::with_seed(2);
    let pieces = ["A", "/", "=", "-", "\n", ":", "9", "é", "-----END ", "DEK-Info: AES-128-CBC,00 ", "\\"];
    for key in scripts.map(|script| shell(folder.path(), script)) {
        let mut refused = 0;
        for _ in 0..300 {
            let start = random.usize(..key.len());
            let end = key.len().min(start + random.usize(..6));
            let mangled = [&key[..start], &random_text(&mut random, &pieces, 4), &key[end..]].concat();
            if let Err(error) = identity(&mangled, Some(PASSPHRASE)).check().await {
                assert_eq!(error.code, ErrorCode::Invalid, "{mangled}: {error}");
                assert!(!key.lines().any(|line| line.len() > 20 && error.to_string().contains(line)));
                refused += 1;
            }
        }
        assert!(refused > 100, "{refused}");
    }
}
