//! Deletes servers, after shutting them down, and all else that a cluster has.

use std::time::Duration;

use keelyard_model::{Error, Question, Resource, Result};
use keelyard_operations::{StepContext, Subject};
use keelyard_provider_kit::wait::{SHUTDOWN_PAUSES, look_until};
use serde_json::Value;
use tokio::time::sleep;

use super::api::Api;
use super::estate::{Estate, kind_of, machines_named};
use super::labels;
use super::objects::{Kind, Object};
use super::servers::label_address;

/// With its address, should Hetzner not delete that by itself.
pub async fn delete_machine(api: &Api, subject: &Subject, name: &str) -> Result<()> {
    for (slot, server) in machines_named(api, subject, name).await? {
        // The step that ordered it may have been cut off before this.
        label_address(api, subject, &slot, &server).await?;
        delete_server(api, &server).await?;
    }
    let marks = [(labels::CLUSTER, subject.id.as_str()), (labels::MACHINE, name)];
    for address in api.labelled(Kind::PrimaryIp, &marks).await?.iter().filter(|found| is_disposable(found)) {
        api.delete(address).await?;
    }
    Ok(())
}

/// The user may have protected it, or moved it to another server.
fn is_disposable(address: &Object) -> bool {
    address.holder().is_none() && !address.protection.delete
}

pub async fn delete_server(api: &Api, server: &Object) -> Result<()> {
    if server.protection.delete {
        let message = format!("The {server} is protected against deletion.");
        return Err(Error::conflict(
            message,
            "Switch off its protection in the Hetzner Console, then retry.",
        ));
    }
    if !["off", "deleting"].contains(&&*server.status) {
        shut_down(api, server).await?;
    }
    api.delete(server).await
}

/// The action only presses the power button, so the server's own state is watched.
async fn shut_down(api: &Api, server: &Object) -> Result<()> {
    match api.act("shut down", server, "shutdown", &Value::Null).await {
        Err(refusal) if refusal.is("not_found") => return Ok(()),
        // The request itself did not get through, so the server has not had its chance.
        Err(refusal) if !refusal.is_of_action => return Err(refusal.into()),
        _ => {}
    }
    // A look at once would only spend a request.
    let [first, pauses @ ..] = SHUTDOWN_PAUSES;
    sleep(Duration::from_secs(first)).await;
    let look = || api.by_id(Kind::Server, server.id);
    look_until(&pauses, look, |now| now.as_ref().is_none_or(|now| now.status == "off")).await.map(drop)
}

/// `resource` is from a list of the cluster's holdings that was made a moment ago.
pub async fn delete_other(api: &Api, resource: &Resource, context: &dyn StepContext) -> Result<()> {
    let known = kind_of(resource).zip(resource.id.parse().ok());
    let (kind, id) = known.ok_or_else(|| Error::internal(format!("Hetzner has no {}", resource.kind)))?;
    let Some(object) = api.by_id(kind, id).await? else { return Ok(()) };
    match kind {
        Kind::Server => return delete_server(api, &object).await,
        Kind::Volume if object.holder().is_some() => {
            api.act("detach", &object, "detach", &Value::Null).await?
        }
        Kind::Network => check_members(api, &object, context).await?,
        _ => {}
    }
    api.delete(&object).await
}

/// Deleting a network silently cuts off whatever is in it, and loses the clue to whose balancers those are.
async fn check_members(api: &Api, network: &Object, context: &dyn StepContext) -> Result<()> {
    let mut members = Vec::new();
    for (kind, ids) in [(Kind::Server, &network.servers), (Kind::Balancer, &network.load_balancers)] {
        for id in ids {
            members.extend(api.by_id(kind, *id).await?);
        }
    }
    if members.is_empty() {
        return Ok(());
    }
    let estate = Estate::read(api, context.subject()).await?;
    if let Some(own) = members.iter().find(|member| estate.all(member.kind).any(|own| own.id == member.id)) {
        return Err(Error::conflict(
            format!("The {own} is still in the {network}."),
            "Delete it, then retry.",
        ));
    }
    let names: Vec<_> = members.iter().map(ToString::to_string).collect();
    let text = format!(
        "These are in the {network}, but are not this cluster's: {}. Deleting the network cuts them off from it. \
         They stay, and are still billed. Delete it?",
        names.join(", ")
    );
    context.ask(Question { text, agree: "Delete the network".into(), foreseen: false }).await
}
