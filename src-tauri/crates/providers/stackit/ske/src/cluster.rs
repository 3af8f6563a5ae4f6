//! A cluster as SKE gives it. The whole document is kept, since a change must send all of it back.

use keelyard_model::{ClusterId, Labels, Timestamp, text};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::version::Version;

pub const OWNER_LABEL: &str = "keelyard/cluster";

#[derive(Clone, Serialize, Deserialize)]
pub struct Cluster {
    pub name: String,
    #[serde(default)]
    status: Value,
    /// What a PUT takes.
    #[serde(flatten)]
    pub body: Map<String, Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Creating,
    Healthy,
    Unhealthy,
    Reconciling,
    Hibernating,
    Hibernated,
    WakingUp,
    Deleting,
    Unknown,
}

/// Something that SKE reports as wrong.
pub struct Problem {
    pub code: String,
    pub text: String,
}

impl Cluster {
    fn part(&self, key: &str) -> &Value {
        self.body.get(key).unwrap_or(&Value::Null)
    }

    pub fn state(&self) -> State {
        match word(&self.status["aggregated"]) {
            "STATE_CREATING" => State::Creating,
            "STATE_HEALTHY" => State::Healthy,
            "STATE_UNHEALTHY" => State::Unhealthy,
            "STATE_RECONCILING" => State::Reconciling,
            "STATE_HIBERNATING" => State::Hibernating,
            "STATE_HIBERNATED" => State::Hibernated,
            "STATE_WAKINGUP" => State::WakingUp,
            "STATE_DELETING" => State::Deleting,
            _ => State::Unknown,
        }
    }

    pub fn state_word(&self) -> String {
        match word(&self.status["aggregated"]).trim_start_matches("STATE_") {
            "" => "in an unknown state".into(),
            "WAKINGUP" => "waking up".into(),
            own => text::one_line(own).to_lowercase(),
        }
    }

    /// Also on the way to sleep and back, and while SKE maintains it in its sleep.
    pub fn is_stopped(&self) -> bool {
        matches!(self.state(), State::Hibernating | State::Hibernated | State::WakingUp)
            || self.status["hibernated"] == true
    }

    pub fn problems(&self) -> Vec<Problem> {
        let read = |error: &Value| {
            let said = ["code", "message", "details"].map(|key| word(&error[key]).trim_end_matches('.'));
            let said: Vec<_> = said.into_iter().filter(|part| !part.is_empty()).collect();
            let text: String = text::one_line(&said.join(": ")).chars().take(400).collect();
            (!text.is_empty()).then(|| Problem { code: word(&error["code"]).into(), text })
        };
        let mut problems: Vec<_> = list(&self.status["errors"]).iter().filter_map(read).collect();
        let older = read(&self.status["error"]).filter(|old| problems.iter().all(|new| new.code != old.code));
        problems.extend(older);
        problems
    }

    /// Its state and problems, in full sentences.
    pub fn standing(&self) -> String {
        let problems = self.problems().into_iter().map(|problem| format!(" SKE reports {}.", problem.text));
        format!("The SKE cluster {} is {}.{}", self.name, self.state_word(), problems.collect::<String>())
    }

    pub fn created_at(&self) -> Option<Timestamp> {
        word(&self.status["creationTime"]).parse().ok()
    }

    pub fn identity(&self) -> Option<&str> {
        Some(word(&self.status["identity"])).filter(|identity| !identity.is_empty())
    }

    /// Unlike its name, this passes to no later cluster.
    pub fn found_id(&self) -> String {
        self.created_at()
            .map_or_else(|| self.name.clone(), |time| format!("{}@{}", self.name, time.as_second()))
    }

    pub fn labels(&self) -> Labels {
        labels(self.part("labels"))
    }

    pub fn made_as(&self) -> Option<ClusterId> {
        word(&self.part("labels")[OWNER_LABEL]).to_owned().try_into().ok()
    }

    pub fn version(&self) -> Option<Version> {
        Version::parse(word(&self.part("kubernetes")["version"]))
    }

    pub fn version_expires_at(&self) -> Option<Timestamp> {
        word(&self.status["expiration"]["kubernetes"]["expirationDate"]).parse().ok()
    }

    pub fn outgoing_ranges(&self) -> Vec<&str> {
        words(&self.status["egressAddressRanges"])
    }

    /// Who may reach the API. `None` is anyone.
    pub fn allowed_ranges(&self) -> Option<Vec<&str>> {
        let acl = &self.part("extensions")["acl"];
        (acl["enabled"] == true).then(|| words(&acl["allowedCidrs"]))
    }

    pub fn is_private(&self) -> bool {
        self.part("network")["controlPlane"]["accessScope"] == "SNA"
    }

    pub fn pools(&self) -> impl Iterator<Item = NodePool<'_>> {
        list(self.part("nodepools")).iter().map(NodePool)
    }

    pub fn pool(&self, name: &str) -> Option<NodePool<'_>> {
        self.pools().find(|pool| pool.name() == name)
    }

    pub fn zones(&self) -> Vec<&str> {
        let mut zones: Vec<_> = self.pools().flat_map(NodePool::zones).collect();
        zones.sort_unstable();
        zones.dedup();
        zones
    }
}

#[derive(Clone, Copy)]
pub struct NodePool<'a>(pub &'a Value);

impl<'a> NodePool<'a> {
    pub fn name(self) -> &'a str {
        word(&self.0["name"])
    }

    pub fn minimum(self) -> u32 {
        number(&self.0["minimum"])
    }

    pub fn maximum(self) -> u32 {
        number(&self.0["maximum"])
    }

    /// Such as "2 nodes" or "2 to 5 nodes".
    pub fn size(self) -> String {
        match (self.minimum(), self.maximum()) {
            (least, most) if least == most => text::count(least as usize, "node"),
            (least, most) => format!("{least} to {most} nodes"),
        }
    }

    pub fn machine_type(self) -> &'a str {
        word(&self.0["machine"]["type"])
    }

    pub fn image(self) -> &'a str {
        word(&self.0["machine"]["image"]["name"])
    }

    pub fn disk_gb(self) -> u32 {
        number(&self.0["volume"]["size"])
    }

    pub fn disk_type(self) -> &'a str {
        word(&self.0["volume"]["type"])
    }

    pub fn zones(self) -> Vec<&'a str> {
        words(&self.0["availabilityZones"])
    }

    pub fn runs_system_components(self) -> bool {
        self.0["allowSystemComponents"] != false
    }

    pub fn labels(self) -> Labels {
        labels(&self.0["labels"])
    }

    /// Each as kubectl writes it, and as SKE does.
    pub fn taints(self) -> impl Iterator<Item = (String, &'a Value)> {
        list(&self.0["taints"]).iter().map(|taint| {
            let [key, value, effect] = ["key", "value", "effect"].map(|part| word(&taint[part]));
            let equals = if value.is_empty() { "" } else { "=" };
            (format!("{key}{equals}{value}:{effect}"), taint)
        })
    }
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn number(value: &Value) -> u32 {
    value.as_u64().and_then(|number| number.try_into().ok()).unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn words(value: &Value) -> Vec<&str> {
    list(value).iter().filter_map(Value::as_str).collect()
}

fn labels(value: &Value) -> Labels {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), word(value).into())).collect()
}
