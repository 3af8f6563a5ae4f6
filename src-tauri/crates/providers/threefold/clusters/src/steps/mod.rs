//! Runs and undoes tasks. Each may be cut off at any await and run again.

mod adopt;
mod check;
mod cluster;
mod layout;
mod machines;
mod network;
mod prune;
mod removal;
mod sending;

use std::time::Duration;

use keelyard_model::{Error, Result, Step};
use keelyard_operations::{StepContext, Subject};
use keelyard_provider_kit::wait::{not_yet, until};
use keelyard_tfchain::{Block, Call, Done, Outcome};
use keelyard_zos::DeploymentData;
use serde::Deserialize;
use serde_json::Value;

use crate::audit::Contracts;
use crate::grid::Grid;
use crate::ledger::{self, Ledger};
use crate::settings::Settings;
use crate::task::{CHECK, Checked, Task};
use crate::{Links, ThreeFold, names};

const NODE_DEADLINE: Duration = Duration::from_secs(30);
const TURN_LIMIT: Duration = Duration::from_secs(30 * 60);

pub fn check_stored(step: &Step, output: Option<&Value>) -> Result<()> {
    match (Task::of(step)?, output) {
        (Task::Check { .. }, Some(output)) => Checked::deserialize(output).map(drop).map_err(Error::internal),
        _ => Ok(()),
    }
}

pub async fn run(provider: &ThreeFold, step: &Step, context: &dyn StepContext) -> Result<Value> {
    let (links, subject) = (&provider.links, context.subject());
    let work = || Work::begin(provider, context);
    match Task::of(step)? {
        Task::Check { orders, foresees_twin_update } => {
            let checked = work().await?.check(orders, foresees_twin_update).await?;
            return serde_json::to_value(checked).map_err(Error::internal);
        }
        Task::NetworkContracts { leaving } => {
            let mut work = work().await?;
            let present = work.lay_out().await?;
            work.order_network(&present, &leaving).await.map(drop)
        }
        Task::Network { leaving } => work().await?.deploy_network(&leaving).await,
        Task::MachineContracts { machines } => work().await?.order_machines(&machines).await,
        Task::Machines { machines } => work().await?.deploy_machines(&machines).await,
        Task::Connect => cluster::connect(links, context).await,
        Task::Join { machines, needs_api } => cluster::join(links, subject, &machines, needs_api).await,
        Task::Drain { machine } => cluster::drain(links, context, &machine).await,
        Task::Cancel { machines } => work().await?.remove_machines(&machines).await,
        Task::CancelAll => work().await?.cancel_all(&subject.id).await,
        Task::Prune { keep } => work().await?.prune(&keep, None).await,
        Task::Adopt { machines } => work().await?.adopt(&machines).await,
    }
    .map(|()| Value::Null)
}

/// The steps that order contracts come first, so they are undone last, and take back all that followed.
pub async fn undo(provider: &ThreeFold, step: &Step, context: &dyn StepContext) -> Result<()> {
    match Task::of(step)? {
        Task::MachineContracts { .. } => Work::begin(provider, context).await?.undo_machines().await,
        Task::NetworkContracts { .. } => {
            let mut work = Work::begin(provider, context).await?;
            work.undo_machines().await?;
            let mark = work.checked()?.mark;
            work.prune(&[], Some(&mark)).await
        }
        _ => Ok(()),
    }
}

struct Work<'a> {
    links: &'a Links,
    context: &'a dyn StepContext,
    grid: Grid,
    ledger: Ledger,
    /// The newest that was read, and the ledger's contracts that are live at it.
    block: Block,
    contracts: Contracts,
}

impl<'a> Work<'a> {
    /// Waits until no earlier submission can still land, and finds what has.
    async fn begin(provider: &'a ThreeFold, context: &'a dyn StepContext) -> Result<Self> {
        let subject = context.subject();
        hold_network(context).await?;
        let grid = provider.grid(subject.account.as_ref()).await?;
        let mut ledger = Ledger::load(&grid, subject).await?;
        let ticket = ledger::open_ticket(subject).await?;
        let block = match &ticket {
            Some(ticket) => {
                grid.chain.settle(ticket).await?;
                grid.chain.finalized().await?
            }
            None => grid.block.clone(),
        };
        let contracts = ledger.audit(&block).await?;
        if ticket.is_some() {
            ledger.save(subject).await?;
            ledger::note_ticket(subject, None).await?;
        }
        Ok(Self { links: &provider.links, context, grid, ledger, block, contracts })
    }

