//! Actions: changes that take time, lock what they change, and can fail.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::error::{ApiError, Result};
use super::kind::Kind;
use super::project::{Project, edit, time};
use crate::kit::Faults;

/// A start that the metal has not confirmed by then fails.
const BOOT_PATIENCE: Duration = Duration::from_secs(180);

/// What a failed action leaves of the server, balancer or volume that it was to create. Any other failed action
/// changes nothing, except that a new firewall is left without its rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aftermath {
    /// It exists and is billed: a server that is off, or a balancer with no services and no targets.
    Remains,
    Vanishes,
}

pub(super) type Outcome = std::result::Result<(), Aftermath>;
type Ending = Box<dyn FnOnce(&mut Project, Outcome) + Send>;

#[derive(Default)]
pub(super) struct Actions {
    /// By command.
    pub faults: Faults<Aftermath>,
    /// Set while a test prepares something: its actions take no time and do not fail.
    pub hurried: bool,
    all: BTreeMap<u64, Action>,
    pending: Vec<Pending>,
}

struct Action {
    command: &'static str,
    resources: Vec<(u64, Kind)>,
    started: Duration,
    due: Duration,
    ended: Option<(Duration, Outcome)>,
}

/// How an action runs.
#[derive(Default)]
pub(super) struct Course {
    pub takes: Duration,
    pub locks: Vec<u64>,
    /// Its time counts from when this action is due, and it fails if that one does.
    pub after: Option<u64>,
    pub awaits_boot_of: Option<u64>,
}

struct Pending {
    /// `None` for something that happens by itself.
    action: Option<u64>,
    due: Duration,
    course: Course,
    outcome: Outcome,
    ending: Ending,
}

impl Actions {
    fn draw_outcome(&mut self, command: &str) -> Outcome {
        if self.hurried { Ok(()) } else { self.faults.strike(command).map_or(Ok(()), Err) }
    }

    pub fn is_locked(&self, id: u64) -> bool {
        self.pending.iter().any(|pending| pending.course.locks.contains(&id))
    }

    pub fn ids(&self) -> impl Iterator<Item = u64> + '_ {
        self.all.keys().copied()
    }

    pub fn has(&self, id: u64) -> bool {
        self.all.contains_key(&id)
    }

    pub fn concerns(&self, action: u64, kind: Kind, id: Option<u64>) -> bool {
        let resources = &self.all[&action].resources;
        resources.iter().any(|resource| resource.1 == kind && id.is_none_or(|id| id == resource.0))
    }

    fn outcome(&self, id: u64) -> Option<Outcome> {
        self.all[&id].ended.map(|(_, outcome)| outcome)
    }
}

impl Project {
    pub fn start(
        &mut self,
        command: &'static str,
        resources: &[u64],
        mut course: Course,
        ending: impl FnOnce(&mut Project, Outcome) + Send + 'static,
    ) -> u64 {
        if self.actions.hurried {
            course = Course { takes: Duration::ZERO, awaits_boot_of: None, ..course };
        }
        let id = 600_000_000_000_001 + self.actions.all.len() as u64;
        let due = course.after.map_or(self.now, |earlier| self.actions.all[&earlier].due) + course.takes;
        let resources = resources.iter().map(|id| (*id, self.heads[id].kind)).collect();
        self.actions.all.insert(id, Action { command, resources, started: self.now, due, ended: None });
        let outcome = self.actions.draw_outcome(command);
        self.actions.pending.push(Pending {
            action: Some(id),
            due,
            course,
            outcome,
            ending: Box::new(ending),
        });
        id
    }

    /// An ordinary action, which locks the first of its resources and has its effect when it succeeds.
    pub fn change(
        &mut self,
        command: &'static str,
        resources: &[u64],
        effect: impl FnOnce(&mut Project) + Send + 'static,
    ) -> u64 {
        let course = self.ordinary(&resources[..1]);
        self.start(command, resources, course, on_success(effect))
    }

    pub fn ordinary(&self, locks: &[u64]) -> Course {
        Course { takes: self.options.delays.other, locks: locks.to_vec(), ..Course::default() }
    }

    pub fn later(&mut self, delay: Duration, effect: impl FnOnce(&mut Project) + Send + 'static) {
        let due = self.now + delay;
        let ending = Box::new(on_success(effect));
        self.actions.pending.push(Pending {
            action: None,
            due,
            course: Course::default(),
            outcome: Ok(()),
            ending,
        });
    }

    pub fn check_unlocked(&self, id: u64) -> Result<()> {
        match self.heads[&id].kind {
            _ if !self.actions.is_locked(id) => Ok(()),
            Kind::Network => Err(ApiError::new("conflict", "the network is being changed, please retry")),
            kind => Err(ApiError::new("locked", format!("{} is locked by a running action", kind.name()))),
        }
    }

    /// Ends, in order, all that is due by `now`.
    pub fn advance(&mut self, now: Duration) {
        loop {
            // The metal must know of a start before it is asked about the boot.
            self.sync_metal();
            let due = self.actions.pending.iter().enumerate().filter(|(_, pending)| pending.due <= now);
            let ready = due.filter_map(|(at, pending)| Some((at, pending.due, self.verdict(pending, now)?)));
            let Some((at, due, outcome)) = ready.min_by_key(|(_, due, _)| *due) else { break };
            let pending = self.actions.pending.remove(at);
            self.now = self.now.max(due);
            if let Some(id) = pending.action {
                edit(&mut self.actions.all, id, |action| action.ended = Some((self.now, outcome)));
            }
            (pending.ending)(self, outcome);
            self.changed = true;
        }
        self.now = self.now.max(now);
    }

    /// How something that is due ends, or `None` if it has to wait.
    fn verdict(&self, pending: &Pending, now: Duration) -> Option<Outcome> {
        let earlier = pending.course.after.map_or(Some(Ok(())), |id| self.actions.outcome(id))?;
        let outcome = earlier.and(pending.outcome);
        match pending.course.awaits_boot_of.zip(self.options.metal.as_ref()) {
            Some((server, metal)) if outcome.is_ok() && !metal.is_up(server) => {
                (now > pending.due + BOOT_PATIENCE).then_some(Err(Aftermath::Remains))
            }
            _ => Some(outcome),
        }
    }

    pub fn render_action(&self, id: u64) -> Value {
        let action = &self.actions.all[&id];
        let (status, progress, error) = match action.ended {
            Some((_, Ok(()))) => ("success", 100, Value::Null),
            Some(_) => ("error", 100, json!({"code": "action_failed", "message": "Action failed"})),
            None => {
                let whole = (action.due - action.started).as_millis().max(1);
                ("running", ((self.now - action.started).as_millis() * 100 / whole).min(99), Value::Null)
            }
        };
        let resources = action.resources.iter().map(|(id, kind)| json!({"id": id, "type": kind.name()}));
        json!({
            "id": id,
            "command": action.command,
            "status": status,
            "progress": progress,
            "started": time(self.epoch + action.started),
            "finished": action.ended.map(|(at, _)| time(self.epoch + at)),
            "resources": resources.collect::<Value>(),
            "error": error,
        })
    }

    pub fn render_actions(&self, ids: impl IntoIterator<Item = u64>) -> Value {
        ids.into_iter().map(|id| self.render_action(id)).collect()
    }
}

pub(super) fn on_success(
    effect: impl FnOnce(&mut Project) + Send + 'static,
) -> impl FnOnce(&mut Project, Outcome) + Send + 'static {
    |project, outcome| {
        if outcome.is_ok() {
            effect(project);
        }
    }
}
