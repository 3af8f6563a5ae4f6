//! Hetzner's cloud controller and CSI driver, as charts that k3s installs, and the Secret that they read.

use keelyard_k3s::{AddOn, Holdings};
use keelyard_model::Result;
use keelyard_operations::Subject;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::account::Account;
use super::api::read;
use super::estate::Detail;
use super::{labels, settings};

const CHARTS: &str = "https://charts.hetzner.cloud";
const CONTROLLER_VERSION: &str = "1.35.0";
const CSI_VERSION: &str = "2.22.1";

pub fn all(subject: &Subject, held: &Holdings) -> Result<Vec<AddOn>> {
    let (spec, token) = (&subject.spec, Account::of(subject.account.as_ref())?.token);
    let (has_controller, has_csi) = (settings::cloud_controller(spec)?, settings::csi(spec)?);
    let network = read::<Detail>(&held.detail)?.network.map(|id| id.to_string()).unwrap_or_default();
    // Their pods read the token only when they start, and a changed value restarts them.
    let token_mark = hex::encode(&Sha256::digest(format!("{}{}", subject.id, token.expose()))[..6]);
    let location = settings::location(spec);
    let controller = json!({
        "networking": {"enabled": true, "clusterCIDR": "10.42.0.0/16"},
        "env": {
            "HCLOUD_NETWORK_ROUTES_ENABLED": {"value": "false"},
            "HCLOUD_LOAD_BALANCERS_LOCATION": {"value": location},
            "HCLOUD_LOAD_BALANCERS_USE_PRIVATE_IP": {"value": "true"},
            "KEELYARD_TOKEN_MARK": {"value": format!("t{token_mark}")},
        },
    });
    let csi = json!({"controller": {
        "hcloudVolumeDefaultLocation": location,
        "volumeExtraLabels": {labels::CLUSTER: subject.id},
        "podAnnotations": {"keelyard/token-mark": format!("t{token_mark}")},
    }});
    Ok(vec![
        AddOn::secret("hcloud", &[("token", token.expose()), ("network", &network)])
            .wanted(has_controller || has_csi),
        AddOn::chart(CHARTS, "hcloud-cloud-controller-manager", CONTROLLER_VERSION, true, &controller)
            .wanted(has_controller),
        AddOn::chart(CHARTS, "hcloud-csi", CSI_VERSION, false, &csi).wanted(has_csi).if_removed("The volume driver is uninstalled. Pods can then no longer mount Hetzner volumes, which stay billed."),
    ])
}
