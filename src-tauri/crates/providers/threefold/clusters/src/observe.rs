//! Reads a cluster's estate: the ledger, through the chain, and then through the nodes.

use std::collections::BTreeSet;
use std::time::Duration;

use keelyard_model::{Error, Result, Role, Timestamp};
use keelyard_operations::Subject;
use keelyard_zos::State;

use crate::audit::Contracts;
use crate::estate::{Addresses, Estate, Machine, NetworkPart, Standing};
use crate::grid::Grid;
use crate::ledger::{self, Deal, Ledger, Member};
use crate::login::{self, Access};
use crate::machine::shape_of;
use crate::sighting::{Neighbour, Sighting};

const NODE_DEADLINE: Duration = Duration::from_secs(12);

struct Reading {
    ledger: Ledger,
    contracts: Contracts,
    sighting: Sighting,
    /// A submission can still land.
    is_unsettled: bool,
    block_time: Timestamp,
}

impl Estate {
    pub async fn read(grid: &Grid, subject: &Subject) -> Result<Self> {
        let ticket = ledger::open_ticket(subject).await?;
        let mut ledger = Ledger::load(grid, subject).await?;
        // An operation may have stored a newer block since the grid was opened.
        let is_recent = grid.block.number() >= ledger.block;
        let block = if is_recent { grid.block.clone() } else { grid.chain.finalized().await? };
        let mut contracts = ledger.audit(&block).await?;
        let proxy_fault = ledger.catch_up(grid, &block, &subject.id, &mut contracts).await.err();
        let mut sighting = Sighting::take(grid, &ledger, &contracts, NODE_DEADLINE).await;
        contracts.extend(sighting.verify(&block, ledger.twin_id).await?);
        let is_unsettled = ticket.is_some_and(|ticket| block.number() < ticket.death);
        let block_time = block.time().await?;
        let estate =
            Reading { ledger, contracts, sighting, is_unsettled, block_time }.estate(subject).await?;
        match proxy_fault {
            // Only the proxy could tell that nothing is left.
            Some(fault) if estate.resources().is_empty() => Err(fault),
            proxy_fault => Ok(Self { proxy_fault, hears_nodes: grid.hears_nodes(), ..estate }),
        }
    }
}

impl Reading {
    async fn estate(&self, subject: &Subject) -> Result<Estate> {
        let Self { ledger, contracts, sighting, .. } = self;
        let token = login::token(subject).await?;
        let mut ours = ledger.contracts();
        ours.extend(ledger.strays(&subject.id, contracts));
        let mut machines: Vec<_> = ledger.members.iter().map(|member| self.member(member)).collect();
        machines.sort_by_key(|machine| machine.role != Role::ControlPlane);
        let belongs = |found: &Neighbour| found.belongs(ledger, token.as_ref(), &subject.id, contracts);
        let mut other_users: Vec<_> =
            sighting.gateways.iter().map(|it| format!("the gateway of contract {}", it.contract)).collect();
        for found in &sighting.neighbours {
            let is_ours = ours.contains(&found.contract);
            if !is_ours && !belongs(found) {
                other_users.push(found.name());
                continue;
            }
            // A contract is cancelled whole, so it is adopted only whole.
            let is_adoptable = found.name() == found.machine.name
                && found.is_plain
                && machines
                    .iter()
                    .all(|it| it.name != found.machine.name || is_ours && !it.standing.is_billed())
                && sighting.neighbours.iter().filter(|it| it.contract == found.contract).all(belongs);
            machines.push(Machine { is_ours, is_adoptable, ..self.outsider(found) });
        }
        for stray in ledger.strays(&subject.id, contracts) {
            if machines.iter().all(|machine| machine.contract != Some(stray)) {
                machines.push(self.unknown(stray)?);
            }
        }
        let access = Access::load(subject, ledger).await?;
        let api_host = access.map(|access| access.host);
        let need = ledger.master().zip(api_host.as_ref()).and_then(|(it, host)| it.addresses.need_for(host));
        Ok(Estate {
            machines,
            networks: self.parts(&ours),
            network_name: ledger.network.as_ref().map(|network| network.name.clone()),
            is_own_network: ledger.network.as_ref().is_some_and(|network| network.is_ours),
            ip_range: ledger.mesh().map(|mesh| mesh.ip_range().to_string()),
            has_wireguard: ledger.mesh().is_some_and(|mesh| mesh.has_user_access()),
            other_users,
            is_founded: api_host.is_some(),
            api_host,
            api_note: need
                .map(|need| format!("The master has no public IPv4 address, so this needs {need}.")),
            retired_names: ledger.retired_names.iter().cloned().collect(),
            ..Estate::default()
        })
    }

