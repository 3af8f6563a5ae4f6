//! A table of kubeconfigs, each used by real kubectl and by us.

use keelyard_testbed::unrelated_ca_pem;
use rcgen::{BasicConstraints, IsCa, Issuer, KeyPair};
use serde_json::json;

use crate::support::proxy::Proxy;
use crate::support::table::Table;
use crate::support::table::Verdict::{self, Both, Neither, OnlyUs};
use crate::support::web::{self, Site};
use crate::support::*;

const ALICE: Verdict = Both("alice");
const BOB: Verdict = Both("bob");
const CAROL: Verdict = Both("carol");

#[test]
fn documents() {
    Table::run(|t| {
        let plain = plane().kubeconfig_with_token("x", plane().user_token("alice"));
        let with = |old: &str, new: &str| plain.replace(old, new);
        let utf16 = |order: fn(u16) -> [u8; 2]| -> Vec<u8> {
            format!("\u{FEFF}{plain}").encode_utf16().flat_map(order).collect()
        };
        t.text(&plain, ALICE);
        t.text(&with("\n", "\r\n"), ALICE);
        t.text(&with("\n", "\r"), ALICE);
        t.text(&format!("\u{FEFF}{plain}"), ALICE);
        t.files(&[&utf16(u16::to_le_bytes)], ALICE);
        t.files(&[&utf16(u16::to_be_bytes)], ALICE);
        t.files(&[&utf16(u16::to_le_bytes)[..101]], Neither("UTF-16"));
        t.text(&format!("%YAML 1.1\n---\n# note\n{plain}...\n"), ALICE);
        t.text(&format!("{plain}---\n{}", plane().kubeconfig("x")), ALICE);
        t.text(&format!("{plain}---\n{{ broken"), ALICE);
        t.text(&format!("a: [broken\n---\n{plain}"), OnlyUs("alice"));
        t.text(&with("apiVersion: v1\nkind: Config\n", ""), ALICE);
        t.text(
            &with("kind: Config", "kind: Config\npreferences:\nextensions: ~\nsurprise: [1, {a: b}]"),
            ALICE,
        );
        t.text(&with("    token:", "    token: $BOB\n    token:"), ALICE);
        t.text(&with("    token: ", "    Token: $BOB\n    token:\t"), ALICE);
        t.text(&with("contexts:\n", "contexts:\n- name: bare\n  context: {}\n- name: nothing\n"), ALICE);
        t.text(&with("users:\n", "users:\n- name: bad\n  user: {token: a, username: b}\n"), ALICE);
        t.text(&with("users:\n", "users:\n- name: bad\n  user: {client-key-data: '?'}\n"), OnlyUs("alice"));
        t.text(
            &with("users:\n", "users:\n- name: x\n  user: {token: $BOB}\n"),
            Neither("two different users"),
        );
        t.text(&with("    user: \"x\"", "    user: x\n    namespace: ''"), ALICE);
        t.text(&with("    user: \"x\"", "    user: y"), Neither("wants a credential"));
        for name in [
            "arn:aws:eks:eu-west-1:123:cluster/a",
            "'1.10'",
            "'yes'",
            "'null'",
            "null",
            "\"ü 雲 #\"",
            "2024-01-02",
        ] {
            t.text(&with("\"x\"", name), ALICE);
        }
        for name in ["123", "1.10", "yes"] {
            t.text(&with("\"x\"", name), OnlyUs("alice"));
        }
        let shared =
            |user: &str| format!("a: &a {{token: $ALICE}}\nb: &b {{token: $BOB}}\n{}", config(TRUSTED, user));
        t.text(&shared("<<: *b"), BOB);
        t.text(&shared("<<: *b, token: $ALICE"), ALICE);
        t.text(&shared("token: $ALICE, <<: *b"), BOB);
        t.text(&shared("<<: [*a, *b]"), ALICE);
        t.text(&config(TRUSTED, "\ntoken: $ALICE\n"), ALICE);
        let json = kubeconfig(&plain).to_stored().expose().to_owned();
        t.text(&json, ALICE);
        t.text(&json.replace(',', ",\n\t").replace("\":", "\"\t: "), ALICE);
        t.text(&json.replace("default", "\\u00fc"), ALICE);
        t.text(&json.replace('/', "\\/").replace("default", "\\ud83d\\ude00"), OnlyUs("alice"));
        t.text(&format!("  {}", with("\n", "\n  ")), ALICE);
        t.text(&with("\n", "\n    "), OnlyUs("alice"));
        t.text(&pki::wrap(&base64(&plain), 76, "\n"), OnlyUs("alice"));
    });
}

