//! The faults, and the gate through which a simulated service lets them strike its calls.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};
use tokio::sync::Notify;

/// How late a late create lands, and how long a lagging list lags.
pub const LATENESS: Duration = Duration::from_secs(20);
const THROTTLED_CALLS: usize = 4;
const NIGHT: Duration = Duration::from_secs(8 * 3600);

tokio::task_local! {
    /// The id of the step that is calling.
    pub(crate) static STEP: String;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Alters something in place, such as a machine's files or a Kubernetes object.
    Changes,
    /// Adds to what a cloud lists and bills.
    Creates,
    Deletes,
}

/// What a service with error replies of its own is to do with a call, in place of serving it well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    /// It is served, but lists do not show its effect for [`LATENESS`].
    ListLags,
    Throttling,
    ServerError,
    Quota,
    NoCapacity,
    /// It is accepted, and the work that it starts fails later.
    FailedAction,
    /// The same, and what it was to create then vanishes.
    AbandonedAction,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub effect: Effect,
    pub starts_action: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    CrashBefore,
    CrashAfter,
    LostReply,
    LandsLate,
    ListLags,
    Throttling,
    ServerError,
    /// Refuses this create and every later one, until the user has seen to it.
    Quota,
    NoCapacity,
    Sleep,
    FailedAction,
    AbandonedAction,
}

impl Fault {
    pub(crate) fn that_strike(effect: Effect) -> Vec<Self> {
        let mut faults = vec![Self::CrashBefore, Self::Throttling, Self::ServerError, Self::Sleep];
        if effect != Effect::Reads {
            faults.extend([Self::CrashAfter, Self::LostReply]);
        }
        match effect {
            Effect::Creates => {
                faults.extend([Self::ListLags, Self::LandsLate, Self::Quota, Self::NoCapacity])
            }
            Effect::Deletes => faults.push(Self::ListLags),
            Effect::Reads | Effect::Changes => {}
        }
        faults
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Strike {
    pub steps: Vec<String>,
    /// Counts their calls of this effect from 0. How often a step reads can depend on other steps.
    pub call: usize,
    pub effect: Effect,
    pub fault: Fault,
    /// The process ends with the step's attempt, so that the journal does not simply try again.
    pub then_crash: bool,
}

#[derive(Default)]
pub(crate) struct State {
    pub strike: Option<Strike>,
    pub strikes: usize,
    struck_step: Option<String>,
    pub calls: BTreeMap<String, Vec<Call>>,
}

pub(crate) fn refuse<T>(code: ErrorCode, what: &str) -> Result<T> {
    Err(Error::new(code, format!("Injected: {what}."), "Try again."))
}

#[derive(Clone, Default)]
pub struct Faults {
    state: Arc<Mutex<State>>,
    pub(crate) crashed: Arc<Notify>,
}

impl Faults {
    /// `work` is the call's whole effect. It is told for how long lists must not show that effect.
    pub async fn call<T: 'static>(
        &self,
        effect: Effect,
        work: impl FnOnce(Duration) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.request(effect, false, |mishap| match mishap {
            None => work(Duration::ZERO),
            Some(Mishap::ListLags) => work(LATENESS),
            Some(Mishap::Throttling) => refuse(ErrorCode::Unavailable, "too many requests"),
            Some(Mishap::ServerError) => refuse(ErrorCode::Unavailable, "an internal server error"),
            Some(Mishap::Quota) => refuse(ErrorCode::Quota, "the quota is used up"),
            Some(Mishap::NoCapacity) => refuse(ErrorCode::Quota, "no capacity"),
            Some(Mishap::FailedAction | Mishap::AbandonedAction) => {
                unreachable!("this call starts no action")
            }
        })
        .await
    }

    /// As `call`, for a service that words its own refusals, so that the client's reading of them is
    /// tested. `starts_action` if the reply only promises the effect.
    pub async fn request<T: 'static>(
        &self,
        effect: Effect,
        starts_action: bool,
        serve: impl FnOnce(Option<Mishap>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Some(fault) = self.due(Call { effect, starts_action }) else { return serve(None) };
        match fault {
            Fault::CrashBefore => self.crash().await,
            Fault::CrashAfter => {
                drop(serve(None));
                self.crash().await
            }
            Fault::LostReply => {
                drop(serve(None));
                refuse(ErrorCode::TimedOut, "no reply")
            }
            Fault::LandsLate => {
                tokio::spawn(async {
                    tokio::time::sleep(LATENESS).await;
                    drop(serve(None));
                });
                refuse(ErrorCode::TimedOut, "no reply yet")
            }
            Fault::ListLags => serve(Some(Mishap::ListLags)),
            Fault::Throttling => serve(Some(Mishap::Throttling)),
            Fault::ServerError => serve(Some(Mishap::ServerError)),
            Fault::Quota => serve(Some(Mishap::Quota)),
            Fault::NoCapacity => serve(Some(Mishap::NoCapacity)),
            Fault::FailedAction => serve(Some(Mishap::FailedAction)),
            Fault::AbandonedAction => serve(Some(Mishap::AbandonedAction)),
            Fault::Sleep => {
                drop(serve(None));
                tokio::time::advance(NIGHT).await;
                refuse(ErrorCode::Unavailable, "the connection did not survive the night")
            }
        }
    }

    pub(crate) async fn after_attempt(&self, step: &str) {
        let ends_here = {
            let state = self.state();
            state.struck_step.as_deref() == Some(step)
                && state.strike.as_ref().is_some_and(|it| it.then_crash)
        };
        if ends_here {
            self.crash().await
        }
    }

    /// Gives what happened since the last time.
    pub(crate) fn arm(&self, strike: Option<Strike>) -> State {
        std::mem::replace(&mut self.state(), State { strike, ..State::default() })
    }

    fn due(&self, call: Call) -> Option<Fault> {
        let step = STEP.try_with(String::clone).ok()?;
        let state = &mut *self.state();
        state.calls.entry(step.clone()).or_default().push(call);
        let strike = state.strike.as_ref()?;
        let is_its_call = || {
            let calls = strike.steps.iter().filter_map(|step| state.calls.get(step)).flatten();
            let alike = calls.filter(|earlier| earlier.effect == strike.effect).count();
            strike.steps.contains(&step) && call.effect == strike.effect && alike == strike.call + 1
        };
        let is_due = match (strike.fault, state.strikes) {
            (_, 0) => is_its_call(),
            (Fault::Throttling, strikes) => {
                state.struck_step.as_ref() == Some(&step) && strikes < THROTTLED_CALLS
            }
            (Fault::Quota, _) => call.effect == Effect::Creates,
            _ => false,
        };
        if is_due {
            state.strikes += 1;
            state.struck_step.get_or_insert(step);
        }
        is_due.then_some(strike.fault)
    }

    async fn crash<T>(&self) -> T {
        self.crashed.notify_waiters();
        std::future::pending().await
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}
