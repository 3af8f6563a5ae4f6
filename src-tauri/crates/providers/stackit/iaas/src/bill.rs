//! What is or would be billed. STACKIT's API gives no prices, so no row has one.

use std::cmp::Reverse;

use keelyard_model::{CloudResource, CloudView, ClusterSpec, Estimate, Instance, PriceItem, Role, text};

use crate::balancer;
use crate::objects::{Kind, Object};
use crate::recipe::{self, BootSource, DEFAULT_DISK_GB, Recipe};
use crate::settings::{self, ApiAccess};

pub const NO_PRICES: &str = "STACKIT's API gives no prices. Its price list has them.";

pub fn estimate(draft: &ClusterSpec) -> Estimate {
    let item =
        |title: String, quantity| PriceItem { title: text::one_line(title.trim()), quantity, monthly: None };
    let has_balancer = settings::api_access(draft) != Ok(ApiAccess::PublicIp);
    // The API's own address comes first.
    let (mut items, mut addresses) = (Vec::new(), 1u32);
    for pool in &draft.pools {
        let (count, recipe) = (pool.count.unwrap_or(0), Recipe::of(draft, pool).ok());
        items.push(item(format!("{} {}", pool.name, recipe::machine_type(pool)), count));
        if recipe.as_ref().is_none_or(|recipe| recipe.boot_source == BootSource::Image) {
            let size = recipe.as_ref().and_then(|recipe| recipe.disk_gb).unwrap_or(DEFAULT_DISK_GB);
            items.push(item(format!("{} boot volume, {size} GB", pool.name), count));
        }
        if recipe.is_none_or(|recipe| recipe.is_public) && (has_balancer || pool.role == Role::Worker) {
            addresses = addresses.saturating_add(count);
        }
    }
    items.push(item("Public IP".into(), addresses));
    items.push(item(format!("API load balancer {}", balancer::PLAN), has_balancer.into()));
    items.retain(|item| item.quantity > 0);
    let note = format!("{NO_PRICES} Balancers and volumes that the cluster orders later are billed too.");
    Estimate { items, monthly: None, aside: None, note }
}

/// A view with only its resources and the API's address.
pub fn view(objects: &[Object], follows_spec: impl Fn(&Object) -> bool) -> CloudView {
    let mut rows: Vec<_> = objects.iter().rev().collect();
    rows.sort_by_key(|object| Reverse((object.kind, object.created())));
    // A boot volume is made without a name.
    let name = |object: &Object| {
        let boots_from_it = |server: &&Object| server.word("/bootVolume/id") == Some(object.id());
        match objects.iter().find(boots_from_it).filter(|_| object.word("/name").is_none()) {
            Some(server) => format!("Boot volume of {}", server.name()),
            None => object.name(),
        }
    };
    let row = |object: &&Object| CloudResource {
        kind: object.kind.noun().into(),
        id: object.id().into(),
        name: name(object),
        detail: text::one_line(&detail(object)),
        billed: object.kind.is_billed(),
        monthly: None,
        follows_spec: follows_spec(object),
        created_at: object.created(),
    };
    let address = objects.iter().find(|object| object.kind == Kind::PublicIp && object.is_api());
    CloudView {
        resources: rows.iter().map(row).collect(),
        price_note: NO_PRICES.into(),
        api_address: address.map(|address| format!("{}:6443", address.name())),
        api_note: address.is_none().then(|| "It has no public IP for its API.".into()),
        ..CloudView::default()
    }
}

fn detail(object: &Object) -> String {
    let is_attached = object.holder().or(object.word("/networkInterface")).is_some();
    let attachment = if is_attached { "attached" } else { "not attached" };
    let (size, state) = (format!("{} GB", object.gigabytes()), state(object));
    let parts = match object.kind {
        Kind::Server => {
            vec![object.text("/machineType"), object.public_address().unwrap_or("not public"), &state]
        }
        Kind::Balancer => {
            vec![object.text("/planId"), object.word("/externalAddress").unwrap_or("not public"), &state]
        }
        Kind::Volume => vec![&size, object.text("/performanceClass"), attachment],
        Kind::Snapshot | Kind::Backup => vec![size.as_str()],
        Kind::PublicIp if object.is_api() => vec!["for the API"],
        Kind::PublicIp | Kind::Nic => vec![object.text("/ipv4"), attachment],
        Kind::Network => object.words("/ipv4/prefixes").collect(),
        Kind::SecurityGroup => return text::count(object.items("/rules").len(), "rule"),
        Kind::KeyPair | Kind::AffinityGroup => vec![object.text("/fingerprint")],
    };
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(", ")
}

fn state(object: &Object) -> String {
    text::one_line(&object.status().trim_start_matches("STATUS_").to_lowercase())
}

pub fn instance(server: &Object) -> Instance {
    Instance {
        id: server.id().into(),
        name: server.name(),
        state: state(server),
        machine_type: text::one_line(server.text("/machineType")),
        private_address: server.private_address().map(text::one_line),
        public_address: server.public_address().map(text::one_line),
        ..Instance::default()
    }
}
