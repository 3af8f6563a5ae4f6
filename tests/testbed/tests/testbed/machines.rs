use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use keelyard_testbed::{Architecture, Machine, MachineOptions, Network, Scratch, SshAgent, eventually};

/// The real ssh, with the network's key and the host keys as they are now.
struct Ssh(Scratch);

impl Ssh {
    fn new(network: &Network, known: &[&Machine]) -> Self {
        let folder = Scratch::create();
        let key = folder.write("key", network.client_key());
        fs::set_permissions(&key, PermissionsExt::from_mode(0o600)).unwrap();
        let hosts = folder.write("known_hosts", network.known_hosts(known));
        let settings = "BatchMode yes\nStrictHostKeyChecking yes\nUpdateHostKeys no\nConnectTimeout 30";
        folder.write(
            "config",
            format!("IdentityFile {}\nUserKnownHostsFile {}\n{settings}\n", key.display(), hosts.display()),
        );
        Self(folder)
    }

    fn command(&self, user: &str, machine: &Machine) -> Command {
        let mut ssh = Command::new("ssh");
        ssh.env_remove("SSH_AUTH_SOCK").arg("-F").arg(self.0.path().join("config"));
        ssh.arg(format!("{user}@{}", machine.address())).stdin(Stdio::null());
        ssh
    }

    fn run(&self, user: &str, machine: &Machine, script: &str) -> String {
        text(self.command(user, machine).arg(script).output().unwrap())
    }
}

fn text(output: Output) -> String {
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap().trim().to_owned()
}

#[test]
fn users_have_their_rights_and_the_machine_its_own_facts() {
    let Some(network) = Network::start() else { return };
    let options = MachineOptions {
        memory_mib: 1000,
        architecture: Architecture::Aarch64,
        ..MachineOptions::named("arm")
    };
    let machine = network.add(options);
    let ssh = Ssh::new(&network, &[&machine]);
    let facts = ssh.run("root", &machine, "hostname; uname -m; awk '/MemTotal/ {print $2}' /proc/meminfo");
    assert_eq!(facts, "arm\naarch64\n972800");
    assert_eq!(ssh.run("ops", &machine, "sudo -n id -u"), "0");
    for user in ["guarded", "plain"] {
        assert!(ssh.run(user, &machine, "sudo -n id -u").contains("password is required"));
    }
    let with_password = format!("sudo -S -p '' id -u <<'END'\n{}\nEND", Machine::SUDO_PASSWORD);
    assert_eq!(ssh.run("guarded", &machine, &with_password), "0");
    assert!(ssh.run("plain", &machine, "systemctl reboot").contains("authentication required"));
    let terminal = text(ssh.command("ops", &machine).args(["-tt", "tty"]).output().unwrap());
    assert!(terminal.starts_with("/dev/pts/0"), "{terminal}");

    let agent = SshAgent::start(network.client_key());
    fs::remove_file(ssh.0.path().join("key")).unwrap();
    assert!(ssh.run("root", &machine, "true").contains("Permission denied"));
    assert_eq!(
        text(ssh.command("plain", &machine).envs(agent.env()).arg("whoami").output().unwrap()),
        "plain"
    );
    stranger_gets_in_once_authorized(&ssh, &machine);
    machine.replace_host_key();
    assert!(ssh.run("root", &machine, "true").contains("HOST IDENTIFICATION HAS CHANGED"));
    assert_eq!(Ssh::new(&network, &[&machine]).run("root", &machine, "whoami"), "root");
}

fn stranger_gets_in_once_authorized(ssh: &Ssh, machine: &Machine) {
    let key = ssh.0.path().join("key");
    Command::new("ssh-keygen")
        .args(["-q", "-t", "ecdsa", "-N", "", "-C", "it's new", "-f"])
        .arg(&key)
        .status()
        .unwrap();
    assert!(ssh.run("ops", machine, "true").contains("Permission denied"));
    machine.authorize(&fs::read_to_string(key.with_extension("pub")).unwrap());
    assert_eq!(ssh.run("ops", machine, "whoami"), "ops");
}

