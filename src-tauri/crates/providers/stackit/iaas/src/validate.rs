//! The faults of a spec, and the reasons why a pool's machines cannot be ordered now.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use keelyard_model::{ClusterSpec, Error, ErrorCode, Result, Role, text};
use keelyard_provider_kit::settings::{fault, in_pool, machine_count, quoted, switch, unknown_keys};

use crate::catalogue::{Catalogue, Image, ServerType};
use crate::objects::{Kind, Object};
use crate::project::Project;
use crate::recipe::{self, BootSource, Recipe};
use crate::settings::{self, ApiAccess};

/// The cluster's own network is a /24, in which balancers and a replacement need room too.
const MAX_MACHINES: u64 = 230;
const LEAST_SERVER_MIB: u64 = 2000;
/// Pods and Services.
const K3S_RANGE: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(10, 42, 0, 0), 15);

/// What only new machines need is left to the plan, so that a retired type or image blocks no other change.
pub async fn faults(project: &Project, spec: &ClusterSpec, catalogue: &Catalogue) -> Result<Vec<Error>> {
    let network = match settings::network(spec) {
        Ok(Some(id)) => match supplied(project, Kind::Network, &id, "network").await {
            Ok(network) => overlap(&network),
            Err(error) if error.code == ErrorCode::Invalid => Some(error),
            Err(error) => return Err(error),
        },
        unread => unread.err().or(size_fault(spec)),
    };
    let own = [
        catalogue.check_zone(&settings::zone(spec)).err().map(|fault| fault.at("location")),
        settings::allowed_ranges(spec).err(),
        settings::public_ports(spec).err(),
        settings::cloud_controller(spec).err(),
        settings::csi(spec).err(),
        access_fault(spec).err(),
        network,
    ];
    let mut faults: Vec<_> = own.into_iter().flatten().collect();
    for (index, pool) in spec.pools.iter().enumerate() {
        let mut found = unknown_keys(&pool.settings, &recipe::KEYS);
        match Recipe::of(spec, pool) {
            Ok(recipe) => {
                let zone =
                    catalogue.check_zone(&recipe.zone).err().filter(|_| recipe.zone != settings::zone(spec));
                found.extend(zone.map(|fault| fault.at("settings.zone")));
                found.extend(clashes(spec, index, &recipe));
            }
            Err(fault) => found.push(fault),
        }
        faults.extend(found.into_iter().map(|fault| in_pool(index, fault)));
    }
    Ok(faults)
}

fn access_fault(spec: &ClusterSpec) -> Result<()> {
    if settings::api_access(spec)? == ApiAccess::Balancer
        || machine_count(spec, |pool| pool.role == Role::ControlPlane) <= 1
    {
        return Ok(());
    }
    let message = "A public IP belongs to one machine, so it cannot serve several control-plane machines.";
    Err(fault("apiAccess", message, "Use a load balancer, or one control-plane machine."))
}

fn size_fault(spec: &ClusterSpec) -> Option<Error> {
    let machines = machine_count(spec, |_| true);
    let message =
        format!("The spec has {machines} machines, and the cluster's network has room for {MAX_MACHINES}.");
    let action = "Use fewer, or give a larger network of yours as settings.network.";
    (machines > MAX_MACHINES).then(|| Error::invalid(message, action).at("pools"))
}

pub fn overlap(network: &Object) -> Option<Error> {
    let overlaps =
        network.prefixes().iter().any(|range| range.contains(&K3S_RANGE) || K3S_RANGE.contains(range));
    let message = format!("The {network} overlaps {K3S_RANGE}, which k3s uses.");
    overlaps.then(|| fault("network", message, "Use another network."))
}

/// Settings that cannot go together.
fn clashes(spec: &ClusterSpec, index: usize, recipe: &Recipe) -> Vec<Error> {
    let pool = &spec.pools[index];
    let (is_new_disk, is_users_disk) =
        (recipe.boot_source == BootSource::Image, matches!(recipe.boot_source, BootSource::Volume(_)));
    let single = |recipe: &Recipe| Vec::from_iter(recipe.supplied_volumes().chain(&recipe.nics).cloned());
    let earlier = spec.pools[..index].iter().filter(|pool| pool.count != Some(0));
    let earlier: Vec<_> =
        earlier.filter_map(|pool| Recipe::of(spec, pool).ok()).flat_map(|it| single(&it)).collect();
    let is_shared = |id: &String| pool.count > Some(1) || pool.count == Some(1) && earlier.contains(id);
    let shared = (
        "A NIC or a volume serves only one machine.",
        "Give each such machine a pool of its own, with a count of 1.",
    );
    let only_new =
        ("This applies only to a boot volume that is made from an image.", "Remove it, or bootVolumeSource.");
    let clashes = [
        (
            "publicAddress",
            pool.role == Role::ControlPlane && !recipe.is_public,
            (
                "Keelyard reaches control-plane machines at their public address.",
                "Leave publicAddress on for this pool.",
            ),
        ),
        (
            "nicIds",
            recipe.network.is_some() && !recipe.nics.is_empty(),
            ("A pool takes a network or NICs, not both.", "Remove one of them."),
        ),
        ("nicIds", recipe.nics.iter().any(is_shared), shared),
        ("volumes", recipe.volumes.iter().any(is_shared), shared),
        ("bootVolumeSource", is_users_disk && recipe.supplied_volumes().take(1).any(is_shared), shared),
        ("bootVolumeSize", !is_new_disk && recipe.disk_gb.is_some(), only_new),
        ("bootVolumeClass", !is_new_disk && recipe.disk_class.is_some(), only_new),
        ("deleteBootVolume", recipe.boot_source == BootSource::Ephemeral && recipe.keeps_disk, only_new),
        (
            "deleteBootVolume",
            is_users_disk && switch(&pool.settings, "deleteBootVolume") == Ok(Some(true)),
            ("A volume of yours is never deleted.", "Remove this setting."),
        ),
        (
            "image",
            is_users_disk && recipe.image.is_some(),
            ("The machine boots from your volume.", "Remove the image."),
        ),
    ];
    let found = clashes.into_iter().filter(|(_, clashes, _)| *clashes);
    found.map(|(key, _, (message, action))| fault(key, message, action)).collect()
}

