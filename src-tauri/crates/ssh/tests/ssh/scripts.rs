use std::time::Duration;

use keelyard_model::{ErrorCode, Secret};
use keelyard_ssh::{Route, Session};
use keelyard_testbed::Machine;

use crate::support::{Bed, DEADLINE, failure, run};

fn with_password(bed: &Bed, user: &str, password: &str) -> Route {
    Route { sudo_password: Some(Secret::new(password)), ..bed.route(user) }
}

#[tokio::test]
async fn script_input_and_output_are_exact_under_any_shell_and_sudo_rule() {
    let Some(bed) = Bed::start() else { return };
    bed.machine.stdout(
        r#"for home in /root /home/*; do
             mkdir -p $home/.config/fish
             echo 'echo Welcome; printf "no line end"; sh -c "echo Password: >&2"' |
               tee $home/.bashrc $home/.cshrc $home/.config/fish/config.fish
             echo 'set -x' >> $home/.bashrc
           done; chown -R ops /home/ops; chown -R guarded /home/guarded"#,
    );
    let script = "id -u\ncat <<'END'\n\\n \\c %s $HOME 'é' \"!\"\t\nEND\ncat\necho complaint >&2\nexit 7";
    let input: Vec<u8> = b"keelyard-script\nkeelyard-begin\n".iter().copied().chain(0..=255).collect();
    let expected = ["0\n\\n \\c %s $HOME 'é' \"!\"\t\n".as_bytes(), &input].concat();
    for shell in ["/bin/bash", "/bin/dash", "/usr/bin/tcsh", "/usr/bin/fish"] {
        bed.machine.stdout(&format!("sed -i -E '/^(root|ops|guarded):/ s|[^:]*$|{shell}|' /etc/passwd"));
        // Only `guarded` is asked for the password. For the others it must not end up in the input.
        let routes = ["root", "ops", "guarded"].map(|user| with_password(&bed, user, Machine::SUDO_PASSWORD));
        for route in routes.into_iter().chain([bed.route("ops")]) {
            let case = format!("{} with {shell}", route.target.user);
            let output = run(&route, script, &input).await.unwrap_or_else(|error| panic!("{case}: {error}"));
            assert_eq!(
                (output.code, &output.stdout, &*output.stderr),
                (7, &expected, "complaint\n"),
                "{case}"
            );
        }
    }
}

#[tokio::test]
async fn neither_password_nor_script_is_in_a_command_line_or_an_environment() {
    let Some(bed) = Bed::start() else { return };
    let script = ": token-in-the-script; cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ";
    let output = run(&with_password(&bed, "guarded", Machine::SUDO_PASSWORD), script, b"").await.unwrap();
    let seen = String::from_utf8_lossy(&output.stdout);
    assert!(seen.contains("SUDO_USER=guarded") && seen.contains("sudo\0-S"));
    assert!(!seen.contains(Machine::SUDO_PASSWORD) && !seen.contains("token-in-the-script"));
}

#[tokio::test]
async fn lacking_rights_is_explained_and_runs_nothing() {
    let Some(bed) = Bed::start() else { return };
    let cases = [
        (bed.route("guarded"), ErrorCode::Forbidden, "without a password"),
        (
            with_password(&bed, "guarded", "touch /tmp/ran"),
            ErrorCode::Unauthorized,
            "did not accept the password",
        ),
        (bed.route("plain"), ErrorCode::Forbidden, "plain cannot"),
    ];
    for (route, code, cause) in cases {
        let error = run(&route, "touch /tmp/ran", b"").await.unwrap_err();
        assert!(error.code == code && error.message.contains(cause), "{error}");
        assert!(!error.to_string().contains("touch"));
    }
    bed.machine.stdout("test ! -e /tmp/ran");

    bed.machine.stdout(r#"sed -i 's|^|command="echo Please log in as ubuntu" |' /root/.ssh/authorized_keys"#);
    let error = failure(&bed.route("root")).await;
    assert!(
        error.code == ErrorCode::Forbidden && error.message.contains("Please log in as ubuntu"),
        "{error}"
    );

    bed.machine.stdout("mount --bind /dev/null /usr/bin/sudo");
    let error = failure(&bed.route("ops")).await;
    assert!(error.code == ErrorCode::Forbidden && error.message.contains("cannot become root"), "{error}");
}

#[tokio::test]
async fn more_than_a_window_of_data_flows_both_ways_or_is_left_unread() {
    let Some(bed) = Bed::start() else { return };
    let mut input = vec![0; 6 << 20];
    fastrand::Rng::with_seed(1).fill(&mut input);
    assert!(run(&bed.route("ops"), "cat", &input).await.unwrap().stdout == input);
    assert_eq!(run(&bed.route("ops"), "exit 3", &input).await.unwrap().code, 3);
}

#[tokio::test]
async fn limits_end_a_script_and_leave_the_session_usable() {
    let Some(bed) = Bed::start() else { return };
    let session = Session::open(&bed.route("root")).await.unwrap();
    let error = session.run_as_root("sleep 600", b"", Duration::from_secs(1), 0).await.unwrap_err();
    assert_eq!(error.code, ErrorCode::TimedOut);
    // More often than the ten channels that sshd allows at once.
    for _ in 0..12 {
        let error = session.run_as_root("exec yes", b"", DEADLINE, 100).await.unwrap_err();
        assert!(error.message.contains("more than 100 bytes"), "{error}");
    }
    assert_eq!(session.run_as_root("kill -9 $$", b"", DEADLINE, 0).await.unwrap().code, 255);
}
