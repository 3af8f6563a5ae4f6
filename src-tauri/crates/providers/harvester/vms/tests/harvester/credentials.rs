//! The account's rights, and the scoped credential that the guest gets in its place.

use keelyard_clouds::harvester::User;
use keelyard_model::{ErrorCode, Timestamp};
use keelyard_operations::{GUEST_NOTE, GuestNote, ROTATE_CREDENTIAL};
use keelyard_testbed::eventually;
use serde_json::{Value, json};

use crate::support::*;

fn tokens(lab: &Lab) -> Vec<String> {
    lab.names("Secret").into_iter().filter(|name| name.starts_with("prov-lab-token-")).collect()
}

async fn note(lab: &Lab) -> GuestNote {
    let note = lab.rig.call("lab", async |_, it| it.vault.secret(GUEST_NOTE).await).await;
    serde_json::from_str(note.unwrap().unwrap().expose()).unwrap()
}

fn cloud_provider_with(secret: &str) -> Value {
    json!({"spec": {"template": {"spec": {"volumes": [{"secret": {"secretName": secret}}]}}}})
}

#[test]
fn a_user_without_cluster_wide_rights_is_told_first_and_succeeds_without_csi() {
    in_namespace(async |mut lab| {
        lab.sign_in_as(User::Viewer).await;
        let refusal = lab.refusal(&spec(1, 0)).await;
        assert_eq!((refusal.code, refusal.field.as_deref()), (ErrorCode::Forbidden, Some("account")));
        mentions(&refusal, "create, patch, delete virtualmachines");

        lab.sign_in_as(User::Owner).await;
        let refusal = lab.refusal(&spec(1, 0)).await;
        assert_eq!((refusal.code, refusal.field.as_deref()), (ErrorCode::Forbidden, Some("settings.csi")));
        mentions(&refusal, "clusterrolebindings");
        assert_eq!(lab.kinds(), [""; 0]);

        lab.apply(&with(json!({"csi": false}), spec(1, 0))).await;
        assert_eq!((lab.names("ClusterRoleBinding"), lab.chart("harvester-csi-driver")), (vec![], None));
        succeeded(lab.act(ROTATE_CREDENTIAL).await);
        lab.destroy_all().await;
    });
}

#[test]
fn a_rotation_ends_the_old_token_only_once_the_guest_runs_with_the_new_one() {
    in_namespace(async |lab| {
        lab.apply(&spec(1, 0)).await;
        let (old, vm) = (lab.world.guest_token().unwrap(), lab.vm_path("lab-servers-1"));
        assert!(lab.world.guest_kubeconfig().unwrap().contains(lab.namespace()));
        assert_eq!(note(&lab).await.grant.expires_at, None);

        let deployment = "/apis/apps/v1/namespaces/kube-system/deployments/harvester-cloud-provider";
        lab.put(deployment, cloud_provider_with("harvester-credential-1"));
        let operation = lab.act(ROTATE_CREDENTIAL).await;
        mentions(failed(&operation), "restarted with the Secret harvester-credential-2");
        assert_eq!(tokens(&lab), ["prov-lab-token-1", "prov-lab-token-2"]);

        lab.put(deployment, cloud_provider_with("harvester-credential-2"));
        succeeded(lab.retry(&operation).await);
        assert_eq!(tokens(&lab), ["prov-lab-token-2"]);
        assert_eq!(lab.plan(&spec(1, 0)).await.unwrap().steps, []);
        let new = lab.world.guest_token().unwrap();
        assert_eq!(lab.status_for(&new, &vm), 200);
        assert_eq!(lab.status_for(&new, &format!("/api/v1/namespaces/{}/secrets", lab.namespace())), 403);
        eventually("the old token is refused", || (lab.status_for(&old, &vm) == 401).then_some(()));
        lab.destroy_all().await;
    });
}

#[test]
fn an_apply_mends_a_credential_and_follows_its_settings() {
    in_namespace(async |lab| {
        lab.apply(&spec(1, 0)).await;
        let before = lab.kinds();
        lab.host().delete(&format!("/api/v1/namespaces/{}/serviceaccounts/prov-lab", lab.namespace()));
        one_mentions(&lab.view().await.drift, &["scoped credential", "lacks"]);
        lab.apply(&spec(1, 0)).await;
        assert_eq!(lab.kinds(), before);
        assert_eq!(lab.status_for(&lab.world.guest_token().unwrap(), &lab.vm_path("lab-servers-1")), 200);

        let narrowed = with(json!({"csi": false, "credentialDays": 30}), spec(1, 0));
        one_mentions(&lab.plan(&narrowed).await.unwrap().notes, &["storage driver is removed"]);
        lab.apply(&narrowed).await;
        assert_eq!((lab.names("ClusterRoleBinding"), lab.chart("harvester-csi-driver")), (vec![], None));
        assert_eq!(tokens(&lab).len(), 1);
        assert_eq!(lab.status_for(&lab.world.guest_token().unwrap(), &lab.vm_path("lab-servers-1")), 200);
        let hours = note(&lab).await.grant.expires_at.unwrap().duration_since(Timestamp::now()).as_hours();
        assert!((719..=720).contains(&hours), "{hours} hours");
        lab.destroy_all().await;
    });
}

#[test]
fn a_rotation_from_a_restored_vault_ends_the_token_that_it_does_not_know() {
    const ENTRY: &str = "harvester/credential";
    in_namespace(async |lab| {
        lab.apply(&spec(1, 0)).await;
        let backup = lab.rig.call("lab", async |_, it| it.vault.secret(ENTRY).await).await.unwrap().unwrap();
        succeeded(lab.act(ROTATE_CREDENTIAL).await);
        lab.rig.call("lab", async |_, it| it.vault.store_secret(ENTRY, backup).await).await.unwrap();
        succeeded(lab.act(ROTATE_CREDENTIAL).await);
        assert_eq!(tokens(&lab), ["prov-lab-token-3"]);
        lab.destroy_all().await;
    });
}
