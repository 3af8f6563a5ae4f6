//! What the window is told without asking.

use serde::Serialize;
use ts_rs::TS;

use crate::{ClusterId, ClusterStatus, ConcernLink, Error, Import};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum AppEvent {
    /// New statuses, batched. A cluster's nodes may have changed with its status.
    Statuses {
        statuses: Vec<(ClusterId, ClusterStatus)>,
    },
    /// Clusters were added, edited or removed, by this or another process.
    RegistryChanged,
    OperationsChanged,
    VaultChanged,
    AttentionChanged,
    ForwardsChanged,
    /// The user has chosen this in the tray's menu or in a notification. Without a link, the whole list.
    ShowConcern {
        link: Option<ConcernLink>,
    },
    /// A line that a credential plugin wrote to its standard error.
    PluginOutput {
        subject: String,
        line: String,
    },
    /// Files are being dragged over the window, or no longer are.
    Dragging {
        over: bool,
    },
    Dropped {
        import: Import,
    },
    DropFailed {
        error: Error,
    },
}
