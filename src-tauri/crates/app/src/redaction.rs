//! Finds secrets in text: those that are known, even in part, and whatever is shaped like one.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use keelyard_model::{Secret, Timestamp, read_document};
use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;

const REMOVED: &str = "[removed]";
/// Any this many bytes in a row of a known secret are removed, so one that was cut or wrapped goes too.
const PIECE: usize = 12;
/// A shorter one would be found in ordinary words.
const SHORTEST: usize = 4;
/// What a kubeconfig or its origin holds beside its secrets, and a report is of little use without.
const OPEN_KEYS: [&str; 7] = ["apiVersion", "context", "files", "kubeconfigs", "name", "namespace", "server"];

/// Where a pattern has a group, only that is the secret.
static SHAPES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let patterns = [
        r"-----BEGIN [A-Z0-9 ]+-----(?:(?s:.*?)-----END [A-Z0-9 ]+-----|.*(?:\n[A-Za-z0-9+/=]+(?m:$))*)",
        r"eyJ[\w-]{6,}(?:\.[\w-]*){1,4}",
        r"(?i)\b(?:bearer|basic)[ \t]+([\w+/=.~-]{8,})",
        // User info, in an address with a scheme or without.
        r"://([^\s/]+|[^\s/@]*:\S*)@",
        r"[\w.-]+:([^\s/@]+)@",
        // A k3s token, and a bootstrap token.
        r"K10[0-9a-f]+::\S+",
        r"\b[a-z0-9]{6}\.[a-z0-9]{16}\b",
        r#"(?ix) (?:token|secret|pass(?:word|wd|phrase)|mnemonic|signature|(?:api|access|private)[-_]?key(?:id)?|key-data)
           \\?["']? [\x20\t]* [:=] [\x20\t]* (\\?"[^"\n]*" | '[^'\n]*' | [^\s&]+)"#,
    ];
    patterns.into_iter().map(pattern).collect()
});
static LONG_RUN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w+/-]{24,}={0,2}"));
static SECRET_KEY: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)token|secret|pass|key|value"));

fn pattern(text: &str) -> Regex {
    RegexBuilder::new(text).unicode(false).build().expect("the patterns are constants")
}

#[derive(Default)]
pub struct Redactor {
    known: Vec<Secret>,
}

impl Redactor {
    /// Of a JSON or YAML document, it learns the values.
    pub fn learn(&mut self, secret: &Secret) {
        self.learn_text(secret.expose(), true);
    }

    fn learn_text(&mut self, text: &str, is_surely_secret: bool) {
        let text = text.trim();
        let as_yaml = || read_document(text.as_bytes(), "").ok();
        let document: Option<Value> =
            serde_json::from_str(text).ok().or_else(|| text.contains('\n').then(as_yaml).flatten());
        if let Some(document @ Value::Object(_)) = &document {
            return self.learn_value("", document);
        }
        let shortest = if is_surely_secret { SHORTEST } else { PIECE };
        if text.len() >= shortest && text.parse::<Timestamp>().is_err() {
            self.known.push(Secret::new(text));
        }
    }

    fn learn_value(&mut self, key: &str, value: &Value) {
        match value {
            Value::Object(fields) => fields.iter().for_each(|(key, value)| self.learn_value(key, value)),
            Value::Array(items) => items.iter().for_each(|item| self.learn_value(key, item)),
            Value::String(text) if !OPEN_KEYS.contains(&key) => {
                self.learn_text(text, SECRET_KEY.is_match(key.as_bytes()));
            }
            _ => {}
        }
    }

    pub fn redact(&self, text: &str) -> String {
        // All are looked for in the original, so that removing one cannot hide another.
        let mut is_secret = vec![false; text.len()];
        for place in self.known_places(text).into_iter().chain(shaped_places(text)) {
            is_secret[place].fill(true);
        }
        let (mut redacted, mut was_secret) = (String::new(), false);
        for (at, character) in text.char_indices() {
            let is_secret = is_secret[at..at + character.len_utf8()].contains(&true);
            match (is_secret, was_secret) {
                (false, _) => redacted.push(character),
                (true, false) => redacted.push_str(REMOVED),
                (true, true) => {}
            }
            was_secret = is_secret;
        }
        redacted
    }

    fn known_places(&self, text: &str) -> Vec<Range<usize>> {
        let mut pieces: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for (at, piece) in text.as_bytes().windows(PIECE).enumerate() {
            pieces.entry(piece).or_default().push(at);
        }
        let mut places = Vec::new();
        for secret in self.known.iter().map(Secret::expose) {
            if secret.len() < PIECE {
                places.extend(text.match_indices(secret).map(|(at, _)| at..at + secret.len()));
            }
            let starts = secret.as_bytes().windows(PIECE).filter_map(|piece| pieces.remove(piece)).flatten();
            places.extend(starts.map(|at| at..at + PIECE));
        }
        places
    }
}

/// Whether any part of the text is shaped like a secret.
pub(crate) fn looks_secret(text: &str) -> bool {
    shaped_places(text).next().is_some()
}

fn shaped_places(text: &str) -> impl Iterator<Item = Range<usize>> {
    let text = text.as_bytes();
    let shaped = SHAPES.iter().flat_map(move |shape| shape.captures_iter(text));
    let runs = LONG_RUN.find_iter(text).filter(|run| looks_random(run.as_bytes()));
    shaped.filter_map(|found| found.get(1).or(found.get(0))).chain(runs).map(|found| found.range())
}

/// Tells base64 and hex from paths, UUIDs and names in camel case.
fn looks_random(run: &[u8]) -> bool {
    let has_digit = |part: &[u8]| part.iter().any(u8::is_ascii_digit);
    let capitals = run.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_mixed = capitals > 0 && run.iter().any(u8::is_ascii_lowercase);
    let is_unbroken =
        |part: &[u8]| part.len() >= 20 && (has_digit(part) || part.iter().all(u8::is_ascii_hexdigit));
    run.split(|byte| !byte.is_ascii_alphanumeric()).any(is_unbroken)
        || is_mixed && (has_digit(run) || capitals * 5 > run.len())
}
