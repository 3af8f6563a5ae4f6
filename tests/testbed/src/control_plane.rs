//! A real etcd and kube-apiserver.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use serde_json::json;
use time::OffsetDateTime;

use crate::kubeconfig::kubeconfig_text;
use crate::net::{Acceptor, Port};
use crate::pki::{Authority, new_key};
use crate::process::{Daemon, Scratch, stdout_of};
use crate::tools::{kubectl, tools};

const USERS: [&str; 5] = ["admin", "alice", "bob", "carol", "dave"];
const ADMIN_KUBECONFIG: &str = "admin.kubeconfig";

/// An API server with RBAC, tokens and client certificates. No controllers run, so objects stay as written.
pub struct ControlPlane {
    // Fields drop in this order: the programs before their ports and their folder.
    api_server: Mutex<Option<(Daemon, Option<Acceptor>)>>,
    etcd: Option<Daemon>,
    api_port: Port,
    etcd_port: Port,
    peer_port: Port,
    folder: Scratch,
    authority: Authority,
    serving_cert: String,
    tokens: BTreeMap<&'static str, String>,
    accounts_key: Vec<u8>,
    flags: Vec<String>,
    frugal: bool,
}

impl ControlPlane {
    pub fn start() -> Self {
        Self::start_trusting(None)
    }

    /// Takes client certificates from `clients` alone, where one is given.
    pub fn start_trusting(clients: Option<&Authority>) -> Self {
        Self::start_retrying(clients, &[], &[])
    }

    /// With every core and the usual garbage collection, as on a real cluster. For benchmarks.
    pub fn start_at_full_speed() -> Self {
        let mut plane = Self { frugal: false, ..Self::start() };
        plane.kill_api_server();
        plane.etcd = None;
        plane.etcd = Some(plane.start_etcd().unwrap_or_else(|error| panic!("etcd did not restart: {error}")));
        plane.restart_api_server();
        plane
    }

    /// With more flags for kube-apiserver, and more hosts in its certificate.
    pub fn start_with(flags: &[String], hosts: &[&str]) -> Self {
        Self::start_retrying(None, flags, hosts)
    }

    fn start_retrying(clients: Option<&Authority>, flags: &[String], hosts: &[&str]) -> Self {
        let mut failure = String::new();
        for _ in 0..3 {
            match Self::try_start(clients, flags, hosts) {
                Ok(plane) => return plane,
                Err(error) => failure = error,
            }
            if !failure.contains("address already in use") {
                break;
            }
        }
        panic!("the control plane did not start: {failure}")
    }

