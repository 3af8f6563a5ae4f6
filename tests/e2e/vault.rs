//! The vault: its guards, its backups, and what goes wrong with it.

use std::fs;
use std::path::Path;

use keelyard_testbed::{ControlPlane, assert_no_secret_in};

use crate::support::find::{DIALOG, PAGE, SIDEBAR, TOASTS, button, choice, exactly, fact, note_of, row};
use crate::support::kubeconfigs::{Context, certificate_user, kubeconfig};
use crate::support::{Computer, Window, alone};

const PASSPHRASE: &str = "correct horse battery";
const BACKUP_PASSPHRASE: &str = "for the backup only";

#[test]
fn the_vault_is_guarded_backed_up_and_restored() {
    let _turn = alone();
    let plane = ControlPlane::shared();
    let (certificate, key) = plane.client_cert("operator", &["system:masters"]);
    let computer = Computer::with_keychain();
    computer.connect(&kubeconfig(&[
        Context::admin("alpha", plane),
        Context::admin("beta", plane),
        Context::of("gamma", plane, certificate_user(&certificate, &key)),
    ]));
    let (everything, shared) = (computer.path("backups/all.age"), computer.path("backups/gamma.age"));
    fs::create_dir(computer.path("backups")).unwrap();

    let window = computer.launch();
    window.go("Vault");
    window.see(&row("Credentials", "Token"), "and 1 more: beta");
    let listed = window.see(&row("Credentials", "Client certificate"), "gamma");
    assert!(listed.contains("operator") && listed.contains("in "), "{listed}");
    window.screenshot("vault");
    window.click(&(row("Credentials", "Token") + &button("Replace…")));
    window.click(&exactly("*[@role='menuitem']", "beta"));
    window.wait_for(&exactly("h1", "Replace the kubeconfig of beta"));

    window.go("Vault");
    back_up(&window, None, &everything);
    back_up(&window, Some("gamma"), &shared);
    assert_no_secret_in(&computer.path("backups"), &[plane.admin_token(), &key]);
    the_guard_is_changed_and_back(&window, &computer);
    window.quit();

    computer.keychain().unlock();
    let window = computer.launch();
    window.see_in_fleet("gamma", "Healthy");
    window.quit();

    a_lost_key_is_survived(&computer, &everything);
    assert_no_secret_in(&computer.data(), &[plane.admin_token(), &key, PASSPHRASE, BACKUP_PASSPHRASE]);
    a_colleague_without_a_keychain_restores(&shared);
}

fn choose_passphrase(window: &Window, passphrase: &str, repeated: &str) {
    window.fill("New passphrase", passphrase);
    window.fill("Repeat it", repeated);
}

fn back_up(window: &Window, only: Option<&str>, file: &Path) {
    window.press("Back up…");
    if let Some(cluster) = only {
        window.click(&choice("Chosen clusters"));
        window.click(&choice(cluster));
        window.click(&choice("An age recipient"));
        window.fill("Recipient's public key", "not a key");
        window.press("Save backup…");
        window.see(&format!("{DIALOG}//*[@role='alert']"), "age");
        window.screenshot("vault-backup-chosen");
        window.click(&choice("A passphrase"));
    }
    choose_passphrase(window, BACKUP_PASSPHRASE, BACKUP_PASSPHRASE);
    window.screenshot("vault-backup");
    window.press("Save backup…");
    window.choose_file("backup", file);
    window.see(TOASTS, file.to_str().unwrap());
    window.press("Dismiss");
}

/// Gives the names of the restored clusters.
fn restore(window: &Window, file: &Path) -> String {
    window.press("Restore…");
    window.choose_file("backup", file);
    window.fill("Passphrase or age identity", "not the passphrase");
    window.press("Restore");
    window.wait_for(&format!("{DIALOG}//*[@role='alert']"));
    window.screenshot("vault-restore");
    window.fill("Passphrase or age identity", BACKUP_PASSPHRASE);
    window.press("Restore");
    let restored = window.wait_for(&fact("Restored"));
    window.screenshot("vault-restored");
    window.press("Done");
    restored
}

