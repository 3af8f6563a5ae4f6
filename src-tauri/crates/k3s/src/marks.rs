//! A pool's labels and taints, and their grammar.

use keelyard_model::{Labels, Pool};
use serde::{Deserialize, Serialize};

const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks {
    pub labels: Labels,
    pub taints: Vec<Taint>,
}

impl Marks {
    pub fn of(pool: &Pool) -> Self {
        let taints = pool.taints.iter().filter_map(|taint| Taint::parse(taint)).collect();
        Self { labels: pool.labels.clone(), taints }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Taint {
    pub key: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    pub effect: String,
    /// Kept on others' taints, since tolerations count from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    time_added: Option<String>,
}

impl Taint {
    /// `key=value:Effect` or `key:Effect`.
    pub fn parse(text: &str) -> Option<Self> {
        let (pair, effect) = text.trim().split_once(':')?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let is_valid = is_key(key) && is_value(value) && EFFECTS.contains(&effect);
        is_valid.then(|| Self {
            key: key.into(),
            value: value.into(),
            effect: effect.into(),
            time_added: None,
        })
    }

    /// A node has one taint at most for each key and effect.
    pub fn takes_place_of(&self, other: &Self) -> bool {
        self.key == other.key && self.effect == other.effect
    }

    pub fn written(&self) -> String {
        let equals = if self.value.is_empty() { "" } else { "=" };
        format!("{}{equals}{}:{}", self.key, self.value, self.effect)
    }
}

pub fn is_key(key: &str) -> bool {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_dns_name) && !name.is_empty() && is_value(name)
}

pub fn is_value(value: &str) -> bool {
    let is_inner = |c: char| matches!(c, '-' | '_' | '.');
    value.len() <= 63
        && value.chars().all(|c| c.is_ascii_alphanumeric() || is_inner(c))
        && value.trim_matches(is_inner) == value
}

pub fn is_dns_label(label: &str) -> bool {
    !label.is_empty()
        && is_value(label)
        && !label.contains(|c: char| c.is_ascii_uppercase() || "_.".contains(c))
}

pub fn is_dns_name(name: &str) -> bool {
    name.len() <= 253 && name.split('.').all(is_dns_label)
}
