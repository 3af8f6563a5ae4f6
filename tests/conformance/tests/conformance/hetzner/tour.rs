//! A walk through all that the simulator answers, refusals included.

use keelyard_clouds::Exchange;
use keelyard_clouds::hetzner::{Access, Aftermath, Options, Quotas, sample_public_key, tcp_service};
use serde_json::{Value, json};

use super::client::{Client, server};

const NONE: Value = Value::Null;

pub fn tour() -> Vec<Exchange> {
    let mut client = Client::new(Options::default());
    catalogue(&client);
    let network = networks(&client);
    let first = servers(&client, network);
    firewalls(&client, first);
    balancers(&client, network, first);
    addresses(&client, first);
    storage(&client, first);
    every_kind(&client);
    refusals_at_the_gate(&mut client);
    client.simulator.requests()
}

fn catalogue(client: &Client) {
    for list in ["locations", "server_types", "load_balancer_types", "images"] {
        let id = client.get(&format!("/{list}?per_page=50"))[list][0]["id"].take();
        client.get(&format!("/{list}/{id}"));
    }
    let rest = client.get("/server_types?page=2&per_page=500");
    assert_eq!(rest["meta"]["pagination"]["per_page"], 50);
    assert!(rest["server_types"].as_array().is_some_and(|types| types.iter().any(|it| it["name"] == "cx23")));
    assert_eq!(client.get("/images?name=fedora-43")["images"], json!([]));
    let old = client.get("/images?name=fedora-43&include_deprecated=true&architecture=arm&type=system");
    assert_eq!(old["meta"]["pagination"]["total_entries"], 1);
    client.get("/pricing");
    client.refused("GET /datacenters", NONE, "deprecated_api_endpoint");
    client.refused("GET /actions", NONE, "deprecated_api_endpoint");
    client.refused("GET /server_types?sort=id", NONE, "sort");
    client.refused("GET /servers?labels=a", NONE, "labels");
    client.refused("GET /nothing", NONE, "not_found");
    client.refused("POST /locations", json!({}), "method_not_allowed");
}

fn networks(client: &Client) -> u64 {
    let subnet = |range| json!({"type": "cloud", "network_zone": "eu-central", "ip_range": range});
    client.refused("POST /networks", json!({"name": "net", "ip_range": "203.0.113.0/24"}), "ip_range");
    let outside = json!({"name": "net", "ip_range": "10.0.0.0/16", "subnets": [subnet("10.1.0.0/24")]});
    client.refused("POST /networks", outside, "subnets[0].ip_range");
    let id = client.make("network", json!({"name": "net", "ip_range": "10.0.0.0/16"}));
    client.refused("POST /servers", server("a", json!({"networks": [id]})), "no_subnet_available");
    client.act("network", id, "add_subnet", subnet("10.0.0.0/24"));
    client.refused(&format!("POST /networks/{id}/actions/add_subnet"), subnet("10.0.0.128/25"), "ip_range");
    let route = |to| json!({"destination": to, "gateway": "10.0.0.9"});
    client.act("network", id, "add_route", route("0.0.0.0/0"));
    client.act("network", id, "add_route", route("10.9.0.0/24"));
    client.act("network", id, "delete_route", route("10.9.0.0/24"));
    assert_eq!(client.show("network", id)["routes"], json!([route("0.0.0.0/0")]));
    id
}

