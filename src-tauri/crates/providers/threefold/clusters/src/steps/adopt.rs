//! Enters machines in the ledger that the nodes show to be this cluster's.

use keelyard_model::{Error, ErrorCode, Result, Role};
use keelyard_operations::spec_secret_name;

use super::{NODE_DEADLINE, Work};
use crate::ledger::{Deal, Member};
use crate::machine::Addresses;
use crate::sighting::{Neighbour, Sighting};
use crate::task::Adoptee;
use crate::{audit, login, settings};

impl Work<'_> {
    pub(super) async fn adopt(&mut self, adoptees: &[Adoptee]) -> Result<()> {
        let subject = self.subject();
        let ids: Vec<_> = adoptees.iter().map(|adoptee| adoptee.contract).collect();
        self.catch_up().await?;
        self.contracts.extend(audit::live(&self.block, self.ledger.twin_id, &ids).await?);
        let sighting = Sighting::take(&self.grid, &self.ledger, &self.contracts, NODE_DEADLINE).await;
        let token = login::token(subject).await?;
        let mut proven = Vec::new();
        for adoptee in adoptees {
            if self.ledger.member(&adoptee.name).is_some_and(|it| it.deal.live(&self.contracts).is_some()) {
                continue;
            }
            if let Some(Err(error)) = sighting.deployments.get(&adoptee.contract) {
                return Err(error.clone());
            }
            let found = sighting.neighbours.iter().find(|found| {
                (found.contract, &found.machine.name) == (adoptee.contract, &adoptee.name)
                    && found.is_plain
                    && self.contracts.contains_key(&found.contract)
                    && found.belongs(&self.ledger, token.as_ref(), &subject.id, &self.contracts)
            });
            proven.push((adoptee, found.ok_or_else(|| gone(&adoptee.name))?));
        }
        for (adoptee, found) in proven {
            if let Some(its) = found.machine.token.as_ref().filter(|_| token.is_none()) {
                subject.vault.store_secret(&spec_secret_name(settings::TOKEN), its.clone()).await?;
            }
            self.enter(adoptee, found);
        }
        self.read_network().await?;
        self.save().await
    }

    fn enter(&mut self, adoptee: &Adoptee, Neighbour { node, contract, machine, .. }: &Neighbour) {
        self.ledger.retire(&adoptee.name);
        let role = if machine.is_master() { Role::ControlPlane } else { Role::Worker };
        if role == Role::ControlPlane {
            if let Some(planned) = self.ledger.master().map(|master| master.name.clone()) {
                self.ledger.retire(&planned);
            }
            self.ledger.server = machine.ip;
        }
        if let (Ok(mesh), Some(ip)) = (self.ledger.mesh_mut(), machine.ip) {
            mesh.record_host(&machine.name, ip);
        }
        // The tool that added the worker extended our network for it. Another cluster's part stays that one's.
        let is_own_network = self.ledger.network.as_ref().is_some_and(|network| network.is_ours);
        if let Some(part) = self.ledger.parts.get_mut(node).filter(|_| is_own_network) {
            let data = part.deal.live(&self.contracts).and_then(audit::Live::data);
            part.is_ours |= data.is_some_and(|data| data.keelyard.is_none());
        }
        self.ledger.members.push(Member {
            name: adoptee.name.clone(),
            pool: adoptee.pool.clone(),
            role,
            node: *node,
            shape: adoptee.shape,
            mycelium_seed: machine.mycelium_seed.clone(),
            image: None,
            addresses: Addresses::of(machine),
            deal: Deal { contract: Some(*contract), is_up: true, ..Deal::default() },
            is_leaving: false,
        });
    }
}

fn gone(name: &str) -> Error {
    Error::new(
        ErrorCode::NotFound,
        format!("{name} is no longer a machine of this cluster."),
        "Refresh again.",
    )
}
