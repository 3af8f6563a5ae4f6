//! What the shell and its page tell each other about the window itself.

use std::collections::BTreeMap;

use keelyard_model::{ClusterDetails, ClusterSpec, Error, Labels};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Unlike an `AppEvent`, it also arrives where the data folder could not be opened.
#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum DesktopEvent {
    Chosen {
        choice: MenuChoice,
    },
    /// Quitting would cut something off. To be answered with `quit_answer`, first with `asking`.
    QuitAsked {
        /// The titles of the operations that this process runs.
        operations: Vec<String>,
        /// Whether any of them would get on without the window.
        working: bool,
        forwards: usize,
    },
    Failed {
        error: Error,
    },
}

/// The items of the menu that the page carries out.
#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum MenuChoice {
    Connect,
    Create,
    Lock,
    Jump,
    Fleet,
    Attention,
    Resources,
    Forwards,
    Operations,
    Accounts,
    Vault,
    Shortcuts,
    Diagnostics,
    About,
}

#[derive(Serialize, TS)]
pub struct Shortcut {
    pub title: String,
    /// Such as `Ctrl+Shift+L`.
    pub keys: String,
}

/// Told as it changes, so that the shell need not wait for a page that may hang.
#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PageState {
    /// The vault is open, and no dialog is.
    pub can_navigate: bool,
    /// Quitting would lose something that only the page has.
    pub has_unsaved: bool,
}

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum QuitAnswer {
    /// The question is on screen. To stay needs no further answer.
    Asking,
    /// Hide the window, and quit once the operations have ended.
    Finish,
    Now,
}

#[derive(Serialize, TS)]
pub struct CreateDraft {
    pub spec: ClusterSpec,
    /// The labels of the fields that were filled in and not kept.
    pub missing: Vec<String>,
}

#[derive(Serialize, TS)]
pub struct ConnectDraft {
    pub files: Vec<String>,
    /// The ticked contexts, by name, and what each is to be called.
    pub contexts: BTreeMap<String, ClusterDetails>,
    /// For all of them.
    pub labels: Labels,
}
