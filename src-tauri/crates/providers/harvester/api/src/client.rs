//! From an account to its API.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use keelyard_access::Connection;
use keelyard_model::Result;
use keelyard_operations::AccountFields;

use crate::refusal::Peer;
use crate::{Api, Direct, Link, account};

const KEPT_CONNECTIONS: usize = 8;

/// Clones share their connections.
#[derive(Clone)]
pub struct Client {
    link: Arc<dyn Link>,
    /// The newest first.
    connections: Arc<Mutex<VecDeque<Connection>>>,
}

impl Default for Client {
    fn default() -> Self {
        Self::with_link(Arc::new(Direct))
    }
}

impl Client {
    pub fn with_link(link: Arc<dyn Link>) -> Self {
        Self { link, connections: Arc::default() }
    }

    /// Asks no server.
    pub fn api(&self, account: &AccountFields) -> Result<Api> {
        let kubeconfig = account::kubeconfig(account)?;
        let mut kept = self.connections.lock().unwrap_or_else(PoisonError::into_inner);
        let connection = match kept.iter().find(|connection| *connection.kubeconfig() == kubeconfig) {
            Some(connection) => connection.clone(),
            None => {
                let connection = Connection::direct(&kubeconfig)?;
                kept.push_front(connection.clone());
                kept.truncate(KEPT_CONNECTIONS);
                connection
            }
        };
        Ok(Api::new(self.link.clone(), connection, Peer::Account))
    }

    /// Of a cluster in the registry.
    pub fn api_of(&self, cluster: &Connection) -> Api {
        Api::new(self.link.clone(), cluster.clone(), Peer::Connected)
    }
}
