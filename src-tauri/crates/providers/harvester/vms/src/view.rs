//! A created cluster as Harvester has it: its things, its pools, and how it differs from its spec.

use keelyard_harvester_api::Object;
use keelyard_k3s::{pool_drift, pool_groups};
use keelyard_model::{CloudResource, CloudView, ClusterSpec, Estimate, PriceItem, text};
use serde_json::Value;

use crate::estate::{Estate, Part};
use crate::recipe::{Recipe, Size};
use crate::site::Site;
use crate::vm::Vm;
use crate::{balancer, credential, machines};

pub const NO_PRICES: &str = "Harvester runs on your own hardware, so there are no prices.";

pub fn estimate(draft: &ClusterSpec) -> Estimate {
    let total = |title: &str, each: fn(Size) -> u32| {
        let pools = draft
            .pools
            .iter()
            .filter_map(|pool| Some(each(Size::of(pool).ok()?).saturating_mul(pool.count?)));
        PriceItem { title: title.into(), quantity: pools.fold(0, u32::saturating_add), monthly: None }
    };
    let items = vec![
        total("CPU cores", |size| size.cores),
        total("GiB memory", |size| size.memory_gib),
        total("GiB disk", |size| size.disk_gib + size.data_disk_gib.unwrap_or(0)),
    ];
    Estimate { items, monthly: None, aside: None, note: NO_PRICES.into() }
}

pub fn of(site: &Site<'_>, estate: &Estate) -> CloudView {
    let spec = &site.subject.spec;
    let machines = estate.machines.iter().map(|(slot, vm)| (slot.clone(), vm.as_instance())).collect();
    let strays = estate.strays.iter().map(Vm::as_instance).collect();
    let mut groups = pool_groups(spec, machines, strays, |pool| Ok(Recipe::of(spec, pool)?.request()));
    for (group, pool) in groups.iter_mut().zip(&spec.pools) {
        group.machine_type = Size::of(pool).ok().map(Size::words);
    }
    let balancer_flaw = match estate.balancer() {
        Some(found) => balancer::flaw(site, found),
        None => site.fixed.virtual_ip.is_none().then_some("is missing"),
    };
    let credential_flaw =
        if estate.credential.exists() { estate.credential.flaw() } else { Some("is missing") };
    let left = |(part, object): &(Part, Value)| {
        format!("The {} {} is left from a machine that no longer has it.", part.noun(), object.name())
    };
    let drift = [
        Vec::from_iter(credential_flaw.map(|flaw| format!("The {} {flaw}.", credential::KIND))),
        Vec::from_iter(balancer_flaw.map(|flaw| format!("The {} {flaw}.", balancer::KIND))),
        pool_drift(&groups),
        estate.machines.iter().filter_map(|(_, vm)| machine_drift(vm)).collect(),
        estate.leftovers().map(left).collect(),
        estate.spared.clone(),
    ];
    let api_address = estate.api_address(site).map(|address| address.to_string());
    CloudView {
        resources: resources(site, estate),
        price_note: NO_PRICES.into(),
        api_note: balancer_flaw
            .filter(|_| api_address.is_none())
            .map(|flaw| format!("The load balancer {flaw}.")),
        api_address,
        groups,
        drift: drift.concat(),
        ..CloudView::default()
    }
}

fn machine_drift(vm: &Vm) -> Option<String> {
    match machines::trouble(vm) {
        Some(fault) => Some(fault.message),
        None if vm.is_up() => None,
        None if vm.runs() => Some(format!("{} reports no IP address.", vm.name())),
        None => Some(format!("{} is {}.", vm.name(), text::one_line(vm.status()).to_lowercase())),
    }
}

fn resources(site: &Site<'_>, estate: &Estate) -> Vec<CloudResource> {
    let is_left = |object: &Value| estate.leftovers().any(|(_, left)| left.uid() == object.uid());
    let machines = estate.machines.iter().map(|(_, vm)| CloudResource { follows_spec: true, ..machine(vm) });
    let parts = estate.parts.iter().map(|(kind, object)| CloudResource {
        follows_spec: !matches!(kind, Part::Volume | Part::ServiceBalancer) && !is_left(object),
        ..part(*kind, object)
    });
    let grant = estate.credential.stored.as_ref().map(|stored| &stored.grant);
    let token = estate.credential.is_at_harvester().then(|| CloudResource {
        kind: credential::KIND.into(),
        id: site.subject.id.to_string(),
        name: credential::name(site),
        detail: match grant.map(|grant| grant.expires_at) {
            Some(Some(end)) => format!("until {}", end.strftime("%Y-%m-%d %H:%M UTC")),
            Some(None) => "no expiry".into(),
            None => String::new(),
        },
        follows_spec: true,
        created_at: grant.map(|grant| grant.issued_at),
        ..CloudResource::default()
    });
    in_order(machines.chain(estate.strays.iter().map(machine)).chain(parts).chain(token).collect())
}

/// Kind by kind, and newest first within a kind.
pub fn in_order(mut resources: Vec<CloudResource>) -> Vec<CloudResource> {
    for kind in resources.chunk_by_mut(|a, b| a.kind == b.kind) {
        kind.sort_by_key(|resource| std::cmp::Reverse(resource.created_at));
    }
    resources
}

pub fn machine(vm: &Vm) -> CloudResource {
    let address = vm.address().map(|address| format!(", {address}")).unwrap_or_default();
    resource("VM", vm.json(), vm.size() + &address)
}

pub fn part(part: Part, object: &Value) -> CloudResource {
    let detail = match part {
        Part::Disk | Part::Volume => format!("{} GiB", object.gib("/spec/resources/requests/storage")),
        _ => text::one_line(object.text("/status/address")),
    };
    resource(part.noun(), object, detail)
}

fn resource(kind: &str, object: &Value, detail: String) -> CloudResource {
    CloudResource {
        kind: kind.into(),
        id: object.uid().into(),
        name: object.name().into(),
        detail,
        created_at: object.text("/metadata/creationTimestamp").parse().ok(),
        ..CloudResource::default()
    }
}
