//! The plan that makes a cluster match its spec, creating it if need be.

use std::collections::BTreeSet;

use keelyard_model::{ClusterSpec, Error, Plan, Result, Role};

use super::needs::{self, Need};
use super::{Stages, after_add_ons, marks_of, repair, snapshot};
use crate::releases::Release;
use crate::state::State;
use crate::task::Task;
use crate::{Slot, Supplier, Terms, Turn};

pub fn plan(
    supplier: &dyn Supplier,
    spec: &ClusterSpec,
    state: &State,
    mut slots: Vec<Slot>,
) -> Result<Plan> {
    let (terms, pin) = (supplier.terms(), state.target.clone()?);
    needs::check(supplier, spec, &slots, &pin, state)?;
    slots.sort_by_key(|slot| (slot.role == Role::Worker, Some(&slot.name) != state.record.founder.as_ref()));
    let mut leaving: Vec<_> = state.servers_first().into_iter().rev().map(|host| &host.slot).collect();
    leaving.retain(|held| slots.iter().all(|slot| slot.name != held.name));
    let mut named = BTreeSet::new();
    leaving.retain(|slot| named.insert(slot.name.clone()));
    let wanted = slots.iter().map(|slot| (slot, Need::of(slot, state))).collect();
    let mut change =
        Change { supplier, spec, state, terms, release: &pin.release, wanted, leaving, swaps: Vec::new() };
    change.check_servers()?;
    change.pair_up();
    // Machines that hold nothing yet go first, since their successors may need their quota or address.
    let (unused, leaving): (Vec<&Slot>, Vec<_>) =
        change.leaving.iter().partition(|_| terms.counts_machines && !state.record.founded);

    let mut stages = Stages::new();
    if state.record.pin.as_ref() != Some(&pin) {
        stages.in_turn([Task::Pin { pin: pin.clone(), previous: state.record.pin.clone() }]);
    }
    let is_missing = |kind: &String| state.held.others.iter().all(|other| other.kind != *kind);
    stages.in_turn(
        supplier.foundations(spec).into_iter().filter(is_missing).map(|kind| Task::Foundation { kind }),
    );
    stages.in_turn(repair::mending(state));
    stages.chains(unused.into_iter().map(|slot| change.removal(slot)));
    change.acquire_and_check(&mut stages);
    stages.in_turn(change.snapshot());
    // etcd admits no member while one is down, so dead servers go before new ones come.
    let (dead, live): (Vec<&Slot>, _) = leaving.into_iter().partition(|slot| change.is_dead_server(slot));
    stages.in_turn(dead.into_iter().flat_map(|slot| change.removal(slot)));
    stages.in_turn(change.orphans().map(|machine| Task::Forget { machine }));
    stages.in_turn(change.needing(Need::Replace).map(|slot| Task::Displace { machine: slot.name.clone() }));
    change.set_up(&mut stages);
    stages.at_once(change.wanted.iter().flat_map(|(slot, need)| change.touch_up(slot, *need)));
    stages.in_turn(
        live.into_iter().filter(|slot| !change.is_swapped(slot)).flat_map(|slot| change.removal(slot)),
    );
    stages.in_turn(change.swaps.iter().flat_map(|(new, old)| change.swap(new, old)));
    let leftovers =
        state.held.leftovers.iter().filter(|part| slots.iter().all(|slot| slot.name != part.name));
    stages.in_turn(leftovers.clone().rev().map(|part| Task::Discard { resource: part.clone() }));
    stages.in_turn(after_add_ons(&state.held.chores));
    change.describe(&mut stages);
    stages.plan.removes.extend(leftovers.filter(|part| part.holds_data).cloned());
    supplier.check_room(spec, &state.held, &turns(&stages.plan, state))?;
    Ok(stages.plan)
}

fn turns(plan: &Plan, state: &State) -> Vec<Turn> {
    let turn = |task| match task {
        Task::Acquire { slot, previous: None, .. } => Some(Turn::Arrives(slot)),
        Task::Release { machine } => Some(Turn::Leaves(state.held.machine(&machine)?.slot.clone())),
        _ => None,
    };
    plan.steps.iter().filter_map(|step| turn(Task::of(step).ok()?)).collect()
}

pub struct Change<'a> {
    supplier: &'a dyn Supplier,
    spec: &'a ClusterSpec,
    pub state: &'a State,
    pub terms: Terms,
    release: &'a Release,
    /// Servers first, and the founder first of them.
    pub wanted: Vec<(&'a Slot, Need)>,
    /// Workers first.
    pub leaving: Vec<&'a Slot>,
    /// New machines with the old ones that they replace, one pair at a time.
    pub swaps: Vec<(&'a Slot, &'a Slot)>,
}

