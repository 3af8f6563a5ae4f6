//! A credential's life: what it allows, how long it lasts, and how it ends.

use keelyard_clouds::harvester::User;
use keelyard_model::Timestamp;
use keelyard_operations::Issuer;
use keelyard_testbed::{Scratch, kubectl};
use serde_json::json;

use crate::support::{
    DAY, HOST, RBAC, account, claims, credentials, expect_answer, held, namespace, order, token,
};

const CLASSES: &str = "/apis/storage.k8s.io/v1/storageclasses";
const ATTACHMENTS: &str = "/apis/storage.k8s.io/v1/volumeattachments";

#[tokio::test]
async fn kubectl_can_do_what_the_roles_allow_and_no_more() {
    let (issuer, place) = (credentials(), namespace("allowed"));
    let mut order = order(place, "shop");
    issuer.check(&order).await.unwrap();
    assert_eq!(held(place), [""; 0]);
    assert!(issuer.holdings(&order).await.unwrap().parts.is_empty());

    let issued = issuer.issue(&order).await.unwrap();
    assert_eq!((issued.grant.subject.as_str(), issued.grant.expires_at), ("allowed/prov-shop", None));
    assert_eq!(token(&issuer.issue(&order).await.unwrap()), token(&issued));
    let all = [
        "ClusterRoleBinding prov-shop.allowed",
        "RoleBinding prov-shop",
        "Secret prov-shop-token-1",
        "ServiceAccount prov-shop",
    ];
    assert_eq!(held(place), all);
    let holdings = issuer.holdings(&order).await.unwrap();
    assert!(holdings.is_complete(true) && !holdings.is_complete(false));

    expect_answer(&token(&issued), &claims(place), 200);
    expect_answer(&token(&issued), CLASSES, 200);
    let folder = Scratch::create();
    let file = folder.path().join("kubeconfig");
    std::fs::write(&file, issued.kubeconfig.expose()).unwrap();
    let run = |words: &str| kubectl(&file).args(words.split(' ')).output().unwrap();
    let allowed = run("get pvc,virtualmachines.kubevirt.io,loadbalancers.loadbalancer.harvesterhci.io");
    assert!(allowed.status.success(), "{allowed:?}");
    assert!(String::from_utf8_lossy(&allowed.stderr).contains("in allowed namespace"), "{allowed:?}");
    for words in ["get secrets", "get pvc -n other-vms"] {
        let refused = run(words);
        assert!(String::from_utf8_lossy(&refused.stderr).contains("Forbidden"), "{refused:?}");
    }

    let binding = format!("{RBAC}/namespaces/{place}/rolebindings/prov-shop");
    HOST.patch(&binding, &json!({"subjects": [{"kind": "User", "name": "somebody"}]}));
    assert!(!issuer.holdings(&order).await.unwrap().is_complete(true));
    expect_answer(&token(&issued), ATTACHMENTS, 200);
    order.request.storage = false;
    issuer.issue(&order).await.unwrap();
    assert_eq!(held(place), all[1..]);
    assert!(issuer.holdings(&order).await.unwrap().is_complete(false));
    expect_answer(&token(&issued), ATTACHMENTS, 403);
    expect_answer(&token(&issued), &claims(place), 200);
}

#[tokio::test]
async fn a_cap_of_a_day_is_reported_as_a_day() {
    let (issuer, mut order) = (credentials(), order(namespace("capped"), "shop"));
    for asked in [30 * DAY, u32::MAX] {
        order.request.lifetime_seconds = Some(asked);
        let before = Timestamp::now().as_second();
        let grant = issuer.issue(&order).await.unwrap().grant;
        let start = grant.expires_at.unwrap().as_second() - i64::from(DAY);
        assert!((before..=Timestamp::now().as_second()).contains(&start), "{grant:?}");
        assert!(grant.notes[0].starts_with("Harvester granted 1 day instead of "), "{grant:?}");
    }
    for asked in [600, DAY] {
        order.request.lifetime_seconds = Some(asked);
        assert_eq!(issuer.issue(&order).await.unwrap().grant.notes, [""; 0]);
    }
}

#[tokio::test]
async fn rotated_out_and_revoked_tokens_of_both_kinds_are_refused() {
    let (issuer, place) = (credentials(), namespace("ending"));
    let mut credentials = vec![];
    for (guest, lifetime) in [("lasting", None), ("expiring", Some(DAY))] {
        let mut order = order(place, guest);
        order.request.lifetime_seconds = lifetime;
        let old = token(&issuer.issue(&order).await.unwrap());
        order.serial = 10_000_002;
        issuer.check(&order).await.unwrap();
        let new = token(&issuer.issue(&order).await.unwrap());
        assert_eq!(issuer.holdings(&order).await.unwrap().serials(), [1, 10_000_002]);
        expect_answer(&old, &claims(place), 200);
        issuer.retire_others(&order).await.unwrap();
        credentials.push((order, old, new));
    }
    for (_, old, _) in &credentials {
        expect_answer(old, &claims(place), 401);
    }
    for (order, _, new) in &credentials {
        expect_answer(new, &claims(place), 200);
        assert_eq!(issuer.revoke(order).await, []);
    }
    assert_eq!(held(place), [""; 0]);
    for (order, _, new) in &credentials {
        expect_answer(new, &claims(place), 401);
        assert_eq!(issuer.revoke(order).await, []);
    }
}

#[tokio::test]
async fn guests_of_one_name_in_two_namespaces_do_not_collide() {
    let issuer = credentials();
    let (east, west) = (order(namespace("east"), "shop"), order(namespace("west"), "shop"));
    issuer.issue(&east).await.unwrap();
    issuer.check(&west).await.unwrap();
    let western = token(&issuer.issue(&west).await.unwrap());

    assert_eq!(issuer.revoke(&east).await, []);
    assert_eq!(held("east"), [""; 0]);
    assert!(issuer.holdings(&west).await.unwrap().is_complete(true));
    expect_answer(&western, ATTACHMENTS, 200);
    expect_answer(&western, &claims("west"), 200);
    expect_answer(&western, &claims("east"), 403);
}

#[tokio::test]
async fn a_namespaces_owner_can_do_all_but_storage() {
    let (issuer, place) = (credentials(), namespace("owned"));
    let (mut order, owner) = (order(place, "shop"), account(&HOST.kubeconfig(User::Owner)));
    let administrator = std::mem::replace(&mut order.account, owner.clone());
    order.request.storage = false;
    expect_answer(HOST.token(User::Owner), &claims(place), 200);
    issuer.check(&order).await.unwrap();
    issuer.issue(&order).await.unwrap();
    assert!(issuer.holdings(&order).await.unwrap().is_complete(false));
    assert_eq!(issuer.revoke(&order).await, []);
    assert_eq!(held(place), [""; 0]);

    // A binding that an administrator added is not taken for gone because the owner cannot see it.
    order.account = administrator;
    issuer.issue(&order).await.unwrap();
    order.request.storage = true;
    issuer.issue(&order).await.unwrap();
    (order.account, order.request.storage) = (owner, false);
    assert!(issuer.holdings(&order).await.is_err());
    let left = issuer.revoke(&order).await;
    assert!(left.len() == 1 && left[0].message.contains("ClusterRoleBinding prov-shop.owned"), "{left:?}");
    assert_eq!(held(place), ["ClusterRoleBinding prov-shop.owned"]);
}
