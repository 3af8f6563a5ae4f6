//! What users do again and again.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Window;
use super::find::{DIALOG, PAGE, SIDEBAR, button, choice, exactly, row};

impl Window<'_> {
    /// Clicks an entry of the sidebar: a screen or a cluster.
    #[track_caller]
    pub fn go(&self, entry: &str) {
        self.click(&format!("{SIDEBAR}{}", button(entry)));
    }

    /// Goes to the fleet from a wizard that has input to lose.
    #[track_caller]
    pub fn abandon_wizard(&self) {
        self.go("Fleet");
        self.press("Leave");
        self.wait_until_gone(DIALOG);
    }

    #[track_caller]
    pub fn open_cluster(&self, name: &str, tab: &str) {
        self.go(name);
        self.wait_for(&exactly("h1", name));
        self.press(tab);
    }

    #[track_caller]
    pub fn paste_kubeconfig(&self, text: &str) {
        self.go("Connect a cluster");
        self.click(&choice("Pasted text"));
        self.fill("Kubeconfig", text);
        self.press("Read contexts");
    }

    /// From the contexts step to the fleet, with the suggested names.
    #[track_caller]
    pub fn save_contexts(&self, clusters: &str) {
        self.press("Continue");
        self.press(&format!("Save {clusters}"));
        self.wait_for(&exactly("h1", "Fleet"));
    }

    /// Waits for words in a cluster's row of the fleet, and gives the row's text.
    #[track_caller]
    pub fn see_in_fleet(&self, cluster: &str, words: &str) -> String {
        self.see(&row("Clusters", cluster), words)
    }

    #[track_caller]
    pub fn see_operation(&self, title: &str, state: &str) {
        self.see(&format!("{PAGE}//article[.{}]/header", exactly("h2", title)), state);
    }

    /// An operation on several machines outlasts the usual wait.
    #[track_caller]
    pub fn await_success(&self, title: &str) {
        let operation = format!("{PAGE}//article[.{}]", exactly("h2", title));
        let deadline = Instant::now() + Duration::from_mins(20);
        loop {
            let header = self.wait_for(&format!("{operation}/header"));
            if header.contains("Succeeded") {
                return;
            }
            let is_going = header.contains("Running") || header.contains("Waiting");
            assert!(is_going && Instant::now() < deadline, "{}", self.wait_for(&operation));
            std::thread::sleep(Duration::from_secs(1));
        }
    }

    /// Chooses an item from the menu at the end of a row.
    #[track_caller]
    pub fn choose_for(&self, row: &str, item: &str) {
        self.press(&format!("More for {row}"));
        self.click(&exactly("*[@role='menuitem']", item));
    }

    /// Has the open cluster's kubeconfig written, and gives its path. The dialog stays open.
    #[track_caller]
    pub fn write_kubeconfig(&self) -> PathBuf {
        self.press("Use with kubectl");
        self.press("Write file");
        let notice = self.see(&format!("{DIALOG}//*[@role='status']"), "Wrote the context");
        notice.trim().split_once(" to ").unwrap().1.into()
    }
}
