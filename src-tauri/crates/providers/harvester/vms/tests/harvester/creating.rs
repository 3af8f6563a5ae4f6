//! What a create makes, and how one fails.

use keelyard_clouds::harvester::{Delays, Trouble, User};
use keelyard_matrix::World;
use keelyard_model::{ErrorCode, OperationState};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_highly_available_cluster_is_made_marked_and_removed() {
    in_namespace(async |lab| {
        lab.host().set_delays(lab.namespace(), Delays::REALISTIC);
        let spec = with(json!({"sshKeys": ["default/ops"], "storageClass": "fast"}), spec(3, 3));
        let sizes =
            json!({"cores": 4, "memoryGib": 8, "dataDiskGib": 100, "image": "harvester-public/ubuntu-24"});
        let spec = pool_with(1, sizes, spec);
        let plan = lab.plan(&spec).await.unwrap();
        one_mentions(&plan.notes, &["CSI", "any namespace"]);
        lab.apply(&spec).await;
        lab.consists_of(&["servers-1", "servers-2", "servers-3", "workers-1", "workers-2", "workers-3"]);
        let (id, own) = (lab.id().await, lab.own());
        let kinds = [VM, CLAIM, "Secret", BALANCER, "ServiceAccount", "RoleBinding", "ClusterRoleBinding"];
        assert_eq!(kinds.map(|kind| own.iter().filter(|it| it.kind == kind).count()), [6, 9, 7, 1, 1, 1, 1]);
        for thing in &own {
            let mark = thing.labels.get("keelyard/cluster").or(thing.labels.get("keelyard/guest"));
            assert_eq!(mark, Some(&id), "{} {}", thing.kind, thing.name);
        }
        let address = text(&lab.the(BALANCER)["status"]["address"]);
        assert!(lab.rig.kubeconfig().unwrap().expose().contains(&format!("https://{address}:6443")));

        let template = |name: &str| lab.vm(name)["spec"]["template"].take();
        let (server, peer, worker) =
            (template("lab-servers-1"), template("lab-servers-2"), template("lab-workers-1"));
        assert_eq!(worker["spec"]["domain"]["resources"]["limits"], json!({"cpu": "4", "memory": "8Gi"}));
        assert_eq!(worker["spec"]["networks"][0]["multus"]["networkName"], "default/vlan10");
        let rules =
            &server["spec"]["affinity"]["podAntiAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"];
        let term = &rules[0]["podAffinityTerm"];
        let avoids = |other: &Value| {
            let mut wanted = term["labelSelector"]["matchLabels"].as_object().unwrap().iter();
            wanted.all(|(key, value)| other["metadata"]["labels"][key] == *value)
        };
        assert!(term["topologyKey"] == "kubernetes.io/hostname" && avoids(&peer) && !avoids(&worker));
        let disks =
            own.iter().filter(|it| it.kind == CLAIM && it.name.starts_with("lab-workers-1-")).map(|it| {
                let (spec, image) =
                    (&it.json["spec"], &it.json["metadata"]["annotations"]["harvesterhci.io/imageId"]);
                json!([spec["resources"]["requests"]["storage"], spec["storageClassName"], image])
            });
        assert_eq!(
            Value::from_iter(disks),
            json!([["40Gi", "longhorn-ubuntu-24", "harvester-public/ubuntu-24"], ["100Gi", "fast", null]])
        );
        let provider = lab.chart("harvester-cloud-provider").unwrap();
        assert_eq!(provider["global"]["cattle"]["clusterName"], lab.guest_name().await);
        assert_eq!(lab.chart("harvester-csi-driver").unwrap()["hostStorageClass"], "fast");

        // Neither the user data nor what is stored or shown holds a credential, and the guest never gets the account's.
        let (etcd, admin) = (lab.world.machines.state().etcd().clone(), lab.host().token(User::Admin));
        let secrets =
            [admin.into(), lab.world.guest_token().unwrap(), etcd.token.clone(), etcd.agent_token.clone()];
        let sent = lab
            .names(VM)
            .iter()
            .map(|vm| lab.host().user_data(lab.namespace(), vm).unwrap())
            .collect::<Vec<_>>();
        let key = lab.host().get("/apis/harvesterhci.io/v1beta1/namespaces/default/keypairs/ops").unwrap();
        assert!(sent.iter().all(|data| data.contains(&text(&key["spec"]["publicKey"]))));
        let shown = format!("{plan:?} {:?} {:?}", lab.rig.observe("lab").await, lab.view().await);
        let scripts = lab.world.machines.state().scripts.concat();
        assert!(secrets.iter().all(|it| !shown.contains(it) && !sent.concat().contains(it)));
        assert!(!scripts.contains(admin) && !lab.world.guest_kubeconfig().unwrap().contains(admin));
        assert!(
            !shown.contains("PRIVATE KEY")
                && own.iter().all(|it| !it.json.to_string().contains("PRIVATE KEY"))
        );
        assert!(!lab.rig.call("lab", async |provider, it| provider.pass_on_account(it).await).await.unwrap());
        lab.destroy_all().await;
    });
}

