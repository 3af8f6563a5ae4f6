//! Placement groups.

use serde_json::{Value, json};

use super::error::{Result, ensure};
use super::input::Input;
use super::kind::Kind;
use super::project::Project;

const LARGEST_GROUP: usize = 10;

impl Project {
    pub fn create_placement_group(&mut self, body: &Input) -> Result<Value> {
        body.allow(&["name", "labels", "type"])?;
        body.get("type").one_of(&["spread"])?;
        let id = self.add(self.read_head(Kind::PlacementGroup, body)?);
        Ok(json!({"placement_group": self.render(id), "action": null}))
    }

    pub fn placed_in(&self, group: u64) -> Vec<u64> {
        self.servers_where(|server| server.placement_group == Some(group))
    }

    pub fn read_group_with_room(&self, field: &Input) -> Result<u64> {
        let group = self.read_id(Kind::PlacementGroup, field)?;
        let has_room = self.placed_in(group).len() < LARGEST_GROUP;
        // Not in the OpenAPI file, but what users report: hetznercloud/terraform-provider-hcloud#1170.
        ensure(
            has_room,
            "placement_group_member_limit_reached",
            "the placement group already has 10 servers",
        )?;
        Ok(group)
    }

    pub fn remove_placement_group(&mut self, id: u64) {
        for server in self.servers.values_mut() {
            server.placement_group.take_if(|group| *group == id);
        }
    }
}
