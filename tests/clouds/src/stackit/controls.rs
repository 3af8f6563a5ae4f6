//! What tests can do to a simulator, and see in it, behind the client's back.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde_json::Value;

use super::listing::Query;
use super::options::Quotas;
use super::plans::user_data_of;
use super::project::{Caller, Kind};
use super::routes::{Call, shorten};
use super::shape::Checked;
use super::simulator::{Service, Simulator};
use crate::kit::{labels, query_pairs};
use crate::{Resource, Topology};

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
    /// left out: the default security group, and a load balancer's NIC and group. A public IP is named by its
    /// address, and the id of a key pair or a load balancer is its name.
    pub fn resources(&self) -> Vec<Resource> {
        let project = &self.state().project;
        let resources = project.items.iter().filter(|item| !item.is_system).map(|item| {
            let json = project.render(item);
            Resource {
                kind: item.kind.name(),
                id: item.id.clone(),
                name: json.get("name").unwrap_or(&json["ip"]).text().to_owned(),
                labels: labels(&json["labels"]),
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
        self.state().project.faults.add(kind, times, message.into());
    }

    /// The same for the one after the next `skip`, of any of the three kinds.
    pub fn fail_nth_creation(&self, skip: usize) {
        self.state().project.faults.add_nth(|_| true, skip, "Build aborted".into());
    }

    /// The next such requests have no effect and get this error. `path` is as for [`call`](Self::call), or
    /// `/token`, and `*` stands for one segment.
    pub fn fail_request(&self, method: &str, path: &str, times: usize, status: u16, message: &str) {
        self.state().faults.add(&format!("{method} {path}"), times, (status, message.into()));
    }
}
