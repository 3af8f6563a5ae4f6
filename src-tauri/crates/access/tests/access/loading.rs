//! What is offered from files and pasted text, before anything is reached.

use keelyard_access::{Credential, Kubeconfig, load_files, load_text};
use keelyard_model::ErrorCode::{Conflict, Invalid, NotFound, Storage};
use keelyard_model::{CredentialKind, Secret};
use keelyard_testbed::Scratch;

use crate::support::*;

#[test]
fn text_that_is_no_kubeconfig_says_why() {
    for (text, words) in [
        (&b" \n"[..], "is empty"),
        (b"hello, world", "is not a kubeconfig"),
        (b"apiVersion: v1\nkind: Pod\n", "is not a kubeconfig"),
        (b"<html><body>Sign in</body></html>", "is not a kubeconfig"),
        (b"aGVsbG8gd29ybGQ=", "is not a kubeconfig"),
        (b"PK\x03\x04\0\0\0\0", "binary"),
        (b"apiVersion: v1\nkind: Config\nclusters: null\n", "no contexts"),
        (b"kind: Config\nusers:\n- name: a\n  user: {token: hunter2\n", "line "),
        (b"kind: Config\nusers:\n- name: a\n\tuser: {}\n", "line 4"),
    ] {
        let loaded = load_text(text, "The text");
        assert!(loaded.contexts.is_empty());
        assert!(!assert_error(current(loaded), Invalid, words).message.contains("hunter2"));
    }
}

#[test]
fn a_paste_gives_the_same_as_the_clean_text() {
    let clean = plane().kubeconfig("x");
    let indented = |margin: &str| clean.replace('\n', &format!("\n{margin}"));
    for paste in [
        format!("\t{}", indented("\t")),
        format!("    ---\n    {}", indented("    ")),
        format!("\n\n  {clean}"),
        indented("  "),
        clean.replace("  ", "\u{A0} "),
        clean.replace(' ', "\u{A0}"),
        format!("// exported\n{}", kubeconfig(&clean).to_stored().expose()),
        format!("```yaml\n{clean}```\n"),
        format!("kind: Pod\n---\n{clean}---\n"),
        format!("\"{}\"\n", base64(&clean)),
        base64(&clean).trim_end_matches('=').replace('+', "-").replace('/', "_"),
    ] {
        assert_eq!(kubeconfig(&paste), kubeconfig(&clean), "{paste}");
    }
}

#[test]
fn names_stay_as_they_were_written() {
    for name in ["123", "1.10", "0x1F", "1e3", "yes", "No", "2024-01-02", "12:30"] {
        let text = plane().kubeconfig("x").replace("\"x\"", name);
        assert_eq!(current(load_text(text.as_bytes(), "The text")).unwrap().name, name);
    }
}

#[test]
fn files_with_the_same_names_keep_their_own_server_and_user() {
    let folder = Scratch::create();
    let texts = [("one", "token: first"), ("two", "token: second"), ("three", "token: third")]
        .map(|(host, user)| config(&format!("server: https://{host}.test"), user));
    let userless = config("server: https://four.test", "").replace("- name: u", "- name: v");
    let paths = [
        folder.write("a", &texts[0]),
        folder.path().join("missing"),
        folder.write("b", format!("{}---\n{}", texts[1], texts[2])),
        folder.path().join("./a"),
        folder.write("c", userless),
    ];
    let loaded = load_files(&paths);
    assert_eq!(loaded.problems.iter().map(|problem| problem.code).collect::<Vec<_>>(), [NotFound]);
    assert_eq!(loaded.contexts.iter().map(|it| it.current).collect::<Vec<_>>(), [true, false, false, false]);
    for (context, text) in loaded.contexts.iter().zip(&texts) {
        assert_eq!(context.entry.as_ref().unwrap().inline().unwrap(), kubeconfig(text));
    }
    assert_eq!(loaded.contexts[1].path.as_ref(), Some(&paths[2]));
    assert_error(loaded.contexts[3].entry.clone(), Invalid, "belongs to another server");
}

#[test]
fn a_path_through_a_linked_folder_reaches_the_file_that_the_system_would() {
    let folder = Scratch::create();
    std::fs::create_dir_all(folder.path().join("real/inner")).unwrap();
    std::os::unix::fs::symlink("real/inner", folder.path().join("link")).unwrap();
    folder.write("config", plane().kubeconfig("wrong"));
    folder.write("real/config", plane().kubeconfig("right"));
    assert_eq!(current(load_files(&[folder.path().join("link/../config")])).unwrap().name, "right");
}

#[test]
fn one_bad_entry_does_not_hide_the_rest() {
    let text = "
clusters: [7, {name: good, cluster: {server: a.test}}, {name: bad, cluster: {server: [x]}}]
contexts:
- {name: one, context: {cluster: bad}}
- {name: two, context: {cluster: gone}}
- {name: three, context: text}
- {name: four, context: {cluster: good}}";
    let entries: Vec<_> =
        load_text(text.as_bytes(), "The text").contexts.into_iter().map(|it| it.entry).collect();
    assert_error(entries[0].clone(), Invalid, "The cluster \"bad\" cannot be used. \"server\" must be text");
    assert_error(entries[1].clone(), Invalid, "\"gone\" is not defined");
    assert_error(entries[2].clone(), Invalid, "\"context\" must be");
    assert_eq!(entries[3].as_ref().unwrap().endpoint().server, "http://a.test");
}

