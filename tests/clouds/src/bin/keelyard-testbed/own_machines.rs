//! Machines that belong to no cloud, for the provider `ssh`.

use anyhow::{Context, Error, Result};
use keelyard_testbed::{MachineOptions, Network};
use serde_json::json;

use crate::clouds::{Cloud, Setup};

pub fn start(setup: &Setup) -> Result<Cloud> {
    Network::check_for_clouds().map_err(Error::msg)?;
    let network = Network::start().context("machines cannot run here")?;
    if let Some(address) = setup.mirror_also_at {
        network.mirror_also_at(address);
    }
    let machines = ["server", "worker"].map(|name| network.add(MachineOptions::named(name)));
    let [server, worker] = machines.each_ref().map(|machine| machine.address());
    let cluster = format!(
        "name: demo
provider: ssh
account: test
pools:
  - {{name: servers, role: control-plane, hosts: [{server}]}}
  - {{name: workers, role: worker, hosts: [{worker}]}}
settings:
  mirror: {}
",
        network.mirror()
    );
    Ok(Cloud {
        account: json!({"user": "ops", "privateKey": network.client_key()}).to_string(),
        cluster,
        bill: Box::new(|| json!([])),
        stop: Box::new(move || drop((machines, network))),
    })
}