#[test]
fn several_files() {
    Table::run(|t| {
        let [cluster, context, alice, bob] = [
            format!("clusters: [{{name: c, cluster: {{{TRUSTED}}}}}]\n"),
            "contexts: [{name: x, context: {cluster: c, user: u}}]\ncurrent-context: x\n".into(),
            "users: [{name: u, user: {token: $ALICE}}]\n".into(),
            "users: [{name: u, user: {tokenFile: bob.token}}]\n".into(),
        ]
        .map(|part| fill(&part).into_bytes());
        let whole = |user: &[u8]| [&cluster, &context, user].concat();
        t.files(&[&whole(&alice), &whole(&bob)], ALICE);
        t.files(&[&context, &bob, &alice, &cluster], BOB);
        t.files(&[b"", b"current-context: ''", &whole(&bob)], BOB);
        t.files(&[b"current-context: test", &whole(&bob), config(TRUSTED, "token: $BOB").as_bytes()], BOB);
        t.files(&[b"{ broken", &whole(&alice)], OnlyUs("alice"));
    });
}

#[test]
fn credentials() {
    Table::run(|t| {
        let pair = "client-certificate-data: $CERT, client-key-data: $KEY";
        t.user("token: $ALICE, username: '', exec: null, client-certificate-data: '', as: ''", ALICE);
        t.user("token: \"$ALICE \"", ALICE);
        t.user("token: \"$ALICE\\n\"", OnlyUs("alice"));
        t.user("token: \"first\\nsecond\"", Neither("line break"));
        t.user("token: wrong", Neither("rejected the token"));
        t.user("token: REDACTED", Neither("--raw"));
        t.user("tokenFile: bob.token", BOB);
        t.user("tokenFile: ./missing/../bob.token", BOB);
        t.user("token: $ALICE, tokenFile: bob.token", BOB);
        t.user("token: $ALICE, tokenFile: missing", ALICE);
        t.user("tokenFile: eyJhbGciOi.e30.c2ln", Neither("not its path"));
        t.user("tokenFile: missing", Neither("does not exist"));
        t.user("token: $ALICE, username: a, password: b", Neither("Both"));
        t.user("username: a, password: b", Neither("anonymous"));
        t.user("", Neither("wants a credential"));
        t.user(pair, CAROL);
        t.user(&format!("{pair}, token: $ALICE"), CAROL);
        t.user(&format!("{pair}, username: a, password: b"), CAROL);
        t.user("client-certificate: carol.crt, client-key: carol.key", CAROL);
        t.user("client-certificate: carol.pem, client-key: carol.pem", CAROL);
        t.user("client-certificate: carol.crt, client-key-data: $KEY", CAROL);
        t.user("client-key: missing, token: $ALICE", ALICE);
        t.user(&format!("{pair}, client-key: carol.key"), Neither("Both"));
        t.user("client-certificate-data: $CERT", Neither("without its key"));
        t.user(
            "token: $ADMIN, as: 'ü@example.test', as-groups: [a, b c], as-uid: '7'",
            Both("ü@example.test"),
        );
        t.user(
            "token: $ADMIN, as: x, as-user-extra: {'example.test/a b%': ['1', '2'], scope: [s]}",
            Both("x"),
        );
        t.user("token: $ADMIN, as: '', as-groups: [a]", Neither("\"as\" is missing"));
        t.user("token: $ALICE, as: admin", Neither("cannot impersonate"));
        t.user(
            "auth-provider: {name: gcp, config: {cmd-path: /bin/false}}",
            Neither("gke-gcloud-auth-plugin"),
        );
        t.user("auth-provider: {name: azure}", Neither("kubelogin"));
    });
}

