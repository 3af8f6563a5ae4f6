//! Short ways to describe the wizard's fields.

use keelyard_model::{Choice, Control, Field, text};
use serde_json::Value;

pub fn field(key: &str, label: &str, help: &str, default: impl Into<Value>, control: Control) -> Field {
    Field {
        key: key.into(),
        label: label.into(),
        help: Some(help.into()),
        required: false,
        default: default.into(),
        control,
    }
}

pub fn choice(value: &str, label: &str, detail: Option<&str>) -> Choice {
    Choice { value: value.into(), label: text::one_line(label), detail: detail.map(text::one_line) }
}
