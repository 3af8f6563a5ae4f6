//! The commands on scoped credentials.

use std::path::PathBuf;

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum GuestCommand {
    /// Check the account's rights, and make a credential that reaches only what a guest's controllers need
    Issue(IssueGuest),
    /// Each one's state and expiry, those of created clusters too
    List,
    /// Print its kubeconfig, which holds the token
    Kubeconfig {
        #[command(flatten)]
        guest: WhichGuest,
        /// Write it to a file that only you can read
        #[arg(long, value_name = "PATH")]
        file: Option<PathBuf>,
        /// Overwrite the file if it exists
        #[arg(long, requires = "file")]
        force: bool,
    },
    /// Make and deliver a new token, and end the earlier ones; also finishes an unfinished one
    Rotate {
        #[command(flatten)]
        guest: WhichGuest,
        /// Do not ask; for a created cluster, agree to the plan
        #[arg(short, long)]
        yes: bool,
    },
    /// End its tokens, and remove all that was made for it
    Revoke {
        #[command(flatten)]
        guest: WhichGuest,
        /// Do not ask for the name to be typed
        #[arg(short, long)]
        yes: bool,
    },
    /// Drop the record of one that could not be revoked in full, removing nothing
    Forget(WhichGuest),
}

#[derive(Args)]
pub struct IssueGuest {
    /// The guest cluster's name
    pub name: String,
    /// The account at the platform that it runs on
    #[arg(long)]
    pub account: String,
    /// Where its machines are
    #[arg(short, long)]
    pub namespace: String,
    /// Such as 30d, 12h or 90m; the server may grant less [default: until it is revoked]
    #[arg(long, value_parser = seconds)]
    pub lifetime: Option<u32>,
    /// Leave out the storage driver's rights, which reach beyond the namespace
    #[arg(long)]
    pub no_storage: bool,
    /// Where the guest reaches the platform [default: found there]
    #[arg(long, value_name = "URL")]
    pub address: Option<String>,
    /// A connected cluster that manages the guest, such as Rancher, and gets a copy
    #[arg(long, value_name = "CLUSTER")]
    pub deliver_to: Option<String>,
    /// Where in that cluster [default: its usual one]
    #[arg(long, value_name = "NAMESPACE", requires = "deliver_to")]
    pub deliver_namespace: Option<String>,
}

#[derive(Args)]
pub struct WhichGuest {
    /// The guest cluster's name, or the credential's id
    pub name: String,
    /// Where several have that name
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// Where several have that name
    #[arg(long)]
    pub account: Option<String>,
}

pub fn seconds(text: &str) -> Result<u32, &'static str> {
    const UNITS: [(char, u32); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];
    let read = |&(unit, length): &(char, u32)| Some((text.strip_suffix(unit)?.parse::<u32>().ok()?, length));
    let (number, length) =
        UNITS.iter().find_map(read).ok_or("write a whole number and d, h, m or s, as in 30d")?;
    number.checked_mul(length).ok_or("that is too long; give less, or leave it out")
}
