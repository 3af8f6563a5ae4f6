//! The plan that makes a cluster match its spec, creating it if need be.

use keelyard_model::{ClusterSpec, Error, Plan, Result, Role};

use super::needs::{self, Need};
use super::{Stages, marks_of, snapshot};
use crate::releases::Release;
use crate::state::State;
use crate::task::Task;
use crate::{Slot, Supplier, Terms, report};

pub fn plan(supplier: &dyn Supplier, spec: &ClusterSpec, state: &State) -> Result<Plan> {
    let (terms, pin) = (supplier.terms(), state.target.clone()?);
    let mut slots = supplier.wanted(spec, &state.held)?;
    needs::check(spec, &terms, &slots, &pin, state)?;
    slots.sort_by_key(|slot| (slot.role == Role::Worker, Some(&slot.name) != state.record.founder.as_ref()));
    let mut leaving: Vec<_> = state.servers_first().into_iter().rev().map(|host| &host.slot).collect();
    leaving.retain(|held| slots.iter().all(|slot| slot.name != held.name));
    leaving.dedup_by_key(|slot| &slot.name);
    let wanted = slots.iter().map(|slot| (slot, Need::of(slot, state))).collect();
    let change = Change { spec, state, terms, release: &pin.release, wanted, leaving };
    change.check_servers()?;

    let mut stages = Stages::new();
    if state.record.pin.as_ref() != Some(&pin) {
        stages.in_turn([Task::Pin { pin: pin.clone(), previous: state.record.pin.clone() }]);
    }
    let is_missing = |kind: &String| state.held.others.iter().all(|other| other.kind != *kind);
    stages.in_turn(
        supplier.foundations(spec).into_iter().filter(is_missing).map(|kind| Task::Foundation { kind }),
    );
    change.acquire_and_check(&mut stages);
    stages.in_turn(change.snapshot());
    // etcd admits no member while one is down, so dead servers go before new ones come.
    let (dead, live): (Vec<&Slot>, _) = change.leaving.iter().partition(|slot| change.is_dead_server(slot));
    stages.in_turn(dead.into_iter().flat_map(|slot| change.removal(slot)));
    stages.in_turn(change.orphans().map(|machine| Task::Forget { machine }));
    stages.in_turn(change.needing(Need::Replace).map(|slot| Task::Displace { machine: slot.name.clone() }));
    change.set_up(&mut stages);
    stages.at_once(change.wanted.iter().flat_map(|(slot, need)| change.touch_up(slot, *need)));
    stages.in_turn(live.into_iter().flat_map(|slot| change.removal(slot)));
    change.describe(&mut stages);
    Ok(stages.plan)
}

struct Change<'a> {
    spec: &'a ClusterSpec,
    state: &'a State,
    terms: Terms,
    release: &'a Release,
    /// Servers first, and the founder first of them.
    wanted: Vec<(&'a Slot, Need)>,
    /// Workers first.
    leaving: Vec<&'a Slot>,
}

