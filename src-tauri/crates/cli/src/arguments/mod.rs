//! The command line's grammar. It is a contract: add to it, and change nothing.

mod groups;
mod guests;
mod options;

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
pub use groups::*;
pub use guests::*;
pub use options::*;

const ENVIRONMENT: &str = "\
Environment:
  KEELYARD_HOME        The data folder
  KEELYARD_PASSPHRASE  Selects and opens a passphrase vault, in place of the OS keychain
  KEELYARD_TOOLS       A folder with etcd and kube-apiserver, for local clusters

Exit codes: 0 done, 1 failed, 2 misuse.";

/// Connect, create and watch Kubernetes clusters, with every credential in a local vault.
#[derive(Parser)]
#[command(name = "keelyard", version, after_help = ENVIRONMENT)]
pub struct Arguments {
    #[command(subcommand)]
    pub task: Task,
    /// How to print the result
    #[arg(short, long, global = true, value_enum, default_value_t = Format::Text)]
    pub output: Format,
    /// Answer yes to whatever an operation asks, even to trusting an unknown host key
    #[arg(long, global = true)]
    pub agree: bool,
    /// Confirm a change to the cluster of this name, if it is marked as production; may be repeated
    #[arg(long, global = true, value_name = "NAME")]
    pub confirm: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Task {
    /// These work on the data folder.
    #[command(flatten)]
    Command(Box<Command>),
    /// Manage the programs that local clusters run
    #[command(subcommand)]
    Tools(ToolsCommand),
    /// Print the spec's JSON Schema, with which editors check and complete a spec
    Schema,
    /// Print a report to attach to a bug, with secrets removed
    Diagnostics,
    /// Print the script with which a shell completes commands and flags
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum Command {
    /// Test a kubeconfig's context and save it in the vault
    Connect(Connect),
    /// List clusters with their last known status, asking none of them
    List(List),
    /// Ask one cluster, or all, for its status now
    Status { name: Option<String> },
    #[command(flatten)]
    Table(crate::tables::TableCommand),
    #[command(flatten)]
    Stream(crate::streams::StreamCommand),
    #[command(flatten)]
    Object(crate::objects::ObjectCommand),
    #[command(flatten)]
    History(crate::history::HistoryCommand),
    #[command(flatten)]
    Attention(crate::attention::AttentionCommand),
    /// Work with a cluster's namespaces
    #[command(subcommand)]
    Namespace(NamespaceCommand),
    /// Change a cluster's name, labels or other details; an empty text removes one
    Edit(Edit),
    /// Mark a cluster as the hub, which is listed first and cannot be forgotten
    Hub {
        name: String,
        #[arg(long)]
        unset: bool,
    },
    /// Mark a cluster as read-only or as production; without a flag, show its marks
    Mark(Mark),
    /// Run a cluster's credential plugin, and test the result
    SignIn {
        name: String,
        /// Approve the plugin without being asked
        #[arg(long)]
        allow_exec: bool,
    },
    /// Print a kubeconfig for kubectl that holds no secret
    Kubeconfig {
        name: String,
        /// Put the secrets inside
        #[arg(long)]
        embed: bool,
        /// Write it to a file that only you can read
        #[arg(long, value_name = "PATH")]
        file: Option<PathBuf>,
        /// Overwrite the file if it exists
        #[arg(long)]
        force: bool,
        /// Add it to ~/.kube/config, keeping a backup
        #[arg(long, conflicts_with_all = ["embed", "file"])]
        merge: bool,
    },
    /// Answer kubectl with a credential; kubeconfigs from Keelyard call this
    Credential {
        /// The cluster's id or name
        cluster: String,
        /// Refuse unless this is still the cluster's address
        #[arg(long, value_name = "URL")]
        server: Option<String>,
    },
    /// Remove a cluster from the list, leaving the cluster itself as it is
    Forget { name: String },
    /// Bring back a created cluster that was forgotten
    Restore { name: String },
    /// Show what a provider's specs can say, with its live locations, machine types and prices
    Choices(Choices),
    /// Show what `apply` would do, and the price
    Plan {
        /// May be repeated, and may hold several YAML documents
        #[arg(short, long, value_name = "SPEC", required = true)]
        file: Vec<PathBuf>,
    },
    /// Create or change a cluster, or resume what was interrupted
    Apply {
        /// May be repeated, and may hold several YAML documents; the clusters are made at the same time
        #[arg(short, long, value_name = "SPEC", required = true)]
        file: Vec<PathBuf>,
        /// Agree to the plan, and to any download that it lists
        #[arg(short, long)]
        yes: bool,
        /// Agree to a plan that removes machines
        #[arg(long)]
        allow_delete: bool,
    },
    /// Change values in a created cluster's spec, and apply it
    Set(Set),
    /// Change how many machines a pool has
    Scale {
        name: String,
        pool: String,
        count: u32,
        #[command(flatten)]
        changing: Changing,
    },
    /// Stop a created cluster, or hibernate a managed one, keeping its data
    Stop {
        name: String,
        /// Agree to the plan
        #[arg(short, long)]
        yes: bool,
    },
    /// Start a cluster that is stopped, or wake one that is hibernated
    Start { name: String },
    /// Print a created cluster's spec, to edit and apply
    Spec { name: String },
    /// List a created cluster's machines
    Machines { name: String },
    /// Print one of a created cluster's files, such as wireguard, with its secrets; without one, list them
    File {
        name: String,
        #[arg(value_name = "FILE")]
        id: Option<String>,
        /// Write it to a file that only you can read
        #[arg(long, value_name = "PATH", requires = "id")]
        file: Option<PathBuf>,
        /// Overwrite the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Show a cluster's cloud resources and their cost, its API address, and drift from its spec
    Cloud { name: String },
    /// List a cloud cluster's pools, and each machine's state and Node
    Pools { name: String },
    /// Link a connected cluster to one that `account survey` lists
    Attach {
        name: String,
        account: String,
        /// Its id in the survey
        #[arg(value_name = "ID")]
        found: String,
    },
    /// Undo `attach`, leaving the cluster itself as it is
    Detach { name: String },
    /// Delete machines of an attached cluster at its cloud
    DeleteMachines(DeleteMachines),
    /// Run an action such as reboot/MACHINE, renew-certificates or hibernate; without one, list them
    Run {
        name: String,
        action: Option<String>,
        /// Agree to the plan
        #[arg(short, long)]
        yes: bool,
    },
    /// Print the end of a machine's k3s log
    Logs {
        name: String,
        machine: String,
        #[arg(long, default_value_t = 200)]
        lines: u32,
    },
    /// Open a shell on a machine
    Ssh { name: String, machine: String },
    /// Take, list, download and restore etcd snapshots
    #[command(subcommand)]
    Snapshot(SnapshotCommand),
    /// Delete a cluster that was created here or connected from an account, and confirm that nothing is left
    Destroy {
        name: String,
        /// Do not ask for the name to be typed, unless the cluster is marked as production
        #[arg(short, long)]
        yes: bool,
        /// Delete its data volumes too
        #[arg(long)]
        delete_volumes: bool,
    },
    /// List, retry, roll back or cancel operations
    #[command(subcommand)]
    Operation(OperationCommand),
    /// Manage accounts at providers
    #[command(subcommand)]
    Account(AccountCommand),
    /// Issue, rotate and revoke the scoped credentials with which guest clusters reach their platform
    #[command(subcommand)]
    Guest(GuestCommand),
    /// Inspect the vault, or change what guards it
    #[command(subcommand)]
    Vault(VaultCommand),
    /// Write or restore an encrypted backup
    #[command(subcommand)]
    Backup(BackupCommand),
}
