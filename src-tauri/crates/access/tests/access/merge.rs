//! Merging into the user's own kubeconfig, checked with real kubectl.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use keelyard_access::merge_into;
use keelyard_model::ErrorCode::{Conflict, Invalid, Storage};
use keelyard_testbed::Scratch;
use serde_json::{Value, json};

use crate::support::*;

/// An export whose plugin signs in as Bob. `id` says which cluster it stands for.
fn export(name: &str, id: &str, cluster: &str) -> String {
    let args =
        ["-c".into(), fill(&format!("{} # {id}", print_status(json!({"token": "$BOB"})))), base64(cluster)];
    kubeconfig(&config(cluster, "token: t")).export_with_plugin(name, "sh", &args, &[]).unwrap()
}

fn run(path: &Path, args: &[&str]) -> String {
    let output = kubectl(&[path.into()]).args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn view(path: &Path) -> Value {
    serde_json::from_str(&run(path, &["config", "view", "--raw", "-o", "json"])).unwrap()
}

fn user_of(path: &Path, context: &str) -> Value {
    kubectl_is(kubectl(&[path.into()]).args(["--context", context])).unwrap()["username"].clone()
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn a_missing_or_empty_file_gets_the_context_as_its_current_one() {
    let folder = Scratch::create();
    let missing = folder.path().join(".kube/config");
    for path in [
        &missing,
        &folder.write("empty", "# nothing\n"),
        &folder.write("nulls", "users: null\ncurrent-context: ''"),
    ] {
        assert_eq!(
            merge_into(path, &export("demo", "1", TRUSTED)).unwrap().backup.is_none(),
            *path == missing
        );
        assert_eq!(user_of(path, ""), "bob");
    }
    assert_eq!((mode(&missing), mode(missing.parent().unwrap())), (0o600, 0o700));
}

#[test]
fn everything_else_stays_as_it_was() {
    let folder = Scratch::create();
    let extension = "{a: 1.10, b: '1.10', c: yes, d: 'yes', e: [[], {}, [x, ~]], f: \"two\\nlines \\\" \", g: 0o17, h: -1}";
    let before = format!(
        "company: &c {{team: blue}}\nagain: *c\nextensions: [{{name: x, extension: {extension}}}]\n{}---\nsecond: document\n",
        config("server: $URL, certificate-authority: ca.crt, custom: kept", "token: $ALICE")
    );
    folder.write("ca.crt", plane().ca_pem());
    let target = folder.write("target", &before);
    fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
    let link = folder.path().join("config");
    symlink("target", &link).unwrap();
    let seen_before = view(&link);

    let backup = merge_into(&link, &export("zebra", "1", TRUSTED)).unwrap().backup.unwrap();
    assert_eq!((read(&backup), mode(&backup)), (before, 0o600));
    assert!(link.is_symlink() && mode(&target) == 0o640 && !folder.path().join("config.lock").exists());
    assert!(
        ["team: blue", "custom: kept", "second: document"].iter().all(|kept| read(&target).contains(kept))
    );
    let mut seen = view(&link);
    for section in ["clusters", "users", "contexts"] {
        assert_eq!(seen[section].as_array_mut().unwrap().pop().unwrap()["name"], "zebra");
    }
    assert_eq!(seen, seen_before);
    assert_eq!([user_of(&link, ""), user_of(&link, "zebra")], ["alice", "bob"]);
}

#[test]
fn a_name_that_is_taken_or_referred_to_is_never_overwritten() {
    let folder = Scratch::create();
    let path = folder
        .write("config", config(TRUSTED, "token: $ALICE") + "- {name: x, context: {user: elsewhere}}\n");
    for (name, id, wanted) in [
        ("test", "1", "test-keelyard"),
        ("test", "2", "test-keelyard-2"),
        ("test", "1", "test-keelyard"),
        ("c", "3", "c-keelyard"),
        ("u", "4", "u-keelyard"),
        ("elsewhere", "5", "elsewhere-keelyard"),
    ] {
        assert_eq!(merge_into(&path, &export(name, id, TRUSTED)).unwrap().context, wanted);
    }
    assert_eq!([user_of(&path, "test"), user_of(&path, "test-keelyard-2")], ["alice", "bob"]);
}

#[test]
fn merging_again_changes_nothing_or_updates_our_own_entry() {
    let folder = Scratch::create();
    let path = folder.path().join("config");
    merge_into(&path, &export("demo", "1", TRUSTED)).unwrap();
    run(&path, &["config", "set-context", "demo", "--namespace", "chosen"]);
    let before = read(&path);
    assert_eq!(merge_into(&path, &export("demo", "1", TRUSTED)).unwrap().backup, None);
    assert_eq!(read(&path), before);

    let moved = "server: 'https://localhost:$PORT', certificate-authority-data: $CA";
    assert_eq!(merge_into(&path, &export("demo", "1", moved)).unwrap().context, "demo");
    let seen = view(&path);
    assert_eq!(seen["clusters"][0]["cluster"]["server"], fill("https://localhost:$PORT"));
    assert_eq!(
        seen["contexts"],
        json!([{"name": "demo", "context": {"cluster": "demo", "user": "demo", "namespace": "chosen"}}])
    );
}

#[test]
fn a_file_that_cannot_be_understood_is_left_untouched() {
    let folder = Scratch::create();
    for content in ["users: [", "just words", "kind: Pod", "users: {a: b}", "kind: Config\n---\n{ broken"] {
        let path = folder.write("config", content);
        assert_error(merge_into(&path, &export("demo", "1", TRUSTED)), Invalid, "not a kubeconfig");
        assert_eq!((read(&path).as_str(), fs::read_dir(folder.path()).unwrap().count()), (content, 1));
    }
}

#[test]
fn a_read_only_file_is_left_untouched() {
    let folder = Scratch::create();
    let path = folder.write("config", "kind: Config");
    fs::set_permissions(&path, PermissionsExt::from_mode(0o400)).unwrap();
    assert_error(merge_into(&path, &export("demo", "1", TRUSTED)), Storage, "permission");
    assert_eq!(read(&path), "kind: Config");
}

#[test]
fn the_lock_is_kubectls_and_parallel_merges_lose_nothing() {
    let folder = Scratch::create();
    let (path, lock) =
        (folder.write("config", "kind: Config\napiVersion: v1"), folder.write("config.lock", ""));
    assert!(
        !kubectl(std::slice::from_ref(&path))
            .args(["config", "set-context", "x"])
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_error(merge_into(&path, &export("demo", "1", TRUSTED)), Conflict, "config.lock");
    fs::remove_file(lock).unwrap();
    std::thread::scope(|scope| {
        for name in ["a", "b", "c", "d"] {
            let path = &path;
            scope.spawn(move || merge_into(path, &export(name, name, TRUSTED)).unwrap());
        }
    });
    assert_eq!(run(&path, &["config", "get-contexts", "-o", "name"]), "a\nb\nc\nd\n");
}
