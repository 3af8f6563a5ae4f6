//! What Harvester offers, and which of it can be used.

use futures::future::try_join_all;
use ipnet::Ipv4Net;
use keelyard_harvester_api::{Api, Kind, Object, kinds, unless_forbidden};
use keelyard_model::{Error, ErrorCode, Result};
use keelyard_provider_kit::settings::fault;
use serde_json::Value;

use crate::settings::Reference;

/// Every user may look into it.
const PUBLIC_NAMESPACE: &str = "harvester-public";
const GLOBAL_POOL: &str = "loadbalancer.harvesterhci.io/global-ip-pool";

/// Only what can be used. A list that the account may not read is empty.
#[derive(Default)]
pub struct Catalogue {
    pub namespaces: Vec<String>,
    /// The draft's, or a suggestion.
    pub namespace: Option<String>,
    pub images: Vec<Value>,
    pub networks: Vec<Value>,
    pub keys: Vec<Value>,
    pub classes: Vec<Value>,
    /// `None` where the account may not list them.
    pub ip_pools: Option<Vec<Value>>,
}

impl Catalogue {
    pub async fn read(api: &Api, chosen: Option<String>) -> Result<Self> {
        let mut namespaces = api.namespaces().await?;
        namespaces.retain(|name| !is_system_namespace(name) || Some(name) == chosen.as_ref());
        let stock = namespaces.iter().find(|name| *name == "default").or(namespaces.first()).cloned();
        let namespace = chosen.or(api.namespace()).or(stock);
        let near = namespace.as_deref().unwrap_or("default");
        let (images, networks, keys, classes, ip_pools) = tokio::try_join!(
            visible(api, kinds::IMAGE, near),
            visible(api, kinds::NETWORK, near),
            visible(api, kinds::KEY_PAIR, near),
            cluster_wide(api, kinds::STORAGE_CLASS),
            cluster_wide(api, kinds::IP_POOL),
        )?;
        let usable = |all: Vec<Value>, flaw: Flaw| all.into_iter().filter(|it| flaw(it).is_none()).collect();
        Ok(Self {
            namespaces,
            namespace,
            images: usable(images, image_flaw),
            networks: usable(networks, network_flaw),
            keys: usable(keys, key_flaw),
            classes: usable(classes.unwrap_or_default(), class_flaw),
            ip_pools,
        })
    }
}

fn is_system_namespace(name: &str) -> bool {
    ["kube-", "cattle-", "fleet-", "harvester-", "longhorn-"].iter().any(|start| name.starts_with(start))
}

async fn cluster_wide(api: &Api, kind: Kind) -> Result<Option<Vec<Value>>> {
    unless_forbidden(api.list(kind, "", "").await)
}

async fn visible(api: &Api, kind: Kind, near: &str) -> Result<Vec<Value>> {
    if let Some(all) = cluster_wide(api, kind).await? {
        return Ok(all);
    }
    let mut places = vec![near, PUBLIC_NAMESPACE];
    places.dedup();
    let mut found = Vec::new();
    for place in places {
        found.extend(unless_forbidden(api.list(kind, place, "").await)?.unwrap_or_default());
    }
    Ok(found)
}

/// Why it cannot be used, as the end of a sentence.
type Flaw = fn(&Value) -> Option<&'static str>;

fn image_flaw(image: &Value) -> Option<&'static str> {
    let is_ready = image.has_condition("Imported") && image.word("/status/storageClassName").is_some();
    if image.is_going() {
        return Some("is being deleted");
    }
    let has_failed = image.has_condition("RetryLimitExceeded");
    (!is_ready).then_some(if has_failed { "could not be imported" } else { "has not been imported yet" })
}

fn network_flaw(network: &Value) -> Option<&'static str> {
    if ["storagenetwork-", "rwx-network-"].iter().any(|start| network.name().starts_with(start)) {
        return Some("is for Harvester's storage");
    }
    (network.label("network.harvesterhci.io/ready") == Some("false")).then_some("is not ready")
}

fn key_flaw(key: &Value) -> Option<&'static str> {
    (!key.has_condition("validated") || key.word("/spec/publicKey").is_none()).then_some("is not a valid key")
}

fn class_flaw(class: &Value) -> Option<&'static str> {
    let is_internal = ["longhorn-static", "vmstate-persistence"].contains(&class.name())
        || class.word("/parameters/backingImage").is_some();
    is_internal.then_some("is for Harvester's own use")
}

