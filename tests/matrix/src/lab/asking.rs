//! What the app asks of a provider outside any operation.

use keelyard_model::{CloudView, ClusterDetails, ClusterSpec, Error, Result, Survey};
use keelyard_operations::{AccountFields, Adoption, Cloud};
use keelyard_store::ClusterRecord;

use super::Lab;
use crate::World;
use crate::specs::CLUSTER;

impl<W: World> Lab<W> {
    pub async fn faults(&self, spec: &ClusterSpec) -> Vec<Error> {
        let (spec, account) = (self.world.place(spec), self.account());
        self.rig.ask(async |provider| provider.validate(&spec, Some(&account)).await).await.unwrap()
    }

    pub async fn ask_cloud<T>(&self, ask: impl AsyncFnOnce(&dyn Cloud, &AccountFields) -> T) -> T {
        let account = self.account();
        self.rig.ask(async |provider| ask(provider.cloud().unwrap(), &account).await).await
    }

    pub async fn view(&self) -> CloudView {
        self.view_named(CLUSTER).await.unwrap()
    }

    pub async fn view_named(&self, name: &str) -> Result<CloudView> {
        self.rig.call(name, async |provider, subject| provider.cloud().unwrap().view(subject).await).await
    }

    pub async fn survey(&self) -> Survey {
        self.ask_cloud(async |cloud, account| cloud.survey(account).await).await.unwrap()
    }

    pub async fn view_found(&self, found: &str) -> Result<CloudView> {
        self.ask_cloud(async |cloud, account| cloud.view_found(account, found).await).await
    }

    pub async fn adoption(&self, found: &str) -> Result<Adoption> {
        self.ask_cloud(async |cloud, account| cloud.adopt(account, found).await).await
    }

    /// Records it as the app does, under a name of the user's choice. The spec has been through its YAML.
    pub async fn adopt(&self, found: &str, name: &str) -> Adoption {
        let mut adoption = self.adoption(found).await.unwrap();
        (adoption.spec.name, adoption.spec.account) = (name.into(), Some("test".into()));
        adoption.spec = ClusterSpec::parse(adoption.spec.to_yaml().unwrap().as_bytes()).unwrap();
        let (account, spec) = (self.rig.account(), Some(adoption.spec.clone()));
        let record = ClusterRecord { account, spec, ..ClusterRecord::new(ClusterDetails::named(name)) };
        let mut change = self.rig.store.change().await.unwrap();
        change.save_cluster(&record).await.unwrap();
        change.commit().await.unwrap();
        let (_, subject) = self.rig.journal.subject(&record).await.unwrap();
        for (entry, secret) in &adoption.secrets {
            subject.vault.store_secret(entry, secret.clone()).await.unwrap();
        }
        adoption
    }
}
