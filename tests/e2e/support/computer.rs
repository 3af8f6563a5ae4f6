//! A user's computer: a home folder, a data folder, a display and perhaps a keychain, all temporary.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use keelyard_testbed::{Display, Keychain, Scratch, tools};
use serde_json::{Value, json};

use super::Window;

/// A local cluster outlives the app on purpose. Once the test ends, however it ends, this kills each
/// process that was started for a cluster in this computer's own temporary data folder.
const REAPER: &str = r#"
read -r _
for process in /proc/[0-9]*; do
    grep -qsF -- "$DATA/" "$process/cmdline" && kill -s KILL "${process#/proc/}"
done
"#;

pub struct Computer {
    reaper: Child,
    variables: BTreeMap<String, OsString>,
    keychain: Option<Keychain>,
    display: Display,
    home: Scratch,
    data: PathBuf,
    /// The desktop entry that starts the app, where that is installed.
    entry: Option<&'static str>,
}

impl Computer {
    pub fn with_keychain() -> Self {
        Self::new(Some(Keychain::start()))
    }

    pub fn without_keychain() -> Self {
        Self::new(None)
    }

    /// For a user who exists only for the test: the installed app keeps its data at `usual` in the real home folder.
    pub fn installed(entry: &'static str, usual: &str) -> Self {
        let (mut computer, home) = (Self::with_keychain(), env::var_os("HOME").unwrap());
        computer.data = Path::new(&home).join(usual);
        computer.entry = Some(entry);
        computer.variables.remove("KEELYARD_HOME");
        computer.variables.insert("HOME".into(), home);
        computer
    }

    fn new(keychain: Option<Keychain>) -> Self {
        let (home, display) = (Scratch::create(), Display::start());
        let within = |name: &str| OsString::from(home.path().join(name));
        let mut variables = BTreeMap::from(
            [
                ("PATH", "/usr/bin:/bin".into()),
                ("LANG", "C.UTF-8".into()),
                ("HOME", home.path().into()),
                ("XDG_RUNTIME_DIR", home.path().into()),
                // Both are named outright, so that no fallback finds the developer's own.
                ("KUBECONFIG", within(".kube/config")),
                ("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", home.path().display()).into()),
                ("KEELYARD_HOME", within("data")),
                ("KEELYARD_TOOLS", tools().into()),
                // The wizard looks up k3s's versions, and must find the internet closed.
                ("HTTPS_PROXY", "http://127.0.0.1:1".into()),
                ("NO_PROXY", "127.0.0.1,localhost,198.18.0.0/15".into()),
                ("NO_AT_BRIDGE", "1".into()),
                ("GSETTINGS_BACKEND", "memory".into()),
                ("GTK_THEME", env::var_os("GTK_THEME").unwrap_or("Adwaita".into())),
                // Painting without a GPU is much cheaper this way.
                ("WEBKIT_DISABLE_COMPOSITING_MODE", "1".into()),
            ]
            .map(|(name, value)| (name.to_owned(), value)),
        );
        let services = display.env().into_iter().chain(keychain.iter().flat_map(Keychain::env));
        variables.extend(services.map(|(name, value)| (name, value.into())));

