//! Runs an extrinsic, and says in events what it did.

use scale_value::Value;

use super::calls::{Action, Call, OnFailure};
use super::extrinsic::Signed;
use super::runtime::Runtime;
use super::state::{CONTRACTS, Failure, GRID, State};
use super::values::{self, bytes, number, record, unit, wrap};
use super::{AccountId, PublicIp, Twin};
use crate::kit::Faults;

pub struct Dispatch<'a> {
    pub runtime: &'a Runtime,
    pub state: &'a mut State,
    pub faults: &'a mut Faults<Failure>,
    /// In Unix seconds.
    pub now: u64,
    pub events: Vec<Value>,
}

impl Dispatch<'_> {
    /// The fee is paid and the nonce used even if the call fails.
    pub fn apply(&mut self, extrinsic: &Signed, fee: u128) -> Result<(), Failure> {
        let account = self.state.accounts.entry(extrinsic.signer).or_default();
        account.nonce += 1;
        account.free -= fee;
        let who = || ("who", bytes(extrinsic.signer));
        self.emit("Balances", "Withdraw", [who(), ("amount", number(fee))]);
        let result = self.run(&extrinsic.signer, &extrinsic.call);
        let paid = [who(), ("actual_fee", number(fee)), ("tip", number(extrinsic.tip))];
        self.emit("TransactionPayment", "TransactionFeePaid", paid);
        match result {
            Ok(()) => self.events.push(success("Normal")),
            Err(failure) => {
                let error = ("dispatch_error", self.error(failure));
                self.emit("System", "ExtrinsicFailed", [error, dispatch_info("Normal")]);
            }
        }
        result
    }

    /// A call that fails leaves neither changes nor events.
    fn run(&mut self, signer: &AccountId, call: &Call) -> Result<(), Failure> {
        let (state, events) = (self.state.clone(), self.events.len());
        self.act(signer, call.action.clone()).inspect_err(|_| {
            *self.state = state;
            self.events.truncate(events);
        })
    }

    fn act(&mut self, signer: &AccountId, action: Action) -> Result<(), Failure> {
        if !matches!(action, Action::Batch(..)) {
            self.count_call()?;
        }
        match action {
            Action::Batch(on_failure, calls) => self.batch(signer, on_failure, &calls)?,
            Action::CreateContract(order) => {
                let twin = self.state.twin_of(signer).map(|twin| twin.id);
                let contract = self.state.draft_contract(twin, order, self.now)?;
                self.events.push(wrap(CONTRACTS, wrap("ContractCreated", values::contract(&contract))));
                self.state.insert_contract(contract);
            }
            Action::UpdateContract { id, hash, data } => {
                let contract = self.state.update_contract(signer, id, hash, data)?;
                self.events.push(wrap(CONTRACTS, wrap("ContractUpdated", values::contract(&contract))));
            }
            Action::CancelContract(id) => self.cancel(signer, id)?,
            Action::AcceptTerms => {
                self.state.accepted_terms.insert(*signer);
            }
            Action::StoreTwin { is_new, relay, pk } => {
                let (id, event) = match is_new {
                    true => (self.state.check_new_twin(signer)?, "TwinStored"),
                    false => (self.state.check_own_twin(signer)?, "TwinUpdated"),
                };
                let twin = Twin { id, account: *signer, relay, pk };
                self.events.push(wrap(GRID, wrap(event, values::twin(&twin))));
                self.state.store_twin(twin)?;
            }
        }
        Ok(())
    }

    fn cancel(&mut self, signer: &AccountId, id: u64) -> Result<(), Failure> {
        let contract = self.state.cancel_contract(signer, id)?;
        let id = || ("contract_id", number(id));
        if contract.public_ips > 0 {
            let freed: Vec<_> = contract.ips.into_iter().map(|ip| PublicIp { contract: 0, ..ip }).collect();
            self.emit(CONTRACTS, "IPsFreed", [id(), ("public_ips", values::ips(&freed))]);
        }
        let fields = [id(), ("node_id", number(contract.node)), ("twin_id", number(contract.twin))];
        self.emit(CONTRACTS, "NodeContractCanceled", fields);
        Ok(())
    }

    fn batch(&mut self, signer: &AccountId, on_failure: OnFailure, calls: &[Call]) -> Result<(), Failure> {
        let mut ending = "BatchCompleted";
        for (index, call) in (0_u32..).zip(calls) {
            let Err(failure) = self.run(signer, call) else {
                self.emit("Utility", "ItemCompleted", []);
                continue;
            };
            let error = ("error", self.error(failure));
            match on_failure {
                OnFailure::Undo => return Err(failure),
                OnFailure::Stop => {
                    self.emit("Utility", "BatchInterrupted", [("index", number(index)), error]);
                    return Ok(());
                }
                OnFailure::CarryOn => {
                    self.emit("Utility", "ItemFailed", [error]);
                    ending = "BatchCompletedWithErrors";
                }
            }
        }
        self.emit("Utility", ending, []);
        Ok(())
    }

    fn count_call(&mut self) -> Result<(), Failure> {
        self.faults.strike("a call").map_or(Ok(()), Err)
    }

    fn error(&self, failure: Failure) -> Value {
        let (pallet, error) = self.runtime.error_indices(failure);
        wrap("Module", record([("index", number(pallet)), ("error", bytes([error, 0, 0, 0]))]))
    }

    fn emit<const N: usize>(&mut self, pallet: &str, event: &str, fields: [(&str, Value); N]) {
        self.events.push(wrap(pallet, Value::named_variant(event, fields)));
    }
}

pub fn success(class: &str) -> Value {
    wrap("System", Value::named_variant("ExtrinsicSuccess", [dispatch_info(class)]))
}

fn dispatch_info(class: &str) -> (&'static str, Value) {
    let weight = record([("ref_time", number(250_000_000_u32)), ("proof_size", number(1500_u32))]);
    ("dispatch_info", record([("weight", weight), ("class", unit(class)), ("pays_fee", unit("Yes"))]))
}
