//! Runs a scenario once undisturbed, and then once for each fault, call and way of recovering.

use keelyard_model::{ClusterSpec, ErrorCode, Operation, OperationState};
use keelyard_operations::Run;

use crate::cases::{self, Recovery};
use crate::faults::{Fault, Strike};
use crate::specs::CLUSTER;
use crate::{Faults, LATENESS, Rig, World};

pub enum Move<W> {
    Apply(Box<ClusterSpec>),
    /// The first action whose id starts with this.
    Act(&'static str),
    Destroy,
    Disturb(fn(&W)),
}

pub fn apply<W>(spec: ClusterSpec) -> Move<W> {
    Move::Apply(spec.into())
}

struct Scenario<W> {
    world: fn(Faults) -> W,
    lead_up: Vec<Move<W>>,
    last: Move<W>,
}

/// Strikes the last of the moves, but for steps whose ids start with one of `struck_elsewhere`. Panics at the
/// first duplicate or leak.
pub fn run<W: World>(world: fn(Faults) -> W, moves: Vec<Move<W>>, struck_elsewhere: &[&str]) {
    run_sample(1, world, moves, struck_elsewhere);
}

/// As `run`, with about every nth case. With `KEELYARD_WHOLE_MATRIX` set, it runs them all.
pub fn run_sample<W: World>(
    nth: usize,
    world: fn(Faults) -> W,
    mut moves: Vec<Move<W>>,
    struck_elsewhere: &[&str],
) {
    let nth = if std::env::var_os("KEELYARD_WHOLE_MATRIX").is_some() { 1 } else { nth };
    let last = moves.pop().expect("an operation to strike");
    let scenario = &Scenario { world, lead_up: moves, last };
    let struck_elsewhere = [W::struck_elsewhere().as_slice(), struck_elsewhere].concat();
    Rig::run_in(scenario.world, async |rig, _| {
        let clean = Trial::lead_up(scenario, &rig, "undisturbed".into()).await;
        let run = clean.start(&scenario.last).await;
        let plan = rig.store.operation(run.id()).await.unwrap().plan;
        clean.finish(run, OperationState::Succeeded).await;
        let cases = cases::all::<W>(&plan, &clean.faults.arm(None), &struck_elsewhere);
        println!("the whole scenario has {} cases", cases.len());
        let (cases, expected) = (cases::sample(cases, nth), clean.inventory().await);
        clean.destroy().await;
        for (strike, recovery) in &cases {
            let trial = Trial::lead_up(scenario, &rig, format!("{strike:?}, then {recovery:?}")).await;
            trial.strike(strike, *recovery, &expected).await;
            trial.destroy().await;
        }
        assert!(!cases.is_empty());
        println!("{} cases", cases.len());
    });
}

#[track_caller]
fn assert_same(found: &[String], expected: &[String], case: &str) {
    let (mut extra, mut missing) = (found.to_vec(), Vec::new());
    for line in expected {
        match extra.iter().position(|found| found == line) {
            Some(at) => drop(extra.remove(at)),
            None => missing.push(line),
        }
    }
    assert!(extra.is_empty() && missing.is_empty(), "{case}: too much: {extra:#?}, missing: {missing:#?}");
}

struct Trial<'a, W> {
    scenario: &'a Scenario<W>,
    name: String,
    world: W,
    faults: Faults,
    rig: Rig,
    untouched: Vec<String>,
}

impl<'a, W: World> Trial<'a, W> {
    async fn lead_up(scenario: &'a Scenario<W>, rig: &Rig, name: String) -> Self {
        let faults = Faults::default();
        let world = rig.now(|| (scenario.world)(faults.clone()));
        let mut rig = rig.around(rig.now(|| world.provider()), faults.clone());
        if let Some(account) = rig.now(|| world.account()) {
            rig.set_account(&account).await;
        }
        let mut trial = Self { scenario, name, world, faults, rig, untouched: Vec::new() };
        trial.untouched = trial.inventory().await;
        for step in &scenario.lead_up {
            match step {
                Move::Disturb(disturb) => trial.rig.now(|| disturb(&trial.world)),
                operation => trial.finish(trial.start(operation).await, OperationState::Succeeded).await,
            }
        }
        trial.faults.arm(None);
        trial
    }

    async fn strike(&self, strike: &Strike, recovery: Recovery, expected: &[String]) {
        let (name, journal, before) = (&self.name, &self.rig.journal, self.inventory().await);
        let run = self.start(&self.scenario.last).await;
        let id = run.id().clone();
        self.faults.arm(Some(strike.clone()));
        let ended: Option<Operation> = tokio::select! {
            biased;
            () = self.faults.crashed.notified() => None,
            ended = run.finish() => Some(ended.unwrap()),
        };
        assert!(self.faults.arm(None).strikes > 0, "{name}: the fault never struck");
        if let (Some(ended), Fault::Quota | Fault::NoCapacity) = (&ended, strike.fault) {
            assert_eq!(ended.error.as_ref().map(|error| error.code), Some(ErrorCode::Quota), "{name}");
        }
        match recovery {
            Recovery::Resume => {
                if ended.is_none_or(|ended| ended.state != OperationState::Succeeded) {
                    self.finish(journal.retry(&id).await.unwrap(), OperationState::Succeeded).await;
                }
                assert_same(&self.inventory().await, expected, name);
                if let Move::Apply(spec) = &self.scenario.last {
                    let plan = journal.plan_apply(&self.world.place(spec), self.rig.account()).await;
                    assert_eq!(plan.unwrap().steps, [], "{name}");
                }
            }
            Recovery::RollBack => {
                self.finish(journal.roll_back(&id).await.unwrap(), OperationState::RolledBack).await;
                assert_same(&self.inventory().await, &before, name);
            }
            Recovery::Destroy => {}
        }
    }

    /// Every case ends so, whatever it has been through.
    async fn destroy(&self) {
        if self.rig.store.cluster_named(CLUSTER).await.unwrap().is_some() {
            self.finish(self.start(&Move::Destroy).await, OperationState::Succeeded).await;
        }
        assert_same(&self.inventory().await, &self.untouched, &format!("{}: after the destroy", self.name));
    }

    async fn start(&self, operation: &Move<W>) -> Run {
        let Rig { journal, .. } = &self.rig;
        let cluster = async || self.rig.cluster(CLUSTER).await.id().clone();
        let started = match operation {
            Move::Apply(spec) => journal.apply(&self.world.place(spec), self.rig.account(), true).await,
            Move::Act(start) => {
                let actions = self.rig.observe(CLUSTER).await.actions;
                let action = actions.iter().find(|action| action.id.starts_with(start)).unwrap();
                journal.act(&cluster().await, &action.id).await
            }
            Move::Destroy => journal.destroy(&cluster().await, true).await.map(Some),
            Move::Disturb(_) => panic!("a scenario must end with an operation"),
        };
        started.unwrap_or_else(|error| panic!("{}: {error}", self.name)).unwrap()
    }

    async fn finish(&self, run: Run, expected: OperationState) {
        let ended = run.finish().await.unwrap();
        assert_eq!(ended.state, expected, "{}: {}: {:?}", self.name, ended.title, ended.error);
    }

    /// Once whatever is still on its way has landed.
    async fn inventory(&self) -> Vec<String> {
        self.rig.let_pass(LATENESS * 2).await;
        let mut things = self.rig.now(|| self.world.inventory());
        things.sort();
        things
    }
}
