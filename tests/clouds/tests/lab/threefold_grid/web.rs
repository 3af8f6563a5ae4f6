use std::time::Duration;

use http::{Request, Response};
use keelyard_clouds::threefold::{FLIST_MD5, FLIST_PATH, Kyc, Layout, Options, Simulator, node};
use serde_json::{Value, json};

fn get(grid: &Simulator, path: &str) -> Response<Vec<u8>> {
    grid.handle(Request::get(path).body(Vec::new()).unwrap())
}

fn read(grid: &Simulator, path: &str) -> Value {
    serde_json::from_slice(get(grid, path).body()).unwrap()
}

fn column(grid: &Simulator, path: &str, key: &str) -> Value {
    read(grid, path).as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[tokio::test(start_paused = true)]
async fn the_proxy_filters_pages_and_trails() {
    let grid = Simulator::new(Options::default());
    let nodes = |query| column(&grid, &format!("/proxy/nodes?{query}"), "nodeId");
    assert_eq!(
        nodes("status=up&features=zmachine&features=network&free_mru=4294967296"),
        json!([11, 12, 21, 22, 31])
    );
    assert_eq!(nodes("ipv4=true&free_ips=1&available_for=42"), json!([11, 21]));
    assert_eq!(nodes("country=finland&status=down&status=standby"), json!([32, 33]));
    assert_eq!(nodes("sort_by=node_id&sort_order=desc&size=4&page=2"), json!([22, 21, 13, 12]));
    let counted = get(&grid, "/proxy/nodes?size=4&ret_count=true");
    assert!(counted.headers()["count"] == "9" && counted.headers()["pages"] == "3");
    assert_eq!(get(&grid, "/proxy/nodes?free_memory=1").status(), 400);
    assert_eq!(read(&grid, "/proxy/nodes/11")["capacity"]["total_resources"]["cru"], 16);

    grid.set_proxy_lag(Duration::from_secs(30));
    let contracts = grid.seed_cluster(Layout::Go, "shop").contracts;
    grid.set_online(node::HIDDEN, false);
    let live = || column(&grid, "/proxy/contracts?twin_id=42&state=Created&state=GracePeriod", "contract_id");
    assert_eq!((live(), nodes("status=down")), (json!([]), json!([33])));
    tokio::time::sleep(Duration::from_secs(30)).await;
    grid.chain().cancel_contract(contracts[0]);
    assert_eq!((live(), nodes("status=down")), (json!(contracts), json!([12, 33])));
    tokio::time::sleep(Duration::from_secs(30)).await;
    assert_eq!(live(), json!(contracts[1..]));
}

#[test]
fn the_proxys_rows_have_only_specified_fields() {
    let Some(file) = keelyard_testbed::specification("threefold-gridproxy.json") else { return };
    let specification: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let grid = Simulator::new(Options::default());
    grid.seed_strays();
    for (path, name) in [
        ("nodes", "Node"),
        ("nodes/11", "NodeWithNestedCapacity"),
        ("contracts", "Contract"),
        ("farms", "Farm"),
        ("twins", "Twin"),
    ] {
        let reply = read(&grid, &format!("/proxy/{path}"));
        let properties = &specification["definitions"][format!("types.{name}")]["properties"];
        for key in reply.get(0).unwrap_or(&reply).as_object().unwrap().keys() {
            assert!(properties.get(key).is_some(), "{name} has no {key}");
        }
    }
}

#[test]
fn kyc_and_the_hub_answer() {
    let grid = Simulator::new(Options::default());
    let status = "/kyc/api/v1/status?twin_id=42";
    assert_eq!(read(&grid, status)["result"]["status"], "VERIFIED");
    grid.set_kyc(Kyc::Unknown);
    assert_eq!(get(&grid, status).status(), 404);

    let head = grid.handle(Request::head(format!("/hub{FLIST_PATH}")).body(Vec::new()).unwrap());
    assert!(head.status() == 200 && head.body().is_empty());
    assert_eq!(get(&grid, &format!("/hub{FLIST_PATH}.md5")).body().trim_ascii(), FLIST_MD5.as_bytes());
    assert_eq!(get(&grid, "/hub/missing.flist").status(), 404);
    grid.fail_http("/hub", Some(502));
    assert_eq!(get(&grid, &format!("/hub{FLIST_PATH}")).status(), 502);
}
