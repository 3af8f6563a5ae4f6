//! The lab's guards, and the program that serves it: tests on it prove nothing unless these hold.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod alibaba;
mod binary;
mod guards;
mod harvester;
mod harvester_host;
mod harvester_users;
mod managed;
mod stackit;
mod tfchain;
mod threefold_grid;

use std::process::Command;

use serde_json::Value;

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Calls the API as the holder of this account file would: a POST if there is a body.
fn api(account: &str, path: &str, body: Option<Value>) -> Value {
    let account: Value = serde_json::from_str(account).unwrap();
    let [endpoint, token] = ["endpoint", "token"].map(|field| account[field].as_str().unwrap());
    let mut curl = Command::new("curl");
    curl.args(["-sS", "--noproxy", "*", "--max-time", "60", "--oauth2-bearer", token]);
    curl.args(body.iter().flat_map(|body| ["--data".to_owned(), body.to_string()]));
    let reply = stdout(curl.args(["-H", "Content-Type: application/json", &format!("{endpoint}{path}")]));
    let reply: Value = serde_json::from_str(&reply).unwrap();
    assert!(reply["error"].is_null(), "{path}: {reply}");
    reply
}

/// Creates a server, and returns once the API says that it has started.
fn create_server(account: &str, mut order: Value) -> Value {
    for (field, value) in [("server_type", "cx23"), ("image", "ubuntu-24.04"), ("location", "fsn1")] {
        order[field] = value.into();
    }
    let created = api(account, "/servers", Some(order));
    let start = format!("/actions/{}", created["next_actions"][0]["id"]);
    keelyard_testbed::eventually("the server to start", || {
        (api(account, &start, None)["action"]["status"] == "success").then_some(())
    });
    created["server"].clone()
}

fn public_address(resource: &Value) -> std::net::Ipv4Addr {
    resource["public_net"]["ipv4"]["ip"].as_str().unwrap().parse().unwrap()
}

/// The name of the host's link to the testbed network that has this address.
fn link_to(address: std::net::Ipv4Addr) -> Option<String> {
    let line = stdout(Command::new("ip").args(["-o", "address", "show", "to", &format!("{address}/24")]));
    line.split_whitespace().nth(1).map(String::from)
}
