use keelyard_model::{ErrorCode, TerminalInput, TerminalSize};
use keelyard_ssh::{HostKey, Session, learn_host_key};
use keelyard_testbed::{Machine, MachineOptions, Port, Scratch, SilentServer, eventually};
use tokio::sync::mpsc::Receiver;
use tokio::time::timeout;

use crate::support::{Bed, DEADLINE, failure, host_key, identity, run, shell};

fn wait_for_no_connection(machine: &Machine) {
    let established = "awk '$4 == \"01\"' /proc/net/tcp /proc/net/tcp6 2>/dev/null || true";
    eventually("the connections to close", || machine.stdout(established).is_empty().then_some(()));
}

#[tokio::test(flavor = "multi_thread")]
async fn no_user_is_named_to_a_host_whose_key_is_unknown_or_changed() {
    let Some(bed) = Bed::start() else { return };
    bed.configure_sshd("LogLevel DEBUG1");
    let mut route = bed.route("guarded");
    let old = host_key(&bed.machine);
    assert_eq!(learn_host_key(&[], &route.target.host, 22, &[]).await.unwrap(), old);

    bed.machine.replace_host_key();
    route.target.if_untrusted = Some("Do this.".into());
    let error = failure(&route).await;
    assert_eq!((error.code, error.action.as_str()), (ErrorCode::Untrusted, "Do this."));
    for key in [old, host_key(&bed.machine)] {
        assert!(error.message.contains(&key.fingerprint()), "{error}");
    }
    route.target.trusted.clear();
    assert_eq!(failure(&route).await.code, ErrorCode::Untrusted);

    wait_for_no_connection(&bed.machine);
    let log = || bed.machine.stdout("cat /var/log/sshd.log");
    assert!(!log().contains("userauth-request"), "{}", log());
    run(&bed.route("ops"), "true", b"").await.unwrap();
    assert!(log().contains("userauth-request for user ops"));
}

#[tokio::test]
async fn the_host_is_asked_for_the_type_of_key_that_is_known() {
    let Some(bed) = Bed::start() else { return };
    let keys = ["rsa", "ecdsa"].map(|kind| {
        let script = format!("cd /etc/ssh; ssh-keygen -q -t {kind} -N '' -f {kind}; cat {kind}.pub");
        HostKey::parse(&bed.machine.stdout(&script)).unwrap()
    });
    bed.configure_sshd("HostKey /etc/ssh/rsa\nHostKey /etc/ssh/ecdsa");
    let mut route = bed.route("root");
    for key in keys {
        route.target.trusted = vec![key.clone()];
        assert_eq!(learn_host_key(&[], &route.target.host, 22, &route.target.trusted).await.unwrap(), key);
        Session::open(&route).await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_private_machine_is_reached_through_checked_jump_hosts() {
    let Some(bed) = Bed::start() else { return };
    let [inner, private] =
        [(); 2].map(|()| bed.network.add(MachineOptions { private: true, ..Default::default() }));
    let mut route = bed.route_to(&private, "ops");
    route.jumps = vec![bed.route("plain").target, bed.route_to(&inner, "plain").target];
    assert_eq!(learn_host_key(&route.jumps, &route.target.host, 22, &[]).await.unwrap(), host_key(&private));
    let output = run(&route, "uname -n", b"").await.unwrap();
    assert_eq!(output.stdout, format!("{}\n", private.name()).as_bytes());
    [&bed.machine, &inner, &private].into_iter().for_each(wait_for_no_connection);

    let mut closed = route.clone();
    closed.target.port = 2222;
    let error = failure(&closed).await;
    assert!(error.is_transient() && error.message.contains("jump host"), "{error}");

    inner.replace_host_key();
    let error = failure(&route).await;
    assert!(error.code == ErrorCode::Untrusted && error.message.contains(&route.jumps[1].host), "{error}");

    bed.configure_sshd("AllowTcpForwarding no");
    let error = failure(&route).await;
    assert!(error.code == ErrorCode::Forbidden && error.action.contains("AllowTcpForwarding"), "{error}");
}

#[tokio::test]
async fn many_logins_at_once_stay_within_what_sshd_allows() {
    let Some(bed) = Bed::start() else { return };
    let mut logins = tokio::task::JoinSet::new();
    for _ in 0..32 {
        let route = bed.route("root");
        logins.spawn(async move { Session::open(&route).await.map(drop) });
    }
    logins.join_all().await.into_iter().for_each(Result::unwrap);
}

#[tokio::test]
async fn a_rejected_login_says_why() {
    let Some(bed) = Bed::start() else { return };
    bed.configure_sshd(
        "PasswordAuthentication yes\nMatch User ops\nAuthenticationMethods publickey,password",
    );
    let mut stranger = bed.route("root");
    let key = shell(Scratch::create().path(), "ssh-keygen -q -t ed25519 -N '' -f key; cat key");
    stranger.target.identity = identity(&key, None);
    let cases = [
        (stranger, "the key SHA256:"),
        (bed.route("nobody-here"), "nobody-here"),
        (bed.route("ops"), "second factor"),
    ];
    for (route, cause) in cases {
        let error = failure(&route).await;
        assert!(error.code == ErrorCode::Unauthorized && error.message.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_closed_port_and_a_silent_one_are_transient_failures() {
    let (closed, silent) = (Port::reserve(), SilentServer::start());
    let silent_port = silent.url().rsplit(':').next().unwrap().parse().unwrap();
    for (port, code) in [(closed.number(), ErrorCode::Unavailable), (silent_port, ErrorCode::TimedOut)] {
        let error =
            timeout(DEADLINE, learn_host_key(&[], "127.0.0.1", port, &[])).await.unwrap().unwrap_err();
        assert!(error.code == code && error.message.contains(&format!("127.0.0.1:{port}")), "{error}");
    }
}

#[tokio::test]
async fn a_machine_that_goes_silent_is_given_up_before_the_deadline() {
    let Some(bed) = Bed::start() else { return };
    let session = Session::open(&bed.route("root")).await.unwrap();
    bed.machine.power_off();
    let error = session.run_as_root("true", b"", DEADLINE, 0).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::Unavailable, "{error}");
}

async fn read_until(output: &mut Receiver<Vec<u8>>, wanted: &str) {
    let mut shown = String::new();
    while !shown.contains(wanted) {
        let more = timeout(DEADLINE, output.recv()).await.ok().flatten();
        shown.push_str(&String::from_utf8_lossy(&more.unwrap_or_else(|| panic!("no {wanted} in {shown}"))));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_terminal_has_a_size_and_ends_from_either_side() {
    let Some(bed) = Bed::start() else { return };
    for ends_with_exit in [true, false] {
        let session = Session::open(&bed.route("plain")).await.unwrap();
        let (input, mut output) = session.terminal(TerminalSize { columns: 91, rows: 33 }).await.unwrap();
        input.send(TerminalInput::Keys(b"echo $(id -un) $(stty size)\n".into())).await.unwrap();
        read_until(&mut output, "plain 33 91").await;
        input.send(TerminalInput::Resize(TerminalSize { columns: 120, rows: 40 })).await.unwrap();
        input.send(TerminalInput::Keys(b"stty size\n".into())).await.unwrap();
        read_until(&mut output, "40 120").await;
        if ends_with_exit {
            input.send(TerminalInput::Keys(b"exit\n".into())).await.unwrap();
        } else {
            drop(input);
        }
        while timeout(DEADLINE, output.recv()).await.unwrap().is_some() {}
        wait_for_no_connection(&bed.machine);
    }
}
