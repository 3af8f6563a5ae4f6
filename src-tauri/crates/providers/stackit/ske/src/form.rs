//! The wizard's pages, with what SKE offers now.

use keelyard_model::{ClusterSpec, Control, Field, FormPage, MachineType, Pool, text};
use keelyard_provider_kit::form::{allowed_ranges, choice, field, list, required};
use serde_json::Value;

use crate::catalogue::{self, Catalogue};
use crate::settings::{self, DISK_SIZES, USUAL_DISK_GB};
use crate::version::Version;

const SUGGESTED_CORES: u32 = 2;
const SUGGESTED_GB: f64 = 8.0;

/// The catalogue is empty until an account is chosen.
pub fn pages(draft: &ClusterSpec, catalogue: &Catalogue) -> Vec<FormPage> {
    let zones = catalogue.zones();
    let help = "For each new pool that names no zones. A pool cannot leave its zone.";
    let zone = field("location", "Zone", help, zones.first().copied(), one_of(&zones));
    let help = "SKE runs the control plane. With a maximum, it scales a pool up by itself. Another type, image or disk replaces its nodes.";
    let pools = field("pools", "Node pools", help, Value::Null, pools(catalogue));
    vec![
        FormPage {
            title: "Location and version".into(),
            fields: vec![required(zone), version(draft, catalogue)],
        },
        FormPage { title: "Node pools".into(), fields: vec![required(pools)] },
        FormPage { title: "Network and access".into(), fields: access_fields() },
    ]
}

fn one_of(names: &[&str]) -> Control {
    Control::Choice { choices: names.iter().map(|name| choice(name, name, None)).collect() }
}

fn version(draft: &ClusterSpec, catalogue: &Catalogue) -> Field {
    let offer = |exact: &Version| {
        let minor = exact.minor().to_string();
        choice(&minor, &minor, Some(&format!("Now {exact}")))
    };
    let mut choices: Vec<_> = catalogue.supported_versions().iter().map(offer).collect();
    let newest = choices.first().map(|newest| newest.value.clone());
    // A spec that is being edited may have an exact version, or one that is no longer offered.
    let own = draft.version.as_deref().filter(|_| matches!(settings::version(draft), Ok(Some(_))));
    let own = own.filter(|own| choices.iter().all(|offer| offer.value != *own));
    choices.extend(own.map(|own| choice(own, own, None)));
    let help = "SKE installs patches by itself, and the next minor version when this one expires.";
    field("version", "Kubernetes version", help, newest, Control::Choice { choices })
}

fn pools(catalogue: &Catalogue) -> Control {
    let mut types: Vec<_> = catalogue.machine_types.iter().collect();
    types.sort_by(|a, b| (a.gpu, a.cpu).cmp(&(b.gpu, b.cpu)).then(a.memory.total_cmp(&b.memory)));
    // Not every container image is built for Arm.
    let fitting = types.iter().min_by_key(|it| {
        (it.gpu > 0, it.architecture.contains("arm"), it.cpu < SUGGESTED_CORES, it.memory < SUGGESTED_GB)
    });
    let workers = |kind: &&catalogue::MachineType| Pool {
        name: "workers".into(),
        count: Some(2),
        machine_type: Some(kind.name.clone()),
        ..Pool::default()
    };
    Control::MachinePools {
        suggested: fitting.map(workers).into_iter().collect(),
        types: types.into_iter().map(machine_type).collect(),
        fields: pool_fields(catalogue),
        workers_only: true,
    }
}

fn machine_type(kind: &catalogue::MachineType) -> MachineType {
    let gpus = (kind.gpu > 0).then(|| text::count(kind.gpu as usize, "GPU"));
    let detail: Vec<_> = [text::one_line(&kind.architecture)].into_iter().chain(gpus).collect();
    MachineType {
        name: kind.name.clone(),
        cores: kind.cpu,
        memory_gb: kind.memory,
        // A pool sets its own.
        disk_gb: 0.0,
        detail: detail.join(", "),
        monthly: None,
        unavailable: None,
    }
}

fn pool_fields(catalogue: &Catalogue) -> Vec<Field> {
    let usual_image = catalogue.image(None).ok().map(|(name, _)| name);
    let sizes = Control::Number {
        min: (*DISK_SIZES.start()).into(),
        max: (*DISK_SIZES.end()).into(),
        placeholder: None,
    };
    let zones = "The nodes are spread over them. Zones can be added later, but not removed.";
    let system = "At least one pool must allow them.";
    vec![
        field("settings.zones", "Zones", zones, Value::Null, list(&catalogue.zones().join(", "))),
        field(
            "settings.image",
            "Image",
            "SKE keeps it up to date.",
            usual_image,
            one_of(&catalogue.images()),
        ),
        field("settings.diskGb", "Disk size (GB)", "Of each node.", USUAL_DISK_GB, sizes),
        field(
            "settings.diskType",
            "Disk type",
            "Left empty, SKE chooses.",
            Value::Null,
            one_of(&catalogue.disk_types()),
        ),
        field("settings.systemComponents", "Runs SKE's system components", system, true, Control::Toggle),
    ]
}

fn access_fields() -> Vec<Field> {
    let ranges = "Who can reach the API, up to ten; include this computer's public address. Empty allows all \
                  in a new cluster, and changes nothing in an existing one: open that with 0.0.0.0/0.";
    let name = "Up to 11 characters. Left empty, it is the cluster's name here. It cannot be changed later.";
    vec![
        allowed_ranges(ranges),
        field("settings.clusterName", "Name in SKE", name, Value::Null, Control::Text { placeholder: None }),
    ]
}
