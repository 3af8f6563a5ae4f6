//! Which processes a stop or a destroy may touch.

use std::env;
use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};

use keelyard_model::ClusterId;
use keelyard_operations::Goal;
use keelyard_providers::local::Sources;
use keelyard_testbed::tools;

use crate::cluster::{Cluster, DESTROY, action, from_tools, ids};

/// A shell that goes by `name`, has `argument`, and waits until its input is closed.
fn pose_as(name: &str, argument: &str, setup: &str) -> Child {
    let mut child = Command::new("sh")
        .arg0(name)
        .args(["-c", &format!("{setup}; echo; read -r _; exit 0"), argument])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    child
}

#[test]
fn only_the_clusters_own_processes_are_signalled() {
    // No programs and no folder: stopping and destroying need neither.
    let cluster = Cluster::new(Sources::default());
    let (id, other) = (&cluster.subject.id, ClusterId::random());
    let strangers = [
        ("etcd", format!("--name=keelyard-{other}")),
        ("kube-apiserver", format!("--etcd-prefix=/keelyard-{other}")),
        ("etcd", format!("--name=keelyard-{id}-copy")),
        ("etcd", format!("--data-dir=/backups/{id}")),
        ("etcdctl", format!("--name=keelyard-{id}")),
        ("grep", format!("--name=keelyard-{id}")),
    ];
    let strangers = strangers.map(|(name, argument)| pose_as(name, &argument, ":"));
    cluster.assert_gone();

    for goal in [action("stop"), DESTROY] {
        let own = [(); 2].map(|()| pose_as("/any/where/etcd", &format!("--name=keelyard-{id}"), ":"));
        assert_eq!(cluster.observe().resources.len(), 2);
        cluster.reach(&goal).unwrap();
        assert_eq!(own.map(|mut child| child.wait().unwrap().signal()), [Some(15); 2]);
    }
    assert_eq!(strangers.map(|mut child| child.wait().unwrap().code()), [Some(0); 6]);
}

#[test]
fn a_process_that_ignores_the_request_is_killed() {
    let cluster = Cluster::new(Sources::default());
    let mut stubborn = pose_as("etcd", &format!("--name=keelyard-{}", cluster.subject.id), "trap '' TERM");
    cluster.reach(&DESTROY).unwrap();
    assert_eq!(stubborn.wait().unwrap().signal(), Some(9));
}

#[test]
fn a_program_outlives_the_process_that_started_it_and_is_found_by_the_next() {
    /// Set when this binary runs itself as the earlier process.
    const FOLDER: &str = "PROVIDERS_TEST_FOLDER";
    let mut cluster = Cluster::new(from_tools(&tools()));
    if let Ok(folder) = env::var(FOLDER) {
        cluster.subject.id = folder.rsplit('/').next().unwrap().to_owned().try_into().unwrap();
        cluster.subject.folder = folder.into();
        cluster.plan(&Goal::Apply).unwrap().steps[..2].iter().for_each(|step| _ = cluster.run(step).unwrap());
        // Without dropping the cluster, which would end its programs.
        std::process::exit(0);
    }
    // This returns only once nothing holds the earlier process's pipes.
    let mut earlier = Command::new(env::current_exe().unwrap());
    earlier.arg("a_program_outlives").env(FOLDER, &cluster.subject.folder);
    assert!(earlier.output().unwrap().status.success());
    assert_eq!(cluster.observe().resources[0].id, cluster.process("etcd").pid.to_string());
    assert_eq!(ids(&cluster.plan(&Goal::Apply).unwrap())[0], "start-kube-apiserver");
    cluster.reach(&DESTROY).unwrap();
    cluster.assert_gone();
}
