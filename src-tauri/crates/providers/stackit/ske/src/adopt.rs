//! Takes over a cluster that was made elsewhere, without changing it.

use keelyard_model::{ClusterSpec, Error, ErrorCode, Labels, Pool, Result, validate_labels};
use keelyard_operations::Adoption;
use keelyard_provider_kit::vault;
use serde_json::{Map, json};

use crate::cluster::{Cluster, NodePool, OWNER_LABEL, State};
use crate::estate::{console_url, facts};
use crate::service::Service;
use crate::settings::{self, ALLOWED_RANGES, CLUSTER_NAME, DISK_GB, DISK_SIZES, DISK_TYPE, IMAGE};
use crate::tie::{self, Stage, Tie};

pub async fn adopt(service: &Service, cluster: &Cluster) -> Result<Adoption> {
    if cluster.created_at().is_none() {
        let message =
            "SKE does not say yet when this cluster was created, which tells it from others of its name.";
        return Err(Error::new(ErrorCode::Unavailable, message, "Try again in a moment."));
    }
    let kubeconfig = match cluster.state() {
        State::Creating | State::Deleting => None,
        state => match service.kubeconfig(cluster).await {
            Err(error) if state != State::Healthy && error.is_transient() => None,
            issued => Some(issued?),
        },
    };
    Ok(Adoption {
        spec: spec_of(cluster),
        secrets: [(tie::ENTRY.into(), vault::entry(&Tie::to(cluster, Stage::Adopted))?)].into(),
        kubeconfig,
        facts: facts(cluster, service.account()),
        labels: labels(cluster),
        console_url: Some(console_url(service.account())),
    })
}

/// Those that a record can hold.
fn labels(cluster: &Cluster) -> Labels {
    let mut kept = Labels::new();
    for (key, value) in cluster.labels().into_iter().filter(|(key, _)| key != OWNER_LABEL) {
        kept.insert(key.clone(), value);
        if validate_labels(&kept).is_err() {
            kept.remove(&key);
        }
    }
    kept
}

/// What a spec cannot say is left out, and so stays as it is.
fn spec_of(cluster: &Cluster) -> ClusterSpec {
    let location = cluster.pools().flat_map(NodePool::zones).next();
    let mut spec = ClusterSpec {
        location: location.map(Into::into),
        version: cluster.version().map(|version| version.minor().to_string()),
        pools: cluster.pools().map(|pool| pool_of(pool, location)).collect(),
        ..ClusterSpec::new(&cluster.name, crate::ID)
    };
    spec.settings.insert(CLUSTER_NAME.into(), json!(cluster.name));
    if let Some(ranges) = cluster.allowed_ranges() {
        spec.settings.insert(ALLOWED_RANGES.into(), json!(ranges));
        let read_back = settings::allowed_ranges(&spec).ok().flatten();
        if read_back.is_none() || read_back != settings::ranges_of(cluster) {
            spec.settings.shift_remove(ALLOWED_RANGES);
        }
    }
    spec
}

fn pool_of(pool: NodePool, location: Option<&str>) -> Pool {
    let given = |word: &str| (!word.is_empty()).then(|| word.to_owned());
    let settings = [
        (settings::ZONES, (pool.zones() != location.as_slice()).then(|| json!(pool.zones()))),
        (IMAGE, given(pool.image()).map(Into::into)),
        (DISK_GB, Some(pool.disk_gb()).filter(|size| DISK_SIZES.contains(size)).map(Into::into)),
        (DISK_TYPE, given(pool.disk_type()).map(Into::into)),
        (settings::SYSTEM_COMPONENTS, (!pool.runs_system_components()).then(|| false.into())),
    ];
    Pool {
        name: pool.name().into(),
        count: Some(pool.minimum()),
        max: Some(pool.maximum()).filter(|most| *most != pool.minimum()),
        machine_type: given(pool.machine_type()),
        labels: pool.labels(),
        taints: pool.taints().map(|(written, _)| written).collect(),
        settings: settings
            .into_iter()
            .filter_map(|(key, value)| Some((key.into(), value?)))
            .collect::<Map<_, _>>(),
        ..Pool::default()
    }
}
