//! How the provider describes itself.

use keelyard_model::ProviderInfo;
use keelyard_tfchain::account;

use crate::{ID, settings};

pub fn info() -> ProviderInfo {
    ProviderInfo {
        id: ID.into(),
        title: "ThreeFold Grid".into(),
        summary: "k3s on machines that you rent from the Grid's farmers, paid by the hour in TFT.".into(),
        caveats: vec![
            "It needs a twin that has passed KYC and holds some TFT.".into(),
            "The Grid's image runs one master, and cannot be upgraded in place.".into(),
            "The cluster's token is in each machine's environment, which the node's farmer can reach.".into(),
        ],
        account_fields: account::fields(),
        is_cloud: true,
        has_plain_pools: true,
        secret_settings: vec![settings::TOKEN.into()],
        ..ProviderInfo::default()
    }
}