#[test]
fn kube_vip_holds_an_address_that_is_never_taken_for_a_machines_own() {
    in_namespace(async |lab| {
        const ADDRESS: &str = "198.19.0.10";
        let at = |address: &str, workers| {
            with(json!({"apiAccess": "kube-vip", "virtualIp": address}), spec(1, workers))
        };
        lab.apply(&at(ADDRESS, 0)).await;
        lab.host().add_address(lab.namespace(), "lab-servers-1", ADDRESS.parse().unwrap());
        lab.apply(&at(ADDRESS, 1)).await;
        lab.consists_of(&["servers-1", "workers-1"]);
        assert_eq!(lab.names(BALANCER), [""; 0]);
        assert!(lab.rig.kubeconfig().unwrap().expose().contains(&format!("https://{ADDRESS}:6443")));
        let server = lab.view().await.groups.remove(0).instances.remove(0);
        assert!(server.private_address.is_some_and(|address| address != ADDRESS));
        assert!(!lab.host().user_data(lab.namespace(), "lab-workers-1").unwrap().contains("kube-vip"));

        assert_eq!(lab.refusal(&at("198.19.0.11", 1)).await.field.as_deref(), Some("settings.virtualIp"));
        let mut second = at(ADDRESS, 0);
        second.name = "second".into();
        mentions(&lab.refusal(&second).await, &format!("lab-servers-1 has {ADDRESS}"));
        lab.destroy_all().await;
    });
}

#[test]
fn a_vm_that_cannot_run_says_why_and_leaves_nothing() {
    in_namespace(async |lab| {
        let spec = with(json!({"ipam": "dhcp"}), spec(1, 0));
        lab.host().fail_nth_vm(lab.namespace(), 1, Trouble::Unschedulable);
        lab.host().fail_nth_vm(lab.namespace(), 2, Trouble::OverQuota);
        let operation = lab.try_apply(&spec).await;
        assert_eq!(failed(&operation).code, ErrorCode::Quota);
        mentions(failed(&operation), "Insufficient memory");
        mentions(failed(&lab.retry(&operation).await), "quota for limits.memory");
        assert_eq!([lab.names(VM), lab.names(CLAIM)], [[""; 0]; 2]);

        let undone = lab.rig.journal.roll_back(&operation.id).await.unwrap().finish().await.unwrap();
        assert_eq!((undone.state, lab.kinds()), (OperationState::RolledBack, vec![]));
    });
}

#[test]
fn a_vm_of_the_same_name_that_comes_after_the_plan_is_left_alone() {
    in_namespace(async |lab| {
        let run = lab.rig.journal.apply(&lab.world.place(&spec(1, 0)), lab.rig.account(), true).await;
        lab.host().seed_look_alike(lab.namespace(), "lab-servers-1");
        lab.fence_off();
        let operation = run.unwrap().unwrap().finish().await.unwrap();
        mentions(failed(&operation), "lab-servers-1, which is not this cluster's");

        let undone = lab.rig.journal.roll_back(&operation.id).await.unwrap().finish().await.unwrap();
        assert_eq!((undone.state, lab.kinds()), (OperationState::RolledBack, vec![]));
    });
}
