//! The faults of a spec, and the reasons why a pool's machines cannot be ordered now.

use ipnet::Ipv4Net;
use keelyard_model::{ClusterSpec, Error, Pool, Result, Role, text};
pub use keelyard_provider_kit::settings::in_pool;
use keelyard_provider_kit::settings::machine_count;

use super::api::Api;
use super::catalogue::Catalogue;
use super::network;
use super::objects::Object;
use super::settings::{self, ApiAccess};

/// A network takes about 100, and a balancer and a replacement need room too.
const MAX_MACHINES: u64 = 95;
const LEAST_SERVER_GB: f64 = 2.0;
/// Pods and Services.
const K3S_RANGE: Ipv4Net = Ipv4Net::new_assert(std::net::Ipv4Addr::new(10, 42, 0, 0), 15);

/// Stock is left to the plan, so that a type that has run out blocks only the changes that need it.
pub async fn faults(api: &Api, spec: &ClusterSpec) -> Result<Vec<Error>> {
    let catalogue = api.catalogue().await?;
    let location = catalogue.location(&settings::location(spec));
    let own = [
        location.as_ref().err().cloned(),
        settings::allowed_ranges(spec).err(),
        settings::public_ports(spec).err(),
        settings::cloud_controller(spec).err(),
        settings::csi(spec).err(),
        access_fault(spec).err(),
        size_fault(spec),
    ];
    let mut faults: Vec<_> = own.into_iter().flatten().collect();
    let supplied = match network::supplied(api, spec).await {
        Err(fault) if fault.field.is_some() => {
            faults.push(fault);
            None
        }
        supplied => supplied?,
    };
    if let Some((network, location)) = supplied.as_ref().zip(location.ok()) {
        faults.extend(network_fault(network, &location.network_zone));
    }
    for (index, pool) in spec.pools.iter().enumerate() {
        let found = [key_fault(pool), settings::image(pool).err(), settings::user_data(pool).err()];
        let found = found.into_iter().flatten().chain(address_fault(pool, supplied.as_ref()).err());
        faults.extend(found.map(|fault| in_pool(index, fault)));
    }
    Ok(faults)
}

fn access_fault(spec: &ClusterSpec) -> Result<()> {
    if settings::api_access(spec)? == ApiAccess::Balancer
        || machine_count(spec, |pool| pool.role == Role::ControlPlane) <= 1
    {
        return Ok(());
    }
    let message = "A primary IP belongs to one machine, so it cannot serve several control-plane machines.";
    Err(Error::invalid(message, "Use a load balancer, or one control-plane machine.")
        .at("settings.apiAccess"))
}

fn size_fault(spec: &ClusterSpec) -> Option<Error> {
    let machines = machine_count(spec, |_| true);
    let message =
        format!("The spec has {machines} machines, and a Hetzner network has room for {MAX_MACHINES}.");
    (machines > MAX_MACHINES).then(|| Error::invalid(message, "Use fewer, larger ones.").at("pools"))
}

fn network_fault(network: &Object, zone: &str) -> Option<Error> {
    let overlaps = |range: Ipv4Net| range.contains(&K3S_RANGE) || K3S_RANGE.contains(&range);
    let (message, action) = if network::cloud_subnet(network).is_none_or(|subnet| subnet.network_zone != zone)
    {
        (format!("The {network} has no subnet in {zone}."), "Add one, or choose a location in its zone.")
    } else if network.subnets.iter().filter_map(|subnet| subnet.ip_range.parse().ok()).any(overlaps) {
        (format!("The {network} overlaps {K3S_RANGE}, which k3s uses."), "Use another network.")
    } else {
        return None;
    };
    Some(Error::invalid(message, action).at("settings.network"))
}

fn key_fault(pool: &Pool) -> Option<Error> {
    let key = text::one_line(pool.settings.keys().find(|key| !settings::POOL_KEYS.contains(&key.as_str()))?);
    let action = format!("A pool's settings are: {}.", settings::POOL_KEYS.join(", "));
    Some(Error::invalid(format!("A pool has no setting \"{key}\"."), action).at(format!("settings.{key}")))
}

fn address_fault(pool: &Pool, supplied: Option<&Object>) -> Result<()> {
    let (message, action) = match pool.role {
        _ if settings::has_public_address(pool)? => return Ok(()),
        Role::Worker if supplied.is_some_and(network::has_way_out) => return Ok(()),
        Role::Worker => (
            "Without a public address, these workers have no way to the internet, and could not install k3s.",
            "Give them one, or use a network of yours that routes 0.0.0.0/0 to a NAT gateway.",
        ),
        Role::ControlPlane => (
            "Keelyard reaches control-plane machines at their public address.",
            "Leave publicAddress on for this pool.",
        ),
    };
    Err(Error::invalid(message, action).at("settings.publicAddress"))
}

/// The image to order with the pool's type. A fault's field starts at the pool.
pub fn orderable(pool: &Pool, location: &str, catalogue: &Catalogue) -> Result<String> {
    let name = text::one_line(&settings::machine_type(pool));
    let fits = |memory: f64| pool.role == Role::Worker || memory >= LEAST_SERVER_GB;
    let refuse = |message: String| {
        let offered = catalogue.on_offer(location).into_iter().filter(|found| fits(found.memory));
        let names: Vec<_> = offered.take(5).map(|found| text::one_line(&found.priced.name)).collect();
        let action = match names.as_slice() {
            [] => "Choose another location.".into(),
            names => format!("Choose another type. The cheapest in {location} are {}.", names.join(", ")),
        };
        Error::invalid(message, action).at("machineType")
    };
    let found = catalogue
        .server_type(&name)
        .ok_or_else(|| refuse(format!("Hetzner has no machine type \"{name}\".")))?;
    if let Some(hindrance) = found.hindrance(location) {
        return Err(refuse(format!("The type {name} is {} in {location}.", hindrance.to_lowercase())));
    }
    if !fits(found.memory) {
        return Err(refuse(format!(
            "The type {name} has less than the 2 GB that a control-plane machine needs."
        )));
    }
    let chosen = settings::image(pool)?;
    let exists =
        |image: &&str| image.parse::<u64>().is_ok() || catalogue.has_image(image, &found.architecture);
    let default = catalogue.default_image(&found.architecture);
    chosen.as_deref().or(default).filter(exists).map(str::to_owned).ok_or_else(|| {
        let wanted = chosen.as_deref().map_or("Ubuntu or Debian".into(), text::one_line);
        let action = format!(
            "Give a system image's name, such as {}, or a snapshot's id.",
            default.unwrap_or("debian-13")
        );
        Error::invalid(format!("Hetzner has no image {wanted} for the type {name}."), action)
            .at("settings.image")
    })
}
