//! How the grid proxy prints what it knows.

use serde_json::{Value, json};

use super::Snapshot;
use crate::threefold::chain::{self, Contract, ContractState, Farm, Node, Twin};

const FIRST_SEEN: u64 = 1_700_000_000;

impl Snapshot {
    fn farm_of(&self, node: &Node) -> Farm {
        self.farms.iter().find(|farm| farm.id == node.farm).cloned().unwrap_or_default()
    }

    pub(super) fn node_row(&self, node: &Node) -> Value {
        let (farm, report) = (self.farm_of(node), self.reports.get(&node.id).copied().unwrap_or_default());
        let (status, power) = match (node.standby, report.online) {
            (true, _) => ("standby", "Down"),
            (false, true) => ("up", "Up"),
            (false, false) => ("down", "Up"),
        };
        let features: &[&str] = match report.light {
            true => &["zmount", "volume", "zdb", "network-light", "zmachine-light", "mycelium"],
            false => &[
                "zmount",
                "volume",
                "zdb",
                "network",
                "zmachine",
                "ip",
                "ipv4",
                "wireguard",
                "yggdrasil",
                "mycelium",
            ],
        };
        let config = node.public_config.as_ref();
        let (ipv4, gw4) = config.map(|it| (it.ipv4.clone(), it.gw4.clone())).unwrap_or_default();
        let (ipv6, gw6) = config.and_then(|it| it.ipv6.clone()).unwrap_or_default();
        let domain = config.and_then(|it| it.domain.clone()).unwrap_or_default();
        let (used, is_dedicated) = (report.used, node.dedicated || farm.dedicated);
        json!({
            "id": format!("node-{}", node.id),
            "nodeId": node.id,
            "farmId": node.farm,
            "farmName": farm.name,
            "twinId": node.twin,
            "country": node.country,
            "city": node.city,
            "location": {"country": node.country, "city": node.city},
            "uptime": if status == "up" { 86_400 * node.id } else { 0 },
            "created": FIRST_SEEN,
            "total_resources": {"cru": node.cru, "sru": node.sru, "hru": node.hru, "mru": node.mru},
            "used_resources": {"cru": used.cores, "sru": used.ssd, "hru": 0, "mru": used.memory},
            "publicConfig": {"domain": domain, "gw4": gw4, "gw6": gw6, "ipv4": ipv4, "ipv6": ipv6},
            "status": status,
            "power": {"state": power, "target": power},
            "healthy": status == "up",
            "has_ipv6": report.has_ipv6,
            "certificationType": if node.certified { "Certified" } else { "Diy" },
            "dedicated": is_dedicated || node.rented_by.is_some(),
            "inDedicatedFarm": farm.dedicated,
            "rentable": is_dedicated && node.rented_by.is_none(),
            "rented": node.rented_by.is_some(),
            "rentedByTwinId": node.rented_by.unwrap_or_default(),
            "num_gpu": 0,
            "extraFee": if node.dedicated { 1000 } else { 0 },
            "farm_free_ips": farm.ips.iter().filter(|ip| ip.contract == 0).count(),
            "features": features,
        })
    }

    pub(super) fn contract_row(&self, contract: &Contract) -> Value {
        let node = self.nodes.iter().find(|node| node.id == contract.node);
        let farm = node.map(|node| self.farm_of(node)).unwrap_or_default();
        let state = match contract.state {
            ContractState::Created => "Created",
            ContractState::GracePeriod(_) => "GracePeriod",
            ContractState::Deleted(_) => "Deleted",
        };
        json!({
            "contract_id": contract.id,
            "twin_id": contract.twin,
            "state": state,
            "created_at": contract.created_at,
            "type": "node",
            "details": {
                "nodeId": contract.node,
                "deployment_data": String::from_utf8_lossy(&contract.data),
                "deployment_hash": String::from_utf8_lossy(&contract.hash),
                "number_of_public_ips": contract.public_ips,
                "farm_name": farm.name,
                "farm_id": farm.id,
            },
        })
    }
}

/// The proxy filters by them, but does not print them.
pub(super) fn without_hidden_columns(mut row: Value) -> Value {
    if let Some(fields) = row.as_object_mut() {
        fields.remove("has_ipv6");
    }
    row
}

pub(super) fn with_nested_capacity(node: Value) -> Value {
    let mut node = without_hidden_columns(node);
    for key in ["total_resources", "used_resources"] {
        node["capacity"][key] =
            node.as_object_mut().and_then(|fields| fields.remove(key)).unwrap_or_default();
    }
    node
}

pub(super) fn farm(farm: &Farm) -> Value {
    let ips = (farm.ips.iter()).map(
        |it| json!({"ip": it.ip, "gateway": it.gateway, "contract_id": it.contract, "farm_id": farm.id}),
    );
    json!({
        "name": farm.name,
        "farmId": farm.id,
        "twinId": farm.twin,
        "pricingPolicyId": 1,
        "certificationType": "NotCertified",
        "stellarAddress": "",
        "dedicated": farm.dedicated,
        "publicIps": ips.collect::<Vec<_>>(),
    })
}

pub(super) fn twin(twin: &Twin) -> Value {
    json!({
        "twinId": twin.id,
        "accountId": chain::address(&twin.account),
        "relay": twin.relay.clone().unwrap_or_default(),
        "publicKey": twin.pk.as_ref().map(|pk| format!("0x{}", hex::encode(pk))).unwrap_or_default(),
    })
}
