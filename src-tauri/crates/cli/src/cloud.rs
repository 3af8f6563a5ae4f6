//! The commands on a cluster's part of a cloud account.

use keelyard_app::confirmed;
use keelyard_model::text::{count, shell_quote};
use keelyard_model::{
    CloudLink, CloudResource, CloudView, Cluster, Error, ErrorCode, Instance, InstanceGroup, NodeMatch,
    Result, web_link,
};
use serde_json::json;

use crate::arguments::DeleteMachines;
use crate::operations::{to_be_typed, typed_name};
use crate::output::{ago, note, or_dash, price_table, sections, table, word};
use crate::prices::{a_month, note_lines, price};
use crate::{Cli, Outcome};

impl Cli {
    pub async fn cloud(&self, name: &str) -> Outcome {
        let cluster = self.unlocked_cluster(name).await?;
        let (view, is_priced) =
            (self.app.cloud_view(&cluster.id).await?, self.is_cluster_priced(&cluster).await?);
        self.out.show(&view, || view_lines(&view, is_priced))
    }

    pub async fn pools(&self, name: &str) -> Outcome {
        let groups = self.app.cloud_view(&self.unlocked_cluster(name).await?.id).await?.groups;
        self.out.show(&groups, || {
            if groups.is_empty() {
                note("None found.");
            }
            if instances(&groups).any(|instance| instance.node == NodeMatch::Unknown) {
                note("The cluster did not list its Nodes; `keelyard status` says why.");
            }
            group_lines(&groups)
        })
    }

    pub async fn attach(&self, name: &str, account: &str, found: &str) -> Outcome {
        let Cluster { id, endpoint, .. } = self.unlocked_cluster(name).await?;
        if let Some(address) = self.app.attach(&id, account, found).await?.api_address
            && let Some(endpoint) = endpoint.filter(|endpoint| host(&endpoint.server) != host(&address))
        {
            note(format!(
                "warning: {name} is reached at {}, but {found} has the address {address}. If they are not the \
                 same cluster, detach it.",
                endpoint.server
            ));
        }
        self.out.say(
            &self.app.cluster(&id).await?,
            format!("Attached {name} to {found} in the account {account}"),
        )
    }

    pub async fn detach(&self, name: &str) -> Outcome {
        let before = self.app.cluster_named(name).await?;
        self.app.detach(&before.id).await?;
        let line = match before.cloud {
            Some(link) => format!("Detached {name} from the account {}", link.account),
            None => format!("{name} is not attached"),
        };
        self.out.say(&self.app.cluster(&before.id).await?, line)
    }

    pub async fn delete_machines(
        &self,
        DeleteMachines { name, machines, pool, yes }: DeleteMachines,
    ) -> Outcome {
        let cluster = self.unlocked_cluster(&name).await?;
        if cluster.provider.as_ref().is_some_and(|provider| self.is_managed(provider)) {
            let message = format!("The machines of \"{name}\" belong to its managed service.");
            return Err(Error::conflict(message, "`keelyard scale` changes their number.").into());
        }
        if cluster.provider.is_some() {
            return Err(Error::conflict(
                format!(
                    "\"{name}\" was created here, so its machines are drained and deleted by its own actions."
                ),
                format!("`keelyard run {}` lists them.", shell_quote(&name)),
            )
            .into());
        }
        confirmed(to_be_typed(&name, yes), self.app.permit_machines(&cluster.id)).await?;
        let view = self.app.cloud_view(&cluster.id).await?;
        if !view.deletes_instances {
            let message = format!("The machines of \"{name}\" cannot be deleted from here.");
            return Err(Error::conflict(message, "Use the tool that made the cluster.").into());
        }
        let chosen = choose(&view.groups, &machines, pool.as_deref())?;
        if let Some(CloudLink { account, found: Some(found), .. }) = &cluster.cloud {
            note(format!("{name} is attached to {found} in the account {account}."));
        }
        for instance in &chosen {
            note(format!("Deletes: {} ({})", instance.name, or_dash(instance.role.as_ref().map(word))));
        }
        note("Nothing is drained first, and what is on their disks is lost.");
        let typed = typed_name(&name, &format!("delete {}", count(chosen.len(), "machine")), yes).await?;
        let ids: Vec<_> = chosen.iter().map(|instance| instance.id.clone()).collect();
        self.app.delete_instances(&cluster.id, &ids, &typed).await?;
        let names: Vec<_> = chosen.iter().map(|instance| &instance.name).collect();
        self.out.show(&json!({"name": name, "deleted": names}), || {
            names.iter().map(|name| format!("Deleted {name}")).collect()
        })
    }
}

