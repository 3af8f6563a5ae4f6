//! The faults of a spec, and the rights that the account lacks for it.

use std::net::Ipv4Addr;

use keelyard_harvester_api::{
    Api, Client, Credentials, Object, Right, kinds, refuse_missing, unless_forbidden,
};
use keelyard_model::{ClusterSpec, Error, GuestId, Pool, Result, Role};
use keelyard_operations::{AccountFields, GuestOrder};
use keelyard_provider_kit::settings::{fault, in_pool, unknown_keys};

use crate::recipe::{self, Recipe};
use crate::settings::{self, Ipam};
use crate::{catalogue, credential, labels};

const MAX_MACHINES: u64 = 200;
const SERVER_MEMORY_GIB: u32 = 2;

pub async fn faults(client: &Client, account: &AccountFields, spec: &ClusterSpec) -> Result<Vec<Error>> {
    let api = &client.api(account)?;
    let mut outcomes = vec![
        check_rights(client, account, spec).await,
        check_namespace(api, spec).await,
        check_network(api, spec).await,
        check_balancer(api, spec).await,
        async { catalogue::public_keys(api, &settings::ssh_keys(spec)?).await.map(drop) }.await,
        match settings::storage_class(spec) {
            Ok(Some(class)) => catalogue::check_class(api, class).await,
            other => other.map(drop),
        },
    ];
    for (index, pool) in spec.pools.iter().enumerate() {
        outcomes.push(check_pool(api, spec, index, pool).await);
    }
    let mut faults = Vec::new();
    for error in outcomes.into_iter().filter_map(Result::err).chain(written_faults(spec)) {
        if error.field.is_none() {
            return Err(error);
        }
        if !faults.contains(&error) {
            faults.push(error);
        }
    }
    Ok(faults)
}

fn written_faults(spec: &ClusterSpec) -> Vec<Error> {
    let read = [
        settings::csi(spec).err(),
        settings::credential_lifetime(spec).err(),
        settings::virtual_ip(spec).err(),
        settings::ipam(spec).err(),
    ];
    let mut faults: Vec<_> = read.into_iter().flatten().collect();
    if spec.location.as_ref().is_some_and(|location| !location.trim().is_empty()) {
        faults.push(Error::invalid("Harvester has no locations.", "Remove it.").at("location"));
    }
    if spec.pools.iter().filter_map(|pool| pool.count).map(u64::from).sum::<u64>() > MAX_MACHINES {
        let message = format!("The spec has over {MAX_MACHINES} machines.");
        faults.push(Error::invalid(message, "Use fewer and larger ones.").at("pools"));
    }
    for (index, pool) in spec.pools.iter().enumerate() {
        let typed = pool.machine_type.as_ref().filter(|name| !name.trim().is_empty()).map(|_| {
            let action = "Give the pool the settings cores, memoryGib and diskGib instead.";
            Error::invalid("Harvester has no machine types.", action).at("machineType")
        });
        let own = unknown_keys(&pool.settings, &recipe::KEYS).into_iter().chain(typed);
        faults.extend(own.map(|fault| in_pool(index, fault)));
    }
    faults
}

