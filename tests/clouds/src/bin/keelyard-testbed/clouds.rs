//! Each provider's lab, as `up` needs it.

use std::net::Ipv4Addr;

use anyhow::{Context, Error, Result};
use keelyard_clouds::{AlibabaLab, HarvesterLab, HetznerLab, SkeLab, StackitLab, ThreeFoldLab};
use keelyard_testbed::{Network, find_tools};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Setup {
    /// Start with what others have made: clusters, or billed leftovers.
    #[arg(long)]
    seed: bool,
    /// Let the machines, if any, find their k3s mirror at the address of another testbed's too.
    #[arg(long, value_name = "ADDRESS")]
    pub mirror_also_at: Option<Ipv4Addr>,
}

pub struct Cloud {
    pub account: String,
    pub cluster: String,
    pub bill: Box<dyn Fn() -> Value + Send>,
    pub stop: Box<dyn FnOnce()>,
}

/// The labs have these functions in common, but no trait.
macro_rules! cloud {
    ($lab:ident, $cluster:expr) => {{
        let simulator = $lab.simulator().clone();
        cloud!($lab, $cluster, simulator.resources())
    }};
    ($lab:ident, $cluster:expr, $resources:expr) => {{
        let bill = move || {
            ($resources.iter())
                .map(|it| json!({"kind": it.kind, "id": it.id, "name": it.name, "labels": it.labels, "billed": it.billed}))
                .collect()
        };
        Cloud {
            account: $lab.account_json(),
            cluster: $cluster,
            bill: Box::new(bill),
            // They were shown when they arose.
            stop: Box::new(move || drop($lab.take_problems())),
        }
    }};
}

pub fn hetzner(setup: &Setup) -> Result<Cloud> {
    Network::check_for_clouds().map_err(Error::msg)?;
    let lab = HetznerLab::start().context("machines cannot run here")?;
    if let Some(address) = setup.mirror_also_at {
        lab.mirror_also_at(address);
    }
    if setup.seed {
        lab.simulator().seed_kops("shop.k8s.local", 4);
        lab.simulator().seed_strays();
    }
    Ok(cloud!(lab, hetzner_cluster(&lab.mirror())))
}

pub fn stackit(setup: &Setup) -> Result<Cloud> {
    Network::check_for_clouds().map_err(Error::msg)?;
    let lab = StackitLab::start().context("machines cannot run here")?;
    if let Some(address) = setup.mirror_also_at {
        lab.mirror_also_at(address);
    }
    if setup.seed {
        lab.seed();
    }
    Ok(cloud!(lab, lab.cluster_yaml()))
}

pub fn harvester(setup: &Setup) -> Result<Cloud> {
    Network::check_for_clouds().map_err(Error::msg)?;
    let lab = HarvesterLab::start().context("machines cannot run here")?;
    if let Some(address) = setup.mirror_also_at {
        lab.mirror_also_at(address);
    }
    if setup.seed {
        lab.seed();
    }
    let host = lab.host().clone();
    let resources =
        move || HarvesterLab::NAMESPACES.iter().flat_map(|it| host.resources(it)).collect::<Vec<_>>();
    Ok(cloud!(lab, lab.cluster_yaml(), resources()))
}

/// Its image holds k3s, so it needs no mirror.
pub fn threefold(setup: &Setup) -> Result<Cloud> {
    Network::check_for_clouds().map_err(Error::msg)?;
    let lab = ThreeFoldLab::start().context("machines cannot run here")?;
    if setup.seed {
        lab.seed();
    }
    Ok(cloud!(lab, lab.cluster_yaml()))
}

pub fn ske(setup: &Setup) -> Result<Cloud> {
    find_tools().map_err(Error::msg)?;
    let lab = SkeLab::start();
    if setup.seed {
        lab.seed_running("legacy");
        lab.seed_creating("pending");
    }
    Ok(cloud!(lab, lab.cluster_yaml()))
}

pub fn alibaba(setup: &Setup) -> Result<Cloud> {
    find_tools().map_err(Error::msg)?;
    let lab = AlibabaLab::start();
    if setup.seed {
        lab.seed();
    }
    Ok(cloud!(lab, lab.cluster_yaml()))
}

fn hetzner_cluster(mirror: &str) -> String {
    format!(
        "name: demo
provider: hetzner
account: test
location: fsn1
pools:
  - {{name: servers, role: control-plane, count: 3, machineType: cx23}}
  - {{name: workers, role: worker, count: 3, machineType: cx23}}
settings:
  mirror: {mirror}
"
    )
}
