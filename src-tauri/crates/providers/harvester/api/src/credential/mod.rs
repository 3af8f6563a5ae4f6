//! The scoped credential with which a guest cluster's cloud provider and storage driver reach Harvester.

mod checks;
mod delivery;
mod guest;
mod holdings;
mod token;

use async_trait::async_trait;
use futures::future::{join, join_all};
use keelyard_model::{Error, GuestTerms, Result, Secret};
use keelyard_operations::{AccountFields, GuestOrder, Issued, Issuer};

pub use self::checks::MIN_LIFETIME_SECONDS;
use self::delivery::Delivery;
pub use self::guest::GUEST_LABEL;
use self::guest::Guest;
pub use self::holdings::{Holdings, Part};
use crate::{Client, Right, address, kinds, refuse_missing};

pub fn guest_terms() -> GuestTerms {
    GuestTerms {
        summary:
            "The credential lets a guest cluster read the machines and pods of one Harvester namespace, \
                  and manage every load balancer and volume there. It cannot read Secrets. Give each guest a \
                  namespace of its own."
                .into(),
        storage_warning:
            "The storage driver's rights reach beyond the namespace: the guest can manage volume \
                          snapshots and, since Harvester 1.8, change any virtual machine in any namespace. \
                          Granting them takes cluster-wide rights."
                .into(),
        manager: "Rancher".into(),
        manager_namespace: "fleet-default".into(),
    }
}

#[derive(Clone, Default)]
pub struct Credentials {
    client: Client,
}

impl Credentials {
    pub fn new(client: Client) -> Self {
        Self { client }
    }

    /// What the account lacks on Harvester to issue, rotate and revoke it.
    pub async fn missing_rights(&self, order: &GuestOrder) -> Result<Vec<Right>> {
        self.guest(order)?.missing_rights().await
    }

    /// What exists of it on Harvester.
    pub async fn holdings(&self, order: &GuestOrder) -> Result<Holdings> {
        let parts = self.guest(order)?.survey().await.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Holdings { parts: parts.concat() })
    }

    /// As `Issuer::revoke`, but does not mind another credential that has the name by now.
    pub async fn remove(&self, order: &GuestOrder) -> Vec<Error> {
        let (mut left, copy) =
            join(self.revoke_on_harvester(order), delivery::withdraw(&self.client, order)).await;
        left.extend(copy.err());
        left
    }

    fn guest<'a>(&self, order: &'a GuestOrder) -> Result<Guest<'a>> {
        checks::names(&order.request)?;
        Ok(Guest { api: self.client.api(&order.account)?, order })
    }

    async fn revoke_on_harvester(&self, order: &GuestOrder) -> Vec<Error> {
        let guest = match self.guest(order) {
            Ok(guest) => guest,
            Err(error) => return vec![error],
        };
        let (mut parts, mut left) = (vec![], vec![]);
        for found in guest.survey().await {
            match found {
                Ok(found) => parts.extend(found),
                Err(error) => left.push(error),
            }
        }
        let removals = join_all(parts.iter().map(|part| part.remove(&guest.api))).await;
        left.extend(removals.into_iter().filter_map(Result::err));
        left
    }
}

#[async_trait]
impl Issuer for Credentials {
    async fn platform_id(&self, account: &AccountFields) -> Result<String> {
        Ok(self.client.api(account)?.harvester().await?.uid)
    }

    async fn namespaces(&self, account: &AccountFields) -> Result<Vec<String>> {
        self.client.api(account)?.namespaces().await
    }

    async fn check(&self, order: &GuestOrder) -> Result<()> {
        let guest = self.guest(order)?;
        checks::lifetime(&order.request)?;
        let delivery = Delivery::of(&self.client, order)?;
        checks::namespace(&guest.api, guest.namespace(), "namespace").await?;
        let mut missing = guest.missing_rights().await?;
        if let Some(delivery) = &delivery {
            missing.extend(delivery.missing_rights().await?);
        }
        refuse_missing(&missing)?;
        guest.check_roles_and_names().await?;
        address::for_guest(&guest.api, order, guest.published_authority().await?.as_deref()).await?;
        match delivery {
            Some(delivery) => delivery.check().await,
            None => Ok(()),
        }
    }

    async fn issue(&self, order: &GuestOrder) -> Result<Issued> {
        let guest = self.guest(order)?;
        checks::lifetime(&order.request)?;
        guest.check_roles_and_names().await?;
        let authority = guest.published_authority().await?;
        let server = address::for_guest(&guest.api, order, authority.as_deref()).await?;
        // The token comes last, so that none exists for a credential whose binding failed.
        let account = guest.ensure_account_and_bindings().await?;
        guest.mint(&account, server, authority).await
    }

    async fn deliver(&self, order: &GuestOrder, kubeconfig: &Secret) -> Result<()> {
        match Delivery::of(&self.client, order)? {
            Some(delivery) => delivery.write(kubeconfig).await,
            None => Ok(()),
        }
    }

    async fn retire_others(&self, order: &GuestOrder) -> Result<()> {
        let guest = self.guest(order)?;
        let tokens = guest.parts(kinds::SECRET).await?;
        let others = tokens.iter().filter(|token| token.serial != Some(order.serial));
        join_all(others.map(|token| token.remove(&guest.api))).await.into_iter().collect()
    }

    async fn revoke(&self, order: &GuestOrder) -> Vec<Error> {
        let mut left = self.remove(order).await;
        if left.is_empty() {
            left.extend(async { self.guest(order)?.check_no_successor().await }.await.err());
        }
        left
    }
}
