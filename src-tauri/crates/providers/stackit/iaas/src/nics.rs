//! A machine's way into the network. STACKIT replaces a NIC's lists whole, and the user and the load
//! balancer service add to them too, so entries are only ever merged in.

use keelyard_model::{Error, ErrorCode, Result, Role};
use keelyard_operations::Subject;
use serde_json::{Value, json};

use crate::foundations::Foundations;
use crate::objects::{Kind, Object};
use crate::project::{Project, at_most_one, nics_of};
use crate::recipe::{Recipe, range};
use crate::settings::{self, ApiAccess};
use crate::{labels, teardown, validate};

/// Those that the pool names, or else those in the network of its main NIC.
pub fn matching<'a>(server: &'a Object, recipe: &'a Recipe) -> impl Iterator<Item = &'a Value> {
    server.items("/nics").iter().filter(move |nic| match recipe.nics.as_slice() {
        [] => server.main_nic().is_some_and(|main| main["networkId"] == nic["networkId"]),
        named => named.iter().any(|id| nic["nicId"] == **id),
    })
}

pub fn missing_addresses<'a>(nic: &Value, recipe: &'a Recipe) -> Vec<&'a str> {
    let present: Vec<_> = entries(nic, "allowedAddresses").filter_map(range).collect();
    let wanted = recipe.allowed_addresses.iter().map(String::as_str);
    wanted.filter(|wanted| range(wanted).is_none_or(|wanted| !present.contains(&wanted))).collect()
}

pub fn has_group(nic: &Value, group: &str) -> bool {
    entries(nic, "securityGroups").any(|found| found == group)
}

fn entries<'a>(nic: &'a Value, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    nic[key].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Adds the groups, and the recipe's allowed addresses. It sends only a list that gains something.
pub async fn merge(project: &Project, id: &str, groups: &[&str], recipe: Option<&Recipe>) -> Result<()> {
    let Some(nic) = project.by_id(Kind::Nic, id).await? else { return Ok(()) };
    let gains = [
        ("securityGroups", groups.iter().copied().filter(|group| !has_group(&nic.json, group)).collect()),
        ("allowedAddresses", recipe.map(|recipe| missing_addresses(&nic.json, recipe)).unwrap_or_default()),
    ];
    let mut body = Value::Null;
    for (key, gained) in gains.into_iter().filter(|(_, gained)| !gained.is_empty()) {
        body[key] = entries(&nic.json, key).chain(gained).collect();
    }
    if !body.is_null() {
        project.patch(&nic, &body).await?;
    }
    Ok(())
}

/// Takes the cluster's group off the user's NICs that no server has any more.
pub async fn give_back(project: &Project, subject: &Subject, group: &Object) -> Result<()> {
    for nic in project.list(Kind::Nic).await? {
        if !nic.is_of(subject) && nic.holder().is_none() && has_group(&nic.json, group.id()) {
            let rest: Value =
                entries(&nic.json, "securityGroups").filter(|found| *found != group.id()).collect();
            project.patch(&nic, &json!({"securityGroups": rest})).await?;
        }
    }
    Ok(())
}

/// Wires one machine.
pub struct Wiring<'a> {
    pub project: &'a Project,
    pub subject: &'a Subject,
    pub machine: &'a str,
    pub recipe: &'a Recipe,
    pub group: &'a Object,
}

