//! The commands of one node.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use keelyard_model::text::one_line;
use keelyard_model::{Error, Result};
use keelyard_provider_kit::wait::{Look, poll};
use keelyard_tfchain::Twin;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::deployment::mask;
use crate::rmb::Reply;
use crate::{Deployment, Progress, PublicConfig, Rmb, Site, State, Workload, is_public};

const READ_DEADLINE: Duration = Duration::from_secs(30);
/// As long as the request lives, so that it does not arrive after we have given up.
const WRITE_DEADLINE: Duration = Duration::from_secs(60);
/// A node may have to download the image first.
const MAX_WAIT: Duration = Duration::from_secs(15 * 60);
/// Until then, an error of an older version may be just what a queued update repairs.
const MAX_QUEUED: Duration = Duration::from_secs(120);
const LOOK_EVERY: Duration = Duration::from_secs(10);
const NOT_FOUND: &str = "deployment not found";

#[derive(Clone)]
pub struct Node {
    rmb: Rmb,
    id: u32,
    twin: Twin,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Pool {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub size: u64,
    pub used: u64,
}

impl Pool {
    pub fn free_ssd(&self) -> u64 {
        if self.kind == "ssd" { self.size.saturating_sub(self.used) } else { 0 }
    }
}

/// The inner error is the node's signed refusal, not yet masked.
type Answer<T> = Result<Result<T, String>>;

impl Node {
    pub(crate) fn new(rmb: Rmb, id: u32, twin: Twin) -> Self {
        Self { rmb, id, twin }
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub async fn version(&self) -> Result<String> {
        let versions: Value = self.read("zos.system.version", Value::Null).await?;
        Ok(one_line(versions["zos"].as_str().unwrap_or_default()))
    }

    pub async fn wireguard_ports(&self) -> Result<Vec<u16>> {
        self.read("zos.network.list_wg_ports", Value::Null).await
    }

    /// Where other nodes reach it. `None` if it is hidden behind NAT.
    pub async fn endpoint(&self) -> Result<Option<IpAddr>> {
        let config = self.ask::<PublicConfig>("zos.network.public_config_get", &(), READ_DEADLINE).await?;
        if let Some(address) = config.ok().and_then(|config| config.endpoint()) {
            return Ok(Some(address));
        }
        let mut interfaces: HashMap<String, Option<Vec<String>>> =
            self.read("zos.network.interfaces", Value::Null).await?;
        let addresses = interfaces.remove("zos").flatten().unwrap_or_default();
        Ok(addresses.iter().filter_map(|address| address.parse().ok()).find(|address| is_public(*address)))
    }

    pub async fn site(&self) -> Result<Site> {
        let (endpoint, used_ports) = futures::try_join!(self.endpoint(), self.wireguard_ports())?;
        Ok(Site { node_id: self.id, endpoint, used_ports })
    }

    /// What this twin's machines hold in that network on this node.
    pub async fn private_ips(&self, network: &str) -> Result<Vec<Ipv4Addr>> {
        let held: Vec<String> =
            self.read("zos.network.list_private_ips", json!({ "network_name": network })).await?;
        Ok(held.iter().filter_map(|address| address.parse().ok()).collect())
    }

    pub async fn pools(&self) -> Result<Vec<Pool>> {
        self.read("zos.storage.pools", Value::Null).await
    }

    /// Signs it and has it queued. It is safe to repeat.
    pub async fn deploy(&self, deployment: &Deployment) -> Result<()> {
        match self.send("zos.deployment.deploy", deployment).await? {
            Err(text) if text != "exists" && !text.ends_with(": exists") => {
                Err(self.refused("the deployment", &text, Some(deployment)))
            }
            _ => Ok(()),
        }
    }

    /// Signs it and has it queued. It is safe to repeat.
    pub async fn update(&self, deployment: &Deployment) -> Result<()> {
        let Err(text) = self.send("zos.deployment.update", deployment).await? else { return Ok(()) };
        match self.get(deployment.contract_id).await? {
            Some(held) if held.is_signed_as(deployment, &self.rmb.identity) => Ok(()),
            _ => Err(self.refused("the update", &text, Some(deployment))),
        }
    }

    /// `None` only if the node itself says that it has none.
    pub async fn get(&self, contract_id: u64) -> Result<Option<Deployment>> {
        let payload = json!({ "contract_id": contract_id });
        match self.ask::<Option<Deployment>>("zos.deployment.get", &payload, READ_DEADLINE).await? {
            Ok(Some(held)) if held.contract_id == contract_id => Ok(Some(held)),
            Ok(_) => Err(self.unreadable("zos.deployment.get")),
            Err(text) if text.contains(NOT_FOUND) => Ok(None),
            Err(text) => Err(self.refused("zos.deployment.get", &text, None)),
        }
    }

    /// One entry for each change of a workload's state, oldest first.
    pub async fn changes(&self, contract_id: u64) -> Result<Vec<Workload>> {
        self.read("zos.deployment.changes", json!({ "contract_id": contract_id })).await
    }

    /// This twin's active deployments.
    pub async fn list(&self) -> Result<Vec<Deployment>> {
        self.read("zos.deployment.list", Value::Null).await
    }

    /// Until every workload runs in the version that was sent. Gives the deployment with its results.
    pub async fn wait(&self, sent: &Deployment) -> Result<Deployment> {
        let started = Instant::now();
        poll(MAX_WAIT, LOOK_EVERY, || self.look(sent, started.elapsed() > MAX_QUEUED)).await
    }

    /// It reads the history, because `get` hides an update that was refused.
    async fn look(&self, sent: &Deployment, is_overdue: bool) -> Result<Look<Deployment>> {
        let changes = self.changes(sent.contract_id).await?;
        let mut seen = sent.clone();
        for workload in &mut seen.workloads {
            let history = || changes.iter().filter(|each| each.name == workload.name);
            // A node that finds fault with an update's contract files the error under the old version.
            let old_error =
                history().next_back().filter(|last| is_overdue && last.result.state == State::Error);
            let last = history().rfind(|each| each.version == workload.version).or(old_error);
            workload.result = last.map(|change| change.result.clone()).unwrap_or_default();
        }
        let subject = format!("Contract {} on node {}", sent.contract_id, self.id);
        match seen.progress() {
            Progress::Ready => Ok(Look::Done(seen)),
            Progress::Pending => {
                let starting = seen.workloads.iter().filter(|workload| workload.result.state != State::Ok);
                let names: Vec<_> = starting.map(|workload| one_line(&workload.name)).collect();
                Ok(Look::NotYet(format!("{subject} has not started {}.", names.join(", "))))
            }
            Progress::Paused => Err(Error::conflict(
                format!("{subject} is paused, because its bill was not paid."),
                "Add TFT to the account, then retry.",
            )),
            Progress::Failed(why) => Err(Error::conflict(
                format!("{subject} did not start. {why}"),
                "Retry, or choose another node.",
            )),
        }
    }

    async fn send(&self, command: &str, deployment: &Deployment) -> Answer<Value> {
        let mut signed = deployment.clone();
        signed.workloads.iter_mut().for_each(|workload| workload.result = Default::default());
        signed.sign(&self.rmb.identity)?;
        self.ask(command, &signed, WRITE_DEADLINE).await
    }

    async fn read<T: DeserializeOwned + Default>(&self, command: &str, payload: Value) -> Result<T> {
        self.ask(command, &payload, READ_DEADLINE).await?.map_err(|text| self.refused(command, &text, None))
    }

    async fn ask<T: DeserializeOwned + Default>(
        &self,
        command: &str,
        payload: &(impl Serialize + Sync),
        deadline: Duration,
    ) -> Answer<T> {
        let json = serde_json::to_vec(payload).map_err(Error::internal)?;
        match self.rmb.call(self.id, &self.twin, command, &json, deadline).await? {
            Reply::Refusal(text) => Ok(Err(text)),
            Reply::Json(json) if json.is_empty() => Ok(Ok(T::default())),
            // The parser's error could quote a secret.
            Reply::Json(json) => match serde_json::from_slice::<Option<T>>(&json) {
                Ok(value) => Ok(Ok(value.unwrap_or_default())),
                Err(_) => Err(self.unreadable(command)),
            },
        }
    }

    fn refused(&self, what: &str, text: &str, about: Option<&Deployment>) -> Error {
        let action = match text.contains("is not verified") {
            true => "Pass the identity check in ThreeFold's dashboard, then retry.",
            false => "Retry, or choose another node.",
        };
        Error::conflict(format!("Node {} refused {what}.{}", self.id, mask::quote(text, about)), action)
    }

    fn unreadable(&self, command: &str) -> Error {
        Error::conflict(
            format!("Keelyard cannot read what node {} answered to {command}.", self.id),
            "Update Keelyard, or choose another node.",
        )
    }
}