#[test]
fn keys_and_certificates() {
    Table::run(|t| {
        let certificate = |key: &KeyPair| pki::sign(&pki::params("carol"), key);
        let algorithms = [
            &rcgen::PKCS_ECDSA_P384_SHA384,
            &rcgen::PKCS_ECDSA_P521_SHA512,
            &rcgen::PKCS_ED25519,
            &rcgen::PKCS_RSA_SHA256,
        ];
        let keys = algorithms.map(|algorithm| KeyPair::generate_for(algorithm).unwrap());
        for key in &keys {
            t.user(&pki::user(&certificate(key), &key.serialize_pem()), CAROL);
        }
        let (rsa, key) = (&keys[3], pki::key());
        t.user(&pki::user(&certificate(rsa), &pki::pem("RSA PRIVATE KEY", &pki::pkcs1(rsa))), CAROL);
        t.user(&pki::user(&certificate(rsa), &pki::pem("RSA PRIVATE KEY", &rsa.serialize_der())), CAROL);
        let sec1 = pki::pem("EC PARAMETERS", &[6, 1, 1]) + &pki::pem("EC PRIVATE KEY", &pki::sec1(&key));
        t.user(&pki::user(&certificate(&key), &sec1), CAROL);
        t.user(&pki::user(&pki::version_1("carol", &key), &sec1), CAROL);
        t.user(
            &pki::user(&format!("Certificate:\n  Data\n{}", certificate(&key)).replace('\n', "\r\n"), &sec1),
            CAROL,
        );
        t.user(&pki::user(&certificate(rsa), &sec1), Neither("does not belong"));
        t.user(
            &pki::user(&certificate(&key), &pki::pem("ENCRYPTED PRIVATE KEY", b"x")),
            Neither("passphrase"),
        );
        t.user(&pki::user(&pki::sign(&pki::expired("carol"), &key), &sec1), Neither("expired on 2020-02-03"));

        let mut middle = pki::params("middle");
        middle.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let leaf =
            pki::params("carol").signed_by(&key, &Issuer::from_params(&middle, &keys[1])).unwrap().pem();
        let chain = leaf + &pki::sign(&middle, &keys[1]);
        t.user(&pki::user(&chain, &sec1), CAROL);

        let trusting = |url: &str, bundle: &str| {
            format!("server: {url}, certificate-authority-data: {}", base64(bundle))
        };
        let (ca, damaged) = (plane().ca_pem(), pki::pem("CERTIFICATE", b"damaged"));
        t.cluster(&trusting("$URL", &[&damaged, &unrelated_ca_pem(), ca].concat()), ALICE);
        t.cluster(&trusting("$URL", plane().serving_cert_pem()), ALICE);
        t.cluster(&trusting("$URL", &damaged), Neither("no intact certificate"));
        t.cluster(&trusting("$URL", &unrelated_ca_pem()), Neither("not signed by"));
        let mut served = |chain: &str, key: &KeyPair, bundle: &str, verdict| {
            t.cluster(&trusting(&Site::start(web::tls(chain, key), web::mirror).url, bundle), verdict);
        };
        let self_signed = middle.self_signed(&keys[1]).unwrap().pem();
        let expired = pki::expired("server").self_signed(&key).unwrap().pem();
        served(&chain, &key, ca, Both("Bearer"));
        served(&chain, &key, &pki::sign(&middle, &keys[1]), Both("Bearer"));
        served(&self_signed, &keys[1], &self_signed, Both("Bearer"));
        served(&pki::sign(&middle, &key), &key, ca, Both("Bearer"));
        served(&middle.self_signed(&key).unwrap().pem(), &key, &self_signed, Neither("not signed by"));
        let mut for_clients = middle.clone();
        for_clients.extended_key_usages = vec![rcgen::ExtendedKeyUsagePurpose::ClientAuth];
        served(&pki::sign(&for_clients, &key), &key, ca, Neither("certificate"));
        let by_leaf = middle.signed_by(&key, &Issuer::from_params(&pki::params("carol"), rsa)).unwrap().pem();
        served(&by_leaf, &key, &certificate(rsa), Neither("not signed by"));
        served(&self_signed, &key, &self_signed, Neither("certificate"));
        served(&expired, &key, &expired, Neither("expired on"));
        let old = Site::start(web::tls(&pki::version_1("server", &key), &key), web::mirror);
        t.cluster(&format!("server: {}, insecure-skip-tls-verify: true", old.url), Both("Bearer"));
    });
}