/// The type and the image to order. A fault's field starts at the pool.
pub fn orderable<'a>(
    recipe: &Recipe,
    role: Role,
    catalogue: &'a Catalogue,
) -> Result<(&'a ServerType, Option<&'a Image>)> {
    let fits = |found: &&ServerType| role == Role::Worker || found.memory_mib >= LEAST_SERVER_MIB;
    let refuse = |message: String| {
        let names: Vec<_> =
            catalogue.types.iter().filter(fits).take(5).map(|it| text::one_line(&it.name)).collect();
        Error::invalid(message, format!("Choose another type. The smallest are {}.", names.join(", ")))
            .at("machineType")
    };
    let name = quoted(&recipe.machine_type);
    let found = catalogue.server_type(&recipe.machine_type);
    let found = found.ok_or_else(|| refuse(format!("STACKIT has no machine type {name}.")))?;
    if !fits(&found) {
        return Err(refuse(format!(
            "The type {name} has less than the 2 GB that a control-plane machine needs."
        )));
    }
    if let Some(class) = recipe.disk_class.as_ref().filter(|class| !catalogue.disk_classes.contains(class)) {
        let action = format!("Choose one of: {}.", text::one_line(&catalogue.disk_classes.join(", ")));
        return Err(fault(
            "bootVolumeClass",
            format!("STACKIT has no disk class {}.", quoted(class)),
            action,
        ));
    }
    let (key, disk_gb) = match recipe.boot_source {
        BootSource::Volume(_) => return Ok((found, None)),
        BootSource::Ephemeral => ("bootVolumeSource", Some(found.disk_gb)),
        BootSource::Image => ("bootVolumeSize", recipe.disk_gb.map(Into::into)),
    };
    let image = catalogue.image(recipe.image.as_deref(), found)?;
    let least = image.least_disk_gb.max(recipe::LEAST_DISK_GB.into());
    match disk_gb.filter(|size| *size < least) {
        Some(size) => Err(fault(
            key,
            format!("The disk has {size} GB, and k3s on the image {} needs {least}.", quoted(&image.name)),
            "Use a larger boot volume.",
        )),
        None => Ok((found, Some(image))),
    }
}

/// Something of the user's that the setting `key` names.
pub async fn supplied(project: &Project, kind: Kind, id: &str, key: &str) -> Result<Object> {
    project.by_id(kind, id).await?.ok_or_else(|| {
        let message = format!("The account has no {} {}.", kind.noun(), quoted(id));
        fault(key, message, "Check it in the STACKIT Portal, in the account's project and region.")
    })
}

/// Whether all that a pool names exists, and is free for a new machine. A fault's field starts at the pool.
pub async fn check_supplied(
    project: &Project,
    spec: &ClusterSpec,
    role: Role,
    recipe: &Recipe,
) -> Result<()> {
    let boot = recipe.supplied_volumes().filter(|id| !recipe.volumes.contains(id));
    let named = [
        ("network", Kind::Network, Vec::from_iter(&recipe.network)),
        ("nicIds", Kind::Nic, Vec::from_iter(&recipe.nics)),
        ("bootVolumeSource", Kind::Volume, boot.collect()),
        ("volumes", Kind::Volume, Vec::from_iter(&recipe.volumes)),
        ("securityGroups", Kind::SecurityGroup, Vec::from_iter(&recipe.security_groups)),
        ("keyPair", Kind::KeyPair, Vec::from_iter(&recipe.key_pair)),
        ("affinityGroup", Kind::AffinityGroup, Vec::from_iter(&recipe.affinity_group)),
    ];
    for (key, kind, ids) in named {
        for id in ids {
            let found = supplied(project, kind, id, key).await?;
            if let Some((problem, action)) = unfitness(&found, spec, role, recipe) {
                return Err(fault(key, format!("The {found} {problem}."), action));
            }
            if let Some(fault) = overlap(&found) {
                return Err(fault);
            }
        }
    }
    Ok(())
}

fn unfitness(
    found: &Object,
    spec: &ClusterSpec,
    role: Role,
    recipe: &Recipe,
) -> Option<(&'static str, &'static str)> {
    let is_main = found.kind == Kind::Network || recipe.nics.first().is_some_and(|id| id == found.id());
    let network = found.word("/networkId").unwrap_or(found.id());
    let is_elsewhere = is_main && settings::network(spec).ok()?.as_deref() != Some(network);
    if found.holder().is_some() {
        let action = "Detach it. To replace the machine that has it, first apply a count of 0 for its pool.";
        Some(("is attached to a server", action))
    } else if found.kind == Kind::Volume && found.text("/availabilityZone") != recipe.zone {
        Some(("is in another zone than the pool", "Give the pool that zone."))
    } else if is_main && found.json["nicSecurity"] == false {
        Some(("has NIC security off, so no security group could guard the machine", "Switch it on."))
    } else if is_elsewhere
        && role == Role::ControlPlane
        && settings::api_access(spec) == Ok(ApiAccess::Balancer)
    {
        Some((
            "is outside the network of the API's load balancer",
            "Give that network as the cluster's settings.network.",
        ))
    } else {
        None
    }
}
