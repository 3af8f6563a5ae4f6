//! What a pool's machines are made from. A machine that was made from another recipe is replaced.

use std::ops::RangeInclusive;

use keelyard_k3s::Slot;
use keelyard_model::{ClusterSpec, Pool, Result};
use keelyard_provider_kit::settings::{fault, in_pool, number};

use crate::settings::{self, Reference};

pub const KEYS: [&str; 5] = ["cores", "memoryGib", "diskGib", "dataDiskGib", "image"];
pub const CORES: RangeInclusive<u32> = 1..=256;
pub const MEMORY_GIB: RangeInclusive<u32> = 1..=4096;
pub const DISK_GIB: RangeInclusive<u32> = 10..=65_536;
pub const DATA_DISK_GIB: RangeInclusive<u32> = 1..=65_536;

#[derive(Clone, Copy)]
pub struct Size {
    pub cores: u32,
    pub memory_gib: u32,
    pub disk_gib: u32,
    pub data_disk_gib: Option<u32>,
}

impl Size {
    pub const DEFAULT: Self = Self { cores: 2, memory_gib: 4, disk_gib: 40, data_disk_gib: None };

    pub fn of(pool: &Pool) -> Result<Self> {
        let own = &pool.settings;
        Ok(Self {
            cores: number(own, "cores", CORES)?.unwrap_or(Self::DEFAULT.cores),
            memory_gib: number(own, "memoryGib", MEMORY_GIB)?.unwrap_or(Self::DEFAULT.memory_gib),
            disk_gib: number(own, "diskGib", DISK_GIB)?.unwrap_or(Self::DEFAULT.disk_gib),
            data_disk_gib: number(own, "dataDiskGib", DATA_DISK_GIB)?,
        })
    }

    pub fn words(self) -> String {
        size(self.cores.into(), self.memory_gib.into())
    }
}

pub struct Recipe {
    pub size: Size,
    pub image: Reference,
    /// The field of the spec that names the image.
    pub image_field: String,
    pub keys: Vec<Reference>,
    /// `None` is Harvester's default, or no data disk.
    pub data_class: Option<String>,
}

impl Recipe {
    /// A fault has its place in the spec.
    pub fn of(spec: &ClusterSpec, pool: &Pool) -> Result<Self> {
        let index = spec.pools.iter().position(|found| found == pool).unwrap_or_default();
        let size = Size::of(pool).map_err(|fault| in_pool(index, fault))?;
        let own =
            settings::reference(spec, &pool.settings, "image").map_err(|fault| in_pool(index, fault))?;
        let (image, image_field) = match (own, settings::reference(spec, &spec.settings, "image")?) {
            (Some(image), _) => (image, format!("pools.{index}.settings.image")),
            (None, Some(image)) => (image, "settings.image".into()),
            (None, None) => {
                let action = "Name one of Harvester's cloud images, as namespace/name.";
                return Err(fault("image", "The spec has no image.", action));
            }
        };
        let data_class = settings::storage_class(spec)?.filter(|_| size.data_disk_gib.is_some());
        Ok(Self { size, image, image_field, keys: settings::ssh_keys(spec)?, data_class })
    }

    /// `None` if the spec no longer asks for such a machine.
    pub fn for_slot(spec: &ClusterSpec, slot: &Slot) -> Option<Self> {
        let pool = spec.pools.iter().find(|pool| pool.name == slot.pool)?;
        Self::of(spec, pool).ok().filter(|recipe| recipe.request() == slot.request)
    }

    /// What was left open is left out, so that a later release's new setting replaces nothing.
    pub fn inputs(&self) -> String {
        let mut inputs = vec![format!("image={}", self.image), format!("disk={}", self.size.disk_gib)];
        inputs.extend(self.size.data_disk_gib.map(|gib| format!("data={gib}")));
        inputs.extend(self.data_class.iter().map(|class| format!("class={class}")));
        inputs.extend(self.keys.iter().map(|key| format!("key={key}")));
        inputs.join(" ")
    }

    pub fn request(&self) -> String {
        request(&self.size.words(), &self.inputs())
    }
}

/// Stands for a machine type. It is part of every stored `Slot::request`.
pub fn size(cores: u64, memory_gib: u64) -> String {
    format!("{cores} CPU, {memory_gib} GiB")
}

pub fn request(size: &str, inputs: &str) -> String {
    format!("{size}; {inputs}")
}