#[test]
fn a_broken_document_is_reported_and_does_not_hide_the_rest() {
    let intact = plane().kubeconfig("x");
    let loaded = load_text(format!("{intact}---\nusers: [\n---\n{intact}").as_bytes(), "The text");
    assert_eq!((loaded.contexts.len(), loaded.problems.len()), (2, 1));
    assert!(loaded.problems[0].message.starts_with("The text has a part that is not a kubeconfig"));
}

#[test]
fn named_files_are_listed_first_and_read_only_when_inlined() {
    let folder = Scratch::create();
    let text = config("server: $URL, certificate-authority: ca.crt", "tokenFile: token");
    assert_error(entry(&text), Invalid, "relative path");
    let entry = current(load_files(&[folder.write("config", text)])).unwrap().entry.unwrap();
    assert_eq!(entry.files(), ["ca.crt", "token"].map(|name| folder.path().join(name)));
    assert_error(entry.inline(), NotFound, "ca.crt");
    folder.write("ca.crt", plane().ca_pem());
    folder.write("token", "\u{FEFF}abc\r\n");
    assert_eq!(entry.inline().unwrap(), kubeconfig(&config(TRUSTED, "token: abc")));
}

#[test]
fn the_digest_follows_the_meaning_not_the_layout() {
    let digest = |text: &str| entry(text).unwrap().digest();
    let text = config(TRUSTED, "token: a");
    assert_eq!(digest(&text), digest(&format!("# note\n{}", config(TRUSTED, "token: 'a', as: ''"))));
    assert_ne!(digest(&text), digest(&config(TRUSTED, "token: b")));
    assert_ne!(digest(&text), digest(&text.replace("user: u}", "user: u, namespace: n}")));
}

#[test]
fn a_credential_is_summarised() {
    let key = pki::key();
    let summary = |user: &str| {
        let summary = entry(&config(TRUSTED, user)).unwrap().endpoint().credential;
        (summary.kind, summary.subject.unwrap_or_default(), summary.expires_at.map(|at| at.as_second()))
    };
    let old = pki::user(&pki::sign(&pki::expired("old"), &key), &key.serialize_pem());
    assert_eq!(summary(&old), (CredentialKind::ClientCertificate, "old".into(), Some(1_580_688_000)));
    assert_eq!(
        summary(&format!("token: {}", unsigned_token(7))),
        (CredentialKind::Token, "someone".into(), Some(7))
    );
    assert_eq!(summary("token: opaque"), (CredentialKind::Token, "".into(), None));
    assert_eq!(summary("username: ann, password: b"), (CredentialKind::Password, "ann".into(), None));
    assert_eq!(
        summary(&format!("exec: {{{V1}, command: /opt/aws}}")),
        (CredentialKind::ExecPlugin, "aws".into(), None)
    );
    assert_eq!(summary(""), (CredentialKind::None, "".into(), None));
    assert!(entry(&config(TRUSTED, &old)).unwrap().warnings()[0].contains("expired on 2020-02-03"));
}

#[test]
fn insecure_clusters_are_flagged_and_plain_http_runs_no_plugin() {
    let plugin = format!("exec: {{{V1}, command: aws}}");
    let plain = entry(&config("server: 'http://ann:hunter2@a.test:81/'", &plugin)).unwrap();
    assert_eq!((plain.endpoint().server.as_str(), plain.exec()), ("http://a.test:81", None));
    let unchecked = entry(&config("server: $URL, insecure-skip-tls-verify: true", &plugin)).unwrap();
    for entry in [plain, unchecked] {
        assert!(entry.endpoint().insecure && entry.warnings().len() == 1);
    }
    assert!(!entry(&config(TRUSTED, &plugin)).unwrap().endpoint().insecure);
}

#[test]
fn our_own_export_is_not_offered_as_a_new_cluster() {
    let connected = kubeconfig(&plane().kubeconfig("x"));
    let exported =
        connected.export_with_plugin("x", "/opt/keelyard", &["credential".into(), "id".into()], &[]);
    assert_error(entry(&exported.unwrap()), Conflict, "already connected");
}

#[test]
fn the_stored_forms_stay_readable() {
    let stored = r#"{"apiVersion":"v1","kind":"Config","current-context":"default",
        "clusters":[{"name":"default","cluster":{"server":"https://a.test"}}],
        "users":[{"name":"default","user":{"token":"t","as":"ann"}}],
        "contexts":[{"name":"default","context":{"cluster":"default","user":"default","namespace":"n"}}]}"#;
    let read = Kubeconfig::from_stored(&Secret::new(stored)).unwrap();
    assert_eq!(read, kubeconfig(stored));
    assert_eq!(Credential::from_stored(&Secret::new(r#"{"token":"t"}"#)).ok(), read.fixed_credential());
    assert_error(Kubeconfig::from_stored(&Secret::new("{}")), Storage, "cannot be read");
    let pair = kubeconfig(&config(TRUSTED, "client-certificate-data: $CERT, client-key-data: $KEY"));
    let credential = pair.fixed_credential().unwrap();
    assert_eq!(Credential::from_stored(&credential.to_stored()).unwrap(), credential);
}
