use std::fs;
use std::net::TcpListener;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_model::ErrorCode;
use keelyard_operations::{Goal, Provider};
use keelyard_testbed::{Port, assert_no_secret_in, eventually, tools};

use crate::cluster::{Cluster, DESTROY, Process, action, from_tools, ids, kill, mode, real_programs};

fn admin_pem(cluster: &Cluster, key: &str) -> String {
    let config = cluster.kubeconfig();
    String::from_utf8(BASE64_STANDARD.decode(config["users"][0]["user"][key].as_str().unwrap()).unwrap())
        .unwrap()
}

fn assert_keys_are_private(cluster: &Cluster) {
    let folder = &cluster.subject.folder;
    assert_eq!([mode(folder), mode(&folder.join("pki"))], [0o700, 0o700]);
    let files: Vec<_> = fs::read_dir(folder.join("pki")).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(!files.is_empty() && files.iter().all(|file| mode(file) == 0o600));
    assert_no_secret_in(folder, &[&admin_pem(cluster, "client-key-data")]);
}

fn assert_etcd_admits_only_the_api_server(cluster: &Cluster) {
    let read = |file: &str| fs::read_to_string(cluster.subject.folder.join("pki").join(file)).unwrap();
    let answers = |url: &str, identity: Option<String>| {
        let trusted = reqwest::Certificate::from_pem(read("etcd-ca.crt").as_bytes()).unwrap();
        let mut client = reqwest::Client::builder().no_proxy().tls_certs_only([trusted]);
        if let Some(pem) = identity {
            client = client.identity(reqwest::Identity::from_pem(pem.as_bytes()).unwrap());
        }
        let request = client.timeout(Duration::from_secs(60)).build().unwrap().get(format!("{url}/version"));
        cluster.runtime.block_on(async { request.send().await.is_ok() })
    };
    let etcd = cluster.process("etcd");
    let admin = admin_pem(cluster, "client-certificate-data") + &admin_pem(cluster, "client-key-data");
    for url in [etcd.value("--listen-client-urls"), etcd.value("--listen-peer-urls")] {
        assert!(answers(url, Some(read("etcd-client.crt") + &read("etcd-client.key"))), "{url}");
        assert!(!answers(url, None), "{url} without a certificate");
        assert!(!answers(url, Some(admin.clone())), "{url} with the admin's certificate");
    }
}

fn open_files(process: &Process) -> Vec<String> {
    let links = fs::read_dir(process.file("fd")).unwrap().flatten();
    links.filter_map(|link| Some(fs::read_link(link.path()).ok()?.display().to_string())).collect()
}

fn assert_detached_and_on_loopback(process: &Process, our_file: &str) {
    let environment = fs::read_to_string(process.file("environ")).unwrap();
    for name in environment.split_terminator('\0').map(|entry| entry.split('=').next().unwrap()) {
        assert!(["PATH", "HOME", "TMPDIR", "TEMP", "ETCD_UNSUPPORTED_ARCH"].contains(&name), "{name}");
    }
    let group = rustix::process::getpgid(rustix::process::Pid::from_raw(process.pid)).unwrap();
    assert_eq!(group.as_raw_nonzero().get(), process.pid);
    assert_eq!(fs::read_link(process.file("fd/0")).unwrap().to_str(), Some("/dev/null"));
    for output in ["fd/1", "fd/2"] {
        assert_eq!(fs::read_link(process.file(output)).unwrap().extension().unwrap(), "log");
    }
    let files = open_files(process);
    assert!(!files.iter().any(|file| file == our_file), "{files:?}");

    let tables =
        ["net/tcp", "net/tcp6"].map(|table| fs::read_to_string(process.file(table)).unwrap_or_default());
    let rows =
        tables.iter().flat_map(|table| table.lines()).map(|row| Vec::from_iter(row.split_whitespace()));
    let listening: Vec<_> =
        rows.filter(|row| row[3] == "0A" && files.contains(&format!("socket:[{}]", row[9]))).collect();
    assert!(
        !listening.is_empty() && listening.iter().all(|row| row[1].starts_with("0100007F:")),
        "{listening:?}"
    );
}

