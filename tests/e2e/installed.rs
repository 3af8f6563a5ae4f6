//! The packages that xtask has left beside the programs, installed and used as on a user's computer.

mod rpm;
mod sitting;
mod system;

use std::path::PathBuf;
use std::{env, fs, thread};

use crate::support::{Computer, alone, succeed};
use system::{System, USER};

/// Set for the copy of the test that runs as the user.
const AS_USER: &str = "KEELYARD_TEST_AS_USER";
const DATA: &str = ".local/share/keelyard";

#[test]
fn the_deb_is_installed_used_from_its_desktop_entry_and_removed() {
    if env::var_os(AS_USER).is_some() {
        return sitting::run();
    }
    let _turn = alone();
    let Some(system) = System::start(&package("deb")) else { return };
    let as_root = |script: &str| succeed(&mut system.as_root(script));

    // With no source to download from, apt succeeds only if this computer's packages meet the dependencies.
    let apt = "apt-get --yes -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts=/dev/null";
    as_root(&format!("{apt} install --reinstall --allow-downgrades /run/kit/keelyard.deb"));
    let depends = as_root("dpkg-query --show --showformat='${Depends}' keelyard");
    assert!(depends.contains("libwebkit2gtk-4.1-0 (>= ") && depends.contains("libc6 (>= "), "{depends}");
    let contents = as_root("dpkg-deb --contents /run/kit/keelyard.deb");
    let files = files_in(contents.lines().map(|line| {
        let words: Vec<_> = line.split_whitespace().collect();
        [words[0], words[1], &words[5][1..]]
    }));
    assert_eq!(files, expected_files("doc", "vendor-completions"));
    let notices = as_root(
        "dpkg-deb --fsys-tarfile /run/kit/keelyard.deb | tar -xO ./usr/share/doc/keelyard/THIRD-PARTY-NOTICES",
    );
    for part in ["\ntauri 2.", "\naws-lc-sys ", "\nreact ", "SIL OPEN FONT LICENSE", "Mozilla Public License"]
    {
        assert!(notices.contains(part), "the notices lack {part:?}");
    }
    assert!(!notices.contains("\nfantoccini ") && !notices.contains("\nvitest "), "test tools are listed");

    let test = format!("{AS_USER}=1 /run/kit/tests --exact {}", thread::current().name().unwrap());
    let sitting = system.as_user(&test).output().unwrap();
    let report = String::from_utf8_lossy(&sitting.stdout) + String::from_utf8_lossy(&sitting.stderr);
    assert!(sitting.status.success() && report.contains("1 passed"), "{report}");

    let data = format!("cd /home/{USER}/{DATA} && find . -type f -exec sha256sum {{}} + | sort");
    let before = as_root(&data);
    as_root(&format!("{apt} purge keelyard"));
    assert_eq!(
        as_root(&format!("for file in {}; do [ ! -e $file ] || echo $file; done", files.join(" "))),
        ""
    );
    assert!(before.contains("keelyard.db"), "{before}");
    assert_eq!(as_root(&data), before);
}

fn package(extension: &str) -> PathBuf {
    let folder = Computer::programs().join("packages");
    let is_ours = |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("keelyard");
    let mut paths = fs::read_dir(&folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths
        .find(|path| is_ours(path) && path.extension().is_some_and(|found| found == extension))
        .unwrap_or_else(|| {
            let programs = Computer::programs();
            panic!(
                "there is no .{extension}: run `cargo xtask package --quick --from {}`",
                programs.display()
            )
        })
}

/// From each entry's mode, owner and path, having checked the first two.
fn files_in<'a>(entries: impl Iterator<Item = [&'a str; 3]>) -> Vec<String> {
    let mut files = Vec::new();
    for [mode, owner, path] in entries {
        let wanted = match mode.starts_with('d') {
            true => "drwxr-xr-x",
            false if path.starts_with("/usr/bin/") => "-rwxr-xr-x",
            false => "-rw-r--r--",
        };
        assert_eq!((mode, owner), (wanted, "root/root"), "{path}");
        files.extend(mode.starts_with('-').then(|| path.to_owned()));
    }
    files.sort();
    files
}

/// The two formats differ in these two folders.
fn expected_files(licences: &str, zsh: &str) -> Vec<String> {
    let icons = ["32x32", "128x128", "256x256", "512x512"]
        .map(|size| format!("share/icons/hicolor/{size}/apps/keelyard-desktop.png"));
    let legal = ["copyright", "LICENSE", "THIRD-PARTY-NOTICES"]
        .map(|name| format!("share/{licences}/keelyard/{name}"));
    let others = [
        "bin/keelyard",
        "bin/keelyard-desktop",
        "share/applications/keelyard-desktop.desktop",
        "share/bash-completion/completions/keelyard",
        "share/fish/vendor_completions.d/keelyard.fish",
        "share/icons/hicolor/scalable/apps/keelyard-desktop.svg",
        "share/metainfo/app.keelyard.Keelyard.metainfo.xml",
        &format!("share/zsh/{zsh}/_keelyard"),
    ]
    .map(String::from);
    let mut files: Vec<_> =
        icons.iter().chain(&legal).chain(&others).map(|path| format!("/usr/{path}")).collect();
    files.sort();
    files
}