impl Change<'_> {
    fn pair_up(&mut self) {
        if !self.terms.counts_machines || !self.state.record.founded {
            return;
        }
        for (new, _) in self.wanted.clone() {
            let is_free =
                |old: &&Slot| old.role == new.role && !self.is_dead_server(old) && !self.is_swapped(old);
            let old =
                self.leaving.iter().rev().copied().filter(is_free).min_by_key(|old| old.pool != new.pool);
            self.swaps.extend(old.filter(|_| self.is_new_machine(new)).map(|old| (new, old)));
        }
    }

    fn is_swapped(&self, slot: &Slot) -> bool {
        self.swaps.iter().any(|(new, old)| slot == *new || slot == *old)
    }

    fn unswapped(&self) -> impl Iterator<Item = &(&Slot, Need)> {
        self.wanted.iter().filter(|(slot, _)| !self.is_swapped(slot))
    }

    fn swap(&self, new: &Slot, old: &Slot) -> Vec<Task> {
        let (machine, release) = (|| new.name.clone(), || self.release.clone());
        let arrival = [
            Task::Acquire { slot: new.clone(), previous: None, new: true },
            Task::Check { machine: machine(), release: release() },
            Task::Install { machine: machine(), release: release(), new: true },
            Task::Join { machine: machine(), marks: marks_of(self.spec, new), leaves_on_undo: true },
        ];
        arrival.into_iter().chain(self.removal(old)).collect()
    }

    pub fn needing(&self, need: Need) -> impl Iterator<Item = &Slot> {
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
            self.state.held.machine(name).is_some()
                || self
                    .state
                    .held
                    .strays()
                    .filter_map(|stray| self.state.node_of(stray))
                    .any(|node| node.name() == name)
                || self.wanted.iter().any(|(slot, _)| slot.name == name)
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
        let check = |slot: &Slot, need: Need, private: bool| {
            let is_due = (need.installs() || need == Need::Rejoin)
                && self.supplier.is_private(self.spec, slot) == private;
            is_due.then(|| Task::Check { machine: slot.name.clone(), release: self.release.clone() })
        };
        stages.chains(self.unswapped().map(|(slot, need)| {
            let previous = self.state.held.machine(&slot.name).map(|host| host.slot.clone());
            let is_held = previous.as_ref() == Some(*slot) && !self.state.held.idle.contains(&slot.name);
            let acquire = Task::Acquire { slot: (*slot).clone(), previous, new: self.is_new_machine(slot) };
            (!is_held).then_some(acquire).into_iter().chain(check(slot, *need, false)).collect()
        }));
        // These are reached through a server, so one must have been entered.
        stages.at_once(self.unswapped().filter_map(|(slot, need)| check(slot, *need, true)));
        if !self.terms.counts_machines && self.wanted.iter().filter(|(_, need)| need.installs()).count() > 1 {
            stages.in_turn([Task::Compare]);
        }
    }

    /// The nodes that stay, and the servers that still serve while others join.
    pub fn upgrades(&self) -> Vec<Task> {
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
            self.unswapped().filter(move |(slot, need)| joins(slot, *need)).map(|(slot, need)| Task::Join {
                machine: slot.name.clone(),
                marks: marks_of(self.spec, slot),
                leaves_on_undo: record.founded && *need == Need::SetUp && self.is_new(slot),
            })
        };
        let add_ons_are_due = self.state.api.as_ref().is_ok_and(|objects| objects.add_ons_are_due)
            || !self.state.held.chores.is_empty();
        let add_ons = || add_ons_are_due.then_some(Task::AddOns { lasting: record.founded });
        if record.founded {
            stages.in_turn((!record.handed_over).then_some(Task::HandOver));
            stages.in_turn(add_ons());
            stages.in_turn(joining(false, Role::ControlPlane));
            stages.at_once(joining(false, Role::Worker));
            // New nodes get the new version, so they must not come before the servers have it.
            let upgrades = self.upgrades();
            let refresh = (!upgrades.is_empty()).then_some(Task::Refresh);
            stages.in_turn(upgrades.into_iter().chain(refresh));
        }
        let installing = self.unswapped().filter(|(_, need)| need.installs() || !record.founded);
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
            stages.in_turn(add_ons());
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
}