        let mut reaper = Command::new("sh");
        reaper.args(["-c", REAPER]).env("DATA", within("data")).stdin(Stdio::piped()).process_group(0);
        let data = home.path().join("data");
        Self { reaper: reaper.spawn().unwrap(), variables, keychain, display, home, data, entry: None }
    }

    /// Leaves the app with no etcd and no kube-apiserver.
    pub fn remove_tools(&mut self) {
        self.variables.remove("KEELYARD_TOOLS");
        let bin = self.path("bin");
        fs::create_dir(&bin).unwrap();
        for program in ["sh", "WebKitWebDriver", "xdotool"] {
            std::os::unix::fs::symlink(Path::new("/usr/bin").join(program), bin.join(program)).unwrap();
        }
        self.variables.insert("PATH".into(), bin.into());
    }

    /// For the programs that are started from now on.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }

    /// The folder with the programs just built, unless `KEELYARD_PROGRAMS` names another.
    pub fn programs() -> PathBuf {
        let built = || Path::new(env!("CARGO_BIN_EXE_keelyard-desktop")).parent().unwrap().into();
        env::var_os("KEELYARD_PROGRAMS").map_or_else(built, PathBuf::from)
    }

    pub fn desktop(&self) -> PathBuf {
        self.entry.map_or_else(Self::programs, |_| "/usr/bin".into()).join("keelyard-desktop")
    }

    /// How WebKitWebDriver starts the app.
    pub(super) fn browser_options(&self) -> Value {
        match self.entry {
            // The driver gives up once its child has ended, as gio does at once. `cat` lasts as long as the app.
            Some(entry) => json!({ "binary": "/bin/sh", "args": ["-c", r#"gio launch "$0" | cat"#, entry] }),
            None => json!({ "binary": self.desktop() }),
        }
    }

    pub fn launch(&self) -> Window<'_> {
        Window::open(self)
    }

    /// To the app, this is as if the computer slept: the clock leaps.
    pub fn freeze_app_while(&self, meanwhile: impl FnOnce()) {
        let is_link = |path: PathBuf, to: &Path| fs::read_link(path).ok() == to.canonicalize().ok();
        let runs_it = |process: &fs::DirEntry| {
            is_link(process.path().join("cwd"), self.home.path())
                && is_link(process.path().join("exe"), &self.desktop())
        };
        let app = fs::read_dir("/proc").unwrap().flatten().find(runs_it).unwrap().file_name();
        let signal = |name| succeed(self.command("sh").args(["-c", r#"kill -s "$0" "$1""#, name]).arg(&app));
        signal("STOP");
        meanwhile();
        signal("CONT");
    }

    pub fn display(&self) -> &Display {
        &self.display
    }

    pub fn keychain(&self) -> &Keychain {
        self.keychain.as_ref().unwrap()
    }

    /// A place in the home folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn data(&self) -> PathBuf {
        self.data.clone()
    }

    pub fn write(&self, name: &str, content: &str) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        self.home.write(name, content)
    }

    /// A program that sees only this computer.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(&self.variables).current_dir(self.home.path());
        command
    }

    /// Runs the `keelyard` command line, and gives what it printed.
    #[track_caller]
    pub fn cli(&self, args: &[&str]) -> String {
        succeed(self.command(self.desktop().with_file_name("keelyard")).args(args))
    }

    #[track_caller]
    pub fn kubectl(&self, kubeconfig: &Path, args: &[&str]) -> String {
        // Without its file, kubectl would try whatever listens on this computer's port 8080.
        assert!(kubeconfig.exists(), "{} is missing", kubeconfig.display());
        succeed(self.command(tools().join("kubectl")).env("KUBECONFIG", kubeconfig).args(args))
    }

    /// Connects every context of a kubeconfig by the command line.
    #[track_caller]
    pub fn connect(&self, kubeconfig: &str) {
        let file = self.write("connected.yaml", kubeconfig);
        self.cli(&["connect", file.to_str().unwrap(), "--all"]);
        fs::remove_file(file).unwrap();
    }

    /// The names in the registry, sorted.
    pub fn cluster_names(&self) -> Vec<String> {
        let listed: Vec<Value> = serde_json::from_str(&self.cli(&["list", "-o", "json"])).unwrap();
        let mut names: Vec<_> =
            listed.iter().map(|cluster| cluster["name"].as_str().unwrap().to_owned()).collect();
        names.sort();
        names
    }

    /// The command lines of the programs that run for this computer's local clusters.
    pub fn cluster_processes(&self) -> Vec<String> {
        let mark = format!("{}/", self.data().display());
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let lines = processes.filter_map(|process| fs::read_to_string(process.path().join("cmdline")).ok());
        lines.filter(|line| line.contains(&mark)).map(|line| line.replace('\0', " ")).collect()
    }
}

impl Drop for Computer {
    fn drop(&mut self) {
        // Waiting closes the reaper's pipe first.
        let _ = self.reaper.wait();
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    let (program, args) = (command.get_program(), command.get_args().collect::<Vec<_>>());
    assert!(output.status.success(), "{program:?} {args:?} failed: {complaint}");
    String::from_utf8(output.stdout).unwrap()
}