impl Change<'_> {
    fn needing(&self, need: Need) -> impl Iterator<Item = &Slot> {
        self.wanted.iter().filter(move |(_, found)| *found == need).map(|(slot, _)| *slot)
    }

    fn is_dead_server(&self, slot: &Slot) -> bool {
        let runs = self.state.probe(&slot.name).is_some_and(|probe| probe.is_running());
        slot.role == Role::ControlPlane
            && self.state.node(&slot.name).is_some()
            && !(runs && self.state.is_ready(&slot.name))
    }

    /// Whether this operation is the first to put k3s on the machine.
    fn is_new(&self, slot: &Slot) -> bool {
        let is_unmarked = self.state.probe(&slot.name).is_some_and(|probe| probe.node.is_none());
        is_unmarked || self.is_new_machine(slot)
    }

    fn is_new_machine(&self, slot: &Slot) -> bool {
        self.state.held.machine(&slot.name).is_none() && self.state.node(&slot.name).is_none()
    }

    /// Nodes that Keelyard added, and whose machines are gone and not wanted.
    fn orphans(&self) -> impl Iterator<Item = String> {
        let is_known = |name: &str| {
            self.state.held.machine(name).is_some() || self.wanted.iter().any(|(slot, _)| slot.name == name)
        };
        let ours = self.state.nodes().iter().filter(|node| node.our_marks().is_some());
        ours.map(|node| node.name().to_owned()).filter(move |name| !is_known(name))
    }

    fn check_servers(&self) -> Result<()> {
        let adds_server =
            self.wanted.iter().any(|(slot, need)| slot.role == Role::ControlPlane && need.installs());
        let mut staying = self.needing(Need::Nothing).chain(self.needing(Need::Unknown));
        match staying.find(|slot| slot.role == Role::ControlPlane && !self.state.is_ready(&slot.name)) {
            Some(down) if adds_server => Err(Error::conflict(
                format!("The server {} is down, and etcd admits no new member while one is.", down.name),
                "Bring it back, or take it out of the spec so that it is replaced.",
            )),
            _ => Ok(()),
        }
    }

    fn acquire_and_check(&self, stages: &mut Stages) {
        stages.chains(self.wanted.iter().map(|(slot, need)| {
            let previous = self.state.held.machine(&slot.name).map(|host| host.slot.clone());
            let is_held = previous.as_ref() == Some(*slot);
            let acquire = Task::Acquire { slot: (*slot).clone(), previous, new: self.is_new_machine(slot) };
            let check = Task::Check { machine: slot.name.clone(), release: self.release.clone() };
            let checks = need.installs() || *need == Need::Rejoin;
            (!is_held).then_some(acquire).into_iter().chain(checks.then_some(check)).collect()
        }));
        if self.wanted.iter().filter(|(_, need)| need.installs()).count() > 1 {
            stages.in_turn([Task::Compare]);
        }
    }

    /// The nodes that stay, and the servers that still serve while others join.
    fn upgrades(&self) -> Vec<Task> {
        let staying = self.wanted.iter().filter(|(_, need)| !need.installs()).map(|(slot, _)| *slot);
        let serving = self.leaving.iter().copied().filter(|slot| {
            slot.role == Role::ControlPlane && self.state.is_ready(&slot.name) && !self.is_dead_server(slot)
        });
        let is_behind =
            |slot: &&Slot| needs::versions(self.state, &slot.name).any(|found| found < self.release.version);
        let upgrade =
            |slot: &Slot| Task::Upgrade { machine: slot.name.clone(), release: self.release.clone() };
        serving.chain(staying).filter(is_behind).map(upgrade).collect()
    }

    fn snapshot(&self) -> Option<Task> {
        let going = self.leaving.iter().copied().chain(self.needing(Need::Replace));
        let members: Vec<_> = going
            .filter(|slot| slot.role == Role::ControlPlane && self.state.node(&slot.name).is_some())
            .map(|slot| slot.name.clone())
            .collect();
        let is_due = self.state.record.founded && !(members.is_empty() && self.upgrades().is_empty());
        // It should outlast the change, which it does only on a server that stays.
        let has_keeper = self.needing(Need::Nothing).any(|slot| slot.role == Role::ControlPlane);
        is_due.then(|| snapshot("before-change", if has_keeper { members } else { Vec::new() }))
    }

    fn set_up(&self, stages: &mut Stages) {
        let record = &self.state.record;
        let founder = self.wanted.first().map(|(slot, _)| *slot).filter(|_| !record.founded);
        let joining = |installs: bool, role: Role| {
            let joins = move |slot: &Slot, need: Need| {
                let is_its_turn = if need == Need::Rejoin {
                    installs != record.founded
                } else {
                    installs && need.installs()
                };
                is_its_turn && slot.role == role && Some(slot) != founder
            };
            self.wanted.iter().filter(move |(slot, need)| joins(slot, *need)).map(|(slot, need)| Task::Join {
                machine: slot.name.clone(),
                marks: marks_of(self.spec, slot),
                leaves_on_undo: record.founded && *need == Need::SetUp && self.is_new(slot),
            })
        };
        if record.founded {
            stages.in_turn((!record.handed_over).then_some(Task::HandOver));
            stages.in_turn(joining(false, Role::ControlPlane));
            stages.at_once(joining(false, Role::Worker));
            // New nodes get the new version, so they must not come before the servers have it.
            let upgrades = self.upgrades();
            let refresh = (!upgrades.is_empty()).then_some(Task::Refresh);
            stages.in_turn(upgrades.into_iter().chain(refresh));
        }
        let installing = self.wanted.iter().filter(|(_, need)| need.installs() || !record.founded);
        stages.at_once(installing.map(|(slot, _)| Task::Install {
            machine: slot.name.clone(),
            release: self.release.clone(),
            new: self.is_new(slot),
        }));
        if let Some(slot) = founder {
            let marks = marks_of(self.spec, slot);
            stages.in_turn([
                Task::Found { machine: slot.name.clone(), marks, new: self.is_new(slot) },
                Task::HandOver,
            ]);
        }
        stages.in_turn(joining(true, Role::ControlPlane));
        stages.at_once(joining(true, Role::Worker));
    }

    fn touch_up(&self, slot: &Slot, need: Need) -> Vec<Task> {
        let Some(node) = self.state.node(&slot.name).filter(|_| !need.installs()) else { return Vec::new() };
        let (machine, marks) = (slot.name.clone(), marks_of(self.spec, slot));
        let mut tasks =
            Vec::from_iter(node.has_our_cordon().then(|| Task::Uncordon { machine: machine.clone() }));
        if !node.carries(&marks) {
            tasks.push(Task::Mark { machine, marks, previous: node.our_marks().unwrap_or_default() });
        }
        tasks
    }

    fn removal(&self, slot: &Slot) -> Vec<Task> {
        let machine = || slot.name.clone();
        let founded = self.state.record.founded;
        let outlives = self.terms.machines_outlive_cluster;
        let tasks = [
            (founded, Task::Drain { machine: machine(), for_good: true }),
            (founded && slot.role == Role::ControlPlane, Task::Leave { machine: machine() }),
            // A Node is deleted only once its kubelet cannot register it again.
            (outlives, Task::Uninstall { machine: machine(), keep_volumes: true }),
            (!outlives, Task::Release { machine: machine() }),
            (founded, Task::Forget { machine: machine() }),
            (outlives, Task::Release { machine: machine() }),
        ];
        tasks.into_iter().filter_map(|(applies, task)| applies.then_some(task)).collect()
    }

    fn describe(&self, stages: &mut Stages) {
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
        for slot in self.needing(Need::Unknown).chain(self.needing(Need::Nothing)) {
            stages
                .plan
                .notes
                .extend(report::fault(state, &slot.name).map(|fault| format!("{}: {fault}", slot.name)));
        }
    }
}
