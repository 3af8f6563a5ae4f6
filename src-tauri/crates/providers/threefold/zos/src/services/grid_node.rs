//! A node as the grid proxy lists it.

use std::net::IpAddr;

use keelyard_model::text::one_line;
use serde::Deserialize;
use serde_json::Value;

use crate::is_public;
use crate::tolerant::or_default;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GridNode {
    pub id: u32,
    pub twin_id: u32,
    pub farm_id: u32,
    pub farm_name: String,
    /// `up`, `down` or `standby`.
    pub status: String,
    pub healthy: bool,
    pub country: String,
    pub city: String,
    pub features: Vec<String>,
    pub farm_free_ips: u32,
    pub certification: String,
    pub public_config: PublicConfig,
    pub total: Capacity,
    pub used: Capacity,
    /// Whether it takes contracts only from a twin that rents all of it.
    pub dedicated: bool,
    /// Zero if nobody does.
    pub rented_by: u32,
}

/// With prefix lengths, or empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct PublicConfig {
    #[serde(deserialize_with = "or_default")]
    pub ipv4: String,
    #[serde(deserialize_with = "or_default")]
    pub ipv6: String,
}

/// Cores, and bytes of memory, SSD and HDD.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capacity {
    pub cru: u64,
    pub mru: u64,
    pub sru: u64,
    pub hru: u64,
}

impl PublicConfig {
    /// IPv4 before IPv6.
    pub fn endpoint(&self) -> Option<IpAddr> {
        let addresses = [&self.ipv4, &self.ipv6].map(|cidr| cidr.split('/').next()?.parse().ok());
        addresses.into_iter().flatten().find(|address| is_public(*address))
    }
}

impl GridNode {
    /// Farmers write these values, so one odd node must not spoil a list.
    pub(super) fn read(node: &Value) -> Option<Self> {
        let number = |key: &str| node[key].as_u64().and_then(|number| u32::try_from(number).ok());
        let text = |value: &Value| one_line(value.as_str().unwrap_or_default());
        let capacity = |key: &str| {
            let resources = &node.get("capacity").unwrap_or(node)[key];
            let [cru, mru, sru, hru] =
                ["cru", "mru", "sru", "hru"].map(|unit| resources[unit].as_u64().unwrap_or(0));
            Capacity { cru, mru, sru, hru }
        };
        Some(Self {
            id: number("nodeId")?,
            twin_id: number("twinId")?,
            farm_id: number("farmId").unwrap_or(0),
            farm_name: text(&node["farmName"]),
            status: text(&node["status"]),
            healthy: node["healthy"] == true,
            country: text(&node["country"]),
            city: text(&node["city"]),
            features: node["features"].as_array().into_iter().flatten().map(text).collect(),
            farm_free_ips: number("farm_free_ips").unwrap_or(0),
            certification: text(&node["certificationType"]),
            public_config: PublicConfig::deserialize(&node["publicConfig"]).unwrap_or_default(),
            total: capacity("total_resources"),
            used: capacity("used_resources"),
            // The proxy's own `dedicated` is also true of any node that is merely empty.
            dedicated: node["inDedicatedFarm"] == true
                || node["extraFee"].as_u64().is_some_and(|fee| fee > 0),
            rented_by: number("rentedByTwinId").unwrap_or(0),
        })
    }

    pub fn is_up(&self) -> bool {
        self.status == "up"
    }

    /// Light nodes have neither WireGuard nor public addresses.
    pub fn is_full(&self) -> bool {
        ["zmachine", "network"].iter().all(|needed| self.features.iter().any(|feature| feature == needed))
    }

    pub fn free_memory(&self) -> u64 {
        self.total.mru.saturating_sub(self.used.mru)
    }

    pub fn free_disk(&self) -> u64 {
        self.total.sru.saturating_sub(self.used.sru)
    }

    /// Of its own, which makes it fit to be an access node. A machine's address comes from the farm.
    pub fn has_public_ipv4(&self) -> bool {
        self.public_config.endpoint().is_some_and(|address| address.is_ipv4())
    }

    pub fn is_available_for(&self, twin_id: u32) -> bool {
        if self.rented_by == 0 { !self.dedicated } else { self.rented_by == twin_id }
    }
}
