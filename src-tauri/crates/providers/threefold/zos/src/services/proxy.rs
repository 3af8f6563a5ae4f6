//! The grid proxy: an index that trails the chain. It never proves that a contract does not exist.

use std::collections::BTreeMap;
use std::sync::Arc;

use http::{Method, StatusCode};
use keelyard_model::{Error, Result};
use keelyard_provider_kit::Transport;
use keelyard_provider_kit::paging::{Page, all_pages};
use serde_json::Value;
use url::form_urlencoded::Serializer;

use super::{GridNode, fetch, unexpected};

const SERVICE: &str = "The grid proxy";
const PAGE_SIZE: usize = 50;
const MAX_PAGES: usize = 200;

#[derive(Clone)]
pub struct GridProxy {
    transport: Arc<dyn Transport>,
    url: String,
}

/// Among the full nodes that are up and healthy. Zero and `false` ask for nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NodeFilter {
    pub available_for: Option<u32>,
    pub cores: u64,
    pub memory: u64,
    pub disk: u64,
    /// In the node's farm.
    pub free_ips: u32,
    pub has_ipv6: bool,
    pub access_node: bool,
    pub country: Option<String>,
    pub farm_id: Option<u32>,
    pub farm_name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedContract {
    pub id: u64,
    /// Zero for a contract that rents a node or holds a name.
    pub node_id: u32,
    pub in_grace_period: bool,
    /// In Unix seconds.
    pub created_at: i64,
    pub deployment_data: String,
    pub deployment_hash: String,
    pub public_ips: u32,
}

impl NodeFilter {
    fn query(&self) -> String {
        let at_least = |amount: u64| (amount > 0).then(|| amount.to_string());
        let if_set = |is_set: bool| is_set.then(|| "true".to_owned());
        let asked = [
            ("available_for", self.available_for.map(|twin| twin.to_string())),
            ("total_cru", at_least(self.cores)),
            ("free_mru", at_least(self.memory)),
            ("free_sru", at_least(self.disk)),
            ("free_ips", at_least(self.free_ips.into())),
            ("has_ipv6", if_set(self.has_ipv6)),
            ("ipv4", if_set(self.access_node)),
            ("country", self.country.clone()),
            ("farm_ids", self.farm_id.map(|farm| farm.to_string())),
            ("farm_name", self.farm_name.clone()),
        ];
        Serializer::new(String::new())
            .extend_pairs([
                ("status", "up"),
                ("healthy", "true"),
                ("features", "zmachine"),
                ("features", "network"),
            ])
            .extend_pairs(asked.into_iter().filter_map(|(key, value)| Some((key, value?))))
            .finish()
    }
}

impl ListedContract {
    fn read(contract: &Value) -> Option<Self> {
        let details = if contract["type"] == "node" { &contract["details"] } else { &Value::Null };
        let number = |key: &str| details[key].as_u64().and_then(|number| u32::try_from(number).ok());
        let text = |key: &str| details[key].as_str().unwrap_or_default().to_owned();
        Some(Self {
            id: contract["contract_id"].as_u64()?,
            node_id: number("nodeId").unwrap_or(0),
            in_grace_period: contract["state"] == "GracePeriod",
            created_at: contract["created_at"].as_i64().unwrap_or(0),
            deployment_data: text("deployment_data"),
            deployment_hash: text("deployment_hash"),
            public_ips: number("number_of_public_ips").unwrap_or(0),
        })
    }
}

impl GridProxy {
    pub fn new(transport: Arc<dyn Transport>, url: &str) -> Self {
        Self { transport, url: url.trim_end_matches('/').into() }
    }

    /// The first `limit` that match, by id.
    pub async fn nodes(&self, filter: &NodeFilter, limit: usize) -> Result<Vec<GridNode>> {
        let listed = self.list(&format!("nodes?{}", filter.query()), limit).await?;
        let nodes = listed.iter().filter_map(GridNode::read).take(limit);
        Ok(nodes.map(|node| (node.id, node)).collect::<BTreeMap<_, _>>().into_values().collect())
    }

    pub async fn node(&self, id: u32) -> Result<Option<GridNode>> {
        let Some(node) = self.get(&format!("nodes/{id}")).await? else { return Ok(None) };
        GridNode::read(&node)
            .filter(|node| node.id == id)
            .map(Some)
            .ok_or_else(|| unexpected(SERVICE, StatusCode::OK))
    }

    /// The twin's live contracts, by id.
    pub async fn contracts(&self, twin_id: u32) -> Result<Vec<ListedContract>> {
        let query = format!("contracts?twin_id={twin_id}&state=Created&state=GracePeriod");
        let listed = self.list(&query, usize::MAX).await?;
        let contracts = listed.iter().filter_map(ListedContract::read);
        Ok(contracts
            .map(|contract| (contract.id, contract))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect())
    }

    /// A list can shift between its pages, so an entry may come twice.
    async fn list(&self, query: &str, enough: usize) -> Result<Vec<Value>> {
        let too_many = || {
            let message = format!(
                "{SERVICE} lists more than {} entries, too many for Keelyard.",
                PAGE_SIZE * MAX_PAGES
            );
            Error::conflict(message, "Check its address in the account, or use a twin with fewer contracts.")
        };
        all_pages(MAX_PAGES, too_many, |place| async move {
            let entries = match self.get(&format!("{query}&size={PAGE_SIZE}&page={}", place.number)).await? {
                Some(Value::Array(entries)) => entries,
                Some(Value::Null) => Vec::new(),
                Some(_) => return Err(unexpected(SERVICE, StatusCode::OK)),
                None => return Err(unexpected(SERVICE, StatusCode::NOT_FOUND)),
            };
            let is_last = entries.len() < PAGE_SIZE || place.items_before + entries.len() >= enough;
            Ok(Page::numbered(&place, entries, is_last))
        })
        .await
    }

    async fn get(&self, path: &str) -> Result<Option<Value>> {
        let reply = fetch(&*self.transport, Method::GET, &format!("{}/{path}", self.url)).await?;
        match (reply.status(), serde_json::from_slice(reply.body())) {
            (StatusCode::OK, Ok(value)) => Ok(Some(value)),
            (StatusCode::NOT_FOUND, _) => Ok(None),
            (status, _) => Err(unexpected(SERVICE, status)),
        }
    }
}
