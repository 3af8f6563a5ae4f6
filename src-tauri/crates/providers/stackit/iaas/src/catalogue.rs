//! What a region offers: zones, machine types, images and disk classes. It has no prices.

use std::cmp::Reverse;

use keelyard_model::{Error, Result};
use keelyard_provider_kit::settings::{fault, quoted};
use serde_json::Value;

use crate::project::Project;

#[derive(Default)]
pub struct Catalogue {
    pub zones: Vec<String>,
    /// Smallest first.
    pub types: Vec<ServerType>,
    /// Those that can be used, newest first.
    pub images: Vec<Image>,
    pub disk_classes: Vec<String>,
}

pub struct ServerType {
    pub name: String,
    pub cores: u64,
    pub memory_mib: u64,
    pub disk_gb: u64,
    pub is_arm: bool,
}

pub struct Image {
    pub id: String,
    pub name: String,
    pub least_disk_gb: u64,
    pub is_arm: bool,
    pub is_public: bool,
    /// The year of an Ubuntu release with long-term support.
    ubuntu: Option<u32>,
}

impl Catalogue {
    pub async fn read(project: &Project) -> Result<Self> {
        let zones = format!("/v2/regions/{}/availability-zones", project.0.account.region);
        let (zones, types, mut images, classes) = tokio::try_join!(
            project.items("list the zones", &zones),
            project.items("list the machine types", "~/machine-types"),
            project.items("list the images", "~/images?all=true"),
            project.items("list the disk classes", "~/volume-performance-classes"),
        )?;
        let mut types: Vec<_> = types.iter().filter_map(ServerType::read).collect();
        types.sort_by_key(|found| (found.cores, found.memory_mib, found.name.clone()));
        images.sort_by_cached_key(|image| Reverse(image["createdAt"].as_str().map(str::to_owned)));
        Ok(Self {
            zones: zones.iter().filter_map(Value::as_str).map(Into::into).collect(),
            types,
            images: images.iter().filter_map(Image::read).collect(),
            disk_classes: classes.iter().filter_map(|class| class["name"].as_str()).map(Into::into).collect(),
        })
    }

    pub fn check_zone(&self, zone: &str) -> Result<()> {
        let message = match zone {
            _ if self.zones.iter().any(|known| known == zone) => return Ok(()),
            "" => "The spec has no zone.".into(),
            _ => format!("The account's region has no zone {}.", quoted(zone)),
        };
        Err(Error::invalid(message, format!("Choose one of: {}.", self.zones.join(", "))))
    }

    pub fn server_type(&self, name: &str) -> Option<&ServerType> {
        self.types.iter().find(|found| found.name.eq_ignore_ascii_case(name))
    }

    /// By id or by name, or else STACKIT's newest Ubuntu with long-term support.
    pub fn image(&self, wanted: Option<&str>, server_type: &ServerType) -> Result<&Image> {
        let fitting = self.images.iter().filter(|image| image.is_arm == server_type.is_arm);
        // Of one release's images, the plain one has the shortest name.
        let ubuntus = fitting.clone().filter(|image| image.is_public && image.ubuntu.is_some());
        let default = ubuntus.min_by_key(|image| (Reverse(image.ubuntu), image.name.len()));
        let found = match wanted {
            // Anyone can share an image under a known name, so STACKIT's own come first.
            Some(wanted) => fitting
                .filter(|image| image.id == wanted || image.name.eq_ignore_ascii_case(wanted))
                .min_by_key(|image| !image.is_public),
            None => default,
        };
        found.ok_or_else(|| {
            let (wanted, name) = (quoted(wanted.unwrap_or("Ubuntu")), &server_type.name);
            let example =
                default.map(|image| format!(", such as {}", quoted(&image.name))).unwrap_or_default();
            let action = format!("Give an image's id or name{example}.");
            fault("image", format!("STACKIT has no image {wanted} for the type {name}."), action)
        })
    }
}

impl ServerType {
    fn read(json: &Value) -> Option<Self> {
        let name = json["name"].as_str()?;
        let specs = json["extraSpecs"].to_string().to_lowercase();
        let mut words = specs.split(|c: char| !c.is_ascii_alphanumeric());
        Some(Self {
            name: name.into(),
            cores: json["vcpus"].as_u64()?,
            memory_mib: json["ram"].as_u64()?,
            disk_gb: json["disk"].as_u64().unwrap_or(0),
            // No field says so. The Arm families' names end in r, as in g1r.2d.
            is_arm: name.split('.').next()?.ends_with('r')
                || words.any(|word| ["arm", "arm64", "aarch64", "ampere"].contains(&word)),
        })
    }
}

impl Image {
    fn read(json: &Value) -> Option<Self> {
        let config = &json["config"];
        let version =
            config["operatingSystemVersion"].as_str().filter(|_| config["operatingSystemDistro"] == "ubuntu");
        let year = version.and_then(|version| version.strip_suffix(".04")?.parse().ok());
        let image = Self {
            id: json["id"].as_str()?.into(),
            name: json["name"].as_str()?.into(),
            least_disk_gb: json["minDiskSize"].as_u64().unwrap_or(0),
            is_arm: config["architecture"] == "arm64",
            is_public: json["scope"] == "public",
            ubuntu: year.filter(|year| year % 2 == 0),
        };
        (json["status"] == "AVAILABLE" && config["operatingSystem"] != "windows").then_some(image)
    }
}
