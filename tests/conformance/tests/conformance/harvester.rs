//! The user data that the real Harvester provider sends, against cloud-init.

use keelyard_clouds::harvester::User;
use keelyard_matrix::harvester::{HarvesterWorld, spec};
use keelyard_matrix::{Rig, World};
use keelyard_testbed::assert_no_secret_in;
use serde_json::json;

use crate::cloud_init::{CloudInit, folder_of};
use crate::tools::assert_faults;

const MACHINES: [&str; 2] = ["lab-servers-1", "lab-workers-1"];

#[test]
fn user_data_with_kube_vip_and_a_key_passes_cloud_init() {
    let Some(cloud_init) = CloudInit::fetch() else { return };
    let (sent, admin) = Rig::run_in(HarvesterWorld::new, async |rig: Rig, world: HarvesterWorld| {
        let mut wanted = world.place(&spec(1, 1));
        wanted.settings.insert("apiAccess".into(), json!("kube-vip"));
        wanted.settings.insert("virtualIp".into(), json!("198.19.0.10"));
        wanted.settings.insert("sshKeys".into(), json!(["default/ops"]));
        let operation = rig.apply(&wanted).await.expect("a plan").expect("something to do");
        assert!(operation.error.is_none(), "{:?}", operation.error);
        let user_data = |name| world.host.user_data(world.namespace(), name).expect("user data");
        (rig.now(|| MACHINES.map(user_data)), world.host.token(User::Admin))
    });
    assert_eq!(sent.each_ref().map(|text| text.contains("kube-vip.yaml")), [true, false]);
    let folder = folder_of(MACHINES.into_iter().zip(sent.iter().map(String::as_str)));
    assert_faults(&cloud_init.faults(folder.path()), &[]);
    assert_no_secret_in(folder.path(), &[admin]);
}
