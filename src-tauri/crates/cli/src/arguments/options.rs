//! The commands that have many options.

use std::path::PathBuf;

use clap::Args;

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

#[derive(Args)]
pub struct AddAccount {
    pub name: String,
    #[arg(long)]
    pub provider: String,
    /// The provider's account fields as JSON or YAML, or - for standard input
    #[arg(short, long, required_unless_present_any = ["from", "from_cluster"], conflicts_with_all = ["from", "from_cluster"])]
    pub file: Option<PathBuf>,
    /// Take the fields from a source that `account found` lists
    #[arg(long, value_name = "SOURCE")]
    pub from: Option<String>,
    /// Take them from a connected cluster; where it offers several, --from says which
    #[arg(long, value_name = "CLUSTER")]
    pub from_cluster: Option<String>,
    /// With --from-cluster: where guest clusters reach the platform, if that cannot be found there
    #[arg(long, value_name = "URL", requires = "from_cluster", conflicts_with = "file")]
    pub address: Option<String>,
    /// Give the account of this name these fields; it keeps its clusters
    #[arg(long)]
    pub replace: bool,
    /// Where the old credential no longer works: confirm that the clusters which the new one does not see are gone
    #[arg(long, requires = "replace")]
    pub assume_gone: bool,
}

#[derive(Args)]
pub struct ConnectFound {
    pub account: String,
    /// The cluster's id or name in the survey
    #[arg(value_name = "ID", required_unless_present = "all", conflicts_with = "all")]
    pub found: Option<String>,
    /// Connect every cluster of the account that is not in Keelyard yet
    #[arg(long)]
    pub all: bool,
    /// The cluster's name [default: the cloud's, made valid and free]
    #[arg(long, conflicts_with = "all")]
    pub name: Option<String>,
}

#[derive(Args)]
pub struct Mark {
    pub name: String,
    /// Refuse every change to it
    #[arg(long)]
    pub read_only: bool,
    /// Remove the read-only mark
    #[arg(long, conflicts_with = "read_only")]
    pub no_read_only: bool,
    /// Ask for its name before every change to it
    #[arg(long)]
    pub production: bool,
    /// Remove the production mark
    #[arg(long, conflicts_with = "production")]
    pub no_production: bool,
}

/// How to go about a change of a stored spec.
#[derive(Args)]
pub struct Changing {
    /// Agree to the plan, and to any download that it lists
    #[arg(short, long)]
    pub yes: bool,
    /// Agree to a plan that removes machines
    #[arg(long)]
    pub allow_delete: bool,
    /// Only show the plan and its price
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Set {
    pub name: String,
    /// Such as version=v1.34 or pools.workers.machineType=TYPE; an empty value removes the key
    #[arg(required = true, value_name = "KEY=VALUE", value_parser = label)]
    pub edits: Vec<(String, String)>,
    #[command(flatten)]
    pub changing: Changing,
}

#[derive(Args)]
pub struct Choices {
    pub provider: String,
    /// The account to ask with, where the provider needs one
    #[arg(long)]
    pub account: Option<String>,
    /// Where to price the machine types
    #[arg(long)]
    pub location: Option<String>,
}

#[derive(Args)]
pub struct DeleteMachines {
    pub name: String,
    #[arg(value_name = "MACHINE", required_unless_present = "pool", conflicts_with = "pool")]
    pub machines: Vec<String>,
    /// Delete all the machines of this pool
    #[arg(long)]
    pub pool: Option<String>,
    /// Do not ask for the name to be typed
    #[arg(short, long)]
    pub yes: bool,
}

fn label(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().into(), value.trim().into()))
}

fn secret(text: &str) -> Result<(String, String), &'static str> {
    let (namespace, name) = text.split_once('/').ok_or("write it as NAMESPACE/NAME")?;
    Ok((namespace.into(), name.into()))
}
