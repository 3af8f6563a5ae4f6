//! Secrets that hold a kubeconfig under any key, as those of Cluster API, vcluster and Rancher do.

use std::collections::HashSet;

use futures::{StreamExt, stream};
use keelyard_model::{Error, ErrorCode, Result, SecretRef};

use super::{KubernetesSecret, list_secrets, segment};
use crate::{Connection, Context, Loaded, address, load_text};

const PARALLEL_READS: usize = 8;
/// Numerous or large, and never a kubeconfig.
const OTHER_TYPES: [&str; 5] = [
    "helm.sh/release.v1",
    "kubernetes.io/service-account-token",
    "kubernetes.io/tls",
    "kubernetes.io/dockercfg",
    "kubernetes.io/dockerconfigjson",
];

/// With no `namespace`, searches them all, or the context's own for a user who may not.
pub async fn kubeconfig_secrets(connection: &Connection, namespace: Option<&str>) -> Result<Vec<SecretRef>> {
    let types = OTHER_TYPES.map(|kind| format!("type!={kind}")).join(",");
    let selector = format!("fieldSelector={}", address::escape(&types));
    let pick = |secret: &KubernetesSecret| {
        let KubernetesSecret { metadata, .. } = secret;
        let found = || SecretRef { namespace: metadata.namespace.clone(), name: metadata.name.clone() };
        (!contexts(secret).is_empty()).then(found)
    };
    match list_secrets(connection, namespace, &selector, pick).await {
        Err(error) if error.code == ErrorCode::Forbidden && namespace.is_none() => {
            list_secrets(connection, Some(connection.namespace()), &selector, pick).await
        }
        listed => listed,
    }
}

/// A Secret that is missing, forbidden or no kubeconfig is a problem, and does not hide the others.
pub async fn load_secrets(connection: &Connection, secrets: &[SecretRef]) -> Result<Loaded> {
    let reads: Vec<_> = secrets.iter().map(|secret| load_secret(connection, secret)).collect();
    let mut reads = stream::iter(reads).buffered(PARALLEL_READS);
    let mut loaded = Loaded::default();
    while let Some(read) = reads.next().await {
        match read {
            Ok(contexts) => loaded.contexts.extend(contexts),
            Err(error)
                if matches!(error.code, ErrorCode::NotFound | ErrorCode::Forbidden | ErrorCode::Invalid) =>
            {
                loaded.problems.push(error);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(loaded)
}

async fn load_secret(connection: &Connection, secret: &SecretRef) -> Result<Vec<Context>> {
    let path =
        format!("/api/v1/namespaces/{}/secrets/{}", segment(&secret.namespace)?, segment(&secret.name)?);
    let secret: KubernetesSecret = connection.get(&path).await?;
    let found = contexts(&secret);
    if found.is_empty() {
        return Err(Error::invalid(
            format!("{} holds no kubeconfig.", secret.origin()),
            "Choose another Secret.",
        ));
    }
    Ok(found)
}

/// Each value is read apart, so that none lends another its user.
fn contexts(secret: &KubernetesSecret) -> Vec<Context> {
    let mut seen = HashSet::new();
    let values = secret.data.iter().flatten().filter_map(|(key, _)| secret.value(key));
    let distinct = values.filter(|value| seen.insert(value.clone()));
    let mut contexts: Vec<_> =
        distinct.flat_map(|value| load_text(&value, &secret.origin()).contexts).collect();
    for context in &mut contexts {
        context.alias = secret.metadata.labels.get("cluster.x-k8s.io/cluster-name").cloned();
        if let Ok(entry) = &mut context.entry {
            let server = address::server(&entry.endpoint().server, "https");
            let local = server.is_ok_and(|server| address::is_loopback(&server));
            let note = "Its address is this computer's own, so it may need a port forward.";
            *entry = entry.clone().noting(local.then(|| note.into()));
        }
    }
    contexts
}
