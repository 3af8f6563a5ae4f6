//! A server's labels and metadata, as a mapping or as `key=value` lines.

use std::collections::BTreeMap;

use keelyard_model::Result;
use keelyard_provider_kit::settings::{Settings, fault, quoted};
use serde_json::Value;

use crate::labels;

pub type Pairs = BTreeMap<String, String>;
const MAX_PAIRS: usize = 50;

pub fn server_labels(settings: &Settings, key: &str) -> Result<Pairs> {
    let is_word = |text: &str| {
        let is_inner = |c: char| "-_.".contains(c);
        text.len() <= 63
            && text.trim_matches(is_inner) == text
            && text.chars().all(|c| c.is_ascii_alphanumeric() || is_inner(c))
    };
    let pairs = read(settings, key)?;
    for (name, value) in &pairs {
        let mut reserved = [labels::PREFIX, "stackit-"].into_iter();
        if let Some(prefix) = reserved.find(|prefix| name.to_lowercase().starts_with(prefix)) {
            return Err(fault(key, format!("Labels that start with {prefix} are reserved."), "Rename it."));
        }
        if name.is_empty() || !is_word(name) || !is_word(value) {
            let message = format!("{} is not a STACKIT label.", quoted(&format!("{name}={value}")));
            let action =
                "For its key and its value, use up to 63 letters, digits and inner \"-\", \"_\" or \".\".";
            return Err(fault(key, message, action));
        }
    }
    Ok(pairs)
}

pub fn metadata(settings: &Settings, key: &str) -> Result<Pairs> {
    let is_sound = |name: &str, value: &str| {
        (1..=255).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:. ".contains(c))
            && value.chars().count() <= 255
            && !value.contains(['\r', '\n'])
    };
    let pairs = read(settings, key)?;
    match pairs.iter().find(|(name, value)| !is_sound(name, value)) {
        Some((name, _)) => Err(fault(
            key,
            format!("The metadata entry {} cannot be used.", quoted(name)),
            "Use up to 255 letters, digits, spaces and \"-_:.\" for its key, and one line of up to 255 characters for its value.",
        )),
        None => Ok(pairs),
    }
}

fn read(settings: &Settings, key: &str) -> Result<Pairs> {
    let refuse =
        || fault(key, format!("The setting {key} is not keys with values."), "Write key=value, one a line.");
    let scalar = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Null => Some(String::new()),
        Value::Array(_) | Value::Object(_) => None,
        other => Some(other.to_string()),
    };
    let split =
        |line: &str| line.split_once('=').map(|(name, value)| (name.trim().into(), value.trim().into()));
    let pairs: Option<Pairs> = match settings.get(key) {
        None | Some(Value::Null) => Some(Pairs::new()),
        Some(Value::Object(entries)) => {
            entries.iter().map(|(name, value)| Some((name.clone(), scalar(value)?))).collect()
        }
        Some(Value::Array(lines)) => lines.iter().map(|line| split(line.as_str()?)).collect(),
        Some(Value::String(text)) => text.lines().filter(|line| !line.trim().is_empty()).map(split).collect(),
        Some(_) => None,
    };
    match pairs.ok_or_else(refuse)? {
        pairs if pairs.len() > MAX_PAIRS => {
            Err(fault(key, format!("The setting {key} has over {MAX_PAIRS} entries."), "Remove some."))
        }
        pairs => Ok(pairs),
    }
}
