//! The service account's key, and the tokens that it buys.

use std::time::Duration;

use keelyard_clouds::stackit::Simulator;
use keelyard_matrix::{ENDPOINT, account_from};
use keelyard_model::{ErrorCode, Result, Secret};
use keelyard_operations::AccountFields;

use crate::support::{Lab, at_public_ip, in_project, in_project_with, mentions, slow, spec};

async fn check(lab: &Lab, account: &AccountFields) -> Result<()> {
    lab.rig.ask(async |provider| provider.check_account(account).await).await
}

fn edited(mut account: AccountFields, key: &str, value: &str) -> AccountFields {
    account.insert(key.into(), Secret::new(value));
    account
}

#[test]
fn the_private_key_is_embedded_or_separate_and_a_bad_field_is_named() {
    in_project(async |lab| {
        let key = lab.cloud(|cloud| cloud.identity().key());
        let separate = account_from(&key.account_json_with_separate_key(ENDPOINT));
        check(&lab, &lab.account()).await.unwrap();
        check(&lab, &separate).await.unwrap();
        assert_eq!(lab.cloud(|cloud| cloud.identity().tokens_issued()), 2);

        let (pem, json) = (key.private_key(), key.json());
        let cases = [
            (
                "serviceAccountKey",
                pem.as_str(),
                "serviceAccountKey",
                "private key, not the service account's key",
            ),
            ("serviceAccountKey", &json[..json.len() - 40], "serviceAccountKey", "not a whole"),
            ("serviceAccountKey", &key.json_without_private_key(), "privateKey", "Give your private key too"),
            ("privateKey", &pem[..300], "privateKey", "cannot be read"),
            ("privateKey", &key.with_wrong_private_key().private_key(), "serviceAccountKey", "rejected"),
            ("projectId", "shop", "projectId", "not a project id"),
            ("region", "eu01-1", "region", "not a region"),
        ];
        for (key, value, field, words) in cases {
            let error = check(&lab, &edited(lab.account(), key, value)).await.unwrap_err();
            assert_eq!(error.field.as_deref(), Some(field), "{error}");
            mentions(&error, words);
            assert!(!format!("{error:?}").contains(pem.lines().nth(2).unwrap()));
        }
        let elsewhere = edited(lab.account(), "projectId", "11111111-2222-4333-8444-555555555555");
        mentions(&check(&lab, &elsewhere).await.unwrap_err(), "project");
    });
}

#[test]
fn a_token_is_renewed_in_the_middle_of_a_long_wait() {
    let mut setup = slow();
    setup.cloud.delays.create_load_balancer = Duration::from_secs(35 * 60);
    in_project_with(setup, async |lab| {
        lab.cloud(|cloud| cloud.identity().set_token_life(Duration::from_secs(600)));
        lab.apply(&spec(1, 0)).await;
        let requests = lab.cloud(Simulator::requests);
        let made = requests
            .iter()
            .find(|it| it.method == "POST" && it.path.ends_with("/load-balancers"))
            .unwrap()
            .at;
        let wait = made..made + Duration::from_secs(35 * 60);
        let renewals = requests.iter().filter(|it| it.path == "/token" && wait.contains(&it.at)).count();
        assert!((3..=4).contains(&renewals), "{renewals} renewals");
        assert!(requests.iter().all(|request| request.status != 401));

        // Also when a token ends sooner than STACKIT said.
        lab.cloud(|cloud| cloud.identity().expire_tokens());
        lab.destroy_all().await;
    });
}

#[test]
fn a_wrong_key_says_so_and_is_never_read_as_gone() {
    in_project(async |mut lab| {
        lab.apply(&at_public_ip(0)).await;
        let (before, writes) = (lab.kinds(), lab.world.writes().len());
        lab.cloud(|cloud| cloud.identity().revoke_key(&cloud.identity().key()));
        let view = lab.view_named("lab").await;
        let errors = [
            lab.plan(&at_public_ip(0)).await.unwrap_err(),
            lab.destroy_plan(true).await.unwrap_err(),
            view.unwrap_err(),
        ];
        for error in errors {
            assert_eq!(error.code, ErrorCode::Unauthorized);
            mentions(&error, "rejected the service account's key");
        }

        // Nor is a token service that answers 404, or a project that the key cannot see.
        let account = account_from(&lab.cloud(|cloud| cloud.identity().add_key()).account_json(ENDPOINT));
        lab.rig.set_account(&account).await;
        lab.cloud(|cloud| cloud.fail_request("POST", "/token", 100, 404, "Key with kid x was not found"));
        assert_eq!(lab.destroy_plan(true).await.unwrap_err().code, ErrorCode::Unauthorized);
        lab.cloud(Simulator::clear_faults);
        lab.cloud(|cloud| cloud.fail_request("GET", "~/servers", 1, 404, "project not found"));
        mentions(&lab.destroy_plan(true).await.unwrap_err(), "project not found");

        assert_eq!((lab.kinds(), lab.world.writes().len()), (before, writes));
        lab.destroy_all().await;
    });
}
