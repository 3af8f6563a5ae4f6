use keelyard_access::Connection;
use keelyard_model::{ErrorCode, NamespaceOutcome, Result};
use keelyard_monitor::create_namespace;
use keelyard_testbed::{ControlPlane, eventually};

use crate::fake::Fake;
use crate::support::{admin, connect_as, run};

fn create(connection: &Connection, name: &str) -> Result<NamespaceOutcome> {
    let (connection, name) = (connection.clone(), name.to_owned());
    run(async move { create_namespace(&connection, &name).await })
}

#[test]
fn a_namespace_is_created_once() {
    let plane = ControlPlane::shared();
    let connection = admin(plane);
    assert_eq!(create(&connection, " made-1 "), Ok(NamespaceOutcome::Created));
    assert_eq!(plane.kubectl(&["get", "namespace/made-1", "-o", "name"]).trim(), "namespace/made-1");
    assert_eq!(create(&connection, "made-1"), Ok(NamespaceOutcome::AlreadyExists));
    plane.kubectl(&["delete", "namespace/made-1", "--wait=false"]);
    assert!(create(&connection, "made-1").unwrap_err().message.contains("being deleted"));
}

#[test]
fn a_refusal_names_the_missing_permission() {
    let error = create(&connect_as(ControlPlane::shared(), "bob", "default"), "wanted").unwrap_err();
    assert_eq!(error.code, ErrorCode::Forbidden);
    assert!(error.message.contains("permission to create namespaces"), "{error}");
    assert!(error.action.contains(r#"verb "create" on the resource "namespaces""#), "{error}");
}

#[test]
fn a_policys_refusal_keeps_its_own_reason() {
    let plane = ControlPlane::shared();
    plane.apply(
        r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: names}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [namespaces]}]
  validations:
  - expression: "!object.metadata.name.startsWith('banned')"
    message: that name is reserved
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: names}
spec: {policyName: names, validationActions: [Deny]}
"#,
    );
    let connection = admin(plane);
    let mut names = (0..).map(|attempt| format!("banned-{attempt}"));
    let error = eventually("the policy to apply", || create(&connection, &names.next()?).err());
    assert_eq!(error.code, ErrorCode::Forbidden);
    assert!(error.message.contains("that name is reserved"), "{error}");
}

#[test]
fn a_bad_name_is_explained_and_never_sent() {
    let fake = Fake::start();
    let long = "a".repeat(64);
    for (name, why) in
        [("", "empty"), ("Team", "'T'"), ("a/../b", "'/'"), ("a.b", "'.'"), ("-a", "hyphen"), (&long, "63")]
    {
        let error = create(&fake.connection(), name).unwrap_err();
        assert_eq!((error.code, error.field.as_deref()), (ErrorCode::Invalid, Some("name")));
        assert!(error.message.contains(why), "{error}");
    }
    assert!(fake.asked("/api/v1/namespaces").is_empty());
}
