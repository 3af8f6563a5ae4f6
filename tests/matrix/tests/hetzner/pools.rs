//! Pools as instance groups: their size, what needs an update, and replacing and deleting machines.

use std::time::Duration;

use keelyard_clouds::hetzner::Simulator;
use keelyard_model::{ClusterSpec, ErrorCode};
use keelyard_operations::Subject;
use serde_json::json;

use crate::support::*;

/// As if the spec had been edited and not applied yet.
async fn needing_update(lab: &Lab, spec: ClusterSpec) -> Vec<String> {
    let view = lab.rig.call("lab", async |provider, subject| {
        provider.cloud().unwrap().view(&Subject { spec, ..subject.clone() }).await
    });
    let instances = view.await.unwrap().groups.into_iter().flat_map(|group| group.instances);
    sorted(instances.filter(|instance| instance.needs_update.unwrap()).map(|instance| instance.name))
}

#[test]
fn only_the_type_the_image_and_the_user_data_make_a_machine_outdated() {
    in_project(async |lab| {
        lab.apply(&spec(1, 2)).await;
        let outdating = [
            typed(1, "cx33", spec(1, 2)),
            pool_with(1, json!({"image": "debian-13"}), spec(1, 2)),
            pool_with(1, json!({"userData": "#!/bin/sh\ntrue\n"}), spec(1, 2)),
        ];
        for edited in outdating {
            assert_eq!(removed(&lab.plan(&edited).await.unwrap()), ["lab-workers-1", "lab-workers-2"]);
            assert_eq!(needing_update(&lab, edited).await, ["lab-workers-1", "lab-workers-2"]);
        }

        lab.cloud(|cloud| cloud.add_image("ubuntu", "28.04"));
        lab.rig.let_pass(Duration::from_secs(86_400)).await;
        let mut harmless = with(json!({"publicPorts": [80]}), spec(1, 2));
        harmless.pools[1].labels.insert("tier".into(), "gpu".into());
        (harmless.pools[1].taints, harmless.pools[1].max) = (vec!["gpu:NoSchedule".into()], Some(5));
        harmless.version = Some("v1.35".into());
        assert_eq!(needing_update(&lab, harmless.clone()).await, [""; 0]);
        lab.apply(&harmless).await;
        assert_eq!(lab.cloud(Simulator::deletions).len(), 0);
    });
}

#[test]
fn a_roll_has_one_extra_machine_at_a_time_in_every_pool() {
    in_project_with(slow(), async |lab| {
        lab.apply(&spec(3, 3)).await;
        let old = lab.servers();
        let own = "#cloud-config\npackages: [htop]\n";
        let wanted = typed(0, "cpx22", typed(1, "cx33", pool_with(1, json!({"userData": own}), spec(3, 3))));
        assert_eq!(removed(&lab.plan(&wanted).await.unwrap()), old);
        let unasked = lab.rig.journal.apply(&wanted, lab.rig.account(), false).await.map(drop).unwrap_err();
        mentions(&unasked, "--allow-delete");

        let machines = lab.world.machines.clone();
        lab.world.before_each_request(move |_, _, _| {
            let running =
                machines.state().machines.values().filter(|it| !it.is_off && it.running.is_some()).count();
            assert!(running >= 6, "only {running} nodes run");
        });
        lab.world.take_peak();
        lab.apply(&wanted).await;
        assert_eq!(lab.world.take_peak(), 7);
        let types =
            lab.all("server").into_iter().map(|it| it["server_type"]["name"].as_str().unwrap().to_owned());
        assert_eq!(sorted(types), ["cpx22", "cpx22", "cpx22", "cx33", "cx33", "cx33"]);
        assert_eq!(lab.ready_nodes(), lab.servers());
        assert_eq!(lab.world.machines.state().etcd().members.len(), 3);
        assert_eq!((lab.all("primary_ip").len(), lab.world.machines.state().etcds.len()), (6, 1));
        let with_own = lab.cloud(Simulator::user_data).into_iter().filter(|(_, text)| text.starts_with(own));
        assert_eq!(with_own.count(), 3);
    });
}

#[test]
fn a_roll_that_runs_out_of_stock_keeps_the_pool_whole_and_can_be_taken_back() {
    in_project(async |lab| {
        lab.apply(&spec(1, 3)).await;
        let mut orders = 0;
        lab.world.before_each_request(move |cloud, method, path| {
            orders += usize::from((method, path) == ("POST", "/servers"));
            cloud.set_stock("cx33", "fsn1", orders < 2);
        });
        let stopped = lab.try_apply(&typed(1, "cx33", spec(1, 3))).await;
        assert_eq!((failed(&stopped).code, stopped.can_roll_back), (ErrorCode::Quota, false));
        assert_eq!((lab.servers().len(), lab.ready_nodes().len()), (4, 4));
        assert_eq!(needing_update(&lab, lab.stored_spec().await).await.len(), 2);
        assert_eq!(lab.plan(&spec(1, 3)).await.unwrap().removes.len(), 1);
        lab.apply(&spec(1, 3)).await;
        assert!(lab.all("server").iter().all(|server| server["server_type"]["name"] == "cx23"));
    });
}

