//! Changing single values of a spec, for those who would rather not edit its YAML.

use keelyard_model::{ClusterId, ClusterSpec, Control, Error, Field, Result, read_document, text};
use serde_json::{Map, Value};

use crate::App;

/// They say which cluster is meant, so with another value the spec would be another cluster's.
const FIXED: [&str; 3] = ["name", "provider", "account"];

impl App {
    /// A created cluster's spec with other values, not yet applied. A key is a path such as `version` or
    /// `pools.workers.count`; an empty value removes it.
    pub async fn spec_with(&self, id: &ClusterId, edits: &[(String, String)]) -> Result<ClusterSpec> {
        let mut spec = self.spec(id).await?;
        // Only the provider knows what kind of value each of its settings takes.
        let needs_form = edits.iter().any(|(key, _)| key.contains("settings."));
        let pages = if needs_form { self.form(&spec).await? } else { Vec::new() };
        let fields: Vec<Field> = pages.into_iter().flat_map(|page| page.fields).collect();
        for (key, written) in edits {
            let mut document = serde_json::to_value(&spec).map_err(Error::internal)?;
            put(&mut document, &spec, key, written, &fields).map_err(|error| error.at(key))?;
            let unfit = |error: Error| match error.message.starts_with("The spec cannot be read") {
                true => Error::invalid("That is not the kind of value that this key takes.", "Correct it."),
                false => error,
            };
            spec =
                ClusterSpec::parse(document.to_string().as_bytes()).map_err(|error| unfit(error).at(key))?;
        }
        Ok(spec)
    }
}

fn put(document: &mut Value, spec: &ClusterSpec, key: &str, written: &str, fields: &[Field]) -> Result<()> {
    if FIXED.contains(&key) {
        return Err(Error::invalid(
            "This cannot be changed in a spec.",
            "To rename a cluster, edit its details.",
        ));
    }
    let (owner, key, fields) = match key.strip_prefix("pools.").and_then(|rest| rest.split_once('.')) {
        Some((pool, key)) => (&mut document["pools"][position(spec, pool)?], key, pool_fields(fields)),
        None => (document, key, fields),
    };
    let value = typed(written, fields.iter().find(|field| field.key == key).map(|field| &field.control))?;
    // The rest is one key, as a label's may have dots of its own.
    match key.split_once('.') {
        Some((group @ ("labels" | "settings"), key)) => {
            let mut entries = owner[group].as_object().cloned().unwrap_or_default();
            match value {
                Value::Null => drop(entries.shift_remove(key)),
                value => drop(entries.insert(key.into(), value)),
            }
            owner[group] = entries.into();
        }
        _ => owner[key] = value,
    }
    Ok(())
}

/// By name, or else by position, as errors give it.
fn position(spec: &ClusterSpec, pool: &str) -> Result<usize> {
    let named = spec.pools.iter().position(|known| known.name == pool);
    named.or_else(|| pool.parse().ok().filter(|position| *position < spec.pools.len())).ok_or_else(|| {
        let names: Vec<_> = spec.pools.iter().map(|pool| pool.name.as_str()).collect();
        let action = match names.is_empty() {
            true => "It has no pools at all.".into(),
            false => format!("Its pools are: {}.", names.join(", ")),
        };
        Error::invalid(format!("\"{}\" has no pool \"{}\".", spec.name, text::one_line(pool)), action)
    })
}

fn pool_fields(fields: &[Field]) -> &[Field] {
    let inner = fields.iter().find_map(|field| match &field.control {
        Control::MachinePools { fields, .. } => Some(fields.as_slice()),
        _ => None,
    });
    inner.unwrap_or_default()
}

fn typed(written: &str, control: Option<&Control>) -> Result<Value> {
    Ok(match control {
        _ if written.is_empty() => Value::Null,
        Some(Control::Text { .. } | Control::Lines { .. } | Control::Choice { .. }) => written.into(),
        _ if written.starts_with(['[', '{']) => {
            let wrapped = format!("value: {written}");
            let read = read_document::<Map<String, Value>>(wrapped.as_bytes(), "The value").map_err(|_| {
                Error::invalid(
                    "The value cannot be read.",
                    "Write lists as [a, b] and mappings as {key: value}.",
                )
            });
            read?.remove("value").unwrap_or_default()
        }
        Some(Control::List { .. }) => written.split([',', ' ']).filter(|item| !item.is_empty()).collect(),
        // Anything else stays text, so that 1.30 does not become 1.3.
        _ => match serde_json::from_str::<Value>(written) {
            Ok(plain) if plain.is_boolean() || plain.is_u64() => plain,
            _ => written.into(),
        },
    })
}
