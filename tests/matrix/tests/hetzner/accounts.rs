//! Tokens: trying them, replacing them, and keeping them out of sight.

use keelyard_clouds::hetzner::{Access, Aftermath, Simulator};
use keelyard_matrix::hetzner::HetznerWorld;
use keelyard_model::{ErrorCode, Result, Secret};
use keelyard_operations::AccountFields;
use serde_json::json;

use crate::support::*;

async fn check(lab: &Lab, account: &AccountFields) -> Result<()> {
    lab.rig.ask(async |provider| provider.check_account(account).await).await
}

async fn pass_on(lab: &Lab) -> bool {
    lab.rig.call("lab", async |provider, subject| provider.pass_on_account(subject).await).await.unwrap()
}

#[test]
fn a_token_is_tried_without_a_trace_and_is_not_sent_in_the_clear() {
    in_project(async |lab| {
        check(&lab, &lab.account()).await.unwrap();
        check(&lab, &HetznerWorld::account_with(&format!(" {}\n", lab.cloud(Simulator::token))))
            .await
            .unwrap();
        let wrong = check(&lab, &HetznerWorld::account_with("NotTheToken")).await.unwrap_err();
        assert_eq!(wrong.code, ErrorCode::Unauthorized);
        assert!(!wrong.to_string().contains("NotTheToken"));
        assert_eq!(lab.own_names(), [""; 0]);

        let sent = lab.requests().len();
        let bad = [
            ("endpoint", "http://cloud.test/v1"),
            ("endpoint", "nonsense"),
            ("token", ""),
            ("token", "a\nb"),
        ];
        for (field, value) in bad {
            let mut account = lab.account();
            account.insert(field.into(), Secret::new(value));
            let fault = check(&lab, &account).await.unwrap_err();
            assert_eq!((fault.code, fault.field.as_deref()), (ErrorCode::Invalid, Some(field)), "{value}");
        }
        assert_eq!(lab.requests().len(), sent);
    });
}

#[test]
fn a_read_only_token_can_look_and_says_why_it_cannot_change() {
    in_project(async |mut lab| {
        lab.apply(&spec(1, 0)).await;
        lab.cloud(|cloud| cloud.add_token("Reader", Access::ReadOnly));
        lab.rig.set_account(&HetznerWorld::account_with("Reader")).await;
        assert_eq!(lab.view().await.groups[0].instances.len(), 1);
        let before = (lab.own_names(), lab.writes().len());
        let stopped = lab.try_apply(&spec(1, 1)).await;
        assert!(matches!(failed(&stopped).code, ErrorCode::Forbidden | ErrorCode::Unauthorized));
        mentions(failed(&stopped), "read");
        assert_eq!((lab.own_names(), lab.writes().len() - 1), before, "it is not tried again");

        let account = lab.account();
        lab.rig.set_account(&account).await;
        succeeded(lab.retry(&stopped).await);
    });
}

#[test]
fn a_token_that_is_revoked_during_a_destroy_leaves_the_cluster_on_record() {
    in_project(async |mut lab| {
        lab.apply(&spec(1, 1)).await;
        lab.cloud(|cloud| cloud.add_token("Successor", Access::ReadWrite));
        lab.world.before_each_request(|cloud, method, path| {
            if method == "DELETE" && path.starts_with("/load_balancers") {
                cloud.revoke_token(&cloud.token());
            }
        });
        let stopped = lab.destroy(true).await;
        assert_eq!(failed(&stopped).code, ErrorCode::Unauthorized);
        let observed = lab.rig.journal.observe(&lab.rig.cluster("lab").await).await;
        assert_eq!(observed.map(drop).unwrap_err().code, ErrorCode::Unauthorized);

        lab.rig.set_account(&HetznerWorld::account_with("Successor")).await;
        succeeded(lab.retry(&stopped).await);
        assert_eq!(lab.own_names(), [""; 0]);
    });
}

#[test]
fn a_new_token_reaches_the_secret_of_a_cluster_that_has_one() {
    in_project(async |mut lab| {
        lab.apply(&spec(1, 0)).await;
        assert!(!pass_on(&lab).await);
        assert_eq!(lab.world.machines.state().etcd().add_ons().count(), 0);

        let wanted = with(json!({"csi": true}), spec(1, 0));
        lab.apply(&wanted).await;
        lab.cloud(|cloud| {
            (cloud.add_token("Successor", Access::ReadWrite), cloud.revoke_token(&cloud.token()))
        });
        lab.rig.set_account(&HetznerWorld::account_with("Successor")).await;
        assert!(pass_on(&lab).await);
        assert_eq!(lab.world.machines.state().etcd().secret("hcloud", "token").unwrap(), "Successor");
        assert_eq!(lab.plan(&wanted).await.unwrap().steps, []);
    });
}

#[test]
fn no_secret_is_in_a_plan_a_step_an_error_a_script_or_the_user_data() {
    in_project(async |lab| {
        let wanted = with_add_ons(spec(1, 1));
        lab.cloud(|cloud| cloud.fail_action("start_server", 1000, Aftermath::Remains));
        let stopped = lab.try_apply(&wanted).await;
        let mut shown = vec![format!("{:?}", failed(&stopped)), format!("{stopped:?}")];
        lab.cloud(Simulator::clear_faults);
        succeeded(lab.retry(&stopped).await);
        let stored = lab.rig.store.operation(&stopped.id).await.unwrap();
        shown.push(format!(
            "{:?} {:?}",
            stored.plan,
            Vec::from_iter(stored.steps.values().map(|it| &it.output))
        ));
        shown.push(format!("{:?} {:?}", lab.rig.observe("lab").await, lab.destroy_plan(true).await.unwrap()));
        shown.push(format!("{:?} {:?}", lab.view().await, lab.survey().await));
        shown.extend(lab.world.machines.state().scripts.clone());
        assert!(shown.iter().all(|text| !text.contains("PRIVATE KEY")));

        let requests = lab.requests();
        assert!(
            requests.iter().all(|request| request.reply["root_password"].is_null()),
            "a password was set"
        );
        shown.extend(requests.iter().map(|request| format!("{:?} {}", request.query, request.body)));
        let etcd = lab.world.machines.state().etcd().clone();
        let token = lab.cloud(Simulator::token);
        let encoded = etcd.objects["/api/v1/namespaces/kube-system/secrets/hcloud"]["data"]["token"].as_str();
        for secret in [&token, encoded.unwrap(), &etcd.token, &etcd.agent_token, &format!("key-{}", etcd.ca)]
        {
            assert_eq!(shown.iter().find(|text| text.contains(secret)), None, "{secret}");
        }
        for (_, user_data) in lab.cloud(Simulator::user_data) {
            assert_eq!(
                user_data.matches("BEGIN OPENSSH PRIVATE KEY").count(),
                1,
                "only the one-time host key"
            );
        }
    });
}
