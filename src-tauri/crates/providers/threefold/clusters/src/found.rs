//! The twin's contracts with what their nodes say of them, sorted into clusters.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::StreamExt;
use keelyard_model::{Error, ErrorCode, Result, text};
use keelyard_provider_kit::settings::quoted;
use keelyard_zos::{Deployment, DeploymentData, Member};

use crate::contracts::{self, Held};
use crate::grid::Grid;

const AT_ONCE: usize = 32;
const PATIENCE: Duration = Duration::from_secs(12);

pub struct Inspected {
    pub held: Held,
    pub contents: Contents,
}

pub enum Contents {
    Deployed(Deployment),
    /// The node says that it has nothing under this contract.
    Empty,
    Unreachable,
    /// It is a network's, is on no node, or the twin's key or relay is another tool's.
    NotAsked,
}

impl Inspected {
    pub fn deployment(&self) -> Option<&Deployment> {
        match &self.contents {
            Contents::Deployed(deployment) => Some(deployment),
            _ => None,
        }
    }

    pub fn members(&self) -> Vec<Member> {
        self.deployment().map(Deployment::members).unwrap_or_default()
    }

    /// The network and the master's address on it, which all machines of one cluster agree on.
    fn tie(&self) -> Option<(String, String)> {
        let member = self.members().into_iter().find(|member| member.is_k3s)?;
        let master = match &member.server {
            Some(url) => url.trim_start_matches("https://").split(':').next()?.to_owned(),
            None => member.ip?.to_string(),
        };
        Some((member.network, master))
    }
}

pub struct Found(pub Vec<Inspected>);

impl Found {
    pub async fn read(grid: &Grid) -> Result<Self> {
        let inspecting = contracts::list(grid).await?.into_iter().map(|held| inspect(grid, held));
        Ok(Self(futures::stream::iter(inspecting.collect::<Vec<_>>()).buffered(AT_ONCE).collect().await))
    }

    /// By the ids that attached clusters are stored with. A network may be in several.
    pub fn clusters(&self) -> BTreeMap<String, Vec<&Inspected>> {
        let mut clusters = BTreeMap::<_, Vec<_>>::new();
        for contract in &self.0 {
            if let Some(id) = self.cluster_of(contract) {
                clusters.entry(text::one_line(&id)).or_default().push(contract);
            }
        }
        for own in clusters.values_mut() {
            let used: Vec<_> = own.iter().flat_map(|it| it.members()).map(|member| member.network).collect();
            let is_used = |it: &&Inspected| {
                let is_in = own.iter().any(|own| own.held.contract.id == it.held.contract.id);
                !is_in && it.held.network().is_some_and(|name| used.iter().any(|used| used == name))
            };
            let networks: Vec<_> = self.0.iter().filter(is_used).collect();
            own.extend(networks);
        }
        clusters
    }

    pub fn cluster(&self, id: &str) -> Result<Vec<&Inspected>> {
        self.clusters().remove(id).ok_or_else(|| {
            let is_unknown = |it: &Inspected| {
                it.held.data.is_none()
                    && it.held.node().is_some()
                    && matches!(it.contents, Contents::Unreachable | Contents::NotAsked)
            };
            if id.starts_with("unlabelled/") && self.0.iter().any(is_unknown) {
                let message = format!("Only its nodes know of {}, and they could not be asked.", quoted(id));
                return Error::new(ErrorCode::Unavailable, message, "Try again later.");
            }
            let message = format!("The twin has no contract of {}.", quoted(id));
            Error::new(ErrorCode::NotFound, message, "Look at the clusters that the account has.")
        })
    }

    fn cluster_of(&self, contract: &Inspected) -> Option<String> {
        if contract.held.data.is_some() {
            return self.labelled(&contract.held);
        }
        let tie = contract.tie()?;
        let mut others = self.0.iter().filter(|other| other.tie().as_ref() == Some(&tie));
        let labelled = others.find_map(|other| self.labelled(&other.held));
        labelled.or_else(|| Some(format!("unlabelled/{}/{}", tie.0, tie.1)))
    }

    /// Other tools label a worker that they add like its master, but without Keelyard's id.
    fn labelled(&self, held: &Held) -> Option<String> {
        let made_as = held.made_as().or_else(|| {
            let data = held.kubernetes()?;
            let is_alike = |it: &DeploymentData| it.name == data.name && it.project_name == data.project_name;
            let mut alike = self.0.iter().filter(|other| other.held.kubernetes().is_some_and(is_alike));
            alike.find_map(|other| other.held.made_as())
        });
        if let Some(id) = made_as {
            return Some(format!("keelyard/{id}"));
        }
        let DeploymentData { name, project_name, .. } = held.kubernetes()?;
        let usual = format!("kubernetes/{name}");
        let is_usual = ["", "kubernetes", &usual].iter().any(|it| it.eq_ignore_ascii_case(project_name));
        Some(if is_usual { usual } else { format!("{usual}/{project_name}") })
    }
}

async fn inspect(grid: &Grid, held: Held) -> Inspected {
    let node = held.node().filter(|_| held.network().is_none() && grid.hears_nodes());
    let Some(node) = node else { return Inspected { held, contents: Contents::NotAsked } };
    let id = held.contract.id;
    let contents = match grid.ask(node, PATIENCE, |node| async move { node.get(id).await }).await {
        Ok(Some(deployment)) => Contents::Deployed(deployment),
        Ok(None) => Contents::Empty,
        Err(_) => Contents::Unreachable,
    };
    Inspected { held, contents }
}
