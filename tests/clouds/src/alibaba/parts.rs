//! What ACK and a cluster's add-ons make besides nodes.

use serde_json::{Value, json};

use super::cloud::Cloud;
use super::error::Result;
use super::input::{Call, texts};

#[derive(Clone, Copy)]
pub(super) struct PartKind {
    /// ACK's word.
    pub resource_type: &'static str,
    /// The word in `Simulator::resources`.
    pub word: &'static str,
    pub is_deleted_by_default: bool,
    /// Whether `delete_options` can name it.
    pub is_changeable: bool,
}

const KINDS: [PartKind; 8] = [
    kind("SecurityGroup", "security_group", true, false),
    kind("NatGateway", "nat_gateway", true, false),
    kind("EIP", "eip", true, false),
    kind("SLB", "slb", true, true),
    kind("ALB", "alb", false, true),
    kind("SLS_Data", "sls_project", false, true),
    kind("SLS_ControlPlane", "sls_project", false, true),
    kind("PrivateZone", "private_zone", false, true),
];

const fn kind(resource_type: &'static str, word: &'static str, deleted: bool, changeable: bool) -> PartKind {
    PartKind { resource_type, word, is_deleted_by_default: deleted, is_changeable: changeable }
}

impl PartKind {
    pub fn named(resource_type: &str) -> Option<Self> {
        KINDS.into_iter().find(|kind| kind.resource_type == resource_type)
    }
}

pub(super) struct Part {
    pub id: String,
    pub kind: PartKind,
    /// It may be gone.
    pub cluster: String,
    /// The VPC or vSwitch that cannot be deleted while this exists.
    pub network: Option<String>,
    is_addons: bool,
}

impl Part {
    pub fn render(&self) -> Value {
        let kind = self.kind;
        let behavior =
            json!({"delete_by_default": kind.is_deleted_by_default, "changeable": kind.is_changeable});
        let mut json = entry(&self.cluster, kind.resource_type, &self.id, true, behavior);
        json["creator_type"] = json!(if self.is_addons { "addon" } else { "system" });
        json
    }
}

fn entry(cluster: &str, resource_type: &str, id: &str, is_acks: bool, delete_behavior: Value) -> Value {
    json!({
        "cluster_id": cluster,
        "resource_type": resource_type,
        "instance_id": id,
        "state": "CREATE_COMPLETE",
        "auto_create": u8::from(is_acks),
        "delete_behavior": delete_behavior,
    })
}

impl Cloud {
    pub(super) fn add_part(&mut self, cluster: &str, resource_type: &str, is_addons: bool) -> String {
        let kind =
            PartKind::named(resource_type).unwrap_or_else(|| panic!("no resource type {resource_type}"));
        let order = &self.cluster_mut(cluster).order;
        let network = match resource_type {
            "SecurityGroup" => order["vpcid"].as_str(),
            "NatGateway" | "SLB" | "ALB" => order["vswitch_ids"][0].as_str(),
            _ => None,
        };
        let network = network.map(str::to_owned);
        let id = self.new_id(&format!("{}-", kind.word.replace('_', "-")), 12);
        self.parts.push(Part { id: id.clone(), kind, cluster: cluster.to_owned(), network, is_addons });
        id
    }

    pub(super) fn add_first_parts(&mut self, cluster: &str, order: &Value) {
        let (is_public, has_nat) = (order["endpoint_public_access"] == true, order["snat_entry"] == true);
        let wanted = [
            ("SecurityGroup", true),
            ("SLB", true),
            ("EIP", is_public),
            ("NatGateway", has_nat),
            ("EIP", has_nat),
        ];
        for (resource_type, _) in wanted.into_iter().filter(|(_, is_wanted)| *is_wanted) {
            self.add_part(cluster, resource_type, false);
        }
    }

    pub(super) fn vswitches_in_use(&self) -> Vec<&str> {
        let clusters = self.clusters.iter().filter(|it| it.gone_at.is_none()).map(|it| &it.order);
        let pools = self.pools.iter().map(|it| &it.order["scaling_group"]);
        clusters.chain(pools).flat_map(|it| texts(&it["vswitch_ids"])).collect()
    }

    pub(super) fn list_parts(&mut self, call: &Call) -> Result<Value> {
        let (cluster, with_addons) = (self.cluster(call.ids[0])?, call.flag("with_addon_resources")?);
        let vpc = cluster.order["vpcid"].as_str().map(|id| ("VPC", id));
        let vswitches = texts(&cluster.order["vswitch_ids"]).into_iter().map(|id| ("VSWITCH", id));
        let kept = json!({"delete_by_default": false, "changeable": false});
        let users = vpc
            .into_iter()
            .chain(vswitches)
            .map(|(kind, id)| entry(&cluster.id, kind, id, false, kept.clone()));
        let parts = self.parts.iter().filter(|it| it.cluster == cluster.id && (!it.is_addons || with_addons));
        Ok(users.chain(parts.map(Part::render)).collect())
    }
}
