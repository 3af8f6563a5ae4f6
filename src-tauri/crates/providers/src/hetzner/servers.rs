//! Orders a cluster's servers, and sees one through that an earlier attempt left half made.

use std::time::Duration;

use keelyard_k3s::{Keyring, Slot};
use keelyard_model::{Error, ErrorCode, Result, Role};
use keelyard_operations::{StepContext, Subject};
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use tokio::time::sleep;

use super::api::Api;
use super::estate::{is_up, machines_named};
use super::foundations::{Foundations, at_most_one};
use super::objects::{Kind, Object};
use super::settings::{self, ApiAccess};
use super::{labels, network, placement, teardown, validate};

const MAX_LOOKS: usize = 120;
/// A server is off, and outside its network, for a moment while it is being made.
const LOOKS_AT_A_STILL_ONE: usize = 6;
const LOOK_INTERVAL: Duration = Duration::from_secs(5);

/// What every server is given, looked up once in a run.
struct Ground {
    key: Object,
    network: Object,
    firewall: Object,
    api_address: Option<Object>,
}

pub async fn acquire(api: &Api, slot: &Slot, context: &dyn StepContext) -> Result<()> {
    let subject = context.subject();

    let found = machines_named(api, subject, &slot.name).await?;
    let found = match at_most_one(found.into_iter().map(|(_, server)| server).collect())? {
        Some(found) => revive(api, subject, slot, found).await?,
        None => None,
    };
    let server = match found {
        Some(server) => server,
        None => {
            let memory = context.memory().get::<OnceCell<Ground>>();
            create(api, subject, slot, memory.get_or_try_init(|| ground(api, subject)).await?).await?
        }
    };
    label_address(api, subject, slot, &server).await
}

/// Hetzner deletes a new server's address with it. Should it not, the label finds it.
pub async fn label_address(api: &Api, subject: &Subject, slot: &Slot, server: &Object) -> Result<()> {
    let is_new = Keyring(subject).machine(&slot.name).await?.is_some_and(|keys| !keys.has_been_entered());
    let has_api_address =
        slot.role == Role::ControlPlane && settings::api_access(&subject.spec)? == ApiAccess::PrimaryIp;
    if let Some(address) = server.primary_ip().filter(|_| is_new && !has_api_address) {
        let labels = labels::of(subject, &[(labels::MACHINE, &slot.name)]);
        match api.update(Kind::PrimaryIp, address, &json!({"labels": labels})).await {
            Err(refusal) if !refusal.is("not_found") => return Err(refusal.into()),
            _ => {}
        }
    }
    Ok(())
}

async fn ground(api: &Api, subject: &Subject) -> Result<Ground> {
    let foundations = Foundations { api, subject };
    let api_address = async {
        match settings::api_access(&subject.spec)? {
            ApiAccess::PrimaryIp => foundations.require(Kind::PrimaryIp).await.map(Some),
            ApiAccess::Balancer => Ok(None),
        }
    };
    let (key, network, firewall, api_address) = tokio::try_join!(
        foundations.require(Kind::SshKey),
        foundations.network(),
        foundations.require(Kind::Firewall),
        api_address,
    )?;
    Ok(Ground { key, network, firewall, api_address })
}

