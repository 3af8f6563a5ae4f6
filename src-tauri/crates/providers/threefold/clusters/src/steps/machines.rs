//! Makes the machines' contracts, one for each, and deploys them.

use futures::future::join_all;
use keelyard_model::{Error, ErrorCode, Result};
use keelyard_tfchain::Call;
use keelyard_zos::Deployment;

use super::network::Errand;
use super::{Work, about, worst};
use crate::ledger::Deal;
use crate::login;
use crate::machine::{Addresses, Image, Template};
use crate::settings::Settings;

impl Work<'_> {
    /// In one batch, for those that have none.
    pub(super) async fn order_machines(&mut self, names: &[String]) -> Result<()> {
        if names
            .iter()
            .any(|name| self.ledger.member(name).is_some_and(|it| it.deal.live(&self.contracts).is_none()))
        {
            self.refuse_strays().await?;
        }
        let subject = self.subject();
        let settings = Settings::read(&subject.spec)?;
        let (label, mark, mesh) = (self.label(None)?, self.checked()?.mark, self.ledger.mesh_mut()?.clone());
        let template = Template {
            flist: settings.flist_at(&self.grid.account.endpoints.hub),
            network: mesh.name().into(),
            ssh_keys: [login::public_key(subject).await?]
                .into_iter()
                .chain(settings.ssh_key.clone())
                .collect(),
            token: login::token_or_new(subject).await?,
            server: self.ledger.server.ok_or_else(|| unplanned("The master"))?,
        };
        let mut calls = Vec::new();
        for name in names {
            let member = self.ledger.members.iter_mut().find(|member| member.name == *name);
            let member = member.ok_or_else(|| unplanned(name))?;
            if member.deal.live(&self.contracts).is_some() {
                continue;
            }
            let workloads = template.workloads(member, mesh.host(name).ok_or_else(|| unplanned(name))?)?;
            let mut deployment = Deployment::new(self.grid.twin.id, label.clone(), workloads);
            deployment.sign(&self.grid.account.identity)?;
            let (hash, public_ips) = (deployment.hash()?, deployment.public_ips());
            member.image = Some(Image { flist: settings.flist.clone(), ssh_key: settings.ssh_key.clone() });
            member.deal = Deal {
                hash: Some(hash.clone()),
                deployment: Some(deployment),
                made_by: Some(mark.clone()),
                ..Deal::default()
            };
            let call = Call::CreateContract { node_id: member.node, hash, data: label.clone(), public_ips };
            calls.push((format!("{name} on node {}", member.node), call));
        }
        self.order(calls).await
    }

    /// A failed deployment would be billed like any other, so its contract is cancelled. A retry makes it anew.
    pub(super) async fn deploy_machines(&mut self, names: &[String]) -> Result<()> {
        self.order_machines(names).await?;
        let (mut places, mut sent) = (Vec::new(), Vec::new());
        for (place, member) in self.ledger.members.iter().enumerate() {
            if names.contains(&member.name) && !member.deal.is_up {
                places.push(place);
                sent.push(self.send(member.node, &member.deal, Errand::Deploy));
            }
        }
        let outcomes = join_all(sent).await;
        let (mut errors, mut failed) = (Vec::new(), Vec::new());
        for (place, outcome) in places.into_iter().zip(outcomes) {
            let member = &self.ledger.members[place];
            let is_void = match &outcome {
                Ok(_) => false,
                Err(error) => self.came_to_nothing(member.node, &member.deal, error).await,
            };
            let member = &mut self.ledger.members[place];
            let lead = format!("{} could not be deployed on node {}", member.name, member.node);
            match outcome {
                Ok(deployment) => {
                    let reported = deployment.members().into_iter().find(|found| found.name == member.name);
                    member.addresses =
                        reported.as_ref().map_or_else(|| member.addresses.clone(), Addresses::of);
                    member.deal.is_up = true;
                }
                Err(error) if is_void => {
                    failed.extend(member.deal.contract);
                    let action = "Retry to make it anew, or name another node for its pool.".into();
                    errors.push(Error {
                        action,
                        ..about(&format!("{lead}, so its contract was cancelled."), error)
                    });
                }
                Err(error) => errors.push(about(&format!("{lead}, and its contract is billed."), error)),
            }
        }
        self.cancel(failed).await?;
        worst(errors)
    }
}

fn unplanned(name: &str) -> Error {
    Error::new(ErrorCode::NotFound, format!("{name} has no place in the network."), "Apply the spec again.")
}
