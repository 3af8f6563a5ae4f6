//! Asks the server what the account may do, before anything is created.

use std::fmt;

use futures::{StreamExt, TryStreamExt, stream};
use keelyard_model::text::{count, one_line};
use keelyard_model::{Error, ErrorCode, Result};
use serde_json::json;

use crate::{Api, Kind, kinds};

const PARALLEL_REVIEWS: usize = 4;
const REVIEW: Kind =
    Kind::global("authorization.k8s.io", "v1", "SelfSubjectAccessReview", "selfsubjectaccessreviews");

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Right {
    verb: &'static str,
    kind: Kind,
    /// Empty for the whole cluster.
    namespace: String,
    name: String,
    subresource: &'static str,
    remark: &'static str,
}

impl Right {
    /// An empty `namespace` means the whole cluster.
    pub fn new(verb: &'static str, kind: Kind, namespace: &str) -> Self {
        Self { verb, kind, namespace: namespace.into(), name: String::new(), subresource: "", remark: "" }
    }

    pub fn each(verbs: &[&'static str], kind: Kind, namespace: &str) -> Vec<Self> {
        verbs.iter().map(|verb| Self::new(verb, kind, namespace)).collect()
    }

    #[must_use]
    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    #[must_use]
    pub fn subresource(self, subresource: &'static str) -> Self {
        Self { subresource, ..self }
    }

    /// A few words that are shown after it.
    #[must_use]
    pub(crate) fn remarking(self, remark: &'static str) -> Self {
        Self { remark, ..self }
    }

    /// All but the verb.
    fn target(&self) -> String {
        let wrapped = |before: &str, part: &str, after: &str| match part {
            "" => String::new(),
            _ => format!("{before}{part}{after}"),
        };
        let place = match self.namespace.as_str() {
            "" => ", cluster-wide".into(),
            namespace => format!(" in the namespace {namespace}"),
        };
        let parts = [
            self.kind.plural.into(),
            wrapped(".", self.kind.group, ""),
            wrapped("/", self.subresource, ""),
            wrapped(" \"", &self.name, "\""),
            place,
            wrapped(" (", self.remark, ")"),
        ];
        one_line(&parts.concat())
    }

    fn is_for_storage(&self) -> bool {
        self.namespace.is_empty() && [kinds::CLUSTER_ROLE, kinds::CLUSTER_ROLE_BINDING].contains(&self.kind)
    }
}

impl fmt::Display for Right {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb, self.target())
    }
}

impl Api {
    /// Those of `rights` that the account lacks.
    pub async fn missing(&self, rights: &[Right]) -> Result<Vec<Right>> {
        let reviews: Vec<_> = rights.iter().map(|right| self.may(right)).collect();
        let allowed: Vec<bool> = stream::iter(reviews).buffered(PARALLEL_REVIEWS).try_collect().await?;
        Ok(rights
            .iter()
            .zip(allowed)
            .filter(|(_, allowed)| !allowed)
            .map(|(right, _)| right.clone())
            .collect())
    }

    pub(crate) async fn may(&self, right: &Right) -> Result<bool> {
        let attributes = json!({
            "verb": right.verb,
            "group": right.kind.group,
            "resource": right.kind.plural,
            "subresource": right.subresource,
            "namespace": right.namespace,
            "name": right.name,
        });
        let review = self.create(REVIEW, "", &json!({"spec": {"resourceAttributes": attributes}})).await?;
        Ok(review["status"]["allowed"] == true)
    }
}

/// One error that lists them all, with a line for each resource. `Ok` if there are none.
pub fn refuse_missing(missing: &[Right]) -> Result<()> {
    let mut targets: Vec<(String, Vec<&str>)> = vec![];
    for right in missing {
        let target = right.target();
        match targets.iter_mut().find(|(known, _)| *known == target) {
            Some((_, verbs)) if verbs.contains(&right.verb) => {}
            Some((_, verbs)) => verbs.push(right.verb),
            None => targets.push((target, vec![right.verb])),
        }
    }
    if targets.is_empty() {
        return Ok(());
    }
    let rights = count(targets.iter().map(|(_, verbs)| verbs.len()).sum(), "right");
    let lines: Vec<_> =
        targets.iter().map(|(target, verbs)| format!("- {} {target}", verbs.join(", "))).collect();
    let mut action = String::from("Ask an administrator for what is listed, or use another account.");
    if missing.iter().any(Right::is_for_storage) {
        action += " The cluster-wide rights on roles and bindings are needed only for the storage \
                   driver (CSI), which you can turn off.";
    }
    let message = format!("The account lacks {rights} that this needs.\n{}", lines.join("\n"));
    Err(Error::new(ErrorCode::Forbidden, message, action))
}
