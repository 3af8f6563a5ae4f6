//! The wizard's pages, with what Harvester offers now.

use std::ops::RangeInclusive;

use keelyard_harvester_api::{Object, guest_terms};
use keelyard_model::{Choice, ClusterSpec, Control, Field, FormPage, Pool, Role};
use keelyard_provider_kit::form::{choice, field, required};
use keelyard_provider_kit::settings::word;
use serde_json::{Value, json};

use crate::catalogue::{self, Catalogue};
use crate::recipe::{self, Size};
use crate::settings;

const FIXED: &str = "It cannot be changed later.";

pub fn pages(draft: &ClusterSpec, catalogue: &Catalogue) -> Vec<FormPage> {
    let help = "One control-plane machine will do, and needs no workers; three survive the loss of one. \
                Another size or image replaces a pool's machines one by one.";
    let pools = required(field("pools", "Node pools", help, Value::Null, pools(draft, catalogue)));
    vec![
        FormPage { title: "Placement".into(), fields: placement(draft, catalogue) },
        FormPage { title: "Node pools".into(), fields: vec![pools] },
        FormPage {
            title: "Access and storage".into(),
            fields: [access(draft, catalogue), storage(catalogue)].concat(),
        },
    ]
}

/// What the account may not list, it may still be allowed to name.
fn among(choices: Vec<Choice>, placeholder: &str) -> Control {
    if choices.is_empty() {
        Control::Text { placeholder: Some(placeholder.into()) }
    } else {
        Control::Choice { choices }
    }
}

fn number(range: RangeInclusive<u32>) -> Control {
    Control::Number { min: (*range.start()).into(), max: (*range.end()).into(), placeholder: None }
}

fn placement(draft: &ClusterSpec, catalogue: &Catalogue) -> Vec<Field> {
    let namespaces = catalogue.namespaces.iter().map(|name| choice(name, name, None)).collect();
    let namespace = format!("The cluster can change any volume in it, so give it one of its own. {FIXED}");
    let networks = catalogue.networks.iter().map(|network| {
        let range = catalogue::route(network).map(|(range, _)| range.to_string());
        choice(&network.reference(), &network.reference(), range.as_deref())
    });
    let network = format!("It needs a DHCP server, and this computer must reach it. {FIXED}");
    let image = "A cloud image with cloud-init and systemd, such as Debian's or Ubuntu's.";
    let is_near = |it: &&Value| Some(it.namespace()) == catalogue.namespace.as_deref();
    let nearest = catalogue.networks.iter().find(is_near).or(catalogue.networks.first());
    vec![
        required(field(
            "settings.namespace",
            "Namespace",
            &namespace,
            catalogue.namespace.clone(),
            among(namespaces, "default"),
        )),
        required(field(
            "settings.network",
            "Network",
            &network,
            nearest.map(Object::reference),
            among(networks.collect(), "namespace/name"),
        )),
        required(field(
            "settings.image",
            "Image",
            image,
            suggested_image(catalogue).map(Object::reference),
            images(catalogue),
        )),
        keys(draft, catalogue),
    ]
}

/// An installer's ISO would never answer.
fn suggested_image(catalogue: &Catalogue) -> Option<&Value> {
    catalogue.images.iter().min_by_key(|image| {
        let name = image.text("/spec/displayName").to_lowercase();
        let is_known =
            ["debian", "ubuntu", "suse", "rocky", "alma"].iter().any(|system| name.contains(system));
        let is_iso = name.ends_with(".iso") || image.label("harvesterhci.io/image-type") == Some("iso");
        (is_iso, !is_known, catalogue::least_disk_gib(image) > Size::DEFAULT.disk_gib.into())
    })
}

fn images(catalogue: &Catalogue) -> Control {
    let choices = catalogue.images.iter().map(|image| {
        let detail = format!("{}, {} GiB", image.reference(), catalogue::least_disk_gib(image));
        choice(&image.reference(), image.word("/spec/displayName").unwrap_or(image.name()), Some(&detail))
    });
    among(choices.collect(), "namespace/name")
}

/// A choice takes one key, so a spec that has a list keeps it.
fn keys(draft: &ClusterSpec, catalogue: &Catalogue) -> Field {
    let choices = catalogue
        .keys
        .iter()
        .map(|key| choice(&key.reference(), &key.reference(), key.word("/status/fingerPrint")));
    let control = match draft.settings.get("sshKeys") {
        Some(Value::Array(_)) => Control::List { placeholder: Some("namespace/name".into()) },
        _ => among(choices.collect(), "namespace/name"),
    };
    let help = "For your own login. Another key replaces the machines one by one.";
    field("settings.sshKeys", "SSH key", help, Value::Null, control)
}

