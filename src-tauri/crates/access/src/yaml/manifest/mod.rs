//! A Kubernetes object as YAML for people to edit. What is written reads back as the same JSON.

mod read;
mod write;

pub use read::{MAX_MANIFEST_BYTES, read_manifest};
use serde_json::Number;
pub use write::write_manifest;

/// The number that kubectl takes an unquoted word for: `0644` is octal, and `1_000` and `1e3` count.
fn number(word: &str) -> Option<Number> {
    if !word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let word = word.replace('_', "");
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(&word);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let whole = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+')).map(i128::from);
    let whole = whole.and_then(|whole| Number::from_i128(if word.starts_with('-') { -whole } else { whole }));
    whole.or_else(|| Number::from_f64(word.parse().ok()?))
}
