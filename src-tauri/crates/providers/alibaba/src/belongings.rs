//! What ACK lists as a cluster's resources, and which of them outlive it.

use keelyard_model::{Resource, text};
use serde::{Deserialize, Serialize};

/// The types of DeleteCluster's `delete_options` that stand for logs. Keelyard sends no others.
pub const LOG_OPTIONS: [&str; 2] = ["SLS_Data", "SLS_ControlPlane"];

const LOG_PROJECT: &str = "log project";
const PRIVATE_ZONE: &str = "private DNS zone";
const APPLICATION_BALANCER: &str = "application load balancer";
/// A part of ACK's name for the type, our noun, and whether it is billed. The first that fits counts.
const KINDS: [(&str, &str, bool); 13] = [
    ("sls", LOG_PROJECT, true),
    ("privatezone", PRIVATE_ZONE, true),
    ("pvtz", PRIVATE_ZONE, true),
    ("slb", "load balancer", true),
    ("alb", APPLICATION_BALANCER, true),
    ("nlb", "network load balancer", true),
    ("snat", "SNAT entry", false),
    ("nat", "NAT gateway", true),
    ("eip", "elastic IP", true),
    ("securitygroup", "security group", false),
    ("scaling", "scaling group", false),
    ("role", "RAM role", false),
    ("instance", "instance", true),
];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Belonging {
    pub resource_type: String,
    pub instance_id: String,
    /// 1 if ACK made it, 0 if the user supplied it.
    pub auto_create: Option<u8>,
    pub delete_behavior: DeleteBehavior,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DeleteBehavior {
    pub delete_by_default: Option<bool>,
    pub changeable: bool,
}

impl Belonging {
    pub fn resource(&self) -> Resource {
        let (kind, billed) = self.kind();
        let id = text::one_line(&self.instance_id);
        Resource { holds_data: kind == LOG_PROJECT, kind, name: id.clone(), id, billed }
    }

    /// Unless the deletion asks for something else.
    pub fn outlives_cluster(&self) -> bool {
        let is_kept_type = [APPLICATION_BALANCER, LOG_PROJECT, PRIVATE_ZONE].contains(&&*self.kind().0);
        self.delete_behavior
            .delete_by_default
            .map_or(is_kept_type || self.auto_create == Some(0), |goes| !goes)
    }

    /// When the deletion is sent with these `delete_options`.
    pub fn is_kept_despite(&self, options: &[&str]) -> bool {
        let own = self.log_options();
        self.outlives_cluster() && (own.is_empty() || own.iter().any(|option| !options.contains(option)))
    }

    /// A long type, such as `ALIYUN::SLS::Project`, does not say which logs it holds, so it takes both.
    pub fn log_options(&self) -> &'static [&'static str] {
        match self.plain_type() {
            _ if self.kind().0 != LOG_PROJECT => &[],
            plain if plain.ends_with("data") => &LOG_OPTIONS[..1],
            plain if plain.ends_with("controlplane") => &LOG_OPTIONS[1..],
            _ => &LOG_OPTIONS,
        }
    }

    pub fn is_log_that_may_go(&self) -> bool {
        self.kind().0 == LOG_PROJECT && self.auto_create == Some(1) && self.delete_behavior.changeable
    }

    /// While it exists, the VPC cannot be deleted.
    pub fn holds_network(&self) -> bool {
        let kind = self.kind().0;
        kind.ends_with("load balancer") || ["NAT gateway", "security group", "instance"].contains(&&*kind)
    }

    fn plain_type(&self) -> String {
        self.resource_type.to_lowercase().replace('_', "")
    }

    /// A type that we do not know may be billed.
    fn kind(&self) -> (String, bool) {
        let plain = self.plain_type();
        let known = KINDS.iter().find(|(part, ..)| plain.contains(part));
        known.map_or((text::one_line(&self.resource_type), true), |(_, kind, billed)| {
            ((*kind).into(), *billed)
        })
    }
}