async fn check_rights(client: &Client, account: &AccountFields, spec: &ClusterSpec) -> Result<()> {
    let (api, namespace) = (client.api(account)?, settings::namespace(spec)?);
    let keeps = ["get", "list", "create", "patch", "delete"];
    let mut rights = [
        Right::each(&keeps, kinds::VM, &namespace),
        Right::each(&["get", "list"], kinds::VMI, &namespace),
        Right::each(&keeps, kinds::SECRET, &namespace),
        Right::each(&["get", "list", "patch", "delete"], kinds::PVC, &namespace),
        Right::each(&["get", "list", "delete"], kinds::LOAD_BALANCER, &namespace),
    ]
    .concat();
    if settings::virtual_ip(spec) == Ok(None) {
        rights.extend(Right::each(&["create", "update"], kinds::LOAD_BALANCER, &namespace));
    }
    let order = |storage| -> Result<GuestOrder> {
        let request = credential::request(spec, &spec.name, &namespace, storage)?;
        Ok(GuestOrder { id: GuestId::random(), account: account.clone(), request, serial: 1, manager: None })
    };
    let (credentials, has_csi) = (Credentials::new(client.clone()), settings::csi(spec)?);
    let whole = order(has_csi)?;
    let (mut missing, for_credential) =
        tokio::try_join!(api.missing(&rights), credentials.missing_rights(&whole))?;
    let lacks_own = !missing.is_empty();
    for right in &for_credential {
        if !missing.contains(right) {
            missing.push(right.clone());
        }
    }
    let Err(refusal) = refuse_missing(&missing) else { return Ok(()) };
    let without_csi = if has_csi { credentials.missing_rights(&order(false)?).await? } else { Vec::new() };
    if !has_csi || without_csi.len() == for_credential.len() {
        return Err(refusal.at("account"));
    }
    let action = format!(
        "{} Only the storage driver needs cluster-wide rights: turning CSI off (csi: false) avoids them.",
        refusal.action
    );
    let field = if lacks_own || !without_csi.is_empty() { "account" } else { "settings.csi" };
    Err(Error { action, ..refusal }.at(field))
}

async fn check_namespace(api: &Api, spec: &ClusterSpec) -> Result<()> {
    let name = settings::namespace(spec)?;
    match unless_forbidden(api.get(kinds::NAMESPACE, "", &name).await)? {
        Some(found) if found.as_ref().is_none_or(Object::is_going) => {
            let message = format!("Harvester has no namespace {name}.");
            Err(fault("namespace", message, "Create it there, or choose another."))
        }
        _ => Ok(()),
    }
}

async fn check_network(api: &Api, spec: &ClusterSpec) -> Result<()> {
    let network = catalogue::network(api, &settings::network(spec)?).await?;
    let (Some(address), Some((range, gateway))) = (settings::virtual_ip(spec)?, catalogue::route(&network))
    else {
        return Ok(());
    };
    let is_reserved = [range.network(), range.broadcast()].contains(&address);
    if range.contains(&address) && !is_reserved && gateway.parse::<Ipv4Addr>() != Ok(address) {
        return Ok(());
    }
    let message = format!("{address} is no address for a machine in {}.", network.reference());
    Err(fault("virtualIp", message, format!("Give a free one in {range}.")))
}

async fn check_balancer(api: &Api, spec: &ClusterSpec) -> Result<()> {
    let (None, Ipam::Pool(pool)) = (settings::virtual_ip(spec)?, settings::ipam(spec)?) else {
        return Ok(());
    };
    let namespace = settings::namespace(spec)?;
    let Err(fault) = catalogue::check_free_address(api, &namespace, pool.as_deref()).await else {
        return Ok(());
    };
    // This very cluster may have taken the last address. The plan knows its id, and checks again.
    let ours = unless_forbidden(api.list(kinds::LOAD_BALANCER, &namespace, labels::CLUSTER).await)?;
    let may_be_its_own = |balancer: &serde_json::Value| {
        let source = balancer.word("/spec/ipPool");
        balancer.word("/status/address").is_some() && source == pool.as_deref()
    };
    if ours.iter().flatten().any(may_be_its_own) { Ok(()) } else { Err(fault) }
}

async fn check_pool(api: &Api, spec: &ClusterSpec, index: usize, pool: &Pool) -> Result<()> {
    let Recipe { size, image, image_field, .. } = Recipe::of(spec, pool)?;
    let refuse = |key, message: String, least: u64| {
        Err(in_pool(index, fault(key, message, format!("Give it at least {least} GiB."))))
    };
    if pool.role == Role::ControlPlane && size.memory_gib < SERVER_MEMORY_GIB {
        let message = "That is too little memory for a control-plane machine.".into();
        return refuse("memoryGib", message, SERVER_MEMORY_GIB.into());
    }
    let least = catalogue::least_disk_gib(&catalogue::image(api, &image, &image_field).await?);
    if u64::from(size.disk_gib) < least {
        return refuse("diskGib", format!("The disk is smaller than the image {image}."), least);
    }
    Ok(())
}
