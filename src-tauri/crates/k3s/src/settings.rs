//! The settings that every k3s cluster has, and the wizard's page for them.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::time::Duration;

use keelyard_model::{Choice, ClusterSpec, Control, Error, Field, FormPage, Result, text};
use serde_json::Value;

use crate::address::ApiAddress;
use crate::version::{DEFAULT_CHANNEL, Version};

pub const KEYS: [&str; 3] = ["apiAddress", "mirror", "drainSeconds"];
pub const API_ADDRESS: &str = "settings.apiAddress";
const MIRROR_VARIABLE: &str = "KEELYARD_K3S_MIRROR";
const DRAIN_SECONDS: RangeInclusive<u32> = 1..=3600;
const DEFAULT_DRAIN_SECONDS: u32 = 300;

/// `None` if it is missing or empty. `expected` completes "Write …".
fn read<T>(
    spec: &ClusterSpec,
    key: &str,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>> {
    let parsed = match spec.settings.get(key) {
        None | Some(Value::Null) => return Ok(None),
        Some(Value::String(written)) if written.trim().is_empty() => return Ok(None),
        Some(Value::String(written)) => parse(written.trim()),
        Some(Value::Number(written)) => parse(&written.to_string()),
        Some(_) => None,
    };
    // The value is not quoted: a mirror's address may hold a password.
    let fault = Error::invalid(format!("The setting {key} cannot be used."), format!("Write {expected}."));
    parsed.map(Some).ok_or_else(|| fault.at(format!("settings.{key}")))
}

pub fn api_address(spec: &ClusterSpec) -> Result<Option<ApiAddress>> {
    read(spec, "apiAddress", "a host name or IP address, with a port if it is not 6443", ApiAddress::parse)
}

/// The spec's, or else this computer's.
pub fn mirror(spec: &ClusterSpec) -> Result<Option<String>> {
    let expected = "an http or https address with no password or query";
    if let Some(mirror) = read(spec, "mirror", expected, plain_url)? {
        return Ok(Some(mirror));
    }
    let written = std::env::var(MIRROR_VARIABLE).ok().filter(|written| !written.trim().is_empty());
    let fault =
        || Error::invalid(format!("{MIRROR_VARIABLE} cannot be used."), format!("Set it to {expected}."));
    written.map(|written| plain_url(written.trim()).ok_or_else(fault)).transpose()
}

fn plain_url(written: &str) -> Option<String> {
    let url = reqwest::Url::parse(written).ok()?;
    let is_plain = url.username().is_empty() && url.password().or(url.query()).or(url.fragment()).is_none();
    (is_plain && matches!(url.scheme(), "http" | "https")).then(|| url.as_str().trim_end_matches('/').into())
}

pub fn drain_limit(spec: &ClusterSpec) -> Result<Duration> {
    let expected = format!("a whole number from {} to {}", DRAIN_SECONDS.start(), DRAIN_SECONDS.end());
    let parse = |written: &str| written.parse().ok().filter(|seconds| DRAIN_SECONDS.contains(seconds));
    let seconds = read(spec, "drainSeconds", &expected, parse)?.unwrap_or(DEFAULT_DRAIN_SECONDS);
    Ok(Duration::from_secs(seconds.into()))
}

/// Without channels, the version is typed.
pub fn page(draft: &ClusterSpec, channels: Vec<(String, Version)>, asks_address: bool) -> FormPage {
    let typed = |placeholder: &str| Control::Text { placeholder: Some(placeholder.into()) };
    let field = |key: &str, label: &str, help: &str, default: Value, control| Field {
        key: key.into(),
        label: label.into(),
        help: Some(help.into()),
        required: false,
        default,
        control,
    };
    let versions = if channels.is_empty() { typed("v1.34.3+k3s1") } else { version_choices(draft, channels) };
    let help = "A channel is looked up once. The cluster stays on that release until you change this.";
    let mut fields = vec![field("version", "k3s version", help, DEFAULT_CHANNEL.into(), versions)];
    if asks_address {
        let help = "A DNS name or balancer that leads to the control-plane machines. Needed for more than one of \
                    them, and it cannot be changed later.";
        fields.push(field(API_ADDRESS, "API address", help, Value::Null, typed("k8s.example.com")));
    }
    let help = "Where to get k3s, in place of update.k3s.io and GitHub.";
    fields.push(field(
        "settings.mirror",
        "Mirror",
        help,
        Value::Null,
        typed("https://mirror.example.com/k3s"),
    ));
    let (min, max) = ((*DRAIN_SECONDS.start()).into(), (*DRAIN_SECONDS.end()).into());
    fields.push(field(
        "settings.drainSeconds",
        "Drain limit",
        "How many seconds pods get to leave a node that is removed or rebooted.",
        DEFAULT_DRAIN_SECONDS.into(),
        Control::Number { min, max, placeholder: None },
    ));
    FormPage { title: "Kubernetes".into(), fields }
}

fn version_choices(draft: &ClusterSpec, mut channels: Vec<(String, Version)>) -> Control {
    channels.sort_by_key(|(name, version)| (name != DEFAULT_CHANNEL, name != "latest", Reverse(*version)));
    let choice =
        |value: String, detail: String| Choice { label: text::one_line(&value), value, detail: Some(detail) };
    let mut choices: Vec<_> =
        channels.iter().map(|(name, version)| choice(name.clone(), format!("Now {version}"))).collect();
    // An exact release is how a cluster gets a newer patch of the channel that it is on.
    let exact = channels.iter().map(|(_, version)| version.to_string());
    for version in exact.chain(draft.version.clone().filter(|version| !version.is_empty())) {
        if choices.iter().all(|choice| choice.value != version) {
            choices.push(choice(version, "Exactly this".into()));
        }
    }
    Control::Choice { choices }
}
