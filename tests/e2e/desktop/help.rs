//! The Help menu.

use std::fs;

use super::{PASSPHRASE, opened};
use crate::support::find::{DIALOG, TOASTS, choice, fact, field};
use crate::support::{Computer, Window};

pub fn the_menu_helps(window: &Window, computer: &Computer) {
    window.use_menu("alt+h", &["Return"]);
    assert_eq!(window.wait_for(&fact("Create a cluster")), "Ctrl+N");
    window.screenshot("desktop-shortcuts");
    window.press("Done");

    window.use_menu("alt+h", &["End", "Return"]);
    assert_eq!(window.wait_for(&format!("{DIALOG}{}", fact("Version"))), env!("CARGO_PKG_VERSION"));
    window.screenshot("desktop-about");
    window.press("Done");

    window.use_menu("alt+h", &["Down", "Down", "Return"]);
    opened(computer, computer.data().join("logs").to_str().unwrap());
}

pub fn diagnostics_are_copied_without_secrets(window: &Window, computer: &Computer, token: &str) {
    let planted = format!("WARN sent {token} and {PASSPHRASE} from {}\n", computer.path("a.yaml").display());
    fs::write(computer.data().join("logs/keelyard.9999-01-01.log"), planted).unwrap();
    window.use_menu("alt+h", &["Down", "Return"]);
    let shown = window.see(&format!("{DIALOG}//pre"), "WARN sent [removed] and [removed] from ~/a.yaml");
    for line in
        ["Web view: 2.", "Data folder: ~/data", "Vault: passphrase, open", "Clusters: 2 (2 connected)"]
    {
        assert!(shown.contains(line), "{line} is not in {shown}");
    }
    window.screenshot("desktop-diagnostics");
    window.press("Copy");
    window.see(TOASTS, "Copied the diagnostics");

    window.go("Connect a cluster");
    window.click(&choice("Pasted text"));
    window.click(&field("Kubeconfig"));
    window.keys(&["ctrl+v"]);
    assert_eq!(window.see(&field("Kubeconfig"), "End of the log").trim(), shown);
    window.abandon_wizard();

    window.keys(&["ctrl+k"]);
    window.wait_for(DIALOG);
    window.type_line("copy diag");
    window.see(DIALOG, "End of the log");
    window.press("Cancel");
    window.wait_until_gone(DIALOG);
}
