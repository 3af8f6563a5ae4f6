//! The steps that speak to the cluster itself, and not to the Grid.

use std::time::Duration;

use keelyard_k3s::Kube;
use keelyard_model::{Error, ErrorCode, Question, Result};
use keelyard_operations::{StepContext, Subject};
use keelyard_provider_kit::wait::{not_yet, until, within};

use crate::Links;
use crate::ledger::Ledger;
use crate::login::{Access, Login};

const BOOT_LIMIT: Duration = Duration::from_secs(600);
const API_LIMIT: Duration = Duration::from_secs(20);
const OUTAGE_LIMIT: Duration = Duration::from_secs(60);
const DRAIN_LIMIT: Duration = Duration::from_secs(300);

/// A node's "ok" means only that the machine was started.
pub async fn connect(links: &Links, context: &dyn StepContext) -> Result<()> {
    let subject = context.subject();
    let ledger = Ledger::stored(subject).await?.unwrap_or_default();
    let is_public = ledger.master().is_none_or(|master| master.shape.public_ipv4);
    let login = Login { links, subject, ledger };
    let look = || async {
        login.read_access().await.map_err(|error| match error.code {
            // sshd may start before its keys are in place.
            ErrorCode::Unauthorized => Error { code: ErrorCode::Unavailable, ..error },
            _ => error,
        })
    };
    let access = until(BOOT_LIMIT, look).await.map_err(|error| {
        if is_public || error.code != ErrorCode::Conflict {
            return error;
        }
        let action = "The master has no public IPv4 address. Export the cluster's WireGuard file and bring that \
                      tunnel up, or connect this computer to the master's other network, then retry.";
        Error { action: action.into(), ..error }
    })?;
    // In this order, a cluster that counts as founded always has its kubeconfig.
    context.store_kubeconfig(access.kubeconfig(&subject.spec.name)).await?;
    access.save(subject).await
}

/// `None` if the API does not answer. A worker can be cancelled without it.
async fn kube<'a>(links: &'a Links, subject: &Subject, ledger: &Ledger) -> Result<Option<Kube<'a>>> {
    let Some(kube) = client(links, subject, ledger).await? else { return Ok(None) };
    let answer = within(API_LIMIT, "The cluster", until(API_LIMIT / 4, || kube.nodes())).await;
    Ok(answer.is_ok().then_some(kube))
}

async fn client<'a>(links: &'a Links, subject: &Subject, ledger: &Ledger) -> Result<Option<Kube<'a>>> {
    let kubeconfig = Access::load(subject, ledger).await?.map(|access| access.kubeconfig(&subject.spec.name));
    Ok(kubeconfig.map(|kubeconfig| Kube::new(&*links.web, kubeconfig, std::iter::empty())))
}

/// k3s writes its kubeconfig before its API starts, and a started worker may never join.
pub async fn join(links: &Links, subject: &Subject, machines: &[String], needs_api: bool) -> Result<()> {
    let ledger = Ledger::stored(subject).await?.unwrap_or_default();
    let found = match needs_api {
        true => client(links, subject, &ledger).await?,
        false => kube(links, subject, &ledger).await?,
    };
    let Some(kube) = found else { return Ok(()) };
    let look = || async {
        let nodes = kube.nodes().await?;
        let is_ready = |name: &str| nodes.iter().any(|node| node.name() == name && node.is_ready());
        let late: Vec<_> = machines.iter().map(String::as_str).filter(|name| !is_ready(name)).collect();
        if late.is_empty() {
            return Ok(());
        }
        let message = format!("These machines are billed, but are not Ready nodes: {}.", late.join(", "));
        Err(not_yet(message, "Read their logs, then retry or roll back."))
    };
    until(BOOT_LIMIT, look).await
}

pub async fn drain(links: &Links, context: &dyn StepContext, machine: &str) -> Result<()> {
    let subject = context.subject();
    let ledger = Ledger::stored(subject).await?.unwrap_or_default();
    if let Some(kube) = client(links, subject, &ledger).await?
        && until(OUTAGE_LIMIT, || kube.nodes()).await.is_ok()
    {
        return kube.drain(&machine.to_ascii_lowercase(), DRAIN_LIMIT, context).await;
    }
    let text = format!(
        "The cluster's API does not answer, so {machine} cannot be drained. Delete it with its pods still on it?"
    );
    context.ask(Question { text, agree: "Delete it".into(), foreseen: false }).await
}

/// Deletes the Nodes of machines whose contracts have ended.
pub async fn forget(links: &Links, subject: &Subject, ledger: &Ledger, machines: &[String]) -> Result<()> {
    if machines.is_empty() {
        return Ok(());
    }
    let Some(kube) = kube(links, subject, ledger).await? else { return Ok(()) };
    for name in machines.iter().map(|name| name.to_ascii_lowercase()) {
        kube.delete_node(&name).await?;
        kube.delete_node_password(&name).await?;
    }
    Ok(())
}
