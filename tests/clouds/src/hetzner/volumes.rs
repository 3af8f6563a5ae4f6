//! Volumes.

use serde_json::{Value, json};

use super::actions::{Aftermath, Course, on_success};
use super::error::{Result, ensure};
use super::input::Input;
use super::kind::Kind;
use super::locations::Location;
use super::project::{Project, edit};

pub(super) struct Volume {
    pub server: Option<u64>,
    pub location: &'static Location,
    size_gb: u64,
    format: Option<&'static str>,
    ready: bool,
}

impl Volume {
    pub fn render(&self, id: u64) -> Value {
        json!({
            "server": self.server,
            "assignee": self.server.map(|server| json!({"id": server, "type": "server"})),
            "location": self.location.render(),
            "size": self.size_gb,
            "linux_device": format!("/dev/disk/by-id/scsi-0HC_Volume_{id}"),
            "status": if self.ready { "available" } else { "creating" },
            "format": self.format,
        })
    }
}

impl Project {
    pub fn create_volume(&mut self, body: &Input) -> Result<Value> {
        body.allow(&["size", "name", "labels", "automount", "format", "location", "server"])?;
        let head = self.read_head(Kind::Volume, body)?;
        let size_gb = body.get("size").number(10..=10240)?;
        let format = body.get("format").optional(|field| field.one_of(&["ext4", "xfs"]))?;
        let server = body.get("server").optional(|field| self.read_id(Kind::Server, field))?;
        server.map(|server| self.check_unlocked(server)).transpose()?;
        let location = self.location_of_or(server, &body.get("location"))?;

        let id = self.add(head);
        self.volumes.insert(id, Volume { server: None, location, size_gb, format, ready: false });
        let action = self.start("create_volume", &[id], self.ordinary(&[id]), move |project, outcome| {
            edit(&mut project.volumes, id, |volume| volume.ready = true);
            if outcome == Err(Aftermath::Vanishes) {
                project.remove(id);
            }
        });
        let next = server.map(|server| self.start_attaching(id, server, Some(action)));
        Ok(json!({
            "volume": self.render(id),
            "action": self.render_action(action),
            "next_actions": self.render_actions(next),
        }))
    }

    pub fn attach_volume(&mut self, id: u64, body: &Input) -> Result<u64> {
        body.allow(&["server", "automount"])?;
        let server = self.read_id(Kind::Server, &body.get("server"))?;
        self.check_unlocked(server)?;
        self.check_attachable(id, self.servers[&server].location)?;
        Ok(self.start_attaching(id, server, None))
    }

    pub fn check_attachable(&self, id: u64, location: &Location) -> Result<()> {
        let volume = &self.volumes[&id];
        ensure(volume.server.is_none(), "service_error", "the volume is already attached")?;
        ensure(volume.location == location, "service_error", "the volume is in another location")
    }

    fn start_attaching(&mut self, id: u64, server: u64, after: Option<u64>) -> u64 {
        let course = Course { after, ..self.ordinary(&[id, server]) };
        let attach =
            move |project: &mut Project| edit(&mut project.volumes, id, |it| it.server = Some(server));
        self.start("attach_volume", &[id, server], course, on_success(attach))
    }

    pub fn detach_volume(&mut self, id: u64) -> Result<u64> {
        let server = self.volumes[&id].server;
        ensure(server.is_some(), "service_error", "the volume is not attached")?;
        let both = [id, server.unwrap_or(id)];
        self.check_unlocked(both[1])?;
        let detach = move |project: &mut Project| edit(&mut project.volumes, id, |it| it.server = None);
        Ok(self.start("detach_volume", &both, self.ordinary(&both), on_success(detach)))
    }
}
