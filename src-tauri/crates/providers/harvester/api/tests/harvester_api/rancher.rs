//! Issuing through Rancher's proxy, and delivering to Rancher.

use std::sync::atomic::{AtomicU32, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_clouds::harvester::User;
use keelyard_harvester_api::Credentials;
use keelyard_model::{ClusterId, Error, ErrorCode, GuestDelivery};
use keelyard_operations::{GuestOrder, Issuer};
use serde_json::json;

use crate::support::{DAY, HOST, PROXY, account, connect, credentials, held, namespace, order, tampered};

/// The shared server stands in for Rancher's own cluster too.
fn delivered(place: &str, guest: &str, fleet: &str) -> GuestOrder {
    let mut order = order(place, guest);
    order.request.delivery = Some(GuestDelivery { cluster: ClusterId::random(), namespace: fleet.into() });
    order.manager = Some(Ok(connect(&HOST.kubeconfig(User::Admin))));
    order
}

#[tokio::test]
async fn through_the_proxy_a_guest_gets_the_direct_address_and_harvesters_authority() {
    let (issuer, place) = (credentials(), namespace("proxied"));
    let vip = HOST.get("/api/v1/namespaces/harvester-system/configmaps/vip").unwrap();
    let direct = format!("https://{}:6443", vip["data"]["ip"].as_str().unwrap());
    for (guest, lifetime) in [("lasting", None), ("expiring", Some(DAY))] {
        let mut order = order(place, guest);
        order.account = account(&PROXY.kubeconfig(User::Admin));
        (order.request.address, order.request.lifetime_seconds) = (None, lifetime);
        issuer.check(&order).await.unwrap();
        let issued = issuer.issue(&order).await.unwrap();

        let written = issued.kubeconfig.expose();
        assert_eq!(issued.grant.server, direct);
        assert_eq!(connect(written).kubeconfig().endpoint().server, direct);
        assert!(written.contains(&BASE64_STANDARD.encode(HOST.plane().ca_pem())));
        for foreign in [PROXY.token(User::Admin), HOST.token(User::Admin), "/k8s/clusters"] {
            assert!(!written.contains(foreign));
        }
        // The shared server listens on another port than a real Harvester.
        let guest = connect(&written.replace(&direct, &HOST.url()));
        guest.get::<serde_json::Value>("/apis").await.unwrap();
        assert_eq!(guest.namespace(), place);
        assert_eq!(issuer.revoke(&order).await, []);
    }
    assert_eq!(held(place), [""; 0]);
}

#[tokio::test]
async fn rancher_gets_a_secret_that_only_its_own_credential_touches() {
    let (issuer, fleet) = (credentials(), "fleet-one");
    HOST.add_namespace(fleet);
    let path = format!("/api/v1/namespaces/{fleet}/secrets/harvesterconfig-shop");
    let mut order = delivered(namespace("north"), "shop", fleet);
    for serial in [1, 2] {
        order.serial = serial;
        issuer.check(&order).await.unwrap();
        let issued = issuer.issue(&order).await.unwrap();
        issuer.deliver(&order, &issued.kubeconfig).await.unwrap();
        let secret = HOST.get(&path).unwrap();
        assert_eq!(secret["data"], json!({"credential": BASE64_STANDARD.encode(issued.kubeconfig.expose())}));
        let annotations = json!({
            "rke.cattle.io/object-authorized-for-clusters": "shop",
            "v2prov-secret-authorized-for-cluster": "shop",
            "v2prov-authorized-secret-deletes-on-cluster-removal": "true",
        });
        assert_eq!(secret["metadata"]["annotations"], annotations);
    }

    let before = HOST.get(&path);
    let namesake = delivered(namespace("south"), "shop", fleet);
    let taken = issuer.check(&namesake).await.unwrap_err();
    assert!(taken.message.contains("Secret fleet-one/harvesterconfig-shop"), "{taken}");
    assert_eq!(issuer.deliver(&namesake, &keelyard_model::Secret::new("other")).await, Err(taken));
    assert_eq!(issuer.revoke(&namesake).await, []);
    assert_eq!(HOST.get(&path), before);

    assert_eq!(issuer.revoke(&order).await, []);
    assert_eq!((held("north"), HOST.get(&path)), (vec![], None));
}

#[tokio::test]
async fn a_delivery_is_checked_first() {
    let (issuer, place) = (credentials(), namespace("undelivered"));
    let absent = issuer.check(&delivered(place, "shop", "nowhere")).await.unwrap_err();
    assert_eq!(absent.field.as_deref(), Some("delivery.namespace"));

    let mut order = delivered(place, "shop", "other-vms");
    order.account = account(&HOST.kubeconfig(User::Owner));
    order.manager = Some(Ok(connect(&HOST.kubeconfig(User::Owner))));
    let error = issuer.check(&order).await.unwrap_err();
    let line = "- get, create, update, delete secrets in the namespace other-vms (on Rancher's cluster)";
    assert!(error.message.contains(line) && error.message.contains("clusterrolebindings"), "{error}");
}

#[tokio::test]
async fn a_revoke_carries_on_and_names_what_is_left() {
    let (issuer, place) = (credentials(), namespace("partial"));
    // Rancher's Secret is beside the tokens here, as with Harvester's embedded Rancher.
    let mut order = delivered(place, "shop", place);
    let issued = issuer.issue(&order).await.unwrap();
    issuer.deliver(&order, &issued.kubeconfig).await.unwrap();
    issuer.retire_others(&order).await.unwrap();

    let reachable = order.manager.replace(Err(Error::conflict("Rancher was forgotten.", "Connect it.")));
    let failing = Credentials::new(tampered(|method, path| {
        let silence = Error::new(ErrorCode::TimedOut, "There was no answer.", "Try again.");
        (method == "DELETE" && path.contains("/serviceaccounts/")).then_some(Err(silence))
    }));
    let left = failing.revoke(&order).await;
    assert_eq!(held(place), ["Secret harvesterconfig-shop", "ServiceAccount prov-shop"]);
    assert_eq!(left.len(), 2, "{left:?}");
    assert!(left[0].message.contains("ServiceAccount partial/prov-shop"), "{left:?}");
    assert!(left[1].message.contains("Secret partial/harvesterconfig-shop"), "{left:?}");

    order.manager = reachable;
    assert_eq!(issuer.revoke(&order).await, []);
    assert_eq!(held(place), [""; 0]);
}

#[tokio::test]
async fn a_revoke_waits_for_ranchers_finalizer() {
    let order = order(namespace("finalized"), "shop");
    credentials().issue(&order).await.unwrap();
    let binding = "/apis/rbac.authorization.k8s.io/v1/namespaces/finalized/rolebindings/prov-shop";
    HOST.patch(binding, &json!({"metadata": {"finalizers": ["wrangler.cattle.io/auth-prov-v2-rb"]}}));

    let looks = AtomicU32::new(0);
    let issuer = Credentials::new(tampered(move |method, path| {
        if (method, path) == ("GET", binding) && looks.fetch_add(1, Ordering::Relaxed) == 1 {
            HOST.patch(binding, &json!({"metadata": {"finalizers": null}}));
        }
        None
    }));
    assert_eq!(issuer.revoke(&order).await, []);
    assert_eq!(HOST.get(binding), None);
}
