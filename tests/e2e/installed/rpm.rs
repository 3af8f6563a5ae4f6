//! The .rpm, as far as it can be checked on Debian.

use std::process::Command;

use keelyard_testbed::Scratch;

use super::{expected_files, files_in, package};
use crate::support::succeed;

#[test]
fn the_rpm_holds_the_same_files_and_requires_its_libraries() {
    let database = Scratch::create();
    let rpm = |args: &[&str]| {
        succeed(Command::new("rpm").arg("--dbpath").arg(database.path()).args(args).arg(package("rpm")))
    };
    assert!(rpm(&["--checksig"]).contains("digests OK"));

    let listing = rpm(&[
        "-qp",
        "--queryformat",
        "[%{FILEMODES:perms} %{FILEUSERNAME}/%{FILEGROUPNAME} %{FILENAMES}\n]",
    ]);
    let entries = listing.lines().map(|line| line.split(' ').collect::<Vec<_>>().try_into().unwrap());
    assert_eq!(files_in(entries), expected_files("licenses", "site-functions"));

    let requires = rpm(&["-qp", "--requires"]);
    for need in ["libwebkit2gtk-4.1.so.0()", "libgtk-3.so.0()", "libc.so.6(GLIBC_", "ca-certificates"] {
        assert!(requires.contains(need), "{requires}");
    }
    assert!(rpm(&["-qp", "--recommends"]).contains("gnome-keyring"));
    assert_eq!(rpm(&["-qp", "--scripts"]), "");
}
