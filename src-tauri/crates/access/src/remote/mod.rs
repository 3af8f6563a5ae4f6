//! Kubeconfigs that one cluster holds for others.

mod hub;
mod secrets;

use std::collections::BTreeMap;
use std::time::Duration;

pub use hub::load_hub_members;
use keelyard_model::{Error, ErrorCode, Result};
pub use secrets::{kubeconfig_secrets, load_secrets};
use serde::Deserialize;

use crate::paging::{Page, all_pages};
use crate::redact::quoted;
use crate::{Connection, address, pem};

/// A Secret can be a megabyte.
const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 10_000;
const LIST_DEADLINE: Duration = Duration::from_secs(300);

#[derive(Deserialize)]
struct KubernetesSecret {
    metadata: Metadata,
    data: Option<BTreeMap<String, Option<String>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    name: String,
    namespace: String,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
    #[serde(rename = "continue")]
    next_page: String,
}

impl KubernetesSecret {
    fn value(&self, key: &str) -> Option<Vec<u8>> {
        pem::decode_base64(self.data.as_ref()?.get(key)?.as_deref().unwrap_or_default())
    }

    fn origin(&self) -> String {
        format!("Secret {}/{}", self.metadata.namespace, self.metadata.name)
    }
}

/// A name as one segment of a path.
pub fn segment(name: &str) -> Result<String> {
    if matches!(name, "" | "." | "..") || name.contains('/') {
        return Err(Error::invalid(
            format!("{} is not a Kubernetes name.", quoted(name)),
            "Check its spelling.",
        ));
    }
    Ok(address::escape(name))
}

/// Keeps what `pick` makes of each Secret, a page at a time. `selector` is a query parameter.
async fn list_secrets<T>(
    connection: &Connection,
    namespace: Option<&str>,
    selector: &str,
    pick: impl Fn(&KubernetesSecret) -> Option<T>,
) -> Result<Vec<T>> {
    #[derive(Deserialize)]
    struct Listed {
        metadata: Metadata,
        items: Option<Vec<KubernetesSecret>>,
    }
    let scope =
        namespace.map(segment).transpose()?.map(|name| format!("/namespaces/{name}")).unwrap_or_default();
    let (scope, pick) = (&scope, &pick);
    let endless = || {
        Error::new(
            ErrorCode::Unavailable,
            "The list of the cluster's Secrets does not end.",
            "Name a namespace.",
        )
    };
    let pages = all_pages(MAX_PAGES, endless, |place| async move {
        let token = address::escape(&place.token);
        let path = format!("/api/v1{scope}/secrets?{selector}&limit={PAGE_SIZE}&continue={token}");
        let Listed { metadata, items } = connection.get(&path).await?;
        Ok(Page { items: items.iter().flatten().filter_map(pick).collect(), next: metadata.next_page })
    });
    tokio::time::timeout(LIST_DEADLINE, pages).await.unwrap_or_else(|_| {
        Err(Error::new(
            ErrorCode::TimedOut,
            "Listing the cluster's Secrets took too long.",
            "Name a namespace.",
        ))
    })
}
