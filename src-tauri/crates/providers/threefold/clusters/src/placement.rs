//! Which node each new machine goes on. The same Grid gives the same answer, so an apply keeps the nodes
//! that the review showed.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use keelyard_model::{Error, ErrorCode, Result};
use keelyard_provider_kit::settings::quoted;
use keelyard_zos::{GridNode, NodeFilter};

use crate::grid::Grid;
use crate::ledger::Shape;
use crate::room::Rooms;
use crate::settings::Settings;

const CANDIDATES: usize = 100;
/// More silent nodes than this point at the relay or at this computer.
const MAX_SILENT: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Need {
    pub shape: Shape,
    pub node: Option<u32>,
}

/// What the proxy is asked for nodes that can take such a machine.
pub fn filter(twin: u32, settings: &Settings, shape: Option<&Shape>) -> NodeFilter {
    let farm_id = settings.farm.as_ref().and_then(|farm| farm.parse().ok());
    let needed = shape.map(Shape::resources).unwrap_or_default();
    NodeFilter {
        available_for: Some(twin),
        cores: needed.cores.into(),
        memory: needed.memory_bytes,
        disk: needed.ssd_bytes,
        free_ips: needed.public_ipv4s,
        has_ipv6: shape.is_some_and(|shape| shape.public_ipv6),
        country: settings.country.clone(),
        farm_id,
        farm_name: settings.farm.clone().filter(|_| farm_id.is_none()),
        ..NodeFilter::default()
    }
}

/// A node for each need, answering and with room for all that goes there. `avoid` has the node of each
/// machine that stays; those are used last, and never asked unless something goes on them.
pub async fn place(grid: &Grid, settings: &Settings, needs: &[Need], avoid: &[u32]) -> Result<Vec<u32>> {
    let mut placer =
        Placer { grid, settings, rooms: Rooms::new(grid), used: avoid.to_vec(), offers: Vec::new() };
    // Those with the least choice go first.
    let mut order: Vec<_> = needs.iter().copied().enumerate().collect();
    order.sort_by_key(|(_, Need { shape, node })| {
        (node.is_none(), !shape.public_ipv4, !shape.public_ipv6, Reverse(shape.memory_mib))
    });
    let mut nodes = vec![0; needs.len()];
    for (index, need) in order {
        let placed = match need.node {
            Some(id) => placer.pinned(id, &need.shape).await,
            None => placer.pick(&need.shape).await,
        };
        nodes[index] = placed.map_err(|error| blame(settings, &need, error))?;
        placer.used.push(nodes[index]);
    }
    Ok(nodes)
}

/// An answering node with a public IPv4, in the cluster's country if there is one.
pub async fn access_node(grid: &Grid, settings: &Settings) -> Result<u32> {
    let mut rooms = Rooms::new(grid);
    for country in settings.country.iter().cloned().map(Some).chain([None]) {
        let available_for = Some(grid.twin.id);
        let filter = NodeFilter { available_for, access_node: true, country, ..NodeFilter::default() };
        let mut offers = grid.proxy.nodes(&filter, CANDIDATES).await?;
        offers.retain(GridNode::has_public_ipv4);
        offers.sort_by_key(|node| lot(grid, settings, node));
        for node in offers.iter().take(MAX_SILENT) {
            if rooms.open(node).await.is_ok() {
                return Ok(node.id);
            }
        }
    }
    Err(rooms.silence().cloned().unwrap_or_else(|| {
        let message = "The network needs an access node, and the Grid offers none with a public IPv4.";
        Error::new(ErrorCode::Quota, message, "Turn WireGuard off and use one node, or try again later.")
    }))
}

struct Placer<'a> {
    grid: &'a Grid,
    settings: &'a Settings,
    rooms: Rooms<'a>,
    /// The node of each machine so far.
    used: Vec<u32>,
    offers: Vec<(Shape, Vec<GridNode>)>,
}