    fn subject(&self) -> &'a Subject {
        self.context.subject()
    }

    async fn save(&self) -> Result<()> {
        self.ledger.save(self.subject()).await
    }

    fn checked(&self) -> Result<Checked> {
        Checked::deserialize(self.context.output(CHECK).unwrap_or_default()).map_err(Error::internal)
    }

    /// Both the contract's public data and the deployment's metadata. Without a network, it is a machine's.
    fn label(&self, network: Option<&str>) -> Result<String> {
        let Subject { id, spec, .. } = self.subject();
        // ThreeFold's own tools know a cluster by its master's name.
        let cluster = self.ledger.master().map_or(&spec.name, |master| &master.name);
        let project = format!("kubernetes/{cluster}");
        match network {
            Some(name) => DeploymentData::network(name, &project, id.as_str()).text(),
            None => DeploymentData::kubernetes(cluster, &project, id.as_str()).text(),
        }
    }

    /// The ledger, with its hashes, and the ticket are on disk before anything is sent.
    async fn write(&mut self, calls: &[Call]) -> Result<Vec<Outcome>> {
        self.save().await?;
        if calls.is_empty() {
            return Ok(Vec::new());
        }
        let subject = self.subject();
        let note = move |ticket| ledger::note_ticket(subject, Some(ticket));
        let outcomes = self.grid.chain.write(&self.grid.account.identity, calls, note).await?;
        for (call, outcome) in calls.iter().zip(&outcomes) {
            let (Call::CreateContract { node_id, hash, .. }, Ok(Done::Created(id))) = (call, outcome) else {
                continue;
            };
            for (node, deal) in self.ledger.deals_mut() {
                if node == *node_id && deal.hash.as_ref() == Some(hash) {
                    deal.contract = Some(*id);
                }
            }
        }
        self.block = self.grid.chain.finalized().await?;
        self.contracts = self.ledger.audit(&self.block).await?;
        self.save().await?;
        ledger::note_ticket(subject, None).await?;
        Ok(outcomes)
    }

    /// Fails with the first refusal, saying what it was for.
    async fn order(&mut self, calls: Vec<(String, Call)>) -> Result<()> {
        let (purposes, calls): (Vec<_>, Vec<_>) = calls.into_iter().unzip();
        for (purpose, outcome) in purposes.iter().zip(self.write(&calls).await?) {
            outcome.map_err(|refusal| {
                about(&format!("The contract for {purpose} was refused."), refusal.error)
            })?;
        }
        Ok(())
    }

    async fn cancel(&mut self, mut ids: Vec<u64>) -> Result<()> {
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|id| self.contracts.contains_key(id));
        let calls: Vec<_> = ids.into_iter().map(|id| Call::CancelContract { id }).collect();
        let mut refusals = self.write(&calls).await?.into_iter().filter_map(Result::err);
        refusals
            .find(|refusal| refusal.name != "ContractNotExists")
            .map_or(Ok(()), |refusal| Err(refusal.error))
    }
}

/// Two clusters that extended one network at once would hand out the same subnets and addresses.
async fn hold_network(context: &dyn StepContext) -> Result<()> {
    let subject = context.subject();
    let named = Settings::read_draft(&subject.spec).0.network;
    let name = named.or(Ledger::stored(subject).await?.and_then(|ledger| Some(ledger.network?.name)));
    let Some(name) = name.filter(|name| names::is_legal(name)) else { return Ok(()) };
    let look = || async {
        if context.try_hold(&format!("threefold-network-{name}")).await? {
            return Ok(());
        }
        Err(not_yet(
            format!("Another cluster's operation is changing the network {name}."),
            "Retry when it has ended.",
        ))
    };
    until(TURN_LIMIT, look).await
}

fn about(lead: &str, error: Error) -> Error {
    Error { message: format!("{lead} {}", error.message), ..error }
}

/// One that is final comes first, so that the journal does not repeat what has failed for good.
fn worst(errors: impl IntoIterator<Item = Error>) -> Result<()> {
    errors.into_iter().min_by_key(Error::is_transient).map_or(Ok(()), Err)
}
