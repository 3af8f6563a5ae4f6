//! What the window is told without asking.

use serde::Serialize;
use ts_rs::TS;

use crate::{ClusterId, ClusterStatus, Error, Import};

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
