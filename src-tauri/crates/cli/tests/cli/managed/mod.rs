//! Managed services, against their simulators. Each running cluster there is a real API server.

mod alibaba;
mod several;
mod ske;

use serde_json::Value;

use crate::computer::{Computer, Ran};

fn with_account(provider: &str, fields: &str) -> Computer {
    let computer = Computer::new();
    computer.pipe(&["account", "add", "test", "--provider", provider, "-f", "-"], fields).ok();
    computer
}

impl Computer {
    #[track_caller]
    fn found(&self, name: &str) -> Value {
        let survey = self.json(&["account", "survey", "test"]);
        let found = survey["clusters"].as_array().unwrap().iter().find(|found| found["name"] == name);
        found.unwrap_or_else(|| panic!("no {name} in {survey}")).clone()
    }

    /// What kubectl is given.
    #[track_caller]
    fn credential(&self, name: &str) -> Value {
        serde_json::from_str::<Value>(&self.ok(&["credential", name])).unwrap()["status"].clone()
    }

    #[track_caller]
    fn export(&self, name: &str) {
        self.write("kubeconfig", self.ok(&["kubeconfig", name]));
    }

    /// Through the kubeconfig from `export`.
    fn get_nodes(&self) -> Ran {
        self.kubectl(&["--kubeconfig", &self.path("kubeconfig"), "get", "--raw", "/api/v1/nodes"])
    }

    #[track_caller]
    fn health(&self, name: &str) -> String {
        self.json(&["status", name])["health"].as_str().unwrap().into()
    }
}

fn outlast(credential: &Value) {
    let expiry: keelyard_model::Timestamp =
        credential["expirationTimestamp"].as_str().unwrap().parse().unwrap();
    let has_passed = || keelyard_model::Timestamp::now().duration_since(expiry).as_secs() >= 1;
    keelyard_testbed::eventually("the credential to expire", || has_passed().then_some(()));
}
