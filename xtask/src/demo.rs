//! `cargo xtask run --demo`: the window on simulated clouds, in a folder that goes with it.

use std::ffi::OsString;
use std::fs::{self, DirBuilder};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command, ExitCode, Stdio};
use std::time::UNIX_EPOCH;
use std::{env, path};

use anyhow::{Context, Result, ensure};

use crate::checkout::{CLI, Checkout, DESKTOP, TESTBED};
use crate::kubernetes::{self, TOOLS};
use crate::shell::{check_aside, command, say};
use crate::system::as_root;

const OWN_MACHINES: &str = "ssh";
/// Each cloud's provider and account name, and whether it has machines, which need root and a k3s mirror.
const CLOUDS: [(&str, &str, bool); 7] = [
    ("hetzner", "Simulated Hetzner", true),
    ("stackit", "Simulated STACKIT", true),
    ("harvester", "Simulated Harvester", true),
    ("threefold", "Simulated ThreeFold", true),
    ("stackit-ske", "Simulated SKE", false),
    ("alibaba", "Simulated Alibaba", false),
    (OWN_MACHINES, "Simulated machines", true),
];
/// How the variables of the clouds' own tools begin.
const CLOUD_VARIABLES: [&str; 3] = ["HCLOUD_", "STACKIT_", "ALIBABA_CLOUD_"];
/// Variables that lead away from the user's files, each with a file in the demo's folder that does not exist.
const HIDDEN_FILES: [(&str, &str); 4] = [
    ("KUBECONFIG", "kubeconfig"),
    ("HCLOUD_CONFIG", "hcloud.toml"),
    ("STACKIT_CREDENTIALS_PATH", "stackit.json"),
    ("ALIBABA_CLOUD_CONFIG_FILE", "aliyun.json"),
];
const NOTICE: &str = "Demo: the clouds are simulated, and nothing is billed.";
const TESTBED_ADDRESSES: &str = "127.0.0.1,localhost,198.18.0.0/15";
/// No secret: it only keeps the demo out of the keychain.
const PASSPHRASE: &str = "keelyard demo passphrase";

/// Waits for its input to close, which happens however xtask ends. The last line is the id of a window that is
/// still open. The programs of local clusters outlive the window, and are known by the folder in their arguments.
const JANITOR: &str = r#"
PATH=/usr/bin:/bin:$PATH
while read -r line; do window=$line; done
[ -z "$window" ] || kill "$window"
for arguments in $(printf '=%s/\n' "$1" | grep -lsFf - /proc/[0-9]*/cmdline); do
    id=${arguments%/cmdline}
    case $(cat "$id/comm") in etcd | kube-*) kill -s KILL "${id#/proc/}" ;; esac
done
for _ in 1 2 3 4 5; do rm -rf -- "$1" && exit; sleep 1; done
"#;

/// A child that ends when its input closes.
struct Companion(Child);

impl Drop for Companion {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.wait();
    }
}

