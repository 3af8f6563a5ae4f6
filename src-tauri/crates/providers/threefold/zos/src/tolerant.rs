//! Go writes an empty list or map as `null`, and a missing address as empty text.

use std::fmt::Display;
use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

/// A node prints hex again before it hashes it.
pub fn lower_case<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    or_default(from).map(|text: String| text.to_ascii_lowercase())
}

pub mod address {
    use super::{Deserializer, Display, Error, FromStr, Serializer, or_default};

    pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr>(from: D) -> Result<Option<T>, D::Error> {
        let text: String = or_default(from)?;
        let parsed = (!text.is_empty()).then(|| text.parse());
        parsed.transpose().map_err(|_| Error::custom("not an address"))
    }

    pub fn serialize<S: Serializer, T: Display>(address: &Option<T>, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&address.as_ref().map(T::to_string).unwrap_or_default())
    }
}
