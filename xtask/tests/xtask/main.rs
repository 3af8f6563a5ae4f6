//! The real xtask on a make-believe machine, where every program that it calls is `stub.sh`.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod demo;
mod linters;
mod package;

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use keelyard_testbed::Scratch;

const STUBS: &str = "actionlint appstreamcli apt-get busybox cargo cargo-deny chmod containerd desktop-file-validate \
    dpkg dpkg-deb dpkg-query dpkg-shlibdeps env first-test id keelyard keelyard-desktop keelyard-testbed micromamba \
    nice node npm pyflakes3 rpmbuild runc second-test strip sudo systemctl";

struct Machine(Scratch);

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
    calls: Vec<String>,
}

impl Machine {
    fn without(absent: &[&str]) -> Self {
        let home = Scratch::create();
        let stub = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/xtask/stub.sh");
        for name in STUBS.split(' ').filter(|name| !absent.contains(name)) {
            symlink(stub, home.path().join(name)).unwrap();
        }
        // Copied by another process: a file that this one had open for writing might be too busy to run.
        assert!(
            Command::new("cp").arg(env!("CARGO_BIN_EXE_xtask")).arg(home.path()).status().unwrap().success()
        );
        fs::create_dir(home.path().join("ui")).unwrap();
        home.write("ui/package-lock.json", "{}");
        for name in [".github", "icons", "packaging", "LICENSE"] {
            symlink(format!("{}/../{name}", env!("CARGO_MANIFEST_DIR")), home.path().join(name)).unwrap();
        }
        for name in ["linked", "also-linked"] {
            fs::create_dir_all(home.path().join("crates").join(name)).unwrap();
            home.write(&format!("crates/{name}/LICENSE-MIT"), "The crates' terms");
        }
        Self(home)
    }

    fn xtask(&self, arguments: &[&str], variables: &[(&str, &str)]) -> Run {
        let (home, calls) = (self.0.path(), self.0.write("calls", ""));
        let mut command = Command::new(home.join("xtask"));
        command.args(arguments).env_clear().envs([("HOME", home), ("PATH", home)]).env("DISPLAY", ":0");
        command.env("CARGO_MANIFEST_DIR", home.join("xtask")).envs(variables.iter().copied());
        let output = command.output().unwrap();
        Run {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            calls: fs::read_to_string(calls).unwrap().lines().map(String::from).collect(),
        }
    }

    fn ran_with_cache(&self, program: &str) -> String {
        format!(
            "{program} ran with tools={}/.cache/keelyard-dev/kubernetes-1.34/bin\n",
            self.0.path().display()
        )
    }
}

impl Run {
    fn call(&self, part: &str) -> Option<&str> {
        self.calls.iter().find(|call| call.contains(part)).map(String::as_str)
    }
}

#[test]
fn each_task_installs_only_its_own_missing_packages_with_sudo_only_when_not_root() {
    let machine = Machine::without(&[]);
    let missing = ("STUB_MISSING", "cmake libwebkit2gtk-4.1-dev xvfb");
    for (task, packages) in [("cli", "cmake"), ("run", "cmake libwebkit2gtk-4.1-dev"), ("test", missing.1)] {
        for (user, first_word) in [("0", "env "), ("1000", "sudo ")] {
            let run = machine.xtask(&[task], &[missing, ("STUB_USER", user)]);
            let install = run.call("install --yes").unwrap();
            assert!(install.starts_with(first_word) && install.ends_with(&format!("recommends {packages}")));
            assert!(run.stderr.contains(&format!("installing missing packages: {packages}\n")));
        }
    }
    assert_eq!(machine.xtask(&["test"], &[]).call("DEBIAN_FRONTEND"), None);
}

#[test]
fn the_ssh_service_is_kept_off_only_where_xtask_brings_it() {
    let machine = Machine::without(&[]);
    let missing = ("STUB_MISSING", "openssh-server");
    let run = machine.xtask(&["test"], &[missing]);
    let position = |part| run.calls.iter().position(|call| call.contains(part)).unwrap();
    assert!(position("sshd_not_to_be_run") < position("install --yes"));
    let run = machine.xtask(&["test"], &[missing, ("STUB_FAILS", "*sshd_not_to_be_run")]);
    assert_eq!((run.code, run.call("install --yes")), (1, None));
    assert_eq!(machine.xtask(&["test"], &[("STUB_MISSING", "xvfb")]).call("sshd_not_to_be_run"), None);
}

#[test]
fn the_containerd_service_is_switched_off_only_where_xtask_brings_it() {
    let missing = ("STUB_MISSING", "xvfb containerd runc busybox-static");
    let remedies =
        |run: &Run| ["disable", "stop"].map(|verb| run.call(&format!("systemctl {verb}")).is_some());
    let bare = Machine::without(&["containerd", "runc", "busybox"]);
    let run = bare.xtask(&["test"], &[missing]);
    assert!(run.call("install --yes").unwrap().ends_with(missing.1));
    assert_eq!(remedies(&run), [true, true]);
    assert_eq!(remedies(&bare.xtask(&["test"], &[missing, ("STUB_SERVICE", "inactive")])), [true, false]);
    let run = bare.xtask(&["test"], &[missing, ("STUB_FAILS", "*install --yes*")]);
    assert_eq!((run.code, remedies(&run)), (1, [true, true]));

    // As with Docker's containerd.io: the programs are there, and Debian's packages are not.
    let run = Machine::without(&[]).xtask(&["test"], &[missing]);
    assert!(run.call("install --yes").unwrap().ends_with("recommends xvfb"));
    assert_eq!(run.call("systemctl"), None);
}

