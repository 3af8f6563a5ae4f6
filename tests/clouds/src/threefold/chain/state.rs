//! The chain's state at one block, and the pallets' rules for changing it.

use std::collections::{BTreeMap, BTreeSet};

use super::{AccountId, Cause, Contract, ContractState, Farm, Node, Prices, PublicIp, Twin};

pub const CONTRACTS: &str = "SmartContractModule";
pub const GRID: &str = "TfgridModule";

#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub pallet: &'static str,
    pub error: &'static str,
}

fn contract_error(error: &'static str) -> Failure {
    Failure { pallet: CONTRACTS, error }
}

fn grid_error(error: &'static str) -> Failure {
    Failure { pallet: GRID, error }
}

#[derive(Clone, Copy, Default)]
pub struct Account {
    pub nonce: u32,
    pub free: u128,
}

/// What `create_node_contract` asks for.
#[derive(Clone)]
pub struct Order {
    pub node: u32,
    pub hash: [u8; 32],
    pub data: Vec<u8>,
    pub public_ips: u32,
    pub solution_provider: Option<u64>,
}

#[derive(Clone, Default)]
pub struct State {
    pub accounts: BTreeMap<AccountId, Account>,
    pub accepted_terms: BTreeSet<AccountId>,
    pub twins: BTreeMap<u32, Twin>,
    pub farms: BTreeMap<u32, Farm>,
    pub nodes: BTreeMap<u32, Node>,
    pub prices: Prices,
    pub contracts: BTreeMap<u64, Contract>,
    /// Stored, not derived: an update can take over another contract's entry.
    pub by_node_and_hash: BTreeMap<(u32, [u8; 32]), u64>,
    pub last_contract: u64,
    /// Not in the chain's storage, but an indexer remembers them.
    pub ended: Vec<Contract>,
}

impl State {
    pub fn account(&self, id: &AccountId) -> Account {
        self.accounts.get(id).copied().unwrap_or_default()
    }

    pub fn twin_of(&self, account: &AccountId) -> Option<&Twin> {
        self.twins.values().find(|twin| twin.account == *account)
    }

    pub fn next_twin(&self) -> u32 {
        self.twins.keys().next_back().map_or(1, |last| last + 1)
    }

    pub fn check_new_twin(&self, account: &AccountId) -> Result<u32, Failure> {
        if !self.accepted_terms.contains(account) {
            return Err(grid_error("UserDidNotSignTermsAndConditions"));
        }
        self.twin_of(account).map_or(Ok(self.next_twin()), |_| Err(grid_error("TwinWithPubkeyExists")))
    }

    pub fn check_own_twin(&self, account: &AccountId) -> Result<u32, Failure> {
        self.twin_of(account).map(|twin| twin.id).ok_or(grid_error("TwinNotExists"))
    }

    pub fn store_twin(&mut self, twin: Twin) -> Result<(), Failure> {
        let is_label = |label: &str| {
            !label.is_empty() && label.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c))
        };
        if twin.relay.as_ref().is_some_and(|relay| !relay.split('.').all(is_label)) {
            return Err(grid_error("InvalidRelayAddress"));
        }
        self.twins.insert(twin.id, twin);
        Ok(())
    }

    /// The contract that this order would make. The checks are in the pallet's order.
    pub fn draft_contract(&self, twin: Option<u32>, order: Order, now: u64) -> Result<Contract, Failure> {
        let twin = twin.filter(|id| self.twins.contains_key(id)).ok_or(contract_error("TwinNotExists"))?;
        let node = self.nodes.get(&order.node).ok_or(contract_error("NodeNotExists"))?;
        if node.standby {
            return Err(contract_error("NodeNotAvailableToDeploy"));
        }
        let farm = self.farms.get(&node.farm).ok_or(contract_error("FarmNotExists"))?;
        if node.rented_by.map_or(node.dedicated || farm.dedicated, |renter| renter != twin) {
            return Err(contract_error("NodeNotAvailableToDeploy"));
        }
        if self.by_node_and_hash.contains_key(&(order.node, order.hash)) {
            return Err(contract_error("ContractIsNotUnique"));
        }
        let (id, wanted) = (self.last_contract + 1, order.public_ips as usize);
        if farm.ips.len() < wanted {
            return Err(contract_error("FarmHasNotEnoughPublicIPs"));
        }
        let free = farm.ips.iter().filter(|ip| ip.contract == 0);
        let ips: Vec<_> = free.take(wanted).map(|ip| PublicIp { contract: id, ..ip.clone() }).collect();
        if ips.len() < wanted {
            return Err(contract_error("FarmHasNotEnoughPublicIPsFree"));
        }
        if order.solution_provider.is_some() {
            return Err(contract_error("NoSuchSolutionProvider"));
        }
        let Order { node, hash, data, public_ips, .. } = order;
        Ok(Contract {
            id,
            twin,
            node,
            hash,
            data,
            public_ips,
            ips,
            state: ContractState::Created,
            created_at: now,
        })
    }

    pub fn insert_contract(&mut self, contract: Contract) {
        let farm = self.nodes.get(&contract.node).and_then(|node| self.farms.get_mut(&node.farm));
        for ip in farm.into_iter().flat_map(|farm| &mut farm.ips) {
            if contract.ips.iter().any(|reserved| reserved.ip == ip.ip) {
                ip.contract = contract.id;
            }
        }
        self.last_contract = self.last_contract.max(contract.id);
        self.by_node_and_hash.insert((contract.node, contract.hash), contract.id);
        self.contracts.insert(contract.id, contract);
    }

    pub fn update_contract(
        &mut self,
        signer: &AccountId,
        id: u64,
        hash: [u8; 32],
        data: Vec<u8>,
    ) -> Result<Contract, Failure> {
        let old = self.own_contract(signer, id, "TwinNotAuthorizedToUpdateContract")?;
        if matches!(old.state, ContractState::GracePeriod(_)) {
            return Err(contract_error("CannotUpdateContractInGraceState"));
        }
        let new = Contract { hash, data, ..old };
        self.replace_contract(new.clone());
        Ok(new)
    }

    pub fn replace_contract(&mut self, new: Contract) {
        if let Some(old) = self.contracts.get(&new.id) {
            self.by_node_and_hash.remove(&(old.node, old.hash));
        }
        self.insert_contract(new);
    }

    pub fn cancel_contract(&mut self, signer: &AccountId, id: u64) -> Result<Contract, Failure> {
        let contract = self.own_contract(signer, id, "TwinNotAuthorizedToCancelContract")?;
        self.remove_contract(id, Cause::CanceledByUser);
        Ok(contract)
    }

    pub fn remove_contract(&mut self, id: u64, cause: Cause) {
        let Some(contract) = self.contracts.remove(&id) else { return };
        for ip in self.farms.values_mut().flat_map(|farm| &mut farm.ips).filter(|ip| ip.contract == id) {
            ip.contract = 0;
        }
        self.by_node_and_hash.remove(&(contract.node, contract.hash));
        self.ended.push(Contract { state: ContractState::Deleted(cause), ..contract });
    }

    fn own_contract(&self, signer: &AccountId, id: u64, refusal: &'static str) -> Result<Contract, Failure> {
        let contract = self.contracts.get(&id).ok_or(contract_error("ContractNotExists"))?;
        let twin = self.twins.get(&contract.twin).ok_or(contract_error("TwinNotExists"))?;
        if twin.account == *signer { Ok(contract.clone()) } else { Err(contract_error(refusal)) }
    }
}
