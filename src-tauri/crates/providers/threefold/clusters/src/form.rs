//! The wizard's pages.

use std::ops::RangeInclusive;
use std::time::Duration;

use keelyard_model::{Choice, ClusterSpec, Control, Field, FormPage, Result};
use keelyard_operations::AccountFields;
use keelyard_provider_kit::form::{choice, field, required};
use keelyard_tfchain::Account;
use serde_json::Value;
use tokio::time::timeout;

use crate::ThreeFold;
use crate::offers::Offers;
use crate::pools::{self, ANY_NODE, USUAL};
use crate::settings::{self, Settings};

const PATIENCE: Duration = Duration::from_secs(15);
const NOT_LISTED: &str = "The Grid could not be asked for a list.";

/// What cannot be listed can be typed, so a Grid that is silent leaves every field in place.
pub async fn form(
    provider: &ThreeFold,
    draft: &ClusterSpec,
    account: Option<&AccountFields>,
) -> Result<Vec<FormPage>> {
    let (settings, _) = Settings::read_draft(draft);
    let offers = match timeout(PATIENCE, provider.grid(account)).await {
        Ok(Ok(grid)) => provider.catalogue.offers(&grid, &settings).await,
        _ => Offers::default(),
    };
    let flist = Account::of(account).ok().map(|account| settings::usual_flist(&account.endpoints.hub));
    let listed = |key: &str, label: &str, help: &str, choices: Option<Vec<Choice>>| match choices {
        Some(choices) => setting(key, label, help, Value::Null, Control::Choice { choices }),
        None if account.is_none() => setting(key, label, help, Value::Null, text(None)),
        None => setting(key, label, &format!("{help} {NOT_LISTED}"), Value::Null, text(None)),
    };
    let placement = vec![
        listed(settings::COUNTRY, "Country", "Keelyard picks nodes only there.", offers.countries),
        listed(settings::FARM, "Farm", "Keelyard picks only its nodes.", offers.farms),
    ];
    let mut nodes = listed(pools::NODE, "Node", "For all of the pool's machines.", offers.nodes);
    match &mut nodes.control {
        Control::Choice { choices } => {
            let detail = "Spreads the machines over healthy nodes";
            choices.insert(0, choice(ANY_NODE, "Let Keelyard pick", Some(detail)));
            nodes.default = ANY_NODE.into();
        }
        typed => *typed = text(Some("Let Keelyard pick")),
    }
    let help = "Left empty, the cluster gets its own. Yours is never cancelled. It cannot be changed later.";
    let network = listed(settings::NETWORK, "Existing network", help, offers.networks);
    Ok(vec![
        FormPage { title: "Placement".into(), fields: placement },
        FormPage { title: "Machines".into(), fields: vec![machines(nodes)] },
        FormPage { title: "Network and access".into(), fields: access(draft, network, flist) },
    ])
}

fn setting(key: &str, label: &str, help: &str, default: impl Into<Value>, control: Control) -> Field {
    field(&format!("settings.{key}"), label, help, default, control)
}

fn text(placeholder: Option<&str>) -> Control {
    Control::Text { placeholder: placeholder.map(Into::into) }
}

fn machines(node: Field) -> Field {
    let size = |key, label, default: u64, range: RangeInclusive<u32>| {
        let (min, max) = ((*range.start()).into(), (*range.end()).into());
        let control = Control::Number { min, max, placeholder: None };
        Field { help: None, ..required(setting(key, label, "", default, control)) }
    };
    let switch = |key, label, help| setting(key, label, help, false, Control::Toggle);
    let seed = "12 hex digits, for a pool of one. Left empty, each machine gets its own.";
    let fields = vec![
        size(pools::CORES, "CPU cores", USUAL.cores.into(), pools::CORE_COUNTS),
        size(pools::MEMORY_GIB, "Memory (GiB)", USUAL.memory_mib / 1024, 1..=pools::MOST_MEMORY_GIB),
        size(pools::DISK_GIB, "Disk (GiB)", USUAL.disk_gib, pools::DISK_SIZES),
        required(switch(pools::PUBLIC_IPV4, "Public IPv4", "Billed. The simplest way to reach the master.")),
        node,
        switch(pools::PUBLIC_IPV6, "Public IPv6", "Not every node has it."),
        switch(pools::PLANETARY, "Planetary network", "An address on Yggdrasil."),
        switch(pools::MYCELIUM, "Mycelium", "An address on ThreeFold's overlay network."),
        setting(pools::MYCELIUM_SEED, "Mycelium seed", seed, Value::Null, text(None)),
    ];
    let control =
        Control::MachinePools { types: Vec::new(), fields, suggested: pools::usual(), workers_only: false };
    let help = "One master, and any number of workers. Workers can be added and removed later.";
    required(field("pools", "Machines", help, Value::Null, control))
}

fn access(draft: &ClusterSpec, network: Field, flist: Option<String>) -> Vec<Field> {
    let is_set = |key: &str| draft.settings.get(key).is_some_and(|value| !value.is_null() && value != "");
    let optional = |key, label, help, control| setting(key, label, help, Value::Null, control);
    let wireguard = "Gives you a file with which this computer joins the cluster's private network. It cannot be changed later.";
    let range = "A private /16. Left empty, Keelyard picks one. It cannot be changed later.";
    let key = "A public key, for your own login as root on new machines.";
    let token = "6 to 15 letters or digits. Left empty, Keelyard makes one. It is kept in the vault.";
    let image = "The machines' image. Left empty, it is ThreeFold's, with k3s 1.31.";
    let checksum = "Its MD5. If the hub gives another, nothing is deployed.";
    // A field that does not apply is still shown while it has a value, so that it can be cleared.
    let has_range = !is_set(settings::NETWORK) || is_set(settings::IP_RANGE);
    let fields = [
        Some(setting(settings::WIREGUARD, "WireGuard access", wireguard, true, Control::Toggle)),
        Some(network),
        has_range.then(|| optional(settings::IP_RANGE, "IP range", range, text(Some("10.20.0.0/16")))),
        Some(optional(settings::SSH_KEY, "Your SSH key", key, text(Some("ssh-ed25519 AAAA…")))),
        Some(optional(settings::TOKEN, "Cluster token", token, Control::Secret)),
        Some(optional(settings::FLIST, "Flist", image, text(flist.as_deref()))),
        Some(optional(settings::FLIST_CHECKSUM, "Flist checksum", checksum, text(None))),
    ];
    fields.into_iter().flatten().collect()
}
