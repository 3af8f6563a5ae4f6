//! Validation, and finding the programs.

use std::{env, fs};

use keelyard_model::{ClusterSpec, ErrorCode};
use keelyard_operations::{Goal, Provider};
use keelyard_providers::local::Sources;
use keelyard_testbed::{Scratch, tools};

use crate::cluster::{Cluster, DESTROY, action, from_tools, ids, real_programs};

fn faulty_fields(rest_of_spec: &str) -> Vec<String> {
    let cluster = Cluster::new(from_tools(&tools()));
    let spec =
        ClusterSpec::parse(format!("{{name: demo, provider: local, {rest_of_spec}}}").as_bytes()).unwrap();
    let faults = cluster.runtime.block_on(cluster.provider.validate(&spec, None)).unwrap();
    faults.into_iter().map(|fault| fault.field.unwrap()).collect()
}

#[test]
fn the_provider_is_offered_for_trying_out_and_says_that_it_runs_no_pods() {
    let info =
        keelyard_providers::all().iter().map(|one| one.info()).find(|info| info.id == "local").unwrap();
    assert!(info.for_trying_out && info.account_fields.is_empty());
    assert!(info.caveats[0].contains("runs no pods"));
}

#[test]
fn every_fault_names_its_field() {
    let fields = faulty_fields("account: a, location: b, version: 1.2, settings: {port: 80, nodes: 3}");
    assert_eq!(fields, ["settings.port", "account", "location", "settings.nodes", "version"]);
}

#[test]
fn ports_are_taken_as_people_write_them() {
    for good in ["1024", "65535", "'6443'", "' 6443 '", "''", "null"] {
        assert!(faulty_fields(&format!("settings: {{port: {good}}}")).is_empty(), "{good}");
    }
    for bad in ["0", "1023", "65536", "-1", "6443.5", "true", "https", "[6443]"] {
        assert_eq!(faulty_fields(&format!("settings: {{port: {bad}}}")), ["settings.port"], "{bad}");
    }
}

#[test]
fn a_version_must_be_that_of_the_programs() {
    let output =
        std::process::Command::new(tools().join("kube-apiserver")).arg("--version").output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    let full = output.trim().trim_start_matches("Kubernetes ");
    let minor = &full[1..full.rfind('.').unwrap()];
    for good in [full, minor] {
        assert!(faulty_fields(&format!("version: {good}")).is_empty(), "{good}");
    }
    for bad in [&minor[..minor.len() - 1], &format!("{minor}.99"), "v"] {
        assert_eq!(faulty_fields(&format!("version: {bad}")), ["version"], "{bad}");
    }
}

#[test]
fn a_tools_folder_that_lacks_programs_is_an_error_even_with_others_on_path() {
    let (empty, half) = (Scratch::create(), real_programs(&["etcd"]));
    half.write("kube-apiserver", "not executable");
    for (folder, names) in
        [(&empty, "executable etcd or kube-apiserver."), (&half, "executable kube-apiserver.")]
    {
        let cluster = Cluster::new(Sources { search_path: tools().into(), ..from_tools(folder.path()) });
        let error = cluster.plan(&Goal::Apply).unwrap_err();
        assert!(error.message.contains("KEELYARD_TOOLS") && error.message.ends_with(names), "{error}");
    }
}

#[test]
fn programs_are_found_across_path_and_remembered_when_path_changes() {
    let folders = [real_programs(&["etcd"]), real_programs(&["kube-apiserver"])];
    let search_path = env::join_paths(folders.iter().map(Scratch::path)).unwrap();
    let mut cluster = Cluster::new(Sources { search_path, ..Sources::default() });
    cluster.reach(&Goal::Apply).unwrap();
    cluster.reach(&action("stop")).unwrap();

    cluster.provider = keelyard_providers::local::Local::new(Sources::default());
    assert_eq!(ids(&cluster.plan(&action("start")).unwrap()), ["start-etcd", "start-kube-apiserver"]);
    drop(folders);
    assert_eq!(cluster.plan(&action("start")).unwrap_err().code, ErrorCode::NotFound);

    fs::write(cluster.subject.folder.join("cluster.json"), "damaged").unwrap();
    cluster.reach(&DESTROY).unwrap();
    cluster.assert_gone();
}

#[test]
fn actions_that_make_no_sense_are_refused() {
    let cluster = Cluster::new(from_tools(&tools()));
    assert_eq!(cluster.plan(&action("start")).unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(cluster.plan(&action("hibernate")).unwrap_err().code, ErrorCode::Invalid);
    assert!(cluster.plan(&action("stop")).unwrap().steps.is_empty());
}