#[test]
fn a_private_machine_is_reached_through_a_jump_host_only() {
    let Some(network) = Network::start() else { return };
    let jump = network.add(MachineOptions::default());
    let hidden = network.add(MachineOptions { private: true, ..MachineOptions::named("hidden") });
    let ssh = Ssh::new(&network, &[&jump, &hidden]);
    let through =
        ssh.command("root", &hidden).args(["-J", &format!("plain@{}", jump.address()), "hostname"]).output();
    assert_eq!(text(through.unwrap()), "hidden");
    assert!(TcpStream::connect_timeout(&(hidden.address(), 22).into(), Duration::from_secs(2)).is_err());
}

#[test]
fn writes_stay_on_the_machine_and_its_link_goes_with_it() {
    let Some(network) = Network::start() else { return };
    let [machine, other] = [(); 2].map(|()| network.add(MachineOptions::default()));
    let name = format!("written-by-{}", std::process::id());
    for folder in ["", "/etc", "/usr/bin", "/var/lib", "/root", "/tmp", "/run", "/dev/shm"] {
        let path = format!("{folder}/{name}");
        machine.stdout(&format!("touch {path}"));
        assert!(
            !Path::new(&path).exists() && !other.run(&format!("test -e {path}")).status.success(),
            "{path}"
        );
    }
    let subnet = format!("{}/24", machine.address());
    let link = || text(Command::new("ip").args(["-o", "address", "show", "to", &subnet]).output().unwrap());
    let before = link();
    assert!(before.contains("keelyard"));
    drop((network, machine, other));
    eventually("the link to go", || (link() != before).then_some(()));
}

#[test]
fn a_reboot_drops_connections_and_starts_enabled_units() {
    let Some(network) = Network::start() else { return };
    let machine = network.add(MachineOptions::default());
    machine.stdout(
        "cd /etc/systemd/system && echo WORD=hello > /etc/greeting && for unit in kept once; do
           printf '%s\n' '[Service]' EnvironmentFile=/etc/greeting 'ExecStart=/bin/sh -c \"echo ${WORD}; sleep 600\"' \
             '[Install]' WantedBy=multi-user.target > $unit.service
         done && systemctl enable --now kept && systemctl start once",
    );
    let boot = || text(machine.run("cat /proc/sys/kernel/random/boot_id"));
    let first = boot();
    let ssh = Ssh::new(&network, &[&machine]);
    let mut session = ssh
        .command("root", &machine)
        .arg("echo in; sleep 600")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    BufReader::new(session.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    ssh.run("ops", &machine, "sudo reboot");
    assert_eq!(session.wait().unwrap().code(), Some(255));
    eventually("a new boot id", || Some(boot()).filter(|id| id.len() == first.len() && *id != first));
    let greetings = |count| {
        eventually("the unit's output", || {
            (machine.stdout("journalctl -u kept -o cat").matches("hello").count() == count).then_some(())
        })
    };
    greetings(2);
    assert_eq!(machine.stdout("systemctl is-active kept once"), "active\ninactive");

    machine.power_off();
    assert!(TcpStream::connect_timeout(&(machine.address(), 22).into(), Duration::from_secs(1)).is_err());
    machine.power_on();
    greetings(3);
    assert_eq!(ssh.run("root", &machine, "cat /etc/greeting"), "WORD=hello");
}

#[test]
fn systemctl_waits_for_readiness_restarts_and_needs_a_reload() {
    let Some(network) = Network::start() else { return };
    let machine = network.add(MachineOptions::default());
    let define = |command: &str| {
        let unit = format!("[Service]\nType=notify\nRestart=always\nExecStart={command}");
        machine.stdout(&format!("echo '{unit}' > /etc/systemd/system/mute.service"));
    };
    define("/bin/sleep 600");
    assert_eq!(machine.run("timeout 1 systemctl start mute").status.code(), Some(124));
    define("/bin/false");
    machine.stdout("systemctl restart --no-block mute");
    assert_eq!(machine.stdout("systemctl show mute -p SubState,NeedDaemonReload --value"), "start\nyes");
    assert_eq!(machine.run("systemctl daemon-reload && systemctl restart mute").status.code(), Some(1));
    eventually("a restart", || {
        (machine.stdout("systemctl show mute -p NRestarts") != "NRestarts=0").then_some(())
    });
    assert_eq!(machine.run("systemctl stop mute; systemctl is-active mute").status.code(), Some(3));
    assert_eq!(machine.run("systemctl start absent").status.code(), Some(5));
}
