//! What tests can do to a simulator, behind the client's back.

use std::time::Duration;

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::catalogue::{InstanceType, REGION};
use super::cloud::Cloud;
use super::input::Call;
use super::keys::Credentials;
use super::routes::Route;
use super::simulator::Simulator;
use crate::kit::query_pairs;

impl Cloud {
    #[track_caller]
    pub(super) fn call_aside(&mut self, route: &Route, call: &Call) -> Value {
        self.is_aside = true;
        let reply = route.answer(self, call);
        self.is_aside = false;
        reply.unwrap_or_else(|error| panic!("{} was refused: {error:?}", route.action))
    }
}

impl Simulator {
    /// The account's lasting access key.
    pub fn credentials(&self) -> Credentials {
        Credentials::of_user()
    }

    /// The file for `keelyard account add NAME --provider alibaba -f FILE`.
    pub fn account_json(&self, endpoint: &str) -> String {
        let Credentials { id, secret, .. } = self.credentials();
        json!({"accessKeyId": id, "accessKeySecret": secret, "region": REGION, "endpoint": endpoint})
            .to_string()
    }

    /// Calls ECS, VPC, STS or ROS as somebody else would, and panics on an error. The call is not logged, meets no
    /// injected fault, and its change takes no time.
    #[track_caller]
    pub fn rpc(&self, action: &str, parameters: &[(&str, &str)]) -> Value {
        let route = Route::named(action).unwrap_or_else(|| panic!("{action} is not simulated"));
        let query: Vec<_> =
            parameters.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        self.state()
            .cloud
            .call_aside(route, &Call { key_id: "", ids: Vec::new(), query: &query, body: &Value::Null })
    }

    /// The same for ACK, with a path such as `/api/v1/clusters?name=a`.
    #[track_caller]
    pub fn rest(&self, method: &str, path: &str, body: Value) -> Value {
        let uri: http::Uri = path.parse().expect("a path, with its query encoded");
        let route =
            Route::of_rest(method, uri.path()).unwrap_or_else(|| panic!("{method} {path} is not simulated"));
        let ids = route.ids_in(method, uri.path()).unwrap_or_default();
        self.state()
            .cloud
            .call_aside(route, &Call { key_id: "", ids, query: &query_pairs(&uri), body: &body })
    }

    /// Temporary credentials, as `AssumeRole` gives them, but of any lifetime.
    pub fn issue_token(&self, lifetime: Duration) -> Credentials {
        self.state().cloud.open_session("issued", lifetime)
    }

    /// All temporary credentials so far.
    pub fn expire_tokens(&self) {
        let keys = &mut self.state().cloud.keys;
        keys.iter_mut()
            .filter_map(|key| key.session.as_mut())
            .for_each(|session| session.ends = Duration::ZERO);
    }

    pub fn revoke_key(&self, id: &str) {
        self.state().cloud.keys.retain(|key| key.credentials.id != id);
    }

    /// How far the cloud's clock is ahead of the client's.
    pub fn set_clock_offset(&self, offset: SignedDuration) {
        self.state().cloud.clock_offset = offset;
    }

    pub fn set_activated(&self, is_activated: bool) {
        self.state().cloud.is_activated = is_activated;
    }

    /// At first every role is granted. While any is not, no cluster can be created.
    pub fn set_role(&self, name: &str, is_granted: bool) {
        let missing = &mut self.state().cloud.missing_roles;
        missing.retain(|role| role != name);
        missing.extend((!is_granted).then(|| name.to_owned()));
    }

    /// For both the catalogue and orders. A task that needs a node and finds no type in stock fails.
    pub fn set_stock(&self, instance_type: &str, zone: &str, is_available: bool) {
        InstanceType::named(instance_type).expect("a type of the catalogue");
        let (sold_out, entry) =
            (&mut self.state().cloud.sold_out, (instance_type.to_owned(), zone.to_owned()));
        sold_out.remove(&entry);
        sold_out.extend((!is_available).then_some(entry));
    }

    /// The next requests with this action, or any for `*`, have no effect and get the error `code`.
    pub fn fail_request(&self, action: &str, times: usize, code: &str) {
        assert!(action == "*" || Route::named(action).is_some(), "{action} is not simulated");
        self.state().gate.faults.add(action, times, code.into());
    }

    /// The next tasks that this action starts change nothing, and end in `state`: `fail` or `failed`.
    pub fn fail_task(&self, action: &str, times: usize, state: &str) {
        assert!(Route::named(action).is_some(), "{action} is not simulated");
        self.state().cloud.task_faults.add(action, times, state.into());
    }

    /// The same for the task after the next `skip`, whatever starts it.
    pub fn fail_nth_task(&self, skip: usize, state: &str) {
        self.state().cloud.task_faults.add_nth(|_| true, skip, state.into());
    }
}
