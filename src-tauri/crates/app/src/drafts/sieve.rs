//! What of a spec may rest in the clear. A setting is kept only if its field is known to be harmless.

use std::collections::{BTreeSet, HashMap};

use keelyard_model::{ClusterSpec, Control, Field, Labels};
use serde_json::{Map, Value};

use crate::redaction::looks_secret;

/// Where a pool's fields are filed, apart from the cluster's.
const POOL: &str = "pool.";

/// The fields that a provider's form has shown, by key, with their labels.
#[derive(Clone, Default)]
pub(super) struct Sieve(HashMap<String, (String, Kind)>);

#[derive(Clone, Copy)]
enum Kind {
    /// One of the provider's own values.
    Chosen,
    Typed,
    /// A secret, or free text such as user data, which often holds one.
    Withheld,
}

impl Sieve {
    pub(super) fn learn(&mut self, field: &Field) {
        self.learn_at("", field);
    }

    fn learn_at(&mut self, prefix: &str, field: &Field) {
        let kind = match &field.control {
            Control::Choice { .. } | Control::Toggle => Kind::Chosen,
            Control::Text { .. } | Control::List { .. } | Control::Number { .. } => Kind::Typed,
            Control::Secret | Control::SecretFile | Control::Lines { .. } => Kind::Withheld,
            Control::HostPools => return,
            Control::MachinePools { fields, .. } => {
                return fields.iter().for_each(|field| self.learn_at(POOL, field));
            }
        };
        self.0.insert(format!("{prefix}{}", field.key), (field.label.clone(), kind));
    }

    /// Gives the labels of what it took out.
    pub(super) fn sift(&self, spec: &mut ClusterSpec, secret_settings: &[String]) -> BTreeSet<String> {
        let mut missing = BTreeSet::new();
        self.sift_settings("settings", &mut spec.settings, &mut missing);
        spec.settings.retain(|key, _| !secret_settings.contains(key));
        for pool in &mut spec.pools {
            self.sift_settings(&format!("{POOL}settings"), &mut pool.settings, &mut missing);
        }

        let mut note = |label: &str, was_taken: bool| missing.extend(was_taken.then(|| label.to_owned()));
        note("Name", sift_text(&mut spec.name));
        note("Labels", sift_labels(&mut spec.labels));
        note("Location", spec.location.take_if(|text| looks_secret(text)).is_some());
        note("Version", spec.version.take_if(|text| looks_secret(text)).is_some());
        for pool in &mut spec.pools {
            note("A pool's name", sift_text(&mut pool.name));
            note("A pool's labels", sift_labels(&mut pool.labels));
            note("Hosts", sift_list(&mut pool.hosts));
            note("Taints", sift_list(&mut pool.taints));
        }
        missing
    }

    fn sift_settings(&self, path: &str, settings: &mut Map<String, Value>, missing: &mut BTreeSet<String>) {
        settings.retain(|key, value| {
            let path = format!("{path}.{key}");
            let Some((label, kind)) = self.0.get(&path) else {
                // A group of fields, or else nothing that the wizard shows.
                let Value::Object(group) = value else { return false };
                self.sift_settings(&path, group, missing);
                return !group.is_empty();
            };
            let is_kept = match kind {
                Kind::Chosen => true,
                Kind::Typed => !holds_secret(value),
                Kind::Withheld => false,
            };
            missing.extend((!is_kept).then(|| label.clone()));
            is_kept
        });
    }
}

fn holds_secret(value: &Value) -> bool {
    match value {
        Value::String(text) => looks_secret(text),
        Value::Array(words) => {
            looks_secret(&words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "))
        }
        other => other.is_object(),
    }
}

// Each of these empties what looks secret, and says whether it did.

pub(super) fn sift_text(text: &mut String) -> bool {
    looks_secret(text).then(|| text.clear()).is_some()
}

pub(super) fn sift_labels(labels: &mut Labels) -> bool {
    labels.extract_if(.., |key, value| looks_secret(&format!("{key}={value}"))).count() > 0
}

/// A text that was pasted into a list has been split into words, so they go together.
fn sift_list(words: &mut Vec<String>) -> bool {
    looks_secret(&words.join(" ")).then(|| words.clear()).is_some()
}
