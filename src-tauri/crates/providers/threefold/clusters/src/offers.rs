//! What the Grid offers a draft: countries, farms, nodes, and the twin's own networks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use keelyard_model::{Choice, Role, text};
use keelyard_provider_kit::cache::Cache;
use keelyard_provider_kit::form::choice;
use keelyard_zos::{GridNode, NodeFilter};
use tokio::time::timeout;

use crate::grid::Grid;
use crate::room::gib;
use crate::settings::Settings;
use crate::{contracts, placement};

const PATIENCE: Duration = Duration::from_secs(20);
const NODES_FOR_PLACES: usize = 600;
const NODES_FOR_A_POOL: usize = 50;
const POOLS_ASKED_FOR: usize = 8;

/// The wizard asks again at every edit.
#[derive(Default)]
pub struct Catalogue {
    nodes: Cache<Vec<GridNode>>,
    networks: Cache<Vec<Choice>>,
}

/// What could not be asked is `None`.
#[derive(Default)]
pub struct Offers {
    pub countries: Option<Vec<Choice>>,
    pub farms: Option<Vec<Choice>>,
    pub nodes: Option<Vec<Choice>>,
    pub networks: Option<Vec<Choice>>,
}

impl Catalogue {
    pub async fn offers(&self, grid: &Grid, draft: &Settings) -> Offers {
        let anywhere = NodeFilter { available_for: Some(grid.twin.id), ..NodeFilter::default() };
        let in_country = NodeFilter { country: draft.country.clone(), ..anywhere.clone() };
        let places = async {
            let all = self.nodes(grid, anywhere, NODES_FOR_PLACES).await?;
            Some((all, self.nodes(grid, in_country, NODES_FOR_PLACES).await?))
        };
        let (places, nodes, networks) = tokio::join!(places, self.fitting(grid, draft), self.networks(grid));
        let (countries, farms) = places.map(|(all, near)| (countries(&all), farms(&near))).unzip();
        Offers { countries, farms, nodes, networks }
    }

    async fn nodes(&self, grid: &Grid, filter: NodeFilter, limit: usize) -> Option<Arc<Vec<GridNode>>> {
        let key = format!("{} {filter:?} {limit}", grid.account.endpoints.proxy);
        timeout(PATIENCE, self.nodes.of(key).get(grid.proxy.nodes(&filter, limit))).await.ok()?.ok()
    }

    /// All pools share one list, so it has each node that can take a machine of any, and says of which.
    async fn fitting(&self, grid: &Grid, draft: &Settings) -> Option<Vec<Choice>> {
        let mut pools: Vec<_> = draft.pools.iter().take(POOLS_ASKED_FOR).collect();
        pools.sort_by_key(|pool| pool.role != Role::ControlPlane);
        let asking = pools.iter().map(|pool| {
            self.nodes(grid, placement::filter(grid.twin.id, draft, Some(&pool.shape)), NODES_FOR_A_POOL)
        });
        let lists = join_all(asking).await.into_iter().collect::<Option<Vec<_>>>()?;
        let mut fitting = BTreeMap::<u32, (&GridNode, Vec<&str>)>::new();
        for (pool, list) in pools.iter().zip(&lists) {
            for node in list.iter() {
                fitting.entry(node.id).or_insert((node, Vec::new())).1.push(&pool.name);
            }
        }
        Some(fitting.into_values().map(|(node, pools)| node_choice(node, &pools)).collect())
    }

    async fn networks(&self, grid: &Grid) -> Option<Vec<Choice>> {
        let fetch = async {
            let held = contracts::list(grid).await?;
            let names: BTreeSet<_> = held.iter().filter_map(|contract| contract.network()).collect();
            let offer = |name| {
                let nodes = held.iter().filter(|contract| contract.network() == Some(name)).count();
                choice(name, name, Some(&format!("On {}", text::count(nodes, "node"))))
            };
            Ok(names.into_iter().map(offer).collect())
        };
        let key = format!("{} {}", grid.account.endpoints.proxy, grid.twin.id);
        timeout(PATIENCE, self.networks.of(key).get(fetch)).await.ok()?.ok().map(|names| names.to_vec())
    }
}

fn countries(nodes: &[GridNode]) -> Vec<Choice> {
    let names: BTreeSet<_> = nodes.iter().map(|node| node.country.as_str()).collect();
    names.into_iter().filter(|name| !name.is_empty()).map(|name| choice(name, name, None)).collect()
}

fn farms(nodes: &[GridNode]) -> Vec<Choice> {
    let farms: BTreeMap<_, _> =
        nodes.iter().map(|node| ((node.farm_name.to_lowercase(), node.farm_id), node)).collect();
    let offer = |node: &GridNode| {
        let detail = format!("Farm {}, with {}", node.farm_id, free_ips(node));
        choice(&node.farm_id.to_string(), &node.farm_name, Some(&detail))
    };
    farms.into_values().map(offer).collect()
}

fn node_choice(node: &GridNode, pools: &[&str]) -> Choice {
    let (memory, disk) = (gib(node.free_memory()), gib(node.free_disk()));
    let cores = text::count(node.total.cru as usize, "core");
    let label = format!("Node {}, {}: {cores}, {memory} and {disk} disk free", node.id, node.country);
    let detail = format!("In {}, with {}. Fits {}", node.farm_name, free_ips(node), pools.join(", "));
    choice(&node.id.to_string(), &label, Some(&detail))
}

fn free_ips(node: &GridNode) -> String {
    text::count(node.farm_free_ips as usize, "free public IP")
}
