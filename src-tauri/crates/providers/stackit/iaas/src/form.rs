//! The wizard's pages, with what the region offers now.

use std::collections::BTreeSet;

use keelyard_model::{Choice, Control, Field, FormPage, MachineType, Pool, Role};
use keelyard_provider_kit::form::{
    allowed_ranges, api_access, choice, field, lines, list, public_ports, required, text, user_data,
};
use serde_json::Value;

use crate::catalogue::{Catalogue, ServerType};
use crate::recipe::{DEFAULT_DISK_GB, LEAST_DISK_GB, MOST_DISK_GB};

const SUGGESTED_MIB: u64 = 4000;

/// There is no catalogue until an account is chosen.
pub fn pages(catalogue: Option<&Catalogue>) -> Vec<FormPage> {
    let zones = catalogue.map_or(&[][..], |catalogue| &catalogue.zones);
    let help = "For the pools that name none. Another zone replaces their machines one by one.";
    let zone = field(
        "location",
        "Zone",
        help,
        zones.first().cloned(),
        Control::Choice { choices: zone_choices(zones) },
    );
    let help = "One control-plane machine will do, and needs no workers; three survive the loss of one. \
                Another type or setting replaces a pool's machines one by one.";
    let pools = field("pools", "Node pools", help, Value::Null, pools(catalogue));
    vec![
        FormPage { title: "Location".into(), fields: vec![required(zone)] },
        FormPage { title: "Node pools".into(), fields: vec![required(pools)] },
        FormPage { title: "Network and access".into(), fields: access_fields() },
    ]
}

fn zone_choices(zones: &[String]) -> Vec<Choice> {
    let detail = |zone: &str| zone.ends_with("-m").then_some("Metro: mirrored across zones");
    zones.iter().map(|zone| choice(zone, zone, detail(zone))).collect()
}

fn pools(catalogue: Option<&Catalogue>) -> Control {
    let types = catalogue.map_or(&[][..], |catalogue| &catalogue.types);
    // Not every container image is built for Arm.
    let fitting = types.iter().min_by_key(|found| (found.memory_mib < SUGGESTED_MIB, found.is_arm));
    let pool = |name: &str, role| Pool {
        name: name.into(),
        role,
        count: Some(3),
        machine_type: fitting.map(|found| found.name.clone()),
        ..Pool::default()
    };
    let suggested = [pool("servers", Role::ControlPlane), pool("workers", Role::Worker)];
    Control::MachinePools {
        types: types.iter().map(machine_type).collect(),
        fields: pool_fields(catalogue.unwrap_or(&Catalogue::default())),
        suggested: suggested.into_iter().filter(|_| catalogue.is_some()).collect(),
        workers_only: false,
    }
}

fn machine_type(found: &ServerType) -> MachineType {
    MachineType {
        name: found.name.clone(),
        cores: found.cores.try_into().unwrap_or(u32::MAX),
        memory_gb: found.memory_mib as f64 / 1024.0,
        // A machine boots from a volume, not from its type's own disk.
        disk_gb: DEFAULT_DISK_GB.into(),
        detail: if found.is_arm { "Arm" } else { "x86" }.into(),
        monthly: None,
        unavailable: None,
    }
}

/// None is required, so all sit under "Advanced".
fn pool_fields(catalogue: &Catalogue) -> Vec<Field> {
    let open = |key: &str, label, help, control| {
        field(&format!("settings.{key}"), label, help, Value::Null, control)
    };
    let toggle = |key: &str, label, help, is_on: bool| Field {
        default: is_on.into(),
        ..open(key, label, help, Control::Toggle)
    };
    let among = |choices| Control::Choice { choices };
    let images: BTreeSet<_> = catalogue.images.iter().map(|image| image.name.as_str()).collect();
    let images = images.into_iter().map(|name| choice(name, name, None)).collect();
    let classes = catalogue.disk_classes.iter().map(|class| choice(class, class, None)).collect();
    let size = Control::Number {
        min: LEAST_DISK_GB.into(),
        max: MOST_DISK_GB.into(),
        placeholder: Some(DEFAULT_DISK_GB.to_string()),
    };
    let agent = vec![choice("true", "Install", None), choice("false", "Do not install", None)];
    let source = "image makes a new volume, ephemeral uses the type's own disk, and the id of a volume of yours boots one machine from it.";
    let one = "Yours, for a pool of one machine. They are never deleted.";
    let mail = "Any pod on these machines can then act as that service account.";
    vec![
        open("image", "Image", "Left empty, it is the newest Ubuntu LTS.", among(images)),
        open("zone", "Zone", "Left empty, it is the cluster's.", among(zone_choices(&catalogue.zones))),
        user_data(),
        open("bootVolumeSize", "Boot volume size", "In GB.", size),
        open("bootVolumeClass", "Boot volume class", "Left empty, STACKIT chooses.", among(classes)),
        open("bootVolumeSource", "Boot from", source, text("image")),
        toggle(
            "deleteBootVolume",
            "Delete the boot volume with its machine",
            "One that is kept stays billed.",
            true,
        ),
        open("volumes", "Extra volumes", one, list("Volume ids")),
        toggle(
            "publicAddress",
            "Public IP",
            "Workers without one are reached through a control-plane machine.",
            true,
        ),
        open("network", "Network", "One of yours that is routed to the cluster's.", text("Network id")),
        open("nicIds", "NICs", one, list("NIC ids")),
        open(
            "securityGroups",
            "Security groups",
            "Yours, in addition to the cluster's.",
            list("Security group ids"),
        ),
        open(
            "allowedAddresses",
            "Allowed source addresses",
            "What the NICs may send from besides their own address.",
            list("10.42.0.0/16"),
        ),
        open(
            "keyPair",
            "Key pair",
            "One of the service account's, for your own login.",
            text("Key pair name"),
        ),
        open(
            "affinityGroup",
            "Affinity group",
            "One of yours, to spread or gather the machines.",
            text("Affinity group id"),
        ),
        open("serviceAccountMail", "Service account", mail, text("name@sa.stackit.cloud")),
        open("agent", "STACKIT server agent", "Left empty, the image decides.", among(agent)),
        toggle("configDrive", "Config drive", "Gives the user data and metadata on a disk too.", false),
        open("serverLabels", "Server labels", "On the servers at STACKIT, one a line.", lines("team=shop")),
        open("metadata", "Server metadata", "One a line. Any pod can read it.", lines("key=value")),
    ]
}

fn access_fields() -> Vec<Field> {
    let ranges = "Who can reach SSH and the API; include this computer's public address. Empty allows all. You can \
                  change it even when you are locked out.";
    let network = "The id of a network to use, which is never deleted. Empty makes a new one. It cannot be changed later.";
    let controller = "Gives LoadBalancer Services a billed balancer each, in place of k3s's ServiceLB and Traefik. It \
                      puts your key in the cluster, and cannot be changed later.";
    let csi = "Gives each persistent volume claim a billed volume. It puts your key in the cluster.";
    vec![
        api_access("public-ip", "Public IP"),
        allowed_ranges(ranges),
        public_ports(),
        field("settings.network", "Existing network", network, Value::Null, text("Network id")),
        field(
            "settings.cloudController",
            "Install STACKIT's cloud controller",
            controller,
            false,
            Control::Toggle,
        ),
        field("settings.csi", "Install STACKIT's volume driver (CSI)", csi, false, Control::Toggle),
    ]
}
