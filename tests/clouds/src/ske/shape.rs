//! The fields of request bodies, with their types and bounds.

use serde_json::Value;

use super::error::{Refusal, Result, ensure};
use Shape::{Flag, List, Number, Object, OneOf, Text, Texts, Unread};

/// Stands for what the service has learnt since a client was written. Any object may have it.
pub(super) const FUTURE_FIELD: &str = "futureSetting";

pub(super) enum Shape {
    Text,
    Flag,
    Number(i64, i64),
    OneOf(&'static [&'static str]),
    List(&'static Shape, usize, usize),
    /// A map of strings.
    Texts,
    /// A name that ends in `!` is required.
    Object(&'static [(&'static str, Shape)]),
    Unread,
}

const ANY: usize = usize::MAX;
const NAMES: Shape = List(&Text, 0, ANY);
const SWITCH: Shape = Object(&[("enabled!", Flag)]);

const TAINT: Shape = Object(&[
    ("key!", Text),
    ("value", Text),
    ("effect!", OneOf(&["NoSchedule", "PreferNoSchedule", "NoExecute"])),
]);

const POOL: Shape = Object(&[
    ("name!", Text),
    ("availabilityZones!", List(&Text, 1, ANY)),
    ("machine!", Object(&[("type!", Text), ("image!", Object(&[("name!", Text), ("version!", Text)]))])),
    ("minimum!", Number(0, 1000)),
    ("maximum!", Number(1, 1000)),
    ("volume!", Object(&[("size!", Number(20, 10240)), ("type", Text)])),
    ("maxSurge", Number(0, i32::MAX as i64)),
    ("maxUnavailable", Number(0, i32::MAX as i64)),
    ("allowSystemComponents", Flag),
    ("cri", Object(&[("name", OneOf(&["containerd"]))])),
    ("kubernetes", Object(&[("version", Text)])),
    ("labels", Texts),
    ("taints", List(&TAINT, 0, ANY)),
]);

const EXTENSIONS: Shape = Object(&[
    ("acl", Object(&[("enabled!", Flag), ("allowedCidrs!", List(&Text, 0, 10))])),
    ("applicationLoadBalancer", SWITCH),
    ("dns", Object(&[("enabled!", Flag), ("gatewayApi", Flag), ("zones", NAMES)])),
    ("observability", Object(&[("enabled!", Flag), ("instanceId!", Text)])),
]);

const MAINTENANCE: Shape = Object(&[
    ("autoUpdate", Object(&[("kubernetesVersion", Flag), ("machineImageVersion", Flag)])),
    ("timeWindow", Object(&[("start!", Text), ("end!", Text)])),
]);

const NETWORK: Shape = Object(&[
    ("id", Text),
    ("cni", Object(&[("calico", Object(&[]))])),
    ("controlPlane", Object(&[("accessScope", OneOf(&["PUBLIC", "SNA"]))])),
]);

const SCHEDULE: Shape = Object(&[("start!", Text), ("end!", Text), ("timezone", Text)]);

pub(super) const CLUSTER: Shape = Object(&[
    ("kubernetes!", Object(&[("version!", Text)])),
    ("nodepools!", List(&POOL, 1, 50)),
    ("labels", Texts),
    ("access", Object(&[("idp", Object(&[("enabled!", Flag), ("type!", Text)]))])),
    ("audit", SWITCH),
    ("extensions", EXTENSIONS),
    ("hibernation", Object(&[("schedules!", List(&SCHEDULE, 0, ANY))])),
    ("maintenance", MAINTENANCE),
    ("network", NETWORK),
    ("status", Unread),
]);

pub(super) const KUBECONFIG: Shape = Object(&[("expirationSeconds", Text)]);

impl Shape {
    pub fn check(&self, value: &Value, at: &str) -> Result<()> {
        let must = |holds, what: &str| ensure(holds, at, &format!("must be {what}"));
        match self {
            Unread => Ok(()),
            Text => must(value.is_string(), "a string"),
            Flag => must(value.is_boolean(), "true or false"),
            Number(least, most) => must(
                value.as_i64().is_some_and(|number| (*least..=*most).contains(&number)),
                &format!("a whole number from {least} to {most}"),
            ),
            OneOf(words) => {
                must(words.iter().any(|word| value == word), &format!("one of {}", words.join(", ")))
            }
            Texts => must(
                value.as_object().is_some_and(|map| map.values().all(Value::is_string)),
                "a map of strings",
            ),
            List(shape, least, most) => {
                let Some(items) = value.as_array() else { return must(false, "a list") };
                ensure(items.len() >= *least, at, &format!("needs at least {least} item"))?;
                ensure(items.len() <= *most, at, &format!("may have at most {most} items"))?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, item)| shape.check(item, &format!("{at}[{index}]")))
            }
            Object(fields) => {
                let Some(given) = value.as_object() else { return must(false, "an object") };
                let is_known = |key: &str| fields.iter().any(|(name, _)| name.trim_end_matches('!') == key);
                if let Some(key) = given.keys().find(|key| *key != FUTURE_FIELD && !is_known(key)) {
                    return Err(Refusal::invalid(format!("{at}: unknown field \"{key}\"")));
                }
                fields.iter().try_for_each(|(marked, shape)| {
                    let name = marked.trim_end_matches('!');
                    match given.get(name) {
                        Some(value) => shape.check(value, &format!("{at}.{name}")),
                        None => ensure(name == *marked, &format!("{at}.{name}"), "is required"),
                    }
                })
            }
        }
    }
}
