//! What a new account lacks: ACK's activation, and its service roles.

use serde_json::{Value, json};

use super::cloud::Cloud;
use super::error::{ApiError, Result, ensure, valid};
use super::input::{Call, text};
use crate::kit::items;

fn grant_advice(role: &str) -> String {
    format!(
        "The role {role} is not granted. Visit https://ram.console.aliyun.com/role/authorize?request={role}"
    )
}

impl Cloud {
    pub(super) fn open_service(&mut self, call: &Call) -> Result<Value> {
        valid(call.allows("type", "propayasgo"), "type", "only propayasgo is simulated")?;
        self.is_activated = true;
        Ok(json!({"order_id": self.new_id("", 12), "request_id": ""}))
    }

    /// ROS's call, as ACK has none that tells whether it is activated.
    pub(super) fn describe_provisions(&mut self, call: &Call) -> Result<Value> {
        call.region()?;
        valid(call.required("Services.1.ServiceName")? == "CS", "Services", "only CS is simulated")?;
        let status = if self.is_activated { "Enabled" } else { "Disabled" };
        Ok(json!({"ServiceProvisions": [{"ServiceName": "CS", "Status": status}]}))
    }

    pub(super) fn check_roles(&mut self, call: &Call) -> Result<Value> {
        let asked = items(&call.body["roles"]);
        valid(!asked.is_empty(), "roles", "it names no role")?;
        let verdict = |role: &Value| {
            let name = text(role, "name")?;
            let granted = !self.missing_roles.contains(name);
            let message = if granted { String::new() } else { grant_advice(name) };
            Ok(json!({"name": name, "granted": granted, "message": message}))
        };
        Ok(json!({"roles": asked.iter().map(verdict).collect::<Result<Vec<_>>>()?}))
    }

    pub(super) fn check_service(&self) -> Result<()> {
        ensure(self.is_activated, "ErrorNotEnabled", "Please activate the container service first.")?;
        let Some(role) = self.missing_roles.first() else { return Ok(()) };
        let nested =
            |code| ApiError::new("400", json!({"code": code, "message": grant_advice(role)}).to_string());
        Err(match role.as_str() {
            "AliyunCSDefaultRole" => ApiError::new("EntityNotExist.Role", grant_advice(role)),
            "AliyunCSKubernetesAuditRole" => nested("ErrKubernetesAuditRoleNotAttach"),
            _ => nested("ErrManagedAddonRoleNotAttach"),
        })
    }
}
