//! Which call does what.

use std::time::Duration;

use serde_json::{Value, json};

use super::error::{Refusal, Result, ensure};
use super::project::Project;
use super::{catalogue, rules};
use crate::Exchange;
use crate::stackit::{PROJECT_ID, REGION};

const SERVICE: &str = "cloud.stackit.ske";

impl Project {
    pub fn answer(&mut self, sent: &Exchange, lag: Duration) -> Result<(u16, Value)> {
        let path: Vec<_> = sent.path.split('/').skip(1).collect();
        if let ("GET", ["ske", "v2", "regions", region, "provider-options"]) = (&*sent.method, &path[..]) {
            check_region(region)?;
            for (name, value) in &sent.query {
                ensure(name == "versionState", name, "unknown parameter")?;
                ensure(value == "SUPPORTED", name, "must be SUPPORTED")?;
            }
            return Ok((200, catalogue::provider_options(!sent.query.is_empty())));
        }
        let [service, "v2", "projects", project, "regions", region, rest @ ..] = &path[..] else {
            return Err(Refusal::not_found("path"));
        };
        check_region(region)?;
        sent.query.iter().try_for_each(|(name, _)| ensure(false, name, "unknown parameter"))?;
        match (*service, rest) {
            ("service-enablement", _) if *project != PROJECT_ID => Err(Refusal::new(403, "access denied")),
            ("service-enablement", ["services", SERVICE]) => self.enablement(&sent.method),
            // The service knows a project only once it is enabled there.
            ("ske", _) if *project != PROJECT_ID || self.service_state() != "ENABLED" => {
                Err(Refusal::not_found("project"))
            }
            ("ske", _) => self.clusters_call(&sent.method, rest, &sent.body, lag),
            _ => Err(Refusal::not_found("path")),
        }
    }

    fn service_state(&self) -> &'static str {
        match self.enabled_at {
            None => "DISABLED",
            Some(at) if at > self.now => "ENABLING",
            Some(_) => "ENABLED",
        }
    }

    fn enablement(&mut self, method: &str) -> Result<(u16, Value)> {
        match method {
            "GET" => Ok((200, json!({"serviceId": SERVICE, "state": self.service_state()}))),
            "POST" => {
                self.enabled_at.get_or_insert(self.now + self.options.delays.enable);
                Ok((202, Value::Null))
            }
            _ => Err(Refusal::not_found("path")),
        }
    }

    pub fn clusters_call(
        &mut self,
        method: &str,
        path: &[&str],
        body: &Value,
        lag: Duration,
    ) -> Result<(u16, Value)> {
        let (name, action) = match path {
            ["clusters"] if method == "GET" => return Ok((200, self.list())),
            ["clusters", name] => (*name, ""),
            ["clusters", name, action] if !action.is_empty() => (*name, *action),
            _ => return Err(Refusal::not_found("path")),
        };
        rules::check_name(name, "clusterName", 11)?;
        let before = self.show(name);
        match (method, action) {
            ("GET", "") => {
                return before.map(|shown| (200, shown)).ok_or_else(|| Refusal::not_found("cluster"));
            }
            ("POST", "kubeconfig") => return Ok((200, self.kubeconfig(name, body)?)),
            ("PUT", "") => self.put(name, body),
            ("DELETE", "") => self.delete(name),
            ("POST", "hibernate") => self.set_asleep(name, true),
            ("POST", "wakeup") => self.set_asleep(name, false),
            ("POST", "reconcile" | "maintenance") => self.reconcile(name),
            ("POST", "start-credentials-rotation") => self.start_rotation(name),
            ("POST", "complete-credentials-rotation") => self.complete_rotation(name),
            _ => Err(Refusal::not_found("path")),
        }?;
        if !lag.is_zero() {
            self.stale.entry(name.to_owned()).or_insert((Duration::ZERO, before)).0 = self.now + lag;
        }
        self.provision();
        Ok((202, self.show(name).filter(|_| method == "PUT").unwrap_or_else(|| json!({}))))
    }
}

fn check_region(region: &str) -> Result<()> {
    ensure(region == REGION, "region", "is not known")
}
