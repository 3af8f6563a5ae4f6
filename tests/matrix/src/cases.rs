//! Which faults strike which calls of a plan, and how each case recovers.

use std::collections::HashSet;

use keelyard_model::{Plan, Step};

use crate::faults::{Call, Fault, State, Strike};
use crate::{Effect, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recovery {
    Resume,
    RollBack,
    Destroy,
}

pub fn all<W: World>(plan: &Plan, undisturbed: &State, struck_elsewhere: &[&str]) -> Vec<(Strike, Recovery)> {
    let calls_of = |step: &Step| undisturbed.calls.get(&step.id).map_or(&[][..], |calls| calls);
    let creates = |calls: &&[Call]| calls.iter().filter(|call| call.effect == Effect::Creates).count();
    let (mut cases, mut kinds, mut can_roll_back) = (Vec::new(), HashSet::new(), true);
    for step in &plan.steps {
        can_roll_back &= !step.irreversible;
        if !kinds.insert(W::kind_of(step)) || struck_elsewhere.iter().any(|start| step.id.starts_with(start))
        {
            continue;
        }
        // Of steps that run side by side, any may be the one that creates what they all need.
        let peers: Vec<_> = plan.steps.iter().filter(|peer| W::kind_of(peer) == W::kind_of(step)).collect();
        let calls = peers.iter().rev().map(|peer| calls_of(peer)).max_by_key(creates).unwrap();
        for (call, effect, fault) in faults_for(calls, W::HAS_CLOUD_API) {
            let struck = if effect == Effect::Creates { &peers[..] } else { &[step] };
            let steps: Vec<_> = struck.iter().map(|step| step.id.clone()).collect();
            let recoveries = [
                Some(Recovery::Resume),
                can_roll_back.then_some(Recovery::RollBack),
                (effect == Effect::Creates).then_some(Recovery::Destroy),
            ];
            cases.extend(recoveries.into_iter().flatten().map(|recovery| {
                let then_crash = recovery != Recovery::Resume;
                (Strike { steps: steps.clone(), call, effect, fault, then_crash }, recovery)
            }));
        }
    }
    cases
}

/// Every nth case, and the resuming of every failed action.
pub fn sample(cases: Vec<(Strike, Recovery)>, nth: usize) -> Vec<(Strike, Recovery)> {
    let is_taken = |(index, (strike, recovery)): &(usize, (Strike, Recovery))| {
        let is_of_action = matches!(strike.fault, Fault::FailedAction | Fault::AbandonedAction);
        index.is_multiple_of(nth) || (is_of_action && *recovery == Recovery::Resume)
    };
    cases.into_iter().enumerate().filter(is_taken).map(|(_, case)| case).collect()
}

/// Every fault strikes each create and delete, or else the call in the middle of the step's
/// changes, or else its last read. A crash also follows each other change, and each action fails.
fn faults_for(calls: &[Call], has_cloud_api: bool) -> Vec<(usize, Effect, Fault)> {
    let changes: Vec<_> = (0..calls.len()).filter(|call| calls[*call].effect != Effect::Reads).collect();
    let has_cloud_call = calls.iter().any(|call| matches!(call.effect, Effect::Creates | Effect::Deletes));
    let main =
        changes.get(changes.len() / 2).copied().or(calls.len().checked_sub(1)).filter(|_| !has_cloud_call);
    let faults_at = |(call, Call { effect, starts_action }): (usize, Call)| {
        let mut faults = match effect {
            Effect::Reads if Some(call) != main => Vec::new(),
            Effect::Changes if Some(call) != main => vec![Fault::CrashAfter],
            _ => Fault::that_strike(effect),
        };
        faults.retain(|fault| match fault {
            Fault::ListLags => has_cloud_api,
            Fault::NoCapacity => has_cloud_api || starts_action,
            _ => true,
        });
        faults.extend(starts_action.then_some(Fault::FailedAction));
        faults.extend((starts_action && effect == Effect::Creates).then_some(Fault::AbandonedAction));
        let ordinal = calls[..call].iter().filter(|earlier| earlier.effect == effect).count();
        faults.into_iter().map(move |fault| (ordinal, effect, fault))
    };
    calls.iter().copied().enumerate().flat_map(faults_at).collect()
}
