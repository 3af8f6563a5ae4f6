//! How the provider uses the API: pages, actions, the rate limit and errors.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use keelyard_clouds::Exchange;
use keelyard_clouds::hetzner::Simulator;
use keelyard_model::ErrorCode;
use serde_json::{Value, json};

use crate::support::*;

fn actions_in(reply: &Value) -> impl Iterator<Item = &Value> {
    let several = ["actions", "next_actions"].into_iter().filter_map(|key| reply.get(key)?.as_array());
    several.flatten().chain(reply.get("action").filter(|action| action.is_object()))
}

/// The lists that had a further page. Each such page must have been asked for.
fn paged_lists(requests: &[Exchange]) -> BTreeSet<&str> {
    let filter =
        |request: &Exchange| sorted(request.query.clone().into_iter().filter(|(key, _)| key != "page"));
    let mut lists = BTreeSet::new();
    for (at, request) in requests.iter().enumerate() {
        let Some(next) = request.reply["meta"]["pagination"]["next_page"].as_u64() else { continue };
        let follows = |later: &Exchange| {
            later.path == request.path
                && later.query.contains(&("page".into(), next.to_string()))
                && filter(later) == filter(request)
        };
        assert!(requests[at..].iter().any(follows), "page {next} of {} {:?}", request.path, request.query);
        lists.insert(request.path.trim_start_matches("/v1/"));
    }
    lists
}

#[test]
fn every_list_is_read_to_its_last_page() {
    in_crowded_project(async |lab| {
        lab.cloud(Simulator::seed_strays);
        lab.fence_off();
        lab.world.limit_pages(2);
        lab.apply(&spec(3, 1)).await;
        let labels = json!({"keelyard/cluster": lab.id().await});
        for name in ["a", "b", "c"] {
            let volume = json!({"name": name, "size": 10, "location": "fsn1", "labels": labels});
            lab.cloud(|cloud| cloud.make("volume", volume));
        }
        let paged = (lab.view().await, lab.survey().await);
        lab.world.limit_pages(50);
        assert_eq!(paged, (lab.view().await, lab.survey().await));
        lab.world.limit_pages(2);
        lab.destroy_all().await;

        let requests = lab.requests();
        let catalogue = ["locations", "server_types", "images"];
        let resources = ["servers", "primary_ips", "load_balancers", "volumes"];
        let lists = paged_lists(&requests);
        assert!(catalogue.iter().chain(&resources).all(|list| lists.contains(list)), "{lists:?}");
    });
}

#[test]
fn a_pool_of_fifty_two_fills_two_pages_and_six_placement_groups() {
    in_project(async |lab| {
        lab.apply(&spec(1, 52)).await;
        assert_eq!((lab.servers().len(), lab.ready_nodes().len()), (53, 53));
        let mut groups = BTreeMap::<_, usize>::new();
        for server in lab.all("server").iter().filter(|server| server["labels"]["keelyard/pool"] == "workers")
        {
            *groups.entry(server["placement_group"]["id"].as_u64().expect("a group")).or_default() += 1;
        }
        assert!(groups.len() == 6 && groups.values().all(|members| *members <= 10), "{groups:?}");
        assert_eq!(lab.view().await.groups[1].instances.len(), 52);
        lab.destroy_all().await;
        assert!(paged_lists(&lab.requests()).is_superset(&["servers", "server_types"].into()));
    });
}

#[test]
fn every_action_is_followed_to_its_end() {
    in_project_with(slow(), async |lab| {
        let running = || lab.cloud(Simulator::actions).iter().filter(|it| it["status"] == "running").count();
        lab.apply(&spec(3, 1)).await;
        assert_eq!(running(), 0);
        lab.console("server", &lab.server("lab-workers-1"), "poweroff", Value::Null);
        lab.apply(&with(json!({"publicPorts": [443]}), spec(3, 1))).await;
        assert_eq!(running(), 0);
        lab.destroy_all().await;

        let requests = lab.requests();
        let mut commands = BTreeSet::new();
        for (at, request) in requests.iter().enumerate().filter(|(_, request)| request.method != "GET") {
            assert!(request.status < 300, "{} {}: {}", request.method, request.path, request.reply);
            for started in actions_in(&request.reply) {
                let mut later = requests[at..].iter().flat_map(|later| actions_in(&later.reply));
                let has_ended = |seen: &Value| seen["id"] == started["id"] && seen["status"] == "success";
                assert!(later.any(has_ended), "nobody waited for {started}");
                commands.insert(started["command"].as_str().unwrap());
            }
        }
        let expected = ["create_server", "start_server", "create_load_balancer", "set_firewall_rules"];
        assert!(commands.is_superset(&expected.into()) && commands.contains("delete_server"), "{commands:?}");
    });
}

