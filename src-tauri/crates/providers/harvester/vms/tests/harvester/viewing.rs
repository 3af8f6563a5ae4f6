//! The cloud view and the survey.

use keelyard_clouds::harvester::User;
use keelyard_matrix::harvester::namesake;
use keelyard_model::ErrorCode;

use crate::support::*;

#[test]
fn a_view_and_a_survey_tell_clusters_of_one_name_apart_and_show_no_price() {
    in_namespace(async |lab| {
        lab.apply(&spec(1, 1)).await;
        let (view, id, here) = (lab.view().await, lab.id().await, lab.namespace());
        let kinds = [
            "VM",
            "VM",
            "cloud-init Secret",
            "cloud-init Secret",
            "disk",
            "disk",
            "load balancer",
            "scoped credential",
        ];
        assert_eq!(sorted(view.resources.iter().map(|row| row.kind.as_str())), kinds);
        assert!(view.resources.iter().all(|row| !row.billed && row.monthly.is_none() && row.follows_spec));
        assert_eq!(view.api_address, Some(text(&lab.the(BALANCER)["status"]["address"])));
        let machines = view.groups.iter().flat_map(|group| &group.instances);
        assert_eq!(
            Vec::from_iter(machines.map(|it| (&*it.name, &*it.state, it.needs_update))),
            [("lab-servers-1", "running", Some(false)), ("lab-workers-1", "running", Some(false))]
        );

        let account = lab.world.account_of(User::Admin);
        let survey = lab.rig.ask(async |it| it.cloud().unwrap().survey(&account).await).await.unwrap();
        let found_in = |namespace: &str| {
            let found = survey.clusters.iter().filter(|it| it.location.as_deref() == Some(namespace));
            sorted(found.map(|it| {
                (&*it.name, &*it.tool, it.machines, it.made_as.as_ref().is_some_and(|it| it.as_str() == id))
            }))
        };
        assert_eq!(found_in(here), [("lab", "Keelyard", 2, true), ("lab", "Rancher", 1, false)]);
        assert_eq!(found_in(&namesake().0), [("lab", "Keelyard", 1, false)]);
        let unclaimed = survey.unclaimed.iter().filter(|row| row.detail.ends_with(&format!(" {here}")));
        assert_eq!(Vec::from_iter(unclaimed.map(|row| &*row.name)), ["lab-servers-1-disk-0"]);

        let view_of = async |found: String| {
            lab.rig.ask(async |provider| provider.cloud().unwrap().view_found(&account, &found).await).await
        };
        let ranchers = view_of(format!("guest/{here}/lab")).await.unwrap();
        assert_eq!(
            Vec::from_iter(ranchers.resources.iter().map(|row| &*row.name)),
            ["lab-pool1-1", "lab-default-web", "lab-pool1-1-disk-0"]
        );
        assert!(!ranchers.deletes_instances);
        assert_eq!(view_of(format!("guest/{here}/none")).await.unwrap_err().code, ErrorCode::NotFound);
    });
}
