//! TLS that accepts the certificates and keys that kubectl does.

use std::io;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use keelyard_model::{Error, Result, Timestamp};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_rustls::TlsConnector;
use x509_parser::certificate::X509Certificate;

use super::connector::Stream;
use crate::pem::{Pem, parse_certificate};
use crate::schema::Cluster;

static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| crypto::aws_lc_rs::default_provider().into());
static SYSTEM: LazyLock<Arc<Authorities>> =
    LazyLock::new(|| Authorities::of(rustls_native_certs::load_native_certs().certs).into());

pub(super) struct Tls {
    connector: TlsConnector,
    name: ServerName<'static>,
    validity: Mutex<Option<Range<Timestamp>>>,
}

impl Tls {
    /// A proxy may be certified by the cluster's authority, as kubectl expects, or by the system's.
    pub async fn new(
        cluster: &Cluster,
        client: Option<&(Pem, Pem)>,
        name: &str,
        is_proxy: bool,
    ) -> Result<Self> {
        let name = ServerName::try_from(name.to_owned()).map_err(|_| {
            Error::invalid(
                "The server's name is not one that a certificate can be issued for.",
                "Check \"server\" and \"tls-server-name\" in the kubeconfig.",
            )
        })?;
        let mut trusted = vec![];
        if let Some(bundle) = &cluster.certificate_authority_data {
            trusted.push(Arc::new(Authorities::new(bundle)?));
        }
        if !cluster.insecure_skip_tls_verify && (trusted.is_empty() || is_proxy) {
            trusted.push(tokio::task::spawn_blocking(|| SYSTEM.clone()).await.map_err(Error::internal)?);
        }
        let builder = ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_safe_default_protocol_versions()
            .map_err(Error::internal)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Verifier {
                trusted,
                skip: cluster.insecure_skip_tls_verify,
            }));
        let mut config = match client {
            Some((certificate, key)) => builder
                .with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity(certificate, key)?))),
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"http/1.1".into()];
        Ok(Self { connector: Arc::new(config).into(), name, validity: Mutex::default() })
    }

    pub async fn handshake(&self, stream: Stream) -> io::Result<Stream> {
        let stream = self.connector.connect(self.name.clone(), stream).await?;
        let leaf = stream.get_ref().1.peer_certificates().and_then(|chain| parse_certificate(chain.first()?));
        if let Ok(mut validity) = self.validity.lock() {
            *validity = leaf.and_then(|leaf| {
                let ends = [leaf.validity().not_before, leaf.validity().not_after];
                let [start, end] = ends.map(|at| Timestamp::from_second(at.timestamp()).ok());
                Some(start?..end?)
            });
        }
        Ok(Box::new(stream))
    }

    /// Of the certificate in the last handshake.
    pub fn validity(&self) -> Option<Range<Timestamp>> {
        self.validity.lock().ok()?.clone()
    }
}

/// Checks by itself that the two belong together, because rustls cannot read an X.509 v1 certificate.
pub(crate) fn identity(certificate: &Pem, key: &Pem) -> Result<CertifiedKey> {
    let refuse = |message: &str| Error::invalid(message, "Copy the kubeconfig again, or ask for a new one.");
    let chain = certificate.certificates();
    let leaf = chain.first().and_then(|der| parse_certificate(der));
    let leaf = leaf.ok_or_else(|| refuse("The client certificate is damaged, or is not in PEM form."))?;
    if key.text().contains("ENCRYPTED PRIVATE KEY") || key.text().contains("4,ENCRYPTED") {
        return Err(Error::invalid(
            "The client key is protected by a passphrase, which kubectl cannot use either.",
            "Remove the passphrase with \"openssl pkey\".",
        ));
    }
    // The form is told from the content, since some tools give a key the label of another form.
    let key = key.blocks("PRIVATE KEY").next().and_then(|der| PrivateKeyDer::try_from(der).ok());
    let key = key.and_then(|der| PROVIDER.key_provider.load_private_key(der).ok()).ok_or_else(|| {
        refuse("The client key is damaged, or is not an ECDSA, Ed25519 or RSA key of at least 2,048 bits.")
    })?;
    if key.public_key().is_some_and(|public| *public != *leaf.public_key().raw) {
        return Err(refuse("The client key does not belong to the client certificate."));
    }
    Ok(CertifiedKey::new(chain, key))
}

