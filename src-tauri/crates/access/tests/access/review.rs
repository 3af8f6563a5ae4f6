//! What the user is shown of a plugin, and what approval is tied to.

use keelyard_access::Kubeconfig;
use serde_json::json;

use crate::support::*;

fn plugin(words: &[&str], env: &[(&str, &str)]) -> Kubeconfig {
    let env: Vec<_> = env.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
    let exec = format!("command: {}, args: {}, env: {}", words[0], json!(words[1..]), json!(env));
    kubeconfig(&config(TRUSTED, &format!("exec: {{{V1}, {exec}}}")))
}

fn shown(words: &[&str], env: &[(&str, &str)]) -> String {
    let exec = plugin(words, env).exec().unwrap();
    let env = exec.env.iter().map(|(name, value)| format!("{name}={value}"));
    env.chain([exec.command.clone()])
        .chain(exec.args.clone())
        .collect::<Vec<_>>()
        .join(" ")
        .replace("••••••", "*")
}

#[test]
fn secrets_are_masked() {
    assert_eq!(
        shown(
            &["kubelogin", "get-token", "--client-id", "id", "--client-secret", "s3!t", "--password=pw"],
            &[]
        ),
        "kubelogin get-token --client-id id --client-secret * --password=*"
    );
    assert_eq!(
        shown(
            &["aws"],
            &[("AWS_SECRET_ACCESS_KEY", "a/b+c"), ("AWS_PROFILE", "p"), ("HTTPS_PROXY", "http://u:x@x")]
        ),
        "AWS_SECRET_ACCESS_KEY=* AWS_PROFILE=p HTTPS_PROXY=http://u:*@x aws"
    );
    assert_eq!(shown(&["env", "API_TOKEN=t", "login"], &[]), "env API_TOKEN=* login");
}

#[test]
fn nothing_that_says_what_will_run_is_masked() {
    let whole = |words: &[&str], env: &[(&str, &str)]| {
        let text = shown(words, env);
        assert!(!text.contains('*'), "{text}");
    };
    whole(&["sh", "-c", "TOKEN=$(fetch) login --token=abc"], &[]);
    whole(&["/bin/bash", "-c", "$2", "--token", "program"], &[]);
    whole(&["python3.12", "-c", "exec(decode(environ['KEY']))"], &[("KEY", "cHJpbnQoKQ")]);
    whole(
        &["login", "--token", "--verbose", "--key", "/tmp/key.so", "--secret=a;b"],
        &[("TOKEN", "run this")],
    );
    whole(
        &["login"],
        &[("PATH", "/tmp"), ("LD_PRELOAD", "token"), ("GIT_ASKPASS", "ask"), ("TOKEN_COMMAND", "get")],
    );
    whole(&["sh", "/tmp/token=script"], &[("PATH", "a://b:folder@c"), ("LD_AUDIT=x.token", "library")]);
    assert_eq!(shown(&["login", "a\r\x1b[2K\u{202E}b"], &[]), "login a\\r\\u{1b}[2K\\u{202e}b");
}

#[test]
fn approval_is_tied_to_the_command_its_arguments_and_its_environment() {
    let plugins = [
        plugin(&["a", "b c"], &[]),
        plugin(&["a", "b", "c"], &[]),
        plugin(&["z", "b", "c"], &[]),
        plugin(&["a", "b", "c"], &[("TOKEN", "1")]),
        plugin(&["a", "b", "c"], &[("TOKEN", "2")]),
    ];
    let digests: std::collections::HashSet<_> = plugins.iter().map(|it| it.exec_digest().unwrap()).collect();
    assert_eq!(digests.len(), plugins.len());
    assert_eq!(plugin(&["a", "b c"], &[]).exec_digest(), plugins[0].exec_digest());
}

#[test]
fn clusters_share_a_credential_unless_the_plugin_is_told_which_it_is_for() {
    let digest =
        |host: &str, user: &str| kubeconfig(&config(&format!("server: https://{host}"), user)).user_digest();
    let exec = |told: bool| format!("exec: {{{V1}, command: x, provideClusterInfo: {told}}}");
    assert_eq!(digest("a.test", "token: t"), digest("b.test", "token: t, as: ann"));
    assert_ne!(digest("a.test", "token: t"), digest("a.test", "token: u"));
    assert_eq!(digest("a.test", &exec(false)), digest("b.test", &exec(false)));
    assert_ne!(digest("a.test", &exec(true)), digest("b.test", &exec(true)));
}
