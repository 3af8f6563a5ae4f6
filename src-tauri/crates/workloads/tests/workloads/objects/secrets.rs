use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_model::ErrorCode::{Invalid, NotFound};
use keelyard_model::{ObjectChange, ObjectRef, Timestamp};
use keelyard_testbed::eventually;
use keelyard_workloads::*;
use serde_json::json;

use super::edits::{preview, ready};
use super::support::*;

const VALUE: &str = "correct-horse";
const NEW: &str = "battery-staple";

fn secret(space: &Space) -> ObjectRef {
    let applied = json!({"stringData": {"password": "an-earlier-one"}}).to_string();
    let annotations =
        json!({"kubectl.kubernetes.io/last-applied-configuration": applied, "copy": VALUE, "team": "shop"});
    let body = json!({"metadata": {"annotations": annotations}, "stringData": {"password": VALUE}, "data": {"raw": "/wA="}});
    space.create("v1", "Secret", "login", body)
}

#[track_caller]
fn assert_hidden(shown: impl std::fmt::Debug) {
    let shown = format!("{shown:?}");
    for value in [VALUE, NEW, "an-earlier-one"] {
        assert!(!shown.contains(value) && !shown.contains(&BASE64_STANDARD.encode(value)), "{shown}");
    }
}

#[test]
fn values_are_hidden_until_asked_for() {
    let space = Space::new("secret-hidden");
    let login = secret(&space);
    let details = run(object_details(&space.admin, &login)).unwrap();
    assert_hidden(&details);
    assert_eq!(details.secret_keys, [("password".into(), VALUE.len()), ("raw".into(), 2)]);
    assert_eq!(details.annotations["team"], "shop");
    let hidden = run(object_yaml(&space.admin, &login, false)).unwrap();
    assert!(hidden.hidden && hidden.text.contains("password: <hidden>"));
    assert_hidden(&hidden);

    assert_eq!(run(secret_value(&space.admin, &login, "password")).unwrap(), VALUE);
    assert_eq!(run(secret_value(&space.admin, &login, "raw")).unwrap(), "/wA=");
    refused(run(secret_value(&space.admin, &login, "other")), NotFound, "no key");

    let base = space.yaml(&login);
    let text = format!("{base}stringData: {{password: {NEW}}}\n");
    let (changed, ..) =
        ready(run(preview_edit(&space.admin, &login, Edit { base: None, text: &text, reveal: false })));
    assert_eq!(changed, ["-password: <hidden>", "+password: <hidden, changed>"]);
    run(save_edit(&space.admin, &login, &ready(preview(&space, &login, &base, &text)).1)).unwrap();
    assert_eq!(run(secret_value(&space.admin, &login, "password")).unwrap(), NEW);
}

#[test]
fn an_annotation_with_a_part_of_a_value_is_hidden() {
    let space = Space::new("secret-part");
    let token = format!("{VALUE}-{NEW}");
    let annotations = json!({"openshift.io/token-secret.value": VALUE, "token": token, "line": format!("was {NEW}"), "user": "serviceaccount"});
    let values = json!({"config": format!("serviceaccount:{token}"), "lines": format!("first\n{NEW}\n")});
    let pull = space.create(
        "v1",
        "Secret",
        "pull",
        json!({"metadata": {"annotations": annotations}, "stringData": values}),
    );
    let details = run(object_details(&space.admin, &pull)).unwrap();
    assert_eq!(details.annotations["user"], "serviceaccount");
    assert_hidden(details);
    assert_hidden(run(object_yaml(&space.admin, &pull, false)).unwrap());
}

#[test]
fn hidden_text_cannot_be_saved() {
    let space = Space::new("secret-unsaved");
    let login = secret(&space);
    let (before, revealed) = (space.get(&login), space.yaml(&login));
    let hidden = run(object_yaml(&space.admin, &login, false)).unwrap().text;
    let without = |words: &[&str]| -> String {
        hidden.split_inclusive('\n').filter(|line| !words.iter().any(|word| line.contains(word))).collect()
    };
    for text in [hidden.clone(), without(&["#"]), without(&["<hidden>"]), without(&["#", "password", "raw"])]
    {
        refused(preview(&space, &login, &revealed, &text), Invalid, "hidden");
        refused(preview(&space, &login, &text, &revealed), Invalid, "hidden");
        refused(run(save_edit(&space.admin, &login, &text)), Invalid, "hidden");
    }
    assert_eq!(space.get(&login), before);
}

#[test]
fn a_refusal_that_quotes_a_value_does_not_show_it() {
    let space = Space::new("secret-quoted");
    let login = secret(&space);
    let api = "admissionregistration.k8s.io/v1";
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["secrets"], "operations": ["UPDATE", "DELETE"]});
    let quote = "'was ' + string(oldObject.data.password) + (object == null ? '' : ', is ' + string(object.data.password))";
    let validations = json!([{"expression": "false", "messageExpression": quote}]);
    let policy = json!({"matchConstraints": {"resourceRules": [rule]}, "validations": validations});
    space.create(api, "ValidatingAdmissionPolicy", space.name, json!({"spec": policy}));
    let here = json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": space.name}}});
    let binding = json!({"policyName": space.name, "validationActions": ["Deny"], "matchResources": here});
    space.create(api, "ValidatingAdmissionPolicyBinding", space.name, json!({"spec": binding}));

    let base = space.yaml(&login);
    let text = format!("{base}stringData: {{password: {NEW}}}\n");
    let error = eventually("the policy", || preview(&space, &login, &base, &text).err());
    assert!(error.message.contains("was <hidden>, is <hidden>"), "{error}");
    let deleted = run(change_object(&space.admin, &login, &ObjectChange::Delete, Timestamp::now()));
    assert_hidden(refused(deleted, Invalid, "was <hidden>"));

    space.grant("bob", &[("", "secrets", &["delete"])]);
    let sweeper = connect("bob");
    let unread = eventually("the right to delete", || {
        let deleted = run(change_object(&sweeper, &login, &ObjectChange::Delete, Timestamp::now()));
        deleted.err().filter(|error| error.code == Invalid)
    });
    assert_eq!(unread.message, "The cluster refused the request.");
}
