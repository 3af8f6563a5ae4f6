//! The members of a KubeVela hub, each of which is a labelled Secret there.

use keelyard_model::{Error, ErrorCode, Labels, Result, validate_labels};
use serde_json::Value;

use super::{KubernetesSecret, list_secrets, segment};
use crate::load::checked_token;
use crate::pem::Pem;
use crate::redact::quoted;
use crate::schema::{Cluster, User};
use crate::{Connection, Context, Entry, Kubeconfig, Loaded};

const OWN_LABELS: &str = "cluster.core.oam.dev/";
const CREDENTIAL_TYPE: &str = "cluster.core.oam.dev/cluster-credential-type";
const ENDPOINT_TYPE: &str = "cluster.core.oam.dev/cluster-endpoint-type";
const ALIAS: &str = "cluster.core.oam.dev/cluster-alias";
const GATEWAY_SERVICE: &str = "/apis/apiregistration.k8s.io/v1/apiservices/v1alpha1.cluster.core.oam.dev";
const GATEWAYS: &str = "/apis/cluster.core.oam.dev/v1alpha1/clustergateways";
const DEFAULT_NAMESPACE: &str = "vela-system";

pub async fn load_hub_members(hub: &Connection) -> Result<Loaded> {
    let service = match hub.get::<Value>(GATEWAY_SERVICE).await {
        Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::Forbidden) => Value::Null,
        found => found?,
    };
    let namespace = service["spec"]["service"]["namespace"].as_str().unwrap_or(DEFAULT_NAMESPACE);
    let selector = format!("labelSelector={CREDENTIAL_TYPE}");
    let pick = |secret: &KubernetesSecret| Some(member(secret, hub.kubeconfig()));
    let contexts = list_secrets(hub, Some(namespace), &selector, pick).await?;
    let none = contexts.is_empty().then(|| {
        Error::new(
            ErrorCode::NotFound,
            format!("This cluster has no KubeVela members in the namespace {}.", quoted(namespace)),
            "Check that it is the hub, or join clusters to it with \"vela cluster join\".",
        )
    });
    Ok(Loaded { contexts, problems: none.into_iter().collect() })
}

fn member(secret: &KubernetesSecret, hub: &Kubeconfig) -> Context {
    let metadata = &secret.metadata;
    let mut labels = Labels::new();
    for (key, value) in metadata.labels.iter().filter(|(key, _)| !key.starts_with(OWN_LABELS)) {
        labels.insert(key.clone(), value.clone());
        if validate_labels(&labels).is_err() {
            labels.remove(key);
        }
    }
    let label = |key: &str| metadata.labels.get(key).map(String::as_str);
    // The command of a `Dynamic` member is meant for the hub to run, never for this computer.
    let needs_gateway =
        label(ENDPOINT_TYPE) == Some("ClusterProxy") || label(CREDENTIAL_TYPE) == Some("Dynamic");
    Context {
        name: metadata.name.clone(),
        origin: secret.origin(),
        path: None,
        current: false,
        alias: metadata.annotations.get(ALIAS).filter(|alias| !alias.is_empty()).cloned(),
        labels,
        entry: if needs_gateway { through_gateway(&metadata.name, hub) } else { direct(secret) },
    }
}

fn through_gateway(name: &str, hub: &Kubeconfig) -> Result<Entry> {
    let server = format!("{}{GATEWAYS}/{}/proxy", hub.cluster.server.trim_end_matches('/'), segment(name)?);
    let entry = Entry::new(Cluster { server, ..hub.cluster.clone() }.into(), hub.user.clone().into(), None)?;
    Ok(entry.noting(["It is reached through the hub's gateway, with the hub's credential.".into()]))
}

fn direct(secret: &KubernetesSecret) -> Result<Entry> {
    let value = |key: &str| secret.value(key).filter(|value| !value.trim_ascii().is_empty());
    let text = |key: &str| value(key).map(|value| String::from_utf8_lossy(&value).trim().to_owned());
    let pem = |key: &str| value(key).map(|value| Pem::new(&value));
    let lacks = |what: &str| {
        Error::invalid(
            format!("The hub holds no {what} for {}.", quoted(&secret.metadata.name)),
            "Connect that cluster with its own kubeconfig.",
        )
    };
    let cluster = Cluster {
        server: text("endpoint").ok_or_else(|| lacks("address"))?,
        certificate_authority_data: pem("ca.crt").or_else(|| pem("ca")),
        // Only a missing key means that checks were off. An empty one was a file that was not copied.
        insecure_skip_tls_verify: secret.value("ca.crt").or_else(|| secret.value("ca")).is_none(),
        proxy_url: text("proxy-url"),
        ..Cluster::default()
    };
    let (client_certificate_data, client_key_data) = pem("tls.crt").zip(pem("tls.key")).unzip();
    let token = text("token").map(|token| checked_token(&token, "token")).transpose()?;
    let user = User { client_certificate_data, client_key_data, token, ..User::default() };
    if !user.has_credential() {
        return Err(lacks("credential"));
    }
    Entry::new(cluster.into(), user.into(), None)
}