#[test]
fn servers() {
    Table::run(|t| {
        let at = |server: &str| format!("server: '{server}', certificate-authority-data: $CA");
        t.cluster(&at("$URL/"), ALICE);
        t.cluster(&at("HTTPS://LocalHost:$PORT"), ALICE);
        t.cluster(&at("https://ann:word@127.0.0.1:$PORT"), OnlyUs("alice"));
        t.cluster(&at("127.0.0.1:$PORT"), OnlyUs("alice"));
        t.cluster(&at("https://127.0.0.1:port"), Neither("not a valid URL"));
        t.cluster(&at("http://127.0.0.1:$PORT"), Neither("https://"));
        if std::net::TcpListener::bind("[::1]:0").is_ok() {
            t.cluster(&at("https://[::1]:$PORT"), ALICE);
        }
        t.cluster(&format!("{TRUSTED}, tls-server-name: api.test, disable-compression: true"), ALICE);
        t.cluster(&format!("{TRUSTED}, tls-server-name: other.test"), Neither("other.test"));
        t.cluster(&format!("{TRUSTED}, insecure-skip-tls-verify: no, proxy-url: '', extensions: []"), ALICE);
        t.cluster(&format!("{TRUSTED}, insecure-skip-tls-verify: true"), Neither("both"));
        t.cluster(&format!("{TRUSTED}, certificate-authority: ca.crt"), Neither("Both"));
        t.cluster("server: $URL, certificate-authority: ca.crt, certificate-authority-data: ''", ALICE);
        t.cluster("server: $URL, insecure-skip-tls-verify: yes", ALICE);
        t.cluster("server: $URL", Neither("not signed by"));
        let ca = base64(plane().ca_pem());
        let data = |value: String| format!("server: $URL, certificate-authority-data: {value}");
        t.cluster(&data(json!(pki::wrap(&ca, 64, "\r\n")).to_string()), ALICE);
        t.cluster(&data(format!("!!binary {}", base64(&ca))), ALICE);
        t.cluster(&data(pki::wrap(&ca, 64, "\n    ")), OnlyUs("alice"));
        t.cluster(&data(json!(plane().ca_pem()).to_string()), OnlyUs("alice"));

        let (gateway, plain) = (Site::start(web::trusted_tls(), web::mirror), Site::start(None, web::mirror));
        for prefix in ["/k8s/clusters/c-1", "/k8s/a%20b/", "/k8s?x=1#y"] {
            t.cluster(&at(&format!("{}{prefix}", gateway.url)), Both("Bearer"));
        }
        t.text(&config(&gateway.cluster(), "username: ann, password: ' p:w'"), Both("Basic"));
        t.text(&config(&at(&gateway.url.replace("//", "//ann:p%40w@")), "username: ''"), OnlyUs("Basic"));
        t.cluster(&at(&plain.url), Both("nobody"));
        t.cluster(&format!("server: '{}'", plain.url.replace("http://", "")), Both("nobody"));
    });
}

