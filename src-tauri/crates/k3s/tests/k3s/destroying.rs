//! Destroying a cluster.

use keelyard_matrix::World as _;
use keelyard_operations::Goal;

use crate::support::{Lab, cloud_spec, on_own_machines, spec, succeeded};
use crate::world::{Thing, World};

#[test]
fn only_machines_with_this_clusters_mark_are_cleaned_and_a_silent_one_is_asked_about() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "w1 w2")).await;
        lab.world.edit("w1", |machine| machine.owner = Some(("another".into(), "w1".into())));
        lab.world.edit("w2", |machine| machine.is_off = true);
        assert!(lab.rig.observe("lab").await.resources.iter().all(|resource| !resource.billed));
        succeeded(lab.destroy(true).await);

        let [question] = &lab.rig.questions()[..] else { panic!("{:?}", lab.rig.questions()) };
        assert!(question.text.contains("cannot uninstall k3s from w2") && !question.foreseen);
        assert_eq!(["s1", "w1"].map(|name| lab.world.state().machines[name].owner.is_some()), [false, true]);
    });
}

#[test]
fn local_volumes_stay_unless_they_are_to_be_deleted() {
    on_own_machines(async |lab| {
        for delete_volumes in [false, true] {
            lab.apply(&spec("s1", "")).await;
            lab.add_local_volume("data", "s1");
            let cluster = lab.rig.cluster("lab").await;
            let plan = lab.rig.journal.plan(&cluster, &Goal::Destroy { delete_volumes }).await.unwrap();
            assert_eq!(
                if delete_volumes { plan.removes } else { plan.keeps }.pop().unwrap().name,
                "shop/data"
            );
            succeeded(lab.destroy(delete_volumes).await);
            assert_eq!(lab.world.state().machines["s1"].has_volumes, !delete_volumes);
        }
    });
}

#[test]
fn a_cloud_keeps_its_data_volumes_and_needs_no_machine_to_answer() {
    Lab::run(World::cloud, async |lab| {
        lab.apply(&cloud_spec(1, 1)).await;
        let volume = Thing::of(lab.rig.cluster("lab").await.id(), "volume");
        lab.world.things().push(volume);
        lab.world.state().machines.values_mut().for_each(|machine| machine.is_off = true);
        succeeded(lab.destroy(false).await);
        let left =
            ["network of another cluster", "lab-servers-1 of another cluster", "volume of the cluster"];
        assert_eq!(lab.world.inventory(), left);
        assert_eq!(lab.rig.questions(), []);
    });
}
