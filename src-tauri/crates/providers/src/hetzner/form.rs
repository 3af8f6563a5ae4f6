//! The wizard's pages, with what Hetzner offers now.

use std::collections::BTreeMap;

use keelyard_model::{ClusterSpec, Control, Decimal, Field, FormPage, MachineType, Pool, Role};
use keelyard_provider_kit::form::{
    allowed_ranges, api_access, choice, field, public_ports, required, user_data,
};
use serde_json::Value;

use super::catalogue::{Catalogue, ServerType};
use super::settings;

const SUGGESTED_GB: f64 = 4.0;

/// There is no catalogue until an account is chosen.
pub fn pages(draft: &ClusterSpec, catalogue: Option<&Catalogue>) -> Vec<FormPage> {
    let locations = catalogue.map_or(&[][..], |catalogue| &catalogue.locations);
    let first = locations.first().map(|location| location.name.clone());
    let location =
        Some(settings::location(draft)).filter(|name| !name.is_empty()).or(first.clone()).unwrap_or_default();
    let choices = locations
        .iter()
        .map(|found| {
            choice(&found.name, &format!("{}, {} ({})", found.city, found.country, found.name), None)
        })
        .collect();
    let place =
        field("location", "Location", "It cannot be changed later.", first, Control::Choice { choices });
    let help = "One control-plane machine will do, and needs no workers; three survive the loss of one. \
                Another type or image replaces a pool's machines one by one.";
    let pools = field("pools", "Node pools", help, Value::Null, pools(catalogue, &location));
    vec![
        FormPage { title: "Location".into(), fields: vec![required(place)] },
        FormPage { title: "Node pools".into(), fields: vec![required(pools)] },
        FormPage { title: "Network and access".into(), fields: access_fields() },
    ]
}

fn pools(catalogue: Option<&Catalogue>, location: &str) -> Control {
    let Some(catalogue) = catalogue else {
        return Control::MachinePools {
            types: Vec::new(),
            fields: pool_fields(None),
            suggested: Vec::new(),
            workers_only: false,
        };
    };
    let mut listed: Vec<_> =
        catalogue.server_types.iter().filter(|found| found.is_listed_in(location)).collect();
    listed.sort_by_key(|found| found.priced.monthly(location).unwrap_or(Decimal::MAX));
    // Not every container image is built for Arm.
    let offered = catalogue.on_offer(location).into_iter();
    let fitting = offered.min_by_key(|found| (found.memory < SUGGESTED_GB, found.architecture != "x86"));
    let pool = |name: &str, role, count| Pool {
        name: name.into(),
        role,
        count: Some(count),
        machine_type: fitting.map(|found| found.priced.name.clone()),
        ..Pool::default()
    };
    Control::MachinePools {
        types: listed.into_iter().map(|found| machine_type(catalogue, found, location)).collect(),
        fields: pool_fields(Some(catalogue)),
        suggested: vec![pool("servers", Role::ControlPlane, 3), pool("workers", Role::Worker, 3)],
        workers_only: false,
    }
}

fn machine_type(catalogue: &Catalogue, found: &ServerType, location: &str) -> MachineType {
    let cores = if found.cpu_type == "dedicated" { "Dedicated" } else { "Shared" };
    let architecture = if found.architecture == "arm" { "Arm" } else { &found.architecture };
    let ending = if found.is_deprecated_in(location) { ", deprecated" } else { "" };
    MachineType {
        name: found.priced.name.clone(),
        cores: found.cores as u32,
        memory_gb: found.memory,
        disk_gb: found.disk,
        detail: format!("{cores} {architecture}{ending}"),
        monthly: catalogue
            .prices
            .as_ref()
            .zip(found.priced.monthly(location))
            .map(|(list, amount)| list.money(amount)),
        unavailable: found.hindrance(location).map(Into::into),
    }
}

fn pool_fields(catalogue: Option<&Catalogue>) -> Vec<Field> {
    let images: BTreeMap<_, _> = catalogue
        .into_iter()
        .flat_map(Catalogue::current_images)
        .filter_map(|image| Some((image.name.as_deref()?, &image.description)))
        .collect();
    let choices = images.into_iter().map(|(name, description)| choice(name, description, None)).collect();
    let address = "Workers can do without one in a network of yours that has a NAT gateway.";
    vec![
        field(
            "settings.image",
            "Image",
            "Left empty, it is the newest Ubuntu.",
            Value::Null,
            Control::Choice { choices },
        ),
        user_data(),
        field("settings.publicAddress", "Public IPv4 address", address, true, Control::Toggle),
    ]
}

fn access_fields() -> Vec<Field> {
    let ranges = "Who can reach SSH and the API on the machines; include this computer's public address. Empty \
                  allows all. You can change it even when you are locked out.";
    let network = "The name of a network to use, which is never deleted. Empty makes a new one. It cannot be changed later.";
    let controller = "Gives LoadBalancer Services a billed balancer each, in place of k3s's ServiceLB and Traefik. It \
                      puts your token in the cluster, and cannot be changed later.";
    let csi = "Gives each persistent volume claim a billed volume. It puts your token in the cluster.";
    vec![
        api_access("primary-ip", "Primary IP"),
        allowed_ranges(ranges),
        public_ports(),
        field(
            "settings.network",
            "Existing network",
            network,
            Value::Null,
            Control::Text { placeholder: None },
        ),
        field(
            "settings.cloudController",
            "Install Hetzner's cloud controller",
            controller,
            false,
            Control::Toggle,
        ),
        field("settings.csi", "Install Hetzner's volume driver (CSI)", csi, false, Control::Toggle),
    ]
}
