//! Taking, moving and restoring snapshots.

use keelyard_model::Result;
use serde_json::{Value, json};

use crate::support::{Lab, at_version, mentions, on_own_machines, spec, succeeded};

const OBJECT: &str = "namespaces/shop/configmaps/prices";

async fn snapshot_with(lab: &Lab, object: &str) -> String {
    lab.world.put(OBJECT, json!(object));
    succeeded(lab.act("snapshot").await);
    lab.rig.observe("lab").await.snapshots.unwrap().remove(0).name
}

async fn download(lab: &Lab, name: &str) -> Result<Vec<u8>> {
    lab.rig.call("lab", async |k3s, subject| k3s.download_snapshot(subject, name).await).await
}

async fn upload(lab: &Lab, download: &[u8]) -> Result<String> {
    lab.rig.call("lab", async |k3s, subject| k3s.upload_snapshot(subject, download.into()).await).await
}

#[test]
fn a_restore_brings_objects_back_and_follows_the_machines_of_today() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1 s2 s3", "w1")).await;
        let snapshot = snapshot_with(&lab, "then").await;
        lab.world.put(OBJECT, json!("now"));
        lab.apply(&spec("s1 s2 s3", "w2")).await;
        succeeded(lab.act(&format!("restore/{snapshot}")).await);
        assert_eq!(lab.get(OBJECT), "then");
        assert_eq!((lab.members(), lab.nodes()), ("s1 s2 s3".into(), "s1 s2 s3 w2".into()));
        assert_eq!(lab.plan(&spec("s1 s2 s3", "w2")).await.unwrap().steps, []);
    });
}

#[test]
fn a_restore_mends_a_lost_quorum_and_absent_servers_rejoin_or_are_replaced() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1 s2 s3", "")).await;
        let snapshot = snapshot_with(&lab, "then").await;
        for name in ["s2", "s3"] {
            lab.world.edit(name, |machine| machine.is_off = true);
        }
        succeeded(lab.act(&format!("restore/{snapshot}")).await);
        assert_eq!(lab.members(), "s1");

        lab.world.edit("s2", |machine| machine.is_off = false);
        assert!(lab.problems().await[0].contains("has not rejoined"));
        lab.apply(&spec("s1 s2 s4", "")).await;
        assert_eq!(
            (lab.members(), lab.nodes(), lab.get(OBJECT)),
            ("s1 s2 s4".into(), "s1 s2 s4".into(), json!("then"))
        );
    });
}

#[test]
fn a_download_is_restored_onto_new_machines_and_their_own_snapshots_stay_good() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "w1")).await;
        let bundle = download(&lab, &snapshot_with(&lab, "old").await).await.unwrap();
        let old_ca = lab.world.state().etcd().ca.clone();
        succeeded(lab.destroy(true).await);

        lab.apply(&spec("s4 s5 s6", "w1")).await;
        assert_eq!(lab.get(OBJECT), Value::Null);
        let own = snapshot_with(&lab, "new").await;
        let uploaded = upload(&lab, &bundle).await.unwrap();
        succeeded(lab.act(&format!("restore/{uploaded}")).await);
        assert_eq!((lab.get(OBJECT), lab.nodes()), (json!("old"), "s4 s5 s6 w1".into()));
        assert!(lab.rig.kubeconfig().unwrap().expose().contains(&old_ca));
        lab.apply(&spec("s4 s5 s6", "w1 w2")).await;

        succeeded(lab.act(&format!("restore/{own}")).await);
        assert_eq!((lab.get(OBJECT), lab.problems().await.len()), (json!("new"), 0));
    });
}

#[test]
fn a_bad_download_or_name_is_refused_before_any_machine_changes() {
    on_own_machines(async |lab| {
        lab.apply(&at_version("v1.35", spec("s1", ""))).await;
        let bundle = download(&lab, &snapshot_with(&lab, "old").await).await.unwrap();
        mentions(&download(&lab, "../../token").await.unwrap_err(), "has a snapshot");
        succeeded(lab.destroy(true).await);

        lab.apply(&spec("s1", "")).await;
        let cases: [(&[u8], _); 5] = [
            (&bundle, "is of k3s v1.35.1+k3s1"),
            (&bundle[..bundle.len() - 1], "cut short"),
            (&bundle[..40], "cut short"),
            (b"keelyard-k3s-snapshot 2\n{}\n", "A newer Keelyard"),
            (b"", "not a k3s snapshot"),
        ];
        for (bundle, words) in cases {
            mentions(&upload(&lab, bundle).await.unwrap_err(), words);
        }
        assert_eq!(lab.world.calls("write_snapshot"), [""; 0]);
    });
}
