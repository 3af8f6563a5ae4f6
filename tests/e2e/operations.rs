//! Operations that succeed at one click, fail, ask, and are retried or rolled back.

use std::net::TcpListener;

use crate::support::find::{PAGE, button, exactly, field, named, row};
use crate::support::{Computer, Window, alone};

#[test]
fn a_local_cluster_is_tried_stopped_forgotten_and_retried() {
    let _turn = alone();
    let computer = Computer::with_keychain();
    let window = computer.launch();
    window.go("Operations");
    window.see(PAGE, "No operations yet");
    window.screenshot("operations-empty");

    window.go("Fleet");
    window.press("Try a local cluster");
    window.press("Open local");
    window.see("//main/header", "Healthy");

    window.press("Settings");
    window.press("Stop");
    window.see_operation("Stop local", "Succeeded");
    assert_eq!(computer.cluster_processes(), [""; 0]);
    window.open_cluster("local", "Overview");
    window.see("//main/header", "Stopped");
    window.wait_for(&button("Start"));
    window.screenshot("cluster-stopped");
    window.press("Start");
    window.see_operation("Start local", "Succeeded");

    a_forgotten_cluster_is_restored(&window, &computer);
    a_failure_is_edited_and_retried(&window);
    window.quit();
}

fn a_forgotten_cluster_is_restored(window: &Window, computer: &Computer) {
    window.open_cluster("local", "Settings");
    window.wait_for(&button("Stop"));
    window.press("Forget…");
    window.screenshot("cluster-forget-created");
    window.press("Forget");
    window.wait_for(&row("Forgotten", "local"));
    assert!(!computer.cluster_processes().is_empty());
    window.screenshot("fleet-forgotten");
    window.press("Restore");
    window.see_in_fleet("local", "Healthy");
    window.wait_until_gone(&named("Forgotten"));
}

fn a_failure_is_edited_and_retried(window: &Window) {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    window.go("Create a cluster");
    window.press("Continue");
    assert_eq!(window.wait_for(&field("Name")), "local-2");
    window.fill("API port", &port);
    window.press("Continue");
    window.press("Create cluster");
    window.see_operation("Create local-2", "Failed");
    let cause = window.see("//*[@role='alert']", &format!("Another program is using port {port}"));
    assert!(cause.contains("Close that program"), "{cause}");
    window.go("Fleet");
    window.see(&row("Needs attention", "Create local-2"), "Failed");

    window.press("Show steps");
    window.see_operation("Create local-2", "Failed");
    window.see(&format!("{PAGE}//article/header"), " steps done");
    window.screenshot("operations-failed");
    window.press("Edit and retry");
    assert_eq!(window.wait_for(&field("API port")), port);
    window.fill("API port", "");
    window.press("Continue");
    window.press("Apply and retry");
    window.press("Open local-2");
    window.see("//main/header", "Healthy");
}

#[test]
fn a_download_is_asked_for_and_can_be_declined() {
    let _turn = alone();
    let mut computer = Computer::with_keychain();
    computer.remove_tools();
    let window = computer.launch();
    window.press("Try a local cluster");
    window.see_operation("Create local", "Waiting for you");
    window.see(PAGE, "are not on this computer");
    window.wait_for(&button("Download"));
    window.screenshot("create-question");

    window.press("Cancel");
    window.see_operation("Create local", "Cancelled");
    window.press("Retry");
    window.see_operation("Create local", "Waiting for you");
    window.quit();

    let window = computer.launch();
    window.see_in_fleet("local", "Not ready");
    window.screenshot("fleet-not-ready");
    window.go("Operations");
    window.see_operation("Create local", "Interrupted");
    window.screenshot("operations-interrupted");
    window.press("Roll back…");
    window.screenshot("operations-roll-back");
    window.press("Roll back");
    window.see_operation("Create local", "Rolled back");
    window.go("Fleet");
    window.wait_for(&exactly("h1", "Welcome to Keelyard"));
    window.quit();
}
