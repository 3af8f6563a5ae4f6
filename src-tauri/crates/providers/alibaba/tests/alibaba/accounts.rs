//! Keys, tokens, roles and clocks, and that no secret gets out.

use jiff::SignedDuration;
use keelyard_clouds::alibaba::{Credentials, EXTERNAL_ID, OTHER_REGION, ROLE_ARN};

use crate::support::*;

async fn check(lab: &Lab, account: &AccountFields) -> Result<()> {
    lab.rig.ask(async |provider| provider.check_account(account).await).await
}

#[test]
fn each_wrong_part_of_an_account_is_named_and_none_is_quoted() {
    in_account(async |lab| {
        let (key, temporary) =
            lab.cloud(|cloud| (cloud.credentials(), cloud.issue_token(Duration::from_secs(900))));
        check(&lab, &account_with(&key, &[])).await.unwrap();
        check(&lab, &account_with(&temporary, &[])).await.unwrap();
        let token = temporary.token.clone().unwrap();
        for (key, field, value, code) in [
            (&key, "accessKeyId", "LTAInobodys", ErrorCode::Unauthorized),
            (&temporary, "accessKeySecret", "mistyped-secret", ErrorCode::Unauthorized),
            (&temporary, "securityToken", "mistyped-token", ErrorCode::Unauthorized),
            (&key, "accessKeySecret", "two words", ErrorCode::Invalid),
            (&key, "region", "example.com/", ErrorCode::Invalid),
            (&key, "roleArn", "administrator", ErrorCode::Invalid),
            (&key, "endpoint", "ftp://127.0.0.1", ErrorCode::Invalid),
        ] {
            let error = check(&lab, &account_with(key, &[(field, value)])).await.unwrap_err();
            assert_eq!((error.code, error.field.as_deref()), (code, Some(field)), "{error}");
            assert!(
                [value, &key.secret, &token].iter().all(|secret| !error.to_string().contains(secret)),
                "{error}"
            );
        }
        lab.cloud(Simulator::expire_tokens);
        assert_says(
            &check(&lab, &account_with(&temporary, &[])).await.unwrap_err(),
            ErrorCode::Unauthorized,
            "expired",
        );
    });
}

#[test]
fn a_role_is_assumed_once_and_again_when_its_key_ends() {
    in_account(async |mut lab| {
        let key: Credentials = lab.cloud(Simulator::credentials);
        let wrong = account_with(&key, &[("roleArn", ROLE_ARN), ("externalId", "another")]);
        assert_says(&check(&lab, &wrong).await.unwrap_err(), ErrorCode::Forbidden, "external ID");
        lab.rig.set_account(&account_with(&key, &[("roleArn", ROLE_ARN), ("externalId", EXTERNAL_ID)])).await;
        let assumed = || lab.sent("AssumeRole").len() - 1;
        lab.apply(&spec(1)).await;
        assert_eq!(assumed(), 1);
        lab.cloud(Simulator::expire_tokens);
        lab.rig.observe("lab").await;
        let after_expiry = assumed();
        assert!(after_expiry > 1);
        lab.rig.let_pass(Duration::from_secs(3600)).await;
        lab.rig.observe("lab").await;
        assert_eq!(assumed(), after_expiry + 1);
        let requests = lab.cloud(Simulator::requests);
        assert!(
            requests.iter().all(|request| (request.key_id == key.id) == (request.action == "AssumeRole"))
        );
    });
}

#[test]
fn a_clock_that_is_off_costs_one_request() {
    in_account(async |lab| {
        for hours in [3, -30] {
            lab.cloud(|cloud| cloud.set_clock_offset(SignedDuration::from_hours(hours)));
            let before = lab.cloud(Simulator::request_count);
            check(&lab, &lab.account()).await.unwrap();
            check(&lab, &lab.account()).await.unwrap();
            assert_eq!(lab.cloud(Simulator::request_count) - before, 3);
        }
        lab.cloud(|cloud| cloud.fail_request("*", 2, "InvalidTimeStamp.Expired"));
        assert_says(&check(&lab, &lab.account()).await.unwrap_err(), ErrorCode::Invalid, "clock");
    });
}

