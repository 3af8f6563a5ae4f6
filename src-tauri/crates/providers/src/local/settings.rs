//! What a local cluster's spec may say, and the wizard's page for it.

use std::ops::RangeInclusive;

use keelyard_model::{ClusterSpec, Control, Error, Field, FormPage, Result, text};
use serde_json::Value;

pub const PORT_FIELD: &str = "settings.port";
const PORTS: RangeInclusive<u16> = 1024..=65535;

pub fn page() -> FormPage {
    let port = Field {
        key: PORT_FIELD.into(),
        label: "API port".into(),
        help: Some(
            "The API server listens on 127.0.0.1 at this port. Leave it empty to get a free one.".into(),
        ),
        required: false,
        default: Value::Null,
        control: Control::Number {
            min: (*PORTS.start()).into(),
            max: (*PORTS.end()).into(),
            placeholder: Some("Automatic".into()),
        },
    };
    FormPage { title: "Access".into(), fields: vec![port] }
}

/// The API port that the spec asks for, if any.
pub fn port(spec: &ClusterSpec) -> Result<Option<u16>> {
    let written = match spec.settings.get("port") {
        None | Some(Value::Null) => return Ok(None),
        Some(Value::String(text)) if text.trim().is_empty() => return Ok(None),
        Some(Value::String(text)) => text.trim().to_owned(),
        Some(other) => other.to_string(),
    };
    written.parse().ok().filter(|port| PORTS.contains(port)).map(Some).ok_or_else(|| {
        let message =
            format!("The API port must be a whole number from {} to {}.", PORTS.start(), PORTS.end());
        Error::invalid(message, "Correct it, or leave it out to get a free port.").at(PORT_FIELD)
    })
}

pub fn faults(spec: &ClusterSpec) -> Vec<Error> {
    let mut faults = Vec::from_iter(port(spec).err());
    let foreign = [
        ("account", spec.account.is_some()),
        ("location", spec.location.is_some()),
        ("pools", !spec.pools.is_empty()),
    ];
    for (key, is_given) in foreign {
        if is_given {
            let message = format!("A local cluster has no {key}: it runs on this computer.");
            faults.push(Error::invalid(message, format!("Remove {key} from the spec.")).at(key));
        }
    }
    for key in spec.settings.keys().filter(|key| *key != "port").map(|key| text::one_line(key)) {
        let message = format!("A local cluster has no setting \"{key}\".");
        faults.push(Error::invalid(message, "Its only setting is port.").at(format!("settings.{key}")));
    }
    faults
}

/// `1.34`, `v1.34` and `1.34.3` all match `v1.34.3`.
pub fn version_fault(wanted: &str, available: &str) -> Option<Error> {
    let [asked, have] = [wanted, available].map(|version| version.trim().trim_start_matches(['v', 'V']));
    let rest = have.strip_prefix(asked);
    if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-', '+'])) {
        return None;
    }
    let message = format!(
        "The spec asks for Kubernetes {}, but the programs for local clusters are {available}.",
        text::one_line(wanted)
    );
    let action = "Leave the version out, or set KEELYARD_TOOLS to a folder with programs of that version.";
    Some(Error::invalid(message, action).at("version"))
}
