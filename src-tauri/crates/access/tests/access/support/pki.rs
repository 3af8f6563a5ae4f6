//! Certificates and keys in the less usual forms, signed by the shared API server's authority.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair};
use rcgen::{CertificateParams, DistinguishedName, DnType, Issuer, KeyPair, SigningKey};
use x509_parser::pem::parse_x509_pem;

use super::{base64, plane};

pub fn key() -> KeyPair {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap()
}

/// For the user `name`, and for a server on loopback.
pub fn params(name: &str) -> CertificateParams {
    let mut params = CertificateParams::new(["127.0.0.1".into(), "localhost".into()]).unwrap();
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    params
}

pub fn expired(name: &str) -> CertificateParams {
    let mut params = params(name);
    params.not_after = rcgen::date_time_ymd(2020, 2, 3);
    params
}

fn authority_key() -> KeyPair {
    KeyPair::from_pem(plane().ca_key_pem()).unwrap()
}

pub fn sign(params: &CertificateParams, key: &KeyPair) -> String {
    params
        .signed_by(key, &Issuer::from_ca_cert_pem(plane().ca_pem(), authority_key()).unwrap())
        .unwrap()
        .pem()
}

pub fn wrap(text: &str, width: usize, separator: &str) -> String {
    text.as_bytes().chunks(width).map(String::from_utf8_lossy).collect::<Vec<_>>().join(separator)
}

pub fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", wrap(&base64(der), 64, "\n"))
}

/// The key inside the PKCS #8 wrapping, whose length is fixed for 2,048 bits.
pub fn pkcs1(rsa: &KeyPair) -> Vec<u8> {
    rsa.serialize_der()[26..].to_vec()
}

pub fn sec1(p256: &KeyPair) -> Vec<u8> {
    let pair = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, &p256.serialize_der()).unwrap();
    pair.private_key().as_der().unwrap().as_ref().to_vec()
}

/// An X.509 v1 certificate, which no library here will write.
pub fn version_1(name: &str, key: &KeyPair) -> String {
    let (_, modern) = parse_x509_pem(sign(&params(name), key).as_bytes()).unwrap();
    let modern = modern.parse_x509().unwrap();
    let algorithm = der(0x30, &der(0x06, modern.signature_algorithm.algorithm.as_bytes()));
    let validity = der(0x30, &[der(0x17, b"200101000000Z"), der(0x17, b"490101000000Z")].concat());
    let (issuer, subject, public_key) =
        (modern.issuer().as_raw(), modern.subject().as_raw(), modern.public_key().raw);
    let body =
        der(0x30, &[&der(0x02, &[1])[..], &algorithm, issuer, &validity, subject, public_key].concat());
    let signature = der(0x03, &[vec![0], authority_key().sign(&body).unwrap()].concat());
    pem("CERTIFICATE", &der(0x30, &[body, algorithm, signature].concat()))
}

fn der(tag: u8, content: &[u8]) -> Vec<u8> {
    let head = match (content.len() as u16).to_be_bytes() {
        [0, short @ ..0x80] => vec![tag, short],
        [0, long] => vec![tag, 0x81, long],
        [high, low] => vec![tag, 0x82, high, low],
    };
    [&head, content].concat()
}

/// The fields of a user.
pub fn user(certificate: &str, key: &str) -> String {
    format!("client-certificate-data: {}, client-key-data: {}", base64(certificate), base64(key))
}
