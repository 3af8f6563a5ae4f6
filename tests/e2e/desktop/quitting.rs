//! Quitting while there is something to lose.

use std::fs;
use std::os::unix::fs::symlink;

use keelyard_testbed::{eventually, tools};
use serde_json::Value;

use super::write_program;
use crate::support::find::{DIALOG, exactly, named};
use crate::support::{Computer, Window};

const GO_ON: &str = "go-on";
const FAIL: &str = "fail";
const ENDS: &str = "What quitting ends";

/// A local cluster's creation then runs until the file `GO_ON` is there, and fails while `FAIL` is.
pub fn hold_back_etcd(computer: &mut Computer) {
    let (signal, failure, etcd) = (computer.path(GO_ON), computer.path(FAIL), tools().join("etcd"));
    // A resumed creation does not know a waiting script for etcd, and starts another. Only that one goes on.
    let script = format!(
        r#"echo $$ >"$0.latest"
        until [ -e {signal:?} ]; do [ -e {failure:?} ] && exit 1; sleep 0.2; done
        [ "$(cat "$0.latest")" = $$ ] && exec {etcd:?} "$@""#
    );
    write_program(computer, "tools/etcd", &script);
    symlink(tools().join("kube-apiserver"), computer.path("tools/kube-apiserver")).unwrap();
    computer.set_variable("KEELYARD_TOOLS", computer.path("tools").to_str().unwrap());
}

fn operation_state(computer: &Computer) -> Value {
    let listed: Value = serde_json::from_str(&computer.cli(&["operation", "list", "-o", "json"])).unwrap();
    listed[0]["state"].clone()
}

/// Begins at the Create wizard's first step.
pub fn an_operation_is_cut_off_and_resumed(window: Window, computer: &Computer) {
    let draft = computer.data().join("drafts/create.json");
    window.press("Continue");
    window.fill("Name", "trial");
    eventually("the draft", || fs::read_to_string(&draft).ok().filter(|draft| draft.contains("trial")));
    window.go_to_review();
    window.press("Create cluster");
    window.see_operation("Create trial", "Running");
    assert!(!draft.exists());

    window.close_by_its_button();
    let question = window.see(DIALOG, "Quit while 1 operation is running?");
    for words in ["Create trial", "you can resume it at the next start", "stays billed"] {
        assert!(question.contains(words), "{question}");
    }
    window.screenshot("desktop-quit-operation");
    window.press("Stay");
    window.wait_until_gone(DIALOG);
    window.see_operation("Create trial", "Running");
    window.keys(&["ctrl+q"]);
    window.press_last("Quit now");
    computer.await_exit();
    drop(window);
    assert_eq!(operation_state(computer), "interrupted");

    let window = computer.launch();
    window.see(&named("Interrupted"), "“Create trial” was interrupted");
    window.screenshot("desktop-interrupted");
    window.press("Resume");
    window.see_operation("Create trial", "Running");

    window.finish_in_the_background();
    computer.start_again();
    eventually("the window to come back", || window.is_shown().then_some(()));
    window.see_operation("Create trial", "Running");
    window.finish_in_the_background();
    let failure = computer.write(FAIL, "");
    eventually("the window to come back with the failure", || window.is_shown().then_some(()));
    window.see_operation("Create trial", "Failed");
    fs::remove_file(failure).unwrap();
    window.press("Retry");
    window.see_operation("Create trial", "Running");
    window.finish_in_the_background();
    computer.write(GO_ON, "");
    computer.await_exit();
    assert_eq!(operation_state(computer), "succeeded");
}

/// Begins in a pod's terminal.
pub fn open_work_is_asked_about(window: &Window) {
    let ends = || {
        window.close_by_its_button();
        window.wait_for(&named(ENDS));
        window.texts(&(named(ENDS) + "/li"))
    };
    let stay = || {
        window.press("Stay");
        window.wait_until_gone(&named(ENDS));
    };
    assert_eq!(ends(), ["The terminal's session ends."]);
    stay();
    window.press("Close");

    window.press("Forward…");
    window.fill("Port", "8080");
    assert_eq!(ends(), ["What you typed in the open dialog is lost."]);
    stay();
    window.press("Start forwarding");
    window.see(DIALOG, "127.0.0.1:");
    window.keys(&["Escape"]);
    window.wait_until_gone(DIALOG);
    assert_eq!(ends(), ["1 port forward would end."]);
    stay();

    window.press("Edit");
    let first_line = "//*[@data-editing='true']//*[@aria-label='YAML']/*[1]";
    window.see(first_line, "apiVersion: v1");
    window.click(first_line);
    // The editor deletes the line, and the palette stays shut.
    window.keys(&["ctrl+shift+k"]);
    window.see(first_line, "kind: Pod");
    assert!(window.texts(DIALOG).is_empty());
    assert_eq!(ends(), ["1 unsaved YAML edit would be lost.", "1 port forward would end."]);
    window.screenshot("desktop-quit-unsaved");
    stay();
    window.wait_for(&exactly("h2", "idle"));
}

pub fn a_hung_page_does_not_prevent_it(window: &Window, computer: &Computer) {
    window.script("addEventListener('keydown', () => { for (;;); })", Vec::new());
    window.keys(&["Shift_L"]);
    window.close_by_its_button();
    window.answer_dialog("^Keelyard is not answering$", &["Return"]);
    computer.await_exit();
}
