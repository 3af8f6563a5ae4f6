//! What can be ordered, kept as the API shows it.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::error::Result;
use super::input::Input;
use super::locations::{LOCATIONS, Location};
use super::prices::with_traffic;

const EUROPE: &[&str] = &["fsn1", "nbg1", "hel1"];
const AMERICA: &[&str] = &["ash", "hil"];
const NOT_AMERICA: &[&str] = &["fsn1", "nbg1", "hel1", "sin"];
const EVERYWHERE: &[&str] = &["fsn1", "nbg1", "hel1", "ash", "hil", "sin"];

/// Name, cores, memory and disk in GB, cents a month, locations.
type Size = (&'static str, u64, u64, u64, u64, &'static [&'static str]);

const OLDER: [Size; 10] = [
    ("cx22", 2, 4, 40, 450, EUROPE),
    ("cpx11", 2, 2, 40, 500, AMERICA),
    ("cpx21", 3, 4, 80, 900, AMERICA),
    ("cpx31", 4, 8, 160, 1600, AMERICA),
    ("cpx41", 8, 16, 240, 3000, AMERICA),
    ("cpx51", 16, 32, 360, 6000, AMERICA),
    ("cax11", 2, 4, 40, 450, EUROPE),
    ("cax21", 4, 8, 80, 750, EUROPE),
    ("cax31", 8, 16, 160, 1400, EUROPE),
    ("cax41", 16, 32, 320, 2800, EUROPE),
];

const NEWER: [Size; 16] = [
    ("ccx13", 2, 8, 80, 1500, EVERYWHERE),
    ("ccx23", 4, 16, 160, 3000, EVERYWHERE),
    ("ccx33", 8, 32, 240, 6000, EVERYWHERE),
    ("ccx43", 16, 64, 360, 12000, EVERYWHERE),
    ("ccx53", 32, 128, 600, 24000, EVERYWHERE),
    ("ccx63", 48, 192, 960, 36000, EVERYWHERE),
    ("cpx12", 1, 2, 40, 600, &["sin"]),
    ("cpx22", 2, 4, 80, 800, NOT_AMERICA),
    ("cpx32", 4, 8, 160, 1400, NOT_AMERICA),
    ("cpx42", 8, 16, 320, 2500, NOT_AMERICA),
    ("cpx52", 12, 24, 480, 3600, NOT_AMERICA),
    ("cpx62", 16, 32, 640, 5000, NOT_AMERICA),
    ("cx23", 2, 4, 40, 400, EUROPE),
    ("cx33", 4, 8, 80, 700, EUROPE),
    ("cx43", 8, 16, 160, 1200, EUROPE),
    ("cx53", 16, 32, 320, 2200, EUROPE),
];

/// Enough made-up types to push the cx ones past the largest first page.
const FILLERS: u64 = 30;

const SYSTEMS: [(&str, &str); 14] = [
    ("alma", "9"),
    ("alma", "10"),
    ("centos-stream", "9"),
    ("centos-stream", "10"),
    ("debian", "12"),
    ("debian", "13"),
    ("fedora", "43"),
    ("fedora", "44"),
    ("opensuse", "16"),
    ("rocky", "9"),
    ("rocky", "10"),
    ("ubuntu", "22.04"),
    ("ubuntu", "26.04"),
    ("ubuntu", "24.04"),
];

#[derive(Default)]
pub(super) struct Catalogue {
    pub server_types: Vec<Value>,
    pub balancer_types: Vec<Value>,
    pub images: Vec<Value>,
}

impl Catalogue {
    /// In fsn1, cx53 is out of stock and cx22 is past its end. In ash, cpx11 is deprecated but still sold.
    pub fn stocked() -> Self {
        let named = |size: Size| (size.0.to_owned(), size);
        let fillers =
            (1..=FILLERS).map(|n| (format!("sim{n}"), ("", 8, 16 + n, 200, 9000 + 100 * n, &["hil"][..])));
        let sizes = OLDER.map(named).into_iter().chain(fillers).chain(NEWER.map(named));
        let mut catalogue = Self {
            server_types: sizes.zip(1..).map(|((name, size), id)| server_type(id, &name, size)).collect(),
            balancer_types: vec![
                balancer_type(1, "lb11", 5, 25, 600),
                balancer_type(2, "lb21", 15, 75, 1800),
                balancer_type(3, "lb31", 30, 150, 3600),
            ],
            images: Vec::new(),
        };
        for (system, version) in SYSTEMS {
            catalogue.add_system(system, version);
        }
        catalogue.offer_mut("cx53", "fsn1")["available"] = json!(false);
        for location in EUROPE {
            catalogue.offer_mut("cx22", location)["deprecation"] = deprecation("2026-01-01T00:00:00+00:00");
        }
        catalogue.offer_mut("cpx11", "ash")["deprecation"] = deprecation("2099-01-01T00:00:00+00:00");
        catalogue
    }

    pub fn add_system(&mut self, system: &str, version: &str) {
        for architecture in ["arm", "x86"] {
            self.images.push(image(1001 + self.images.len() as u64, system, version, architecture));
        }
    }

    pub fn offer_mut(&mut self, name: &str, location: &str) -> &mut Value {
        let server_type = self.server_types.iter_mut().find(|server_type| server_type["name"] == name);
        let offers = server_type.and_then(|server_type| server_type["locations"].as_array_mut());
        let offer = offers.and_then(|offers| offers.iter_mut().find(|offer| offer["name"] == location));
        offer.unwrap_or_else(|| panic!("the catalogue has no {name} in {location}"))
    }

    /// Whether a type is in stock, or `None` if it is not sold there, or no longer.
    pub fn stock(&self, server_type: usize, location: &Location, now: Timestamp) -> Option<bool> {
        let offers = self.server_types[server_type]["locations"].as_array()?;
        let offer = offers.iter().find(|offer| offer["name"] == location.name)?;
        let end = offer["deprecation"]["unavailable_after"].as_str().and_then(|end| end.parse().ok());
        end.is_none_or(|end: Timestamp| end > now).then(|| offer["available"] == true)
    }
}

pub(super) fn is_called(entry: &Value, id_or_name: &str) -> bool {
    entry["name"] == id_or_name || id_or_name.parse::<u64>().is_ok_and(|id| entry["id"] == id)
}

/// The position of the entry that a field names.
pub(super) fn read_entry(entries: &[Value], field: &Input) -> Result<usize> {
    let wanted = field.id_or_name()?;
    entries.iter().position(|entry| is_called(entry, &wanted)).ok_or_else(|| field.invalid("not found"))
}

fn deprecation(end: &str) -> Value {
    json!({"announced": "2025-10-16T06:00:00+00:00", "unavailable_after": end})
}

fn server_type(id: u64, name: &str, (_, cores, memory, disk, cents, places): Size) -> Value {
    let locations = || LOCATIONS.iter().filter(|location| places.contains(&location.name));
    let offer = |location: &Location| json!({"id": location.id, "name": location.name, "deprecation": null, "recommended": true, "available": true});
    let (cpu_type, category) = match &name[..2] {
        "cc" => ("dedicated", "general_purpose"),
        "cx" | "ca" => ("shared", "cost_optimized"),
        _ => ("shared", "regular_purpose"),
    };
    json!({
        "id": id,
        "name": name,
        "description": name.to_uppercase(),
        "cores": cores,
        "memory": memory as f64,
        "disk": disk,
        "prices": locations().map(|location| with_traffic(location, cents)).collect::<Value>(),
        "storage_type": "local",
        "cpu_type": cpu_type,
        "category": category,
        "architecture": if name.starts_with("cax") { "arm" } else { "x86" },
        "deprecation": null,
        "locations": locations().map(offer).collect::<Value>(),
    })
}

fn balancer_type(id: u64, name: &str, services: u64, targets: u64, cents: u64) -> Value {
    json!({
        "id": id,
        "name": name,
        "description": name.to_uppercase(),
        "max_connections": 10_000 * id,
        "max_services": services,
        "max_targets": targets,
        "max_assigned_certificates": 10 * id,
        "deprecation": null,
        "prices": LOCATIONS.iter().map(|location| with_traffic(location, cents)).collect::<Value>(),
    })
}

fn image(id: u64, system: &str, version: &str, architecture: &str) -> Value {
    let name = format!("{system}-{version}");
    json!({
        "id": id,
        "type": "system",
        "status": "available",
        "name": name,
        "description": format!("{}{} {version}", system[..1].to_uppercase(), &system[1..]),
        "image_size": null,
        "disk_size": 5,
        "created": "2025-06-01T00:00:00+00:00",
        "created_from": null,
        "bound_to": null,
        "os_flavor": system.trim_end_matches("-stream"),
        "os_version": version,
        "rapid_deploy": true,
        "protection": {"delete": false},
        "deprecation": (name == "fedora-43").then(|| deprecation("2027-02-12T00:00:00+00:00")),
        "deleted": null,
        "labels": {},
        "architecture": architecture,
    })
}
