//! Edit, review and save, while others change the same object.

use keelyard_testbed::ControlPlane;

use super::shop::{read, set_data};
use super::{PANEL, open, show_kind};
use crate::support::Window;
use crate::support::find::{TOASTS, button, field, named};

pub fn an_edit_is_reviewed_and_saved(window: &Window, plane: &ControlPlane) {
    show_kind(window, "configmaps");
    open(window, "look");
    window.press("Edit");
    retype(window, "blue", "[green]");
    window.press("Review");
    window.wait_for(&format!("{PANEL}//footer//*[@role='alert']"));
    window.screenshot("object-edit-refused");
    retype(window, "[green]", "green");

    // Neither Escape nor another row loses it.
    window.click(&format!("{PANEL}{}", button("Details")));
    window.keys(&["Escape"]);
    window.wait_until_gone(PANEL);
    open(window, "spare");
    window.press("Close the panel");
    open(window, "look");
    window.press("Unsaved");
    window.see(&named("YAML"), "colour: green");

    set_data(plane, "size", "medium");
    window.press("Review");
    assert_eq!(changed_lines(window), ["- colour: blue", "+ colour: green"]);
    window.see(&named("Review"), "It has changed since you began");
    window.screenshot("object-review");
    assert_eq!(read(plane, "configmap/look", ".data.colour"), "blue");

    set_data(plane, "size", "large");
    window.press("Save");
    window.see(&named("Review"), "Not saved yet");
    assert_eq!(read(plane, "configmap/look", ".data.colour"), "blue");
    window.press("Save");
    window.see(TOASTS, "Saved look");
    assert_eq!(read(plane, "configmap/look", ".data"), r#"{"colour":"green","size":"large"}"#);
}

pub fn a_conflict_is_settled(window: &Window, plane: &ControlPlane) {
    window.press("Edit");
    retype(window, "green", "pink");
    set_data(plane, "colour", "black");
    window.press("Review");
    window.see(&named("Conflict"), "data.colour");
    window.screenshot("object-conflict");
    window.press("Start from the current");
    window.see(&named("YAML"), "colour: black");

    retype(window, "black", "white");
    set_data(plane, "colour", "grey");
    window.press("Review");
    window.press("Keep my changes on top");
    assert_eq!(changed_lines(window), ["- colour: grey", "+ colour: white"]);
    window.press("Save");
    window.wait_until_gone(&named("Review"));
    assert_eq!(read(plane, "configmap/look", ".data.colour"), "white");
    window.press("Close the panel");
}

/// Finds `old` with the editor's search, and types over it.
fn retype(window: &Window, old: &str, new: &str) {
    window.wait_for("//*[@data-editing='true']//*[@aria-label='YAML']");
    window.press("Find in the YAML");
    window.wait_for(&field("Find"));
    window.type_line(old);
    window.keys(&["Escape"]);
    window.wait_until_gone(&field("Find"));
    window.type_line(new);
    // The cursor is on the next line once the last key has arrived.
    window.see("//*[contains(@class, 'cm-activeLine')]/preceding-sibling::*[1]", new);
}

fn changed_lines(window: &Window) -> Vec<String> {
    window.wait_for(&named("Difference"));
    let lines = window.texts(&(named("Difference") + "/li[@data-mark='added' or @data-mark='removed']"));
    lines.iter().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}
