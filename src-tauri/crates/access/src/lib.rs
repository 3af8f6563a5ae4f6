//! From kubeconfig bytes to an authenticated connection: if kubectl can use it, so can this.
//!
//! [`load_files`] and [`load_text`] give an [`Entry`] for each context, and neither read a file that
//! it names nor run its plugin. [`Entry::inline`] makes a self-contained [`Kubeconfig`], from which a
//! [`Connection`] is opened.

mod address;
mod auth;
mod connection;
mod entry;
mod export;
mod files;
mod greeting;
mod kubeconfig;
mod load;
mod merge;
mod net;
pub mod paging;
mod pem;
mod process;
mod redact;
mod remote;
mod schema;
mod shell;
mod yaml;

pub use address::{is_loopback, is_same_server};
pub use auth::{Credential, CredentialSource, Interaction};
pub use connection::Connection;
pub use entry::Entry;
pub use files::{default_paths, home_kubeconfig, write_private};
pub use kubeconfig::Kubeconfig;
pub use load::{Context, Loaded, MAX_KUBECONFIG_BYTES, load_files, load_text};
pub use merge::{Merged, merge_into};
pub use net::{Duplex, Response, Stream, open_stream};
pub use remote::{kubeconfig_secrets, load_hub_members, load_secrets, segment};
pub use yaml::{MAX_MANIFEST_BYTES, read_manifest, write_manifest};
