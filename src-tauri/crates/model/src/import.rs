//! Connecting existing clusters: what is shown of a kubeconfig, and what the user chooses.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Cluster, ClusterDetails, ClusterId, Endpoint, Error, ImportId};

/// Kubeconfigs that have been read and are held in memory. None of this is secret.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Import {
    pub id: ImportId,
    pub contexts: Vec<Candidate>,
    /// Files that could not be read. The others are still offered.
    pub problems: Vec<Error>,
}

/// One context on offer.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    /// Tells contexts of the same name apart.
    pub key: usize,
    pub context: String,
    /// The file, or another description of where it came from.
    pub origin: String,
    pub current: bool,
    /// Missing where `problem` says why the context cannot be used.
    pub endpoint: Option<Endpoint>,
    pub problem: Option<Error>,
    pub warnings: Vec<String>,
    /// A program that it runs to sign in, and that the user has not yet approved.
    pub exec: Option<ExecCommand>,
    /// Files that it would read and send to its server, and that need the user's consent first.
    pub files: Vec<String>,
    /// A free name, and any alias and labels that the source gives.
    pub suggested: ClusterDetails,
    pub existing: Option<Existing>,
}

/// The registered cluster that a context was imported as before.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Existing {
    pub id: ClusterId,
    pub name: String,
    /// Whether the context differs from what is stored.
    pub changed: bool,
    /// It is from the same file, with the same server, trust and user, so at most a renewal.
    #[serde(skip)]
    pub renews: bool,
}

/// A credential plugin as shown for approval. Values that look like secrets are masked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ExecCommand {
    pub command: String,
    pub args: Vec<String>,
    /// Name and value.
    pub env: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, TS)]
pub struct Consent {
    /// Run `Candidate::exec`.
    pub exec: bool,
    /// Read `Candidate::files`.
    pub files: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ImportChoice {
    pub key: usize,
    pub consent: Consent,
    pub target: ImportTarget,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ImportTarget {
    New {
        details: ClusterDetails,
    },
    /// Swap this cluster's kubeconfig, and keep its name and labels.
    Replace {
        id: ClusterId,
    },
}

/// Has either `cluster` or `error`.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ImportOutcome {
    pub key: usize,
    pub cluster: Option<Cluster>,
    pub error: Option<Error>,
}

/// A Secret in another cluster that holds a kubeconfig.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SecretRef {
    pub namespace: String,
    pub name: String,
}

/// A kubeconfig that was written for kubectl.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WrittenKubeconfig {
    pub path: String,
    pub context: String,
    /// A shell command that puts it to use.
    pub command: String,
    /// The copy that a merge kept of the earlier file.
    pub backup: Option<String>,
    /// Something that it had to leave out.
    pub warning: Option<String>,
}
