//! The traps that the simulator sets for a client do spring.

use std::time::Duration;

use jiff::Timestamp;
use keelyard_clouds::alibaba::{Delays, Options, Seed};
use serde_json::{Value, json};
use tokio::time::advance;

use super::client::{ACK, Client};

const DELAYS: Delays = Delays::REALISTIC;

fn slow() -> Client {
    Client::new(Options { delays: DELAYS, ..Options::default() })
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

fn states(client: &Client) -> Vec<String> {
    client.simulator.clusters().iter().map(|it| text(&it["state"]).to_owned()).collect()
}

fn kinds(client: &Client) -> Vec<&'static str> {
    client.simulator.resources().iter().map(|it| it.kind).collect()
}

#[test]
fn unfit_orders_are_refused_and_make_nothing() {
    let client = Client::new(Options::default());
    let order = client.order("a");
    let group = |field: &str| format!("/nodepools/0/scaling_group/{field}");
    let cases = [
        ("/name".to_owned(), json!("-a"), "name"),
        ("/vpcid".to_owned(), json!("vpc-1"), "vpc-1"),
        ("/service_cidr".to_owned(), json!("192.168.16.0/20"), "overlaps"),
        ("/container_cidr".to_owned(), json!("172.21.0.0/16"), "overlaps"),
        (group("login_password"), json!(""), "key_pair"),
        (group("instance_types/0"), json!("ecs.c8y.xlarge"), "cannot run"),
        (group("instance_types/0"), json!("ecs.t5-c1m2.xlarge"), "not supported"),
        (group("instance_types/0"), json!("ecs.sn1ne.xlarge"), "does not take cloud_essd"),
    ];
    let complaint = |order: Value| {
        client.ack("CreateCluster", "POST /clusters", order).unwrap_err();
        client.simulator.requests().pop().unwrap().exchange.reply
    };
    for (pointer, value, expected) in cases {
        let mut wrong = order.clone();
        *wrong.pointer_mut(&pointer).unwrap() = value;
        let reply = complaint(wrong);
        assert!(text(&reply["message"]).contains(expected), "{pointer}: {reply}");
    }
    client.simulator.set_role("AliyunCSManagedCsiRole", false);
    let reply = complaint(order);
    assert!(reply["Code"] == "400" && text(&reply["Message"]).contains("ErrManagedAddonRoleNotAttach"));
    assert_eq!(kinds(&client), ["vpc", "vswitch"]);
}

#[tokio::test(start_paused = true)]
async fn a_creation_goes_through_stages_and_may_fail_or_be_deleted() {
    let client = slow();
    let create = |name: &str, instance_type: &str| {
        let mut order = client.order(name);
        order["nodepools"][0]["scaling_group"]["instance_types"] = json!([instance_type]);
        client.ack("CreateCluster", "POST /clusters", order).unwrap()
    };
    client.simulator.fail_nth_task(1, "failed");
    create("good", "ecs.c6.xlarge");
    create("unlucky", "ecs.c6.xlarge");
    create("sold-out", "ecs.c5.xlarge");
    let cancelled = create("cancelled", "ecs.c6.xlarge");
    client.simulator.seed_cluster_with("pending", Seed { creating: true, ..Seed::default() });
    let first_stage = client.simulator.tasks()[0]["current_stage"].clone();
    advance(DELAYS.create_cluster / 2).await;
    assert_ne!(client.simulator.tasks()[0]["current_stage"], first_stage);
    client
        .ack("DeleteCluster", &format!("DELETE /clusters/{}", text(&cancelled["cluster_id"])), Value::Null)
        .unwrap();
    assert_eq!(states(&client), ["initial", "initial", "initial", "deleting", "initial"]);

    advance(DELAYS.create_cluster / 2).await;
    assert_eq!(states(&client), ["running", "failed", "failed", "initial"]);
    let tasks = client.simulator.tasks();
    let ends: Vec<_> = tasks.iter().map(|task| text(&task["state"])).collect();
    assert_eq!(ends, ["success", "failed", "fail", "fail", "running", "success"]);
    assert_eq!(tasks[2]["error"]["code"], "OperationDenied.NoStock");
    client.simulator.finish_creations();
    assert_eq!(states(&client)[3], "running");
}

