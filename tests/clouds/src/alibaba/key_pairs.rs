//! ECS's SSH key pairs.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::cloud::Cloud;
use super::error::{ApiError, Result, ensure, valid};
use super::input::{Call, Tags, has_tags, is_made_of};

pub(super) struct KeyPair {
    pub name: String,
    pub region: &'static str,
    pub tags: Tags,
    public_key: String,
    fingerprint: String,
    created: Duration,
    listed_from: Duration,
}

fn fingerprint(public_key: &str) -> Option<String> {
    let mut words = public_key.split_whitespace();
    let (algorithm, blob) = (words.next()?, STANDARD.decode(words.next()?).ok()?);
    blob.get(4..)?.starts_with(algorithm.as_bytes()).then(|| format!("{:x}", md5::compute(&blob)))
}

impl Cloud {
    pub(super) fn has_key_pair(&self, region: &str, name: &str) -> bool {
        self.key_pairs.iter().any(|it| it.region == region && it.name == name)
    }

    pub(super) fn import_key_pair(&mut self, call: &Call) -> Result<Value> {
        let (region, name) = (call.region()?, call.required("KeyPairName")?);
        let is_fit =
            is_made_of(name, 2..=128, ":_-") && name.starts_with(|it: char| it.is_ascii_alphabetic());
        valid(is_fit, "KeyPairName", "a letter, then 1 to 127 letters, digits or : _ -")?;
        let public_key = call.required("PublicKeyBody")?;
        let malformed =
            || ApiError::new("InvalidPublicKeyBody.Malformed", "The key's format is not supported.");
        let fingerprint = fingerprint(public_key).ok_or_else(malformed)?;
        ensure(!self.has_key_pair(region, name), "KeyPair.AlreadyExist", "The key pair already exists.")?;
        let reply = json!({"KeyPairName": name, "KeyPairFingerPrint": fingerprint});
        self.key_pairs.push(KeyPair {
            name: name.to_owned(),
            region,
            tags: call.tags()?,
            public_key: public_key.to_owned(),
            fingerprint,
            created: self.now,
            listed_from: self.listed_from(),
        });
        Ok(reply)
    }

    pub(super) fn render_key_pair(&self, pair: &KeyPair, with_key: bool) -> Value {
        let tags: Value =
            pair.tags.iter().map(|(key, value)| json!({"TagKey": key, "TagValue": value})).collect();
        let mut json = json!({
            "KeyPairName": pair.name,
            "KeyPairFingerPrint": pair.fingerprint,
            "CreationTime": self.date(pair.created),
            "Tags": {"Tag": tags},
        });
        if with_key {
            json["PublicKey"] = json!(pair.public_key);
        }
        json
    }

    pub(super) fn list_key_pairs(&mut self, call: &Call) -> Result<Value> {
        let (region, tags, page) = (call.region()?, call.tags()?, call.page("PageNumber", "PageSize", 50)?);
        let with_key = call.flag("IncludePublicKey")?;
        let is_named = |name: &str| match call.get("KeyPairName").and_then(|it| it.strip_suffix('*')) {
            Some(start) => name.starts_with(start),
            None => call.allows("KeyPairName", name),
        };
        let all: Vec<_> = (self.key_pairs.iter())
            .filter(|it| it.region == region && it.listed_from <= self.now)
            .filter(|it| is_named(&it.name) && has_tags(&it.tags, &tags))
            .map(|it| self.render_key_pair(it, with_key))
            .collect();
        Ok(json!({
            "TotalCount": all.len(),
            "PageNumber": page.number,
            "PageSize": page.size,
            "KeyPairs": {"KeyPair": page.of(all)},
        }))
    }

    pub(super) fn delete_key_pairs(&mut self, call: &Call) -> Result<Value> {
        let (region, names) = (call.region()?, call.json_list("KeyPairNames")?);
        valid(!names.is_empty(), "KeyPairNames", "it names no key pair")?;
        self.key_pairs.retain(|it| it.region != region || !names.contains(&json!(it.name)));
        Ok(json!({}))
    }
}
