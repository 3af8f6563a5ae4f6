//! The spec's JSON Schema, made from the providers' own fields. It checks keys and kinds of value; whether
//! a value can be used is for `plan` to say.

use keelyard_model::{Control, Field, ProviderInfo, Result, SPEC_VERSION};
use serde_json::{Map, Value, json};

/// YAML reads `1.34` and `true` as other things than text, and Keelyard takes them as written.
const WORD: [&str; 4] = ["string", "number", "boolean", "null"];

/// Needs no data folder, and asks no server.
pub async fn spec_schema() -> Result<Value> {
    let (mut ids, mut cases) = (Vec::new(), Vec::new());
    for provider in keelyard_providers::all() {
        let info = provider.info();
        cases.push(case(&info, &provider.spec_fields().await?));
        ids.push(info.id);
    }
    Ok(json!({
        // The newest draft that editors commonly follow in full.
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Keelyard cluster spec",
        "description": "A cluster, as `keelyard plan` and `keelyard apply` read it.",
        "type": "object",
        "required": ["name", "provider"],
        "additionalProperties": false,
        "properties": {
            "specVersion": {
                "description": "The format's version, 1 if left out.",
                "type": ["integer", "null"], "minimum": 1, "maximum": SPEC_VERSION,
            },
            "name": {
                "description": "Up to 40 lower-case letters, digits and inner hyphens. `apply` finds the cluster by it.",
                "type": ["string", "integer"], "pattern": "^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$",
            },
            "provider": {"description": "Where the cluster is created.", "enum": ids},
            "account": word("The name of an account in Keelyard, where the provider needs one."),
            "location": word("The provider's location or zone, where it has any."),
            "version": word("The Kubernetes version."),
            "labels": labels("Labels for the cluster in Keelyard."),
            "pools": {"description": "Groups of machines that are alike.", "type": ["array", "null"], "items": pool()},
            "settings": {"description": "What only this provider understands.", "type": ["object", "null"]},
        },
        "allOf": cases,
    }))
}

fn pool() -> Value {
    let count = |about: &str| json!({"description": about, "type": ["integer", "null"], "minimum": 0});
    let list =
        |about: &str| json!({"description": about, "type": ["array", "null"], "items": {"type": WORD}});
    json!({
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "name": word("Unique in the cluster."),
            "role": {
                "description": "`server` and `controlplane` also mean `control-plane`, and `agent` means `worker`.",
                "enum": ["control-plane", "worker", "server", "controlplane", "agent", null], "default": "worker",
            },
            "hosts": list("Machines that you already have, each as host, user@host or user@host:port."),
            "count": count("How many machines it has."),
            "min": count("The least that `count` may be."),
            "max": count("The most that `count` may be."),
            "machineType": word("One of those that `keelyard choices` lists."),
            "labels": labels("Put on the pool's nodes."),
            "taints": list("Put on the pool's nodes, each as key=value:NoSchedule."),
            "settings": {"description": "What only this provider understands.", "type": ["object", "null"]},
        },
    })
}

fn word(about: &str) -> Value {
    json!({"description": about, "type": WORD})
}

fn labels(about: &str) -> Value {
    json!({"description": about, "type": ["object", "null"], "additionalProperties": {"type": WORD}})
}

/// What holds where the spec names this provider.
fn case(info: &ProviderInfo, fields: &[Field]) -> Value {
    let of_pools = fields.iter().find_map(|field| match &field.control {
        Control::MachinePools { fields, .. } => Some(fields.as_slice()),
        _ => None,
    });
    let pool = json!({"properties": {"settings": settings(of_pools.unwrap_or_default())}});
    json!({
        "if": {"required": ["provider"], "properties": {"provider": {"const": info.id}}},
        "then": {
            "title": info.title,
            "properties": {"settings": settings(fields), "pools": {"items": pool}},
        },
    })
}

fn settings(fields: &[Field]) -> Value {
    let entry = |field: &Field| Some((field.key.strip_prefix("settings.")?.to_owned(), setting(field)));
    let properties: Map<_, _> = fields.iter().filter_map(entry).collect();
    // An empty key counts as absent, even an unknown one.
    json!({"properties": properties, "additionalProperties": {"type": "null"}})
}

fn setting(field: &Field) -> Value {
    let with = |more: &[&str]| json!({"type": ([more, &WORD].concat())});
    let mut schema = match &field.control {
        Control::Toggle => json!({"type": ["boolean", "string", "null"], "pattern": switch_pattern()}),
        Control::Number { .. } => json!({"type": ["number", "string", "null"], "pattern": "^[ 0-9.]*$"}),
        Control::List { .. } => with(&["array"]),
        // Lines of `key=value` may also be a list or a mapping.
        Control::Lines { .. } => with(&["array", "object"]),
        Control::Choice { choices } if !choices.is_empty() => {
            json!({"type": WORD, "examples": Vec::from_iter(choices.iter().map(|choice| &choice.value))})
        }
        _ => with(&[]),
    };
    let help = field.help.as_deref().map(|help| format!(" {help}")).unwrap_or_default();
    schema["description"] = format!("{}.{help}", field.label).into();
    // That of a required field is only the wizard's suggestion.
    if !field.required && !field.default.is_null() {
        schema["default"] = field.default.clone();
    }
    schema
}

/// JSON Schema's patterns have no flag for ignoring case.
fn switch_pattern() -> String {
    let any_case = |word: &str| -> String {
        word.chars().map(|letter| format!("[{letter}{}]", letter.to_ascii_uppercase())).collect()
    };
    format!("^({})?$", ["true", "false", "yes", "no", "on", "off"].map(any_case).join("|"))
}