#[tokio::test(start_paused = true)]
async fn networks_are_slow_and_what_a_deletion_keeps_holds_them() {
    let client = slow();
    let vpc = client.vpc("CreateVpc", "RegionId=eu-central-1&ClientToken=a").unwrap();
    let other = client.vpc("CreateVpc", "RegionId=eu-central-1&ClientToken=a&VpcName=b");
    assert_eq!(other.unwrap_err(), "IdempotentParameterMismatch");
    let early = format!("VpcId={}", text(&vpc["VpcId"]));
    assert_eq!(client.vpc("DeleteVpc", &early).unwrap_err(), "IncorrectVpcStatus");
    advance(DELAYS.network).await;
    client.vpc("DeleteVpc", &early).unwrap();

    let id = client.simulator.seed_cluster("a");
    let cluster = client.simulator.clusters().remove(0);
    let balancer = client.simulator.add_to_cluster(&id, "ALB");
    client.simulator.add_to_cluster(&id, "SLS_Data");
    client.simulator.add_to_cluster(&id, "SLB");
    client.ack("DeleteCluster", &format!("DELETE /clusters/{id}"), Value::Null).unwrap();
    advance(DELAYS.delete_cluster).await;
    assert_eq!(kinds(&client), ["vpc", "vswitch", "alb", "sls_project"]);

    let delete = || client.vpc("DeleteVSwitch", &format!("VSwitchId={}", text(&cluster["vswitch_ids"][0])));
    assert_eq!(delete().unwrap_err(), "DependencyViolation.ALB");
    client.simulator.release(&balancer);
    assert_eq!(delete().unwrap_err(), "DependencyViolation.NetworkInterface");
    advance(DELAYS.network).await;
    delete().unwrap();
    let too_soon = client.vpc("DeleteVpc", &format!("VpcId={}", text(&cluster["vpc_id"])));
    assert_eq!(too_soon.unwrap_err(), "DependencyViolation.VSwitch");
}

#[tokio::test(start_paused = true)]
async fn a_list_may_lag_behind_a_creation() {
    let (client, lag) = (slow(), Duration::from_secs(30));
    let request = client.signed(ACK, "CreateCluster", "POST /clusters", client.order("a"));
    assert!(client.simulator.handle_lagging(request, lag).status().is_success());
    let listed = || client.ack("DescribeClustersV1", "GET /api/v1/clusters", Value::Null).unwrap();
    assert_eq!((states(&client).len(), &listed()["page_info"]["total_count"]), (1, &json!(0)));
    advance(lag).await;
    assert_eq!(listed()["clusters"][0]["name"], "a");
}

#[test]
fn a_kubeconfig_lasts_years_unless_told_otherwise_and_a_private_cluster_has_no_public_address() {
    let client = Client::new(Options::default());
    let id = client.simulator.seed_cluster_with("a", Seed { private: true, ..Seed::default() });
    let fetch = |query: &str| {
        client.ack(
            "DescribeClusterUserKubeconfig",
            &format!("GET /k8s/{id}/user_config?{query}"),
            Value::Null,
        )
    };
    let hours = |query: &str| {
        let end: Timestamp = text(&fetch(query).unwrap()["expiration"]).parse().unwrap();
        end.duration_since(Timestamp::now()).as_hours()
    };
    assert_eq!((hours("TemporaryDurationMinutes=90"), hours("") / 24 / 360), (1, 3));
    assert_eq!(fetch("TemporaryDurationMinutes=14").unwrap_err(), "InvalidParameter");
    let urls: Value = serde_json::from_str(text(&client.simulator.clusters()[0]["master_url"])).unwrap();
    assert_eq!(urls["api_server_endpoint"], "");
    assert!(text(&fetch("").unwrap()["config"]).contains(text(&urls["intranet_api_server_endpoint"])));
}
