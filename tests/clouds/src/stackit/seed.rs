//! Other people's resources, which exist only in the API.

use serde_json::{Value, json};

use super::project::Caller;
use super::{Simulator, UBUNTU_IMAGE};

impl Simulator {
    /// Posts as [`call`](Self::call) does, but what it makes gets no machine and no real address.
    #[track_caller]
    pub fn seed(&self, path: &str, body: Value) -> Value {
        let (status, reply) = self.call_as(Caller::Seeder, "POST", path, &body);
        assert!(status < 300, "POST {path} answered {status}: {reply}");
        reply
    }

    /// A server in a network of its own, and a volume and a public IP that nothing uses.
    pub fn seed_strays(&self) {
        let network =
            self.seed("~/networks", json!({"name": "office", "ipv4": {"prefix": "192.168.7.0/24"}}));
        let server = json!({
            "name": "wiki",
            "machineType": "g2i.2",
            "availabilityZone": "eu01-2",
            "networking": {"networkId": network["id"]},
            "bootVolume": {"size": 40, "source": {"type": "image", "id": UBUNTU_IMAGE}},
            "labels": {"team": "office"},
        });
        self.seed("~/servers", server);
        self.seed("~/volumes", json!({"name": "old-database", "availabilityZone": "eu01-1", "size": 100}));
        self.seed("~/public-ips", json!({}));
    }
}