impl Placer<'_> {
    async fn pinned(&mut self, id: u32, shape: &Shape) -> Result<u32> {
        let refuse = |why: &str| Err(Error::conflict(format!("Node {id} {why}."), "Choose another node."));
        let node = match self.rooms.known(id) {
            Some(node) => Some(node.clone()),
            None => self.grid.proxy.node(id).await?,
        };
        let Some(node) = node else { return refuse("does not exist on this network") };
        if !node.is_up() {
            return refuse(&format!("is not up: its state is {}", quoted(&node.status)));
        }
        if !node.is_full() {
            return refuse("is a light node, which cannot run the k3s image's network");
        }
        if !node.is_available_for(self.grid.twin.id) {
            return refuse("is reserved for whoever rents it whole");
        }
        if shape.public_ipv6 {
            let filter = NodeFilter { has_ipv6: true, farm_id: Some(node.farm_id), ..NodeFilter::default() };
            if !self.grid.proxy.nodes(&filter, 10 * CANDIDATES).await?.iter().any(|it| it.id == id) {
                return refuse("offers no public IPv6");
            }
        }
        self.rooms.take(&node, shape).await.map(|()| id)
    }

    async fn pick(&mut self, shape: &Shape) -> Result<u32> {
        let mut offers = self.offers(shape).await?;
        let mut load = HashMap::<u32, usize>::new();
        self.used.iter().for_each(|id| *load.entry(*id).or_default() += 1);
        // A first node that can be the access node saves a contract on another.
        let saves_contract = |node: &GridNode| self.used.is_empty() && node.has_public_ipv4();
        offers.sort_by_key(|node| {
            (load.get(&node.id).copied(), !saves_contract(node), lot(self.grid, self.settings, node))
        });
        for node in &offers {
            if self.rooms.silent() >= MAX_SILENT {
                break;
            }
            if self.rooms.take(node, shape).await.is_ok() {
                return Ok(node.id);
            }
        }
        Err(self.rooms.silence().cloned().unwrap_or_else(|| self.no_room(shape)))
    }

    async fn offers(&mut self, shape: &Shape) -> Result<Vec<GridNode>> {
        if let Some((_, offers)) = self.offers.iter().find(|(asked, _)| asked == shape) {
            return Ok(offers.clone());
        }
        let filter = filter(self.grid.twin.id, self.settings, Some(shape));
        let offers = self.grid.proxy.nodes(&filter, CANDIDATES).await?;
        self.offers.push((*shape, offers.clone()));
        Ok(offers)
    }

    fn no_room(&self, shape: &Shape) -> Error {
        let country = self.settings.country.as_ref().map(|country| format!(" in {}", quoted(country)));
        let farm = self.settings.farm.as_ref().map(|farm| format!(" of the farm {}", quoted(farm)));
        let place: String = farm.into_iter().chain(country).collect();
        let addresses = [(shape.public_ipv4, ", a public IPv4"), (shape.public_ipv6, ", a public IPv6")];
        let addresses: String = addresses.into_iter().filter(|(is_on, _)| *is_on).map(|it| it.1).collect();
        let message = format!("No node{place} has room for a machine with {}{addresses}.", shape.describe());
        Error::new(ErrorCode::Quota, message, "Ask for less, or allow another country or farm.")
    }
}

/// Clusters land on different nodes, and a node that comes or goes does not reorder the others. A new
/// cluster's id differs between review and apply, so its name is used.
fn lot(grid: &Grid, settings: &Settings, node: &GridNode) -> u64 {
    let mut hasher = DefaultHasher::new();
    (grid.twin.id, &settings.cluster, node.id).hash(&mut hasher);
    hasher.finish()
}

/// Silence is blamed on the spec only where the spec chose the node.
fn blame(settings: &Settings, need: &Need, error: Error) -> Error {
    let alike = |node| settings.pools.iter().rposition(|pool| pool.shape == need.shape && pool.node == node);
    let is_silence = error.field.is_some();
    let is_refusal = matches!(error.code, ErrorCode::Conflict | ErrorCode::Quota) && !is_silence;
    let chosen = need.node.and_then(|id| alike(Some(id)));
    let pool = chosen.filter(|_| is_silence || is_refusal).or(alike(None).filter(|_| is_refusal));
    Error { field: pool.map(|index| format!("pools.{index}.settings.node")), ..error }
}