    /// One control plane for the whole test binary. Tests that use it must not kill it.
    pub fn shared() -> &'static Self {
        static SHARED: OnceLock<ControlPlane> = OnceLock::new();
        SHARED.get_or_init(Self::start)
    }

    fn try_start(clients: Option<&Authority>, flags: &[String], hosts: &[&str]) -> Result<Self, String> {
        let folder = Scratch::create();
        let authority = Authority::new("test CA");
        let hosts = [&["127.0.0.1", "::1", "localhost", "api.test"], hosts].concat();
        let (serving_cert, serving_key) = authority.server(&hosts);
        let tokens = BTreeMap::from(USERS.map(|user| (user, new_token())));
        let token_line = |(user, token): (&&str, &String)| {
            let groups = if *user == "admin" { ",system:masters" } else { "" };
            format!("{token},{user},{user}{groups}\n")
        };
        folder.write("tokens.csv", tokens.iter().map(token_line).collect::<String>());
        folder.write("ca.crt", clients.unwrap_or(&authority).cert_pem());
        folder.write("serving.crt", &serving_cert);
        folder.write("serving.key", serving_key);
        let signer = new_key();
        folder.write("accounts.key", signer.serialize_pem());
        folder.write("accounts.pub", signer.public_key_pem());

        let mut plane = Self {
            api_server: Mutex::default(),
            etcd: None,
            api_port: Port::reserve(),
            etcd_port: Port::reserve(),
            peer_port: Port::reserve(),
            folder,
            authority,
            serving_cert,
            tokens,
            accounts_key: signer.serialize_der(),
            flags: flags.to_vec(),
            frugal: true,
        };
        plane.folder.write(ADMIN_KUBECONFIG, plane.kubeconfig("admin"));
        plane.etcd = Some(plane.start_etcd()?);
        plane.start_api_server()?;
        Ok(plane)
    }

    fn start_etcd(&self) -> Result<Daemon, String> {
        let [clients, peers] =
            [&self.etcd_port, &self.peer_port].map(|port| format!("http://127.0.0.1:{}", port.number()));
        let mut etcd = self.start_program(
            "etcd",
            &[
                "--data-dir=etcd",
                "--unsafe-no-fsync",
                &format!("--listen-client-urls={clients}"),
                &format!("--advertise-client-urls={clients}"),
                &format!("--listen-peer-urls={peers}"),
                &format!("--initial-advertise-peer-urls={peers}"),
                &format!("--initial-cluster=default={peers}"),
            ],
            &[],
        );
        etcd.wait_until(|_| self.etcd_port.is_listening().then_some(()))?;
        Ok(etcd)
    }

    fn start_api_server(&self) -> Result<(), String> {
        let mut server = self.start_program(
            "kube-apiserver",
            &[
                &format!("--etcd-servers=http://127.0.0.1:{}", self.etcd_port.number()),
                &format!("--secure-port={}", self.port()),
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--tls-cert-file=serving.crt",
                "--tls-private-key-file=serving.key",
                "--client-ca-file=ca.crt",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--service-account-issuer=https://api.test",
                "--service-account-key-file=accounts.pub",
                "--service-account-signing-key-file=accounts.key",
                "--service-cluster-ip-range=10.96.0.0/16",
                // Both wait for controllers, and none run here.
                "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            ],
            &self.flags,
        );
        let answers = |path: &str| {
            let output = self.admin().args(["get", "--request-timeout=10s", "--raw", path]).output();
            output.is_ok_and(|output| output.status.success())
        };
        for path in ["/readyz", "/api/v1/namespaces/default"] {
            server.wait_until(|_| (self.api_port.is_listening() && answers(path)).then_some(()))?;
        }
        *self.running() = Some((server, Acceptor::ipv6_relay(self.port())));
        Ok(())
    }

    fn start_program(&self, name: &str, arguments: &[&str], more: &[String]) -> Daemon {
        let mut command = Command::new(tools().join(name));
        command.args(arguments).args(more).current_dir(self.folder.path());
        if self.frugal {
            // A start takes a quarter less processor time this way.
            command.envs([("GOGC", "400"), ("GOMAXPROCS", "1")]);
        }
        if cfg!(target_arch = "aarch64") {
            command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
        }
        Daemon::start(&command, &self.folder.path().join(format!("{name}.log")))
    }

    fn running(&self) -> MutexGuard<'_, Option<(Daemon, Option<Acceptor>)>> {
        self.api_server.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Kills the API server with no goodbye to its clients. etcd keeps the data.
    pub fn kill_api_server(&self) {
        *self.running() = None;
    }

    /// Its connections stay open and say nothing, as behind a dropped VPN.
    pub fn silence_api_server_while(&self, meanwhile: impl FnOnce()) {
        let server = self.running().as_ref().expect("a running API server").0.id().to_string();
        let signal = |name| stdout_of(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &server]));
        signal("STOP");
        meanwhile();
        signal("CONT");
    }

    /// Starts the API server again on the same port, and waits until it is ready.
    pub fn restart_api_server(&self) {
        self.kill_api_server();
        self.start_api_server().unwrap_or_else(|error| panic!("the API server did not restart: {error}"));
    }

    /// From its next start on, the API server takes client certificates from `clients` alone.
    pub fn trust(&self, clients: &Authority) {
        self.folder.write("ca.crt", clients.cert_pem());
    }

    /// `https://127.0.0.1:PORT`. The certificate also covers `::1`, `localhost` and `api.test`.
    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port())
    }

    pub fn port(&self) -> u16 {
        self.api_port.number()
    }

    pub fn ca_pem(&self) -> &str {
        &self.authority.cert_pem
    }

    pub fn ca_key_pem(&self) -> &str {
        &self.authority.key_pem
    }

    /// The P-384 key that signs service-account tokens, as PKCS #8.
    pub fn accounts_key_der(&self) -> &[u8] {
        &self.accounts_key
    }

    pub fn serving_cert_pem(&self) -> &str {
        &self.serving_cert
    }

    /// The token of the user `admin`, in `system:masters`.
    pub fn admin_token(&self) -> &str {
        self.user_token("admin")
    }

    /// The token of `alice`, `bob`, `carol` or `dave`, who have no rights until a test grants some.
    pub fn user_token(&self, name: &str) -> &str {
        self.tokens.get(name).unwrap_or_else(|| panic!("no test user {name}; there are {USERS:?}"))
    }

    /// A certificate and its key, as PEM, with at most two groups.
    pub fn client_cert(&self, user: &str, groups: &[&str]) -> (String, String) {
        self.authority.client(user, groups)
    }

    /// YAML with the admin's token and the CA inline. Context, cluster and user are all named `context`.
    pub fn kubeconfig(&self, context: &str) -> String {
        self.kubeconfig_with_token(context, self.admin_token())
    }

    pub fn kubeconfig_with_token(&self, context: &str, token: &str) -> String {
        kubeconfig_text(context, &self.url(), self.ca_pem(), &[("token", &json!(token).to_string())])
    }

    fn admin(&self) -> Command {
        kubectl(&self.folder.path().join(ADMIN_KUBECONFIG))
    }

    /// Runs kubectl as the admin and returns its standard output.
    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> String {
        stdout_of(self.admin().args(args))
    }

    /// Creates or updates the objects in a YAML or JSON manifest.
    #[track_caller]
    pub fn apply(&self, manifest: &str) {
        let mut file = tempfile::NamedTempFile::new_in(self.folder.path()).expect("create a manifest file");
        file.write_all(manifest.as_bytes()).expect("write the manifest");
        stdout_of(self.admin().args(["apply", "--server-side", "--force-conflicts", "-f"]).arg(file.path()));
    }

    /// Registers a Ready node with room for 110 pods.
    #[track_caller]
    pub fn add_node(&self, name: &str, control_plane: bool, cpu: &str, memory: &str) {
        let mut labels = json!({ "kubernetes.io/hostname": name });
        if control_plane {
            labels["node-role.kubernetes.io/control-plane"] = json!("");
        }
        let now = OffsetDateTime::now_utc();
        let now = format!("{}T{:02}:{:02}:{:02}Z", now.date(), now.hour(), now.minute(), now.second());
        let resources = json!({ "cpu": cpu, "memory": memory, "pods": "110" });
        let node = json!({
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": { "name": name, "labels": labels },
            "status": {
                "capacity": resources,
                "allocatable": resources,
                "nodeInfo": { "kubeletVersion": "v1.34.0", "operatingSystem": "linux", "architecture": "amd64" },
                "conditions": [{
                    "type": "Ready", "status": "True", "reason": "KubeletReady",
                    "lastHeartbeatTime": now, "lastTransitionTime": now,
                }],
            },
        });
        self.apply(&node.to_string());
    }
}

fn new_token() -> String {
    let random = RandomState::new();
    format!("token-{:016x}{:016x}", random.hash_one(0), random.hash_one(1))
}
