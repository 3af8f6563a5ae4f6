//! Quota, capacity, and servers that fail.

use std::time::Duration;

use keelyard_clouds::stackit::{Quotas, Simulator, UBUNTU_IMAGE};
use keelyard_model::{ErrorCode, OperationState};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn quota_is_checked_before_anything_is_made_and_a_roll_needs_room_for_one() {
    in_project(async |lab| {
        // The look-alikes take 2 vCPUs, 4 public IPs and 2 balancers.
        let limit = |quotas| lab.cloud(|cloud| cloud.set_quotas(quotas));
        limit(Quotas { vcpu: 4, public_ips: 7, load_balancers: 2, ..Quotas::default() });
        let refusal = lab.refusal(&spec(1, 2)).await;
        assert_eq!(refusal.code, ErrorCode::Quota);
        mentions(
            &refusal,
            "(vCPUs: 3 needed, 2 free; public IPs: 4 needed, 3 free; load balancers: 1 needed, 0 free)",
        );

        limit(Quotas { vcpu: 5, public_ips: 8, ..Quotas::default() });
        lab.apply(&spec(1, 2)).await;
        let rolled = typed(1, "c2i.1", spec(1, 2));
        mentions(&lab.refusal(&rolled).await, "(vCPUs: 1 needed, 0 free; public IPs: 1 needed, 0 free)");
        limit(Quotas { vcpu: 6, public_ips: 9, ..Quotas::default() });
        lab.apply(&rolled).await;

        limit(Quotas { vcpu: 1, ..Quotas::default() });
        lab.apply(&typed(1, "c2i.1", spec(1, 1))).await;
        lab.destroy_all().await;
    });
}

#[test]
fn a_server_in_error_is_reported_with_its_message_and_leaves_nothing_billed() {
    in_project_with(slow(), async |lab| {
        lab.apply(&at_public_ip(0)).await;
        let before = lab.kinds();
        let spec = pool_with(1, json!({"deleteBootVolume": false}), at_public_ip(1));
        lab.cloud(|cloud| cloud.set_stock("g2i.1", "eu01-1", false));
        let operation = lab.try_apply(&spec).await;
        let error = failed(&operation);
        assert_eq!((error.code, error.field.as_deref()), (ErrorCode::Quota, Some("pools.1.machineType")));
        mentions(error, "No valid host");
        assert_eq!(lab.kinds(), before);

        lab.cloud(|cloud| cloud.set_stock("g2i.1", "eu01-1", true));
        lab.cloud(|cloud| cloud.fail_request("POST", "~/servers", 1, 403, "Quota exceeded for cores"));
        assert_eq!(failed(&lab.retry(&operation).await).code, ErrorCode::Quota);
        assert_eq!(lab.kinds(), before);

        lab.cloud(|cloud| cloud.fail_creation("server", 1, "Block Device Mapping is Invalid."));
        let again = lab.retry(&operation).await;
        assert_eq!(failed(&again).code, ErrorCode::Conflict);
        mentions(failed(&again), "The server lab-workers-1 failed: Block Device Mapping is Invalid.");
        assert_eq!(lab.kinds(), before);

        succeeded(lab.retry(&operation).await);
        lab.consists_of(&["servers-1", "workers-1"]);
        lab.destroy_all().await;
    });
}

#[test]
fn a_server_is_looked_up_by_label_and_two_matches_stop_the_apply() {
    in_project(async |lab| {
        lab.apply(&at_public_ip(1)).await;
        let requests = lab.cloud(Simulator::requests);
        let is_look = |it: &keelyard_clouds::Exchange| {
            it.path.ends_with("/servers")
                && it.query.iter().any(|(_, value)| value == "keelyard-machine=lab-workers-1")
        };
        let order = requests
            .iter()
            .position(|it| it.path.ends_with("/servers") && it.body["name"] == "lab-workers-1");
        assert!(requests.iter().position(is_look).unwrap() < order.unwrap());

        let worker = lab.server("lab-workers-1");
        let double = json!({
            "name": "copy", "machineType": "g2i.1", "imageId": UBUNTU_IMAGE, "labels": worker["labels"],
            "networking": {"networkId": lab.the("network")["id"]},
        });
        lab.make("servers", double);
        lab.portal("POST", &format!("~/servers/{}/stop", id(&worker)), Value::Null);
        let operation = lab.try_apply(&at_public_ip(1)).await;
        mentions(failed(&operation), "there must be only one");
        lab.destroy_all().await;
    });
}

#[test]
fn what_an_order_that_never_landed_left_is_named_and_removed() {
    in_project(async |lab| {
        lab.apply(&at_public_ip(0)).await;
        let before = lab.kinds();
        lab.cloud(|cloud| cloud.fail_request("POST", "~/servers", 100, 503, "Service unavailable"));
        let operation = lab.try_apply(&at_public_ip(1)).await;
        assert_eq!(failed(&operation).code, ErrorCode::Unavailable);
        one_mentions(&lab.view().await.drift, &["public IP", "left from a machine that does not exist"]);
        let undone = lab.rig.journal.roll_back(&operation.id).await.unwrap().finish().await.unwrap();
        assert_eq!((undone.state, lab.kinds()), (OperationState::RolledBack, before.clone()));

        failed(&lab.try_apply(&at_public_ip(1)).await);
        assert_ne!(lab.kinds(), before);
        lab.apply(&at_public_ip(0)).await;
        assert_eq!(lab.kinds(), before);
    });
}

#[test]
fn a_retry_orders_on_the_same_nic_and_waits_for_an_order_that_has_landed_unlisted() {
    in_project(async |lab| {
        lab.apply(&at_public_ip(0)).await;
        let earlier = lab.world.writes().len();
        lab.cloud(|cloud| cloud.fail_request("POST", "~/servers", 100, 504, "Gateway timeout"));
        let operation = lab.try_apply(&at_public_ip(1)).await;
        let (orders, others): (Vec<_>, Vec<_>) =
            lab.world.writes().into_iter().skip(earlier).partition(|it| it.path.ends_with("/servers"));
        assert_eq!((orders.len(), others.len()), (3, 2), "one NIC and one address serve all attempts");
        assert!(orders.iter().all(|order| order.body["networking"] == orders[0].body["networking"]));

        let lag = Duration::from_secs(3600);
        lab.cloud(|cloud| {
            cloud.clear_faults();
            let late = http::Request::post(orders[0].path.as_str())
                .header("authorization", format!("Bearer {}", cloud.identity().issue_token()))
                .header("content-type", "application/json")
                .body(orders[0].body.to_string().into_bytes());
            assert_eq!(cloud.handle_lagging(late.unwrap(), lag).status(), 201);
        });
        let writes = lab.world.writes().len();
        mentions(failed(&lab.retry(&operation).await), "is not listed as lab-workers-1");
        assert_eq!(lab.world.writes().len(), writes);

        lab.rig.let_pass(lag).await;
        succeeded(lab.retry(&operation).await);
        lab.consists_of(&["servers-1", "workers-1"]);
        lab.destroy_all().await;
    });
}
