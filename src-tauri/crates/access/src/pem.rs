//! Base64 and PEM, read as leniently as people produce them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use rustls::pki_types::CertificateDer;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use x509_parser::prelude::{FromDer, X509Certificate};

/// Certificates or a key. In a kubeconfig it is written as base64.
#[derive(Clone, PartialEq)]
pub(crate) struct Pem(String);

impl Pem {
    pub fn new(bytes: &[u8]) -> Self {
        Self(keelyard_model::text::decode(bytes, "").unwrap_or_default())
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// The content of each intact block whose label ends in `label`.
    pub fn blocks(&self, label: &str) -> impl Iterator<Item = Vec<u8>> {
        self.0.split("-----BEGIN ").skip(1).filter_map(move |block| {
            let (found, rest) = block.split_once("-----")?;
            let (body, _) = rest.split_once("-----END ")?;
            found.ends_with(label).then(|| decode_base64(body))?
        })
    }

    /// Leaves out those that are damaged.
    pub fn certificates(&self) -> Vec<CertificateDer<'static>> {
        self.blocks("CERTIFICATE").filter(|der| parse_certificate(der).is_some()).map(Into::into).collect()
    }
}

impl Serialize for Pem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Pem {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = decode_base64(&String::deserialize(deserializer)?);
        bytes.map(|bytes| Self::new(&bytes)).ok_or_else(|| serde::de::Error::custom("not base64"))
    }
}

pub(crate) fn parse_certificate(der: &[u8]) -> Option<X509Certificate<'_>> {
    X509Certificate::from_der(der).ok().map(|(_, certificate)| certificate)
}

/// Takes either alphabet, with or without padding and line breaks.
pub(crate) fn decode_base64(text: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_padding_mode(DecodePaddingMode::Indifferent)
            .with_decode_allow_trailing_bits(true),
    );
    LENIENT.decode(text).ok().or_else(|| {
        let joined: String = text.split_whitespace().collect();
        LENIENT.decode(joined.replace('-', "+").replace('_', "/")).ok()
    })
}
