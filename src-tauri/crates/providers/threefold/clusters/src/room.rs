//! What nodes and their farms have left while machines are being placed on them.

use std::collections::BTreeMap;
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};
use keelyard_zos::{GIB, GridNode, Pool};

use crate::grid::Grid;
use crate::ledger::Shape;

const PATIENCE: Duration = Duration::from_secs(15);

pub struct Rooms<'a> {
    grid: &'a Grid,
    /// An error is why the node did not answer.
    nodes: BTreeMap<u32, Result<Room>>,
    farm_ips: BTreeMap<u32, u32>,
}

struct Room {
    node: GridNode,
    memory: u64,
    /// A disk must fit into one of these.
    ssds: Vec<u64>,
    disk: u64,
}

pub fn gib(bytes: u64) -> String {
    format!("{} GiB", (bytes as f64 / GIB as f64 * 10.0).floor() / 10.0)
}

impl<'a> Rooms<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        Self { grid, nodes: BTreeMap::new(), farm_ips: BTreeMap::new() }
    }

    pub fn known(&self, id: u32) -> Option<&GridNode> {
        self.nodes.get(&id)?.as_ref().ok().map(|room| &room.node)
    }

    pub fn silent(&self) -> usize {
        self.nodes.values().filter(|room| room.is_err()).count()
    }

    pub fn silence(&self) -> Option<&Error> {
        self.nodes.values().find_map(|room| room.as_ref().err())
    }

    /// Asks the node, once. Its silence is an error with the field `node`.
    pub async fn open(&mut self, node: &GridNode) -> Result<()> {
        if !self.nodes.contains_key(&node.id) {
            let room = ask(self.grid, node).await.map_err(|error| {
                let message = format!("Node {} does not answer. {}", node.id, error.message);
                Error::new(error.code, message, "Try again later, or choose another node.").at("node")
            });
            self.nodes.insert(node.id, room);
        }
        self.nodes[&node.id].as_ref().map(drop).map_err(Error::clone)
    }

    /// Sets aside what the machine needs, or nothing.
    pub async fn take(&mut self, node: &GridNode, shape: &Shape) -> Result<()> {
        self.open(node).await?;
        let Some(Ok(room)) = self.nodes.get_mut(&node.id) else { return Err(Error::internal("no room")) };
        let ips = self.farm_ips.entry(node.farm_id).or_insert(node.farm_free_ips);
        let needed = shape.resources();
        let lacks = |what: String| {
            let message =
                format!("Node {} has no room for a machine with {}: {what}.", node.id, shape.describe());
            Err(Error::new(ErrorCode::Quota, message, "Choose another node, or ask for less."))
        };
        if node.total.cru < needed.cores.into() {
            return lacks(format!("its cores number {}", node.total.cru));
        }
        if room.memory < needed.memory_bytes {
            return lacks(format!("{} of memory would be left for it", gib(room.memory)));
        }
        let Some(ssd) = room.ssds.iter_mut().max().filter(|ssd| room.disk.min(**ssd) >= needed.ssd_bytes)
        else {
            let largest = room.ssds.iter().copied().max().unwrap_or(0).min(room.disk);
            return lacks(format!("{} of disk would be left for it and its root disk", gib(largest)));
        };
        if *ips < needed.public_ipv4s {
            return lacks("its farm would have no public IPv4 left".into());
        }
        *ssd -= needed.ssd_bytes;
        *ips -= needed.public_ipv4s;
        room.disk -= needed.ssd_bytes;
        room.memory -= needed.memory_bytes;
        Ok(())
    }
}

/// Until the user has agreed to set the twin's key and relay, the proxy's word has to do.
async fn ask(grid: &Grid, node: &GridNode) -> Result<Room> {
    let (memory, disk) = (node.free_memory(), node.free_disk());
    let mut ssds = vec![disk];
    if grid.hears_nodes() {
        let pools = grid.ask(node.id, PATIENCE, |node| async move {
            node.version().await?;
            node.pools().await
        });
        ssds = pools.await?.iter().map(Pool::free_ssd).collect();
    }
    Ok(Room { node: node.clone(), memory, ssds, disk })
}