async fn usable(
    api: &Api,
    kind: Kind,
    noun: &str,
    wanted: &Reference,
    field: &str,
    flaw: Flaw,
) -> Result<Value> {
    let action = format!("Choose another {noun}. The wizard and `keelyard choices` list them.");
    let shown = wanted.to_string();
    let shown = shown.trim_start_matches('/');
    let message = match api.get(kind, &wanted.namespace, &wanted.name).await {
        Err(error) if error.code == ErrorCode::Forbidden => return Err(error.at(field)),
        Err(error) => return Err(error),
        Ok(None) => format!("Harvester has no {noun} {shown}."),
        Ok(Some(found)) => match flaw(&found) {
            Some(flaw) => format!("The {noun} {shown} {flaw}."),
            None => return Ok(found),
        },
    };
    Err(Error::invalid(message, action).at(field))
}

/// With one that Harvester cannot resolve, a VM would wait for its disk for ever.
pub async fn image(api: &Api, wanted: &Reference, field: &str) -> Result<Value> {
    usable(api, kinds::IMAGE, "image", wanted, field, image_flaw).await
}

pub async fn network(api: &Api, wanted: &Reference) -> Result<Value> {
    usable(api, kinds::NETWORK, "network", wanted, "settings.network", network_flaw).await
}

pub async fn public_keys(api: &Api, wanted: &[Reference]) -> Result<Vec<String>> {
    let keys =
        wanted.iter().map(|key| usable(api, kinds::KEY_PAIR, "SSH key", key, "settings.sshKeys", key_flaw));
    Ok(try_join_all(keys).await?.iter().map(|key| key.text("/spec/publicKey").trim().to_owned()).collect())
}

/// An account may use classes that it may not read.
pub async fn check_class(api: &Api, name: String) -> Result<()> {
    let (wanted, field) = (Reference { namespace: String::new(), name }, "settings.storageClass");
    unless_forbidden(usable(api, kinds::STORAGE_CLASS, "storage class", &wanted, field, class_flaw).await)
        .map(drop)
}

/// Whether Harvester would give a balancer of VMs in this namespace an address from the pool. Such a
/// balancer has no network, project or guest cluster, and all of those must match.
fn serves(pool: &Value, namespace: &str) -> bool {
    let covers = |scope: &Value| {
        [("/namespace", namespace), ("/project", ""), ("/guestCluster", "")]
            .iter()
            .all(|(key, ours)| ["*", ours].contains(&scope.text(key)))
    };
    pool.text("/spec/selector/network").is_empty() && pool.items("/spec/selector/scope").iter().any(covers)
}

/// Without a name, of the pool that Harvester would choose.
pub async fn check_free_address(api: &Api, namespace: &str, name: Option<&str>) -> Result<()> {
    let Some(pools) = cluster_wide(api, kinds::IP_POOL).await? else { return Ok(()) };
    let is_global = |pool: &&Value| pool.label(GLOBAL_POOL) == Some("true");
    let scoped = pools.iter().filter(|pool| !is_global(pool) && serves(pool, namespace));
    let chosen = match name {
        Some(name) => pools.iter().find(|pool| pool.name() == name),
        None => {
            scoped.max_by_key(|pool| pool.amount("/spec/selector/priority")).or(pools.iter().find(is_global))
        }
    };
    let (code, message) = match (chosen, name) {
        (Some(pool), _) if free_addresses(pool) > 0 => return Ok(()),
        (Some(pool), _) => (ErrorCode::Quota, format!("The IP pool {} has no free address.", pool.name())),
        (None, Some(name)) => (ErrorCode::Invalid, format!("Harvester has no IP pool {name}.")),
        (None, None) => (ErrorCode::Invalid, format!("Harvester would choose no IP pool for {namespace}.")),
    };
    Err(Error {
        code,
        ..fault("ipPool", message, "Name a pool with a free address, or use DHCP or kube-vip.")
    })
}

pub fn free_addresses(pool: &Value) -> u64 {
    pool.amount("/status/available")
}

pub fn least_disk_gib(image: &Value) -> u64 {
    image.gib("/status/virtualSize").max(image.gib("/status/size"))
}

/// The network's range and gateway, where Harvester knows them.
pub fn route(network: &Value) -> Option<(Ipv4Net, String)> {
    let route: Value = serde_json::from_str(network.annotation("network.harvesterhci.io/route")?).ok()?;
    Some((route.text("/cidr").parse().ok()?, route.text("/gateway").into()))
}
