//! Validation and the wizard's page.

use keelyard_matrix::{Faults, World as _};
use keelyard_model::{ClusterSpec, Control};
use serde_json::{Value, json};

use crate::support::{at_version, marked, mentions, on_own_machines, spec};
use crate::world::World;

async fn faulty_fields(spec: &ClusterSpec) -> Vec<String> {
    let faults = World::own(Faults::default()).provider().validate(spec, None).await.unwrap();
    faults.into_iter().map(|fault| fault.field.unwrap()).collect()
}

fn with(key: &str, value: Value, mut spec: ClusterSpec) -> ClusterSpec {
    spec.settings.insert(key.into(), value);
    spec
}

fn named(pool: &str) -> ClusterSpec {
    let mut spec = spec("s1", "w1");
    spec.pools[1].name = pool.into();
    spec
}

#[tokio::test]
async fn each_fault_names_its_field() {
    let good = || spec("s1", "w1");
    let cases = [
        (spec("", "w1"), "pools"),
        (spec("s1 s2", ""), "pools"),
        (with("apiAddress", json!(" "), spec("s1 s2 s3", "")), "settings.apiAddress"),
        (with("apiAddress", json!("a b"), good()), "settings.apiAddress"),
        (with("apiAddress", json!("10.0.0.256"), good()), "settings.apiAddress"),
        (with("apiAddress", json!("api.test:0"), good()), "settings.apiAddress"),
        (with("mirror", json!("file:///etc"), good()), "settings.mirror"),
        (with("mirror", json!("https://me:hunter2@mirror.test"), good()), "settings.mirror"),
        (with("drainSeconds", json!(0), good()), "settings.drainSeconds"),
        (with("miror", json!("x"), good()), "settings.miror"),
        (named("servers"), "pools.1.name"),
        (named("GPU; reboot"), "pools.1.name"),
        (marked(&[("a b", "c")], &[], good()), "pools.1.labels"),
        (marked(&[("a", "$(id)")], &[], good()), "pools.1.labels"),
        (marked(&[("node-role.kubernetes.io/etcd", "true")], &[], good()), "pools.1.labels"),
        (marked(&[], &["gpu=true"], good()), "pools.1.taints"),
        (marked(&[], &["gpu:NoSchedule\ntoken: x"], good()), "pools.1.taints"),
        (marked(&[], &["gpu=a:NoSchedule", "gpu=b:NoSchedule"], good()), "pools.1.taints"),
        (at_version("newest", good()), "version"),
        (at_version("v1.20", good()), "version"),
        (at_version("v1.34.3+k3s1/../x", good()), "version"),
    ];
    for (spec, field) in cases {
        assert_eq!(faulty_fields(&spec).await, [field], "{spec:?}");
    }
}

#[tokio::test]
async fn what_people_type_is_accepted() {
    let good = || spec("s1 s2 s3 s4 s5", "");
    let versions =
        ["1.34", "V1.34", " stable ", "1.34.3", "v1.34.3+k3s2"].map(|version| at_version(version, good()));
    let addresses =
        ["10.0.0.1", "K8s.Example.test:443", "https://api.test:6443/", "fd00::1", "[fd00::1]:6443"]
            .map(|address| with("apiAddress", json!(address), good()));
    let marks =
        marked(&[("example.test/a_b", ""), ("on", "true")], &["a:NoExecute", "a=1:NoSchedule"], good());
    for spec in versions.into_iter().chain(addresses).chain([with("jumpHost", json!("bastion"), marks)]) {
        assert_eq!(faulty_fields(&spec).await, [""; 0], "{spec:?}");
    }
}

#[tokio::test]
async fn no_text_makes_validation_panic_or_reach_the_terminal_raw() {
    let pieces = [
        "v1.",
        "34",
        ".",
        "+k3s",
        ":",
        "=",
        "/",
        "[",
        "]",
        "é",
        "\u{1b}",
        "\n",
        "NoSchedule",
        "99999999999",
        "-",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    let provider = World::own(Faults::default()).provider();
    for _ in 0..2000 {
        let text: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let spec = at_version(
            &text,
            marked(&[(&text, &text)], &[&text], with("apiAddress", json!(text), named(&text))),
        );
        for fault in provider.validate(&with(&text, json!(1), spec), None).await.unwrap() {
            assert!(!fault.to_string().contains(char::is_control), "{fault:?}");
        }
    }
}

#[tokio::test]
async fn the_form_offers_channels_or_else_a_text_field() {
    let world = World::own(Faults::default());
    let control =
        async || world.provider().form(&spec("", ""), None).await.unwrap().remove(0).fields.remove(0).control;
    let Control::Choice { choices } = control().await else { panic!("no choices") };
    let values: Vec<_> = choices.iter().map(|choice| choice.value.as_str()).collect();
    assert_eq!(values[..6], ["stable", "latest", "v1.35", "v1.34", "v1.33", "v1.34.3+k3s1"]);
    world.state().channels.clear();
    assert!(matches!(control().await, Control::Text { .. }));
}

#[test]
fn changes_that_a_cluster_cannot_make_are_refused_with_their_field() {
    on_own_machines(async |lab| {
        lab.apply(&spec("s1", "w1 w2")).await;
        let calls = lab.world.state().calls.len();
        let cases = [
            (at_version("v1.33", spec("s1", "w1 w2")), "version", "cannot go back"),
            (at_version("latest", spec("s1", "w1 w2")), "version", "Upgrade to v1.35 first"),
            (at_version("v1.35.99", spec("s1", "w1 w2")), "version", "no k3s release"),
            (at_version("v1.98", spec("s1", "w1 w2")), "version", "no channel"),
            (spec("s1 w1 w2", ""), "pools.0.role", "another role"),
            (
                with("apiAddress", json!("new.test"), spec("s1", "w1 w2")),
                "settings.apiAddress",
                "api.test:6443",
            ),
            (with("apiAddress", Value::Null, spec("s1", "w1 w2")), "settings.apiAddress", "cannot change"),
        ];
        for (spec, field, words) in cases {
            let fault = lab.rig.apply(&spec).await.unwrap_err();
            mentions(&fault, words);
            assert_eq!(fault.field.unwrap(), field);
        }
        assert_eq!(lab.world.state().calls.len(), calls);
    });
}
