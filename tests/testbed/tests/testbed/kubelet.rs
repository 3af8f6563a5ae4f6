use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use keelyard_testbed::{Kubelet, eventually};

use crate::cleanup::{REPORT_TO, is_alive, start_victim};

/// What a kubelet, containerd and runc change when nothing holds them back.
fn traces() -> String {
    let script = "cd /proc/sys
        cat vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_max*
        ls -d /var/lib/kubelet /var/lib/containerd /var/log/pods /run/containerd /run/node /usr/libexec/kubernetes";
    String::from_utf8(Command::new("sh").args(["-c", script]).output().unwrap().stdout).unwrap()
}

fn descendants(id: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    let children = lists.split_whitespace().map(|child| child.parse().unwrap());
    children.flat_map(|child| [vec![child], descendants(child)].concat()).collect()
}

#[test]
fn a_pod_runs_apart_from_this_computer_and_ends_with_a_killed_test() {
    if let Some(report) = env::var_os(REPORT_TO) {
        let kubelet = Kubelet::start();
        if let Some(kubelet) = &kubelet {
            let spec = Kubelet::pod_spec(&[("main", "echo I am $POD; exec tail -f /dev/null")]);
            kubelet.run_deployment("guard", "idle", 1, spec);
            let pod = kubelet.ready_pods("guard", "idle", 1).remove(0);
            let log = || kubelet.plane().kubectl(&["logs", "-n", "guard", &pod]);
            eventually("the pod's log", || (log() == format!("I am {pod}\n")).then_some(()));
            assert_eq!(
                kubelet.plane().kubectl(&["exec", "-n", "guard", &pod, "--", "expr", "6", "*", "7"]),
                "42\n"
            );
        }
        fs::write(report, serde_json::to_vec(&kubelet.as_ref().map(Kubelet::id)).unwrap()).unwrap();
        std::io::stdin().read_line(&mut String::new()).unwrap();
        return;
    }
    let before = traces();
    let (mut victim, report) = start_victim("a_pod_runs_apart_from_this_computer");
    let Some(node) = serde_json::from_value(report).unwrap() else { return drop(victim.wait()) };

    let processes = descendants(node);
    let read = |id: &str, file| fs::read_to_string(format!("/proc/{id}/{file}")).unwrap_or_default();
    let namespace = |id: &str, kind| -> PathBuf { fs::read_link(format!("/proc/{id}/ns/{kind}")).unwrap() };
    for name in ["kubelet", "containerd", "tail"] {
        let mut ids = processes.iter().map(u32::to_string);
        let id = ids.find(|id| read(id, "comm").trim() == name).expect(name);
        for kind in ["mnt", "pid", "net"] {
            assert_ne!(namespace(&id, kind), namespace("self", kind), "{name}");
        }
        assert_eq!(read(&id, "cgroup"), read("self", "cgroup"), "{name} is in a cgroup that would stay");
    }
    victim.kill().unwrap();
    victim.wait().unwrap();
    eventually("the node to be gone", || (!processes.iter().copied().any(is_alive)).then_some(()));
    assert_eq!(traces(), before);
}
