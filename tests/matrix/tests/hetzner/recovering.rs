//! Machines that boot badly or go missing in the middle of an operation.

use keelyard_model::ErrorCode;
use serde_json::Value;

use crate::support::*;

#[test]
fn a_machine_without_its_private_interface_is_rebooted_once_and_never_joins_without_it() {
    for (boots_needed, nodes) in [(1, 2), (100, 1)] {
        in_project(async |lab| {
            lab.apply(&spec(1, 0)).await;
            let machines = lab.world.machines.clone();
            lab.world.before_each_request(move |_, _, _| {
                for machine in
                    machines.state().machines.values_mut().filter(|machine| machine.owner.is_none())
                {
                    machine.private_interface_after_boots = boots_needed;
                }
            });
            let ended = lab.try_apply(&spec(1, 1)).await;
            assert_eq!(lab.world.machines.calls("restart_machine"), ["lab-workers-1"]);
            assert_eq!(lab.ready_nodes().len(), nodes);
            if nodes == 1 { mentions(failed(&ended), "private network") } else { drop(succeeded(ended)) }
        });
    }
}

#[test]
fn errors_of_cloud_init_are_shown_and_replace_nothing() {
    in_project(async |lab| {
        lab.apply(&spec(1, 0)).await;
        let key = lab.the("server")["id"].to_string();
        lab.world.machines.edit(&key, |machine| machine.quirks.push("boot_errors=true".into()));
        assert!(lab.rig.observe("lab").await.machines[0].problem.as_ref().unwrap().contains("cloud-init"));
        assert_eq!(lab.plan(&spec(1, 0)).await.unwrap().steps, []);
    });
}

#[test]
fn a_roll_whose_new_machine_is_deleted_meanwhile_is_planned_afresh() {
    in_project(async |lab| {
        lab.apply(&spec(1, 2)).await;
        let wanted = typed(1, "cx33", spec(1, 2));
        let machines = lab.world.machines.clone();
        lab.world.before_each_request(move |_, _, _| {
            for machine in machines.state().machines.values_mut().filter(|machine| machine.owner.is_none()) {
                machine.fails_at = Some("v1.34.3+k3s1");
            }
        });
        let first = lab.try_apply(&wanted).await;
        mentions(failed(&first), "lab-workers-3");
        lab.world.before_each_request(|_, _, _| ());
        lab.delete_in_console("server", &lab.server("lab-workers-3"));

        assert_eq!(failed(&lab.try_apply(&wanted).await).code, ErrorCode::NotFound);
        lab.apply(&wanted).await;
        let types = lab.all("server").into_iter().map(|server| server["server_type"]["name"].clone());
        assert_eq!(types.collect::<Value>(), serde_json::json!(["cx23", "cx33", "cx33"]));
        assert_eq!(lab.ready_nodes(), lab.servers());
    });
}
