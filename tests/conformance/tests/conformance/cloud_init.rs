//! cloud-init's own check of user data.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::tools::{assert_faults, cached, lines_of, output_of, python, skip};

/// The distribution's package, unpacked. Installed, it would run at the next boot, and testbed machines would
/// see it.
pub struct CloudInit(PathBuf);

impl CloudInit {
    pub fn fetch() -> Option<Self> {
        if Command::new("apt-get").arg("--version").output().is_err() {
            return skip("cloud-init is fetched with apt-get", true);
        }
        let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
        Some(Self(cached("cloud-init", &release, unpack_into)))
    }

    /// Of all the files in `folder`, in the order of their names.
    pub fn faults(&self, folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).expect("list the folder");
        let mut files: Vec<_> = entries.map(|entry| entry.expect("list the folder").path()).collect();
        assert!(!files.is_empty(), "no user data to check");
        files.sort();
        lines_of(python("user_data.py").arg(&self.0).args(files), "")
    }
}

fn unpack_into(folder: &Path) {
    let scratch = TempDir::new().expect("create a temporary folder");
    let apt = |options: &[String], arguments: &[&str]| {
        let mut apt = Command::new("apt-get");
        apt.current_dir(scratch.path()).args(options).args(arguments);
        apt
    };
    let download = ["download", "cloud-init"];
    if !apt(&[], &download).output().is_ok_and(|output| output.status.success()) {
        // The system's package lists are missing or old. Lists of our own need no root.
        fs::create_dir_all(scratch.path().join("lists/partial")).expect("create a folder for the lists");
        let root = scratch.path().display();
        let own = [format!("-oDir::State::Lists={root}/lists"), format!("-oDir::Cache={root}")];
        // One broken source fails the update, though the others may do.
        let _ = apt(&own, &["update"]).output();
        output_of(&mut apt(&own, &download));
    }
    let mut files =
        fs::read_dir(scratch.path()).expect("list the download").flatten().map(|entry| entry.path());
    let package = files.find(|file| file.extension().is_some_and(|ending| ending == "deb"));
    output_of(Command::new("dpkg-deb").arg("--extract").arg(package.expect("a package")).arg(folder));
}

pub fn folder_of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> TempDir {
    let folder = TempDir::new().expect("create a temporary folder");
    for (name, text) in files {
        fs::write(folder.path().join(name), text).expect("write the user data");
    }
    folder
}

#[test]
fn wrong_user_data_is_rejected() {
    let Some(cloud_init) = CloudInit::fetch() else { return };
    let folder = folder_of([
        ("0-right", "#cloud-config\nssh_pwauth: false\n"),
        ("1-misspelt", "#cloud-config\nssh_pwath: false\n"),
        ("2-wrong-type", "#cloud-config\nbootcmd: 3\n"),
        ("3-repeated", "#cloud-config\nbootcmd: [a]\nbootcmd: [b]\n"),
        ("4-no-header", "ssh_pwauth: false\n"),
    ]);
    let expected =
        ["ssh_pwath", "is not of type 'array'", "repeated key bootcmd", "4-no-header: cloud-init schema"];
    assert_faults(&cloud_init.faults(folder.path()), &expected);
}
