//! What a provider's tests must say about the services behind it.

use std::sync::{Arc, Mutex};

use keelyard_clouds::Resource;
use keelyard_model::{ClusterSpec, Step};
use keelyard_operations::{AccountFields, Provider};

use crate::machines::Machines;

/// The id of a cluster that Keelyard made on another computer, and that is named "lab" too.
pub const TWIN: &str = "0123456789abcdef0123456789abcdef";

/// A provider with the simulated services behind it.
pub trait World {
    /// Whether lists can lag, and a call that starts no action can find no capacity.
    const HAS_CLOUD_API: bool = true;

    fn provider(&self) -> Arc<dyn Provider>;

    fn account(&self) -> Option<AccountFields> {
        None
    }

    /// The spec as this world needs it, where worlds share a service and each has its own part of it.
    fn place(&self, spec: &ClusterSpec) -> ClusterSpec {
        spec.clone()
    }

    /// One line for each thing that exists, listed yet or not, free of ids that differ between runs.
    fn inventory(&self) -> Vec<String>;

    /// Only the first step of each kind is struck. A server's step and a worker's are different kinds.
    fn kind_of(step: &Step) -> String {
        step.id.trim_end_matches(|c: char| c.is_ascii_digit()).into()
    }

    /// Steps whose ids start with one of these are left to another provider's matrix.
    fn struck_elsewhere() -> Vec<&'static str> {
        Vec::new()
    }
}

/// A world whose account may hold other people's things too.
pub trait CloudWorld: World {
    type Id: PartialEq;

    fn resources(&self) -> Vec<Resource<Self::Id>>;

    fn fence(&self) -> &Fence<Self::Id>;

    /// All that exists now is somebody else's from here on.
    fn fence_off(&self) {
        let foreign =
            |found: Resource<_>| Foreign { kind: found.kind, id: found.id, text: found.json.to_string() };
        *self.fence().0.lock().unwrap() = self.resources().into_iter().map(foreign).collect();
    }

    /// What has come since `fence_off`. Panics if anything from before has changed or gone.
    fn own(&self) -> Vec<Resource<Self::Id>> {
        let mut resources = self.resources();
        for before in self.fence().0.lock().unwrap().iter() {
            let place = resources.iter().position(|now| (now.kind, &now.id) == (before.kind, &before.id));
            let now = place.map(|place| resources.remove(place).json.to_string());
            assert_eq!(now.as_ref(), Some(&before.text), "a foreign {} was touched", before.kind);
        }
        resources
    }
}

/// A cloud whose servers are in-process machines.
pub trait MachineWorld: CloudWorld {
    fn machines(&self) -> &Machines;

    /// Of the provider's requests that could store or delete something.
    fn write_count(&self) -> usize;
}

/// What was there before the cluster, and must stay byte for byte. Clones share it.
#[derive(Clone, Default)]
pub struct Fence<Id = String>(Arc<Mutex<Vec<Foreign<Id>>>>);

struct Foreign<Id> {
    kind: &'static str,
    id: Id,
    text: String,
}

/// From a file for `keelyard account add`.
pub fn account_from(json: &str) -> AccountFields {
    serde_json::from_str(json).unwrap()
}
