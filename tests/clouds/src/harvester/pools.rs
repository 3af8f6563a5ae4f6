//! IPPools, whose status is the ledger of their addresses.

use std::io::Result;
use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::kind::name;
use super::space::Pass;
use crate::kit::{items, lock, text};

pub(super) const POOLS: &str = "/apis/loadbalancer.harvesterhci.io/v1beta1/ippools";
pub(super) const GLOBAL_LABEL: &str = "loadbalancer.harvesterhci.io/global-ip-pool";

/// The address and the `allocatedAddress`, or why there is none.
type Drawn = std::result::Result<(Ipv4Addr, Value), String>;

impl Pass<'_> {
    pub fn draw_from_pool(&mut self, balancer: &Value) -> Result<Drawn> {
        let core = self.core;
        let _alone = lock(&core.pools);
        let (pools, wanted) = (core.list(POOLS)?, text(&balancer["spec"]["ipPool"]));
        let pool = match wanted {
            "" => choose(&pools, &self.space.name).ok_or_else(|| "no matched IPPool".to_owned()),
            _ => pools
                .iter()
                .find(|it| name(it) == wanted)
                .ok_or_else(|| format!("fail to get allocator {wanted}")),
        };
        let pool = match pool {
            Ok(pool) => pool,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let available = pool["status"]["available"].as_u64().unwrap_or_default();
        let Some(free) = first_free(pool).filter(|_| available > 0) else {
            return Ok(Err(format!(
                "fail to get ip from pool {}, error: no IP addresses available",
                name(pool)
            )));
        };
        // A machine can be reached only at an address of its own network, which is outside the pool's range.
        let address = self.metal_for(balancer).map_or(free, |metal| metal.public_address());
        let (ip, holder) = (address.to_string(), format!("{}/{}", self.space.name, name(balancer)));
        let status = json!({"available": available - 1, "lastAllocated": ip, "allocated": {&ip: holder}});
        core.call("PATCH", &format!("{POOLS}/{}", name(pool)), Some(&json!({"status": status})))?;
        Ok(Ok((address, json!({"ipPool": name(pool), "ip": ip}))))
    }

    pub fn return_to_pool(&self, source: &Value) -> Result<()> {
        let Some(pool) = source["ipPool"].as_str() else { return Ok(()) };
        let (_alone, path) = (lock(&self.core.pools), format!("{POOLS}/{pool}"));
        let Some(pool) = self.core.get(&path)? else { return Ok(()) };
        let available = pool["status"]["available"].as_u64().unwrap_or_default() + 1;
        let status = json!({"available": available, "allocated": {text(&source["ip"]): null}});
        self.core.call("PATCH", &path, Some(&json!({"status": status}))).map(drop)
    }
}

/// The pool of the highest priority whose selector matches strictly, else the global one. A balancer of VMs
/// has a namespace, but no network, project or guest cluster.
fn choose<'a>(pools: &'a [Value], namespace: &str) -> Option<&'a Value> {
    let covers = |scope: &Value| {
        let is_open = |key: &str| matches!(text(&scope[key]), "" | "*");
        (scope["namespace"] == namespace || scope["namespace"] == "*")
            && is_open("project")
            && is_open("guestCluster")
    };
    let scoped = pools.iter().filter(|pool| {
        let selector = &pool["spec"]["selector"];
        text(&selector["network"]).is_empty() && items(&selector["scope"]).iter().any(covers)
    });
    scoped
        .max_by_key(|pool| pool["spec"]["selector"]["priority"].as_u64())
        .or_else(|| pools.iter().find(|pool| pool["metadata"]["labels"][GLOBAL_LABEL] == "true"))
}

fn first_free(pool: &Value) -> Option<Ipv4Addr> {
    let bound = |range: &Value, key: &str| text(&range[key]).parse::<Ipv4Addr>().ok();
    let ranges = items(&pool["spec"]["ranges"]).iter();
    let mut all = ranges.filter_map(|it| Some(bound(it, "rangeStart")?..=bound(it, "rangeEnd")?)).flatten();
    all.find(|address| pool["status"]["allocated"][address.to_string()].is_null())
}
