//! The order and arguments of the steps. The window's tests check what the real tools make.

use std::fs;

use serde_json::json;

use crate::Machine;

fn packed(machine: &Machine, path: &str) -> String {
    fs::read_to_string(machine.0.path().join("packed").join(path)).unwrap()
}

#[test]
fn release_programs_are_packed_tightly_in_place_of_older_packages() {
    let machine = Machine::without(&[]);
    let packages = machine.0.path().join("target/release/packages");
    fs::create_dir_all(&packages).unwrap();
    fs::write(packages.join("keelyard_0.0.1_amd64.deb"), "").unwrap();
    fs::write(packages.join("another.deb"), "").unwrap();
    let run = machine.xtask(&["package"], &[("STUB_MISSING", "rpm openssh-server xvfb")]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    assert!(run.call("install --yes").unwrap().ends_with("recommends rpm"));
    assert!(run.call("cargo build --release --package keelyard --package keelyard-desktop").is_some());
    assert!(run.call("dpkg-deb -Zxz -z9").is_some() && run.call("w9.xzdio").is_some());
    assert_eq!(run.stdout.matches(&format!(" MB  {}/keelyard", packages.display())).count(), 2);
    assert!(packages.join("another.deb").exists() && fs::read_dir(packages).unwrap().count() == 3);
    let control = packed(&machine, "DEBIAN/control");
    assert!(control.contains("\nDepends: libfound (>= 1), ") && !control.contains('@'), "{control}");
}

#[test]
fn the_tests_get_packages_of_their_own_programs_with_no_release_build() {
    let machine = Machine::without(&[]);
    let run = machine.xtask(&["test"], &[]);
    let position = |part| run.calls.iter().position(|call| call.contains(part)).unwrap();
    assert!(position("dpkg-deb -Zgzip") < position("first-test"));
    assert_eq!(run.call("--release"), None);
    assert_eq!(fs::read_dir(machine.0.path().join("packages")).unwrap().count(), 2);
}

#[test]
fn the_notices_name_what_ships_and_give_each_text_once() {
    let machine = Machine::without(&[]);
    let lock = |font| {
        let tool = json!({ "version": "1.0.0", "license": "MIT", "dev": true });
        let packages = json!({ "": {}, "node_modules/@fonts/sans": font, "node_modules/for-tests": tool });
        machine.0.write("ui/package-lock.json", json!({ "packages": packages }).to_string());
    };
    fs::create_dir_all(machine.0.path().join("ui/node_modules/@fonts/sans")).unwrap();
    machine.0.write("ui/node_modules/@fonts/sans/license.md", "The font's terms");
    lock(json!({ "version": "2.0.0", "license": "OFL-1.1" }));
    assert_eq!(machine.xtask(&["package"], &[]).code, 0);
    let notices = packed(&machine, "usr/share/doc/keelyard/THIRD-PARTY-NOTICES");
    for part in ["\nlinked 1.0.0; MIT; ", "\nalso-linked 1.0.0; MIT; ", "\n@fonts/sans 2.0.0; OFL-1.1; "]
        .into_iter()
        .chain(["The crates' terms", "The font's terms"])
    {
        assert_eq!(notices.matches(part).count(), 1, "{part} in {notices}");
    }
    assert!(!notices.contains("for-tests") && !notices.contains("keelyard 0"), "{notices}");

    lock(json!({ "version": "2.0.0" }));
    let run = machine.xtask(&["package"], &[]);
    assert!(run.code == 1 && run.stderr.contains("@fonts/sans names no licence"), "{}", run.stderr);
}

#[test]
fn any_failing_step_names_no_package() {
    let machine = Machine::without(&[]);
    for step in [
        "keelyard completions zsh",
        "desktop-file-validate*",
        "appstreamcli*",
        "rpmbuild*",
        "dpkg-shlibdeps*",
    ] {
        let run = machine.xtask(&["package"], &[("STUB_FAILS", step)]);
        assert_eq!((run.code, run.stdout.as_str()), (1, ""), "{step}");
    }
}

#[test]
fn the_check_runs_as_root_on_the_release_packages_and_cannot_be_skipped() {
    let machine = Machine::without(&[]);
    let check =
        |variable| machine.xtask(&["package", "--check"], &[("STUB_BUILT", "first-test:true"), variable]);
    let run = check(("STUB_USER", "1000"));
    assert_eq!(run.code, 0, "{}", run.stderr);
    let programs = format!(" KEELYARD_PROGRAMS={}/target/release CI=true ", machine.0.path().display());
    assert!(run.call(&programs).unwrap().starts_with("sudo "));
    assert_eq!(check(("STUB_FAILS", "*installed::*")).code, 1);
    assert_eq!(check(("STUB_FOUND", "0")).code, 1);
}

#[test]
fn programs_from_a_folder_are_not_built_and_wrong_options_are_explained() {
    let machine = Machine::without(&[]);
    let run = machine.xtask(&["package", "--quick", "--from", machine.0.path().to_str().unwrap()], &[]);
    assert_eq!((run.code, run.call("cargo build"), run.call("npm")), (0, None, None));
    assert!(run.call("dpkg-deb -Zgzip").is_some());

    let empty = machine.0.path().join("ui");
    let run = machine.xtask(&["package", "--from", empty.to_str().unwrap()], &[]);
    assert!(run.code == 1 && run.stderr.contains("keelyard is missing"), "{}", run.stderr);
    for wrong in ["--from", "--chek"] {
        assert_eq!(machine.xtask(&["package", wrong], &[]).code, 2);
    }
}