    fn member(&self, member: &Member) -> Machine {
        let deployment = member.deal.contract.and_then(|id| self.sighting.deployment(id));
        let reported = deployment.into_iter().flat_map(|it| it.members()).find(|it| it.name == member.name);
        let reported = reported.filter(|it| it.state != State::Deleted || member.image.is_some());
        let has_mates = deployment.is_some_and(|it| {
            it.members().iter().any(|mate| mate.name != member.name && mate.state != State::Deleted)
        });
        let standing = match (self.standing_of(&member.deal), &reported) {
            (grace @ Standing::Grace { .. }, _) => grace,
            // Its contract is now only theirs.
            (_, None) if has_mates => Standing::Cancelled,
            (_, Some(machine)) if has_mates => Standing::of_machine(machine),
            (Standing::Running, None) => Standing::NotDeployed,
            (standing, _) => standing,
        };
        let running = reported.filter(|_| standing == Standing::Running);
        Machine {
            name: member.name.clone(),
            pool: Some(member.pool.clone()),
            role: member.role,
            node: member.node,
            shape: Some(member.shape),
            contract: member.deal.contract,
            standing,
            addresses: running.map_or_else(|| member.addresses.clone(), |it| Addresses::of(&it)),
            image: member.image.clone(),
            mycelium_seed: member.mycelium_seed.clone(),
            is_ours: true,
            was_up: member.deal.is_up,
            is_leaving: member.is_leaving,
            is_adoptable: false,
        }
    }

    fn outsider(&self, found: &Neighbour) -> Machine {
        let standing = self.grace(found.contract).unwrap_or_else(|| Standing::of_machine(&found.machine));
        let is_master = found.machine.is_k3s && found.machine.is_master();
        Machine {
            role: if is_master { Role::ControlPlane } else { Role::Worker },
            shape: Some(shape_of(&found.machine)),
            addresses: Addresses::of(&found.machine),
            mycelium_seed: found.machine.mycelium_seed.clone(),
            ..outside(found.name(), found.node, found.contract, standing)
        }
    }

    /// A contract with the cluster's id, of which its node tells nothing.
    fn unknown(&self, id: u64) -> Result<Machine> {
        let live = self.contracts.get(&id).ok_or_else(|| Error::internal("a stray has no contract"))?;
        Ok(outside(format!("contract{id}"), live.terms.node_id, id, self.standing(id)))
    }

    fn parts(&self, ours: &BTreeSet<u64>) -> Vec<NetworkPart> {
        let busy = self.sighting.users().map(|(node, _)| node).collect();
        let spare = self.ledger.spare_nodes(&busy, |_| true);
        let mut destroyed = self.ledger.clone();
        self.ledger.members.iter().for_each(|member| destroyed.retire(&member.name));
        let staying =
            self.sighting.users().filter(|(_, contract)| !ours.contains(contract)).map(|(node, _)| node);
        let going = destroyed.spare_nodes(&staying.collect(), |_| true);
        let parts = self.ledger.parts.iter().map(|(node, part)| NetworkPart {
            node: *node,
            contract: part.deal.contract,
            standing: self.standing_of(&part.deal),
            is_ours: part.is_ours,
            is_behind: !part.deal.is_up,
            is_spare: spare.contains(node),
            outlives_cluster: !going.contains(node),
        });
        let has_members = |node| self.ledger.members.iter().any(|member| member.node == node);
        parts.filter(|part| part.is_ours || part.standing.is_billed() || has_members(part.node)).collect()
    }

    fn standing_of(&self, deal: &Deal) -> Standing {
        match deal.contract {
            Some(id) if self.contracts.contains_key(&id) => self.standing(id),
            Some(_) => Standing::Cancelled,
            None if self.is_unsettled && deal.hash.is_some() => Standing::Unsettled,
            None => Standing::Unmade,
        }
    }

    fn standing(&self, live: u64) -> Standing {
        self.grace(live).unwrap_or_else(|| match self.sighting.deployments.get(&live) {
            Some(Ok(Some(deployment))) => Standing::of(deployment),
            Some(Ok(None)) => Standing::NotDeployed,
            _ => Standing::Unreachable,
        })
    }

    fn grace(&self, contract: u64) -> Option<Standing> {
        let since = self.contracts.get(&contract)?.unpaid_since?;
        Some(Standing::unpaid(since, self.ledger.block, self.block_time))
    }
}

fn outside(name: String, node: u32, contract: u64, standing: Standing) -> Machine {
    Machine {
        name,
        pool: None,
        role: Role::Worker,
        node,
        shape: None,
        contract: Some(contract),
        standing,
        addresses: Addresses::default(),
        image: None,
        mycelium_seed: None,
        is_ours: true,
        was_up: true,
        is_leaving: false,
        is_adoptable: false,
    }
}
