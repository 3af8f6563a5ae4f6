//! Table cells as kubectl prints them.

use std::borrow::Cow;

use keelyard_model::text;
use serde_json::Value;
use serde_json::value::RawValue;

/// One line, with nothing in it that a terminal would obey.
pub fn print(cell: &RawValue) -> Cow<'_, str> {
    let is_plain = |text: &&str| text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'\\');
    if let Some(plain) = cell.get().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(is_plain)
    {
        return plain.into();
    }
    // The commonest cell of all, as Go escapes it.
    if cell.get() == r#""\u003cnone\u003e""# {
        return "<none>".into();
    }
    let cell: Value = serde_json::from_str(cell.get()).unwrap_or_default();
    let whole = if cell.is_null() { String::new() } else { go_format(&cell) };
    let shown = match whole.split_once(['\n', '\r', '\u{C}']) {
        Some((first_line, _)) => format!("{first_line}..."),
        None => whole,
    };
    text::one_line(&shown.replace('\u{1B}', "^[")).into()
}

/// As Go's `%v` does.
fn go_format(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::String(text) => text.clone(),
        Value::Number(number) => match number.as_f64() {
            Some(float) if !number.is_i64() => go_float(float),
            _ => number.to_string(),
        },
        Value::Array(items) => format!("[{}]", items.iter().map(go_format).collect::<Vec<_>>().join(" ")),
        Value::Object(fields) => {
            let mut pairs: Vec<_> =
                fields.iter().map(|(key, value)| format!("{key}:{}", go_format(value))).collect();
            pairs.sort();
            format!("map[{}]", pairs.join(" "))
        }
    }
}

fn go_float(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ => number.to_string(),
    }
}
