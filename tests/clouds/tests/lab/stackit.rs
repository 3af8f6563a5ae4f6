use std::net::Ipv4Addr;

use keelyard_clouds::StackitLab;
use keelyard_clouds::stackit::{UBUNTU_IMAGE, sample_public_key};
use keelyard_testbed::eventually;
use serde_json::{Value, json};

use crate::guards::greets;

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn machines_security_groups_and_balancers_follow_the_api() {
    let Some(lab) = StackitLab::start() else { return };
    let call = |method, path: &str, body| {
        let reply = lab.simulator().call(method, path, body);
        lab.settle();
        reply
    };
    let key = sample_public_key("lab");
    call("POST", "/v2/keypairs", json!({"name": "key", "publicKey": key}));
    let network =
        call("POST", "~/networks", json!({"name": "net", "ipv4": {"prefix": "10.0.0.0/24"}}))["id"].clone();
    let group = call("POST", "~/security-groups", json!({"name": "wall"}))["id"].clone();
    let nics = format!("~/networks/{}/nics", text(&network));
    let [early, late] = [(); 2].map(|()| call("POST", &nics, json!({"securityGroups": [group]})));
    let public = [json!({"networkInterface": early["id"]}), json!({}), json!({})]
        .map(|wishes| call("POST", "~/public-ips", wishes));
    let addresses = public.each_ref().map(|it| text(&it["ip"]).parse::<Ipv4Addr>().unwrap());
    let [early_server, late_server] = [("early", &early), ("late", &late)].map(|(name, nic)| {
        let order = json!({
            "name": name, "machineType": "g2i.1", "imageId": UBUNTU_IMAGE, "keypairName": "key",
            "networking": {"nicIds": [nic["id"]]},
        });
        let path = format!("~/servers/{}", text(&call("POST", "~/servers", order)["id"]));
        eventually("the server to boot", || {
            (call("GET", &path, Value::Null)["status"] == "ACTIVE").then_some(())
        });
        path
    });
    assert!(lab.machine("early").stdout("cat /root/.ssh/authorized_keys").contains(&key));
    let attachment = format!("{late_server}/public-ips/{}", text(&public[1]["id"]));
    call("PUT", &attachment, Value::Null);

    let balancer = json!({
        "name": "ssh", "externalAddress": public[2]["ip"],
        "networks": [{"networkId": network, "role": "ROLE_LISTENERS_AND_TARGETS"}],
        "listeners": [{"port": 22, "protocol": "PROTOCOL_TCP", "targetPool": "ssh"}],
        "targetPools": [{"name": "ssh", "targetPort": 22, "targets": [{"displayName": "a", "ip": early["ipv4"]}]}],
    });
    call("POST", "~/load-balancers", balancer);
    assert_eq!(addresses.map(greets), [false, false, true]);
    let rule = json!({
        "direction": "ingress", "protocol": "tcp", "portRange": {"min": 22, "max": 22},
        "ipRange": format!("{}/32", lab.host_address()),
    });
    call("POST", &format!("~/security-groups/{}/rules", text(&group)), rule);
    assert_eq!(addresses.map(greets), [true, true, true]);

    call("DELETE", &attachment, Value::Null);
    let machine = lab.machine("early");
    call("DELETE", &early_server, Value::Null);
    assert!(!machine.is_on() && !greets(addresses[1]));
}