#[test]
fn a_scarce_budget_slows_us_down_and_leaves_the_controllers_theirs() {
    let duration = |left: u32| {
        let mut duration = Duration::ZERO;
        in_project_with(slow(), async |lab| {
            lab.cloud(|cloud| (cloud.spend_budget(3600 - left), cloud.spend_steadily(1800)));
            let least = Arc::new(AtomicU32::new(left));
            let seen = least.clone();
            lab.world.before_each_request(move |cloud, _, _| {
                seen.fetch_min(cloud.budget(), Ordering::SeqCst);
            });
            lab.apply(&spec(3, 3)).await;
            let requests = lab.requests();
            assert!(requests.len() > 60, "too few requests to use the budget up");
            assert!(least.load(Ordering::SeqCst) >= 5, "the controllers were left {least:?} requests");
            assert!(requests.iter().all(|request| request.status != 429));
            duration = requests.last().unwrap().at;
        });
        duration
    };
    let (ample, scarce) = (duration(3600), duration(20));
    assert!(scarce > ample, "{scarce:?} against {ample:?}");
}

#[test]
fn a_budget_that_others_use_up_is_waited_for() {
    in_project_with(slow(), async |lab| {
        let mut creates = 0;
        lab.world.before_each_request(move |cloud, method, _| {
            creates += usize::from(method == "POST");
            if method == "POST" && [2, 8].contains(&creates) {
                cloud.spend_budget(3600);
            }
        });
        lab.apply(&spec(1, 1)).await;
        lab.consists_of(&["servers-1", "workers-1"]);
        let refused = lab.requests().iter().filter(|request| request.status == 429).count();
        assert!((2..10).contains(&refused), "{refused} requests were refused");
    });
}

#[test]
fn a_budget_that_never_returns_ends_the_operation() {
    in_project(async |lab| {
        lab.apply(&spec(1, 0)).await;
        let run = lab.rig.journal.apply(&spec(1, 1), lab.rig.account(), false).await.unwrap().unwrap();
        lab.cloud(|cloud| (cloud.spend_budget(3600), cloud.spend_steadily(3600)));
        let stopped = run.finish().await.unwrap();
        assert_eq!(failed(&stopped).code, ErrorCode::Unavailable);
        let refused =
            Vec::from_iter(lab.requests().into_iter().filter(|it| it.status == 429).map(|it| it.at));
        let (count, time) = (refused.len() as u64, refused[refused.len() - 1] - refused[0]);
        assert!(count <= time.as_secs() / 2 + 2, "{count} requests in {time:?} are over half of the refill");
        assert!(time < Duration::from_secs(900), "it tried for {time:?}");
        lab.cloud(|cloud| cloud.spend_steadily(0));
        succeeded(lab.retry(&stopped).await);
    });
}

#[test]
fn reads_that_fail_now_and_then_cost_only_time() {
    in_project_with(slow(), async |lab| {
        let mut codes = ["server_error", "bad_gateway", "unavailable", "timeout"].iter().cycle();
        let mut reads = BTreeMap::<String, usize>::new();
        lab.world.before_each_request(move |cloud, method, path| {
            let count = reads.entry(path.into()).or_default();
            *count += usize::from(method == "GET");
            if method == "GET" && *count % 5 == 1 {
                cloud.fail_request(method, path, 1, codes.next().unwrap());
            }
        });
        lab.apply(&spec(1, 1)).await;
        lab.consists_of(&["servers-1", "workers-1"]);
        lab.destroy_all().await;
    });
}

#[test]
fn each_refusal_is_classed_by_its_code_and_only_passing_ones_are_retried() {
    let cases = [
        ("resource_unavailable", Some(ErrorCode::Quota)),
        ("placement_error", Some(ErrorCode::Quota)),
        ("resource_limit_exceeded", Some(ErrorCode::Quota)),
        ("invalid_input", Some(ErrorCode::Invalid)),
        ("forbidden", Some(ErrorCode::Forbidden)),
        ("conflict", None),
        ("locked", None),
        ("timeout", None),
        ("rate_limit_exceeded", None),
    ];
    in_project(async |lab| {
        lab.apply(&spec(1, 0)).await;
        for ((code, class), workers) in cases.into_iter().zip(1..) {
            lab.cloud(|cloud| cloud.fail_request("POST", "/servers", 1, code));
            let ended = lab.try_apply(&spec(1, workers)).await;
            assert_eq!(ended.error.as_ref().map(|error| error.code), class, "{code}: {:?}", ended.error);
            if class.is_some() {
                succeeded(lab.retry(&ended).await);
            }
            assert_eq!(lab.servers().len() as u32, 1 + workers, "{code}");
        }
    });
}

#[test]
fn a_project_that_cannot_be_listed_is_not_taken_for_empty() {
    in_project(async |lab| {
        lab.apply(&spec(1, 0)).await;
        let cluster = lab.rig.cluster("lab").await;
        for list in ["/servers", "/load_balancers", "/primary_ips", "/volumes", "/networks"] {
            lab.cloud(|cloud| cloud.fail_request("GET", list, 1000, "server_error"));
            let error = lab.rig.journal.observe(&cluster).await.map(drop).expect_err(list);
            assert_eq!(error.code, ErrorCode::Unavailable);
            mentions(&error, "51c0");
            lab.cloud(Simulator::clear_faults);
        }
    });
}