#[derive(Debug)]
pub(crate) struct Authorities {
    roots: RootCertStore,
    certificates: Vec<CertificateDer<'static>>,
}

impl Authorities {
    /// Skips damaged certificates, as long as one is left.
    pub fn new(bundle: &Pem) -> Result<Self> {
        let certificates = bundle.certificates();
        if certificates.is_empty() {
            return Err(Error::invalid(
                "The certificate authority holds no intact certificate in PEM form.",
                "Copy it again; it may be cut short.",
            ));
        }
        Ok(Self::of(certificates))
    }

    fn of(certificates: Vec<CertificateDer<'static>>) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        Self { roots, certificates }
    }

    fn vouch_for(
        &self,
        leaf: &CertificateDer,
        chain: &[CertificateDer],
        now: UnixTime,
    ) -> Result<(), rustls::Error> {
        if self.certificates.iter().any(|pinned| pinned == leaf) {
            return check_dates(leaf, now);
        }
        if let Some(authority) = parse_certificate(leaf).filter(|leaf| leaf.is_ca()) {
            self.issued(&authority, now).then_some(()).ok_or(CertificateError::UnknownIssuer)?;
            return check_dates(leaf, now);
        }
        let algorithms = PROVIDER.signature_verification_algorithms.all;
        verify_server_cert_signed_by_trust_anchor(&leaf.try_into()?, &self.roots, chain, now, algorithms)
    }

    /// rustls refuses a server whose certificate is marked as an authority, which OpenSSL does unless
    /// told not to. This accepts one that comes straight from an authority with no name constraints.
    fn issued(&self, leaf: &X509Certificate, now: UnixTime) -> bool {
        let may_serve =
            leaf.extended_key_usage().is_ok_and(|usage| usage.is_none_or(|it| it.value.server_auth));
        let is_issuer = |issuer: X509Certificate| {
            issuer.subject() == leaf.issuer()
                && issuer.is_ca()
                && matches!(issuer.name_constraints(), Ok(None))
                && leaf.verify_signature(Some(issuer.public_key())).is_ok()
        };
        let current = self.certificates.iter().filter(|der| check_dates(der, now).is_ok());
        may_serve && current.filter_map(|der| parse_certificate(der)).any(is_issuer)
    }
}

fn check_dates(leaf: &[u8], time: UnixTime) -> Result<(), rustls::Error> {
    let certificate = parse_certificate(leaf).ok_or(CertificateError::BadEncoding)?;
    let [not_before, not_after] = [certificate.validity().not_before, certificate.validity().not_after]
        .map(|at| UnixTime::since_unix_epoch(Duration::from_secs(at.timestamp().try_into().unwrap_or(0))));
    if time < not_before {
        return Err(CertificateError::NotValidYetContext { time, not_before }.into());
    }
    if time > not_after {
        return Err(CertificateError::ExpiredContext { time, not_after }.into());
    }
    Ok(())
}

#[derive(Debug)]
struct Verifier {
    trusted: Vec<Arc<Authorities>>,
    skip: bool,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if !self.skip {
            let verdicts = self.trusted.iter().map(|authorities| authorities.vouch_for(leaf, chain, now));
            verdicts.reduce(|first, second| second.or(first)).ok_or(CertificateError::UnknownIssuer)??;
            verify_server_name(&ParsedCertificate::try_from(leaf)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.unless_skipped(|| {
            crypto::verify_tls12_signature(
                message,
                leaf,
                signature,
                &PROVIDER.signature_verification_algorithms,
            )
        })
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.unless_skipped(|| {
            crypto::verify_tls13_signature(
                message,
                leaf,
                signature,
                &PROVIDER.signature_verification_algorithms,
            )
        })
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}

impl Verifier {
    /// A signature by an unchecked certificate proves nothing, and that certificate may be X.509 v1.
    fn unless_skipped(
        &self,
        verify: impl FnOnce() -> Result<HandshakeSignatureValid, rustls::Error>,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.skip { Ok(HandshakeSignatureValid::assertion()) } else { verify() }
    }
}
