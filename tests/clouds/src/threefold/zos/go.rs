//! Values as Go reads and prints them.

use std::fmt;

use ipnet::IpNet;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Keeps its host bits. Empty text is a missing range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Option<String>", into = "String")]
pub struct Cidr(pub Option<IpNet>);

impl TryFrom<Option<String>> for Cidr {
    type Error = String;

    fn try_from(text: Option<String>) -> Result<Self, String> {
        let parse = |text: String| text.parse().map_err(|_| format!("invalid CIDR address: {text}"));
        text.filter(|text| !text.is_empty()).map(parse).transpose().map(Self)
    }
}

impl From<Cidr> for String {
    fn from(cidr: Cidr) -> Self {
        cidr.0.map(|range| range.to_string()).unwrap_or_default()
    }
}

impl fmt::Display for Cidr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(range) => write!(formatter, "{range}"),
            None => formatter.write_str("<nil>"),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Hex(pub Vec<u8>);

impl TryFrom<String> for Hex {
    type Error = hex::FromHexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        hex::decode(text).map(Self)
    }
}

impl From<Hex> for String {
    fn from(bytes: Hex) -> Self {
        hex::encode(bytes.0)
    }
}

pub fn null_as_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// A list that is `null` when empty.
pub mod list {
    pub use super::null_as_empty as deserialize;
    use super::{Serialize, Serializer};

    pub fn serialize<S: Serializer, T: Serialize>(list: &[T], to: S) -> Result<S::Ok, S::Error> {
        Some(list).filter(|list| !list.is_empty()).serialize(to)
    }
}