#[test]
fn one_machine_is_replaced_or_deleted_and_then_a_whole_pool() {
    in_project(async |lab| {
        lab.apply(&spec(3, 3)).await;
        succeeded(lab.act("replace/lab-workers-2").await);
        succeeded(lab.act("replace/lab-servers-1").await);
        lab.consists_of(&["servers-2", "servers-3", "servers-4", "workers-1", "workers-3", "workers-4"]);
        assert_eq!((lab.stored_spec().await, lab.world.take_peak()), (spec(3, 3), 7));

        succeeded(lab.act("delete/lab-workers-1").await);
        lab.consists_of(&["servers-2", "servers-3", "servers-4", "workers-3", "workers-4"]);
        assert_eq!(lab.stored_spec().await, spec(3, 2));
        assert_eq!(lab.plan(&spec(3, 2)).await.unwrap().steps, []);

        succeeded(lab.act("delete-pool/workers").await);
        lab.consists_of(&["servers-2", "servers-3", "servers-4"]);
        let left = lab.stored_spec().await;
        assert_eq!(left.pools, spec(3, 0).pools[..1]);
        assert_eq!(lab.plan(&left).await.unwrap().steps, []);
        assert_eq!(lab.all("primary_ip").len(), 3);
        lab.destroy_all().await;
    });
}

#[test]
fn no_action_takes_the_last_control_plane_or_crosses_a_bound() {
    in_project(async |lab| {
        let bounded = |workers| {
            let mut spec = spec(1, workers);
            (spec.pools[1].min, spec.pools[1].max) = (Some(1), Some(2));
            spec
        };
        lab.apply(&bounded(1)).await;
        let group = lab.view().await.groups.remove(1);
        assert_eq!((group.min, group.target, group.max), (Some(1), Some(1), Some(2)));
        for count in [0, 3] {
            assert_eq!(lab.refusal(&bounded(count)).await.field.unwrap(), "pools.1.count");
        }
        mentions(&lab.try_act("delete/lab-workers-1").await.unwrap_err(), "minimum");
        for action in ["delete/lab-servers-1", "delete-pool/servers", "delete/lab-workers-9"] {
            lab.try_act(action).await.expect_err(action);
        }
        assert_eq!(lab.stored_spec().await, bounded(1));
        lab.consists_of(&["servers-1", "workers-1"]);
        lab.apply(&bounded(2)).await;
    });
}

#[test]
fn a_machine_of_no_known_pool_is_flagged_and_goes_only_on_request() {
    in_project(async |lab| {
        lab.apply(&spec(1, 1)).await;
        let id = lab.id().await;
        lab.add_server("by-hand", json!({"keelyard/cluster": id}));
        lab.add_server("lab-workers-2", json!({"keelyard/cluster": id, "keelyard/pool": "workers"}));
        let strays = async || {
            let groups = lab.view().await.groups.into_iter().filter(|group| group.is_stray);
            sorted(groups.flat_map(|group| group.instances).map(|instance| instance.name))
        };
        assert_eq!(strays().await, ["by-hand", "lab-workers-2"]);
        assert_eq!(lab.plan(&spec(1, 1)).await.unwrap().steps, []);
        let before = [lab.server("by-hand"), lab.server("lab-workers-2")];
        lab.apply(&typed(1, "cx33", spec(1, 2))).await;
        assert_eq!([lab.server("by-hand"), lab.server("lab-workers-2")], before);

        let spec_before = lab.stored_spec().await;
        succeeded(lab.act("delete/by-hand").await);
        assert_eq!((strays().await, lab.stored_spec().await), (vec!["lab-workers-2".into()], spec_before));
        assert!(removed(&lab.destroy_plan(false).await.unwrap()).contains(&"lab-workers-2"));
        lab.destroy_all().await;
    });
}

#[test]
fn a_type_that_cannot_be_ordered_stops_only_what_would_order_it() {
    in_project(async |lab| {
        for machine_type in ["cx53", "cx22", "cpx11", "cx99"] {
            let refusal = lab.refusal(&typed(1, machine_type, spec(1, 1))).await;
            assert_eq!(refusal.field.as_deref(), Some("pools.1.machineType"), "{refusal}");
            mentions(&refusal, machine_type);
        }
        lab.apply(&typed(1, "cx33", spec(1, 3))).await;
        lab.cloud(|cloud| cloud.set_stock("cx33", "fsn1", false));
        lab.rig.let_pass(Duration::from_secs(3600)).await;
        assert_eq!(lab.refusal(&typed(1, "cx33", spec(1, 4))).await.field.unwrap(), "pools.1.machineType");
        mentions(&lab.try_act("replace/lab-workers-1").await.unwrap_err(), "cx33");
        lab.apply(&with(json!({"publicPorts": [80]}), typed(1, "cx33", spec(3, 2)))).await;
        succeeded(lab.act("delete/lab-workers-1").await);
        lab.consists_of(&["servers-1", "servers-2", "servers-3", "workers-2"]);

        for list in ["/server_types", "/images", "/pricing"] {
            lab.cloud(|cloud| cloud.fail_request("GET", list, 1000, "server_error"));
        }
        lab.rig.let_pass(Duration::from_secs(3600)).await;
        lab.destroy_all().await;
    });
}
