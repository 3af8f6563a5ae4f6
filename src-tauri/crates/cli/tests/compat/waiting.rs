//! An operation that waits for an answer. Only the window leaves one so: a command asks or gives up.

use keelyard_app::{App, Settings};
use keelyard_model::{ClusterSpec, OperationId, Secret, StepState};
use keelyard_testbed::eventually;
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::computer::PASSPHRASE;
use crate::user::User;

pub struct Waiting {
    pub id: OperationId,
    app: App,
    runtime: Runtime,
}

impl Waiting {
    /// The spec must lead to a question, as an unknown host key does.
    pub fn start(user: &User, spec: &Value) -> Self {
        let runtime = Runtime::new().unwrap();
        let settings = Settings { folder: user.computer.data(), passphrase: Some(Secret::new(PASSPHRASE)) };
        let app = runtime.block_on(App::open(settings)).unwrap();
        assert!(runtime.block_on(app.vault_status()).unwrap().unlocked);
        let spec = ClusterSpec::parse(spec.to_string().as_bytes()).unwrap();
        let id = runtime.block_on(app.apply(&spec, false)).unwrap().unwrap();
        eventually("a step to wait, and none to run", || {
            let steps = runtime.block_on(app.operation(&id)).unwrap().steps;
            let any = |state| steps.iter().any(|step| step.run.state == state);
            (any(StepState::Waiting) && !any(StepState::Running)).then_some(())
        });
        Self { id, app, runtime }
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.runtime.block_on(self.app.close());
    }
}
