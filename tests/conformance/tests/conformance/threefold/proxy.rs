//! The simulated grid proxy, and what the provider asks of it, against the proxy's Swagger file.

use http::Request;
use keelyard_clouds::threefold::{Layout, Options, Simulator};
use keelyard_model::ClusterSpec;
use keelyard_operations::{AccountFields, Provider};
use keelyard_threefold::ThreeFold;
use serde_json::json;

use crate::logs::{Description, Spoiling};
use crate::tools::assert_faults;

const SPEC: &str =
    "{name: lab, provider: threefold, account: test, settings: {country: Belgium, farm: 1}, pools: [
    {name: master, role: control-plane, count: 1, settings: {publicIpv4: true, publicIpv6: true}},
    {name: workers, role: worker, count: 1, settings: {node: 12}}]}";

const SWAGGER: Description = Description {
    file: "threefold-gridproxy.json",
    script: "gridproxy_swagger.py",
    arguments: &["/proxy"],
    covers: |path| path.starts_with("/proxy/"),
};

fn grid() -> Simulator {
    let simulator = Simulator::new(Options::default());
    simulator.seed_cluster(Layout::Go, "legacy");
    simulator
}

#[test]
fn the_replies_fit_the_specification_and_wrong_ones_do_not() {
    let Some(swagger) = SWAGGER.find() else { return };
    let simulator = grid();
    let tour = [
        ("nodes?size=50", 200),
        ("nodes/11", 200),
        ("contracts?state=Created&state=GracePeriod", 200),
        ("twins?size=50", 200),
        ("nodes/9999", 404),
    ];
    for (path, status) in tour {
        let request = Request::get(format!("/proxy/{path}")).body(Vec::new()).expect("a request");
        assert_eq!(simulator.handle(request).status(), status, "{path}");
    }
    let log = simulator.requests();
    let (nodes, node, contracts, twins) = (0, 1, 2, 3);

    let cases: [Spoiling; 7] = [
        (nodes, |it| it.query[0].0 = "free_cru".into(), "unknown parameter free_cru"),
        (nodes, |it| it.query[0].1 = "all".into(), "'all' is not of type 'integer'"),
        (nodes, |it| it.query.push(it.query[0].clone()), "size is repeated"),
        (nodes, |it| it.reply[0]["used_resources"]["mru"] = json!("1"), "is not of type 'integer'"),
        (node, |it| it.reply["used_resources"] = json!({}), "unknown field used_resources"),
        (contracts, |it| it.reply[0]["contractId"] = json!(1), "unknown field contractId"),
        (twins, |it| it.status = 201, "undocumented status 201"),
    ];
    swagger.assert_rejects(&log, &cases);
}

#[tokio::test]
async fn the_provider_s_requests_fit_the_specification() {
    let Some(swagger) = SWAGGER.find() else { return };
    let simulator = grid();
    let served = simulator.serve();
    let account: AccountFields = serde_json::from_str(&served.account_json()).expect("account fields");
    let (provider, spec) = (ThreeFold::default(), ClusterSpec::parse(SPEC.as_bytes()).expect("a spec"));
    provider.form(&spec, Some(&account)).await.expect("a form");
    let faults = provider.validate(&spec, Some(&account)).await.expect("a validation");
    assert!(faults.is_empty(), "{faults:?}");
    let survey = provider.cloud().expect("a cloud").survey(&account).await.expect("a survey");
    assert_eq!(survey.clusters.len(), 1);

    let log = simulator.requests();
    assert_faults(&swagger.faults(&log), &[]);
    // So that a scenario which stops covering one of these is noticed.
    for name in
        ["available_for", "country", "farm_ids", "features", "free_ips", "has_ipv6", "state", "twin_id"]
    {
        assert!(log.iter().any(|it| it.query.iter().any(|(given, _)| given == name)), "never sent: {name}");
    }
}
