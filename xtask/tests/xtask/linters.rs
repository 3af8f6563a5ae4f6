use crate::Machine;

#[test]
fn missing_linters_are_fetched_once() {
    let machine = Machine::without(&["cargo-deny", "actionlint"]);
    assert_eq!(machine.xtask(&["test"], &[("STUB_FAILS", "micromamba*actionlint=*")]).code, 1);
    for fetches in [true, false] {
        let run = machine.xtask(&["test"], &[]);
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert_eq!((run.call("cargo-deny="), run.call("actionlint=").is_some()), (None, fetches));
        assert!(run.call("cargo-deny --locked check").is_some() && run.call("release.yml").is_some());
    }
}

#[test]
fn without_micromamba_they_are_named_as_skipped_except_in_ci() {
    let machine = Machine::without(&["cargo-deny", "actionlint", "micromamba"]);
    let run = machine.xtask(&["test"], &[]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    for name in ["cargo-deny", "actionlint"] {
        assert!(run.stderr.contains(&format!("skipped a check: {name} ")), "{}", run.stderr);
    }
    let run = machine.xtask(&["test"], &[("CI", "true")]);
    assert!(run.code == 1 && run.stderr.contains("CI skips no check"), "{}", run.stderr);
}
