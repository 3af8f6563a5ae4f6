use keelyard_model::*;

#[test]
fn details_are_tidied() {
    let typed = ClusterDetails {
        alias: Some("  ".into()),
        description: Some(" Ours \n".into()),
        ..ClusterDetails::named(" arn:aws:eks:eu/x ")
    };
    assert_eq!(
        typed.checked().unwrap(),
        ClusterDetails { description: Some("Ours".into()), ..ClusterDetails::named("arn:aws:eks:eu/x") }
    );
}

#[test]
fn bad_details_name_their_field() {
    let link =
        |address: &str| ClusterDetails { dashboard_url: Some(address.into()), ..ClusterDetails::named("a") };
    let label = |key: &str, value: &str| ClusterDetails {
        labels: [(key.into(), value.into())].into(),
        ..ClusterDetails::named("a")
    };
    let cases = [
        (ClusterDetails::named(" "), "name"),
        (ClusterDetails::named("--all"), "name"),
        (ClusterDetails::named("a\u{1b}[2Jb"), "name"),
        (ClusterDetails::named("a".repeat(254)), "name"),
        (link("javascript:alert(1)"), "dashboardUrl"),
        (link("file:///etc/passwd"), "dashboardUrl"),
        (link("https://me:hunter2@example.com"), "dashboardUrl"),
        (label("a b", "c"), "labels"),
        (label("a", "b,c"), "labels"),
    ];
    for (details, field) in cases {
        let error = details.checked().unwrap_err();
        assert_eq!(error.field.as_deref(), Some(field), "{error}");
        assert!(!error.to_string().contains("hunter2"));
    }
}

#[test]
fn label_filters_follow_kubectl() {
    let labels: Labels = [("env".into(), "prod".into()), ("team".into(), String::new())].into();
    let matches = |selector: &str| LabelFilter::parse(&[selector.into()]).unwrap().matches(&labels);
    for selector in
        ["", "env=prod", "env==prod", " env = prod , team", "env!=dev", "zone!=a", "!zone", "team="]
    {
        assert!(matches(selector), "{selector}");
    }
    for selector in ["env=dev", "env!=prod", "!env", "zone", "env=prod,zone", "env="] {
        assert!(!matches(selector), "{selector}");
    }
    for selector in ["=prod", "env in (a)", "!"] {
        assert!(LabelFilter::parse(&[selector.into()]).is_err(), "{selector}");
    }
}

#[test]
fn a_secret_does_not_print() {
    assert!(!format!("{:?}", Secret::new("hunter2")).contains("hunter2"));
}

#[test]
fn foreign_text_cannot_steer_a_terminal() {
    assert_eq!(text::one_line("a\u{1b}[2J\nb\u{202e}"), "a\u{fffd}[2J b\u{fffd}");
}
