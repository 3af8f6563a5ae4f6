//! A cluster's certificates and keys.
//!
//! There are two authorities. etcd trusts only its own, whose key is thrown away, so no user's certificate
//! can get around the API server.

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_model::{Error, Result, Secret};
use rcgen::ExtendedKeyUsagePurpose::{self, ClientAuth, ServerAuth};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use serde_json::{Value, json};
use time::{Duration, OffsetDateTime};

use super::folder::Folder;

pub const CA_CERT: &str = "ca.crt";
pub const CA_KEY: &str = "ca.key";
pub const SERVER_CERT: &str = "server.crt";
pub const SERVER_KEY: &str = "server.key";
pub const ETCD_CA_CERT: &str = "etcd-ca.crt";
pub const ETCD_CERT: &str = "etcd.crt";
pub const ETCD_KEY: &str = "etcd.key";
pub const ETCD_CLIENT_CERT: &str = "etcd-client.crt";
pub const ETCD_CLIENT_KEY: &str = "etcd-client.key";
pub const TOKEN_PUBLIC_KEY: &str = "service-accounts.pub";
pub const TOKEN_KEY: &str = "service-accounts.key";
pub const CONTROLLERS_KUBECONFIG: &str = "controller-manager.kubeconfig";

pub const FILES: [&str; 12] = [
    CA_CERT,
    CA_KEY,
    SERVER_CERT,
    SERVER_KEY,
    ETCD_CA_CERT,
    ETCD_CERT,
    ETCD_KEY,
    ETCD_CLIENT_CERT,
    ETCD_CLIENT_KEY,
    TOKEN_PUBLIC_KEY,
    TOKEN_KEY,
    CONTROLLERS_KUBECONFIG,
];

/// A certificate and its key, with the authority to trust on the other side. All in PEM.
pub struct Identity {
    pub authority: String,
    pub cert: String,
    pub key: Secret,
}

impl Identity {
    /// A new administrator. Its key is never written to the cluster's folder.
    pub fn admin(folder: &Folder) -> Result<Self> {
        let (authority, key) = (folder.read_pki(CA_CERT)?, Secret::new(folder.read_pki(CA_KEY)?));
        let issue = || {
            let issuer = Issuer::from_ca_cert_pem(&authority, KeyPair::from_pem(key.expose())?)?;
            let mut admin = leaf("keelyard-admin", &[ClientAuth])?;
            admin.distinguished_name.push(DnType::OrganizationName, "system:masters");
            sign(&admin, &issuer)
        };
        let (cert, key) = issue().map_err(|_| folder.damaged_pki())?;
        Ok(Self { authority, cert, key })
    }

    pub fn etcd_client(folder: &Folder) -> Result<Self> {
        Ok(Self {
            authority: folder.read_pki(ETCD_CA_CERT)?,
            cert: folder.read_pki(ETCD_CLIENT_CERT)?,
            key: Secret::new(folder.read_pki(ETCD_CLIENT_KEY)?),
        })
    }

    pub fn kubeconfig(&self, name: &str, server: &str) -> Secret {
        let data = |pem: &str| Value::from(BASE64_STANDARD.encode(pem));
        let cluster = json!({ "server": server, "certificate-authority-data": data(&self.authority) });
        let user = json!({ "client-certificate-data": data(&self.cert), "client-key-data": data(self.key.expose()) });
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{ "name": name, "cluster": cluster }],
            "users": [{ "name": name, "user": user }],
            "contexts": [{ "name": name, "context": { "cluster": name, "user": name } }],
        });
        Secret::new(config.to_string())
    }
}

/// The content of each of [`FILES`], for a new cluster.
pub fn generate() -> Result<Vec<(&'static str, Secret)>> {
    let files = || -> Result<_, rcgen::Error> {
        let (ca, etcd_ca) = (authority("Keelyard local cluster")?, authority("Keelyard local etcd")?);
        let (server_cert, server_key) = sign(&leaf("kube-apiserver", &[ServerAuth])?, &ca)?;
        // etcd is also its own peer and its own gateway's client.
        let (etcd_cert, etcd_key) = sign(&leaf("etcd", &[ServerAuth, ClientAuth])?, &etcd_ca)?;
        let (client_cert, client_key) = sign(&leaf("kube-apiserver", &[ClientAuth])?, &etcd_ca)?;
        let (cert, key) = sign(&leaf("system:kube-controller-manager", &[ClientAuth])?, &ca)?;
        let controllers = Identity { authority: ca.pem(), cert, key };
        let tokens = KeyPair::generate()?;
        Ok(vec![
            (CA_CERT, Secret::new(ca.pem())),
            (CA_KEY, Secret::new(ca.key().serialize_pem())),
            (SERVER_CERT, Secret::new(server_cert)),
            (SERVER_KEY, server_key),
            (ETCD_CA_CERT, Secret::new(etcd_ca.pem())),
            (ETCD_CERT, Secret::new(etcd_cert)),
            (ETCD_KEY, etcd_key),
            (ETCD_CLIENT_CERT, Secret::new(client_cert)),
            (ETCD_CLIENT_KEY, client_key),
            (TOKEN_PUBLIC_KEY, Secret::new(tokens.public_key_pem())),
            (TOKEN_KEY, Secret::new(tokens.serialize_pem())),
            // The port can change, so the command line gives the real address.
            (CONTROLLERS_KUBECONFIG, controllers.kubeconfig("local", "https://127.0.0.1")),
        ])
    };
    files().map_err(Error::internal)
}

fn named(name: &str, hosts: Vec<String>) -> Result<CertificateParams, rcgen::Error> {
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    // A day back, in case the clock is corrected.
    params.not_before = OffsetDateTime::now_utc() - Duration::days(1);
    params.not_after = params.not_before + Duration::days(3650);
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    Ok(params)
}

fn authority(name: &str) -> Result<CertifiedIssuer<'static, KeyPair>, rcgen::Error> {
    let mut params = named(name, Vec::new())?;
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages.push(KeyUsagePurpose::KeyCertSign);
    CertifiedIssuer::self_signed(params, KeyPair::generate()?)
}

fn leaf(name: &str, purposes: &[ExtendedKeyUsagePurpose]) -> Result<CertificateParams, rcgen::Error> {
    let serves = purposes.contains(&ServerAuth);
    let mut params =
        named(name, if serves { vec!["127.0.0.1".into(), "localhost".into()] } else { Vec::new() })?;
    params.extended_key_usages = purposes.to_vec();
    params.use_authority_key_identifier_extension = true;
    Ok(params)
}

fn sign(params: &CertificateParams, issuer: &Issuer<'_, KeyPair>) -> Result<(String, Secret), rcgen::Error> {
    let key = KeyPair::generate()?;
    Ok((params.signed_by(&key, issuer)?.pem(), Secret::new(key.serialize_pem())))
}
