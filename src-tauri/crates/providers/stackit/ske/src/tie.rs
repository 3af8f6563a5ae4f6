//! Which of SKE's clusters a record means. Its name only says where to look: another may have taken it.

use keelyard_model::{ClusterId, Result, Timestamp};
use keelyard_operations::Subject;
use keelyard_provider_kit::vault;
use serde::{Deserialize, Serialize};

use crate::cluster::Cluster;

pub const ENTRY: &str = "ske/cluster";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Tie {
    pub name: String,
    /// With `identity`, it tells the cluster from a later one of that name, even one with copied labels.
    pub created_at: Option<Timestamp>,
    pub identity: Option<String>,
    pub stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// No create is known to have had an effect, and none is on its way.
    #[default]
    Unmade,
    /// A create may have been sent, and the cluster has not shown yet.
    Ordered,
    Seen,
    /// It has come up, and given a kubeconfig.
    Finished,
    /// Keelyard did not create it, and must never create it anew.
    Adopted,
}

impl Tie {
    pub fn to(cluster: &Cluster, stage: Stage) -> Self {
        Self {
            name: cluster.name.clone(),
            created_at: cluster.created_at(),
            identity: cluster.identity().map(Into::into),
            stage,
        }
    }

    pub fn by_name(name: &str, stage: Stage) -> Self {
        Self { name: name.into(), stage, ..Self::default() }
    }

    pub async fn load(subject: &Subject) -> Result<Option<Self>> {
        vault::load(subject, ENTRY).await
    }

    pub async fn save(&self, subject: &Subject) -> Result<()> {
        vault::save(subject, ENTRY, self).await
    }

    pub fn has_existed(&self) -> bool {
        !matches!(self.stage, Stage::Unmade | Stage::Ordered)
    }

    /// The label decides until the cluster has been seen. Afterwards its creation does, since a tool that
    /// overwrites the cluster may drop the label.
    pub fn holds(&self, cluster: &Cluster, id: &ClusterId) -> bool {
        let owner = cluster.made_as();
        let is_labelled = owner.as_ref() == Some(id);
        let times = self.created_at.zip(cluster.created_at());
        let identities = self.identity.as_deref().zip(cluster.identity());
        let is_same = times.map(|(then, now)| {
            then.as_second() == now.as_second() && identities.is_none_or(|(then, now)| then == now)
        });
        cluster.name == self.name
            && match self.stage {
                Stage::Adopted => is_same == Some(true),
                _ if owner.is_some() && !is_labelled => false,
                Stage::Unmade | Stage::Ordered => is_labelled || is_same == Some(true),
                Stage::Seen | Stage::Finished => is_same.unwrap_or(is_labelled),
            }
    }
}