fn lock(window: &Window) {
    window.go("Vault");
    window.press("Lock now");
    window.wait_for(&exactly("h1", "The vault is locked"));
    assert!(window.texts(SIDEBAR).is_empty());
}

fn unlock_with_passphrase(window: &Window) {
    window.fill("Passphrase", "a wrong guess");
    window.press("Unlock");
    window.see("//*[@role='alert']", "not the vault's passphrase");
    window.screenshot("vault-unlock");
    window.fill("Passphrase", PASSPHRASE);
    window.press("Unlock");
}

fn the_guard_is_changed_and_back(window: &Window, computer: &Computer) {
    window.press("Change…");
    choose_passphrase(window, PASSPHRASE, PASSPHRASE);
    window.screenshot("vault-protect");
    window.press("Change");
    window.see(PAGE, "Guarded by a passphrase");
    window.wait_until_gone(DIALOG);
    assert_eq!(computer.keychain().entry_count(), 0);
    lock(window);
    unlock_with_passphrase(window);

    window.go("Vault");
    window.press("Change…");
    window.click(&choice("The keychain"));
    window.press("Change");
    window.see(PAGE, "Guarded by the keychain");
    assert_eq!(computer.keychain().entry_count(), 1);
    lock(window);
    window.press("Unlock");
    lock(window);
    computer.keychain().lock();
    window.press("Unlock");
    window.see("//*[@role='alert']", "locked");
    window.screenshot("vault-keychain-locked");
}

fn a_lost_key_is_survived(computer: &Computer, backup: &Path) {
    computer.keychain().clear();
    let window = computer.launch();
    window.wait_for(&exactly("h1", "The vault's key is missing"));
    window.screenshot("vault-key-lost");
    assert_eq!(computer.keychain().entry_count(), 0, "no new key is made unasked");

    window.press("Start over with a new key…");
    assert!(!window.is_enabled(&button("Start over")));
    window.click(&choice("Drop the credentials that cannot be read"));
    window.screenshot("vault-start-over");
    window.press("Start over");
    window.see(TOASTS, "The old database is kept as");
    window.press("Dismiss");
    window.go("Fleet");
    window.see_in_fleet("alpha", "Needs sign-in");
    window.screenshot("fleet-without-credentials");

    window.go("Vault");
    restore(&window, backup);
    window.go("Fleet");
    for name in ["alpha", "beta", "gamma"] {
        window.see_in_fleet(name, "Healthy");
    }
    window.quit();
}

fn a_colleague_without_a_keychain_restores(backup: &Path) {
    let computer = Computer::without_keychain();
    let window = computer.launch();
    window.wait_for(&exactly("h1", "Choose a passphrase"));
    window.screenshot("vault-set-up");
    choose_passphrase(&window, "short", "short");
    window.press("Create the vault");
    window.see(&(note_of("New passphrase") + "[@role='alert']"), "8");
    choose_passphrase(&window, PASSPHRASE, "something else");
    window.press("Create the vault");
    window.see(&note_of("Repeat it"), "differ");
    choose_passphrase(&window, PASSPHRASE, PASSPHRASE);
    window.press("Create the vault");

    window.go("Vault");
    assert_eq!(restore(&window, backup), "gamma");
    window.quit();

    let window = computer.launch();
    unlock_with_passphrase(&window);
    window.see_in_fleet("gamma", "Healthy");
    window.wait_for(&exactly("span", "1 cluster"));
    window.quit();
}

#[test]
fn a_damaged_database_is_explained_and_left_alone() {
    let _turn = alone();
    let computer = Computer::with_keychain();
    let rubbish = "This was a database once. ".repeat(400);
    let database = computer.write("data/keelyard.db", &rubbish);
    let window = computer.launch();
    window.wait_for(&exactly("h1", "Keelyard could not start"));
    let explanation = window.see("//*[@role='alert']", "is damaged");
    assert!(explanation.contains("restore a backup"), "{explanation}");
    window.screenshot("start-up-failure");
    window.quit();
    assert_eq!(fs::read_to_string(database).unwrap(), rubbish);
}
