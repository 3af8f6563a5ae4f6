use std::sync::atomic::{AtomicBool, Ordering};

use keelyard_model::ErrorCode::{Conflict, Invalid};
use keelyard_model::text::without_quote;
use keelyard_model::{DiffMark, EditPreview, ObjectRef, Result};
use keelyard_workloads::{Edit, preview_edit, save_edit};
use serde_json::json;

use super::support::*;

pub fn preview(space: &Space, object: &ObjectRef, base: &str, text: &str) -> Result<EditPreview> {
    run(preview_edit(&space.admin, object, Edit { base: Some(base), text, reveal: true }))
}

/// The changed lines, the text to save, and whether it was merged.
#[track_caller]
pub fn ready(preview: Result<EditPreview>) -> (Vec<String>, String, bool) {
    let Ok(EditPreview::Ready { diff, text, merged, .. }) = preview else { panic!("{preview:?}") };
    let changed = diff.iter().filter_map(|line| match line.mark {
        DiffMark::Added => Some(format!("+{}", line.text.trim())),
        DiffMark::Removed => Some(format!("-{}", line.text.trim())),
        _ => None,
    });
    (changed.collect(), text, merged)
}

#[test]
fn a_preview_shows_what_the_server_would_store_and_stores_nothing() {
    let space = Space::new("edit-preview");
    let web = space.deployment("web");
    let (base, before) = (space.yaml(&web), space.get(&web));
    assert_eq!(ready(preview(&space, &web, &base, &base)).0, [""; 0]);

    let edited = base.replace("image: side:1", "image: side:2\n        ports: [{containerPort: 81}]");
    let Ok(EditPreview::Ready { diff, .. }) = preview(&space, &web, &base, &edited) else { panic!() };
    assert_eq!(
        [diff[0].mark, diff[1].mark, diff.last().unwrap().mark],
        [DiffMark::Gap, DiffMark::Same, DiffMark::Gap]
    );
    let (changed, text, merged) = ready(preview(&space, &web, &base, &edited));
    assert_eq!(
        changed,
        ["-- image: side:1", "+- image: side:2", "+ports:", "+- containerPort: 81", "+protocol: TCP"]
    );
    assert!(!merged && space.get(&web) == before);

    run(save_edit(&space.admin, &web, &text)).unwrap();
    assert!(space.yaml(&web).contains("image: side:2"));
}

#[test]
fn a_save_that_is_sent_again_succeeds_despite_defaults_and_a_new_status() {
    let space = Space::new("edit-again");
    let web = space.deployment("web");
    let base = space.yaml(&web);
    let mine = base.replace("image: side:1", "image: side:1\n        ports: [{containerPort: 81}]");
    let (_, text, _) = ready(preview(&space, &web, &base, &mine));
    run(save_edit(&space.admin, &web, &text)).unwrap();
    space.patch(&web, json!({"status": {"replicas": 1}}));
    let saved = space.get(&web);
    run(save_edit(&space.admin, &web, &text)).unwrap();
    assert_eq!(space.get(&web), saved);
}

#[test]
fn a_bad_edit_says_all_that_is_wrong() {
    let space = Space::new("edit-bad");
    let web = space.deployment("web");
    let base = space.yaml(&web);
    let edit = |old: &str, new: &str| preview(&space, &web, &base, &base.replacen(old, new, 1));
    refused(edit("name: web", "name: other"), Invalid, "metadata.name");
    refused(edit("namespace: edit-bad", "namespace: default"), Invalid, "metadata.namespace");
    refused(edit("kind: Deployment", "kind: StatefulSet"), Invalid, "kind");
    refused(edit("apps/v1", "apps/v2"), Invalid, "apiVersion");
    refused(edit("kind: Deployment", "kind: a: b"), Invalid, "line 2");
    refused(edit("replicas: 1", "replikas: 1"), Invalid, "unknown field \"spec.replikas\"");
    refused(edit("replicas: 1", "replicas: many"), Invalid, "spec.replicas");
    let many = edit("replicas: 1", "replicas: -1\n  minReadySeconds: -1").unwrap_err().message;
    assert!(many.contains("spec.replicas") && many.contains("spec.minReadySeconds"), "{many}");
    let long = base.replace("name: app", "name: A_").replace("name: side", "name: B_");
    let long = refused(preview(&space, &web, &base, &long), Invalid, "containers[1].name");
    assert!(long.message.len() > 500 && !long.message.contains('…'));
    assert_eq!(without_quote(&long.message), "The cluster refused the request.");

    let warned = edit("dnsPolicy:", "nodeSelector: {beta.kubernetes.io/os: linux}\n      dnsPolicy:");
    let Ok(EditPreview::Ready { warnings, .. }) = warned else { panic!("{warned:?}") };
    assert!(warnings[0].ends_with("use \"kubernetes.io/os\" instead"), "{warnings:?}");
    let Ok(EditPreview::Ready { warnings, diff, .. }) = edit("status: {}", "status: {replicas: 9}") else {
        panic!()
    };
    assert!(diff.is_empty() && warnings[0].contains("status"));
}

