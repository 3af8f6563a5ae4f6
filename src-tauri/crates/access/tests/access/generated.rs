//! Seeded kubeconfigs that mix the forms, each used by real kubectl and by us.

use fastrand::Rng;
use keelyard_access::load_files;
use keelyard_testbed::{Scratch, unrelated_ca_pem};
use serde_json::{Value, json};

use crate::support::proxy::Proxy;
use crate::support::*;

const NAMES: [&str; 9] = [
    "default",
    "arn:aws:eks:us-east-1:1:cluster/a",
    "a@b",
    "1.10",
    "no",
    "null",
    "ü 雲",
    "a: b #c",
    "it's \"x\"",
];

struct Generator<'a> {
    random: Rng,
    folder: Scratch,
    proxies: &'a [Proxy],
}

#[test]
fn whatever_kubectl_accepts_we_accept_as_the_same_user() {
    let proxies = [Proxy::start("http", true), Proxy::start("socks5", true)];
    let seeds = seeds(80);
    let mut accepted = 0;
    for seed in 0..seeds {
        let mut generator =
            Generator { random: Rng::with_seed(seed), folder: Scratch::create(), proxies: &proxies };
        let documents = generator.documents();
        let write = |(index, document)| {
            let bytes = generator.encode(document);
            generator.folder.write(&format!("config-{index}"), bytes)
        };
        let paths: Vec<_> = documents.iter().enumerate().map(write).collect();
        let ours = we_are(load_files(&paths));
        if let Ok(theirs) = kubectl_is(&mut kubectl(&paths)) {
            assert_eq!(ours, Ok(theirs), "seed {seed}: {documents:#?}");
            accepted += 1;
        }
    }
    println!("kubectl accepted {accepted} of {seeds}");
    assert!(accepted * 3 > seeds * 2, "kubectl accepted only {accepted} of {seeds}");
}

impl Generator<'_> {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn one_in(&mut self, odds: u8) -> bool {
        self.random.u8(..odds) == 0
    }

    fn documents(&mut self) -> Vec<Value> {
        let [context, cluster, user] = [(); 3].map(|()| self.pick(&NAMES));
        let mut references = json!({"cluster": cluster, "user": user});
        self.pad(&mut references, &["namespace", "extensions"]);
        let mut documents = vec![json!({"current-context": context})];
        for (kind, name, body) in [
            ("context", context, references),
            ("cluster", cluster, self.cluster()),
            ("user", user, self.user()),
        ] {
            let mut items = vec![json!({"name": name, kind: body}), json!({"name": "other", kind: {}})];
            self.random.shuffle(&mut items);
            if self.one_in(5) {
                documents.push(json!({}));
            }
            documents.last_mut().unwrap()[format!("{kind}s")] = json!(items);
        }
        self.random.shuffle(&mut documents);
        if self.one_in(3) {
            let namesake = json!([{"name": user, "user": {"token": plane().user_token("dave")}}]);
            documents.push(json!({"current-context": "other", "users": namesake}));
        }
        for document in &mut documents {
            self.pad(document, &["preferences", "users", "clusters", "contexts", "extensions"]);
            if self.random.bool() {
                (document["apiVersion"], document["kind"]) = (json!("v1"), json!("Config"));
            }
        }
        documents
    }

    fn cluster(&mut self) -> Value {
        let host = self.pick(&["127.0.0.1", "localhost"]);
        let mut cluster =
            json!({"server": format!("https://{host}:{}{}", plane().port(), self.pick(&["", "/"]))});
        let ca = plane().ca_pem().to_owned();
        let bundle = self.pick(&[ca.clone(), unrelated_ca_pem() + &ca, plane().serving_cert_pem().into()]);
        if self.one_in(5) {
            cluster["insecure-skip-tls-verify"] = json!(true);
        } else {
            self.material(&mut cluster, "certificate-authority", &bundle);
        }
        if self.one_in(4) {
            cluster["tls-server-name"] = json!("api.test");
        }
        if self.one_in(4) {
            cluster["proxy-url"] = json!(self.proxies[self.random.usize(..2)].url);
        }
        self.pad(
            &mut cluster,
            &["certificate-authority", "certificate-authority-data", "proxy-url", "tls-server-name"],
        );
        cluster
    }

    /// One or two ways to sign in, each as another user, so that their precedence shows.
    fn user(&mut self) -> Value {
        let mut user = json!({});
        for _ in 0..self.random.u8(1..=2) {
            match self.random.u8(..5) {
                0 => user["token"] = json!(plane().user_token("alice")),
                1 => {
                    let token = plane().user_token("bob").to_owned() + self.pick(&["", "\n", "\r\n"]);
                    user["tokenFile"] = self.file("token", &token);
                }
                2 => {
                    self.material(&mut user, "client-certificate", &carol().0);
                    self.material(&mut user, "client-key", &carol().1);
                }
                3 => {
                    script(
                        &self.folder,
                        "plugin",
                        &print_status(json!({"token": plane().user_token("dave")})),
                    );
                    let version = "client.authentication.k8s.io/v1";
                    user["exec"] = json!({"apiVersion": version, "command": "./plugin", "interactiveMode": "IfAvailable"});
                    self.pad(&mut user["exec"], &["args", "env", "installHint"]);
                }
                _ => {
                    (user["token"], user["as"]) = (json!(plane().admin_token()), json!(self.pick(&NAMES)));
                    user["as-groups"] = json!([self.pick(&NAMES)]);
                }
            }
        }
        self.pad(
            &mut user,
            &["token", "tokenFile", "username", "password", "exec", "as", "client-certificate-data"],
        );
        user
    }

    fn file(&mut self, name: &str, content: &str) -> Value {
        let path = self.folder.write(name, content);
        self.pick(&[json!(path), json!(name), json!(format!("./{name}"))])
    }

    fn material(&mut self, entry: &mut Value, key: &str, pem: &str) {
        let pem = pem.replace('\n', self.pick(&["\n", "\r\n"]));
        if self.random.bool() {
            entry[key] = self.file(key, &pem);
        } else {
            entry[format!("{key}-data")] = json!(pki::wrap(&base64(pem), self.pick(&[64, 76, 9999]), "\n"));
        }
    }

    /// Adds fields that say nothing: null, empty or unknown.
    fn pad(&mut self, entry: &mut Value, keys: &[&str]) {
        for key in keys.iter().chain(&["unknown"]) {
            if entry.get(key).is_none() && self.one_in(3) {
                let is_text = !key.ends_with('s') && !["exec", "env"].contains(key);
                entry[key] = if is_text && self.random.bool() { json!("") } else { Value::Null };
            }
        }
    }

    fn encode(&mut self, document: &Value) -> Vec<u8> {
        let text = match self.random.u8(..4) {
            0 => document.to_string(),
            1 => serde_json::to_string_pretty(document).unwrap().replace("\n  ", "\n\t"),
            _ => {
                self.pick(&["", "---\n", "# note\n\n"]).to_owned()
                    + &serde_saphyr::to_string(document).unwrap()
            }
        };
        let text = text.replace('\n', self.pick(&["\n", "\r\n"]));
        match self.random.u8(..8) {
            0 => format!("\u{FEFF}{text}").into(),
            1 => format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.into(),
        }
    }
}
