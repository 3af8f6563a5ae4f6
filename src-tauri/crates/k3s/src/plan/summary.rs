//! What the user is told about a change: what it removes, and what to know first.

use keelyard_model::Role;

use super::Stages;
use super::apply::Change;
use super::needs::Need;
use crate::report;

impl Change<'_> {
    pub fn describe(&self, stages: &mut Stages) {
        let state = self.state;
        let is_leaving = |name: &str| self.leaving.iter().any(|slot| slot.name == name);
        let is_lost =
            |name: &str| is_leaving(name) || self.needing(Need::Replace).any(|slot| slot.name == name);
        let machines =
            state.held.machines.iter().filter(|host| is_leaving(&host.slot.name)).map(|host| host.resource());
        let volumes = state
            .volumes()
            .iter()
            .filter(|volume| is_lost(&volume.node))
            .map(|volume| volume.resource.clone());
        stages.plan.removes = machines.chain(volumes).collect();

        if !self.leaving.is_empty() && self.terms.machines_outlive_cluster {
            stages.note(
                "k3s is uninstalled from the machines that are removed. The machines stay, and so do the \
                 files in /var/lib/rancher/k3s/storage.",
            );
        }
        if self.leaving.iter().any(|slot| slot.role == Role::ControlPlane) {
            stages.note("The snapshots on a server that is removed go with it.");
        }
        let servers = self.wanted.iter().filter(|(slot, _)| slot.role == Role::ControlPlane).count();
        if state.record.founded && !self.upgrades().is_empty() {
            let pause = if servers == 1 { " The API is away while the only server restarts." } else { "" };
            stages.note(format!("An upgrade cannot be undone. Pods keep running.{pause}"));
        }
        if !self.swaps.is_empty() {
            stages.note("Machines are replaced one at a time. Each new one joins before an old one is drained and deleted.");
        }
        stages.plan.notes.extend(state.api.iter().flat_map(|objects| objects.add_on_warnings.clone()));
        for stray in state.held.strays() {
            stages.note(format!(
                "{} carries this cluster's mark but is in no pool. It is left as it is.",
                stray.name
            ));
        }
        for slot in self.needing(Need::Unknown).chain(self.needing(Need::Nothing)) {
            stages
                .plan
                .notes
                .extend(report::fault(state, &slot.name).map(|fault| format!("{}: {fault}", slot.name)));
        }
    }
}