#[test]
fn changes_of_others_are_merged_or_shown_as_a_conflict() {
    let space = Space::new("edit-merge");
    let web = space.deployment("web");
    let base = space.yaml(&web);
    let mine = base.replace("image: app:1", "image: app:2");
    plane().kubectl(&["set", "image", "-n", space.name, "deploy/web", "side=side:9"]);
    let (changed, text, merged) = ready(preview(&space, &web, &base, &mine));
    assert!(merged && text.contains("side:9"));
    assert_eq!(changed, ["-- image: app:1", "+- image: app:2"]);

    space.patch(&web, json!({"metadata": {"labels": {"late": "change"}}}));
    refused(run(save_edit(&space.admin, &web, &text)), Conflict, "since the preview");
    let bare: String = mine.split_inclusive('\n').filter(|line| !line.contains("resourceVersion")).collect();
    refused(run(save_edit(&space.admin, &web, &bare)), Conflict, "since the preview");

    plane().kubectl(&["set", "image", "-n", space.name, "deploy/web", "app=app:3"]);
    let Ok(EditPreview::Conflict { fields, current, mine }) = preview(&space, &web, &base, &mine) else {
        panic!()
    };
    assert_eq!(fields, ["spec.template.spec.containers[app].image"]);
    let (changed, text, _) = ready(preview(&space, &web, &current, &mine));
    assert_eq!(changed, ["-- image: app:3", "+- image: app:2"]);
    for _ in 0..2 {
        run(save_edit(&space.admin, &web, &text)).unwrap();
    }
    assert!(["app:2", "side:9", "late: change"].iter().all(|kept| space.yaml(&web).contains(kept)));
}

#[test]
fn a_busy_status_holds_up_no_edit() {
    let space = Space::new("edit-churn");
    let web = space.deployment("web");
    let base = space.yaml(&web);
    space.patch(&web, json!({"status": {"replicas": 1}}));
    let mine = base.replace("replicas: 1", "replicas: 4").replace("status: {}\n", "");
    let (_, text, merged) = ready(preview(&space, &web, &base, &mine));
    space.patch(&web, json!({"status": {"replicas": 2}}));
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for replicas in (3..6).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                space.patch(&web, json!({"status": {"replicas": replicas}}));
            }
        });
        let saved = run(save_edit(&space.admin, &web, &text));
        is_done.store(true, Ordering::Relaxed);
        saved.unwrap();
    });
    assert!(!merged && space.get(&web).unwrap()["spec"]["replicas"] == 4);
}

#[test]
fn a_status_that_is_part_of_the_object_is_neither_reverted_nor_overwritten() {
    let space = Space::new("edit-inline");
    let widget = space.widget(json!({}));
    let set = |beat: u8| {
        let patch = json!({"status": {"beat": beat}}).to_string();
        plane().kubectl(&[
            "patch",
            "widgets.edit-inline.test/one",
            "-n",
            space.name,
            "--type=merge",
            "-p",
            &patch,
        ])
    };
    set(1);
    let base = space.yaml(&widget);
    let (_, of_spec, _) = ready(preview(&space, &widget, &base, &base.replace("size: 1", "size: 2")));
    let (_, of_status, _) = ready(preview(&space, &widget, &base, &base.replace("beat: 1", "beat: 7")));
    set(2);
    refused(run(save_edit(&space.admin, &widget, &of_status)), Conflict, "since the preview");
    run(save_edit(&space.admin, &widget, &of_spec)).unwrap();
    let saved = space.get(&widget).unwrap();
    assert!(saved["spec"]["size"] == 2 && saved["status"]["beat"] == 2, "{saved}");
}

#[test]
fn an_edit_never_lands_on_a_successor() {
    let space = Space::new("edit-replaced");
    let web = ObjectRef { uid: None, ..space.deployment("web") };
    let base = space.yaml(&web);
    let mine = base.replace("replicas: 1", "replicas: 4");
    let (_, text, _) = ready(preview(&space, &web, &base, &mine));
    space.remove(&web);
    space.deployment("web");
    refused(preview(&space, &web, &base, &mine), Conflict, "taken its name");
    refused(run(save_edit(&space.admin, &web, &text)), Conflict, "taken its name");
    assert_eq!(space.get(&web).unwrap()["spec"]["replicas"], 1);
}
