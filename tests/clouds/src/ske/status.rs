//! A cluster as the API shows it.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::cluster::{Activity, Cluster, Phase};

/// The codes of `status.error`. Any other goes into `status.errors`.
const RUNTIME_ERRORS: [(&str, &str); 9] = [
    ("SKE_UNSPECIFIED", "Something went wrong."),
    ("SKE_TMP_AUTH_ERROR", "The service could not sign in for the moment."),
    ("SKE_QUOTA_EXCEEDED", "The project's quotas do not suffice for this cluster."),
    ("SKE_RATE_LIMITS", "Provisioning met a rate limit, and will go on."),
    ("SKE_INFRA_ERROR", "The infrastructure reported an error."),
    ("SKE_REMAINING_RESOURCES", "Resources in the cluster prevent its deletion."),
    ("SKE_CONFIGURATION_PROBLEM", "The configuration has an error."),
    ("SKE_UNREADY_NODES", "Some nodes are not ready."),
    ("SKE_API_SERVER_ERROR", "The API server is not ready."),
];

pub(super) fn time(at: Timestamp) -> Value {
    json!(format!("{at:.0}"))
}

impl Cluster {
    pub fn to_json(&self, now: Duration) -> Value {
        let (state, error) = self.state(now);
        let mut status = json!({
            "aggregated": state,
            "hibernated": self.is_hibernated,
            "creationTime": time(self.created),
            "credentialsRotation": self.rotation_json(),
            "egressAddressRanges": [format!("192.0.2.{}/32", self.serial % 254 + 1)],
            "podAddressRanges": ["100.64.0.0/14"],
        });
        if let Some(code) = error {
            match RUNTIME_ERRORS.iter().find(|(known, _)| *known == code) {
                Some((_, message)) => {
                    status["error"] = json!({"code": code, "message": message, "details": ""})
                }
                None => status["errors"] = json!([{"code": code, "message": cluster_error(code)}]),
            }
        }
        let mut cluster = self.settings.clone();
        (cluster["name"], cluster["status"]) = (json!(self.name), status);
        cluster
    }

    fn state(&self, now: Duration) -> (&'static str, Option<&str>) {
        let Some(change) = self.change else {
            return match self.trouble() {
                _ if self.is_hibernated => ("STATE_HIBERNATED", None),
                Some(code) => ("STATE_UNHEALTHY", Some(code)),
                None => ("STATE_HEALTHY", None),
            };
        };
        let middle_third = change.takes / 3..change.takes / 3 * 2;
        match change.activity {
            Activity::Creating if !self.is_held && middle_third.contains(&(now - change.began)) => {
                ("STATE_UNHEALTHY", Some("SKE_API_SERVER_ERROR"))
            }
            Activity::Creating => ("STATE_CREATING", None),
            Activity::Reconciling => ("STATE_RECONCILING", None),
            Activity::Hibernating => ("STATE_HIBERNATING", None),
            Activity::Waking => ("STATE_WAKINGUP", None),
            Activity::Deleting => ("STATE_DELETING", None),
        }
    }

    fn rotation_json(&self) -> Value {
        let mut rotation = json!({"phase": match self.rotation.phase {
            Phase::Never => "NEVER",
            Phase::Preparing => "PREPARING",
            Phase::Prepared => "PREPARED",
            Phase::Completing => "COMPLETING",
            Phase::Completed => "COMPLETED",
        }});
        for (field, at) in
            [("lastInitiationTime", self.rotation.started), ("lastCompletionTime", self.rotation.completed)]
        {
            if let Some(at) = at {
                rotation[field] = time(at);
            }
        }
        rotation
    }
}

fn cluster_error(code: &str) -> &'static str {
    match code {
        "SKE_NODE_NO_VALID_HOST_FOUND" => "No valid host was found for a node.",
        _ => "The cluster has a problem.",
    }
}
