//! The provider as the wizard and the account's page ask it.

use keelyard_clouds::threefold::Simulator;
use keelyard_clouds::threefold::chain::TFT;
use keelyard_matrix::own_lab;
use keelyard_matrix::threefold::{Setup, ThreeFoldWorld};
use keelyard_model::{ClusterSpec, Error, Money, OperationState};
use serde_json::Value;

own_lab!(Desk, ThreeFoldWorld);

pub fn at_desk(test: impl AsyncFnOnce(Desk)) {
    Desk::run(|faults| ThreeFoldWorld::new(faults, Setup::default()), test);
}

/// Edits are JSON pointers and their new values; null removes one.
pub fn edited(spec: ClusterSpec, edits: Value) -> ClusterSpec {
    let mut document = serde_json::to_value(spec).unwrap();
    for (path, value) in edits.as_object().unwrap() {
        let (owner, key) = path.rsplit_once('/').unwrap();
        let owner = owner.split('/').skip(1).fold(&mut document, descend);
        owner[key] = value.clone();
        owner.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    }
    serde_json::from_value(document).unwrap()
}

fn descend<'a>(at: &'a mut Value, key: &str) -> &'a mut Value {
    match key.parse::<usize>() {
        Ok(index) => &mut at[index],
        Err(_) => &mut at[key],
    }
}

pub fn price(money: &Option<Money>) -> String {
    money.as_ref().map_or("unknown".into(), Money::to_string)
}

impl Desk {
    pub fn sim<T>(&self, work: impl FnOnce(&Simulator) -> T) -> T {
        self.rig.now(|| work(&self.world.simulator))
    }

    pub fn set_balance(&self, tft: u128) {
        self.sim(|sim| sim.chain().set_balance(sim.chain().twin(sim.twin_id()).unwrap().account, tft * TFT));
    }

    /// By validation, the plan or a step, and before the chain has heard of it.
    pub async fn refusal(&self, spec: &ClusterSpec) -> Error {
        let submitted = || self.sim(|sim| sim.chain().extrinsics().len());
        let before = submitted();
        let error = match self.rig.apply(spec).await {
            Ok(operation) => {
                let operation = operation.unwrap();
                assert_eq!(operation.state, OperationState::Failed, "{spec:?}");
                operation.error.unwrap()
            }
            Err(error) => error,
        };
        assert_eq!(submitted(), before, "{error}");
        error
    }
}
