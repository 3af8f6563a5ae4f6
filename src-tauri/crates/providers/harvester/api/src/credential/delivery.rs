//! The copy of a credential from which Rancher configures a cluster that it provisions.

use base64::prelude::{BASE64_STANDARD, Engine};
use keelyard_model::{Error, Result, Secret};
use keelyard_operations::GuestOrder;
use serde_json::{Value, json};

use super::guest::{get_own, is_own, metadata};
use super::holdings::naming;
use super::{Part, checks};
use crate::{Api, Client, Right, kinds};

const KEY: &str = "credential";
const AUTHORIZED_FOR: &str = "v2prov-secret-authorized-for-cluster";
/// Without it, Rancher does not notice that the Secret has changed.
const WATCHED_FOR: &str = "rke.cattle.io/object-authorized-for-clusters";
const ENDS_WITH_CLUSTER: &str = "v2prov-authorized-secret-deletes-on-cluster-removal";
const NAMESPACE_FIELD: &str = "delivery.namespace";

pub(super) struct Delivery<'a> {
    rancher: Api,
    order: &'a GuestOrder,
    namespace: &'a str,
}

impl<'a> Delivery<'a> {
    /// `None` if the order asks for none.
    pub fn of(client: &Client, order: &'a GuestOrder) -> Result<Option<Self>> {
        let Some(delivery) = &order.request.delivery else { return Ok(None) };
        checks::names(&order.request)?;
        checks::label(&delivery.namespace, "Rancher's namespace", NAMESPACE_FIELD)?;
        let unknown = || Err(Error::invalid("Rancher's cluster is not connected.", "Connect it first."));
        let connection =
            order.manager.clone().unwrap_or_else(unknown).map_err(|it| it.at("delivery.cluster"))?;
        Ok(Some(Self { rancher: client.api_of(&connection), order, namespace: &delivery.namespace }))
    }

    pub async fn missing_rights(&self) -> Result<Vec<Right>> {
        let needed = Right::each(&["get", "create", "update", "delete"], kinds::SECRET, self.namespace);
        let missing = self.rancher.missing(&needed).await?;
        Ok(missing.into_iter().map(|right| right.remarking("on Rancher's cluster")).collect())
    }

    pub async fn check(&self) -> Result<()> {
        checks::namespace(&self.rancher, self.namespace, NAMESPACE_FIELD).await?;
        self.own_secret().await.map(drop)
    }

    pub async fn write(&self, kubeconfig: &Secret) -> Result<()> {
        let (found, name) = (self.own_secret().await?, secret_name(self.order));
        let exists = found.is_some();
        let mut secret =
            found.unwrap_or_else(|| json!({"metadata": metadata(self.order, &name), "type": "Opaque"}));
        for key in [AUTHORIZED_FOR, WATCHED_FOR] {
            secret["metadata"]["annotations"][key] = self.order.request.guest.as_str().into();
        }
        secret["metadata"]["annotations"][ENDS_WITH_CLUSTER] = "true".into();
        secret["data"] = json!({KEY: BASE64_STANDARD.encode(kubeconfig.expose())});
        // The update carries the version that was read, so it cannot hit another Secret.
        match exists {
            true => self.rancher.update(kinds::SECRET, self.namespace, &name, &secret).await.map(drop),
            false => self.rancher.create(kinds::SECRET, self.namespace, &secret).await.map(drop),
        }
    }

    async fn own_secret(&self) -> Result<Option<Value>> {
        get_own(&self.rancher, self.order, kinds::SECRET, self.namespace, &secret_name(self.order)).await
    }

    async fn remove(&self) -> Result<()> {
        let found = self.rancher.get(kinds::SECRET, self.namespace, &secret_name(self.order)).await?;
        match found.filter(|found| is_own(self.order, found)) {
            Some(secret) => Part::of(kinds::SECRET, &secret).remove(&self.rancher).await,
            None => Ok(()),
        }
    }
}

/// Removes the order's copy, if it has one.
pub(super) async fn withdraw(client: &Client, order: &GuestOrder) -> Result<()> {
    let Some(wanted) = &order.request.delivery else { return Ok(()) };
    let removed = match Delivery::of(client, order) {
        Ok(Some(delivery)) => delivery.remove().await,
        none => none.map(drop),
    };
    removed.map_err(|error| naming(&kinds::SECRET.title(&wanted.namespace, &secret_name(order)), error))
}

fn secret_name(order: &GuestOrder) -> String {
    format!("harvesterconfig-{}", order.request.guest)
}