fn servers(client: &Client, network: u64) -> u64 {
    let key = |name, comment| json!({"name": name, "public_key": sample_public_key("key") + comment});
    let key_id = client.make("ssh_key", key("key", ""));
    client.refused("POST /ssh_keys", key("same", " with a comment"), "uniqueness_error");
    client.refused("POST /ssh_keys", json!({"name": "bad", "public_key": "ssh-ed25519 AAAA"}), "public_key");
    let group = client.make("placement_group", json!({"name": "group", "type": "spread"}));
    let full =
        json!({"ssh_keys": ["key"], "networks": [network], "placement_group": group, "labels": {"a": "b"}});
    let made = client.ok("POST /servers", server("first", full));
    assert_eq!(
        (&made["root_password"], &made["next_actions"][0]["command"]),
        (&NONE, &json!("start_server"))
    );
    let id = made["server"]["id"].as_u64().expect("an id");
    client.get(&format!("/actions?id={}&id={}", made["action"]["id"], made["next_actions"][0]["id"]));
    client.get(&format!("/actions/{}", made["action"]["id"]));
    client.get(&format!("/servers/{id}/actions?sort=command:desc"));
    assert_eq!(client.show("server", id)["private_net"][0]["ip"], "10.0.0.2");

    let private = json!({"enable_ipv4": false, "enable_ipv6": false});
    for (more, expected) in [
        (json!({"name": "first"}), "uniqueness_error"),
        (json!({"name": "under_score"}), "name"),
        (json!({"userdata": ""}), "userdata"),
        (json!({"public_net": {"ipv_4": 1}}), "public_net.ipv_4"),
        (json!({"public_net": private}), "public_net"),
        (json!({"user_data": "x".repeat(32 * 1024 + 1)}), "user_data"),
        (json!({"labels": {"version": "v1.36.3+k3s1"}}), "labels"),
        (json!({"labels": {"hetzner.cloud/a": ""}}), "labels"),
        (json!({"ssh_keys": [key_id.to_string()]}), "ssh_keys[0]"),
        (json!({"image": "ubuntu-20.04"}), "image"),
        (json!({"server_type": "cx22"}), "server_type"),
        (json!({"server_type": "cx53"}), "resource_unavailable"),
    ] {
        client.refused("POST /servers", server("second", more), expected);
    }
    let largest = json!({"user_data": "x".repeat(32 * 1024), "public_net": private, "networks": [network]});
    assert!(client.ok("POST /servers", server("private", largest))["root_password"].is_string());

    let bigger = json!({"server_type": "cx33", "upgrade_disk": false});
    client.refused(&format!("POST /servers/{id}/actions/change_type"), bigger.clone(), "server_not_stopped");
    client.act("server", id, "shutdown", NONE);
    client.act("server", id, "change_type", bigger);
    assert_eq!(client.show("server", id)["server_type"]["name"], "cx33");
    client.act("server", id, "detach_from_network", json!({"network": network}));
    client.act("server", id, "attach_to_network", json!({"network": network, "ip": "10.0.0.77"}));
    client.simulator.fail_action("stop_server", 1, Aftermath::Remains);
    let failing = client.act("server", id, "poweroff", NONE)["action"]["id"].take();
    assert_eq!(client.get(&format!("/actions/{failing}"))["action"]["status"], "error");
    id
}

fn firewalls(client: &Client, first: u64) {
    let rule = |port: &str, range| json!({"direction": "in", "protocol": "tcp", "port": port, "source_ips": [range]});
    let with = |rules: Value| json!({"name": "wall", "rules": rules});
    client.refused("POST /firewalls", with(json!([rule("22", "203.0.113.7/24")])), "rules[0].source_ips[0]");
    client.refused("POST /firewalls", with(json!([rule("9-1", "::/0")])), "rules[0].port");
    client.refused("POST /firewalls", with(vec![rule("22", "::/0"); 51].into()), "rules");
    let id = client.make("firewall", with(json!([rule("22", "0.0.0.0/0")])));
    let direct = json!([{"type": "server", "server": {"id": first}}]);
    let selected = json!([{"type": "label_selector", "label_selector": {"selector": "a=b"}}]);
    client.act("firewall", id, "apply_to_resources", json!({"apply_to": direct}));
    let apply = format!("POST /firewalls/{id}/actions/apply_to_resources");
    client.refused(&apply, json!({"apply_to": direct}), "firewall_already_applied");
    client.ok(&apply, json!({"apply_to": selected}));
    let ping = json!({"direction": "out", "protocol": "icmp", "destination_ips": ["0.0.0.0/0"]});
    client.act("firewall", id, "set_rules", json!({"rules": [rule("80-90", "203.0.113.0/24"), ping]}));
    let inbound = client.simulator.topology().servers[0].inbound.clone().expect("a firewall");
    assert_eq!(inbound.iter().map(|rule| rule.ports.clone()).collect::<Vec<_>>(), [Some(80..=90)]);
    assert_eq!(client.show("firewall", id)["applied_to"][1]["applied_to_resources"], direct);
    client.refused(&format!("DELETE /firewalls/{id}"), NONE, "resource_in_use");
    client.act("firewall", id, "remove_from_resources", json!({"remove_from": selected}));
}

fn balancers(client: &Client, network: u64, first: u64) {
    let selected =
        json!({"type": "label_selector", "label_selector": {"selector": "a"}, "use_private_ip": true});
    let mut order = json!({
        "name": "api",
        "load_balancer_type": "lb11",
        "location": "fsn1",
        "services": [tcp_service(6443)],
        "targets": [selected],
    });
    client.refused("POST /load_balancers", order.clone(), "load_balancer_not_attached_to_network");
    order["network"] = json!(network);
    let id = client.make("load_balancer", order);
    let path = format!("POST /load_balancers/{id}/actions");
    client.refused(&format!("{path}/add_target"), selected, "target_already_defined");
    client.refused(&format!("{path}/add_service"), tcp_service(6443), "source_port_already_used");
    let others = [
        json!({"type": "server", "server": {"id": first}}),
        json!({"type": "ip", "ip": {"ip": "192.0.2.1"}}),
    ];
    for target in &others {
        client.act("load_balancer", id, "add_target", target.clone());
    }
    client.act("load_balancer", id, "add_service", tcp_service(80));
    let shown = client.show("load_balancer", id);
    assert_eq!(
        shown["targets"][0]["targets"][0]["health_status"][1],
        json!({"listen_port": 80, "status": "healthy"})
    );
    client.refused(&format!("{path}/disable_public_interface"), NONE, "targets_without_use_private_ip");
    for target in others {
        client.act("load_balancer", id, "remove_target", target);
    }
    client.act("load_balancer", id, "delete_service", json!({"listen_port": 80}));
    client.act("load_balancer", id, "disable_public_interface", NONE);
    let plan = client.simulator.topology().balancers.remove(0);
    assert_eq!((plan.public_ip, plan.services.len(), plan.targets), (None, 1, vec![[10, 0, 0, 77].into()]));
}

