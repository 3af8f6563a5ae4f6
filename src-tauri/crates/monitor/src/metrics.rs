//! CPU and memory in use, from the metrics API. Many clusters have none, and it cannot be watched.

use std::collections::HashMap;
use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::quantity::Quantity;
use keelyard_model::{Error, ErrorCode, Result};
use serde::Deserialize;
use tokio::sync::watch;

use crate::backoff::{Backoff, FIRST_RECHECK, pause};
use crate::feed::{self, Store};
use crate::namespace;
use crate::object::{Identity, ResourceList, nullable};
use crate::view::{Reading, View, awaits_sign_in};

pub const NODES_PATH: &str = "/apis/metrics.k8s.io/v1beta1/nodes";

/// The rate at which metrics-server usually scrapes.
const PERIOD: Duration = Duration::from_secs(15);
const PERIOD_WHEN_MISSING: Duration = Duration::from_secs(60);

pub fn namespace_path(name: &str) -> Result<String> {
    Ok(format!("/apis/metrics.k8s.io/v1beta1/{}/pods", namespace::segment(name)?))
}

/// A node's sample has `usage`; a pod's has it for each container.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Sample {
    metadata: Identity,
    #[serde(deserialize_with = "nullable")]
    usage: ResourceList,
    #[serde(deserialize_with = "nullable")]
    containers: Vec<Sample>,
}

#[derive(Clone, Copy, Default)]
pub struct Used {
    pub cpu: Option<Quantity>,
    pub memory: Option<Quantity>,
}

impl Used {
    pub fn sum(parts: impl Iterator<Item = Self>) -> Self {
        let plus = |a: Option<Quantity>, b| a.into_iter().chain(b).reduce(|a, b| a + b);
        parts.fold(Self::default(), |a, b| Self { cpu: plus(a.cpu, b.cpu), memory: plus(a.memory, b.memory) })
    }
}

/// By the name of the node or pod.
#[derive(Default)]
pub struct Metrics(pub HashMap<String, Used>);

impl Store for Metrics {
    type Object = Sample;

    fn put(&mut self, sample: Sample) -> bool {
        let lists = sample.containers.iter().map(|container| &container.usage).chain([&sample.usage]);
        let parts =
            lists.map(|list| Used { cpu: list.get("cpu").copied(), memory: list.get("memory").copied() });
        self.0.insert(sample.metadata.name, Used::sum(parts));
        true
    }

    fn remove(&mut self, sample: Sample) -> bool {
        self.0.remove(&sample.metadata.name).is_some()
    }
}

/// Keeps the slot up to date. Ends only when a sign-in is needed: a 401 here is no such case,
/// since a badly set up metrics server rejects credentials that the API server accepts.
pub async fn poll(
    connection: &Connection,
    path: &str,
    view: &watch::Sender<View>,
    slot: fn(&mut View) -> &mut Reading<Metrics>,
) -> Error {
    let mut recheck = Backoff::after_refusal(FIRST_RECHECK);
    loop {
        let metrics = feed::list(connection, path).await.map(|(metrics, _)| metrics);
        let failure = match &metrics {
            Err(error) if awaits_sign_in(error) => return error.clone(),
            other => other.as_ref().err().map(|error| error.code),
        };
        view.send_modify(|view| *slot(view) = metrics.into());
        match failure {
            Some(ErrorCode::Forbidden | ErrorCode::Unauthorized) => recheck.wait().await,
            Some(ErrorCode::NotFound) => pause(PERIOD_WHEN_MISSING).await,
            _ => pause(PERIOD).await,
        }
    }
}
