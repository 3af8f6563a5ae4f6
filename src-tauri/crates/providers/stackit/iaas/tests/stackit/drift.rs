//! The cloud view, the survey, and what an apply puts back.

use std::net::Ipv4Addr;

use keelyard_matrix::TWIN;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_lock_out_is_mended_through_the_cloud_api_alone() {
    in_project_with(slow(), async |lab| {
        let from = |range: &str| with(json!({"allowedRanges": [range]}), spec(1, 1));
        lab.apply(&from("203.0.113.7")).await;
        lab.world.move_to(Ipv4Addr::new(198, 51, 100, 7));
        mentions(&lab.refusal(&from("203.0.113.7")).await, "settings.allowedRanges");

        let plan = lab.plan(&from("198.51.100.7")).await.unwrap();
        let steps = Vec::from_iter(plan.steps.iter().map(|step| step.id.as_str()));
        assert_eq!(steps, ["mend/security group", "mend/load balancer"]);
        lab.apply(&from("198.51.100.7")).await;
        assert!(
            !format!("{}{}", lab.the("security_group"), lab.the("load_balancer")).contains("203.0.113.7")
        );
        assert!(lab.rig.observe("lab").await.machines.iter().all(|machine| machine.problem.is_none()));
    });
}

#[test]
fn changes_in_the_portal_are_named_and_put_back() {
    in_project(async |lab| {
        lab.apply(&spec(1, 2)).await;
        let (view, before) = (lab.view().await, lab.kinds());
        assert_eq!((view.drift, view.monthly), (vec![], None));
        assert!(view.resources.iter().all(|row| row.monthly.is_none() && row.follows_spec));
        assert_eq!(view.resources.iter().filter(|row| row.billed).count(), 3 + 3 + 4 + 1);
        assert_eq!(
            view.api_address,
            Some(format!("{}:6443", lab.the("load_balancer")["externalAddress"].as_str().unwrap()))
        );

        let (group, first, second) =
            (lab.the("security_group"), lab.server("lab-workers-1"), lab.server("lab-workers-2"));
        let telnet = json!({"direction": "ingress", "protocol": "tcp", "portRange": {"min": 23, "max": 23}});
        lab.make(&format!("security-groups/{}/rules", id(&group)), telnet);
        let nic = format!(
            "~/networks/{}/nics/{}",
            id(&lab.the("network")),
            first["nics"][0]["nicId"].as_str().unwrap()
        );
        lab.portal("PATCH", &nic, json!({"securityGroups": []}));
        lab.portal("POST", &format!("~/servers/{}/deallocate", id(&first)), Value::Null);
        lab.portal("DELETE", &format!("~/servers/{}", id(&second)), Value::Null);
        lab.portal(
            "DELETE",
            &format!("~/load-balancers/{}", lab.the("load_balancer")["name"].as_str().unwrap()),
            Value::Null,
        );
        let drift = lab.view().await.drift;
        let expected = [
            "rules of the security group",
            "lab-workers-1 is not in the security group",
            "lab-workers-1 is deallocated",
            "The pool workers has 1 machine, and should have 2",
            "The load balancer is missing",
            "NIC lab-workers-2 is left",
        ];
        expected.iter().for_each(|words| one_mentions(&drift, &[words]));

        lab.apply(&spec(1, 2)).await;
        lab.consists_of(&["servers-1", "workers-1", "workers-2"]);
        let mended = lab.view().await;
        assert_eq!((mended.drift, mended.api_address, lab.kinds()), (vec![], view.api_address, before));
        assert_eq!(lab.the("security_group")["rules"], group["rules"]);
        lab.destroy_all().await;
    });
}

#[test]
fn a_survey_tells_clusters_from_what_is_billed_but_in_none() {
    in_project(async |lab| {
        lab.apply(&at_public_ip(1)).await;
        let survey = lab.survey().await;
        let clusters = survey
            .clusters
            .iter()
            .map(|it| (it.made_as.as_ref().unwrap().to_string(), it.name.as_str(), it.machines));
        assert_eq!(sorted(clusters), sorted([(lab.id().await, "lab", 2), (TWIN.into(), "lab", 1)]));
        // All of the look-alike that has no cluster's id, and not the twin's unlabelled boot disk.
        let unclaimed = sorted(survey.unclaimed.iter().map(|row| row.kind.as_str()));
        assert_eq!(unclaimed, ["load balancer", "public IP", "public IP", "server", "volume", "volume"]);
        assert!(survey.unclaimed_monthly.is_none() && survey.price_note.contains("no prices"));

        let view = async |found: String| {
            lab.rig
                .ask(async |provider| provider.cloud().unwrap().view_found(&lab.account(), &found).await)
                .await
        };
        let twin = view(format!("keelyard/{TWIN}")).await.unwrap();
        assert_eq!((&*twin.groups[0].instances[0].name, twin.deletes_instances), ("lab-servers-1", false));
        assert_eq!(view("keelyard/none".into()).await.unwrap_err().code, keelyard_model::ErrorCode::NotFound);
    });
}
