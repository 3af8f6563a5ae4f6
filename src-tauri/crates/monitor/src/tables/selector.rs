//! Label selectors, as kubectl's `-l` takes them.

use keelyard_model::{Error, Result, text};

const MAX_NAME_LENGTH: usize = 63;
const MAX_PREFIX_LENGTH: usize = 253;

/// Requirements that must all hold.
#[derive(Debug, Default)]
pub struct Selector(Vec<(String, Test)>);

#[derive(Debug)]
enum Test {
    Present,
    Absent,
    In(Vec<String>),
    /// Also holds without the label.
    NotIn(Vec<String>),
    Above(i64),
    Below(i64),
}

impl Selector {
    pub fn parse(selector: &str) -> Result<Self> {
        if selector.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut is_in_set = false;
        let terms = selector.split(|c| {
            is_in_set = c == '(' || is_in_set && c != ')';
            c == ',' && !is_in_set
        });
        let requirements = terms.map(|term| requirement(term.trim()));
        requirements.collect::<Result<_, _>>().map(Self).map_err(|fault: String| {
            Error::invalid(
                format!("The label selector cannot be read: {fault}."),
                "Write terms such as app=web, tier!=db, env in (a,b), env notin (c), canary or !canary, \
                 with commas between them.",
            )
            .at("labels")
        })
    }

    /// `label` gives the value that an object has for a key.
    pub fn matches<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.0.iter().all(|(key, test)| {
            let value = label(key);
            let is_among = |values: &[String]| values.iter().any(|one| Some(one.as_str()) == value);
            let number = || value?.parse::<i64>().ok();
            match test {
                Test::Present => value.is_some(),
                Test::Absent => value.is_none(),
                Test::In(values) => is_among(values),
                Test::NotIn(values) => !is_among(values),
                Test::Above(bound) => number().is_some_and(|number| number > *bound),
                Test::Below(bound) => number().is_some_and(|number| number < *bound),
            }
        })
    }
}

fn requirement(term: &str) -> Result<(String, Test), String> {
    if term.is_empty() {
        return Err("a comma has no term on one side".into());
    }
    if let Some(absent) = term.strip_prefix('!') {
        return Ok((key(absent.trim())?, Test::Absent));
    }
    let end = term.find(|c: char| c.is_whitespace() || "=!<>()".contains(c)).unwrap_or(term.len());
    let (name, rest) = (key(&term[..end])?, term[end..].trim());
    let test = if rest.is_empty() {
        Test::Present
    } else if let Some(rest) = rest.strip_prefix("==").or(rest.strip_prefix('=')) {
        Test::In(vec![value(rest)?])
    } else if let Some(rest) = rest.strip_prefix("!=") {
        Test::NotIn(vec![value(rest)?])
    } else if let Some(rest) = rest.strip_prefix('>') {
        Test::Above(number(rest)?)
    } else if let Some(rest) = rest.strip_prefix('<') {
        Test::Below(number(rest)?)
    } else if let Some(rest) = rest.strip_prefix("in") {
        Test::In(set(rest)?)
    } else if let Some(rest) = rest.strip_prefix("notin") {
        Test::NotIn(set(rest)?)
    } else {
        return Err(format!("{} is followed by {}, not by an operator", quoted(&name), quoted(rest)));
    };
    Ok((name, test))
}

fn key(key: &str) -> Result<String, String> {
    let is_part = |part: &str| is_word(part, "-") && !part.contains(char::is_uppercase);
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let is_domain = |prefix: &str| prefix.len() <= MAX_PREFIX_LENGTH && prefix.split('.').all(is_part);
    if is_name(name) && prefix.is_none_or(is_domain) {
        Ok(key.into())
    } else if key.is_empty() {
        Err("a term has no key".into())
    } else {
        Err(format!("{} cannot be a label's key", quoted(key)))
    }
}

fn value(value: &str) -> Result<String, String> {
    match value.trim() {
        value if value.is_empty() || is_name(value) => Ok(value.into()),
        value => Err(format!("{} cannot be a label's value", quoted(value))),
    }
}

fn number(text: &str) -> Result<i64, String> {
    value(text)?.parse().map_err(|_| format!("{} is not a whole number", quoted(text.trim())))
}

fn set(text: &str) -> Result<Vec<String>, String> {
    let values = text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    values.ok_or("\"in\" and \"notin\" take values between parentheses")?.split(',').map(value).collect()
}

fn is_name(name: &str) -> bool {
    name.len() <= MAX_NAME_LENGTH && is_word(name, "-_.")
}

/// Letters and digits, with `inner` allowed between them.
fn is_word(word: &str, inner: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    word.starts_with(is_plain)
        && word.ends_with(is_plain)
        && word.chars().all(|c| is_plain(c) || inner.contains(c))
}

fn quoted(part: &str) -> String {
    format!("\"{}\"", text::one_line(&part.chars().take(80).collect::<String>()))
}
