//! What SKE offers in a region.

use keelyard_model::{Error, Result, Timestamp, text};
use keelyard_provider_kit::settings::{fault, quoted};
use serde::{Deserialize, Serialize};

use crate::version::Version;

const USUAL_IMAGE: &str = "flatcar";
const MAX_NAMED: usize = 12;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Catalogue {
    kubernetes_versions: Vec<Release>,
    machine_images: Vec<Image>,
    pub machine_types: Vec<MachineType>,
    volume_types: Vec<Named>,
    availability_zones: Vec<Named>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Release {
    version: String,
    state: String,
    expiration_date: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Image {
    name: String,
    versions: Vec<Release>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MachineType {
    pub name: String,
    pub cpu: u32,
    /// In GB.
    pub memory: f64,
    pub gpu: u32,
    pub architecture: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

impl Release {
    fn is_supported(&self) -> bool {
        self.state.eq_ignore_ascii_case("supported")
    }

    fn is_current(&self) -> bool {
        let end = self.expiration_date.as_ref().and_then(|end| end.parse::<Timestamp>().ok());
        end.is_none_or(|end| end > Timestamp::now())
    }

    /// A supported one ranks above any preview or deprecated one.
    fn rank(&self) -> (bool, Vec<u64>) {
        let numbers = self.version.split(|c: char| !c.is_ascii_digit());
        (self.is_supported(), numbers.filter_map(|number| number.parse().ok()).collect())
    }
}

impl Catalogue {
    pub fn zones(&self) -> Vec<&str> {
        self.availability_zones.iter().map(|zone| zone.name.as_str()).collect()
    }

    pub fn disk_types(&self) -> Vec<&str> {
        self.volume_types.iter().map(|kind| kind.name.as_str()).collect()
    }

    pub fn type_names(&self) -> Vec<&str> {
        self.machine_types.iter().map(|kind| kind.name.as_str()).collect()
    }

    pub fn images(&self) -> Vec<&str> {
        let usable =
            self.machine_images.iter().filter(|image| image.versions.iter().any(Release::is_current));
        usable.map(|image| image.name.as_str()).collect()
    }

    /// Its name and best version.
    pub fn image(&self, wanted: Option<&str>) -> Result<(&str, &str)> {
        let names = self.images();
        let usual = names.iter().find(|name| **name == USUAL_IMAGE).or(names.first());
        let name = wanted.or(usual.copied()).unwrap_or(USUAL_IMAGE);
        let best = self.machine_images.iter().find(|image| image.name == name).and_then(|image| {
            let current = image.versions.iter().filter(|release| release.is_current());
            Some((image.name.as_str(), current.max_by_key(|release| release.rank())?.version.as_str()))
        });
        best.ok_or_else(|| fault("image", format!("SKE has no image {}.", quoted(name)), use_one_of(&names)))
    }

    /// The newest of each supported minor, newest first.
    pub fn supported_versions(&self) -> Vec<Version> {
        let supported = self.kubernetes_versions.iter().filter(|it| it.is_supported() && it.is_current());
        let mut versions: Vec<_> = supported.filter_map(|release| Version::parse(&release.version)).collect();
        versions.sort_by(|a, b| b.cmp(a));
        versions.dedup_by_key(|version| version.minor());
        versions
    }

    /// The exact version to order.
    pub fn version(&self, wanted: Option<Version>) -> Result<Version> {
        let current = self.kubernetes_versions.iter().filter(|release| release.is_current());
        let ranked = current.filter_map(|it| Some((it.is_supported(), Version::parse(&it.version)?)));
        let best = ranked.filter(|(_, exact)| wanted.is_none_or(|wanted| wanted.admits(*exact))).max();
        best.map(|(_, exact)| exact).ok_or_else(|| {
            let wanted = wanted.map_or("any version".into(), |wanted| format!("Kubernetes {wanted}"));
            let offered: Vec<_> = self.supported_versions().iter().map(Version::to_string).collect();
            Error::invalid(format!("SKE does not offer {wanted}."), use_one_of(&offered)).at("version")
        })
    }
}

pub fn use_one_of(names: &[impl AsRef<str>]) -> String {
    let first: Vec<_> = names.iter().take(MAX_NAMED).map(|name| text::one_line(name.as_ref())).collect();
    match names.len() {
        0 => "Check the account's region.".into(),
        1..=MAX_NAMED => format!("Use one of: {}.", first.join(", ")),
        all => format!("Use one of the {all} that it offers, such as {}.", first.join(", ")),
    }
}
