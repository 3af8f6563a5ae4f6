//! The command line's grammar. It is a contract: add to it, and change nothing.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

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
}

#[derive(Subcommand)]
pub enum Command {
    /// Test a kubeconfig's context and save it in the vault
    Connect(Connect),
    /// List clusters with their last known status, asking none of them
    List(List),
    /// Ask one cluster, or all, for its status now
    Status { name: Option<String> },
    /// List a cluster's objects of one kind, in kubectl's columns
    Get {
        name: String,
        kind: String,
        #[arg(short = 'A', long, conflicts_with = "namespace")]
        all_namespaces: bool,
        #[arg(short, long)]
        namespace: Option<String>,
    },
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
    /// Show what `apply` would do
    Plan {
        #[arg(short, long, value_name = "SPEC")]
        file: PathBuf,
    },
    /// Create or change a cluster, or resume what was interrupted
    Apply {
        #[arg(short, long, value_name = "SPEC")]
        file: PathBuf,
        /// Agree to the plan, and to any download that it lists
        #[arg(short, long)]
        yes: bool,
        /// Agree to a plan that removes machines
        #[arg(long)]
        allow_delete: bool,
    },
    /// Stop a created cluster, keeping its data
    Stop { name: String },
    /// Start a created cluster that is stopped
    Start { name: String },
    /// Delete a created cluster, and confirm that nothing is left
    Destroy {
        name: String,
        /// Do not ask for the name to be typed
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
    /// Inspect the vault, or change what guards it
    #[command(subcommand)]
    Vault(VaultCommand),
    /// Write or restore an encrypted backup
    #[command(subcommand)]
    Backup(BackupCommand),
}

#[derive(Args)]
pub struct Connect {
    /// A kubeconfig, or - for standard input
    #[arg(required_unless_present = "from", conflicts_with = "from")]
    pub file: Option<PathBuf>,
    /// The context to connect [default: the current one]
    #[arg(long, conflicts_with = "all")]
    pub context: Option<String>,
    /// Connect every context, without testing each
    #[arg(long)]
    pub all: bool,
    /// With --all, test each context before saving it
    #[arg(long)]
    pub test: bool,
    /// The cluster's name [default: the context's]
    #[arg(long, conflicts_with = "all")]
    pub name: Option<String>,
    #[arg(short, long, value_name = "KEY=VALUE", value_parser = label, value_delimiter = ',')]
    pub label: Vec<(String, String)>,
    /// Swap the kubeconfig of the cluster that has this name, or was connected from this context
    #[arg(long)]
    pub replace: bool,
    /// Approve the kubeconfig's credential plugins without being asked
    #[arg(long)]
    pub allow_exec: bool,
    /// Let a kubeconfig from standard input or a Secret read the files that it names
    #[arg(long)]
    pub allow_files: bool,
    /// Take the kubeconfig from this connected cluster
    #[arg(long, value_name = "CLUSTER", requires = "inside")]
    pub from: Option<String>,
    /// With --from: a Secret that holds a kubeconfig
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = secret, group = "inside", requires = "from")]
    pub secret: Option<(String, String)>,
    /// With --from: the members of a KubeVela hub; all of them, unless --context names one
    #[arg(long, group = "inside", requires = "from")]
    pub members: bool,
}

#[derive(Args)]
pub struct List {
    /// Search names and aliases fuzzily, and descriptions, labels and addresses by word
    #[arg(short, long, value_name = "TEXT")]
    pub query: Option<String>,
    /// Also KEY!=VALUE, KEY and !KEY
    #[arg(short, long, value_name = "KEY=VALUE")]
    pub label: Vec<String>,
    #[arg(long)]
    pub limit: Option<usize>,
    #[arg(long, default_value_t = 0)]
    pub offset: usize,
    /// List created clusters that were forgotten, and may still be running and billed
    #[arg(long, conflicts_with_all = ["query", "label", "limit", "offset"])]
    pub forgotten: bool,
}

#[derive(Args)]
pub struct Edit {
    pub cluster: String,
    #[arg(long)]
    pub name: Option<String>,
    #[arg(long)]
    pub alias: Option<String>,
    #[arg(long)]
    pub description: Option<String>,
    /// An emoji or a few letters
    #[arg(long)]
    pub icon: Option<String>,
    #[arg(long, value_name = "URL")]
    pub dashboard_url: Option<String>,
    #[arg(short, long, value_name = "KEY=VALUE", value_parser = label, value_delimiter = ',')]
    pub label: Vec<(String, String)>,
    #[arg(long, value_name = "KEY")]
    pub remove_label: Vec<String>,
}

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
pub enum AccountCommand {
    /// Check an account with its provider and save it in the vault
    Add {
        name: String,
        #[arg(long)]
        provider: String,
        /// The provider's account fields as JSON or YAML, or - for standard input
        #[arg(short, long)]
        file: PathBuf,
    },
    List,
    /// Remove one that no cluster uses
    Remove {
        name: String,
    },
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

fn label(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.trim().into()))
}

fn secret(text: &str) -> Result<(String, String), &'static str> {
    let (namespace, name) = text.split_once('/').ok_or("write it as NAMESPACE/NAME")?;
    Ok((namespace.into(), name.into()))
}
