//! Kubeconfigs that we write, used by real kubectl.

use std::os::unix::fs::PermissionsExt;

use keelyard_access::write_private;
use keelyard_model::ErrorCode::{Invalid, Storage};
use keelyard_testbed::{Scratch, assert_no_secret_in};

use crate::support::*;

#[test]
fn kubectl_is_the_same_user_with_either_export() {
    let cluster = format!("{TRUSTED}, tls-server-name: api.test");
    for (name, user) in [
        ("1.10", "token: $BOB"),
        ("arn:aws:eks:x:1:cluster/y", "client-certificate-data: $CERT, client-key-data: $KEY"),
        ("no", "token: $ADMIN, as: 'yes', as-groups: ['1', 'a: b', 1e3, 0x1F, .inf, '-.Inf', '=']"),
    ] {
        let (folder, public) = (Scratch::create(), Scratch::create());
        let text = config(&cluster, user);
        let wanted = we_are(keelyard_access::load_text(text.as_bytes(), "The text")).unwrap();
        let original = kubeconfig(&text);
        let embedded = folder.write("embedded", original.export_with_secrets(name, None).unwrap().expose());
        folder.write("an answer", original.fixed_credential().unwrap().to_exec_output().unwrap().expose());
        let plugin = script(&folder, "a plugin", "cat \"$FOLDER/$1\"");
        let env = [("FOLDER".into(), folder.path().display().to_string())];
        let exported =
            original.export_with_plugin(name, plugin.to_str().unwrap(), &["an answer".into()], &env);
        let through_plugin = public.write("config", exported.unwrap());
        assert_no_secret_in(public.path(), &[plane().user_token("bob"), plane().admin_token(), &carol().1]);
        for path in [embedded, through_plugin] {
            assert_eq!(kubectl_is(kubectl(&[path]).args(["--context", name])), Ok(wanted.clone()));
        }
    }
}

#[test]
fn a_secret_in_an_unusual_place_is_left_out_too() {
    let cluster = "server: 'https://ann:hunter2@a.test/path?key=hunter2', proxy-url: 'http://ann:hunter2@p.test', \
                   extensions: [{name: client.authentication.k8s.io/exec, extension: {key: hunter2}}]";
    let original = kubeconfig(&config(cluster, &format!("exec: {{{V1}, command: x, args: [hunter2]}}")));
    let exported = original.export_with_plugin("x", "plugin", &[], &[]).unwrap();
    assert!(
        !exported.contains("hunter2") && exported.contains(&original.export_warning().unwrap()),
        "{exported}"
    );
    assert_eq!(entry(&exported).unwrap().endpoint().server, "https://a.test/path");
}

#[test]
fn a_proxy_password_that_would_pass_for_a_path_is_refused() {
    let text = config(&format!("{TRUSTED}, proxy-url: 'http://ann:12/hunter2@p.test'"), "token: t");
    assert!(!assert_error(entry(&text), Invalid, "%2F").message.contains("hunter2"));
}

#[test]
fn a_password_cannot_go_through_a_plugin_and_no_credential_needs_none() {
    let export = |user: &str| kubeconfig(&config(TRUSTED, user)).export_with_plugin("x", "plugin", &[], &[]);
    assert_error(export("username: ann, password: b"), Invalid, "with its secrets");
    assert_eq!(entry(&export("").unwrap()).unwrap().exec(), None);
}

#[test]
fn a_private_file_is_private_even_if_it_was_not() {
    let folder = Scratch::create();
    let open = folder.write("open", "old");
    std::fs::set_permissions(&open, PermissionsExt::from_mode(0o644)).unwrap();
    for path in [open, folder.path().join("new/folder/file")] {
        write_private(&path, b"new").unwrap();
        assert_eq!(
            (read(&path).as_str(), path.metadata().unwrap().permissions().mode() & 0o777),
            ("new", 0o600)
        );
    }
    assert_error(write_private(&folder.path().join("new"), b""), Invalid, "folder");
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_error(write_private(&pipe, b""), Storage, "not a regular file");
}
