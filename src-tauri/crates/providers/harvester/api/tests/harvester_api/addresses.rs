//! The address that a guest is given. The link sends every request to the shared server, so none of
//! these is ever dialled.

use http::StatusCode;
use keelyard_access::is_same_server;
use keelyard_clouds::harvester::User;
use keelyard_harvester_api::{Credentials, platform_addresses};
use keelyard_model::{Result, Secret};
use keelyard_operations::{GuestOrder, Issuer};
use serde_json::json;

use crate::support::{DAY, HOST, PROXY, account, namespace, order, refusal, tampered};

const PROXIED: &str = "https://rancher.example/k8s/clusters/c-m-test";

/// With this in the ConfigMap and on the Service, each of which is forbidden for `None`.
async fn address(
    order: &GuestOrder,
    map: Option<&'static str>,
    service: Option<&'static str>,
) -> Result<String> {
    let issuer = Credentials::new(tampered(move |_, path| {
        let object = match path {
            "/api/v1/namespaces/harvester-system/configmaps/vip" => {
                map.map(|ip| json!({"metadata": {}, "data": {"ip": ip}}))
            }
            "/api/v1/namespaces/kube-system/services/ingress-expose" => {
                service.map(|ips| json!({"metadata": {"annotations": {"kube-vip.io/loadbalancerIPs": ips}}}))
            }
            _ => return None,
        };
        Some(object.map_or_else(|| refusal(403, "forbidden"), |object| Ok((StatusCode::OK, object))))
    }));
    issuer.issue(order).await.map(|issued| issued.grant.server)
}

fn order_through(place: &str, server: &str) -> GuestOrder {
    let mut order = order(place, "shop");
    order.account = account(&HOST.kubeconfig(User::Admin).replace(&HOST.url(), server));
    order.request.address = None;
    (order.request.storage, order.request.lifetime_seconds) = (false, Some(DAY));
    order
}

#[tokio::test]
async fn the_address_is_the_accounts_own_or_the_virtual_ip() {
    let mut order = order_through(namespace("found"), PROXIED);
    let (vip, other) = (Some("192.0.2.10"), Some("192.0.2.20,2001:db8::20"));
    assert_eq!(address(&order, vip, other).await.unwrap(), "https://192.0.2.10:6443");
    assert_eq!(address(&order, Some("2001:db8::10"), None).await.unwrap(), "https://[2001:db8::10]:6443");
    for unusable in [None, Some(""), Some("0.0.0.0"), Some("a/b")] {
        assert_eq!(address(&order, unusable, other).await.unwrap(), "https://192.0.2.20:6443");
    }
    assert_eq!(address(&order, None, None).await.unwrap_err().field.as_deref(), Some("address"));

    let direct = "https://harvester.example:6443";
    let other_authority = PROXY.kubeconfig(User::Admin).replace(&PROXY.url(), direct);
    for unsuitable in [HOST.kubeconfig(User::Admin), other_authority] {
        order.account = account(&unsuitable);
        assert_eq!(address(&order, vip, None).await.unwrap(), "https://192.0.2.10:6443");
    }
    order.account = order_through("found", direct).account;
    assert_eq!(address(&order, vip, None).await.unwrap(), direct);
    order.account.insert("address".into(), Secret::new("192.0.2.30"));
    assert_eq!(address(&order, vip, None).await.unwrap(), "https://192.0.2.30:6443");
    order.request.address = Some("192.0.2.40".into());
    assert_eq!(address(&order, vip, None).await.unwrap(), "https://192.0.2.40:6443");
}

#[tokio::test]
async fn a_typed_address_is_never_ranchers() {
    let mut order = order_through(namespace("typed"), PROXIED);
    for (typed, expected) in [
        (" https://harvester.example/ ", Some("https://harvester.example:6443")),
        ("harvester.example:443", Some("https://harvester.example:443")),
        ("2001:db8::1", Some("https://[2001:db8::1]:6443")),
        ("https://[2001:db8::1]:7443", Some("https://[2001:db8::1]:7443")),
        (PROXIED, None),
        ("https://other.example/k8s/clusters/local", None),
        ("https://Rancher.example", None),
        ("rancher.example:443", None),
        ("http://harvester.example", None),
        ("https://name:password@harvester.example", None),
        ("harvester.example/path", None),
        ("harvester.example:99999", None),
        ("a\nb: c", None),
    ] {
        order.request.address = Some(typed.into());
        let outcome = address(&order, None, None).await.map_err(|error| error.field);
        assert_eq!(outcome, expected.map(String::from).ok_or(Some("address".into())), "{typed}");
    }

    order.account = order_through("typed", "https://192.0.2.10/k8s/clusters/local").account;
    order.request.address = Some("192.0.2.10".into());
    assert_eq!(address(&order, None, None).await.unwrap(), "https://192.0.2.10:6443");
}

#[tokio::test]
async fn a_tls_front_is_told_by_the_tokens_own_authority() {
    let direct = "https://harvester.example:6443";
    let issuer = Credentials::new(tampered(|_, path| {
        path.ends_with("/kube-root-ca.crt").then(|| refusal(403, "forbidden"))
    }));
    let mut order = order_through(namespace("fronted"), direct);
    order.request.lifetime_seconds = None;
    assert_eq!(issuer.issue(&order).await.unwrap().grant.server, direct);

    order.account = account(&PROXY.kubeconfig(User::Admin).replace(&PROXY.url(), direct));
    assert_eq!(issuer.issue(&order).await.unwrap().grant.server, "https://127.0.0.1:6443");
}

#[test]
fn a_platform_is_known_at_its_own_address_and_behind_rancher() {
    let is_known = |server: &str, direct: &str, connected: &str| {
        let kubeconfig = json!({
            "clusters": [{"name": "c", "cluster": {"server": server}}],
            "users": [{"name": "u", "user": {"token": "t"}}],
            "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        });
        let mut fields = account(&kubeconfig.to_string());
        fields.insert("address".into(), Secret::new(direct));
        platform_addresses(&fields).iter().any(|known| is_same_server(known, connected))
    };
    let (own, embedded) = ("https://192.0.2.10:6443", "https://192.0.2.10/k8s/clusters/local");
    let proxied = "https://rancher.example/k8s/clusters/c-1";
    for (server, direct, connected, expected) in [
        (own, "", "https://192.0.2.10:6443/", true),
        (own, "", embedded, true),
        (embedded, "", own, true),
        (proxied, "", "https://RANCHER.example:443/k8s/clusters/c-1", true),
        (proxied, "192.0.2.10", own, true),
        (proxied, "192.0.2.10", embedded, true),
        (own, "", "https://192.0.2.11:6443", false),
        (proxied, "", "https://rancher.example/k8s/clusters/c-2", false),
        (proxied, "", "https://rancher.example/k8s/clusters/local", false),
        (proxied, "", "https://rancher.example:6443", false),
    ] {
        assert_eq!(is_known(server, direct, connected), expected, "{server} {direct} {connected}");
    }
}