#[test]
fn a_cache_without_the_kubelet_is_completed_in_place() {
    let machine = Machine::without(&[]);
    let kubelet = machine.0.path().join(".cache/keelyard-dev/kubernetes-1.34/bin/kubelet");
    machine.xtask(&["test"], &[]);
    fs::remove_file(&kubelet).unwrap();
    let run = machine.xtask(&["run"], &[("STUB_FAILS", "micromamba create*")]);
    assert_eq!(run.stdout, machine.ran_with_cache("keelyard-desktop"));
    fs::write(kubelet.with_file_name("etcd"), "in use").unwrap();
    assert_eq!(machine.xtask(&["test"], &[]).code, 0);
    assert!(kubelet.exists() && fs::read(kubelet.with_file_name("etcd")).unwrap() == b"in use");
    assert_eq!(machine.xtask(&["test"], &[]).call("micromamba"), None);
}

#[test]
fn another_linux_is_told_what_it_needs() {
    let run = Machine::without(&["apt-get", "dpkg-query"]).xtask(&["run"], &[]);
    assert!(run.code == 0 && run.stderr.contains("libwebkit2gtk-4.1-dev"));
}

#[test]
fn a_second_run_fetches_nothing_until_the_lock_file_changes() {
    let machine = Machine::without(&[]);
    let fetches = |run: Run| {
        assert_eq!(run.stdout, machine.ran_with_cache("keelyard-desktop"));
        ["npm ci", "micromamba create"].map(|part| run.call(part).is_some())
    };
    assert_eq!(fetches(machine.xtask(&["run"], &[])), [true, true]);
    assert_eq!(fetches(machine.xtask(&["run"], &[])), [false, false]);
    machine.0.write("ui/package-lock.json", "second");
    assert_eq!(fetches(machine.xtask(&["run"], &[])), [true, false]);
}

#[test]
fn the_command_line_needs_no_node_and_keeps_its_output_and_exit_code() {
    let machine = Machine::without(&["node", "npm", "micromamba"]);
    let run = machine.xtask(&["cli", "list", "-o", "json"], &[("DISPLAY", "")]);
    assert_eq!(run.stdout, machine.ran_with_cache("keelyard"));
    assert!(run.call("keelyard tools install --dir").is_some());
    assert_eq!(run.calls.last().unwrap(), "keelyard list -o json");
    assert_eq!(machine.xtask(&["cli", "list"], &[("STUB_FAILS", "keelyard list")]).code, 7);
}

#[test]
fn a_failed_fetch_stops_the_tests_but_not_the_window() {
    let machine = Machine::without(&[]);
    let fails = [("STUB_FAILS", "*/keelyard-dev/*")];
    let run = machine.xtask(&["run"], &fails);
    assert_eq!((run.code, run.stdout.as_str()), (0, "keelyard-desktop ran with tools=\n"));
    let run = machine.xtask(&["test"], &fails);
    assert_eq!((run.code, run.call("cargo test")), (1, None));
}

#[test]
fn a_tools_folder_that_is_set_is_used_as_it_is() {
    let run = Machine::without(&[]).xtask(&["test"], &[("KEELYARD_TOOLS", "/my tools")]);
    assert!(run.stdout.contains("first-test ran with tools=/my tools\n"), "{}", run.stdout);
    assert_eq!(run.call("micromamba"), None);
}

#[test]
fn every_test_binary_runs_although_one_fails_and_none_is_no_success() {
    let machine = Machine::without(&[]);
    let run = machine.xtask(&["test"], &[("STUB_FAILS", "first-test*")]);
    assert!(run.code == 1 && run.stderr.ends_with("tests failed in: first-test\n"), "{}", run.stderr);
    assert!(run.stdout.contains("second-test ran") && !run.stdout.contains("keelyard ran"));
    assert_eq!(machine.xtask(&["test"], &[("STUB_BUILT", "keelyard:false")]).code, 1);
}

#[test]
fn any_failing_check_fails_the_tests() {
    let machine = Machine::without(&[]);
    assert_eq!(machine.xtask(&["test"], &[]).code, 0);
    let npm = ["npm run lint", "npm run typecheck", "npm run test", "npm run build"];
    let cargo = ["cargo fmt --all*", "cargo clippy*-D warnings", "cargo build*", "cargo test*"];
    let others =
        ["pyflakes3 tests", "cargo-deny*licenses bans sources", "actionlint*release.yml", "dpkg-deb*"];
    for check in [npm, cargo, others].concat() {
        assert_eq!(machine.xtask(&["test"], &[("STUB_FAILS", check)]).code, 1, "{check}");
    }
}

#[test]
fn an_old_node_a_missing_display_and_a_wrong_task_are_explained() {
    let machine = Machine::without(&[]);
    for (task, variable, code, words) in [
        ("run", ("STUB_NODE", "v18.19.0"), 1, "node is v18.19.0"),
        ("run", ("DISPLAY", ""), 1, "no display"),
        ("rnu", ("DISPLAY", ":0"), 2, "Usage"),
    ] {
        let run = machine.xtask(&[task], &[variable]);
        assert!(run.code == code && run.stderr.contains(words), "{}", run.stderr);
    }
}