fn pools(draft: &ClusterSpec, catalogue: &Catalogue) -> Control {
    let chosen =
        catalogue.images.iter().find(|it| draft.settings.get("image") == Some(&json!(it.reference())));
    let least_disk = chosen.or(suggested_image(catalogue)).map_or(0, catalogue::least_disk_gib);
    let Size { cores, memory_gib, disk_gib, .. } = Size::DEFAULT;
    let sizes = [
        ("cores", "CPU cores", cores.into(), recipe::CORES),
        ("memoryGib", "Memory (GiB)", memory_gib.into(), recipe::MEMORY_GIB),
        ("diskGib", "Disk (GiB)", least_disk.max(disk_gib.into()), recipe::DISK_GIB),
    ];
    let pool = |name: &str, role| Pool {
        name: name.into(),
        role,
        count: Some(3),
        settings: sizes.iter().map(|(key, _, default, _)| ((*key).to_owned(), json!(default))).collect(),
        ..Pool::default()
    };
    let suggested = vec![pool("servers", Role::ControlPlane), pool("workers", Role::Worker)];
    let sizes = sizes.into_iter().map(|(key, label, default, range)| Field {
        help: None,
        ..required(field(&format!("settings.{key}"), label, "", default, number(range)))
    });
    let data = "A second, blank disk. It is deleted with its machine.";
    let more = [
        field("settings.dataDiskGib", "Data disk (GiB)", data, Value::Null, number(recipe::DATA_DISK_GIB)),
        field("settings.image", "Image", "Left empty, it is the cluster's.", Value::Null, images(catalogue)),
    ];
    Control::MachinePools {
        types: Vec::new(),
        fields: sizes.chain(more).collect(),
        suggested,
        workers_only: false,
    }
}

/// A field that does not apply is still shown while it has a value, so that it can be cleared.
fn access(draft: &ClusterSpec, catalogue: &Catalogue) -> Vec<Field> {
    let written = |key: &str| word(&draft.settings, key).ok().flatten().map(|word| word.to_lowercase());
    let has_balancer = written("apiAccess").as_deref() != Some(settings::KUBE_VIP);
    let applies = |key: &str| match key {
        "ipam" => has_balancer,
        "ipPool" => has_balancer && written("ipam").as_deref() != Some("dhcp"),
        "virtualIp" => !has_balancer,
        _ => true,
    };
    let mut fields = access_fields(catalogue);
    fields.retain(|field| {
        let key = field.key.trim_start_matches("settings.");
        applies(key) || written(key).is_some()
    });
    fields
}

fn access_fields(catalogue: &Catalogue) -> Vec<Field> {
    let ways = vec![
        choice(settings::BALANCER, "Harvester's load balancer", Some("An address on the hosts' network")),
        choice(settings::KUBE_VIP, "kube-vip", Some("An address of yours on the machines' network")),
    ];
    let sources = vec![choice("pool", "An IP pool", None), choice("dhcp", "DHCP", None)];
    let has_no_room = catalogue
        .ip_pools
        .as_ref()
        .is_some_and(|pools| pools.iter().all(|it| catalogue::free_addresses(it) == 0));
    let pools = catalogue.ip_pools.iter().flatten().map(|pool| {
        choice(pool.name(), pool.name(), Some(&format!("{} free", catalogue::free_addresses(pool))))
    });
    vec![
        field(
            "settings.apiAccess",
            "API access",
            FIXED,
            settings::BALANCER,
            Control::Choice { choices: ways },
        ),
        // A required field's default is written into the spec.
        Field {
            required: has_no_room,
            ..field(
                "settings.ipam",
                "Balancer address from",
                "The machines and this computer need a route to it.",
                if has_no_room { "dhcp" } else { "pool" },
                Control::Choice { choices: sources },
            )
        },
        field(
            "settings.ipPool",
            "IP pool",
            "For the load balancer. Left empty, Harvester chooses.",
            Value::Null,
            among(pools.collect(), "Pool name"),
        ),
        field(
            "settings.virtualIp",
            "Virtual IP",
            "For kube-vip: a free address that DHCP does not hand out. It cannot be changed later.",
            Value::Null,
            Control::Text { placeholder: Some("192.0.2.10".into()) },
        ),
    ]
}

fn storage(catalogue: &Catalogue) -> Vec<Field> {
    let classes = catalogue.classes.iter().map(|class| choice(class.name(), class.name(), None)).collect();
    let csi = format!("Gives each claim a Harvester volume. {}", guest_terms().storage_warning);
    vec![
        field("settings.csi", "Install Harvester's storage driver (CSI)", &csi, true, Control::Toggle),
        field(
            "settings.storageClass",
            "Storage class",
            "For data disks and the storage driver. Left empty, it is Harvester's default.",
            Value::Null,
            among(classes, "harvester-longhorn"),
        ),
        field(
            "settings.credentialDays",
            "Credential lifetime (days)",
            "Of the cluster's own token for Harvester. Left empty, it lasts until the cluster is destroyed.",
            Value::Null,
            number(settings::CREDENTIAL_DAYS),
        ),
    ]
}
