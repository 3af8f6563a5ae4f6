//! Makes foreign text fit to show in an error.

use keelyard_model::text::one_line;

pub(crate) const MASK: &str = "••••••";

/// Masking anything shorter would garble the message.
const SHORTEST_SECRET: usize = 4;

/// A name from a kubeconfig or a cluster, in quotes.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", shorten(&one_line(name), 120))
}

pub(crate) fn without(text: &str, secrets: &[impl AsRef<str>]) -> String {
    let secrets = secrets.iter().map(AsRef::as_ref).filter(|secret| secret.len() >= SHORTEST_SECRET);
    secrets.fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
}

/// One short line, with neither `secrets` nor anything that looks like a token or a key.
pub(crate) fn gist(text: &str, secrets: &[impl AsRef<str>]) -> String {
    let known = without(text, secrets);
    let before_keys = known.split("-----BEGIN").next().unwrap_or_default();
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && !"+/_-".contains(c);
    let masked: String = before_keys
        .split_inclusive(is_separator)
        .map(|piece| {
            let word = piece.trim_end_matches(is_separator);
            if looks_random(word) { piece.replacen(word, MASK, 1) } else { piece.to_owned() }
        })
        .collect();
    let words: Vec<_> = masked.split_whitespace().collect();
    shorten(&one_line(words.join(" ").trim_end_matches('.')), 400)
}

fn looks_random(word: &str) -> bool {
    let has = |class: fn(&u8) -> bool| word.as_bytes().iter().any(class);
    let mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && has(u8::is_ascii_digit);
    let hexadecimal = word.bytes().all(|byte| byte.is_ascii_hexdigit());
    word.starts_with("eyJ") || (word.len() >= 32 && (hexadecimal || (mixed && word.matches('/').count() < 3)))
}

fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
