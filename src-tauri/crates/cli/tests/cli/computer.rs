//! A user's computer: an empty home, no terminal, and either a passphrase or a keychain.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use keelyard_testbed::{ControlPlane, Keychain, Scratch, tools};
use serde_json::{Value, json};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_keelyard");
pub const PASSPHRASE: &str = "correct horse battery";

pub struct Computer {
    pub home: Scratch,
    pub env: Vec<(String, String)>,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Computer {
    pub fn new() -> Self {
        Self::with(vec![("KEELYARD_PASSPHRASE".into(), PASSPHRASE.into())])
    }

    pub fn with_keychain(keychain: &Keychain) -> Self {
        Self::with(keychain.env())
    }

    pub fn with(env: Vec<(String, String)>) -> Self {
        Self { home: Scratch::create(), env }
    }

    pub fn data(&self) -> PathBuf {
        self.home.path().join("keelyard data")
    }

    /// Gives the file's path.
    pub fn write(&self, name: &str, content: impl ToString) -> String {
        self.home.write(name, content.to_string()).display().to_string()
    }

    pub fn path(&self, name: &str) -> String {
        self.home.path().join(name).display().to_string()
    }

    /// In a session of its own, so that no prompt can reach the terminal that runs the tests.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new("setsid");
        command.args(["--wait", program]).current_dir(self.home.path()).env_clear();
        command.env("PATH", "/usr/bin:/bin").env("TERM", "dumb").env("HOME", self.home.path());
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", self.path("no-bus")));
        command.env("KEELYARD_HOME", self.data()).env("KEELYARD_TOOLS", tools()).envs(self.env.clone());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn pipe(&self, args: &[&str], input: &str) -> Ran {
        let mut child = self.program(PROGRAM).args(args).spawn().unwrap();
        // It may have ended without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap().into()
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.pipe(args, "")
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.run(args).ok()
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[args, &["-o", "json"]].concat())).unwrap()
    }

    #[track_caller]
    pub fn names(&self, filter: &[&str]) -> Vec<String> {
        let listed = self.json(&[&["list"], filter].concat());
        listed.as_array().unwrap().iter().map(|cluster| cluster["name"].as_str().unwrap().into()).collect()
    }

    /// Who the API server takes the stored credential for.
    #[track_caller]
    pub fn user(&self, name: &str) -> String {
        self.json(&["sign-in", name])["user"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn connect(&self, name: &str, user: Value) {
        self.pipe(&["connect", "-"], &kubeconfig(name, user).to_string()).ok();
    }

    /// kubectl is not told the data folder: the kubeconfig must carry it.
    pub fn kubectl(&self, args: &[&str]) -> Ran {
        let mut command = self.program(tools().join("kubectl").to_str().unwrap());
        command.env_remove("KEELYARD_HOME").args(args).output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn fails(self, expected: &str) -> String {
        assert!(
            self.code == 1 && self.stderr.contains(expected),
            "wanted {expected:?}, got {}: {}",
            self.code,
            self.stderr
        );
        self.stderr
    }
}

pub fn server() -> &'static ControlPlane {
    ControlPlane::shared()
}

pub fn base64(text: &str) -> String {
    base64::Engine::encode(&base64::prelude::BASE64_STANDARD, text)
}

pub fn admin() -> Value {
    json!({"token": server().admin_token()})
}

pub fn token_of(user: &str) -> Value {
    json!({"token": server().user_token(user)})
}

/// The user entry, and its private key.
pub fn certificate_of(user: &str) -> (Value, String) {
    let (certificate, key) = server().client_cert(user, &["system:masters"]);
    (json!({"client-certificate-data": base64(&certificate), "client-key-data": base64(&key)}), key)
}

pub fn kubeconfig(context: &str, user: Value) -> Value {
    let cluster = json!({"server": server().url(), "certificate-authority-data": base64(server().ca_pem())});
    json!({
        "apiVersion": "v1", "kind": "Config", "current-context": context,
        "clusters": [{"name": "cluster", "cluster": cluster}],
        "users": [{"name": "user", "user": user}],
        "contexts": [{"name": context, "context": {"cluster": "cluster", "user": "user"}}],
    })
}

/// A kubeconfig with these contexts, all for the admin.
pub fn many_contexts(names: impl IntoIterator<Item = impl ToString>) -> Value {
    let mut config = kubeconfig("", admin());
    let context = |name: String| json!({"name": name, "context": {"cluster": "cluster", "user": "user"}});
    config["contexts"] = names.into_iter().map(|name| context(name.to_string())).collect();
    config
}
