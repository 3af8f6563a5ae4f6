//! Deletes servers with what was made for them, and all else that a cluster has.

use http::Method;
use keelyard_model::{Error, ErrorCode, Resource, Result};
use keelyard_operations::{StepContext, Subject};
use keelyard_provider_kit::wait::{SHUTDOWN_PAUSES, look_until};
use serde_json::{Value, json};

use crate::estate::{has_been_entered, keeps_disk, machines_named, other_user, supplied_ids};
use crate::objects::{Kind, Object};
use crate::project::Project;
use crate::{balancer, holdings, labels, nics, servers};

pub async fn release(project: &Project, name: &str, context: &dyn StepContext) -> Result<()> {
    let subject = context.subject();
    let machines = machines_named(project, subject, name).await?;
    for (_, server) in &machines {
        delete_server(project, subject, server).await?;
    }
    delete_parts(project, subject, name).await?;
    for group in project.of_cluster(Kind::SecurityGroup, subject).await? {
        nics::give_back(project, subject, &group).await?;
    }
    if balancer::concerns(&subject.spec, machines.first().map(|(slot, _)| slot)) {
        balancer::let_go(project, context).await?;
    }
    Ok(())
}

/// What was made for the machine, and the user has neither kept, named in the spec nor put to other use.
pub async fn parts(project: &Project, subject: &Subject, kind: Kind, machine: &str) -> Result<Vec<Object>> {
    let (mut parts, users_own) = (Vec::new(), supplied_ids(&subject.spec));
    for part in project.of_machine(kind, subject, machine).await? {
        let is_wanted = part.label(labels::BOOT_DISK) == Some(labels::KEEP) || users_own.contains(part.id());
        if !is_wanted && other_user(project, subject, &part).await?.is_none() {
            parts.push(part);
        }
    }
    Ok(parts)
}

/// For a machine that has no server.
pub async fn delete_parts(project: &Project, subject: &Subject, machine: &str) -> Result<()> {
    for kind in [Kind::PublicIp, Kind::Volume, Kind::Nic] {
        for part in parts(project, subject, kind, machine).await? {
            delete_part(project, subject, &part).await?;
        }
    }
    Ok(())
}

async fn delete_part(project: &Project, subject: &Subject, part: &Object) -> Result<()> {
    if part.kind == Kind::Nic {
        // The API's address may be on it.
        let addresses = project.of_cluster(Kind::PublicIp, subject).await?;
        for address in addresses.iter().filter(|it| it.is_api() && it.text("/networkInterface") == part.id())
        {
            project.patch(address, &json!({"networkInterface": null})).await?;
        }
    }
    project.delete(part).await
}

/// STACKIT makes a boot disk with no labels, and only its server says whose it is.
pub async fn label_boot_disk(
    project: &Project,
    subject: &Subject,
    server: &Object,
    is_kept: bool,
) -> Result<()> {
    let Some(id) = server.own_boot_disk() else { return Ok(()) };
    let fate = if is_kept { labels::KEEP } else { labels::DELETE };
    let disk = project.by_id(Kind::Volume, id).await?;
    let Some(disk) = disk.filter(|disk| disk.label(labels::BOOT_DISK) != Some(fate)) else { return Ok(()) };
    let machine = server.label(labels::MACHINE).unwrap_or_default();
    let marks = labels::of(subject, &[(labels::MACHINE, machine), (labels::BOOT_DISK, fate)]);
    match project.patch(&disk, &json!({"labels": marks})).await {
        Err(refusal) if !refusal.is_not_found() => Err(refusal.into()),
        _ => Ok(()),
    }
}

pub async fn delete_server(project: &Project, subject: &Subject, server: &Object) -> Result<()> {
    // While it is being created it does not name its boot disk, and one that is set to stay would be lost.
    let is_set_to_stay = server.label(labels::BOOT_DISK) == Some(labels::KEEP);
    let settled = match is_set_to_stay {
        true => servers::settle(project, server, |now| now.status() != "CREATING").await?,
        false => None,
    };
    let server = settled.as_ref().unwrap_or(server);
    if server.status() != "DELETING" {
        // The step that ordered it may have been cut off before it did this.
        label_boot_disk(project, subject, server, keeps_disk(subject, server).await?).await?;
    }
    if server.is_up() && has_been_entered(subject, server).await? {
        shut_down(project, server).await?;
    }
    project.delete(server).await
}

/// So that the volumes that outlive it are unmounted cleanly.
async fn shut_down(project: &Project, server: &Object) -> Result<()> {
    match project.call("stop", server, (Method::POST, "/stop"), &Value::Null).await {
        Err(refusal) if !refusal.is_not_found() && refusal.error.code != ErrorCode::Conflict => {
            return Err(refusal.into());
        }
        _ => {}
    }
    let look = || project.afresh(server);
    look_until(&SHUTDOWN_PAUSES, look, |now| now.as_ref().is_none_or(Object::is_off)).await.map(drop)
}

/// `resource` is from a list of the cluster's holdings that was made a moment ago.
pub async fn delete_other(project: &Project, subject: &Subject, resource: &Resource) -> Result<()> {
    let kind = holdings::kind_of(resource)
        .ok_or_else(|| Error::internal(format!("STACKIT has no {}", resource.kind)))?;
    let Some(object) = project.by_id(kind, &resource.id).await? else { return Ok(()) };
    match kind {
        Kind::Server => return delete_server(project, subject, &object).await,
        Kind::SecurityGroup => nics::give_back(project, subject, &object).await?,
        Kind::Network => check_members(project, subject, &object).await?,
        _ => {}
    }
    delete_part(project, subject, &object).await
}

/// STACKIT would refuse too, but not say whose they are.
async fn check_members(project: &Project, subject: &Subject, network: &Object) -> Result<()> {
    let is_inside =
        |server: &&Object| server.items("/nics").iter().any(|nic| nic["networkId"] == network.id());
    let (servers, balancers) = tokio::try_join!(project.list(Kind::Server), project.list(Kind::Balancer))?;
    let members =
        servers.iter().filter(is_inside).chain(balancers.iter().filter(|it| it.is_in_network(network.id())));
    let others = members.filter(|member| !member.is_of(subject));
    let names: Vec<_> = others.map(ToString::to_string).collect();
    if names.is_empty() {
        return Ok(());
    }
    Err(Error::conflict(
        format!("These are in the {network}, but are not this cluster's: {}.", names.join(", ")),
        "Move them out and retry, or take the network's keelyard labels off to keep it.",
    ))
}
