//! Labels on clusters, and filters over them.

use std::collections::BTreeMap;

use crate::{Error, Result, text};

pub type Labels = BTreeMap<String, String>;

const MAX_LABELS: usize = 64;
const MAX_LENGTH: usize = 317;

pub fn validate_labels(labels: &Labels) -> Result<()> {
    let refuse = |message: String, action: &str| Err(Error::invalid(message, action).at("labels"));
    if labels.len() > MAX_LABELS {
        return refuse(format!("A cluster can have {MAX_LABELS} labels at most."), "Remove some.");
    }
    for (key, value) in labels {
        let splits_a_filter = |c: char| matches!(c, '=' | ',' | '!') || c.is_whitespace();
        if key.is_empty() || key.chars().any(|c| splits_a_filter(c) || text::is_disruptive(c)) {
            return refuse(
                format!("\"{}\" cannot be a label's key.", text::one_line(key)),
                "Use a word without spaces, commas, \"=\" or \"!\", as in env=prod.",
            );
        }
        if value.chars().any(|c| c == ',' || text::is_disruptive(c)) || value.trim() != value {
            return refuse(
                format!("The value of the label \"{key}\" has a comma, a line break or an outer space."),
                "Remove it.",
            );
        }
        if key.chars().count().max(value.chars().count()) > MAX_LENGTH {
            return refuse(format!("A label's key or value is over {MAX_LENGTH} characters."), "Shorten it.");
        }
    }
    Ok(())
}

/// Conditions that must all hold: `key=value`, `key!=value`, `key` and `!key`, as in kubectl.
#[derive(Debug, Default)]
pub struct LabelFilter(Vec<Condition>);

#[derive(Debug)]
struct Condition {
    key: String,
    value: Option<String>,
    negated: bool,
}

impl LabelFilter {
    /// Each selector may hold several conditions, separated by commas.
    pub fn parse(selectors: &[String]) -> Result<Self> {
        let terms = selectors.iter().flat_map(|selector| selector.split(',')).map(str::trim);
        terms.filter(|term| !term.is_empty()).map(Condition::parse).collect::<Result<_>>().map(Self)
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.0.iter().all(|condition| {
            let found = labels.get(&condition.key);
            let holds =
                found.is_some_and(|found| condition.value.as_ref().is_none_or(|value| value == found));
            holds != condition.negated
        })
    }
}

impl Condition {
    fn parse(term: &str) -> Result<Self> {
        let (key, value, negated) = match term.split_once('=') {
            Some((key, value)) => match key.strip_suffix('!') {
                Some(key) => (key, Some(value), true),
                None => (key, Some(value.strip_prefix('=').unwrap_or(value)), false),
            },
            None => (term.trim_start_matches('!'), None, term.starts_with('!')),
        };
        let key = key.trim();
        if key.is_empty() || key.contains(|c: char| c == '!' || c.is_whitespace()) {
            return Err(Error::invalid(
                format!("\"{}\" is not a label filter.", text::one_line(term)),
                "Write key=value, key!=value, key or !key.",
            ));
        }
        Ok(Self { key: key.into(), value: value.map(|value| value.trim().into()), negated })
    }
}
