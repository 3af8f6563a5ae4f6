//! Tells a Harvester from other clusters, and from other Harvesters.

use keelyard_model::text::one_line;
use keelyard_model::{Error, ErrorCode, Result};

use crate::object::{Object, text};
use crate::{Api, address, kinds};

/// Every signed-in user may read it.
const VERSION_SETTING: &str = "server-version";
/// Clusters that Rancher only manages lack this API group.
const RANCHER_GROUP: &str = "provisioning.cattle.io";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The same for every user and address of one Harvester, and across its upgrades.
    pub uid: String,
    pub version: String,
}

pub(crate) enum Recognised {
    Harvester(Identity),
    Rancher,
    Other,
}

impl Api {
    /// Fails unless the cluster is a Harvester.
    pub async fn harvester(&self) -> Result<Identity> {
        let (what, action) = match self.recognise().await? {
            Recognised::Harvester(identity) => return Ok(identity),
            Recognised::Rancher => (
                "Rancher's own cluster",
                "Download the Harvester cluster's kubeconfig under Virtualization Management in Rancher. Or \
                 connect Rancher as a cluster, and pick one of its cloud credentials.",
            ),
            Recognised::Other => (
                "a Kubernetes cluster",
                "Use the kubeconfig from Harvester's Support page, or name its context.",
            ),
        };
        Err(Error::invalid(format!("{} is {what}, not a Harvester.", self.server()), action))
    }

    pub(crate) async fn recognise(&self) -> Result<Recognised> {
        let failure = match self.get(kinds::SETTING, "", VERSION_SETTING).await {
            Ok(Some(setting)) => {
                let values = [text(&setting["value"]), text(&setting["default"])];
                let version =
                    one_line(values.into_iter().find(|value| !value.is_empty()).unwrap_or_default());
                return Ok(Recognised::Harvester(Identity { uid: setting.uid().into(), version }));
            }
            Ok(None) => return Ok(Recognised::Other),
            Err(error) if matches!(error.code, ErrorCode::Forbidden | ErrorCode::Unavailable) => error,
            Err(error) => return Err(error),
        };
        // A cluster without Harvester's API answers 403 or a bare 404, as a Harvester in trouble may.
        let groups = self.groups().await?;
        let has = |group: &str| groups.iter().any(|name| name == group);
        if has(kinds::HARVESTER) {
            return Err(failure);
        }
        let is_rancher = has(RANCHER_GROUP) || address::is_ranchers_own(&self.server());
        Ok(if is_rancher { Recognised::Rancher } else { Recognised::Other })
    }
}
