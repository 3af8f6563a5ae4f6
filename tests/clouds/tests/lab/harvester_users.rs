//! Who may do what on the Harvester stand-in, directly and through Rancher.

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_clouds::harvester::{Host, Rancher, User, seed_cloud_credentials};
use keelyard_testbed::{Scratch, eventually, kubectl};
use serde_json::json;

const JSON: &str = "application/json";
const VERSION: &str = "/apis/harvesterhci.io/v1beta1/settings/server-version";

#[test]
fn the_owner_has_one_namespace_and_the_viewer_only_reads() {
    let host = Host::shared();
    let images = "/apis/harvesterhci.io/v1beta1/namespaces/default/virtualmachineimages";
    let bindings = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings";
    for (method, path, for_owner, for_viewer) in [
        ("GET", VERSION, 200, 200),
        ("GET", images, 200, 200),
        ("GET", "/apis/harvesterhci.io/v1beta1/virtualmachineimages", 403, 200),
        ("GET", "/api/v1/namespaces/harvester-system/configmaps/vip", 403, 200),
        ("GET", "/apis/kubevirt.io/v1/namespaces/other-vms/virtualmachines", 403, 200),
        ("GET", bindings, 403, 200),
        ("GET", "/api/v1/namespaces/vms/secrets", 200, 403),
        ("DELETE", "/apis/kubevirt.io/v1/namespaces/vms/virtualmachines/none", 404, 403),
    ] {
        let statuses = [User::Owner, User::Viewer].map(|user| host.send(user, method, path, JSON, b"").0);
        assert_eq!(statuses, [for_owner, for_viewer], "{method} {path}");
    }
}

#[test]
fn an_account_s_token_works_on_harvester_until_the_account_goes_and_never_through_rancher() {
    let host = Host::shared();
    host.add_namespace("tokens");
    let [accounts, secrets] =
        ["serviceaccounts", "secrets"].map(|it| format!("/api/v1/namespaces/tokens/{it}"));
    host.create(&accounts, &json!({"metadata": {"name": "guest"}}));
    let metadata = json!({"name": "token", "annotations": {"kubernetes.io/service-account.name": "guest"}});
    host.create(&secrets, &json!({"metadata": metadata, "type": "kubernetes.io/service-account-token"}));
    host.reconcile("tokens", Default::default());
    let data = host.get(&format!("{secrets}/token")).unwrap()["data"].take();
    let decode = |key: &str| String::from_utf8(BASE64_STANDARD.decode(data[key].as_str().unwrap()).unwrap());
    let [token, ca] = ["token", "ca.crt"].map(|key| decode(key).unwrap());
    let status = || host.send_with_token(&token, "GET", VERSION, JSON, b"").0;
    assert_eq!((status(), ca.as_str()), (200, host.plane().ca_pem()));

    let (rancher, folder) = (Rancher::start(host), Scratch::create());
    let ask = |kubeconfig: &str| {
        folder.write("config", kubeconfig);
        let arguments = ["get", "settings.harvesterhci.io", "server-version", "--output=json"];
        let output = kubectl(&folder.path().join("config")).args(arguments).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let owner = rancher.kubeconfig(User::Owner);
    assert_ne!(rancher.ca_pem(), ca);
    assert!(ask(&owner).contains("v1.8.2"), "{}", ask(&owner));
    assert!(ask(&owner.replace(rancher.token(User::Owner), &token)).contains("must be logged in"));
    assert_eq!(host.send_with_token(rancher.token(User::Owner), "GET", VERSION, JSON, b"").0, 401);
    rancher.expire(User::Owner);
    assert!(ask(&owner).contains("must be logged in"));

    seed_cloud_credentials(host.plane(), &owner);
    let stored = host.get("/api/v1/namespaces/cattle-global-data/secrets/cc-harv1").unwrap();
    assert_eq!(stored["data"]["harvestercredentialConfig-kubeconfigContent"], BASE64_STANDARD.encode(&owner));

    host.delete(&format!("{accounts}/guest"));
    host.reconcile("tokens", Default::default());
    assert!(host.resources("tokens").is_empty());
    eventually("the server to forget the token", || (status() == 401).then_some(()));
}
