//! Every way out of this crate.

use std::sync::Arc;

use async_trait::async_trait;
use keelyard_k3s::{Network, Shell, Web};
use keelyard_model::Result;
use keelyard_provider_kit::{Https, Transport};
use keelyard_ssh::{Hop, HostKey, learn_host_key};
use keelyard_tfchain::{ChainLink, WebSocketLink};
use keelyard_zos::{RelayLink, WebSocketRelay};

#[async_trait]
pub trait HostKeys: Send + Sync {
    /// The SSH host key that a machine proves to hold.
    async fn learn(&self, jumps: &[Hop], host: &str, port: u16) -> Result<HostKey>;
}

#[async_trait]
impl HostKeys for Network {
    async fn learn(&self, jumps: &[Hop], host: &str, port: u16) -> Result<HostKey> {
        learn_host_key(jumps, host, port, &[]).await
    }
}

pub struct Links {
    pub chain: Arc<dyn ChainLink>,
    pub relay: Arc<dyn RelayLink>,
    /// To the grid proxy, the KYC service and the hub.
    pub transport: Arc<dyn Transport>,
    pub shell: Arc<dyn Shell>,
    /// To the cluster's API.
    pub web: Arc<dyn Web>,
    pub host_keys: Arc<dyn HostKeys>,
}

impl Default for Links {
    fn default() -> Self {
        Self {
            chain: Arc::new(WebSocketLink::default()),
            relay: Arc::new(WebSocketRelay::default()),
            transport: Arc::new(Https::new("ThreeFold")),
            shell: Arc::new(Network),
            web: Arc::new(Network),
            host_keys: Arc::new(Network),
        }
    }
}
