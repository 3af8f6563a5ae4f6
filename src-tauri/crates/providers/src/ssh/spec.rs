//! What the spec says about the machines, and the wizard's page for it.

use std::collections::HashSet;

use keelyard_model::{ClusterSpec, Control, Error, Field, FormPage, Pool, Result, text};
use keelyard_ssh::Address;
use serde_json::Value;

pub const JUMP_HOST: &str = "jumpHost";
const JUMP_FIELD: &str = "settings.jumpHost";
const VIA: &str = " via ";

pub fn page() -> FormPage {
    let pools = Field {
        key: "pools".into(),
        label: "Machines".into(),
        help: Some("Each as host, user@host or user@host:port. Use one, three or five servers.".into()),
        required: true,
        default: Value::Null,
        control: Control::HostPools,
    };
    let jump = Field {
        key: JUMP_FIELD.into(),
        label: "Jump host".into(),
        help: Some(
            "SSH goes through this machine, with the same key. Leave it empty to connect directly.".into(),
        ),
        required: false,
        default: Value::Null,
        control: Control::Text { placeholder: Some("user@bastion.example.com".into()) },
    };
    FormPage { title: "Machines".into(), fields: vec![pools, jump] }
}

pub fn faults(spec: &ClusterSpec) -> Vec<Error> {
    let mut faults = Vec::from_iter(jump_host(spec).err());
    if spec.location.is_some() {
        faults.push(Error::invalid("Your own machines have no location.", "Remove it.").at("location"));
    }
    let mut seen = HashSet::new();
    for (position, pool) in spec.pools.iter().enumerate() {
        let field = |key: &str| format!("pools.{position}.{key}");
        for (key, is_given) in [
            ("count", pool.count.is_some()),
            ("min", pool.min.is_some()),
            ("max", pool.max.is_some()),
            ("machineType", pool.machine_type.is_some()),
            ("settings", !pool.settings.is_empty()),
        ] {
            if is_given {
                let message = format!("A pool of your own machines has no {key}.");
                faults.push(
                    Error::invalid(message, "Remove it, and list the machines under hosts.").at(field(key)),
                );
            }
        }
        for host in pool_hosts(pool) {
            let fault = match host {
                Ok(host) if seen.insert(place(&host)) => continue,
                Ok(host) => {
                    Error::invalid(format!("{} is listed twice.", place(&host)), "Keep it in one pool, once.")
                }
                Err(fault) => fault,
            };
            faults.push(fault.at(field("hosts")));
        }
    }
    faults
}

pub fn hosts(spec: &ClusterSpec) -> Result<Vec<Address>> {
    spec.pools.iter().flat_map(pool_hosts).collect()
}

pub fn pool_hosts(pool: &Pool) -> impl Iterator<Item = Result<Address>> {
    pool.hosts.iter().zip(1..).map(|(host, number)| {
        Address::parse(host).map_err(|fault| Error {
            message: format!(
                "Host {number} of the pool \"{}\": {}",
                text::one_line(&pool.name),
                fault.message
            ),
            ..fault
        })
    })
}

pub fn jump_host(spec: &ClusterSpec) -> Result<Option<Address>> {
    let parsed = match spec.settings.get(JUMP_HOST) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) if text.trim().is_empty() => Ok(None),
        Some(Value::String(text)) => Address::parse(text).map(Some),
        Some(_) => Err(Error::invalid("The jump host must be one address.", "Write it as user@host:port.")),
    };
    parsed.map_err(|fault| fault.at(JUMP_FIELD))
}

/// What tells machines apart: host and port, whoever logs in.
pub fn place(address: &Address) -> String {
    Address { user: None, ..address.clone() }.to_string()
}

pub fn is_same_machine(one: &Address, other: &Address) -> bool {
    (&one.host, one.port) == (&other.host, other.port)
}

/// A slot's request names the jump host too, so that a new one is acquired, and so approved.
pub fn write_request(host: &Address, jump: Option<&Address>) -> String {
    jump.map_or_else(|| host.to_string(), |jump| format!("{host}{VIA}{jump}"))
}

pub fn read_request(request: &str) -> Result<(Address, Option<Address>)> {
    match request.split_once(VIA) {
        Some((host, jump)) => Ok((Address::parse(host)?, Some(Address::parse(jump)?))),
        None => Ok((Address::parse(request)?, None)),
    }
}
