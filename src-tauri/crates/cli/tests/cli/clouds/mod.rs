//! Cloud accounts, against the Hetzner simulator. No server that it holds is a machine, so none is dialled.

mod accounts;
mod attaching;
mod changing;
mod costs;
mod marks;
pub mod mirror;

use keelyard_clouds::Served;
use keelyard_clouds::hetzner::{Options, Simulator};
use keelyard_model::Decimal;
use serde_json::{Value, json};

use crate::computer::{Computer, Ran};

struct Project {
    simulator: Simulator,
    served: Served,
}

impl Project {
    fn start(name: &str) -> Self {
        let simulator = Simulator::new(Options { token: token(name), ..Options::default() });
        Self { served: simulator.serve(), simulator }
    }

    /// On a new computer, as the account `test`.
    fn with_computer() -> (Self, Computer) {
        let (project, computer) = (Self::start("First"), Computer::new());
        project.add_account(&computer, &project.simulator.token(), &[]).ok();
        (project, computer)
    }

    fn add_account(&self, computer: &Computer, token: &str, flags: &[&str]) -> Ran {
        let fields = json!({"token": token, "endpoint": self.served.endpoint()});
        let command = ["account", "add", "test", "--provider", "hetzner", "-f", "-"];
        computer.pipe(&[&command, flags].concat(), &fields.to_string())
    }

    /// Leaves the cluster `demo` with a balancer and a network, but without a server.
    fn half_create(&self, computer: &Computer) {
        self.simulator.fail_request("POST", "/servers", usize::MAX, "resource_limit_exceeded");
        let file = computer.write("demo.json", spec());
        computer.run(&["apply", "-f", &file, "--yes"]).fails("operation retry");
        assert!(self.count("load_balancer") == 1 && self.count("server") == 0);
    }

    fn count(&self, kind: &str) -> usize {
        self.simulator.resources().iter().filter(|resource| resource.kind == kind).count()
    }
}

fn token(name: &str) -> String {
    format!("{name:x<64}")
}

/// At the simulator's net prices: 4.00 and twice 7.00 for the servers, 0.50 for each one's address, and
/// 6.00 for the balancer.
fn spec() -> Value {
    json!({
        "name": "demo", "provider": "hetzner", "account": "test", "location": "fsn1",
        "pools": [
            {"name": "servers", "role": "control-plane", "count": 1, "machineType": "cx23"},
            {"name": "workers", "role": "worker", "count": 2, "max": 5, "machineType": "cx33"},
        ],
        "settings": {"mirror": mirror::address()},
    })
}

#[track_caller]
fn amount(money: &Value) -> Decimal {
    assert_eq!(money["currency"], "EUR", "in {money}");
    money["amount"].as_str().unwrap().parse().unwrap()
}

/// A net price in cents, with the simulator's 19% VAT.
fn gross(cents: i64) -> Decimal {
    Decimal::new(cents * 119, 4)
}

#[track_caller]
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|item| item["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {list}"))
}

/// The first line that starts so, with single spaces between its columns.
#[track_caller]
fn line(text: &str, start: &str) -> String {
    let mut lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines
        .find(|line| line.starts_with(start))
        .unwrap_or_else(|| panic!("no line starts with {start:?} in\n{text}"))
}
