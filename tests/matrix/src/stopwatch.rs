//! Keeps paused time from passing while the journal, in real time, is on its way to the next step.

use std::collections::HashSet;
use std::sync::Mutex;

use keelyard_model::Step;

use crate::clocks::{Clocks, Hold};

/// Without it, the clock jumps ahead for one step's wait before another step has started.
#[derive(Default)]
pub struct Stopwatch(Mutex<Option<Timed>>);

struct Timed {
    waiting: Vec<Step>,
    done: HashSet<String>,
    free_places: usize,
    clocks: Clocks,
    hold: Option<Hold>,
}

impl Stopwatch {
    pub fn begin(&self, steps: Vec<Step>, parallel_steps: usize, clocks: Clocks) {
        let mut timed =
            Timed { waiting: steps, done: HashSet::new(), free_places: parallel_steps, clocks, hold: None };
        timed.hold_if_a_step_is_due();
        *self.0.lock().unwrap() = Some(timed);
    }

    pub fn step_starts(&self, id: &str) {
        if let Some(timed) = &mut *self.0.lock().unwrap() {
            timed.waiting.retain(|step| step.id != id);
            timed.free_places -= 1;
            timed.hold_if_a_step_is_due();
        }
    }

    /// A failure ends the timing, since the journal may start nothing more.
    pub fn step_ends(&self, id: &str, has_succeeded: bool) {
        let mut timed = self.0.lock().unwrap();
        timed.take_if(|_| !has_succeeded);
        if let Some(timed) = &mut *timed {
            timed.done.insert(id.into());
            timed.free_places += 1;
            timed.hold_if_a_step_is_due();
        }
    }

    /// Whether every step succeeded at its first attempt.
    pub fn end(&self) -> bool {
        self.0.lock().unwrap().take().is_some()
    }
}

impl Timed {
    fn hold_if_a_step_is_due(&mut self) {
        let is_ready = |step: &Step| step.after.iter().all(|id| self.done.contains(id));
        let is_due = self.free_places > 0 && self.waiting.iter().any(is_ready);
        self.hold = is_due.then(|| self.hold.take().unwrap_or_else(|| self.clocks.hold()));
    }
}
