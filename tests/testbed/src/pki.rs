//! Certificates for test servers and users.

use std::time::SystemTime;

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType, ExtendedKeyUsagePurpose,
    IsCa, KeyPair, KeyUsagePurpose,
};
use time::{Duration, OffsetDateTime};

/// A certificate authority with a fresh key.
pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    pub(crate) cert_pem: String,
    pub(crate) key_pem: String,
}

impl Authority {
    pub fn new(name: &str) -> Self {
        Self::with(params(name, &[]))
    }

    pub fn until(name: &str, end: SystemTime) -> Self {
        let mut params = params(name, &[]);
        params.not_after = end.into();
        Self::with(params)
    }

    fn with(mut params: CertificateParams) -> Self {
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::DigitalSignature];
        let issuer = CertifiedIssuer::self_signed(params, new_key()).expect("sign a CA certificate");
        Self { cert_pem: issuer.pem(), key_pem: issuer.key().serialize_pem(), issuer }
    }

    pub fn cert_pem(&self) -> &str {
        &self.cert_pem
    }

    /// A certificate in `system:masters` and its key, as PEM.
    pub fn admin_until(&self, user: &str, end: SystemTime) -> (String, String) {
        let mut params = params(user, &[]);
        params.distinguished_name.push(DnType::OrganizationName, "system:masters");
        // Clients read a lifetime from both ends, so the start is not dated back as for the others.
        params.not_before = OffsetDateTime::now_utc();
        params.not_after = end.into();
        self.sign(params, ExtendedKeyUsagePurpose::ClientAuth)
    }

    /// A server's certificate and its key, as PEM.
    pub fn server(&self, hosts: &[&str]) -> (String, String) {
        self.sign(params("test server", hosts), ExtendedKeyUsagePurpose::ServerAuth)
    }

    /// As `server`, valid for this time.
    pub fn server_during(&self, hosts: &[&str], time: std::ops::Range<SystemTime>) -> (String, String) {
        let mut params = params("test server", hosts);
        (params.not_before, params.not_after) = (time.start.into(), time.end.into());
        self.sign(params, ExtendedKeyUsagePurpose::ServerAuth)
    }

    pub(crate) fn client(&self, user: &str, groups: &[&str]) -> (String, String) {
        let mut params = params(user, &[]);
        // rcgen keeps one value per attribute type. The second spelling of "organization" is a second type
        // to it, which allows two groups.
        let types = [DnType::OrganizationName, DnType::CustomDnType(vec![2, 5, 4, 10])];
        assert!(groups.len() <= types.len(), "a test certificate holds at most two groups");
        for (kind, group) in types.into_iter().zip(groups) {
            params.distinguished_name.push(kind, *group);
        }
        self.sign(params, ExtendedKeyUsagePurpose::ClientAuth)
    }

    fn sign(&self, mut params: CertificateParams, purpose: ExtendedKeyUsagePurpose) -> (String, String) {
        params.extended_key_usages = vec![purpose];
        params.use_authority_key_identifier_extension = true;
        let key = new_key();
        (params.signed_by(&key, &self.issuer).expect("sign a certificate").pem(), key.serialize_pem())
    }
}

fn params(name: &str, hosts: &[&str]) -> CertificateParams {
    let hosts: Vec<_> = hosts.iter().map(ToString::to_string).collect();
    let mut params = CertificateParams::new(hosts).expect("valid host names");
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    params.not_before = OffsetDateTime::now_utc() - Duration::hours(1);
    params.not_after = OffsetDateTime::now_utc() + Duration::days(365);
    params
}

pub(crate) fn new_key() -> KeyPair {
    KeyPair::generate().expect("generate a key")
}

/// A fresh CA certificate that has signed nothing.
pub fn unrelated_ca_pem() -> String {
    Authority::new("unrelated CA").cert_pem
}
