//! The files that both Linux packages install, laid out as Debian does.

use std::path::Path;

use anyhow::Result;

use super::notices;
use crate::checkout::{CLI, Checkout, DESKTOP};
use crate::files;
use crate::shell::{check_aside, command, output_of};

const ENTRY: &str = "applications/keelyard-desktop.desktop";
const METAINFO: &str = "metainfo/app.keelyard.Keelyard.metainfo.xml";

/// From the checkout to /usr/share.
const COPIES: [(&str, &str); 9] = [
    ("packaging/keelyard-desktop.desktop", ENTRY),
    ("packaging/app.keelyard.Keelyard.metainfo.xml", METAINFO),
    ("packaging/copyright", "doc/keelyard/copyright"),
    ("LICENSE", "doc/keelyard/LICENSE"),
    ("icons/32x32.png", "icons/hicolor/32x32/apps/keelyard-desktop.png"),
    ("icons/128x128.png", "icons/hicolor/128x128/apps/keelyard-desktop.png"),
    ("icons/128x128@2x.png", "icons/hicolor/256x256/apps/keelyard-desktop.png"),
    ("icons/icon.png", "icons/hicolor/512x512/apps/keelyard-desktop.png"),
    ("icons/icon.svg", "icons/hicolor/scalable/apps/keelyard-desktop.svg"),
];

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/keelyard"),
    ("fish", "fish/vendor_completions.d/keelyard.fish"),
    ("zsh", "zsh/vendor-completions/_keelyard"),
];

pub fn stage(checkout: &Checkout, programs: &Path, tree: &Path) -> Result<()> {
    let share = tree.join("usr/share");
    for name in [CLI, DESKTOP] {
        let staged = tree.join("usr/bin").join(name);
        files::create_parent(&staged)?;
        check_aside(command("strip").arg("-o").arg(staged).arg(programs.join(name)))?;
    }
    for (from, to) in COPIES {
        files::copy(&checkout.root().join(from), &share.join(to))?;
    }
    for (shell, to) in COMPLETIONS {
        files::write(&share.join(to), &output_of(command(programs.join(CLI)).args(["completions", shell]))?)?;
    }
    files::write(&share.join("doc/keelyard").join(notices::FILE), &notices::collect(checkout)?)?;

    check_aside(command("desktop-file-validate").arg(share.join(ENTRY)))?;
    let validate = |options: &[&str]| {
        check_aside(
            command("appstreamcli").args(["validate", "--no-net"]).args(options).arg(share.join(METAINFO)),
        )
    };
    // Newer versions want a home page, which the project does not have. Older ones refuse to be told so.
    validate(&[]).or_else(|_| validate(&["--override", "url-homepage-missing=info"]))?;
    set_modes(tree)
}

/// The same whatever the builder's umask.
pub fn set_modes(tree: &Path) -> Result<()> {
    check_aside(command("chmod").args(["-R", "u=rwX,go=rX,a-s"]).arg(tree))
}
