//! All that exists for one cluster.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use keelyard_model::{ClusterId, Error, ErrorCode, Resource, Result, text};
use serde::{Deserialize, Serialize};

use crate::api::Api;
use crate::belongings::Belonging;
use crate::foundations::{Foundation, Kind};
use crate::objects::{Cluster, NodePool, made_as};
use crate::record::Record;

#[derive(Default, Serialize, Deserialize)]
pub struct Estate {
    pub record: Record,
    /// More than one only by accident. The pools and belongings are those of the first.
    pub clusters: Vec<Cluster>,
    pub pools: Vec<NodePool>,
    pub belongings: Vec<Belonging>,
    pub foundations: Vec<Foundation>,
    /// Somebody else's cluster in the region has the spec's name.
    pub is_name_taken: bool,
}

impl Estate {
    pub async fn read(api: &Api, owner: &ClusterId, name: &str, record: Record) -> Result<Self> {
        let is_made = |kind: &Kind| !record.is_adopted || *kind == Kind::KeyPair && record.has_key_pair;
        let foundations = Kind::ALL.into_iter().filter(is_made).map(|kind| api.foundations(kind, owner));
        let ((clusters, others), foundations) =
            tokio::try_join!(own_and_others(api, owner, &record), try_join_all(foundations))?;
        let is_name_taken = others.iter().any(|other| other.name == name);
        Self { record, clusters, foundations: foundations.concat(), is_name_taken, ..Self::default() }
            .filled(api)
            .await
    }

    /// Adds the first cluster's pools and belongings.
    pub async fn filled(self, api: &Api) -> Result<Self> {
        let Some(cluster) = self.cluster() else { return Ok(self) };
        let (pools, belongings) = tokio::join!(api.pools(&cluster.cluster_id), api.belongings(cluster));
        // A cluster that is half made or half deleted may refuse to list them, and must still be destroyed.
        let is_excused = |error: &Error| {
            cluster.state != "running" && matches!(error.code, ErrorCode::Invalid | ErrorCode::Conflict)
        };
        let pools = pools.or_else(|error| if is_excused(&error) { Ok(Vec::new()) } else { Err(error) })?;
        let belongings =
            belongings.or_else(|error| if is_excused(&error) { Ok(Vec::new()) } else { Err(error) })?;
        Ok(Self { pools, belongings, ..self })
    }

    pub fn cluster(&self) -> Option<&Cluster> {
        self.clusters.first()
    }

    pub fn pool(&self, name: &str) -> Option<&NodePool> {
        self.pools.iter().find(|pool| pool.name() == name)
    }

    pub fn foundation(&self, kind: Kind) -> Option<&Foundation> {
        self.foundations.iter().find(|found| found.kind == kind)
    }

    pub fn zone(&self) -> Option<&str> {
        let known = [
            self.foundation(Kind::Vswitch).map(|vswitch| vswitch.zone.as_str()),
            self.cluster().map(|cluster| cluster.zone_id.as_str()),
            self.record.zone.as_deref(),
        ];
        known.into_iter().flatten().find(|zone| !zone.is_empty())
    }

    pub fn resources(&self) -> Vec<Resource> {
        let clusters = self.clusters.iter().map(cluster_resource);
        clusters
            .chain(self.pools.iter().map(pool_resource))
            .chain(self.belongings.iter().map(Belonging::resource))
            .chain(self.left_behind())
            .chain(self.foundations.iter().map(Foundation::resource))
            .collect()
    }

    /// What was noted as kept, and can no longer be seen.
    pub fn left_behind(&self) -> Vec<Resource> {
        let listed =
            self.belongings.iter().map(Belonging::resource).chain(self.pools.iter().map(pool_resource));
        let listed = Vec::from_iter(listed.map(|found| found.id));
        self.record.kept.iter().filter(|kept| !listed.contains(&kept.id)).cloned().collect()
    }

    /// What outlives the cluster, if it is deleted with these `delete_options`.
    pub fn kept_despite(&self, options: &[&str]) -> Vec<Resource> {
        let belongings = self.belongings.iter().filter(|found| found.is_kept_despite(options));
        let prepaid = self.pools.iter().filter(|pool| pool.is_prepaid());
        belongings.map(Belonging::resource).chain(prepaid.map(subscription)).collect()
    }

    /// ACK takes the choice for a whole type, so one project of the user's own keeps the others too.
    pub fn may_delete_logs(&self, option: &str) -> bool {
        let mut alike = self.belongings.iter().filter(|found| found.log_options().contains(&option));
        alike.all(Belonging::is_log_that_may_go)
    }

    pub fn facts(&self) -> BTreeMap<String, String> {
        let Some(cluster) = self.cluster() else { return BTreeMap::new() };
        let facts = [
            ("Cluster id", cluster.cluster_id.as_str()),
            ("Name at Alibaba", &cluster.name),
            ("Region", &cluster.region_id),
            ("Zone", self.zone().unwrap_or_default()),
            ("VPC", &cluster.vpc_id),
            ("Console", &cluster.console_url()),
            ("Deletion protection", if cluster.deletion_protection { "On" } else { "" }),
        ];
        let given = facts.iter().filter(|(_, fact)| !fact.is_empty());
        given.map(|(title, fact)| ((*title).into(), text::one_line(fact))).collect()
    }
}

/// Ours are the one whose id is on record and those with our tag. Each is asked for by its id, since the
/// list lags.
pub async fn own_and_others(
    api: &Api,
    owner: &ClusterId,
    record: &Record,
) -> Result<(Vec<Cluster>, Vec<Cluster>)> {
    let listed = if record.is_adopted { Vec::new() } else { api.clusters_in_region().await? };
    let is_recorded = |cluster: &Cluster| record.cluster_id.as_ref() == Some(&cluster.cluster_id);
    let (tagged, others): (Vec<_>, _) = listed
        .into_iter()
        .filter(|cluster| !is_recorded(cluster))
        .partition(|cluster| made_as(&cluster.tags).as_ref() == Some(owner));
    let ids = record.cluster_id.iter().chain(tagged.iter().map(|cluster| &cluster.cluster_id));
    let own = Vec::from_iter(try_join_all(ids.map(|id| api.cluster(id))).await?.into_iter().flatten());
    if let Some(expected) = record.owner.as_ref().filter(|_| own.is_empty())
        && api.owner().await? != *expected
    {
        return Err(Error::new(
            ErrorCode::Unauthorized,
            format!(
                "The key is not one of the Alibaba Cloud account {}, which has this cluster.",
                text::one_line(expected)
            ),
            "Give the account a key from there.",
        ));
    }
    Ok((own, others))
}

pub fn cluster_resource(cluster: &Cluster) -> Resource {
    let (id, name) = (cluster.cluster_id.clone(), text::one_line(&cluster.name));
    Resource { kind: "cluster".into(), id, name, billed: true, holds_data: false }
}

pub fn pool_resource(pool: &NodePool) -> Resource {
    Resource {
        kind: "node pool".into(),
        id: pool.id().into(),
        name: pool.name().into(),
        billed: true,
        holds_data: false,
    }
}

fn subscription(pool: &NodePool) -> Resource {
    Resource {
        kind: "subscription workers".into(),
        name: format!("in {}", pool.name()),
        ..pool_resource(pool)
    }
}

pub fn gone() -> Error {
    Error::new(
        ErrorCode::NotFound,
        "ACK no longer has this cluster.",
        "If it was deleted elsewhere, destroy it here too, which removes what is left of it.",
    )
}
