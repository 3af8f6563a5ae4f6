use std::fs;
use std::path::Path;

use keelyard_testbed::eventually;

use crate::{Machine, Run};

fn folder(run: &Run) -> &str {
    run.call("keelyard-testbed up").unwrap().rsplit(' ').next().unwrap().strip_suffix("/hetzner").unwrap()
}

#[test]
fn only_testbeds_with_machines_run_as_root_and_everything_goes_with_the_window() {
    let machine = Machine::without(&[]);
    for (user, first_word) in [("0", "env "), ("1000", "sudo ")] {
        let variables = [
            ("STUB_USER", user),
            ("HCLOUD_TOKEN", "real"),
            ("KUBECONFIG", "/real"),
            ("STACKIT_SERVICE_ACCOUNT_KEY", "real"),
            ("ALIBABA_CLOUD_ACCESS_KEY_SECRET", "real"),
        ];
        let run = machine.xtask(&["run", "--demo"], &variables);
        assert_eq!(run.code, 0, "{}", run.stderr);
        let folder = folder(&run);
        let (before, ends) = run.calls.split_at(run.calls.len() - 7);
        let [.., window, saw] = before else { panic!("{:?}", run.calls) };
        assert_eq!(window.trim(), "keelyard-desktop");
        assert_eq!(ends, ["the testbed ended"; 7]);
        for (provider, account, has_machines) in [
            ("hetzner", "Hetzner", true),
            ("stackit", "STACKIT", true),
            ("harvester", "Harvester", true),
            ("threefold", "ThreeFold", true),
            ("stackit-ske", "SKE", false),
            ("alibaba", "Alibaba", false),
            ("ssh", "machines", true),
        ] {
            let up = run.call(&format!("up {provider} --seed")).unwrap();
            assert!(up.starts_with(if has_machines { first_word } else { "keelyard-testbed " }), "{up}");
            assert_eq!(up.contains("KEELYARD_TOOLS=/"), has_machines);
            assert_eq!(
                up.contains("--mirror-also-at mirror.invalid "),
                has_machines && provider != "hetzner"
            );
            let file = format!("{folder}/{provider}/account.json");
            let add = format!("keelyard account add Simulated {account} --provider {provider} -f {file}");
            assert!(before.contains(&add), "{before:?}");
        }
        for setting in [
            &format!("home={folder}/data "),
            &format!("kubeconfig={folder}/kubeconfig "),
            &format!("stackit={folder}/stackit.json "),
            &format!("alibaba={folder}/aliyun.json "),
            "passphrase=set ",
            "token= ",
            "proxy=http://127.0.0.1:1 ",
            "mirror=http://mirror.invalid ",
            "simulated, and nothing is billed.",
            "passphrase: “keelyard demo passphrase”.",
            "machines: first.invalid, second.invalid.",
        ] {
            assert!(saw.contains(setting), "{saw}");
        }
        assert!(!Path::new(folder).exists());

        let local_cluster = fs::read_to_string(machine.0.path().join("etcd.pid")).unwrap();
        let arguments = || fs::read(format!("/proc/{}/cmdline", local_cluster.trim())).unwrap_or_default();
        eventually("the local cluster to end", || arguments().is_empty().then_some(()));
    }
}

#[test]
fn a_failed_step_opens_no_window_and_leaves_nothing() {
    let machine = Machine::without(&[]);
    for (step, testbed_ran) in [("*keelyard-testbed up*", false), ("keelyard account add*", true)] {
        let run = machine.xtask(&["run", "--demo"], &[("STUB_FAILS", step)]);
        assert_eq!((run.code, run.stdout.as_str()), (1, ""), "{step}");
        assert_eq!(run.call("the testbed ended").is_some(), testbed_ran);
        assert!(!Path::new(folder(&run)).exists());
    }
}

#[test]
fn the_demo_installs_what_machines_need_but_no_test_tools() {
    let missing = ("STUB_MISSING", "nftables python3-yaml xvfb");
    let machine = Machine::without(&[]);
    let run = machine.xtask(&["run", "--demo"], &[missing]);
    assert!(run.call("install --yes").unwrap().ends_with("recommends nftables python3-yaml"));
    assert_eq!(machine.xtask(&["run"], &[missing]).call("install --yes"), None);
}
