//! What stops a credential, and what is left alone.

use http::StatusCode;
use keelyard_clouds::harvester::User;
use keelyard_harvester_api::Credentials;
use keelyard_model::{ErrorCode, GuestRequest};
use keelyard_operations::Issuer;
use serde_json::json;

use crate::support::{
    HOST, RBAC, account, claims, credentials, expect_answer, held, namespace, order, tampered, user_with,
};

#[tokio::test]
async fn a_user_without_cluster_wide_rights_is_told_before_anything_is_created() {
    let (issuer, place) = (credentials(), namespace("limited"));
    let mut order = order(place, "shop");
    order.account = account(&HOST.kubeconfig(User::Owner));
    expect_answer(HOST.token(User::Owner), &claims(place), 200);

    let error = issuer.check(&order).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::Forbidden);
    let lines = [
        "The account lacks 4 rights that this needs.",
        "- get, create, delete clusterrolebindings.rbac.authorization.k8s.io, cluster-wide",
        "- bind clusterroles.rbac.authorization.k8s.io \"harvesterhci.io:csi-driver\", cluster-wide \
         (or every right in that role)",
    ];
    assert_eq!(error.message, lines.join("\n"));
    assert!(error.action.contains("storage driver"), "{error}");
    assert_eq!(issuer.issue(&order).await.err().unwrap().code, ErrorCode::Forbidden);
    assert_eq!(held(place), [""; 0]);
}

#[tokio::test]
async fn a_binding_needs_the_roles_rules_and_its_failure_fails_the_step() {
    let (issuer, place) = (credentials(), namespace("escalation"));
    let basic = json!({
        "apiGroups": ["", "rbac.authorization.k8s.io"],
        "resources": ["serviceaccounts", "secrets", "rolebindings"],
        "verbs": ["get", "list", "create", "delete"],
    });
    let mut order = order(place, "shop");
    order.request.storage = false;
    order.account = user_with(place, "weak", json!([basic]));
    let mut rules =
        HOST.get(&format!("{RBAC}/clusterroles/harvesterhci.io:cloudprovider")).unwrap()["rules"].take();
    rules.as_array_mut().unwrap().push(basic);
    let holder = user_with(place, "holder", rules);
    let before = held(place);

    let missing = issuer.missing_rights(&order).await.unwrap();
    assert!(missing.len() == 1 && missing[0].to_string().starts_with("bind clusterroles"), "{missing:?}");
    let error = issuer.issue(&order).await.err().unwrap();
    assert_eq!(error.code, ErrorCode::Forbidden);
    assert!(error.message.contains("RoleBinding escalation/prov-shop"), "{error}");
    let made = issuer.holdings(&order).await.unwrap();
    assert!(made.serials().is_empty() && !made.is_complete(false), "{made:?}");

    order.account = holder;
    issuer.check(&order).await.unwrap();
    issuer.issue(&order).await.unwrap();
    assert_eq!(issuer.revoke(&order).await, []);
    assert_eq!(held(place), before);
}

#[tokio::test]
async fn a_missing_role_is_refused() {
    let place = namespace("roleless");
    for role in ["harvesterhci.io:cloudprovider", "harvesterhci.io:csi-driver"] {
        let details = json!({"kind": "clusterroles", "name": role});
        let status = json!({"kind": "Status", "reason": "NotFound", "details": details});
        let issuer = Credentials::new(tampered(move |_, path| {
            path.replace("%3A", ":").ends_with(role).then(|| Ok((StatusCode::NOT_FOUND, status.clone())))
        }));
        let error = issuer.issue(&order(place, "shop")).await.err().unwrap();
        assert_eq!(error.message, format!("Harvester has no ClusterRole {role}."));
    }
    assert_eq!(held(place), [""; 0]);
}

#[tokio::test]
async fn look_alikes_are_neither_adopted_nor_deleted() {
    let (issuer, place) = (credentials(), namespace("foreign"));
    let named = |name: &str| json!({"metadata": {"name": name}});
    let binding = |name: &str| {
        let subject = json!({"kind": "ServiceAccount", "name": "theirs", "namespace": place});
        let role = json!({"kind": "ClusterRole", "name": "view"});
        json!({"metadata": {"name": name}, "roleRef": role, "subjects": [subject]})
    };
    HOST.create(&format!("/api/v1/namespaces/{place}/serviceaccounts"), &named("prov-a"));
    HOST.create(&format!("{RBAC}/namespaces/{place}/rolebindings"), &binding("prov-b"));
    HOST.create(&format!("{RBAC}/clusterrolebindings"), &binding("prov-c.foreign"));
    HOST.create(&format!("/api/v1/namespaces/{place}/secrets"), &named("prov-d-token-1"));
    issuer.issue(&order(place, "e")).await.unwrap();
    let before = held(place);
    assert_eq!(before.len(), 8);

    for guest in ["a", "b", "c", "d", "e"] {
        let mut order = order(place, guest);
        order.request.storage = false;
        let error = issuer.check(&order).await.unwrap_err();
        assert_eq!((error.code, error.field.as_deref()), (ErrorCode::Conflict, Some("guest")), "{error}");
        assert_eq!(issuer.issue(&order).await.err(), Some(error));
        order.serial = 2;
        issuer.retire_others(&order).await.unwrap();
        let left = issuer.revoke(&order).await;
        assert_eq!(left.len(), usize::from(guest == "e"), "{left:?}");
        assert!(left.iter().all(|it| it.message.contains("ServiceAccount foreign/prov-e")), "{left:?}");
    }
    assert_eq!(held(place), before);
}

#[tokio::test]
async fn faulty_requests_are_refused_at_their_field() {
    let good = order("vms", "shop").request;
    for (request, field) in [
        (GuestRequest { guest: String::new(), ..good.clone() }, "guest"),
        (GuestRequest { guest: "a.b".into(), ..good.clone() }, "guest"),
        (GuestRequest { guest: "a".repeat(64), ..good.clone() }, "guest"),
        (GuestRequest { namespace: String::new(), ..good.clone() }, "namespace"),
        (GuestRequest { namespace: "../vms".into(), ..good.clone() }, "namespace"),
        (GuestRequest { namespace: "nowhere".into(), ..good.clone() }, "namespace"),
        (GuestRequest { lifetime_seconds: Some(599), ..good.clone() }, "lifetimeSeconds"),
    ] {
        let mut order = order("", "");
        order.request = request;
        let error = credentials().check(&order).await.unwrap_err();
        assert_eq!((error.code, error.field.as_deref()), (ErrorCode::Invalid, Some(field)), "{error}");
    }
}