#[test]
fn proxies() {
    Table::run(|t| {
        let plain = Site::start(None, web::mirror);
        for scheme in ["http", "https", "socks5"] {
            for wants_login in [false, true] {
                let proxy = format!("proxy-url: '{}'", Proxy::start(scheme, wants_login).url);
                // Only the proxy can find this name.
                t.cluster(
                    &format!("server: 'https://api.test:$PORT', certificate-authority-data: $CA, {proxy}"),
                    ALICE,
                );
                if scheme != "https" {
                    t.cluster(
                        &format!("server: {}, {proxy}", plain.url.replace("127.0.0.1", "api.test")),
                        Both("nobody"),
                    );
                }
            }
            let wrong = Proxy::start(scheme, true).url.replace("robot", "other");
            t.cluster(&format!("{TRUSTED}, proxy-url: '{wrong}'"), Neither("user name and password"));
        }
        let proxy = Proxy::start("socks5", false).url;
        t.cluster(
            &format!("server: 'https://[::1]:$PORT', certificate-authority-data: $CA, proxy-url: {proxy}"),
            ALICE,
        );
        t.cluster(&format!("{TRUSTED}, proxy-url: 'ftp://127.0.0.1'"), Neither("scheme"));
    });
}

#[test]
fn plugins() {
    Table::run(|t| {
        let (token, (certificate, key)) = (plane().user_token("bob"), carol());
        for (name, body) in [
            ("token", print_status(json!({"token": token}))),
            ("beta", print_status(json!({"token": token})).replace("/v1", "/v1beta1")),
            ("pair", print_status(json!({"clientCertificateData": certificate, "clientKeyData": key}))),
            (
                "both",
                print_status(
                    json!({"token": token, "clientCertificateData": certificate, "clientKeyData": key}),
                ),
            ),
            ("half", print_status(json!({"token": token, "clientCertificateData": certificate}))),
            ("empty", print_status(json!({"token": ""}))),
            (
                "stale",
                print_status(json!({"token": token, "expirationTimestamp": "2020-01-01T00:00:00+02:00"})),
            ),
            ("given", print_status(json!({"token": "%"})).replace("\"%\"", "\"'\"$1$REST\"'\"")),
            (
                "yaml",
                format!(
                    "printf 'apiVersion: client.authentication.k8s.io/v1\\nkind: ExecCredential\\nstatus:\\n  token: {token}'"
                ),
            ),
            ("fail", "exit 3".into()),
        ] {
            script(&t.folder, name, &body);
        }
        let run = |command: &str| format!("exec: {{{V1}, command: {command}}}");
        let (first, rest) = token.split_at(5);
        t.user(&run("./token, args: null, env: null"), BOB);
        t.user(&format!("token: '', {}", run("./token")), BOB);
        t.user(&run("./pair"), CAROL);
        t.user(&run("./both"), CAROL);
        t.user(&run("./stale"), BOB);
        t.user(&run("./yaml"), BOB);
        t.user(&run(&format!("./given, args: ['{first}'], env: [{{name: REST, value: '{rest}'}}]")), BOB);
        t.user(&run(&format!("sh, args: ['{}/token']", t.folder.path().display())), BOB);
        t.user("exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: ./beta}", BOB);
        t.user("exec: {apiVersion: client.authentication.k8s.io/v1, command: ./token}", OnlyUs("bob"));
        t.user(
            "exec: {apiVersion: client.authentication.k8s.io/v1alpha1, command: ./token}",
            Neither("Update"),
        );
        t.user(&format!("token: $ALICE, {}", run("./fail")), ALICE);
        t.user(&format!("client-certificate: carol.crt, client-key: carol.key, {}", run("./fail")), CAROL);
        t.user(&run("./beta"), Neither("another version"));
        t.user(&run("./half"), Neither("neither a token"));
        t.user(&run("./empty"), Neither("neither a token"));
        t.user(&run("./token --flag"), Neither("has arguments"));
        t.user(&run("./fail"), Neither("exit code 3"));
        t.user(&run("token, installHint: Use the company installer."), Neither("company installer"));
        t.user(&run("./token").replace("Never", "Always"), Neither("needs a terminal"));
    });
}
