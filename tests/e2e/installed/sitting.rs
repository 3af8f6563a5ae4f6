//! What the user does with the installed package. This part runs inside the private system.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use keelyard_testbed::ControlPlane;

use crate::support::find::{PAGE, named, row};
use crate::support::{Computer, Window, succeed};

const ENTRY: &str = "/usr/share/applications/keelyard-desktop.desktop";

pub fn run() {
    assert!(!Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml").exists(), "the checkout shows");
    let computer = Computer::installed(ENTRY, super::DATA);
    shells_complete_commands(&computer);
    assert!(!computer.data().exists());

    let plane = ControlPlane::shared();
    let window = computer.launch();
    the_entry_has_started_the_app(&computer);
    window.paste_kubeconfig(&plane.kubeconfig("steady"));
    window.see(&row("Contexts", "steady"), "as admin");
    window.save_contexts("1 cluster");
    create(&window);
    window.go("Fleet");
    for cluster in ["steady", "demo"] {
        window.see_in_fleet(cluster, "Healthy");
    }
    assert_eq!(computer.cluster_names(), ["demo", "steady"]);

    window.open_cluster("demo", "Overview");
    let config = window.write_kubeconfig();
    window.press("Done");
    let plugin = computer.kubectl(&config, &["config", "view", "-o=jsonpath={..exec.command}"]);
    assert_eq!(plugin, "/usr/bin/keelyard");
    assert!(computer.kubectl(&config, &["get", "namespaces"]).contains("kube-system"));

    destroy(&window, &computer);
    window.quit();
    assert_eq!(computer.cluster_names(), ["steady"]);
}

/// zsh and fish find the scripts by themselves; bash would through bash-completion.
fn shells_complete_commands(computer: &Computer) {
    let bash = "source /usr/share/bash-completion/completions/keelyard
                COMP_WORDS=(keelyard kubec) COMP_CWORD=1; _keelyard keelyard kubec keelyard; echo $COMPREPLY";
    for (shell, script, answer) in [
        ("bash", bash, "kubeconfig"),
        ("fish", "complete --do-complete 'keelyard kubec'", "kubeconfig"),
        (
            "zsh",
            "autoload -U compinit; compinit -uD; autoload +X _keelyard; echo $_comps[keelyard]",
            "_keelyard",
        ),
    ] {
        let printed = succeed(computer.command(shell).args(["-c", script]));
        assert!(printed.starts_with(answer), "{shell}: {printed}");
    }
    succeed(computer.command("keelyard").args(["completions", "bash"]));
}

fn the_entry_has_started_the_app(computer: &Computer) {
    let entry = fs::read_to_string(ENTRY).unwrap();
    let value = |key: &str| entry.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('=')).unwrap();
    let class = format!("^{}$", value("StartupWMClass"));
    let search = ["search", "--onlyvisible", "--classname", &class, "getwindowpid"];
    let process = PathBuf::from("/proc").join(succeed(computer.command("xdotool").args(search)).trim());
    assert_eq!(fs::read_link(process.join("exe")).unwrap(), Path::new("/usr/bin/keelyard-desktop"));
    assert_ne!(process.metadata().unwrap().uid(), 0);
    let variables = fs::read_to_string(process.join("environ")).unwrap();
    assert!(variables.contains("GIO_LAUNCHED_DESKTOP_FILE_PID="), "{variables}");
    assert!(Path::new(&format!("/usr/share/icons/hicolor/scalable/apps/{}.svg", value("Icon"))).exists());
}

fn create(window: &Window) {
    window.go("Create a cluster");
    window.see(PAGE, "It runs no pods");
    window.press("Continue");
    window.fill("Name", "demo");
    window.press("Continue");
    window.see(&named("Plan"), "Start kube-apiserver");
    window.press("Create cluster");
    window.see_operation("Create demo", "Succeeded");
}

fn destroy(window: &Window, computer: &Computer) {
    assert!(computer.cluster_processes().iter().any(|line| line.contains("kube-apiserver")));
    window.press("Settings");
    window.press("Destroy…");
    window.see(&named("Will be removed"), "kube-apiserver");
    window.fill("Type the cluster's name to confirm", "demo");
    window.press("Destroy");
    window.see_operation("Destroy demo", "Succeeded");
    assert_eq!(computer.cluster_processes(), [""; 0]);
}