pub fn run(checkout: &Checkout) -> Result<ExitCode> {
    let tools = kubernetes::programs(&checkout.binary(CLI))?;
    let (folder, mut janitor) = scratch_folder()?;
    let keelyard = |binary| {
        let mut program = command(checkout.binary(binary));
        program.env(TOOLS, &tools).env("KEELYARD_HOME", folder.join("data"));
        program.env("KEELYARD_PASSPHRASE", PASSPHRASE);
        // The window must not offer real clusters and accounts as simulated ones.
        for (name, _) in env::vars_os() {
            if CLOUD_VARIABLES.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                program.env_remove(name);
            }
        }
        program.envs(HIDDEN_FILES.map(|(name, file)| (name, folder.join(file))));
        // Nor may it reach a real cloud: what it ordered there would be forgotten with the folder.
        for (name, value) in [("https_proxy", "http://127.0.0.1:1"), ("no_proxy", TESTBED_ADDRESSES)] {
            program.env(name, value).env(name.to_uppercase(), value);
        }
        program
    };
    let (mut window, mut testbeds) = (keelyard(DESKTOP), Vec::new());
    // The window has one mirror: the first testbed's, whose address the later ones take too.
    let mut mirror: Option<String> = None;
    for (provider, account, has_machines) in CLOUDS {
        let cloud = folder.join(provider);
        let mut up = testbed(checkout, &tools, provider, has_machines);
        if let Some(address) = mirror.as_ref().filter(|_| has_machines) {
            up.arg("--mirror-also-at").arg(address);
        }
        testbeds.push(start_testbed(up, provider, &cloud)?);
        let add = ["account", "add", account, "--provider", provider, "-f"];
        check_aside(keelyard(CLI).args(add).arg(cloud.join("account.json")))?;
        if has_machines && mirror.is_none() {
            let address = mirror.insert(mirror_address(&cloud)?);
            window.env("KEELYARD_K3S_MIRROR", format!("http://{address}"));
        }
    }
    // The window asks for both, and nothing else there tells them.
    let hosts = hosts(&folder.join(OWN_MACHINES))?.join(", ");
    let notice = format!("{NOTICE} Vault passphrase: “{PASSPHRASE}”. Your own machines: {hosts}.");
    window.env("KEELYARD_NOTICE", notice);
    say(format_args!("for kubectl, first run: export KEELYARD_PASSPHRASE='{PASSPHRASE}'"));
    say(format_args!("docs/demo.md says what to try"));
    say(format_args!("opening the demo; {} goes when the window closes", folder.display()));
    let mut window = window.spawn().context("could not open the window")?;
    let notes = janitor.0.stdin.as_mut().context("the janitor has no input")?;
    writeln!(notes, "{}", window.id())?;
    let ended = window.wait()?;
    writeln!(notes)?;
    Ok(ended.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

fn scratch_folder() -> Result<(PathBuf, Companion)> {
    let name = format!("keelyard-demo-{}-{}", process::id(), UNIX_EPOCH.elapsed()?.subsec_nanos());
    let folder = path::absolute(env::temp_dir().join(name))?;
    DirBuilder::new()
        .mode(0o700)
        .create(&folder)
        .with_context(|| format!("could not create {}", folder.display()))?;
    let mut shell = command("/bin/sh");
    // Its own group, so that Ctrl-C leaves it to clean up.
    shell.args(["-c", JANITOR, "janitor"]).arg(&folder).stdin(Stdio::piped()).process_group(0);
    Ok((folder, Companion(shell.spawn().context("could not run /bin/sh")?)))
}

/// Only a testbed with machines runs as root, for their namespaces.
fn testbed(checkout: &Checkout, tools: &Path, provider: &str, has_machines: bool) -> Command {
    let mut up;
    if has_machines {
        say(format_args!("starting the simulated {provider}, whose machines need root"));
        let mut setting = OsString::from(format!("{TOOLS}="));
        setting.push(tools);
        up = as_root();
        up.arg(setting).arg(checkout.binary(TESTBED));
    } else {
        say(format_args!("starting the simulated {provider}"));
        up = command(checkout.binary(TESTBED));
        up.env(TOOLS, tools);
    }
    up.args(["up", provider, "--seed", "--until-input-ends"]);
    up
}

fn start_testbed(mut up: Command, provider: &str, folder: &Path) -> Result<Companion> {
    // Made here, so that we can remove whatever root leaves in it.
    fs::create_dir(folder).with_context(|| format!("could not create {}", folder.display()))?;
    up.arg("--dir").arg(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut testbed =
        Companion(up.spawn().context("could not start the testbed; its machines need root or sudo")?);
    let output = BufReader::new(testbed.0.stdout.take().context("the testbed has no output")?);
    ensure!(
        output.lines().map_while(Result::ok).any(|line| line == "ready"),
        "the simulated {provider} did not start, for the reason above"
    );
    Ok(testbed)
}

fn example_spec(cloud: &Path) -> Result<String> {
    fs::read_to_string(cloud.join("cluster.yaml")).context("the testbed wrote no cluster.yaml")
}

fn hosts(cloud: &Path) -> Result<Vec<String>> {
    let spec = example_spec(cloud)?;
    let lists = spec.lines().filter_map(|line| line.split_once("hosts: [")?.1.split_once(']'));
    Ok(lists.map(|(list, _)| list.to_owned()).collect())
}

fn mirror_address(cloud: &Path) -> Result<String> {
    let spec = example_spec(cloud)?;
    let mirror = spec.lines().find_map(|line| line.trim().strip_prefix("mirror: http://"));
    Ok(mirror.context("the testbed's cluster.yaml names no mirror")?.to_owned())
}
