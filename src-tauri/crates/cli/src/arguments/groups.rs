//! The commands that have commands of their own.

use std::path::PathBuf;

use clap::Subcommand;

use super::{AddAccount, ConnectFound};

#[derive(Subcommand)]
pub enum NamespaceCommand {
    /// Create one; one that exists is reported as existing
    Create { cluster: String, namespace: String },
}

#[derive(Subcommand)]
pub enum OperationCommand {
    /// Newest first
    List,
    /// Go on with one that failed, was cancelled or was interrupted
    Retry { id: String },
    /// Undo what a stopped one made
    RollBack { id: String },
    /// Stop one, whichever process is running it
    Cancel { id: String },
}

#[derive(Subcommand)]
pub enum SnapshotCommand {
    /// Take one now
    Take { name: String },
    /// Newest first
    List { name: String },
    /// Save one, encrypted with a passphrase from the terminal or standard input
    Download {
        name: String,
        snapshot: String,
        file: PathBuf,
        /// Encrypt to an age public key instead
        #[arg(long, value_name = "KEY")]
        recipient: Option<String>,
        /// Overwrite the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Put everything in the cluster back as it was in a snapshot
    Restore {
        name: String,
        #[arg(required_unless_present = "file", conflicts_with = "file")]
        snapshot: Option<String>,
        /// A downloaded snapshot, of this cluster or another
        #[arg(long)]
        file: Option<PathBuf>,
        /// An age identity file, for a snapshot that was saved with --recipient
        #[arg(long, value_name = "FILE", requires = "file")]
        identity: Option<PathBuf>,
        /// Agree to the plan
        #[arg(short, long)]
        yes: bool,
    },
}

#[derive(Subcommand)]
pub enum AccountCommand {
    /// Check an account with its provider and save it in the vault
    Add(AddAccount),
    /// List the credentials that a cloud's own tools have left on this computer
    Found {
        #[arg(long)]
        provider: Option<String>,
        /// List those that this connected cluster is, or holds, instead
        #[arg(long, value_name = "CLUSTER")]
        in_cluster: Option<String>,
    },
    /// List accounts
    List,
    /// Show an account, and what its cloud says about it now, such as its balance
    Show { name: String },
    /// Check a saved account with its provider
    Test { name: String },
    /// List a cloud account's clusters, whoever made them, and what is billed but in no cluster
    Survey {
        name: String,
        /// Show only the cluster with this id in the list, in full
        #[arg(value_name = "ID")]
        found: Option<String>,
    },
    /// Connect a managed service's clusters, to watch, change or destroy them like created ones
    Connect(ConnectFound),
    /// Cancel a managed cluster's creation, whoever started it, and delete what it has made
    Cancel {
        account: String,
        /// The cluster's id or name in the survey
        #[arg(value_name = "ID")]
        found: String,
        /// Do not ask for the name to be typed
        #[arg(short, long)]
        yes: bool,
    },
    /// Remove one that no cluster and no scoped credential uses
    Remove { name: String },
}

#[derive(Subcommand)]
pub enum VaultCommand {
    /// What guards it, and whether it opens
    Status,
    /// Each credential's kind, expiry and users
    Credentials,
    /// Guard it with the OS keychain
    UseKeychain,
    /// Guard it with a new passphrase, from the terminal or standard input
    UsePassphrase,
    /// After losing its key: keep the list of clusters, drop their credentials, and make a new key
    StartOver {
        #[arg(short, long)]
        yes: bool,
    },
}

#[derive(Subcommand)]
pub enum BackupCommand {
    /// Encrypt with a passphrase from the terminal or standard input
    Create {
        file: PathBuf,
        /// Only this cluster's details and kubeconfig, for a colleague; may be repeated
        #[arg(long, value_name = "NAME")]
        cluster: Vec<String>,
        /// Encrypt to an age public key instead
        #[arg(long, value_name = "KEY")]
        recipient: Option<String>,
        /// Overwrite the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Add what the backup holds and this computer lacks
    Restore {
        file: PathBuf,
        /// An age identity file, for a backup that was made with --recipient
        #[arg(long, value_name = "FILE")]
        identity: Option<PathBuf>,
    },
}

#[derive(Subcommand)]
pub enum ToolsCommand {
    /// Download etcd, kube-apiserver and kubectl from the Kubernetes project's envtest release
    Install {
        #[arg(long)]
        dir: PathBuf,
    },
}
