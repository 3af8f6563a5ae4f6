//! Table cells as kubectl prints them.

use keelyard_model::{Timestamp, text};
use serde_json::Value;

/// One line, with nothing in it that a terminal would obey.
pub fn print(cell: &Value) -> String {
    let whole = if cell.is_null() { String::new() } else { go_format(cell) };
    let shown = match whole.split_once(['\n', '\r', '\u{C}']) {
        Some((first_line, _)) => format!("{first_line}..."),
        None => whole,
    };
    text::one_line(&shown.replace('\u{1B}', "^["))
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

/// An age in kubectl's style: two units while the larger is small, then one.
pub fn age(created: Option<Timestamp>) -> String {
    const SECOND: (i64, &str) = (1, "s");
    const MINUTE: (i64, &str) = (60, "m");
    const HOUR: (i64, &str) = (3_600, "h");
    const DAY: (i64, &str) = (86_400, "d");
    const YEAR: (i64, &str) = (365 * DAY.0, "y");
    let Some(created) = created else { return "<unknown>".into() };
    let seconds = Timestamp::now().duration_since(created).as_secs().max(0);
    let styles = [
        (2 * MINUTE.0, SECOND, None),
        (10 * MINUTE.0, MINUTE, Some(SECOND)),
        (3 * HOUR.0, MINUTE, None),
        (8 * HOUR.0, HOUR, Some(MINUTE)),
        (2 * DAY.0, HOUR, None),
        (8 * DAY.0, DAY, Some(HOUR)),
        (2 * YEAR.0, DAY, None),
        (8 * YEAR.0, YEAR, Some(DAY)),
    ];
    let (_, (size, unit), finer) =
        styles.into_iter().find(|style| seconds < style.0).unwrap_or((0, YEAR, None));
    match finer.map(|(finer_size, finer_unit)| (seconds % size / finer_size, finer_unit)) {
        Some((rest @ 1.., finer_unit)) => format!("{}{unit}{rest}{finer_unit}", seconds / size),
        _ => format!("{}{unit}", seconds / size),
    }
}
