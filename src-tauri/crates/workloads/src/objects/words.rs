//! JSON values as the short texts of facts.

use serde_json::Value;

use super::api::items;
use super::parts::time;

const MAX_LISTED: usize = 30;

/// `readyReplicas` as "Ready replicas". A title stays as it is.
pub(super) fn spaced(key: &str) -> String {
    if !key.starts_with(|c: char| c.is_ascii_lowercase()) {
        return key.into();
    }
    let (letters, mut title): (Vec<_>, _) = (key.chars().collect(), String::new());
    for (index, letter) in letters.iter().enumerate() {
        let starts_word = index > 0 && letter.is_ascii_uppercase() && letters[index - 1].is_ascii_lowercase();
        title.extend(starts_word.then_some(' '));
        title.push(match letters.get(index + 1) {
            _ if index == 0 => letter.to_ascii_uppercase(),
            Some(next) if starts_word && next.is_ascii_lowercase() => letter.to_ascii_lowercase(),
            _ => *letter,
        });
    }
    title
}

pub(super) fn word(value: &Value) -> String {
    match value {
        Value::Null | Value::Object(_) => String::new(),
        Value::Bool(flag) => if *flag { "Yes" } else { "No" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
        Value::Array(_) => each(value, word),
    }
}

pub(super) fn each(entries: &Value, write: impl Fn(&Value) -> String) -> String {
    list(items(entries).iter().map(write))
}

pub(super) fn list(entries: impl IntoIterator<Item = String>) -> String {
    let entries: Vec<_> = entries.into_iter().filter(|entry| !entry.is_empty()).collect();
    match entries.split_at_checked(MAX_LISTED) {
        Some((first, more @ [_, ..])) => format!("{} and {} more", first.join(", "), more.len()),
        _ => entries.join(", "),
    }
}

/// The API leaves out a count of zero.
pub(super) fn share(part: &Value, whole: &Value) -> String {
    let part = part.as_u64().unwrap_or(0);
    whole.as_u64().map_or_else(|| part.to_string(), |whole| format!("{part} of {whole}"))
}

pub(super) fn moment(value: &Value) -> String {
    time(value).map(|time| time.strftime("%Y-%m-%d %H:%M UTC").to_string()).unwrap_or_default()
}
