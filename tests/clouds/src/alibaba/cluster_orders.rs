//! CreateCluster, and what it refuses.

use ipnet::Ipv4Net;
use serde_json::Value;

use super::catalogue::known_region;
use super::cloud::Cloud;
use super::clusters::Cluster;
use super::error::{Result, ensure, valid};
use super::input::{Call, checked_tags, is_made_of, pairs, text, texts};
use super::networks::{Kind, overlap, parse_range};
use super::versions::{VERSIONS, is_creatable, known_version};
use super::work::Work;
use crate::kit::items;

impl Cloud {
    pub(super) fn create_cluster(&mut self, call: &Call) -> Result<Value> {
        if !self.is_aside {
            self.check_service()?;
        }
        let order = call.body;
        let (name, region) = (text(order, "name")?, known_region(text(order, "region_id")?)?);
        let is_fit = is_made_of(name, 1..=63, "-") && !name.starts_with('-');
        valid(is_fit, "name", "1 to 63 letters, digits or -, not starting with -")?;
        let is_taken = self.clusters.iter().any(|it| it.name == name && it.gone_at.is_none());
        ensure(
            !is_taken,
            "ErrorClusterNameAlreadyExist",
            &format!("The cluster name {name} already exists."),
        )?;
        valid(text(order, "cluster_type")? == "ManagedKubernetes", "cluster_type", "it is not simulated")?;
        let edition = text(order, "cluster_spec").unwrap_or("ack.standard");
        valid(["ack.standard", "ack.pro.small"].contains(&edition), "cluster_spec", "no such edition")?;
        let version = text(order, "kubernetes_version").unwrap_or(VERSIONS[VERSIONS.len() - 1]);
        let version = known_version("kubernetes_version", version)?;
        valid(is_creatable(version) || self.is_aside, "kubernetes_version", "it is not creatable")?;
        let vpc = self.network(Kind::Vpc, text(order, "vpcid")?, Some(region))?;
        let zone = self.zones_of(&vpc.id, order, "vswitch_ids")?.remove(0);
        self.check_ranges(order, &vpc.id, vpc.range)?;

        let cluster = Cluster {
            id: self.new_id("c", 32),
            name: name.to_owned(),
            region,
            zone,
            tags: checked_tags(pairs(&order["tags"]))?,
            order: order.clone(),
            first_version: version,
            version,
            is_protected: order["deletion_protection"] == true,
            resting_state: "failed",
            has_plane: false,
            created: self.now,
            listed_from: self.listed_from(),
            gone_at: None,
        };
        let pools = items(&order["nodepools"]);
        pools.iter().try_for_each(|pool| self.check_pool(&cluster, pool))?;
        let id = cluster.id.clone();
        self.clusters.push(cluster);
        for pool in pools {
            self.add_pool(&id, pool);
        }
        self.add_first_parts(&id, order);
        Ok(self.start_for_cluster(&id, Work::Create))
    }

    /// The zones of the vSwitches in a field, which must name some, all Available and in the VPC.
    pub(super) fn zones_of(&self, vpc: &str, object: &Value, field: &str) -> Result<Vec<String>> {
        let ids = texts(&object[field]);
        valid(!ids.is_empty(), field, "it names no vSwitch")?;
        let zone = |id: &str| {
            let vswitch = self.network(Kind::VSwitch, id, None)?;
            valid(vswitch.vpc == vpc, field, "a vSwitch is in another VPC")?;
            self.check_available(vswitch).map(|()| vswitch.zone.clone())
        };
        ids.into_iter().map(zone).collect()
    }

    fn check_ranges(&self, order: &Value, vpc: &str, vpc_range: Ipv4Net) -> Result<()> {
        let services = parse_range("service_cidr", text(order, "service_cidr")?, 16..=24)?;
        valid(!overlap(&services, &vpc_range), "service_cidr", "it overlaps with the VPC")?;
        if items(&order["addons"]).iter().any(|addon| addon["name"] == "terway-eniip") {
            return self.zones_of(vpc, order, "pod_vswitch_ids").map(drop);
        }
        let pods = parse_range("container_cidr", text(order, "container_cidr")?, 8..=24)?;
        let is_apart = !overlap(&pods, &vpc_range) && !overlap(&pods, &services);
        valid(is_apart, "container_cidr", "it overlaps with the VPC or the services")
    }
}
