//! Each provider's lab, as `up` needs it.

use std::net::Ipv4Addr;

use anyhow::{Context, Error, Result};
use keelyard_clouds::{
    AlibabaLab, Front, HarvesterLab, HetznerLab, MachineLab, SkeLab, StackitLab, ThreeFoldLab,
};
use keelyard_testbed::{Network, find_tools};
use serde_json::{Value, json};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Provider {
    Hetzner,
    Stackit,
    StackitSke,
    Harvester,
    Threefold,
    Alibaba,
    Ssh,
}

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
    ($lab:ident, $setup:ident) => {{
        let simulator = $lab.simulator().clone();
        cloud!($lab, $setup, simulator.resources())
    }};
    ($lab:ident, $setup:ident, $resources:expr) => {{
        if $setup.seed {
            $lab.seed();
        }
        let bill = move || {
            ($resources.iter())
                .map(|it| json!({"kind": it.kind, "id": it.id, "name": it.name, "labels": it.labels, "billed": it.billed}))
                .collect()
        };
        Ok(Cloud {
            account: $lab.account_json(),
            cluster: $lab.cluster_yaml(),
            bill: Box::new(bill),
            // They were shown when they arose.
            stop: Box::new(move || drop($lab.take_problems())),
        })
    }};
}

pub fn start(provider: Provider, setup: &Setup) -> Result<Cloud> {
    match provider {
        Provider::Hetzner => {
            let lab = with_machines(HetznerLab::start, setup.mirror_also_at)?;
            cloud!(lab, setup)
        }
        Provider::Stackit => {
            let lab = with_machines(StackitLab::start, setup.mirror_also_at)?;
            cloud!(lab, setup)
        }
        Provider::Harvester => {
            let lab = with_machines(HarvesterLab::start, setup.mirror_also_at)?;
            let host = lab.host().clone();
            cloud!(lab, setup, HarvesterLab::NAMESPACES.map(|it| host.resources(it)).concat())
        }
        Provider::Threefold => {
            // Its image holds k3s, so it needs no mirror.
            let lab = with_machines(ThreeFoldLab::start, None)?;
            cloud!(lab, setup)
        }
        Provider::StackitSke => {
            let lab = managed(SkeLab::start)?;
            cloud!(lab, setup)
        }
        Provider::Alibaba => {
            let lab = managed(AlibabaLab::start)?;
            cloud!(lab, setup)
        }
        Provider::Ssh => crate::own_machines::start(setup),
    }
}

fn with_machines<F: Front>(
    start: fn() -> Option<MachineLab<F>>,
    mirror_also_at: Option<Ipv4Addr>,
) -> Result<MachineLab<F>> {
    Network::check_for_clouds().map_err(Error::msg)?;
    let lab = start().context("machines cannot run here")?;
    if let Some(address) = mirror_also_at {
        lab.mirror_also_at(address);
    }
    Ok(lab)
}

fn managed<Lab>(start: fn() -> Lab) -> Result<Lab> {
    find_tools().map_err(Error::msg)?;
    Ok(start())
}
