//! Small servers on loopback.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use keelyard_access::Connection;
use rcgen::KeyPair;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsAcceptor;

use super::{RUNTIME, connect, pki, wait};

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}
pub type Stream = Box<dyn Duplex>;

pub fn tls(chain: &str, key: &KeyPair) -> Option<TlsAcceptor> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let key = provider.key_provider.load_private_key(PrivateKeyDer::try_from(key.serialize_der()).unwrap());
    let chain = CertificateDer::pem_slice_iter(chain.as_bytes()).map(Result::unwrap).collect();
    let builder = rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let resolver = Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key.unwrap())));
    Some(Arc::new(builder.unwrap().with_no_client_auth().with_cert_resolver(resolver)).into())
}

/// Certified by the shared API server's authority.
pub fn trusted_tls() -> Option<TlsAcceptor> {
    let key = pki::key();
    tls(&pki::sign(&pki::params("server"), &key), &key)
}

/// Serves until the tests end, and gives the port.
pub fn listen<F: Future<Output: Send + 'static> + Send + 'static>(
    tls: Option<TlsAcceptor>,
    serve: impl Fn(Stream) -> F + Clone + Send + 'static,
) -> u16 {
    let listener = wait(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let port = listener.local_addr().unwrap().port();
    RUNTIME.spawn(async move {
        while let Ok((tcp, _)) = listener.accept().await {
            let (tls, serve) = (tls.clone(), serve.clone());
            tokio::spawn(async move {
                let stream: Stream = match tls {
                    Some(tls) => Box::new(tls.accept(tcp).await.ok()?),
                    None => Box::new(tcp),
                };
                Some(serve(stream).await)
            });
        }
    });
    port
}

pub struct Site {
    pub url: String,
    seen: Arc<Mutex<Vec<Request<String>>>>,
}

impl Site {
    pub fn start(
        tls: Option<TlsAcceptor>,
        answer: impl Fn(&Request<String>) -> Response<Vec<u8>> + Send + Sync + 'static,
    ) -> Self {
        let scheme = if tls.is_some() { "https" } else { "http" };
        let seen = Arc::new(Mutex::new(vec![]));
        let shared = Arc::new((answer, seen.clone()));
        let service = service_fn(move |request: Request<Incoming>| {
            let shared = shared.clone();
            async move {
                let (head, body) = request.into_parts();
                let body = String::from_utf8(body.collect().await.unwrap().to_bytes().into()).unwrap();
                let request = Request::from_parts(head, body);
                let response = shared.0(&request).map(Full::<Bytes>::from);
                shared.1.lock().unwrap().push(request);
                Ok::<_, Infallible>(response)
            }
        });
        let port = listen(tls, move |stream| {
            hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service.clone())
        });
        Self { url: format!("{scheme}://127.0.0.1:{port}"), seen }
    }

    pub fn seen(&self) -> Vec<Request<String>> {
        self.seen.lock().unwrap().clone()
    }

    /// As the fields of a cluster.
    pub fn cluster(&self) -> String {
        format!("server: {}, certificate-authority-data: $CA", self.url)
    }

    pub fn connect(&self, user: &str) -> Connection {
        connect(&self.cluster(), user)
    }
}

pub fn header<'a>(request: &'a Request<String>, name: &str) -> &'a str {
    request.headers().get(name).map_or("", |value| value.to_str().unwrap())
}

pub fn reply(status: u16, body: impl Into<Vec<u8>>) -> Response<Vec<u8>> {
    Response::builder().status(status).body(body.into()).unwrap()
}

pub fn reply_json(status: u16, body: Value) -> Response<Vec<u8>> {
    let response = Response::builder().status(status).header("content-type", "application/json");
    response.body(body.to_string().into()).unwrap()
}

/// A gateway in front of a cluster. The user it reports spells out what it was sent.
pub fn mirror(request: &Request<String>) -> Response<Vec<u8>> {
    let user = json!({
        "username": header(request, "authorization").split(' ').next().filter(|it| !it.is_empty()).unwrap_or("nobody"),
        "groups": [request.uri().path(), header(request, "authorization"), header(request, "proxy-authorization")],
    });
    let review = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview", "status": {"userInfo": user}});
    reply_json(200, review)
}
