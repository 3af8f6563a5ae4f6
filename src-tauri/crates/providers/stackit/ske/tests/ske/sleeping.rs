//! Hibernation.

use keelyard_model::ErrorCode;
use serde_json::Value;

use crate::support::{Lab, in_lab, says, spec, succeeded};

async fn standing(lab: &Lab) -> (bool, Vec<String>) {
    let observed = lab.rig.observe("lab").await;
    (observed.stopped, observed.actions.into_iter().map(|action| action.id).collect())
}

#[test]
fn a_hibernated_cluster_is_stopped_and_can_be_changed_and_woken() {
    in_lab(async |lab| {
        lab.apply_once(&spec(2)).await;
        assert_eq!(standing(&lab).await, (false, vec!["hibernate".into()]));
        succeeded(lab.act("hibernate").await);
        assert_eq!(standing(&lab).await, (true, vec!["wake".into()]));
        assert_eq!(lab.review(&spec(2)).await.unwrap().steps, []);
        let found = lab.survey().await.clusters.remove(0);
        assert_eq!((found.state.as_deref(), found.machines), (Some("hibernated"), 0));

        lab.apply_once(&spec(3)).await;
        assert_eq!(lab.document("lab")["status"]["aggregated"], "STATE_HIBERNATED");

        let before = lab.rig.kubeconfig().unwrap();
        succeeded(lab.act("wake").await);
        assert_eq!(lab.document("lab")["status"]["aggregated"], "STATE_HEALTHY");
        assert_eq!(standing(&lab).await, (false, vec!["hibernate".into()]));
        assert_ne!(lab.rig.kubeconfig().unwrap().expose(), before.expose());
    });
}

#[test]
fn one_that_was_put_to_sleep_elsewhere_is_stopped_at_once_and_not_gone() {
    in_lab(async |lab| {
        lab.apply_once(&spec(2)).await;
        lab.sim(|sim| sim.call("POST", "clusters/lab/hibernate", Value::Null));
        assert_eq!(standing(&lab).await, (true, vec!["wake".into()]));

        lab.sim(|sim| sim.fail_request("POST", "/kubeconfig", 1, 404));
        let error = lab.rig.call("lab", async |ske, it| ske.renew_kubeconfig(it).await).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::Unavailable);
        says(&error.action, "Wake it");
        succeeded(lab.act("wake").await);
        assert_eq!(lab.document("lab")["status"]["aggregated"], "STATE_HEALTHY");
    });
}
