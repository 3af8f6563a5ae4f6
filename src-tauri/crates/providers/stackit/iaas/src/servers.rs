//! Orders a cluster's servers, and sees one through that an earlier attempt left half made.

use std::time::Duration;

use http::Method;
use keelyard_k3s::Slot;
use keelyard_model::{Error, ErrorCode, Result, text};
use keelyard_operations::{StepContext, Subject};
use keelyard_provider_kit::settings::in_pool;
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::Value;
use tokio::sync::OnceCell;

use crate::catalogue::Catalogue;
use crate::estate::{has_been_entered, machines_named};
use crate::foundations::Foundations;
use crate::nics::Wiring;
use crate::objects::{Kind, Object};
use crate::order::Order;
use crate::project::{INTERVAL, Project, at_most_one, failure};
use crate::recipe::Recipe;
use crate::{Stackit, balancer, labels, teardown, validate};

const ACTIVE_LIMIT: Duration = Duration::from_secs(20 * 60);

/// What every server is given, looked up once in a run.
struct Ground {
    key: Object,
    network: Object,
    group: Object,
}

pub struct Acquisition<'a> {
    pub stackit: &'a Stackit,
    pub project: &'a Project,
    pub slot: &'a Slot,
    pub context: &'a dyn StepContext,
}

impl Acquisition<'_> {
    pub async fn run(&self) -> Result<()> {
        let Self { project, slot, context, .. } = *self;
        let subject = context.subject();
        let found = machines_named(project, subject, &slot.name).await?;
        let found = match at_most_one(found.into_iter().map(|(_, server)| server).collect())? {
            Some(found) => self.revive(&found).await?,
            None => None,
        };
        let server = match found {
            Some(server) => server,
            None => self.create().await?,
        };
        if server.private_address().is_none() {
            let message = format!("The {server} has been taken out of the cluster's network.");
            return Err(Error::conflict(message, "Attach its NIC again, or replace the machine."));
        }
        teardown::label_boot_disk(
            project,
            subject,
            &server,
            server.label(labels::BOOT_DISK) == Some(labels::KEEP),
        )
        .await?;
        // One that was made from an earlier spec of its pool is only started.
        if let Some((_, recipe)) = Recipe::for_slot(&subject.spec, slot) {
            let group = Foundations { project, subject }.require(Kind::SecurityGroup).await?;
            self.wiring(&recipe, &group).finish(&server, slot.role).await?;
        }
        if balancer::concerns(&subject.spec, Some(slot)) {
            balancer::acquire(project, context).await?;
        }
        Ok(())
    }

    fn subject(&self) -> &Subject {
        self.context.subject()
    }

    fn wiring<'a>(&'a self, recipe: &'a Recipe, group: &'a Object) -> Wiring<'a> {
        Wiring { project: self.project, subject: self.subject(), machine: &self.slot.name, recipe, group }
    }

    /// `None` if it is gone. One that was never entered holds nothing, so a failed one is deleted.
    async fn revive(&self, found: &Object) -> Result<Option<Object>> {
        let mut server = settle(self.project, found, Object::is_off).await?;
        if let Some(off) = server.as_ref().filter(|server| server.is_off()) {
            self.project.call("start", off, (Method::POST, "/start"), &Value::Null).await?;
            server = settle(self.project, found, |_| false).await?;
        }
        match server {
            Some(failed) if !failed.is_up() && has_been_entered(self.subject(), &failed).await? => {
                Err(failure(&failed, failed.text("/errorMessage"), "Replace the machine."))
            }
            Some(failed) if !failed.is_up() => {
                teardown::delete_server(self.project, self.subject(), &failed).await.map(|()| None)
            }
            server => Ok(server),
        }
    }

    /// An order that is refused or fails leaves nothing billed. After any other error it may yet land.
    async fn create(&self) -> Result<Object> {
        let Self { project, slot, context, .. } = *self;
        let (index, recipe) = Recipe::for_slot(&self.subject().spec, slot).ok_or_else(|| {
            Error::conflict(format!("The spec no longer asks for {}.", slot.name), "Apply it again.")
        })?;
        let catalogue = self.stackit.catalogue(project).await?;
        let fault = match self.order(&recipe, &catalogue).await {
            Ok(ordered) => match settle(self.project, &ordered, |_| false).await? {
                Some(server) if server.is_up() => return Ok(server),
                Some(server) => {
                    failure(&server, server.text("/errorMessage"), "Mend that in the spec, or retry.")
                }
                None => failure(&ordered, "it has vanished", "Retry."),
            },
            Err(error) if matches!(error.code, ErrorCode::Quota | ErrorCode::Invalid) => error,
            Err(error) => return Err(error),
        };
        // The cause matters more than a failure to tidy up, which the next attempt or a destroy makes good.
        teardown::release(project, &slot.name, context).await.ok();
        Err(match fault {
            Error { code: ErrorCode::Quota, .. } => in_pool(index, fault.at("machineType")),
            Error { field: Some(_), .. } => in_pool(index, fault),
            _ => fault,
        })
    }

    async fn order(&self, recipe: &Recipe, catalogue: &Catalogue) -> Result<Object> {
        let Self { project, slot, context, .. } = *self;
        let subject = context.subject();
        let (_, image) = validate::orderable(recipe, slot.role, catalogue)?;
        let (foundations, memory) =
            (Foundations { project, subject }, context.memory().get::<OnceCell<Ground>>());
        let ground = memory.get_or_try_init(|| async {
            let (key, network, group) = tokio::try_join!(
                foundations.require(Kind::KeyPair),
                foundations.network(),
                foundations.require(Kind::SecurityGroup),
            )?;
            Ok::<_, Error>(Ground { key, network, group })
        });
        let Ground { key, network, group } = ground.await?;
        let wiring = self.wiring(recipe, group);
        let nic = wiring.main_nic(network.id()).await?;
        wiring.make_public(nic.id(), slot.role).await?;
        let order = Order { slot, recipe, image, cluster_key: key.id(), main_nic: nic.id() };
        project.create(Kind::Server, &order.body(subject).await?).await
    }
}

/// Waits until it is up, has failed, has gone, or `rests`.
pub async fn settle(
    project: &Project,
    server: &Object,
    rests: fn(&Object) -> bool,
) -> Result<Option<Object>> {
    poll(ACTIVE_LIMIT, INTERVAL, || async {
        Ok(match project.afresh(server).await? {
            Some(now) if !(now.is_up() || now.status() == "ERROR" || rests(&now)) => {
                Look::NotYet(format!("The {now} is {}, not ACTIVE.", text::one_line(now.status())))
            }
            now => Look::Done(now),
        })
    })
    .await
}
