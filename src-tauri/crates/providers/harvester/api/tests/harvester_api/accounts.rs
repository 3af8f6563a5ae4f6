//! Which kubeconfigs make an account, and where accounts are found.

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_clouds::harvester::{Rancher, User, seed_cloud_credentials};
use keelyard_harvester_api::Client;
use keelyard_model::{ErrorCode, Secret};
use keelyard_testbed::{ControlPlane, Scratch, eventually};
use serde_json::{Value, json};

use crate::support::{HOST, PROXY, account, admin, connect};

fn kubeconfig_of(user: Value) -> String {
    let context = |name| json!({"name": name, "context": {"cluster": "c", "user": "u"}});
    let authority = BASE64_STANDARD.encode(HOST.plane().ca_pem());
    let cluster = json!({"server": HOST.url(), "certificate-authority-data": authority});
    json!({
        "kind": "Config",
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
        "contexts": [context("first"), context("second")],
    })
    .to_string()
}

#[tokio::test]
async fn every_user_and_address_sees_the_same_harvester() {
    let (client, mut seen) = (Client::default(), vec![]);
    for kubeconfig in
        [HOST.kubeconfig(User::Admin), HOST.kubeconfig(User::Owner), PROXY.kubeconfig(User::Owner)]
    {
        client.check_account(&account(&kubeconfig)).await.unwrap();
        seen.push(client.api(&account(&kubeconfig)).unwrap().harvester().await.unwrap());
    }
    seen.dedup();
    assert_eq!(seen.len(), 1);
    assert_eq!((seen[0].version.as_str(), seen[0].uid.len()), ("v1.8.2", 36));
}

#[tokio::test]
async fn a_user_who_can_only_read_is_told_what_is_missing() {
    let error = Client::default().check_account(&account(&HOST.kubeconfig(User::Viewer))).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::Forbidden);
    assert!(error.message.contains("\n- create, delete virtualmachines.kubevirt.io in the"), "{error}");
    assert!(error.message.contains("\n- get, list, create, delete secrets in the"), "{error}");
}

#[tokio::test]
async fn an_expired_token_names_ranchers_limit() {
    let rancher = Rancher::start(&HOST);
    rancher.expire(User::Admin);
    let error =
        Client::default().check_account(&account(&rancher.kubeconfig(User::Admin))).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::Unauthorized);
    assert!(error.action.contains("Replace the account") && error.action.contains("30 days"), "{error}");
}

#[tokio::test]
async fn a_kubeconfig_never_runs_a_plugin_or_reads_a_file() {
    let folder = Scratch::create();
    let (mark, token_file) = (folder.path().join("ran"), folder.path().join("token"));
    std::fs::write(&token_file, HOST.token(User::Admin)).unwrap();
    let plugin =
        json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "touch", "args": [mark]});
    let oidc =
        json!({"name": "oidc", "config": {"idp-issuer-url": HOST.url(), "client-id": "a", "id-token": "b"}});
    for (user, cause) in [
        (json!({"exec": plugin}), "never runs"),
        (json!({"auth-provider": oidc}), "never runs"),
        (json!({"tokenFile": token_file}), "never reads"),
    ] {
        let mut fields = account(&kubeconfig_of(user));
        fields.insert("context".into(), Secret::new("first"));
        let error = Client::default().check_account(&fields).await.unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(error.field.as_deref(), Some("kubeconfig"));
    }
    assert!(!mark.exists());
}

#[tokio::test]
async fn faulty_fields_are_named() {
    let two_contexts = kubeconfig_of(json!({"token": HOST.token(User::Admin)}));
    let check = async |kubeconfig: &str, key: &str, value: &str| {
        let mut fields = account(kubeconfig);
        fields.insert(key.into(), Secret::new(value));
        Client::default().check_account(&fields).await.map_err(|error| error.field.unwrap())
    };
    assert_eq!(check(&two_contexts, "context", "second").await, Ok(()));
    assert_eq!(check(&two_contexts, "context", "").await, Err("context".into()));
    assert_eq!(check(&two_contexts, "context", "third").await, Err("context".into()));
    for text in ["", "hello", "{", "clusters: 3"] {
        assert_eq!(check(text, "context", "").await, Err("kubeconfig".into()));
    }
    assert_eq!(check(&PROXY.kubeconfig(User::Admin), "address", &PROXY.url()).await, Err("address".into()));
}

#[tokio::test]
async fn a_connected_harvester_is_an_account_itself() {
    let client = Client::default();
    for kubeconfig in [HOST.kubeconfig(User::Admin), PROXY.kubeconfig(User::Owner)] {
        let found = client.accounts_in("lab", &connect(&kubeconfig)).await.unwrap();
        assert_eq!(found.iter().map(|it| &it.name).collect::<Vec<_>>(), ["lab"]);
        client.check_account(&found[0].fields).await.unwrap();
    }
}

#[tokio::test]
async fn rancher_is_no_harvester_but_holds_accounts() {
    let (client, plane) = (Client::default(), ControlPlane::shared());
    let kubeconfig = plane.kubeconfig("local");
    let plain = client.check_account(&account(&kubeconfig)).await.unwrap_err();
    assert!(plain.message.ends_with("is a Kubernetes cluster, not a Harvester."), "{plain}");
    assert!(client.accounts_in("plain", &connect(&kubeconfig)).await.unwrap().is_empty());

    seed_cloud_credentials(plane, &PROXY.kubeconfig(User::Admin));
    let schema = json!({"openAPIV3Schema": {"type": "object"}});
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": schema});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "clusters.provisioning.cattle.io"},
        "spec": {
            "group": "provisioning.cattle.io",
            "scope": "Namespaced",
            "names": {"plural": "clusters", "kind": "Cluster"},
            "versions": [version],
        },
    });
    let damaged = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "cc-damaged", "namespace": "cattle-global-data"},
        "data": {"harvestercredentialConfig-kubeconfigContent": "AAEC/w==", "credential": "aGVsbG8="},
    });
    plane.apply(&json!({"apiVersion": "v1", "kind": "List", "items": [definition, damaged]}).to_string());
    eventually("Rancher's API", || {
        plane.kubectl(&["get", "--raw", "/apis"]).contains("provisioning.cattle.io").then_some(())
    });
    let rancher = client.check_account(&account(&kubeconfig)).await.unwrap_err();
    assert!(rancher.message.ends_with("is Rancher's own cluster, not a Harvester."), "{rancher}");

    let found = client.accounts_in("rancher", &connect(&kubeconfig)).await.unwrap();
    let names: Vec<_> = found.iter().map(|it| (it.source.as_str(), it.name.as_str())).collect();
    assert_eq!(
        names,
        [("cattle-global-data:cc-harv1", "Lab Harvester"), ("cattle-global-data:cc-harv2", "cc-harv2")]
    );
    let identity = client.api(&admin()).unwrap().harvester().await.unwrap();
    for account in found {
        assert_eq!(client.api(&account.fields).unwrap().harvester().await.unwrap(), identity);
    }
}
