//! Whether the project has room for a plan, told before anything is made.

use std::collections::BTreeMap;

use ipnet::Ipv4Net;
use keelyard_k3s::{Holdings, Slot, Turn};
use keelyard_model::{ClusterSpec, Error, ErrorCode, Result, Role};
use keelyard_stackit_api::{Api, Service};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::catalogue::{Image, ServerType};
use crate::holdings::Detail;
use crate::objects::{Kind, Object};
use crate::project::Project;
use crate::recipe::{BootSource, Recipe};
use crate::settings::{self, ApiAccess};
use crate::slots::Surroundings;
use crate::{firewall, foundations, order};

const BALANCERS: &str = "loadBalancers";
/// STACKIT's names for its quotas, and ours.
const TITLES: [(&str, &str); 10] = [
    ("vcpu", "vCPUs"),
    ("ram", "MiB of memory"),
    ("volumes", "volumes"),
    ("gigabytes", "GB of volumes"),
    ("publicIps", "public IPs"),
    ("nics", "NICs"),
    ("networks", "networks"),
    ("securityGroups", "security groups"),
    ("securityGroupRules", "security group rules"),
    (BALANCERS, "load balancers"),
];

/// By quota.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Amounts(BTreeMap<String, i64>);

impl Amounts {
    fn of(amounts: &[(&str, u64)]) -> Self {
        Self(
            amounts
                .iter()
                .map(|(name, amount)| ((*name).into(), (*amount).try_into().unwrap_or(i64::MAX)))
                .collect(),
        )
    }

    pub fn add(&mut self, other: &Self, sign: i64) {
        for (name, amount) in &other.0 {
            let sum = self.0.entry(name.clone()).or_default();
            *sum = sum.saturating_add(amount.saturating_mul(sign));
        }
    }

    fn raise_to(&mut self, other: &Self) {
        for (name, amount) in &other.0 {
            let most = self.0.entry(name.clone()).or_default();
            *most = (*most).max(*amount);
        }
    }

    pub fn taken_by(part: &Object) -> Self {
        match part.kind {
            Kind::Nic => Self::of(&[("nics", 1)]),
            Kind::PublicIp => Self::of(&[("publicIps", 1)]),
            _ => Self::of(&[("volumes", 1), ("gigabytes", part.gigabytes())]),
        }
    }

    pub fn of_type(found: &ServerType) -> Self {
        Self::of(&[("vcpu", found.cores), ("ram", found.memory_mib)])
    }

    /// What a new machine takes besides its type's share.
    pub fn of_parts(spec: &ClusterSpec, role: Role, recipe: &Recipe, image: Option<&Image>) -> Self {
        let has_api_address =
            role == Role::ControlPlane && settings::api_access(spec) == Ok(ApiAccess::PublicIp);
        let disk = image
            .filter(|_| recipe.boot_source == BootSource::Image)
            .map(|image| order::disk_gb(recipe, image));
        Self::of(&[
            ("nics", recipe.nics.is_empty().into()),
            ("publicIps", (recipe.is_public && !has_api_address).into()),
            ("volumes", disk.is_some().into()),
            ("gigabytes", disk.unwrap_or(0)),
        ])
    }

    /// What is left of each quota that has a limit.
    pub async fn free(project: &Project, spec: &ClusterSpec) -> Result<Self> {
        let left = |limit: &Value, used: &Value| {
            Some(
                limit.as_i64().filter(|limit| *limit >= 0)?.saturating_sub(used.as_i64().unwrap_or(0)).max(0),
            )
        };
        let reply: Value = project.0.get(Service::Iaas, "read the quotas", "~/quotas").await?;
        let quotas: BTreeMap<String, Value> = Api::read(&reply["quotas"])?;
        let mut free: BTreeMap<_, _> = quotas
            .into_iter()
            .filter_map(|(name, it)| Some((name, left(&it["limit"], &it["usage"])?)))
            .collect();
        if settings::api_access(spec) == Ok(ApiAccess::Balancer) {
            let reply: Value = project.0.get(Service::LoadBalancer, "read the quotas", "~/quota").await?;
            free.extend(
                left(&reply["maxLoadBalancers"], &reply["usedLoadBalancers"])
                    .map(|it| (BALANCERS.into(), it)),
            );
        }
        Ok(Self(free))
    }
}

/// A replacement needs room for one more machine at a time, so it is the peak that counts.
pub fn check(spec: &ClusterSpec, held: &Holdings, turns: &[Turn]) -> Result<()> {
    // A plan that only removes must not wait on what could not be read.
    if !turns.iter().any(|turn| matches!(turn, Turn::Arrives(_))) {
        return Ok(());
    }
    let (Detail { parts, .. }, around) = (Api::read(&held.detail)?, Surroundings::of(held)?);
    let of_type = |slot: &Slot| around.types.get(slot.request.split(' ').next()?);
    let mut now = missing_foundations(spec, held)?;
    let mut peak = now.clone();
    for turn in turns {
        let (slot, sign, new_parts) = match turn {
            Turn::Arrives(slot) => (slot, 1, around.parts.get(&slot.pool)),
            Turn::Leaves(slot) => (slot, -1, None),
        };
        // An arriving machine's parts are leftovers, which it reuses or deletes first.
        for (amounts, sign) in [(of_type(slot), sign), (new_parts, 1), (parts.get(&slot.name), -1)] {
            now.add(amounts.unwrap_or(&Amounts::default()), sign);
        }
        peak.raise_to(&now);
    }
    let shortage = |(name, title): (&str, &str)| {
        let (needed, free) = (peak.0.get(name)?, around.free.0.get(name)?);
        (needed > free).then(|| format!("{title}: {needed} needed, {free} free"))
    };
    let shortages: Vec<_> = TITLES.into_iter().filter_map(shortage).collect();
    if shortages.is_empty() {
        return Ok(());
    }
    let message = format!("The project's quota is too small for this change ({}).", shortages.join("; "));
    let action = "Use fewer or smaller machines, free something, or ask STACKIT for more quota.";
    Err(Error::new(ErrorCode::Quota, message, action).at("pools"))
}

fn missing_foundations(spec: &ClusterSpec, held: &Holdings) -> Result<Amounts> {
    let lacks = |kind: Kind| held.others.iter().all(|other| other.kind != kind.noun());
    let is_due = |kind| u64::from(lacks(kind) && foundations::kinds(spec).contains(&kind));
    let rules = firewall::rules(spec, "", &[Ipv4Net::default()])?.len() as u64;
    Ok(Amounts::of(&[
        ("networks", is_due(Kind::Network)),
        ("securityGroups", is_due(Kind::SecurityGroup)),
        ("securityGroupRules", is_due(Kind::SecurityGroup) * rules),
        ("publicIps", is_due(Kind::PublicIp)),
        (BALANCERS, (lacks(Kind::Balancer) && settings::api_access(spec)? == ApiAccess::Balancer).into()),
    ]))
}
