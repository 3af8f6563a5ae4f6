//! Volumes, and their attachment to servers.

use serde_json::{Value, json};

use super::bodies;
use super::catalogue::{self, DEFAULT_DISK_CLASS, ZONES};
use super::error::{Result, ensure};
use super::project::{Item, Kind, Project};
use super::shape::Checked;

impl Item {
    pub fn attach_volume(&mut self, server: &str, goes_with: Option<u64>) {
        self.goes_with = goes_with;
        self.change(&json!({"serverId": server, "status": "ATTACHED"}));
    }

    pub fn detach_volume(&mut self) {
        self.goes_with = None;
        self.change(&json!({"serverId": null, "status": "AVAILABLE"}));
    }

    pub fn attachment(&self) -> Value {
        let goes_along = self.goes_with.is_some();
        json!({"serverId": self.json["serverId"], "volumeId": self.id, "deleteOnTermination": goes_along})
    }
}

pub(super) fn ensure_zone(zone: &str) -> Result<()> {
    ensure(ZONES.contains(&zone), 400, "the requested availability zone is not available")
}

pub(super) fn usable_image(id: &str, disk_size: u64) -> Result<&'static Value> {
    let image = catalogue::image(id)?;
    ensure(image["status"] == "AVAILABLE", 400, "the image is not available")?;
    ensure(
        disk_size >= image["minDiskSize"].number(),
        400,
        "the disk is smaller than the image's minDiskSize",
    )?;
    Ok(image)
}

impl Project {
    pub fn create_volume(&mut self, body: &Value) -> Result<Value> {
        bodies::VOLUME.check(body)?;
        let fields = self.design_volume(body, 413)?;
        Ok(self.add(Kind::Volume, &fields).json.clone())
    }

    /// The fields of a volume that could be added now. `over_quota` is the status of that refusal.
    pub fn design_volume(&self, wishes: &Value, over_quota: u16) -> Result<Value> {
        let (size, source) = (wishes["size"].number(), &wishes["source"]);
        let is_bootable = match source["type"].text() {
            "image" => usable_image(source["id"].text(), size).map(|_| true)?,
            "volume" => self.find(Kind::Volume, source["id"].text())?.json["bootable"] == true,
            _ => false,
        };
        let defaults = json!({
            "status": "AVAILABLE", "performanceClass": DEFAULT_DISK_CLASS, "bootable": is_bootable, "labels": {},
        });
        let fields = defaults.with(wishes);
        ensure_zone(fields["availabilityZone"].text())?;
        catalogue::disk_class(fields["performanceClass"].text())?;
        self.ensure_room(over_quota, &[("volumes", 1), ("gigabytes", size)])?;
        Ok(fields)
    }

    pub fn delete_volume(&mut self, id: &str) -> Result<()> {
        let volume = self.find(Kind::Volume, id)?;
        ensure(volume.json["serverId"].is_null(), 409, "the volume is attached to a server")?;
        self.remove(volume.serial);
        Ok(())
    }

    pub fn ensure_attachable(&self, id: &str, zone: &str, conflict: u16) -> Result<()> {
        let volume = &self.find(Kind::Volume, id)?.json;
        ensure(volume["serverId"].is_null(), conflict, "the volume is attached to a server")?;
        ensure(volume["availabilityZone"] == zone, 400, "the volume is in another availability zone")
    }

    pub fn attach_volume(&mut self, server_id: &str, id: &str, body: &Value) -> Result<Value> {
        bodies::ATTACHMENT.check(body)?;
        let server = self.ensure_settled(server_id)?;
        self.ensure_attachable(id, server.json["availabilityZone"].text(), 409)?;
        let goes_with = (body["deleteOnTermination"] == true).then_some(server.serial);
        let volume = self.find_mut(Kind::Volume, id)?;
        volume.attach_volume(server_id, goes_with);
        Ok(volume.attachment())
    }

    pub fn detach_volume(&mut self, server: &str, id: &str) -> Result<()> {
        let boots_from_it = self.ensure_settled(server)?.json["bootVolume"]["id"] == id;
        ensure(!boots_from_it, 409, "the boot volume cannot be detached")?;
        let volume = self.find_mut(Kind::Volume, id)?;
        ensure(volume.json["serverId"] == server, 404, "volume attachment not found")?;
        volume.detach_volume();
        Ok(())
    }
}
