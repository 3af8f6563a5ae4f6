//! Labels and label selectors.

use std::collections::BTreeMap;

use super::error::Result;
use super::input::Input;

pub(super) type Labels = BTreeMap<String, String>;

pub(super) fn read_labels(input: &Input) -> Result<Labels> {
    let mut labels = Labels::new();
    for key in input.keys()? {
        let value = input.get(key).text()?;
        input
            .check(is_key(key) && !key.starts_with("hetzner.cloud/"), &format!("'{key}' is no valid key"))?;
        input.check(is_value(value), &format!("'{value}' is no valid value"))?;
        labels.insert(key.to_owned(), value.to_owned());
    }
    Ok(labels)
}

/// Letters and digits, with the characters of `inside` allowed between them.
pub(super) fn is_word(text: &str, longest: usize, inside: &str) -> bool {
    let plain = |letter: char| letter.is_ascii_alphanumeric();
    text.len() <= longest
        && text.starts_with(plain)
        && text.ends_with(plain)
        && text.chars().all(|letter| plain(letter) || inside.contains(letter))
}

pub(super) fn is_host_name(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(|part| is_word(part, 63, "-"))
}

fn is_key(key: &str) -> bool {
    match key.split_once('/') {
        Some((prefix, name)) => is_host_name(prefix) && is_word(name, 63, "-_."),
        None => is_word(key, 63, "-_."),
    }
}

fn is_value(value: &str) -> bool {
    value.is_empty() || is_word(value, 63, "-_.")
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Selector {
    pub text: String,
    terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq)]
struct Term {
    key: String,
    /// `None` asks only for the key.
    values: Option<Vec<String>>,
    negated: bool,
}

impl Selector {
    /// An empty selector matches everything.
    pub fn parse(text: &str) -> Option<Self> {
        let mut in_brackets = false;
        let parts = text.split(|letter| {
            in_brackets = letter == '(' || (in_brackets && letter != ')');
            letter == ',' && !in_brackets
        });
        let terms =
            if text.is_empty() { Vec::new() } else { parts.map(Term::parse).collect::<Option<_>>()? };
        Some(Self { text: text.to_owned(), terms })
    }

    /// From `{"selector": …}`.
    pub fn read(input: &Input) -> Result<Self> {
        input.allow(&["selector"])?;
        let field = input.get("selector");
        let text = field.text()?;
        field.check((1..=1000).contains(&text.len()), "must have 1 to 1000 characters")?;
        Self::parse(text).ok_or_else(|| field.invalid("is no label selector"))
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.terms.iter().all(|term| {
            let wanted = |value| term.values.as_ref().is_none_or(|values| values.contains(value));
            labels.get(&term.key).is_some_and(wanted) != term.negated
        })
    }
}

impl Term {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (key, values, negated) = if let Some((head, list)) = text.split_once('(') {
            let (key, operator) = head.trim().split_once(' ')?;
            let operator = Some(operator.trim()).filter(|word| ["in", "notin"].contains(word))?;
            (key, Some(list.strip_suffix(')')?.split(',').collect()), operator == "notin")
        } else if let Some((key, value)) = text.split_once("!=") {
            (key, Some(vec![value]), true)
        } else if let Some((key, value)) = text.split_once("==").or_else(|| text.split_once('=')) {
            (key, Some(vec![value]), false)
        } else {
            text.strip_prefix('!').map_or((text, None, false), |key| (key, None, true))
        };
        let values: Option<Vec<_>> =
            values.map(|all| all.iter().map(|value| value.trim().to_owned()).collect());
        let valid = is_key(key.trim()) && values.iter().flatten().all(|value| is_value(value));
        valid.then(|| Self { key: key.trim().to_owned(), values, negated })
    }
}