#[test]
fn a_revoked_key_is_never_read_as_a_cluster_that_is_gone() {
    in_account(async |lab| {
        lab.apply(&spec(1)).await;
        let (record, before) = (lab.rig.cluster("lab").await, lab.inventory());
        let planned = lab.rig.journal.destroy(record.id(), false).await.unwrap();
        lab.cloud(|cloud| cloud.revoke_key(&cloud.credentials().id));
        let errors = [
            planned.finish().await.unwrap().error.unwrap(),
            lab.rig.journal.observe(&record).await.unwrap_err(),
            lab.plan(&spec(1)).await.unwrap_err(),
            lab.rig
                .call("lab", async |provider, subject| provider.renew_kubeconfig(subject).await)
                .await
                .unwrap_err(),
        ];
        errors.iter().for_each(|error| assert_says(error, ErrorCode::Unauthorized, "access key"));
        assert!(!lab.rig.cluster("lab").await.is_forgotten());
        assert_eq!(lab.inventory(), before);
    });
}

#[test]
fn a_cluster_is_found_after_its_account_is_given_another_region() {
    in_account(async |mut lab| {
        lab.apply(&spec(1)).await;
        let account = account_with(&lab.cloud(Simulator::credentials), &[("region", OTHER_REGION)]);
        lab.rig.set_account(&account).await;
        succeeded(lab.destroy(false).await);
        assert_eq!(lab.inventory(), [""; 0]);
    });
}

#[test]
fn a_renewed_kubeconfig_is_new_and_lasts_an_hour() {
    in_account(async |lab| {
        lab.apply(&spec(1)).await;
        let renew = async || {
            lab.rig.call("lab", async |provider, subject| provider.renew_kubeconfig(subject).await).await
        };
        let (first, second) = (lab.rig.kubeconfig().unwrap(), renew().await.unwrap().unwrap());
        assert!(second.expose().contains("client-key-data") && first.expose() != second.expose());
        let mut asked = lab.cloud(Simulator::requests);
        asked.retain(|request| request.action == "DescribeClusterUserKubeconfig");
        let an_hour = ("TemporaryDurationMinutes".to_owned(), "60".to_owned());
        assert!(asked.len() == 2 && asked.iter().all(|request| request.exchange.query.contains(&an_hour)));
        let path = format!("/clusters/{}", lab.cluster_id());
        lab.cloud(|cloud| cloud.rest("DELETE", &path, Value::Null));
        assert_says(&renew().await.unwrap_err(), ErrorCode::NotFound, "no longer");
    });
}

#[test]
fn no_secret_is_in_a_plan_an_output_an_error_or_a_view() {
    in_account(async |mut lab| {
        let key = lab.cloud(|cloud| cloud.issue_token(Duration::from_secs(86_400)));
        lab.rig.set_account(&account_with(&key, &[])).await;
        lab.cloud(|cloud| cloud.fail_task("CreateCluster", 1, "failed"));
        let failed = lab.try_apply(&spec(1)).await;
        let mut texts = vec![format!("{:?}", failed.error.unwrap())];
        for operation in [lab.apply(&spec(1)).await, lab.apply(&spec(2)).await] {
            let stored = lab.rig.store.operation(&operation.id).await.unwrap();
            texts.push(format!("{operation:?} {:?}", stored.plan));
            texts.extend(stored.steps.values().map(|step| format!("{:?}", step.output)));
        }
        texts.push(format!("{:?} {:?}", lab.rig.observe("lab").await, lab.destroy_plan(true).await));
        let view = lab.view_named("lab").await;
        texts.push(format!("{:?}", view.unwrap()));
        let kubeconfig = lab.rig.kubeconfig().unwrap();
        let client_key = kubeconfig.expose().split("client-key-data").nth(1).unwrap();
        let client_key =
            client_key.split(|c: char| !c.is_ascii_alphanumeric()).find(|part| part.len() > 20).unwrap();
        for secret in [&key.secret, key.token.as_deref().unwrap(), client_key, "PRIVATE KEY"] {
            assert!(texts.iter().all(|text| !text.contains(secret)), "{secret}");
        }
    });
}
