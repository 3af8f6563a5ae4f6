//! What tests can do to a simulator, and see in it, behind the client's back.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde_json::Value;

use super::listing::Query;
use super::options::Quotas;
use super::plans::user_data_of;
use super::project::{Caller, CreationFault, Kind};
use super::routes::{Call, shorten};
use super::shape::Checked;
use super::simulator::{RequestFault, Service, Simulator};
use crate::exchange::query_pairs;
use crate::{Exchange, Topology};

/// Something that exists in the project.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// Such as `server`, `public_ip` or `load_balancer`.
    pub kind: &'static str,
    /// A UUID, or the name of a key pair or a load balancer.
    pub id: String,
    /// A public IP is named by its address. A NIC or a volume may have no name.
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub billed: bool,
    /// As the API shows it, with details.
    pub json: Value,
}

impl Simulator {
    /// Calls the API as somebody else would, with a path such as `~/servers?details=true` or `/v2/keypairs`, and
    /// panics on an error. The call is not logged and meets no injected fault, and its change ends at once.
    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, reply) = self.try_call(method, path, body);
        assert!(status < 300, "{method} {path} answered {status}: {reply}");
        reply
    }

    pub fn try_call(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        self.call_as(Caller::Console, method, path, &body)
    }

    pub(super) fn call_as(&self, caller: Caller, method: &str, path: &str, body: &Value) -> (u16, Value) {
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        let query = query_pairs(&format!("/?{query}").parse().expect("an encoded query"));
        let call = Call { method, path: &shorten(path), query: Query(&query), body };
        let service = if path.contains("/load-balancers") { Service::Balancers } else { Service::Iaas };
        let project = &mut self.state().project;
        project.caller = caller;
        let reply = project.answer(service, &call);
        project.caller = Caller::Client;
        project.advance(project.now);
        service.word(reply)
    }

    /// A list such as `servers` (with details), `public-ips`, `keypairs` or `load-balancers`.
    pub fn list(&self, collection: &str) -> Vec<Value> {
        let (path, field) = match collection {
            "keypairs" => ("/v2/keypairs".into(), "items"),
            "servers" => ("~/servers?details=true".into(), "items"),
            "load-balancers" => ("~/load-balancers".into(), "loadBalancers"),
            _ => (format!("~/{collection}"), "items"),
        };
        self.call("GET", &path, Value::Null)[field].items().to_vec()
    }

    /// All that exists, oldest first, whether or not lists show it yet. What STACKIT makes for its own use is
    /// left out: the default security group, and a load balancer's NIC and group.
    pub fn resources(&self) -> Vec<Resource> {
        let project = &self.state().project;
        let resources = project.items.iter().filter(|item| !item.is_system).map(|item| {
            let json = project.render(item);
            let labels = json["labels"].as_object().into_iter().flatten();
            Resource {
                kind: item.kind.name(),
                id: item.id.clone(),
                name: json.get("name").unwrap_or(&json["ip"]).text().to_owned(),
                labels: labels.map(|(key, value)| (key.clone(), value.text().to_owned())).collect(),
                billed: matches!(item.kind, Kind::Server | Kind::Volume | Kind::PublicIp | Kind::Balancer)
                    && json["status"] != "DEALLOCATED",
                json,
            }
        });
        resources.collect()
    }

    pub fn topology(&self) -> Topology {
        self.state().project.topology()
    }

    /// Whether the load balancer exists and its access control lets `source` in.
    pub fn balancer_admits(&self, name: &str, source: Ipv4Addr) -> bool {
        self.state().project.find(Kind::Balancer, name).is_ok_and(|balancer| {
            let ranges = balancer.json["options"]["accessControl"]["allowedSourceRanges"].items();
            let has_source =
                |range: &Value| range.text().parse::<Ipv4Net>().is_ok_and(|it| it.contains(&source));
            ranges.is_empty() || ranges.iter().any(has_source)
        })
    }

    /// Those to the token service too.
    pub fn requests(&self) -> Vec<Exchange> {
        self.state().log.clone()
    }

    pub fn request_count(&self) -> usize {
        self.state().log.len()
    }

    /// The body of every order for a server that was accepted from a client.
    pub fn server_orders(&self) -> Vec<Value> {
        self.state().project.server_orders.clone()
    }

    /// The name and decoded user data of each of those orders.
    pub fn user_data(&self) -> Vec<(String, String)> {
        self.server_orders()
            .iter()
            .map(|order| (order["name"].text().to_owned(), user_data_of(order)))
            .collect()
    }

    /// How many PATCHes of a NIC were accepted, whether or not they changed it.
    pub fn nic_patches(&self) -> usize {
        self.state().project.nic_patches
    }

    pub fn set_quotas(&self, quotas: Quotas) {
        self.state().project.options.quotas = quotas;
    }

    /// An order for what is out of stock is accepted, and ends in `ERROR` with "No valid host".
    pub fn set_stock(&self, machine_type: &str, zone: &str, available: bool) {
        let offer = (machine_type.to_owned(), zone.to_owned());
        let sold_out = &mut self.state().project.sold_out;
        sold_out.retain(|other| *other != offer);
        sold_out.extend((!available).then_some(offer));
    }

    /// The next of this kind are accepted and then fail: a `server`, a `network` or a `load_balancer`.
    pub fn fail_creation(&self, kind: &str, times: usize, message: &str) {
        assert!(matches!(kind, "server" | "network" | "load_balancer"), "a {kind} is made at once");
        let fault = CreationFault { kind: Some(kind.into()), skip: 0, times, message: message.into() };
        self.state().project.faults.push(fault);
    }

    /// The same for the one after the next `skip`, of any of the three kinds.
    pub fn fail_nth_creation(&self, skip: usize) {
        let fault = CreationFault { kind: None, skip, times: 1, message: "Build aborted".into() };
        self.state().project.faults.push(fault);
    }

    /// The next such requests have no effect and get this error. `path` is as for [`call`](Self::call), or
    /// `/token`, and `*` stands for one segment.
    pub fn fail_request(&self, method: &str, path: &str, times: usize, status: u16, message: &str) {
        let fault =
            RequestFault { method: method.into(), path: path.into(), times, status, message: message.into() };
        self.state().faults.push(fault);
    }

    pub fn clear_faults(&self) {
        let mut state = self.state();
        state.faults.clear();
        state.project.faults.clear();
    }
}
