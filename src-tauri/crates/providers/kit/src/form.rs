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

pub fn required(field: Field) -> Field {
    Field { required: true, ..field }
}

pub fn text(placeholder: &str) -> Control {
    Control::Text { placeholder: Some(placeholder.into()) }
}

pub fn list(placeholder: &str) -> Control {
    Control::List { placeholder: Some(placeholder.into()) }
}

pub fn lines(placeholder: &str) -> Control {
    Control::Lines { placeholder: Some(placeholder.into()) }
}

/// Read by `settings::allowed_ranges`.
pub fn allowed_ranges(help: &str) -> Field {
    field(
        "settings.allowedRanges",
        "Allowed addresses",
        help,
        Value::Null,
        list("203.0.113.7, 198.51.100.0/24"),
    )
}

/// Read by `settings::public_ports`.
pub fn public_ports() -> Field {
    let help = "TCP ports on the machines that anyone can reach.";
    field("settings.publicPorts", "Public ports", help, Value::Null, list("80, 443"))
}

/// A load balancer, or else one address, under the cloud's own `value` and `label` for that.
pub fn api_access(value: &str, label: &str) -> Field {
    let choices = vec![
        choice("load-balancer", "Load balancer", Some("Control-plane machines can be added and replaced")),
        choice(value, label, Some("Cheaper, but for one control-plane machine, which cannot be replaced")),
    ];
    let help = "This choice cannot be changed later.";
    field("settings.apiAccess", "API access", help, "load-balancer", Control::Choice { choices })
}

pub fn user_data() -> Field {
    let help = "A #cloud-config or a #! script for the first boot. Put no secret here: any pod can read it.";
    field("settings.userData", "User data", help, Value::Null, lines("#cloud-config"))
}
