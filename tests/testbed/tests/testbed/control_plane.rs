use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use keelyard_testbed::{ControlPlane, Scratch, SilentServer, kubectl, unrelated_ca_pem};

/// All that kubectl prints, errors too.
fn said(kubeconfig: &str, args: &[&str]) -> String {
    let folder = Scratch::create();
    let output = kubectl(&folder.write("config", kubeconfig)).args(args).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn rights_follow_the_token() {
    let plane = ControlPlane::shared();
    let with = |token| said(&plane.kubeconfig_with_token("a: b", token), &["get", "--raw=/api/v1/nodes"]);
    assert!(with(plane.admin_token()).contains("NodeList"));
    assert!(with(plane.user_token("alice")).contains(r#"User "alice" cannot list"#));
    assert!(with("made-up").contains("must be logged in"));
}

#[test]
fn a_client_certificate_carries_its_user_and_groups() {
    let plane = ControlPlane::shared();
    let (cert, key) = plane.client_cert("erin", &["red", "blue"]);
    let folder = Scratch::create();
    let cert = format!("--client-certificate={}", folder.write("cert", cert).display());
    let key = format!("--client-key={}", folder.write("key", key).display());
    let identity = said(&plane.kubeconfig_with_token("c", ""), &["auth", "whoami", &cert, &key]);
    assert!(identity.contains("erin") && identity.contains("red blue"), "{identity}");
}

#[test]
fn the_server_is_trusted_under_each_name_and_only_with_its_own_ca() {
    let plane = ControlPlane::shared();
    let with = |flag: &str| said(&plane.kubeconfig("c"), &["get", "--raw=/livez", flag]);
    assert_eq!(with("--tls-server-name=api.test"), "ok");
    assert_eq!(with("--tls-server-name=localhost"), "ok");
    if TcpListener::bind("[::1]:0").is_ok() {
        assert_eq!(with(&format!("--server=https://[::1]:{}", plane.port())), "ok");
    }
    let folder = Scratch::create();
    let other = format!("--certificate-authority={}", folder.write("ca", unrelated_ca_pem()).display());
    assert!(with(&other).contains("unknown authority"));
}

#[test]
fn nodes_and_pods_outlive_a_killed_api_server() {
    let plane = ControlPlane::start();
    plane.add_node("first", true, "4", "8Gi");
    plane.apply("apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: c, image: i}]}");
    plane.kill_api_server();
    assert!(TcpStream::connect(("localhost", plane.port())).is_err());
    plane.restart_api_server();
    let row = plane.kubectl(&["get", "nodes", "--no-headers"]);
    assert_eq!(row.split_whitespace().take(3).collect::<Vec<_>>(), ["first", "Ready", "control-plane"]);
    assert_eq!(plane.kubectl(&["get", "node/first", "-o=jsonpath={.status.allocatable.memory}"]), "8Gi");
    assert_eq!(plane.kubectl(&["get", "pods", "-o=name"]), "pod/p\n");
}

#[test]
fn the_silent_server_neither_answers_nor_hangs_up() {
    let server = SilentServer::start();
    let mut stream = TcpStream::connect(server.url().trim_start_matches("https://")).unwrap();
    stream.write_all(b"hello").unwrap();
    stream.set_read_timeout(Some(Duration::from_millis(300))).unwrap();
    let error = stream.read(&mut [0]).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut));
}
