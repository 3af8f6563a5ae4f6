//! What a test sets and reads. A change holds at once, at the finalized block too, and emits no event.

use super::state::{Failure, Order};
use super::{
    AccountId, Cause, Chain, Contract, ContractState, Extrinsic, Farm, Fate, Layout, Node, Prices, Twin,
};

impl Chain {
    pub fn set_balance(&self, account: AccountId, free: u128) {
        self.now().edit(|state| state.accounts.entry(account).or_default().free = free);
    }

    pub fn balance(&self, account: &AccountId) -> u128 {
        self.now().state().account(account).free
    }

    pub fn nonce(&self, account: &AccountId) -> u32 {
        self.now().state().account(account).nonce
    }

    pub fn add_twin(&self, account: AccountId, relay: Option<&str>, pk: Option<&[u8]>) -> u32 {
        let mut node = self.now();
        assert!(node.state().twin_of(&account).is_none(), "the account already has a twin");
        let id = node.state().next_twin();
        let twin = Twin { id, account, relay: relay.map(String::from), pk: pk.map(Vec::from) };
        node.edit(|state| drop(state.twins.insert(id, twin.clone())));
        id
    }

    pub fn put_twin(&self, twin: Twin) {
        self.now().edit(|state| drop(state.twins.insert(twin.id, twin.clone())));
    }

    pub fn twin(&self, id: u32) -> Option<Twin> {
        self.now().state().twins.get(&id).cloned()
    }

    pub fn twins(&self) -> Vec<Twin> {
        self.now().state().twins.values().cloned().collect()
    }

    pub fn twin_of(&self, account: &AccountId) -> Option<Twin> {
        self.now().state().twin_of(account).cloned()
    }

    pub fn put_farm(&self, farm: Farm) {
        self.now().edit(|state| drop(state.farms.insert(farm.id, farm.clone())));
    }

    pub fn farm(&self, id: u32) -> Option<Farm> {
        self.now().state().farms.get(&id).cloned()
    }

    pub fn farms(&self) -> Vec<Farm> {
        self.now().state().farms.values().cloned().collect()
    }

    pub fn put_node(&self, node: Node) {
        self.now().edit(|state| drop(state.nodes.insert(node.id, node.clone())));
    }

    pub fn node(&self, id: u32) -> Option<Node> {
        self.now().state().nodes.get(&id).cloned()
    }

    pub fn nodes(&self) -> Vec<Node> {
        self.now().state().nodes.values().cloned().collect()
    }

    pub fn change_node(&self, id: u32, change: impl FnOnce(&mut Node)) {
        let mut node = self.node(id).unwrap_or_else(|| panic!("there is no node {id}"));
        change(&mut node);
        self.put_node(node);
    }

    pub fn prices(&self) -> Prices {
        self.now().state().prices
    }

    pub fn set_prices(&self, prices: Prices) {
        self.now().edit(|state| state.prices = prices);
    }

    /// At the best block, where a cancelled contract is absent.
    pub fn contract(&self, id: u64) -> Option<Contract> {
        self.now().state().contracts.get(&id).cloned()
    }

    pub fn contracts(&self) -> Vec<Contract> {
        self.now().state().contracts.values().cloned().collect()
    }

    pub fn finalized_contract(&self, id: u64) -> Option<Contract> {
        let node = self.now();
        node.state_at(node.finalized()).contracts.get(&id).cloned()
    }

    pub fn ended_contracts(&self) -> Vec<Contract> {
        self.now().state().ended.clone()
    }

    /// As another tool would, but without a fee or a nonce. The error is the pallet's name for it.
    pub fn create_contract(
        &self,
        twin: u32,
        node: u32,
        hash: [u8; 32],
        data: &str,
        public_ips: u32,
    ) -> Result<u64, &'static str> {
        let order = Order { node, hash, data: data.into(), public_ips, solution_provider: None };
        let mut node = self.now();
        let now = node.timestamp(node.best) / 1000;
        let contract =
            node.state().draft_contract(Some(twin), order, now).map_err(|failure| failure.error)?;
        node.edit(|state| state.insert_contract(contract.clone()));
        Ok(contract.id)
    }

    /// As another tool would. The contract keeps its data.
    pub fn update_contract(&self, id: u64, hash: [u8; 32]) {
        self.existing(id);
        self.now().edit(|state| {
            if let Some(old) = state.contracts.get(&id) {
                state.replace_contract(Contract { hash, ..old.clone() });
            }
        });
    }

    pub fn cancel_contract(&self, id: u64) {
        self.existing(id);
        self.now().edit(|state| state.remove_contract(id, Cause::CanceledByUser));
    }

    pub fn start_grace_period(&self, id: u64) {
        self.existing(id);
        self.set_contract_state(id, ContractState::GracePeriod(self.finalized().into()));
    }

    /// A contract that was not funded in time is removed.
    pub fn end_grace_period(&self, id: u64, funded: bool) {
        let state = self.existing(id).state;
        assert!(matches!(state, ContractState::GracePeriod(_)), "contract {id} is in no grace period");
        if funded {
            self.set_contract_state(id, ContractState::Created);
        } else {
            self.now().edit(|state| state.remove_contract(id, Cause::OutOfFunds));
        }
    }

    /// Makes a new best block with the next spec version. What waits in the pool becomes invalid.
    pub fn upgrade(&self, layout: Layout) {
        self.now().upgrade(&layout);
    }

    pub fn spec_version(&self) -> u32 {
        let node = self.now();
        node.spec_version_at(node.best)
    }

    /// Each extrinsic that the pool accepts takes one fate from the queue.
    pub fn next_extrinsic(&self, fate: Fate) {
        self.now().pool.fates.push_back(fate);
    }

    /// Fails the `nth` call from now, counted from 1. A batch's calls count; the batch does not.
    pub fn fail_call(&self, nth: usize, pallet: &'static str, error: &'static str) {
        assert!(nth > 0, "calls are counted from 1");
        let (mut node, failure) = (self.now(), Failure { pallet, error });
        // An unknown name panics here, in the test, rather than later in a block.
        node.runtime_at(node.best).error_indices(failure);
        node.faults.add_nth(|_| true, nth - 1, failure);
    }

    pub fn extrinsics(&self) -> Vec<Extrinsic> {
        self.now().pool.seen.clone()
    }

    pub fn pending(&self) -> usize {
        self.now().pool.waiting.len()
    }

    pub fn best(&self) -> u32 {
        self.now().best
    }

    pub fn finalized(&self) -> u32 {
        self.now().finalized()
    }

    pub fn genesis_hash(&self) -> [u8; 32] {
        self.now().block(0).hash
    }

    pub fn methods_called(&self) -> Vec<String> {
        self.now().methods_called.iter().cloned().collect()
    }

    fn existing(&self, id: u64) -> Contract {
        self.contract(id).unwrap_or_else(|| panic!("there is no contract {id}"))
    }

    fn set_contract_state(&self, id: u64, new: ContractState) {
        self.now().edit(|state| {
            if let Some(contract) = state.contracts.get_mut(&id) {
                contract.state = new;
            }
        });
    }
}