/// `None` if it is gone. One that was never entered holds nothing, so a broken one is deleted.
async fn revive(api: &Api, subject: &Subject, slot: &Slot, mut server: Object) -> Result<Option<Object>> {
    let is_entered = Keyring(subject).machine(&slot.name).await?.is_some_and(|keys| keys.has_been_entered());
    let is_whole = |server: &Object| is_up(server) && !server.private_net.is_empty();
    let mut still_looks = if is_entered { LOOKS_AT_A_STILL_ONE } else { 0 };
    for _ in 0..MAX_LOOKS {
        let is_still = server.status == "off" || is_up(&server);
        if is_whole(&server) || is_still && still_looks == LOOKS_AT_A_STILL_ONE {
            break;
        }
        still_looks += usize::from(is_still);
        sleep(LOOK_INTERVAL).await;
        let Some(now) = api.by_id(Kind::Server, server.id).await? else { return Ok(None) };
        server = now;
    }
    if !is_entered && !is_whole(&server) {
        teardown::delete_machine(api, subject, &slot.name).await?;
        return Ok(None);
    }
    if server.private_net.is_empty() {
        let message = format!("The {server} has been taken out of the cluster's network.");
        return Err(Error::conflict(
            message,
            "Attach it again with its old address, or replace the machine.",
        ));
    }
    if !is_up(&server) {
        api.act("start", &server, "poweron", &Value::Null).await?;
    }
    Ok(Some(server))
}

async fn create(api: &Api, subject: &Subject, slot: &Slot, ground: &Ground) -> Result<Object> {
    let spec = &subject.spec;
    let mut pools = spec.pools.iter().enumerate();
    let (index, pool) = pools
        .find(|(_, pool)| pool.name == slot.pool && settings::request_of(pool).as_ref() == Ok(&slot.request))
        .ok_or_else(|| {
            Error::conflict(format!("The spec no longer asks for {}.", slot.name), "Apply it again.")
        })?;
    let (location, is_public) = (settings::location(spec), settings::has_public_address(pool)?);
    let image = match settings::image(pool)? {
        Some(image) => image,
        None => default_image(api, &settings::machine_type(pool))
            .await
            .map_err(|fault| validate::in_pool(index, fault))?,
    };
    let boot_commands = if is_public { Vec::new() } else { network::boot_commands(&ground.network)? };
    let user_data = settings::user_data(pool)?.at_every_boot(boot_commands).write(subject, slot).await?;
    let marks = [
        (labels::MACHINE, slot.name.as_str()),
        (labels::POOL, &slot.pool),
        (labels::ROLE, labels::role(slot.role)),
        (labels::INPUTS, &settings::inputs(pool)?),
    ];
    let mut body = json!({
        "name": slot.name,
        "location": location,
        "server_type": settings::machine_type(pool),
        "image": image,
        "labels": labels::of(subject, &marks),
        "ssh_keys": [ground.key.name],
        "networks": [ground.network.id],
        "placement_group": placement::group_for(api, subject, slot).await?,
        "public_net": {"enable_ipv4": is_public, "enable_ipv6": false},
        "user_data": user_data.expose(),
    });
    if is_public {
        body["firewalls"] = json!([{"firewall": ground.firewall.id}]);
    }
    if let Some(address) = ground.api_address.as_ref().filter(|_| slot.role == Role::ControlPlane) {
        body["public_net"]["ipv4"] = json!(address.id);
    }
    let made = match api.order(Kind::Server, &body).await {
        // The server may have vanished, and then only this reply names its address.
        Ok((server, Err(refusal))) if refusal.is_of_action => {
            label_address(api, subject, slot, &server).await?;
            teardown::delete_machine(api, subject, &slot.name).await?;
            Err(refusal)
        }
        ordered => ordered.and_then(|(server, outcome)| outcome.map(|()| server)),
    };
    match made {
        Ok(server) => Ok(server),
        Err(refusal) if refusal.error.code == ErrorCode::Quota && !refusal.is("resource_limit_exceeded") => {
            api.forget_catalogue().await;
            Err(validate::in_pool(index, refusal.error.at("machineType")))
        }
        Err(refusal) => Err(refusal.into()),
    }
}

async fn default_image(api: &Api, machine_type: &str) -> Result<String> {
    let catalogue = api.catalogue().await?;
    let image =
        catalogue.server_type(machine_type).and_then(|found| catalogue.default_image(&found.architecture));
    image.map(Into::into).ok_or_else(|| {
        Error::invalid(format!("Hetzner has no image for the type {machine_type}."), "Choose another type.")
            .at("machineType")
    })
}
