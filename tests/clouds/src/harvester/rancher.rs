//! Rancher: its proxy to a Harvester, and the cloud credentials that it keeps.

use std::collections::BTreeMap;
use std::io::{self, BufReader};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_testbed::{Authority, ControlPlane};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use uuid::Uuid;

use super::host::{JSON, kubeconfig};
use super::wire::{self, Message};
use super::{Host, User};
use crate::kit::lock;

const CLUSTER_ID: &str = "c-m-test";

/// An HTTPS proxy with a CA and tokens of its own. It stops when dropped.
pub struct Rancher {
    address: SocketAddr,
    authority: Authority,
    tokens: BTreeMap<User, String>,
    // Only `drop` takes it.
    gate: Option<Arc<Gate>>,
}

struct Gate {
    host: Host,
    valid_tokens: Mutex<BTreeMap<String, User>>,
}

impl Rancher {
    pub fn start(host: &Host) -> Self {
        let authority = Authority::new("Rancher test CA");
        let tls = tls(&authority);
        let new_token = |user: User| format!("kubeconfig-u-{}:{}", user.name(), Uuid::new_v4().simple());
        let tokens = BTreeMap::from(User::ALL.map(|user| (user, new_token(user))));
        let valid_tokens = Mutex::new(tokens.iter().map(|(user, token)| (token.clone(), *user)).collect());
        let gate = Arc::new(Gate { host: host.clone(), valid_tokens });
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("bind a loopback port");
        let address = listener.local_addr().expect("read the port");
        let weak = Arc::downgrade(&gate);
        thread::spawn(move || {
            for socket in listener.incoming().take_while(|_| weak.strong_count() > 0).flatten() {
                let (gate, tls) = (weak.clone(), tls.clone());
                thread::spawn(move || serve(socket, tls, &gate));
            }
        });
        Self { address, authority, tokens, gate: Some(gate) }
    }

    pub fn url(&self) -> String {
        format!("https://{}/k8s/clusters/{CLUSTER_ID}", self.address)
    }

    pub fn ca_pem(&self) -> &str {
        self.authority.cert_pem()
    }

    /// Harvester itself does not know it.
    pub fn token(&self, user: User) -> &str {
        &self.tokens[&user]
    }

    pub fn kubeconfig(&self, user: User) -> String {
        kubeconfig(&self.url(), self.ca_pem(), self.token(user))
    }

    /// With Harvester's direct address.
    pub fn account_json(&self, user: User) -> String {
        json!({"kubeconfig": self.kubeconfig(user), "address": self.gate().host.url()}).to_string()
    }

    /// The user's token gets 401 from now on.
    pub fn expire(&self, user: User) {
        lock(&self.gate().valid_tokens).remove(self.token(user));
    }

    fn gate(&self) -> &Gate {
        self.gate.as_ref().expect("a running proxy")
    }
}

impl Drop for Rancher {
    fn drop(&mut self) {
        self.gate = None;
        // One more connection wakes the thread.
        let _ = TcpStream::connect(self.address);
    }
}

fn tls(authority: &Authority) -> Arc<ServerConfig> {
    let (cert, key) = authority.server(&["127.0.0.1", "localhost"]);
    let cert = CertificateDer::from_pem_slice(cert.as_bytes()).expect("a certificate");
    let config = ServerConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()
        .expect("TLS versions")
        .with_no_client_auth()
        .with_single_cert(vec![cert], PrivateKeyDer::from_pem_slice(key.as_bytes()).expect("a key"));
    Arc::new(config.expect("a key that fits its certificate"))
}

fn serve(socket: TcpStream, tls: Arc<ServerConfig>, gate: &Weak<Gate>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(wire::PATIENCE)?;
    socket.set_write_timeout(wire::PATIENCE)?;
    let tls = ServerConnection::new(tls).map_err(io::Error::other)?;
    let mut connection = BufReader::new(StreamOwned::new(tls, socket));
    loop {
        let request = Message::read(&mut connection)?;
        let Some(gate) = gate.upgrade() else { return Ok(()) };
        let (status, body) = gate.forward(&request).unwrap_or_else(|(status, message)| {
            // Rancher's own errors are no Kubernetes Status.
            let error = json!({"type": "error", "status": status.to_string(), "message": message});
            (status, error.to_string().into_bytes())
        });
        wire::write(connection.get_mut(), &format!("HTTP/1.1 {status} "), JSON, &body)?;
    }
}

impl Gate {
    fn forward(&self, request: &Message) -> Result<(u16, Vec<u8>), (u16, &'static str)> {
        let token = request.header("authorization").and_then(|value| value.strip_prefix("Bearer "));
        let user = token.and_then(|token| lock(&self.valid_tokens).get(token).copied());
        let user = user.ok_or((401, "Unauthorized 401: must authenticate"))?;
        let path = request.word(1).strip_prefix(&format!("/k8s/clusters/{CLUSTER_ID}"));
        let path = path.filter(|path| path.starts_with('/')).ok_or((404, "not found"))?;
        if path.split(['?', '&']).any(|pair| pair == "watch=true" || pair == "watch=1") {
            return Err((501, "the Rancher stand-in serves no watches"));
        }
        let (token, content_type) = (self.host.token(user), request.header("content-type").unwrap_or(JSON));
        let reply = self.host.0.core.relay(token, request.word(0), path, content_type, &request.body);
        reply.map(|reply| (reply.status(), reply.body)).map_err(|_| (503, "cluster agent disconnected"))
    }
}

/// Makes `plane` a Rancher with two Harvester credentials that hold this kubeconfig, and one for Amazon.
pub fn seed_cloud_credentials(plane: &ControlPlane, kubeconfig: &str) {
    let namespace = |name: &str| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    let secret = |name: &str, annotations: Value, data: &[(&str, &str)]| {
        let data: Value = data.iter().map(|(key, value)| (*key, BASE64_STANDARD.encode(value))).collect();
        let metadata = json!({"name": name, "namespace": "cattle-global-data", "annotations": annotations});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
    };
    let shown = |name: &str, driver: &str| json!({"field.cattle.io/name": name, "provisioning.cattle.io/driver": driver});
    let harvester = [
        ("harvestercredentialConfig-kubeconfigContent", kubeconfig),
        ("harvestercredentialConfig-clusterId", CLUSTER_ID),
        ("harvestercredentialConfig-clusterType", "imported"),
    ];
    let objects = [
        namespace("cattle-global-data"),
        namespace("fleet-default"),
        secret("cc-harv1", shown("Lab Harvester", "harvester"), &harvester),
        secret("cc-harv2", json!({}), &[("credential", kubeconfig)]),
        secret(
            "cc-other",
            shown("Amazon", "aws"),
            &[("amazonec2credentialConfig-secretKey", "not-for-harvester")],
        ),
    ];
    plane.apply(&json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string());
}
