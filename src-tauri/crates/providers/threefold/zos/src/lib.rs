//! ThreeFold's nodes: deployments, the relay that carries them, private networks and the grid's indexes.

mod deployment;
mod mesh;
mod names;
mod node;
mod random;
mod rmb;
mod services;
mod tolerant;

pub use deployment::{
    Cidr, Data, Deployment, DeploymentData, GIB, K3sMachine, Machine, Member, Network, Outcome, Peer,
    Progress, State, Workload, root_disk,
};
pub use mesh::{Mesh, Site, WireGuardKey, is_public, parse_ip_range, tunnel_address};
pub use names::{check_machine_name, check_mycelium_seed, check_network_name, check_token};
pub use node::{Node, Pool};
pub use random::{random_mycelium_seed, random_token};
pub use rmb::{RelayLink, Relays, Rmb, WebSocketRelay, cipher, envelope, jwt};
pub use services::{
    Capacity, DEFAULT_FLIST_PATH, GridNode, GridProxy, Kyc, ListedContract, NodeFilter, PublicConfig,
    check_flist, kyc_status,
};
