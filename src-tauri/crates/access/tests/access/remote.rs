//! Kubeconfigs in Secrets, and a KubeVela hub, on the real API server.

use keelyard_access::{Connection, Context, kubeconfig_secrets, load_hub_members, load_secrets};
use keelyard_model::ErrorCode::{Forbidden, Invalid, NotFound};
use keelyard_model::SecretRef;
use serde_json::{Value, json};

use crate::support::*;

fn create(admin: &Connection, path: &str, object: Value) {
    wait(admin.send(http::Request::post(path).body(object.to_string().into()).unwrap())).unwrap();
}

fn admin_with_namespace(name: &str) -> Connection {
    let admin = connect(TRUSTED, "token: $ADMIN");
    create(&admin, "/api/v1/namespaces", json!({"metadata": {"name": name}}));
    admin
}

fn user_of(context: &Context) -> String {
    let connection = Connection::direct(&context.entry.as_ref().unwrap().inline().unwrap()).unwrap();
    wait(connection.greet()).unwrap().user.unwrap()
}

#[test]
fn secrets_are_found_by_their_content_and_loaded() {
    let admin = admin_with_namespace("fleet");
    let add = |metadata: Value, kind: &str, data: Value| {
        create(
            &admin,
            "/api/v1/namespaces/fleet/secrets",
            json!({"metadata": metadata, "type": kind, "stringData": data}),
        );
    };
    let [alice, bob] = ["token: $ALICE", "token: $BOB"].map(|user| config(TRUSTED, user));
    let labelled = json!({"name": "capi", "labels": {"cluster.x-k8s.io/cluster-name": "edge"}});
    add(labelled, "cluster.x-k8s.io/secret", json!({"value": alice}));
    add(json!({"name": "vcluster"}), "Opaque", json!({"config": bob, "copy": bob, "token": "t"}));
    // More than a page lies between the two.
    for number in 0..105 {
        add(json!({"name": format!("other-{number}")}), "Opaque", json!({"password": "p", "empty": ""}));
    }
    let named = |name: &str| SecretRef { namespace: "fleet".into(), name: name.into() };
    let found = [named("capi"), named("vcluster")];
    assert_eq!(wait(kubeconfig_secrets(&admin, None)).unwrap(), found);
    assert_eq!(wait(kubeconfig_secrets(&admin, Some("default"))).unwrap(), []);

    let loaded =
        wait(load_secrets(&admin, &["capi", "gone", "other-1", "../x", "vcluster"].map(named))).unwrap();
    assert_eq!(loaded.problems.iter().map(|it| it.code).collect::<Vec<_>>(), [NotFound, Invalid, Invalid]);
    assert_eq!(loaded.contexts.iter().map(user_of).collect::<Vec<_>>(), ["alice", "bob"]);
    let first = &loaded.contexts[0];
    assert_eq!((first.origin.as_str(), first.alias.as_deref()), ("Secret fleet/capi", Some("edge")));
    assert!(first.entry.as_ref().unwrap().warnings()[0].contains("port forward"));

    let text = config(TRUSTED, "token: $ADMIN, as: tenant").replace("user: u}", "user: u, namespace: fleet}");
    let tenant = Connection::direct(&kubeconfig(&text)).unwrap();
    assert_error(wait(kubeconfig_secrets(&tenant, None)), Forbidden, "secrets");
    plane().kubectl(&["-n", "fleet", "create", "role", "reader", "--verb=list", "--resource=secrets"]);
    plane().kubectl(&["-n", "fleet", "create", "rolebinding", "reader", "--role=reader", "--user=tenant"]);
    let allowed =
        keelyard_testbed::eventually("the role applies", || wait(kubeconfig_secrets(&tenant, None)).ok());
    assert_eq!(allowed, found);
}

#[test]
fn a_hubs_members_come_with_their_aliases_and_labels() {
    let hub = admin_with_namespace("vela-system");
    assert_error(current(wait(load_hub_members(&hub)).unwrap()), NotFound, "no KubeVela members");
    let join = |name: &str, credential: &str, endpoint: &str, data: Value| {
        let labels = json!({
            "cluster.core.oam.dev/cluster-credential-type": credential,
            "cluster.core.oam.dev/cluster-endpoint-type": endpoint,
            "region": "north",
        });
        let annotations = json!({"cluster.core.oam.dev/cluster-alias": name.to_uppercase()});
        let secret = json!({"metadata": {"name": name, "labels": labels, "annotations": annotations}, "stringData": data});
        create(&hub, "/api/v1/namespaces/vela-system/secrets", secret);
    };
    let (url, ca, (certificate, key)) = (fill("$URL\n"), plane().ca_pem(), carol());
    join(
        "a",
        "X509Certificate",
        "Const",
        json!({"endpoint": url, "ca.crt": ca, "tls.crt": certificate, "tls.key": key}),
    );
    join("b", "ServiceAccountToken", "Const", json!({"endpoint": url, "token": fill("$BOB")}));
    join(
        "c",
        "X509Certificate",
        "Const",
        json!({"endpoint": url, "ca.crt": "", "tls.crt": "", "tls.key": ""}),
    );
    join("d", "Dynamic", "Const", json!({"endpoint": url, "exec": "{\"command\": \"false\"}"}));
    join("e", "ServiceAccountToken", "ClusterProxy", json!({"token": "t"}));
    join("f", "ServiceAccountToken", "Const", json!({"endpoint": url, "ca.crt": "", "token": "t"}));

    let members = wait(load_hub_members(&hub)).unwrap().contexts;
    let entry = |index: usize| members[index].entry.clone().unwrap();
    assert_eq!([user_of(&members[0]), user_of(&members[1])], ["carol", "bob"]);
    assert_eq!([0, 1, 5].map(|index| entry(index).endpoint().insecure), [false, true, false]);
    assert_eq!((members[0].name.as_str(), members[0].alias.as_deref()), ("a", Some("A")));
    assert_eq!(members[0].labels, [("region".into(), "north".into())].into());
    assert_error(members[2].entry.clone(), Invalid, "no credential");
    for (index, name) in [(3, "d"), (4, "e")] {
        let gateway = fill(&format!("$URL/apis/cluster.core.oam.dev/v1alpha1/clustergateways/{name}/proxy"));
        assert_eq!((entry(index).endpoint().server, entry(index).exec()), (gateway, None));
    }
}

#[test]
fn a_hub_says_in_which_namespace_its_members_are() {
    let hub = web::Site::start(web::trusted_tls(), |request| match request.uri().path() {
        "/api/v1/namespaces/elsewhere/secrets" => {
            web::reply_json(200, json!({"metadata": {}, "items": [{"metadata": {"name": "member"}}]}))
        }
        _ => web::reply_json(200, json!({"spec": {"service": {"namespace": "elsewhere"}}})),
    });
    assert_eq!(wait(load_hub_members(&hub.connect(""))).unwrap().contexts[0].name, "member");
}
