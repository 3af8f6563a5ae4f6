//! The grid proxy: an index that trails the chain.

mod filters;
mod listing;
mod rows;

use std::collections::BTreeMap;
use std::time::Duration;

use http::Response;
use serde_json::{Value, json};

use super::chain::{Chain, Contract, Farm, Node, Twin};
use super::web::{error, json_response};
use super::zos::{Capacity, Host};

/// Every state that the grid has been in, with the time from which it held.
pub(super) struct Index(Vec<(Duration, Snapshot)>);

#[derive(PartialEq)]
pub(super) struct Snapshot {
    twins: Vec<Twin>,
    farms: Vec<Farm>,
    nodes: Vec<Node>,
    reports: BTreeMap<u32, Report>,
    /// The ended ones too.
    contracts: Vec<Contract>,
}

/// What a node says of itself.
#[derive(Clone, Copy, Default, PartialEq)]
struct Report {
    online: bool,
    light: bool,
    has_ipv6: bool,
    used: Capacity,
}

impl Index {
    pub fn new(first: Snapshot) -> Self {
        Self(vec![(Duration::ZERO, first)])
    }

    pub fn note(&mut self, at: Duration, snapshot: Snapshot) {
        if self.0.last().is_none_or(|(_, last)| *last != snapshot) {
            self.0.push((at, snapshot));
        }
    }

    pub fn seen_at(&self, now: Duration, lag: Duration) -> &Snapshot {
        &self.0.iter().rfind(|(at, _)| at.saturating_add(lag) <= now).unwrap_or(&self.0[0]).1
    }
}

impl Snapshot {
    pub fn take(chain: &Chain, hosts: &BTreeMap<u32, Host>) -> Self {
        let report = |host: &Host| Report {
            online: host.online,
            light: host.light,
            has_ipv6: host.ipv6.is_some(),
            used: host.used(),
        };
        let mut contracts = [chain.contracts(), chain.ended_contracts()].concat();
        contracts.sort_by_key(|contract| contract.id);
        Self {
            twins: chain.twins(),
            farms: chain.farms(),
            nodes: chain.nodes(),
            reports: hosts.iter().map(|(id, host)| (*id, report(host))).collect(),
            contracts,
        }
    }

    pub fn answer(&self, path: &str, query: &[(String, String)]) -> Response<Vec<u8>> {
        let nodes = || self.nodes.iter().map(|node| self.node_row(node));
        let contracts = || self.contracts.iter().map(|contract| self.contract_row(contract));
        let is = |row: &Value, key: &str, id: &str| row[key].as_u64().is_some_and(|it| id.parse() == Ok(it));
        match path.split('/').skip(1).collect::<Vec<_>>()[..] {
            ["ping"] => json_response(200, json!({"ping": "pong"})),
            ["nodes"] => listing::page(nodes(), query, filters::node),
            ["contracts"] => listing::page(contracts(), query, filters::contract),
            ["farms"] => listing::page(self.farms.iter().map(rows::farm), query, filters::farm),
            ["twins"] => listing::page(self.twins.iter().map(rows::twin), query, filters::twin),
            ["nodes", id] => match nodes().find(|row| is(row, "nodeId", id)) {
                Some(row) => json_response(200, rows::with_nested_capacity(row)),
                None => error(404, "node not found"),
            },
            ["contracts", id] => match contracts().find(|row| is(row, "contract_id", id)) {
                Some(row) => json_response(200, row),
                None => error(404, "contract not found"),
            },
            // The simulated chain bills nothing.
            ["contracts", _, "bills"] => listing::page(std::iter::empty(), query, |_, _, _| None),
            _ => error(404, "not found"),
        }
    }
}
