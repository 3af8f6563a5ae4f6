//! Snapshots, the only images that a project owns. Their head's name is their description.

use serde_json::{Value, json};

use super::error::Result;
use super::input::Input;
use super::kind::Kind;
use super::labels::read_labels;
use super::project::{Project, edit, merged};

const SIZE_GB: f64 = 2.5;

pub(super) struct Snapshot {
    ready: bool,
    /// The fields that come from the server.
    origin: Value,
}

impl Snapshot {
    pub fn render(&self, description: &str) -> Value {
        let own = json!({
            "type": "snapshot",
            "status": if self.ready { "available" } else { "creating" },
            "name": null,
            "description": description,
            "image_size": self.ready.then_some(SIZE_GB),
            "bound_to": null,
            "os_version": null,
            "rapid_deploy": false,
            "deprecation": null,
            "deleted": null,
        });
        merged(own, self.origin.clone())
    }
}

impl Project {
    pub fn create_snapshot(&mut self, server: u64, body: &Input) -> Result<Value> {
        body.allow(&["description", "type", "labels"])?;
        body.get("type").optional(|field| field.one_of(&["snapshot"]))?;
        let description = body.get("description").optional(Input::text)?.unwrap_or("snapshot");
        let id = self.add(self.head(Kind::Image, description.to_owned(), read_labels(&body.get("labels"))?));
        let source = self.render(server);
        let origin = json!({
            "created_from": {"id": server, "name": source["name"]},
            "disk_size": source["primary_disk_size"],
            "os_flavor": source["image"]["os_flavor"],
            "architecture": source["server_type"]["architecture"],
        });
        self.snapshots.insert(id, Snapshot { ready: false, origin });
        let course = self.ordinary(&[server, id]);
        let action =
            self.start("create_image", &[server, id], course, move |project, outcome| match outcome {
                Ok(()) => edit(&mut project.snapshots, id, |snapshot| snapshot.ready = true),
                Err(_) => project.remove(id),
            });
        Ok(json!({"image": self.render(id), "action": self.render_action(action)}))
    }
}
