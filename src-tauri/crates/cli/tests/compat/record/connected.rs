//! A connected cluster for each kind of credential and source, with details, marks and mutes.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::MADE_UP_TOKEN;
use crate::computer::{admin, certificate_of, kubeconfig, server};
use crate::user::User;

pub fn clusters(user: &User) {
    server().add_node("node-1", true, "4", "8Gi");
    user.computer.write("hub.yaml", kubeconfig("hub", admin()));
    user.ok("connect hub.yaml -l env=prod,team=shop");
    user.ok("edit hub --alias Zürich --description The-first --icon ⚓ --dashboard-url https://hub.invalid/");
    user.ok("hub hub");

    let untested = |name: &str, credential| {
        user.pipe("connect - --all --allow-exec --allow-files", kubeconfig(name, credential)).ok();
    };
    untested("made-up", json!({"token": MADE_UP_TOKEN}));
    untested("certificate", certificate_of("alice").0);
    untested("token-file", json!({"tokenFile": user.computer.write("token", "a-made-up-token-in-a-file")}));
    untested("password", json!({"username": "made-up", "password": "a-made-up-password"}));
    untested("oidc", oidc());
    let issued = json!({
        "apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
        "status": {"token": server().admin_token(), "expirationTimestamp": "2100-01-01T00:00:00Z"},
    });
    user.computer.write("issued.json", issued);
    untested("plugin", plugin(r#"cat "$HOME/issued.json""#));
    untested("failing-plugin", plugin("echo The session has ended. >&2; exit 1"));
    user.ok("credential oidc");
    user.run("sign-in failing-plugin").fails("The session has ended.");
    from_the_hub(user);

    for name in ["hub", "made-up", "certificate", "plugin"] {
        user.ok(&format!("status {name}"));
    }
    user.ok("mark hub --production");
    user.ok("mark certificate --read-only");
    let concerns = user.json("attention made-up");
    user.ok("mute");
    user.ok("mute plugin");
    user.ok(&format!("mute --concern {}", concerns[0]["key"].as_str().unwrap()));
}

fn from_the_hub(user: &User) {
    let add = |name: &str, labels: Value, data: Value| {
        let metadata = json!({"name": name, "namespace": "vela-system", "labels": labels});
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data});
        server().apply(&secret.to_string());
    };
    user.ok("namespace create hub vela-system");
    add(
        "member",
        json!({"cluster.core.oam.dev/cluster-credential-type": "ServiceAccountToken", "region": "north"}),
        json!({"endpoint": server().url(), "ca.crt": server().ca_pem(), "token": server().user_token("bob")}),
    );
    add("inner", json!({}), json!({"value": kubeconfig("inner", certificate_of("carol").0).to_string()}));
    user.ok("connect --from hub --members");
    user.ok("connect --from hub --secret vela-system/inner --name from-secret");
}

fn plugin(script: &str) -> Value {
    json!({"exec": {
        "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never",
        "command": "sh", "args": ["-c", script], "env": [{"name": "REGION", "value": "north"}],
    }})
}

/// Its token lasts until 2100, so the issuer is never asked.
fn oidc() -> Value {
    let parts =
        [json!({"alg": "none"}), json!({"sub": "made-up", "exp": 4_102_444_800_u64}), json!("unsigned")];
    let token = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    json!({"auth-provider": {"name": "oidc", "config": {
        "idp-issuer-url": server().url(), "client-id": "made-up", "client-secret": "a-made-up-secret",
        "id-token": token, "refresh-token": "a-made-up-refresh-token",
    }}})
}