#[test]
fn a_cluster_is_created_stopped_started_mended_and_destroyed() {
    // A file that children inherit unless prevented, like a lock that a calling script holds.
    let held = tempfile::NamedTempFile::new().unwrap();
    let _inheritable = rustix::io::dup(held.as_file()).unwrap();
    let cluster = Cluster::new(from_tools(&tools()));
    cluster.assert_gone();
    let programs = 2 + usize::from(tools().join("kube-controller-manager").exists());

    let plan = cluster.reach(&Goal::Apply).unwrap();
    assert!(plan.notes[0].contains("runs no pods"));
    cluster.kubectl("create configmap kept --from-literal=word=remembered");
    cluster.kubectl("run idle --image=none");
    assert!(cluster.plan(&Goal::Apply).unwrap().steps.is_empty());
    let observed = cluster.observe();
    assert_eq!(observed.facts["Folder"], cluster.subject.folder.to_str().unwrap());
    assert!(observed.facts["Programs"].contains("kube-apiserver") && !observed.stopped);
    assert_eq!((cluster.actions(), cluster.pids().len()), (vec!["stop".into()], programs));
    assert_keys_are_private(&cluster);
    assert_etcd_admits_only_the_api_server(&cluster);
    let first_run = cluster.processes();
    for process in &first_run {
        assert_detached_and_on_loopback(process, held.path().to_str().unwrap());
    }

    cluster.reach(&action("stop")).unwrap();
    assert!(cluster.observe().stopped && cluster.processes().is_empty());
    assert_eq!(cluster.actions(), ["start"]);
    eventually("no zombies", || first_run.iter().all(|process| !process.file("").exists()).then_some(()));

    let config = cluster.kubeconfig();
    let address = config["clusters"][0]["cluster"]["server"].as_str().unwrap().trim_start_matches("https://");
    let squatter = TcpListener::bind(address).unwrap();
    let error = cluster.reach(&action("start")).unwrap_err();
    assert_eq!(error.code, ErrorCode::Conflict);
    assert!(error.message.contains(&format!("port {}", squatter.local_addr().unwrap().port())), "{error}");
    drop(squatter);
    assert_eq!(ids(&cluster.reach(&Goal::Apply).unwrap())[0], "start-kube-apiserver");
    assert_eq!(cluster.kubeconfig(), config);
    assert_eq!(cluster.kubectl("get configmap kept -o=jsonpath={.data.word}"), "remembered");

    kill(cluster.process("etcd").pid);
    eventually("etcd to die", || (cluster.pids().len() < programs).then_some(()));
    assert!(!cluster.observe().stopped);
    assert_eq!(cluster.actions(), ["start", "stop"]);
    cluster.reach(&action("start")).unwrap();
    cluster.kubectl("delete configmap kept");

    let plan = cluster.reach(&DESTROY).unwrap();
    let removed: Vec<_> = plan.removes.iter().map(|gone| (gone.kind.as_str(), gone.holds_data)).collect();
    assert_eq!(removed, [vec![("process", false); programs], vec![("folder", true)]].concat());
    cluster.assert_gone();
    assert!(cluster.plan(&DESTROY).unwrap().steps.is_empty());
}

#[test]
fn steps_that_are_cut_off_again_and_again_make_one_cluster() {
    let programs = real_programs(&["etcd", "kube-apiserver"]);
    let cluster = Cluster::new(from_tools(programs.path()));
    let plan = cluster.plan(&Goal::Apply).unwrap();
    assert_eq!(ids(&plan), ["prepare", "start-etcd", "start-kube-apiserver", "hand-over"]);
    for step in &plan.steps {
        // Until now the cluster is half made, and a new plan would finish it.
        assert!(ids(&cluster.plan(&Goal::Apply).unwrap()).contains(&step.id.as_str()));
        let mut patience = Duration::from_micros(100);
        let outcome = loop {
            let run =
                async { tokio::time::timeout(patience, cluster.provider.run_step(step, &cluster)).await };
            match cluster.runtime.block_on(run) {
                Ok(outcome) => break outcome,
                Err(_) => patience = patience * 3 / 2,
            }
        };
        outcome.unwrap();
    }
    assert_eq!(cluster.pids().len(), 2);
    // With no controller-manager, nothing may wait for one.
    cluster.kubectl("run idle --image=none");
    cluster.undo(&plan);
    cluster.undo(&plan);
    cluster.assert_gone();
}

#[test]
fn a_new_port_or_new_certificates_keep_the_data() {
    let programs = real_programs(&["etcd", "kube-apiserver"]);
    let mut cluster = Cluster::new(from_tools(programs.path()));
    let (first, second) = (Port::reserve(), Port::reserve());
    cluster.set_port(first.number());
    let plan = cluster.plan(&Goal::Apply).unwrap();
    // The computer restarts before the last step.
    plan.steps[..2].iter().for_each(|step| _ = cluster.run(step).unwrap());
    cluster.reach(&action("stop")).unwrap();
    cluster.run(plan.steps.last().unwrap()).unwrap();
    cluster.kubectl("create configmap kept");
    assert!(first.is_listening());

    cluster.set_port(second.number());
    let plan = cluster.reach(&Goal::Apply).unwrap();
    assert_eq!(ids(&plan), ["prepare", "start-kube-apiserver", "hand-over"]);
    assert!(second.is_listening() && !first.is_listening());
    cluster.kubectl("get configmap kept");

    fs::remove_file(cluster.subject.folder.join("pki/ca.key")).unwrap();
    cluster.reach(&action("start")).unwrap();
    cluster.kubectl("get configmap kept");

    let renewed =
        cluster.runtime.block_on(cluster.provider.renew_kubeconfig(&cluster.subject)).unwrap().unwrap();
    let file = programs.write("renewed", renewed.expose());
    assert!(
        keelyard_testbed::kubectl(&file)
            .args(["get", "configmap", "kept"])
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_failed_start_shows_the_end_of_the_log() {
    let programs = real_programs(&["etcd"]);
    // The real etcd under the API server's name rejects that program's flags.
    std::os::unix::fs::symlink(tools().join("etcd"), programs.path().join("kube-apiserver")).unwrap();
    let cluster = Cluster::new(from_tools(programs.path()));
    let plan = cluster.plan(&Goal::Apply).unwrap();
    let error = cluster.reach(&Goal::Apply).unwrap_err();
    let log = fs::read_to_string(cluster.subject.folder.join("kube-apiserver.log")).unwrap();
    assert!(error.message.starts_with("kube-apiserver ended while starting"), "{error}");
    assert!(error.message.contains(log.trim().lines().last().unwrap().trim()), "{error}");
    assert!(error.action.contains("kube-apiserver.log") && !error.is_transient());
    cluster.undo(&plan);
    cluster.assert_gone();
}

#[test]
fn a_taken_port_is_refused_before_anything_is_made() {
    let squatter = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut cluster = Cluster::new(from_tools(&tools()));
    cluster.set_port(squatter.local_addr().unwrap().port());
    let error = cluster.reach(&Goal::Apply).unwrap_err();
    assert_eq!((error.code, error.field.as_deref()), (ErrorCode::Conflict, Some("settings.port")));
    cluster.assert_gone();
}
