//! Each program's command line. It holds paths and ports, never a secret, and suits etcd 3.4 to 3.6.

use std::ffi::OsString;
use std::path::Path;

use keelyard_model::{ClusterId, Result};

use super::folder::Folder;
use super::programs::Program;
use super::{pki, ports};

/// The argument that marks a process as this cluster's. Changing it would lose track of running clusters.
pub fn mark(program: Program, id: &ClusterId) -> String {
    match program {
        Program::Etcd => format!("--name=keelyard-{id}"),
        Program::ApiServer => format!("--etcd-prefix=/keelyard-{id}"),
        Program::ControllerManager => format!("--cluster-name=keelyard-{id}"),
    }
}

/// Precedes the port in the argument that tells where the program listens.
pub fn port_prefix(program: Program) -> &'static str {
    match program {
        Program::Etcd => "--listen-client-urls=https://127.0.0.1:",
        Program::ApiServer | Program::ControllerManager => "--secure-port=",
    }
}

pub struct Launch<'a> {
    pub program: Program,
    pub id: &'a ClusterId,
    pub folder: &'a Folder,
    pub api_port: u16,
    /// Where the program that this one needs is listening.
    pub upstream_port: Option<u16>,
    pub has_controllers: bool,
}

impl Launch<'_> {
    /// The arguments that a running process must have, or else be restarted.
    pub fn wiring(&self) -> Vec<String> {
        let upstream = self.upstream_port.map(ports::url).unwrap_or_default();
        match self.program {
            Program::Etcd => Vec::new(),
            Program::ApiServer => vec![
                format!("--etcd-servers={upstream}"),
                format!("{}{}", port_prefix(self.program), self.api_port),
            ],
            Program::ControllerManager => vec![format!("--master={upstream}")],
        }
    }

    /// The port to listen on and all the arguments. Only the API server's port is the same each time.
    pub fn arguments(&self) -> Result<(u16, Vec<OsString>)> {
        let mut line = Line { folder: self.folder, arguments: Vec::new() };
        line.add([mark(self.program, self.id)]);
        line.add(self.wiring());
        let port = match self.program {
            Program::ApiServer => self.api_port,
            Program::Etcd | Program::ControllerManager => {
                let port = ports::pick(&[self.api_port])?;
                line.add([format!("{}{port}", port_prefix(self.program))]);
                port
            }
        };
        match self.program {
            Program::Etcd => line.etcd(self.id, port, ports::pick(&[self.api_port, port])?),
            Program::ApiServer => line.api_server(self.has_controllers),
            Program::ControllerManager => line.controller_manager(),
        }
        Ok((port, line.arguments))
    }
}

struct Line<'a> {
    folder: &'a Folder,
    arguments: Vec<OsString>,
}

impl Line<'_> {
    fn add(&mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) {
        self.arguments.extend(arguments.into_iter().map(Into::into));
    }

    fn path(&mut self, flag: &str, path: &Path) {
        let mut argument = OsString::from(format!("--{flag}="));
        argument.push(path);
        self.arguments.push(argument);
    }

    fn pki(&mut self, flag: &str, file: &str) {
        self.path(flag, &self.folder.pki(file));
    }

    fn etcd(&mut self, id: &ClusterId, port: u16, peer_port: u16) {
        let peer = ports::url(peer_port);
        self.path("data-dir", &self.folder.etcd_data());
        self.add([
            format!("--advertise-client-urls={}", ports::url(port)),
            format!("--listen-peer-urls={peer}"),
            format!("--initial-advertise-peer-urls={peer}"),
            format!("--initial-cluster=keelyard-{id}={peer}"),
        ]);
        self.add(["--logger=zap", "--log-level=warn"]);
        for side in ["", "peer-"] {
            self.add([format!("--{side}client-cert-auth")]);
            self.pki(&format!("{side}trusted-ca-file"), pki::ETCD_CA_CERT);
            self.pki(&format!("{side}cert-file"), pki::ETCD_CERT);
            self.pki(&format!("{side}key-file"), pki::ETCD_KEY);
        }
    }

    fn kubernetes_server(&mut self) {
        self.add(["--bind-address=127.0.0.1", "--profiling=false"]);
        self.pki("tls-cert-file", pki::SERVER_CERT);
        self.pki("tls-private-key-file", pki::SERVER_KEY);
    }

    fn api_server(&mut self, has_controllers: bool) {
        self.kubernetes_server();
        self.pki("client-ca-file", pki::CA_CERT);
        self.pki("etcd-cafile", pki::ETCD_CA_CERT);
        self.pki("etcd-certfile", pki::ETCD_CLIENT_CERT);
        self.pki("etcd-keyfile", pki::ETCD_CLIENT_KEY);
        self.pki("service-account-key-file", pki::TOKEN_PUBLIC_KEY);
        self.pki("service-account-signing-key-file", pki::TOKEN_KEY);
        self.add([
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--allow-privileged",
            // An endpoint may not be a loopback address, so none is published.
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            // Without this, open watches hold up a stop for a minute.
            "--shutdown-send-retry-after",
            // Each of these plugins counts on a controller that does not run.
            "--disable-admission-plugins=TaintNodesByCondition",
        ]);
        if !has_controllers {
            self.add(["--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection"]);
        }
    }

    fn controller_manager(&mut self) {
        self.kubernetes_server();
        self.pki("kubeconfig", pki::CONTROLLERS_KUBECONFIG);
        self.pki("root-ca-file", pki::CA_CERT);
        self.pki("service-account-private-key-file", pki::TOKEN_KEY);
        self.pki("cluster-signing-cert-file", pki::CA_CERT);
        self.pki("cluster-signing-key-file", pki::CA_KEY);
        // By default it creates a folder under /usr for these.
        self.path("flex-volume-plugin-dir", &self.folder.path().join("volume-plugins"));
        self.add([
            "--leader-elect=false",
            "--use-service-account-credentials",
            // The default rate spreads the start of the controllers over several seconds.
            "--kube-api-qps=100",
            // No kubelet reports in, so this controller would mark every node added by hand as lost.
            "--controllers=*,-nodelifecycle",
        ]);
    }
}
