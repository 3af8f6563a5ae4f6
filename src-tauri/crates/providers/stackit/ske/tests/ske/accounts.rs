//! Keys, tokens, and what must never be read as "gone" or written down.

use std::time::Duration;

use keelyard_clouds::ske::Simulator;
use keelyard_matrix::{ENDPOINT, account_from};
use keelyard_model::{ErrorCode, OperationState, Secret};

use crate::support::{in_lab, says, spec, succeeded};
use crate::world::refusal;

#[test]
fn a_wrong_key_says_so_and_is_never_read_as_gone() {
    in_lab(async |mut lab| {
        lab.apply_once(&spec(2)).await;
        let wrong = account_from(
            &lab.sim(|sim| sim.identity().key().with_wrong_private_key().account_json(ENDPOINT)),
        );
        lab.rig.set_account(&wrong).await;
        let errors = [
            lab.rig.ask(async |ske| ske.check_account(&wrong).await).await.unwrap_err(),
            lab.rig.ask(async |ske| ske.cloud().unwrap().survey(&wrong).await).await.unwrap_err(),
            lab.rig.call("lab", async |ske, subject| ske.renew_kubeconfig(subject).await).await.unwrap_err(),
            lab.rig.apply(&spec(3)).await.unwrap_err(),
            lab.view_named("lab").await.unwrap_err(),
            lab.destroy_named("lab", false).await.unwrap_err(),
        ];
        for error in errors {
            assert_eq!(error.code, ErrorCode::Unauthorized);
            says(&error.message, "rejected the service account's key");
        }
    });
}

#[test]
fn a_key_that_is_revoked_during_a_destroy_leaves_the_record() {
    in_lab(async |lab| {
        lab.apply_once(&spec(2)).await;
        let mut has_deleted = false;
        lab.world.intercept(move |sim, request| {
            if has_deleted {
                sim.identity().revoke_key(&sim.identity().key());
            }
            has_deleted = request.method() == "DELETE";
            None
        });
        assert_eq!(lab.destroy(false).await.error.unwrap().code, ErrorCode::Unauthorized);
        assert!(!lab.rig.cluster("lab").await.is_forgotten());
    });
}

#[test]
fn a_project_that_cannot_be_found_or_read_is_not_an_empty_one() {
    in_lab(async |mut lab| {
        lab.apply_once(&spec(2)).await;
        for (status, part) in
            [(404, "/projects/"), (404, "/clusters"), (403, "/clusters"), (503, "/clusters")]
        {
            lab.world.intercept(move |_, it| it.uri().path().contains(part).then(|| refusal(status, "no")));
            says(&lab.destroy_named("lab", false).await.unwrap_err().message, &status.to_string());
        }
        lab.world.intercept(|_, _| None);
        let mut other = lab.account();
        other.insert("projectId".into(), Secret::new("00000000-0000-4000-8000-000000000000"));
        lab.rig.set_account(&other).await;
        assert!(lab.destroy_named("lab", false).await.is_err());
        assert!(lab.rig.ask(async |ske| ske.check_account(&other).await).await.is_err());
    });
}

#[test]
fn the_token_is_renewed_in_the_middle_of_a_long_wait() {
    in_lab(async |lab| {
        lab.sim(|sim| sim.identity().set_token_life(Duration::from_secs(180)));
        let created = lab.apply_once(&spec(2)).await;
        assert!(created.steps.iter().all(|step| step.run.attempts == 1));
        assert!(lab.sim(|sim| sim.identity().tokens_issued()) >= 4);
        assert!(lab.sim(Simulator::requests).iter().all(|exchange| exchange.status != 401));

        let mut requests = 0;
        lab.world.intercept(move |sim, _| {
            requests += 1;
            if requests == 20 {
                sim.identity().expire_tokens();
            }
            None
        });
        succeeded(lab.destroy(false).await);
        assert_eq!(lab.sim(Simulator::requests).iter().filter(|exchange| exchange.status == 401).count(), 1);
    });
}

#[test]
fn no_kubeconfig_or_token_is_in_a_plan_an_output_or_an_error() {
    in_lab(async |lab| {
        let mut operations = vec![lab.apply_once(&spec(2)).await];
        let kubeconfig = lab.rig.kubeconfig().unwrap().expose().to_owned();
        let order =
            lab.sim(Simulator::requests).into_iter().find(|it| it.path.ends_with("/kubeconfig")).unwrap();
        assert_eq!(order.body["expirationSeconds"], "3600");

        let garbled = serde_json::json!({"kubeconfig": [kubeconfig]}).to_string();
        lab.world.intercept(move |_, request| match request.headers().get("authorization") {
            Some(bearer) if request.method() == "PUT" => Some(refusal(400, bearer.to_str().unwrap())),
            _ if request.uri().path().ends_with("/kubeconfig") => {
                Some(http::Response::new(garbled.clone().into()))
            }
            _ => None,
        });
        operations.push(lab.rig.apply(&spec(3)).await.unwrap().unwrap());
        assert_eq!(operations[1].state, OperationState::Failed);
        let unread = lab.rig.call("lab", async |ske, it| ske.renew_kubeconfig(it).await).await.unwrap_err();

        let mut written =
            format!("{unread} {:?} {:?}", lab.rig.observe("lab").await, lab.view_named("lab").await);
        for operation in operations {
            let stored = lab.rig.store.operation(&operation.id).await.unwrap();
            let outputs: Vec<_> = stored.steps.values().map(|step| &step.output).collect();
            written += &format!("{operation:?} {:?} {outputs:?}", stored.plan);
        }
        says(&written, "Bearer [token]");
        let key = kubeconfig.split("client-key-data").nth(1).unwrap()[10..90].to_owned();
        for secret in lab.sim(|sim| sim.identity().secrets()).into_iter().chain([key, "PRIVATE KEY".into()]) {
            assert!(!written.contains(&secret));
        }
    });
}
