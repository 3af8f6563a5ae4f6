//! The wizard's pages, with what Alibaba Cloud offers now.

use keelyard_model::{Control, Field, FormPage, Pool};
use keelyard_provider_kit::form::{choice, field, required};
use serde_json::{Value, json};

use crate::offer::Offer;
use crate::settings::{CLUSTER_ID, CORES, DEFAULT_DISK_GB, DISK, MAX_DISK_GB, MEMORY};

const SUGGESTED: (u32, u32) = (4, 8);

/// The offer is empty until an account is chosen.
pub fn pages(offer: &Offer) -> Vec<FormPage> {
    let zones = offer.zones.iter().map(|zone| choice(&zone.zone_id, &zone.zone_id, Some(&zone.local_name)));
    let first = offer.zones.first().map(|zone| zone.zone_id.clone());
    let help = "In the account's region. It cannot be changed later.";
    let zone = field("location", "Zone", help, first, Control::Choice { choices: zones.collect() });
    let choices = offer.versions.iter().map(|version| choice(version, version, None)).collect();
    let newest = offer.versions.first().cloned();
    let version = field(
        "version",
        "Kubernetes version",
        "It can be raised later.",
        newest,
        Control::Choice { choices },
    );
    let choices = vec![
        choice("basic", "Basic", Some("For trying out and small clusters")),
        choice("pro", "Pro", Some("With a service level, and a fee for the control plane")),
    ];
    let edition = field(
        "settings.edition",
        "Edition",
        "In Keelyard, it cannot be changed later.",
        "basic",
        Control::Choice { choices },
    );
    let help = "ACK runs the control plane. Keelyard picks instance types of this size that are in stock.";
    let pools = field("pools", "Node pools", help, Value::Null, pools(offer));
    vec![
        FormPage { title: "Location".into(), fields: vec![required(zone), version, edition] },
        FormPage { title: "Node pools".into(), fields: vec![required(pools)] },
    ]
}

/// Keelyard writes it, so the wizard does not ask for it.
pub fn cluster_id() -> Field {
    let help = "In the spec of a connected cluster. It keeps that spec from ever creating one.";
    let key = format!("settings.{CLUSTER_ID}");
    field(&key, "Cluster id", help, Value::Null, Control::Text { placeholder: None })
}

fn pools(offer: &Offer) -> Control {
    let sizes = offer.sizes();
    let (cores, memory_gb) = sizes.range(SUGGESTED..).next().or(sizes.last()).copied().unwrap_or(SUGGESTED);
    let number = |min: u32, max: u32| Control::Number { min: min.into(), max: max.into(), placeholder: None };
    let types = offer.orderable().map(|found| {
        choice(&found.name, &found.name, Some(&format!("{} vCPU, {} GiB", found.cores, found.memory_gb)))
    });
    let in_stock = match offer.zones.is_empty() {
        true => "In vCPU.".into(),
        false => format!("In stock, as vCPU/GiB: {}.", offer.shapes()),
    };
    let fields = vec![
        required(field("settings.cores", "CPU per worker", &in_stock, cores, number(2, 1024))),
        required(field("settings.memoryGb", "Memory per worker", "In GiB.", memory_gb, number(4, 32_768))),
        field(
            "machineType",
            "Instance type",
            "Exactly this type, in place of the CPU and memory.",
            Value::Null,
            Control::Choice { choices: types.collect() },
        ),
        field(
            &format!("settings.{DISK}"),
            "System disk",
            "In GiB.",
            DEFAULT_DISK_GB,
            number(DEFAULT_DISK_GB, MAX_DISK_GB),
        ),
    ];
    let settings = [(CORES.into(), json!(cores)), (MEMORY.into(), json!(memory_gb))].into_iter().collect();
    let suggested = vec![Pool { name: "workers".into(), count: Some(2), settings, ..Pool::default() }];
    Control::MachinePools { types: Vec::new(), fields, suggested, workers_only: true }
}
