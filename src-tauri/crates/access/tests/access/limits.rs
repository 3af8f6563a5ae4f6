//! Input past a stated limit is refused, and large input within them is not.

use keelyard_access::{MAX_KUBECONFIG_BYTES, load_files, load_text};
use keelyard_model::ErrorCode::Invalid;
use keelyard_testbed::Scratch;

use crate::support::*;

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let folder = Scratch::create();
    let path = folder.path().join("huge");
    std::fs::File::create(&path).unwrap().set_len(1 << 36).unwrap();
    assert_error(current(load_files(&[path])), Invalid, "32 MiB");
    assert_error(entry(&" ".repeat(MAX_KUBECONFIG_BYTES + 1)), Invalid, "32 MiB");
    assert_error(entry(&config(TRUSTED, &format!("token: {}", "a".repeat((1 << 20) + 1)))), Invalid, "1 MiB");
}

#[test]
fn a_long_list_in_an_entry_is_refused() {
    let with_groups =
        |count: usize| entry(&config(TRUSTED, &format!("as: a, as-groups: [{}]", "g,".repeat(count))));
    assert!(with_groups(1000).is_ok());
    assert_error(with_groups(1001), Invalid, "1,000 items");
}

#[test]
fn too_many_values_are_refused() {
    assert_error(entry(&"- a\n".repeat(1_000_000)), Invalid, "a million");
}

#[test]
fn deep_nesting_is_refused() {
    let nested =
        |depth: usize| format!("{}x: {}{}", config(TRUSTED, ""), "[".repeat(depth), "]".repeat(depth));
    assert!(entry(&nested(63)).is_ok());
    let through_aliases: String = (0..100).map(|n| format!("a{}: &a{0} [*a{n}]\n", n + 1)).collect();
    for text in [
        nested(64),
        nested(100_000),
        "- ".repeat(100_000),
        "{a: ".repeat(100_000),
        format!("a: &a0 x\n{through_aliases}"),
    ] {
        assert_error(entry(&text), Invalid, "64 levels");
    }
}

#[test]
fn expansion_through_aliases_is_refused() {
    let tenfold: String =
        (0..12).map(|n| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(10))).collect();
    let merged: String = (0..40).map(|n| format!("a{}: &a{0} {{<<: [*a{n}, *a{n}]}}\n", n + 1)).collect();
    for text in [
        format!("a: &a0 x\n{tenfold}"),
        format!("a: &a0 {{k: v}}\n{merged}"),
        format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(400)),
        "a: &a [*a]".into(),
    ] {
        assert_error(entry(&text), Invalid, "aliases");
    }
}

#[test]
fn a_pipe_a_folder_or_a_large_file_is_not_read() {
    let folder = Scratch::create();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let large = folder.write("large", vec![b'a'; (1 << 20) + 1]);
    for (path, words) in [(&*pipe, "not a regular file"), (folder.path(), "folder"), (&large, "1 MiB")] {
        let naming = config(TRUSTED, &format!("tokenFile: '{}'", path.display()));
        assert_error(entry(&naming).unwrap().inline(), Invalid, words);
    }
    assert_error(current(load_files(&[pipe])), Invalid, "not a regular file");
}

#[test]
fn two_thousand_contexts_load() {
    let (cluster, user) = (fill(TRUSTED), fill("client-certificate-data: $CERT, client-key-data: $KEY"));
    let list = |kind: &str, body: &dyn Fn(usize) -> String| {
        let items: String = (0..2000).map(|n| format!("- name: n{n}\n  {kind}: {{{}}}\n", body(n))).collect();
        format!("{kind}s:\n{items}")
    };
    let text = list("cluster", &|_| cluster.clone())
        + &list("user", &|_| user.clone())
        + &list("context", &|n| format!("cluster: n{n}, user: n{n}, namespace: n{n}"));
    let contexts = load_text(text.as_bytes(), "The text").contexts;
    assert_eq!(contexts.len(), 2000);
    for context in contexts {
        assert_eq!(context.entry.unwrap().inline().unwrap().endpoint().namespace, Some(context.name));
    }
}