impl Wiring<'_> {
    /// The NIC at which the cluster will know a new server. A NIC serves only one, and a retry
    /// uses the same, so an order that lands late cannot make a second server.
    pub async fn main_nic(&self, cluster_network: &str) -> Result<Object> {
        let Self { project, subject, machine, recipe, .. } = *self;
        let inputs = recipe.inputs();
        let earlier = teardown::parts(project, subject, Kind::Nic, machine).await?;
        let supplied = match recipe.nics.first() {
            Some(id) => Some(validate::supplied(project, Kind::Nic, id, "nicIds").await?),
            None => None,
        };
        for nic in earlier.iter().chain(&supplied) {
            self.check_unclaimed(nic).await?;
        }
        let fitting = earlier.into_iter().find(|nic| nic.label(labels::INPUTS) == Some(&inputs));
        if let Some(nic) = fitting {
            for disk in teardown::parts(project, subject, Kind::Volume, machine).await? {
                project.delete(&disk).await?;
            }
            return Ok(nic);
        }
        // Whatever is left was made for another spec.
        teardown::delete_parts(project, subject, machine).await?;
        if let Some(nic) = supplied {
            return Ok(nic);
        }
        let body = json!({
            "name": machine,
            "labels": labels::of(subject, &[(labels::MACHINE, machine), (labels::INPUTS, &inputs)]),
            "securityGroups": self.groups(),
            "allowedAddresses": recipe.allowed_addresses,
        });
        project
            .create_at(Kind::Nic, &nics_of(recipe.network.as_deref().unwrap_or(cluster_network)), &body)
            .await
    }

    /// An earlier order may have landed without showing in the list yet. Its NIC is read afresh, as
    /// its list may lag too.
    async fn check_unclaimed(&self, nic: &Object) -> Result<()> {
        let now = self.project.afresh(nic).await?;
        let Some(holder) = now.as_ref().and_then(Object::holder) else { return Ok(()) };
        match self.project.by_id(Kind::Server, holder).await?.filter(|server| server.is_of(self.subject)) {
            Some(server) => {
                let message =
                    format!("The {server} has the {nic} already, but is not listed as {}.", self.machine);
                Err(Error::new(ErrorCode::Unavailable, message, "Try again in a moment."))
            }
            None => Ok(()),
        }
    }

    /// A public IP that the user's NIC already has is used as it is.
    pub async fn make_public(&self, nic: &str, role: Role) -> Result<()> {
        let Self { project, subject, machine, recipe, .. } = *self;
        let takes_api_address =
            role == Role::ControlPlane && settings::api_access(&subject.spec)? == ApiAccess::PublicIp;
        let is_on_it = |address: &Object| address.text("/networkInterface") == nic;
        let address = if takes_api_address {
            Some(Foundations { project, subject }.require(Kind::PublicIp).await?)
        } else if !recipe.is_public
            || !recipe.nics.is_empty() && project.list(Kind::PublicIp).await?.iter().any(is_on_it)
        {
            return Ok(());
        } else {
            at_most_one(teardown::parts(project, subject, Kind::PublicIp, machine).await?)?
        };
        match address {
            Some(address) if is_on_it(&address) => Ok(()),
            Some(address) => Ok(project.patch(&address, &json!({"networkInterface": nic})).await?),
            None => {
                let marks = labels::of(subject, &[(labels::MACHINE, machine)]);
                project
                    .create(Kind::PublicIp, &json!({"labels": marks, "networkInterface": nic}))
                    .await
                    .map(drop)
            }
        }
    }

    /// For a server that is up.
    pub async fn finish(&self, server: &Object, role: Role) -> Result<()> {
        let main = server.label(labels::NIC);
        for nic in matching(server, self.recipe) {
            let Some(id) = nic["nicId"].as_str() else { continue };
            let groups = if main == Some(id) { self.groups() } else { Vec::new() };
            if !missing_addresses(nic, self.recipe).is_empty()
                || !groups.iter().all(|group| has_group(nic, group))
            {
                merge(self.project, id, &groups, Some(self.recipe)).await?;
            }
        }
        match main.filter(|_| server.public_address().is_none()) {
            Some(nic) => self.make_public(nic, role).await,
            None => Ok(()),
        }
    }

    fn groups(&self) -> Vec<&str> {
        let further = self.recipe.security_groups.iter().map(String::as_str);
        [self.group.id()].into_iter().chain(further.filter(|group| *group != self.group.id())).collect()
    }
}
