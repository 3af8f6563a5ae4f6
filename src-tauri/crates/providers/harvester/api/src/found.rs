//! The accounts that a connected cluster is, or holds as Rancher's cloud credentials.

use keelyard_access::{Connection, load_text};
use keelyard_model::text::one_line;
use keelyard_model::{Result, Secret};
use keelyard_operations::{AccountFields, FoundAccount};
use serde_json::Value;

use crate::account::KUBECONFIG;
use crate::identity::Recognised;
use crate::object::{Object, secret_value};
use crate::refusal::unless_forbidden;
use crate::{Client, kinds};

const CREDENTIALS_NAMESPACE: &str = "cattle-global-data";
const KEYS: [&str; 2] = ["harvestercredentialConfig-kubeconfigContent", "credential"];
const DISPLAY_NAME: &str = "field.cattle.io/name";

impl Client {
    /// `name` is the cluster's name in the registry.
    pub async fn accounts_in(&self, name: &str, cluster: &Connection) -> Result<Vec<FoundAccount>> {
        let api = self.api_of(cluster);
        let mut found = vec![];
        let is_harvester = matches!(api.recognise().await?, Recognised::Harvester(_));
        let mut secrets = api.list(kinds::SECRET, CREDENTIALS_NAMESPACE, "").await;
        if is_harvester {
            let kubeconfig = cluster.kubeconfig().export_with_secrets("harvester", None)?;
            found.push(account("The cluster itself".into(), name, kubeconfig));
            secrets = unless_forbidden(secrets).map(Option::unwrap_or_default);
        }
        found.extend(secrets?.iter().filter_map(cloud_credential));
        Ok(found)
    }
}

fn cloud_credential(secret: &Value) -> Option<FoundAccount> {
    let is_kubeconfig = |value: &Secret| !load_text(value.expose().as_bytes(), "").contexts.is_empty();
    let kubeconfig = KEYS.iter().filter_map(|key| secret_value(secret, key)).find(is_kubeconfig)?;
    let name = secret.name();
    let shown = secret.annotation(DISPLAY_NAME).map(str::trim).filter(|shown| !shown.is_empty());
    Some(account(format!("{CREDENTIALS_NAMESPACE}:{name}"), shown.unwrap_or(name), kubeconfig))
}

fn account(source: String, name: &str, kubeconfig: Secret) -> FoundAccount {
    FoundAccount {
        source,
        name: one_line(name),
        fields: AccountFields::from([(KUBECONFIG.into(), kubeconfig)]),
    }
}
