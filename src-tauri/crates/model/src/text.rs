//! Text as people save it, and text that is safe to show.

use crate::{Error, Result};

/// Decodes UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Bytes that are none of these
/// are read as Latin-1, which is right for the accents that old editors leave in comments.
/// Line ends become `\n`. `what` names the input in errors, as in "The spec".
pub fn decode(bytes: &[u8], what: &str) -> Result<String> {
    let wide = match bytes {
        [0xFF, 0xFE, 0, 0, ..] => Some((4, false)),
        [0, 0, 0xFE, 0xFF, ..] => Some((4, true)),
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, _, 0, ..] => Some((2, false)),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, 0, ..] => Some((2, true)),
        _ => None,
    };
    let text = match wide {
        Some((width, big_endian)) => decode_wide(bytes, width, big_endian).ok_or_else(|| {
            Error::invalid(
                format!("{what} starts as UTF-{} text but is cut short or damaged.", width * 8),
                "Save it again as UTF-8.",
            )
        })?,
        None => match std::str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => {
                bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).iter().map(|&b| char::from(b)).collect()
            }
        },
    };
    if text.contains('\0') {
        return Err(Error::invalid(
            format!("{what} is binary data, not text."),
            "Choose a YAML or JSON file.",
        ));
    }
    Ok(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn decode_wide(bytes: &[u8], width: usize, big_endian: bool) -> Option<String> {
    if !bytes.len().is_multiple_of(width) {
        return None;
    }
    let push = |unit: u32, byte: &u8| unit << 8 | u32::from(*byte);
    let units = bytes
        .chunks_exact(width)
        .map(|unit| if big_endian { unit.iter().fold(0, push) } else { unit.iter().rev().fold(0, push) });
    if width == 4 {
        units.map(char::from_u32).collect()
    } else {
        char::decode_utf16(units.map(|unit| unit as u16)).map(Result::ok).collect()
    }
}

/// Whether a character could move a terminal's cursor or reorder the text around it.
pub fn is_disruptive(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Foreign text as one line that a terminal or a log shows as it is.
pub fn one_line(text: &str) -> String {
    let safe = |c: char| if is_disruptive(c) { if c.is_whitespace() { ' ' } else { '\u{FFFD}' } } else { c };
    text.chars().map(safe).collect()
}

/// "1 node", "2 nodes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// One word for the user's shell: sh, or PowerShell on Windows.
pub fn shell_quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=".contains(c);
    if cfg!(windows) {
        // PowerShell also takes typographic quotes as quotes.
        let doubled = |c: char| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 });
        format!("'{}'", word.chars().flat_map(doubled).collect::<String>())
    } else if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Ends a message with what a foreign program said, which may hold anything, even a secret.
pub const QUOTE_LEAD: &str = " It said: ";

/// The part of a message that may be stored or logged in the clear.
pub fn without_quote(message: &str) -> &str {
    message.split_once(QUOTE_LEAD).map_or(message, |(own, _)| own)
}
