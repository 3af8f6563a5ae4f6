//! Live tables of any kind of resource, over one cluster or several.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ClusterId, Error, ObjectRef};

/// A kind of resource that can be listed, in its group's preferred version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Kind {
    /// The plural with its group, as in `pods` or `deployments.apps`.
    pub name: String,
    pub kind: String,
    pub api_version: String,
    pub namespaced: bool,
    pub short_names: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Kinds {
    pub kinds: Vec<Kind>,
    /// The APIs that did not answer and were skipped, as in `metrics.k8s.io/v1beta1`.
    pub broken: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TableSpec {
    pub clusters: Vec<ClusterId>,
    /// What `kubectl get` takes.
    pub kind: String,
    /// Without one, all.
    pub namespace: Option<String>,
}

/// The rows to show.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct RowQuery {
    /// Words that must each be in some cell, in any case.
    pub text: String,
    /// A label selector, as kubectl's `-l` takes.
    pub labels: String,
    /// Without one: by cluster, namespace and name.
    pub sort: Option<RowOrder>,
    /// Also the columns of `-o wide`.
    pub wide: bool,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RowOrder {
    pub column: String,
    pub descending: bool,
}

/// The visible part of a table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TableSlice {
    pub revision: u64,
    /// kubectl's, after `CLUSTER` if there are several, and `NAMESPACE` if all are shown.
    pub columns: Vec<String>,
    /// The position of the first row among those that match.
    pub offset: usize,
    pub rows: Vec<TableRow>,
    pub matching: usize,
    pub total: usize,
    pub sources: Vec<TableSource>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TableRow {
    pub object: ObjectRef,
    pub cells: Vec<String>,
    /// Its cluster is not being heard from, so it may be out of date.
    pub stale: bool,
}

/// One cluster's part of a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct TableSource {
    pub cluster: ClusterId,
    pub name: String,
    pub freshness: Freshness,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Freshness {
    /// The first list is still arriving.
    Loading,
    Live,
    /// The rows were last known to be true at `since`. It is being tried again.
    Stale {
        since: Timestamp,
        error: Option<Error>,
    },
    /// There are no rows to show. It is being tried again.
    Failed {
        error: Error,
    },
}
