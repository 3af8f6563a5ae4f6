use keelyard_access::{MAX_MANIFEST_BYTES, read_manifest, write_manifest};
use keelyard_model::ErrorCode::Invalid;
use keelyard_testbed::Scratch;
use serde_json::{Value, json};

use super::support::*;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "yes", "No", "y", "on", "null", "~", "true", "1e3", "0755", "089", "0x1F", "0o7", "0b1", "1_000", "1.10", ".5",
    ".inf", "-.inf", ".NaN", "12:30", "2001-12-14", "T10:00:00Z", "18446744073709551616", "100m", "1", "e", "_",
    "+", "-", ".", "<<", "=", "---", "...", ":", "#", " ", " ", "\n", "\n", "\n", "\t", "\r", "\0", "\u{1B}",
    "\u{85}", "\u{A0}", "\u{2028}", "\u{FEFF}", "\u{202E}", "é", "😀", "\"", "'", "\\", "{", "}", "[", "]", ",",
    "&", "*", "!", "|", ">", "%", "@", "`", "?", "$(", "word", "a/b",
];

fn text(random: &mut fastrand::Rng) -> String {
    let long = if random.u16(..500) == 0 { "k".repeat(1100) } else { String::new() };
    (0..random.usize(..6)).map(|_| PIECES[random.usize(..PIECES.len())]).collect::<String>() + &long
}

fn value(random: &mut fastrand::Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 8 } else { 12 }) {
        0 => json!([null, true, false, 0, 0.5, -1.25e-7, i64::MIN, i64::MAX])[random.usize(..8)].clone(),
        1 => random.i64(..).into(),
        2..8 => text(random).into(),
        8..10 => (0..random.u8(..4)).map(|_| value(random, depth - 1)).collect(),
        _ => (0..random.u8(..4)).map(|_| (text(random), value(random, depth - 1))).collect(),
    }
}

#[test]
fn what_is_written_reads_back_the_same() {
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..10_000 {
        let object = json!({text(&mut random): value(&mut random, 3), "z": value(&mut random, 1)});
        let written = write_manifest(&object);
        assert_eq!(read_manifest(written.as_bytes()), Ok(object), "{written}");
        assert!(!written.contains(['\u{1B}', '\r', '\u{202E}']), "{written:?}");
        let cut = &written.as_bytes()[..random.usize(..written.len())];
        assert!(read_manifest(cut).map_or_else(|error| error.code == Invalid, |value| value.is_object()));
    }
}

fn as_kubectl_reads(text: &str) -> Value {
    let folder = Scratch::create();
    let file = folder.write("object.yaml", text).display().to_string();
    let read = plane().kubectl(&["patch", "--local", "--type=merge", "-p", "{}", "-o", "json", "-f", &file]);
    serde_json::from_str(&read).unwrap()
}

#[test]
fn kubectl_reads_the_same_values() {
    let mut random = fastrand::Rng::with_seed(10);
    let spec: Vec<_> =
        PIECES.iter().map(|it| json!(it)).chain((0..2000).map(|_| value(&mut random, 2))).collect();
    let object = json!({"apiVersion": "a.test/v1", "kind": "A", "metadata": {"name": "a"}, "spec": spec});
    let read = as_kubectl_reads(&write_manifest(&object));
    for (position, wanted) in spec.iter().enumerate() {
        assert_eq!(&read["spec"][position], wanted, "{}", write_manifest(&json!([wanted])));
    }

    let typed = "apiVersion: a.test/v1\nkind: A\nmetadata: {name: a}\nspec: [0644, 0x1F, 0o17, 1_000, +5, -0b11, \
                 .5, yes, Off, ~, 12:30, 1.2.3, 100m, 2001-12-14, !!str 5, &a {b: 1}, {<<: *a, c: 2}]\n";
    assert_eq!(read_manifest(typed.as_bytes()).unwrap(), as_kubectl_reads(typed));
}

#[test]
fn an_object_looks_as_in_kubectl() {
    let space = Space::new("yaml-looks");
    let deployment = space.deployment("web");
    let notes = json!({"notes": "first\n  second\n", "flag": "yes", "mode": "0755", "plain": "two words", "any": "*", "pair": "it's: so"});
    space.patch(&deployment, json!({"metadata": {"annotations": notes}}));
    assert_eq!(
        space.yaml(&deployment),
        plane().kubectl(&["get", "deploy", "web", "-n", space.name, "-o", "yaml"])
    );
}

#[test]
fn pasted_text_is_read_or_says_why_not() {
    let plain = "kind: A\ndata:\n  text: |\n    one\n    \ttwo\n";
    let wanted = json!({"kind": "A", "data": {"text": "one\n\ttwo\n"}});
    let indented: String = plain.lines().map(|line| format!("    {line}\n")).collect();
    let forms = [
        plain.replace('\n', "\r\n"),
        format!("\u{FEFF}{plain}"),
        format!("# note\n---\n{plain}---\n"),
        plain.replace("kind: ", "kind:\t"),
        indented,
        serde_json::to_string_pretty(&wanted).unwrap().replace("  ", "\t"),
    ];
    for form in forms {
        assert_eq!(read_manifest(form.as_bytes()).as_ref(), Ok(&wanted), "{form:?}");
    }
    let large = "#".repeat(MAX_MANIFEST_BYTES + 1);
    let faults = [
        ("a:\n\tb: hunter2\n", "line 2, column 1, where a tab"),
        ("a: 1\nb: \"hunter2\nc: 3\n", "line "),
        ("a: 1\nb: hunter2: x\n", "line 2"),
        ("a:\n  b: hunter2\n  c: 1\n  b: 2\n", "line 4 is already set"),
        ("a: 1\nb: {{ hunter2 }}\n", "line 2 is not text"),
        ("a:\n\u{A0}\u{A0}b: hunter2\n", "Line 2 is indented with no-break spaces"),
        ("a: 1\n---\nb: 2\n", "2 YAML documents"),
        ("# nothing\n", "empty"),
        ("hunter2", "not a Kubernetes object"),
        (&large, "larger than 8 MiB"),
    ];
    for (text, words) in faults {
        assert!(!refused(read_manifest(text.as_bytes()), Invalid, words).to_string().contains("hunter2"));
    }
}
