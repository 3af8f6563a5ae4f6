//! The uninstall script on a machine that holds things of its owner's.

use keelyard_testbed::{MachineOptions, Network};

const SCRIPTS: &str = concat!(
    include_str!("../../../k3s/scripts/common.sh"),
    include_str!("../../../k3s/scripts/install.sh"),
    include_str!("../../../k3s/scripts/uninstall.sh"),
);

#[test]
fn what_was_there_before_and_mounted_disks_are_spared() {
    let Some(network) = Network::start() else { return };
    let machine = network.add(MachineOptions::named("owned"));
    let run = |steps: &str| machine.stdout(&format!("{SCRIPTS}\nmkdir -p $DATA; cd $DATA\n{steps}"));
    run("mkdir -p storage/pvc-earlier agent/images agent/containerd server/manifests
         mount -t tmpfs disk agent/containerd
         touch storage/pvc-earlier/data agent/images/seed.tar agent/containerd/notes server/manifests/own.yaml
         echo program > /root/k3s
         install_k3s cluster node k3s file:///root/k3s \"$(sha256sum < /root/k3s | cut -d ' ' -f 1)\" false
         mkdir -p storage/pvc-ours storage/pvc-ours-too/share storage/photos server/db/etcd agent/containerd/layers
         mount -t tmpfs share storage/pvc-ours-too/share
         touch storage/pvc-ours/data storage/pvc-ours-too/share/file storage/photos/cat server/token agent/client-kubelet.crt
         touch server/manifests/coredns.yaml");

    let left = run("uninstall_k3s cluster node k3s false; find . -type f | sort; ls agent/containerd");
    let spared = "./agent/containerd/notes ./agent/images/seed.tar ./server/manifests/own.yaml \
                  ./storage/photos/cat ./storage/pvc-earlier/data ./storage/pvc-ours-too/share/file notes";
    assert_eq!(left.split_whitespace().collect::<Vec<_>>().join(" "), spared);
    assert!(!machine.run("test -e /usr/local/bin/k3s || test -e /etc/rancher/k3s").status.success());
    assert_eq!(run("installation; mkdir server/db; installation"), "/var/lib/rancher/k3s/server");
}