fn addresses(client: &Client, first: u64) {
    let id = client.make("primary_ip", json!({"name": "kept", "type": "ipv4", "location": "fsn1"}));
    let elsewhere = server("far", json!({"location": "hel1", "public_net": {"ipv4": id}}));
    client.refused("POST /servers", elsewhere, "primary_ip_datacenter_mismatch");
    let implicit = client.show("server", first)["public_net"]["ipv4"]["id"].as_u64().expect("an IPv4");
    client.refused(&format!("DELETE /primary_ips/{implicit}"), NONE, "must_be_unassigned");
    client.refused(&format!("POST /primary_ips/{implicit}/actions/unassign"), NONE, "server_not_stopped");
    client.act("server", first, "poweroff", NONE);
    client.act("primary_ip", implicit, "unassign", NONE);
    client.act("primary_ip", id, "assign", json!({"assignee_type": "server", "assignee_id": first}));
    client.act("server", first, "poweron", NONE);
    assert_eq!(client.show("server", first)["public_net"]["ipv4"]["id"], id);
    client.make("floating_ip", json!({"type": "ipv4", "server": first}));
    client.make("floating_ip", json!({"type": "ipv6", "name": "six", "home_location": "nbg1"}));
}

fn storage(client: &Client, first: u64) {
    client.refused("POST /volumes", json!({"name": "data", "size": 9, "location": "fsn1"}), "size");
    let id = client.make("volume", json!({"name": "data", "size": 10, "server": first}));
    assert_eq!(client.show("volume", id)["assignee"], json!({"id": first, "type": "server"}));
    client.refused(&format!("DELETE /volumes/{id}"), NONE, "service_error");
    client.act("volume", id, "detach", NONE);
    assert_eq!(client.show("volume", id)["server"], NONE);
    client.act("volume", id, "attach", json!({"server": first}));
    client.act("server", first, "create_image", json!({"description": "before"}));
    assert_eq!(client.get("/images?type=snapshot")["images"][0]["description"], "before");
}

/// Servers go first, which frees all the rest.
fn every_kind(client: &Client) {
    let mut resources = client.simulator.resources();
    resources.sort_by_key(|resource| resource.kind != "server");
    for resource in resources {
        let (kind, id, path) = (resource.kind, resource.id, format!("/{}s/{}", resource.kind, resource.id));
        if client.send(&format!("GET {path}"), NONE).status() == 404 {
            assert_eq!((kind, &resource.json["auto_delete"]), ("primary_ip", &json!(true)));
            continue;
        }
        client.ok(&format!("PUT {path}"), json!({"labels": {"next": ""}}));
        let listed = client.get(&format!("/{kind}s?label_selector=next&sort=id:desc"));
        assert_eq!(listed[format!("{kind}s")][0]["id"], id);
        if resource.json["protection"].is_object() && resource.json["auto_delete"] != true {
            let protection = |on| {
                if kind == "server" { json!({"delete": on, "rebuild": on}) } else { json!({"delete": on}) }
            };
            client.act(kind, id, "change_protection", protection(true));
            client.refused(&format!("DELETE {path}"), NONE, "protected");
            client.act(kind, id, "change_protection", protection(false));
        }
        client.delete(kind, id);
        client.refused(&format!("GET {path}"), NONE, "not_found");
    }
    assert_eq!(client.simulator.resources(), []);
}

fn refusals_at_the_gate(client: &mut Client) {
    client.refused("POST /servers", json!("no object"), "json_error");
    client.simulator.set_quotas(Quotas { primary_ips: 1, ..Quotas::default() });
    client.refused("POST /servers", server("needs-two", NONE), "resource_limit_exceeded");
    for code in
        ["conflict", "locked", "placement_error", "maintenance", "server_error", "bad_gateway", "timeout"]
    {
        client.simulator.fail_request("GET", "/servers/*", 1, code);
        client.get("/servers");
        client.refused("GET /servers/1", NONE, code);
    }
    client.token = "another".into();
    client.simulator.add_token("another", Access::ReadOnly);
    client.get("/servers");
    client.refused("POST /servers", server("a", NONE), "token_readonly");
    client.simulator.spend_steadily(3600);
    client.simulator.spend_budget(3600);
    client.refused("GET /servers", NONE, "rate_limit_exceeded");
    client.simulator.revoke_token("another");
    client.refused("GET /servers", NONE, "unauthorized");
    assert_eq!(client.simulator.resources(), []);
}
