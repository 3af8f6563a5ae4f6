//! What tests can do to a simulator, and see in it, behind the client's back.

use std::time::Duration;

use serde_json::Value;

use super::actions::Aftermath;
use super::gate::Access;
use super::kind::Kind;
use super::listing::Query;
use super::options::Quotas;
use super::routes::Call;
use super::servers::Deletion;
use super::simulator::Simulator;
use crate::Topology;
use crate::kit::query_pairs;

/// A snapshot is an `image`, named by its description.
pub type Resource = crate::Resource<u64>;

impl Simulator {
    /// The token of `Options`.
    pub fn token(&self) -> String {
        self.state().project.options.token.clone()
    }

    pub fn add_token(&self, token: &str, access: Access) {
        self.state().gate.tokens.insert(token.to_owned(), access);
    }

    pub fn revoke_token(&self, token: &str) {
        self.state().gate.tokens.remove(token);
    }

    /// Calls the API as somebody else would, with a path such as `/servers?name=a`, and panics on an error.
    /// The call is not logged, spends no budget and meets no injected fault, and its actions end at once.
    pub fn call(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, reply) = self.try_call(method, path, body);
        assert!(status < 300, "{method} {path} answered {status}: {reply}");
        reply
    }

    pub fn try_call(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        self.call_aside(method, path, body, false)
    }

    pub(super) fn call_aside(&self, method: &str, path: &str, body: Value, seeding: bool) -> (u16, Value) {
        let uri: http::Uri = path.parse().expect("a path, with its query encoded");
        let call = Call { method, path: uri.path(), query: Query(&query_pairs(&uri)), body: &body };
        let project = &mut self.state().project;
        (project.actions.hurried, project.seeding) = (true, seeding);
        let reply = project.answer(&call, Duration::ZERO);
        (project.actions.hurried, project.seeding) = (false, false);
        project.advance(project.now);
        reply.unwrap_or_else(|error| (error.status(), error.body()))
    }

    /// All pages of a list, such as `servers`.
    pub fn list(&self, plural: &str) -> Vec<Value> {
        let page = |number| self.call("GET", &format!("/{plural}?per_page=50&page={number}"), Value::Null);
        let pages = (1..).map(|number| page(number)[plural].as_array().cloned().unwrap_or_default());
        pages.take_while(|entries| !entries.is_empty()).flatten().collect()
    }

    /// All that exists, oldest first, whether or not lists show it yet.
    pub fn resources(&self) -> Vec<Resource> {
        let project = &self.state().project;
        let resources = project.heads.iter().map(|(id, head)| {
            let json = project.render(*id);
            let billed = match head.kind {
                Kind::SshKey | Kind::Network | Kind::Firewall | Kind::PlacementGroup => false,
                Kind::PrimaryIp => json["type"] == "ipv4",
                _ => true,
            };
            let (name, labels) = (head.name.clone(), head.labels.clone());
            Resource { kind: head.kind.name(), id: *id, name, labels, billed, json }
        });
        resources.collect()
    }

    pub fn topology(&self) -> Topology {
        self.state().project.topology()
    }

    /// Every action so far, as the API shows it.
    pub fn actions(&self) -> Vec<Value> {
        let project = &self.state().project;
        project.actions.ids().map(|id| project.render_action(id)).collect()
    }

    /// The name and user data of every server that was ever created.
    pub fn user_data(&self) -> Vec<(String, String)> {
        self.state().project.user_data.clone()
    }

    pub fn deletions(&self) -> Vec<Deletion> {
        self.state().project.deletions.clone()
    }

    /// The requests that could be made now.
    pub fn budget(&self) -> u32 {
        self.state().gate.budget.remaining()
    }

    pub fn spend_budget(&self, requests: u32) {
        self.state().gate.budget.spend(requests);
    }

    /// From now on, others spend this much of the budget, as a cluster's controllers do.
    pub fn spend_steadily(&self, per_hour: u32) {
        self.state().gate.budget.spent_by_others_per_hour = per_hour;
    }

    pub fn set_quotas(&self, quotas: Quotas) {
        self.state().project.options.quotas = quotas;
    }

    /// For both the catalogue and orders. For a catalogue that is wrong, inject `resource_unavailable`.
    pub fn set_stock(&self, server_type: &str, location: &str, available: bool) {
        self.state().project.catalogue.offer_mut(server_type, location)["available"] = available.into();
    }

    /// A system image appears in the catalogue, such as `ubuntu` `28.04`, for both architectures.
    pub fn add_image(&self, system: &str, version: &str) {
        self.state().project.catalogue.add_system(system, version);
    }

    /// The next actions with this command, such as `create_server`, end in an error.
    pub fn fail_action(&self, command: &str, times: usize, aftermath: Aftermath) {
        self.state().project.actions.faults.add(command, times, aftermath);
    }

    /// The action after the next `skip` ends in an error, whatever its command.
    pub fn fail_nth_action(&self, skip: usize, aftermath: Aftermath) {
        self.state().project.actions.faults.add_nth(|_| true, skip, aftermath);
    }

    /// The next such requests have no effect and get the error `code`. In `path`, `*` stands for one segment.
    pub fn fail_request(&self, method: &str, path: &str, times: usize, code: &str) {
        self.state().gate.faults.add(&format!("{method} {path}"), times, code.into());
    }

    /// The server of this name, now or later, stays on when asked to shut down.
    pub fn ignore_shutdown(&self, server_name: &str) {
        self.state().project.ignoring_shutdown.push(server_name.to_owned());
    }
}
