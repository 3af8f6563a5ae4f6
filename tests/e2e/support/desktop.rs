//! What a user does to the window from outside its page: the close button, the menu, a drop, a second start.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;

use keelyard_testbed::eventually;

use super::{Computer, Window, succeed};

const WINDOW: &str = "^Keelyard$";
/// GTK names an open menu after the program.
const OPEN_MENU: &str = "^keelyard-desktop$";

impl Window<'_> {
    /// Unlike `quit`, this lets the app decide what happens.
    pub fn close_by_its_button(&self) {
        let window = self.window_named(WINDOW);
        succeed(self.computer.command("python3").args(["-c", include_str!("close_window.py"), &window]));
    }

    pub fn is_shown(&self) -> bool {
        self.find_window(WINDOW).is_some()
    }

    /// Closes it during an operation, and waits until it is hidden.
    #[track_caller]
    pub fn finish_in_the_background(&self) {
        self.close_by_its_button();
        self.press_last("Finish in the background");
        eventually("the window to hide", || (!self.is_shown()).then_some(()));
    }

    /// For a button that takes the window away: the driver's own click would wait for the page afterwards.
    #[track_caller]
    pub fn press_last(&self, words: &str) {
        let button = super::find::button(words);
        self.wait_for(&button);
        let focus = "document.evaluate(arguments[0], document).iterateNext().focus()";
        self.script(focus, vec![button.into()]);
        self.keys(&["Return"]);
    }

    /// Opens a menu with `opening`, and presses `keys` in it.
    pub fn use_menu(&self, opening: &str, keys: &[&str]) {
        self.keys(&[opening]);
        self.window_named(OPEN_MENU);
        self.capture("root", &format!("menu-{opening}"));
        self.xdotool(&[&["key"], keys].concat());
        eventually("the menu to close", || self.find_window(OPEN_MENU).is_none().then_some(()));
    }

    /// Presses keys in one of the system's own dialogs.
    pub fn answer_dialog(&self, title: &str, keys: &[&str]) {
        self.xdotool(&["windowfocus", "--sync", &self.window_named(title)]);
        self.capture("root", "system-dialog");
        self.xdotool(&[&["key"], keys].concat());
    }

    /// `meanwhile` runs while the file is over the window.
    pub fn drop_file(&self, file: &Path, meanwhile: impl FnOnce()) {
        let mut drag = self.computer.command("python3");
        drag.args(["-c", include_str!("drag_file.py"), &self.window_named(WINDOW), "700", "450"]);
        let mut drag = drag.arg(file).stdin(Stdio::piped()).spawn().unwrap();
        meanwhile();
        // Waiting closes its input, which lets go of the file.
        assert!(drag.wait().unwrap().success());
    }
}

impl Computer {
    /// Starts the app while it runs, and waits for that process to end well.
    #[track_caller]
    pub fn start_again(&self) {
        let mut second = self.command(self.desktop()).spawn().unwrap();
        assert!(eventually("the second start to end", || second.try_wait().unwrap()).success());
    }

    #[track_caller]
    pub fn await_exit(&self) {
        let lock = File::open(self.data().join("locks/window")).unwrap();
        eventually("the app to end", || lock.try_lock().ok());
    }
}