/// Of a URL, or of a host with a port.
fn host(address: &str) -> Option<String> {
    let url = if address.contains("://") { address.to_owned() } else { format!("https://{address}") };
    web_link(&url).ok()?.host_str().map(str::to_owned)
}

fn instances(groups: &[InstanceGroup]) -> impl Iterator<Item = &Instance> {
    groups.iter().flat_map(|group| &group.instances)
}

fn choose<'a>(
    groups: &'a [InstanceGroup],
    names: &[String],
    pool: Option<&str>,
) -> Result<Vec<&'a Instance>> {
    let missing = |what: String| {
        let message = format!("The cluster has no {what}, so nothing was deleted.");
        Error::new(ErrorCode::NotFound, message, "`keelyard pools` shows its pools and machines.")
    };
    if let Some(pool) = pool {
        let group = groups.iter().find(|group| group.name == pool);
        return Ok(group.ok_or_else(|| missing(format!("pool \"{pool}\"")))?.instances.iter().collect());
    }
    match names.iter().find(|name| instances(groups).all(|instance| instance.name != **name)) {
        Some(unknown) => Err(missing(format!("machine \"{unknown}\""))),
        None => Ok(instances(groups).filter(|instance| names.contains(&instance.name)).collect()),
    }
}

pub fn view_lines(view: &CloudView, is_priced: bool) -> Vec<String> {
    let address = [&view.api_address, &view.api_note].into_iter().flatten().cloned().collect::<Vec<_>>();
    let mut facts = Vec::from_iter(is_priced.then(|| format!("Cost: {}", a_month(view.monthly.as_ref()))));
    facts.push(format!("API address: {}", or_dash(Some(address.join(". ")).filter(|text| !text.is_empty()))));
    facts.extend(view.drift.iter().map(|sentence| format!("Drift: {sentence}")));
    sections([resource_lines(&view.resources, is_priced), facts, note_lines(&view.price_note, is_priced)])
}

pub fn resource_lines(resources: &[CloudResource], is_priced: bool) -> Vec<String> {
    let rows = resources.iter().map(|resource| {
        vec![
            resource.kind.clone(),
            resource.name.clone(),
            if resource.billed { price(resource.monthly.as_ref()) } else { "free".into() },
            or_dash(resource.created_at.map(ago)),
            resource.detail.clone(),
        ]
    });
    price_table(&["KIND", "NAME", "MONTHLY", "CREATED", "DETAIL"], rows, is_priced)
}

pub fn group_lines(groups: &[InstanceGroup]) -> Vec<String> {
    let pools = groups.iter().map(|group| {
        vec![
            group.name.clone() + if group.is_stray { " (in no known pool)" } else { "" },
            or_dash(group.role.as_ref().map(word)),
            or_dash(group.machine_type.as_ref()),
            // A service that gives a summary lists no machines, which is not to say that there are none.
            or_dash(Some(group.instances.len()).filter(|count| *count > 0 || group.summary.is_none())),
            or_dash(group.min),
            or_dash(group.target),
            or_dash(group.max),
            group.summary.clone().unwrap_or_default(),
        ]
    });
    let mut header = vec!["POOL", "ROLE", "TYPE", "MACHINES", "MIN", "TARGET", "MAX"];
    header.extend(groups.iter().any(|group| group.summary.is_some()).then_some("STATE"));
    let machines =
        groups.iter().flat_map(|group| group.instances.iter().map(|instance| instance_row(group, instance)));
    sections([
        table(&header, pools),
        table(&["MACHINE", "POOL", "STATE", "TYPE", "PRIVATE", "PUBLIC", "UPDATE", "NODE"], machines),
    ])
}

fn instance_row(group: &InstanceGroup, instance: &Instance) -> Vec<String> {
    let node = match &instance.node {
        NodeMatch::Unknown => "-".into(),
        NodeMatch::Missing => "not joined".into(),
        NodeMatch::Found { name, ready } => {
            let state = if *ready { "ready" } else { "not ready" };
            if *name == instance.name { state.into() } else { format!("{state}, as {name}") }
        }
    };
    vec![
        instance.name.clone(),
        group.name.clone(),
        instance.state.clone(),
        instance.machine_type.clone(),
        or_dash(instance.private_address.as_ref()),
        or_dash(instance.public_address.as_ref()),
        or_dash(instance.needs_update.map(|needs| if needs { "needs update" } else { "up to date" })),
        node,
    ]
}
