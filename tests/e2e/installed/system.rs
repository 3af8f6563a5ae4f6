//! This computer's system, seen through overlays that take every change and go with the test.

use std::env;
use std::path::Path;
use std::process::Command;

use keelyard_testbed::{Daemon, Scratch, eventually, skip, tools};

pub const USER: &str = "keelyard-user";
const NAMESPACES: [&str; 6] =
    ["--mount", "--propagation=private", "--pid", "--fork", "--mount-proc", "--kill-child"];
const PATH: &str = "PATH=/usr/sbin:/usr/bin:/sbin:/bin";

/// A new /run keeps package triggers from this computer's services. What the test brings is put there, and then
/// the checkout and every home folder are hidden. As the first process, the shell stays to collect orphans.
const SET_UP: &str = r#"
set -eu
deb=$1 tests=$2 tools=$3 checkout=$4 user=$5
umask 022
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/kit /run/lock
install -m 644 "$deb" /run/kit/keelyard.deb
install "$tests" /run/kit/tests
install "$tools/etcd" "$tools/kube-apiserver" "$tools/kubectl" /run/kit
mount -t tmpfs -o mode=0 tmpfs "$checkout"
for folder in /usr /etc /var; do
    mkdir -p "/run/upper$folder" "/run/work$folder"
    mount -t overlay -o "lowerdir=$folder,upperdir=/run/upper$folder,workdir=/run/work$folder" overlay "$folder"
done
mount -t tmpfs -o mode=755 tmpfs /home
mount -t tmpfs -o mode=700 tmpfs /root
mount -t tmpfs -o mode=1777 tmpfs /tmp
useradd --create-home --user-group --no-log-init "$user"
echo ready
sleep infinity &
wait
"#;

pub struct System {
    holder: Daemon,
    _folder: Scratch,
}

impl System {
    /// `None`, after naming the test as skipped, unless this is root. The package is at /run/kit/keelyard.deb.
    pub fn start(deb: &Path) -> Option<Self> {
        let probe = Command::new("unshare").args(NAMESPACES).arg("true").output();
        if !probe.is_ok_and(|output| output.status.success()) {
            return skip("installing the package needs root, with the right to make namespaces", true);
        }
        let mut unshare = Command::new("unshare");
        unshare.args(NAMESPACES).args(["env", PATH, "sh", "-c", SET_UP, "set-up"]);
        unshare.arg(deb).arg(env::current_exe().unwrap()).arg(tools());
        unshare.args([env!("CARGO_MANIFEST_DIR"), USER]);
        let folder = Scratch::create();
        let mut holder = Daemon::start(&unshare, &folder.path().join("system.log"));
        eventually("the private system", || {
            assert!(holder.is_running(), "the private system did not start: {}", holder.output());
            holder.output().lines().any(|line| line == "ready").then_some(())
        });
        Some(Self { holder, _folder: folder })
    }

    pub fn as_root(&self, script: &str) -> Command {
        let mut command = self.enter();
        command.args(["DEBIAN_FRONTEND=noninteractive", "sh", "-ec", script]);
        command
    }

    pub fn as_user(&self, script: &str) -> Command {
        let mut command = self.enter();
        command.arg(format!("HOME=/home/{USER}")).arg("KEELYARD_TOOLS=/run/kit");
        command.args(["setpriv", "--reuid", USER, "--regid", USER, "--init-groups", "sh", "-ec", script]);
        command
    }

    /// Ends with `env`, for more variables and the program.
    fn enter(&self) -> Command {
        let namespaces = format!("/proc/{}/ns", self.holder.id());
        let mut command = Command::new("nsenter");
        command.args([format!("--mount={namespaces}/mnt"), format!("--pid={namespaces}/pid_for_children")]);
        command.args(["env", "-i", PATH]);
        command
    }
}
