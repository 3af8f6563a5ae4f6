//! Orders a cluster's VMs, and starts those that are stopped.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use keelyard_harvester_api::{Object, kinds, says};
use keelyard_k3s::{Keyring, Slot};
use keelyard_model::{Error, ErrorCode, Result, text};
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::{Value, json};

use crate::order::Order;
use crate::recipe::Recipe;
use crate::site::Site;
use crate::vm::Vm;
use crate::{INTERVAL, catalogue, disks, labels, teardown};

const OVER_QUOTA: &str = "harvesterhci.io/insufficient-resource-quota";
const STAGE_LIMIT: Duration = Duration::from_secs(10 * 60);
/// About a minute. A new VM passes through trouble states while its disks are made.
const TROUBLED_LOOKS: u32 = 20;

pub async fn acquire(site: &Site<'_>, slot: &Slot) -> Result<()> {
    let found = Vm::get(&site.api, site.namespace(), &slot.name).await?;
    if let Some(found) = &found
        && found.slot(site.subject).await?.is_none()
    {
        return Err(name_taken(site.namespace(), &slot.name));
    }
    match found {
        Some(going) if going.is_going() => {
            teardown::release(site, &slot.name).await?;
            create(site, slot).await?;
        }
        Some(found) => start(site, found).await?,
        None => create(site, slot).await?,
    }
    if let Some(fault) = await_running(site, &slot.name).await? {
        // One that was never logged in to holds nothing, and a retry does better with a new one. The cause
        // matters more than a failure to tidy up, which the next attempt or a destroy makes good.
        if Keyring(site.subject).machine(&slot.name).await?.is_some_and(|keys| !keys.has_been_entered()) {
            teardown::release(site, &slot.name).await.ok();
        }
        return Err(fault);
    }
    let claims = site.api.list(kinds::PVC, site.namespace(), &format!("!{}", labels::CLUSTER)).await?;
    if !claims.is_empty() {
        disks::mark(site, &existing(site, &slot.name).await?, &claims).await?;
    }
    await_address(site, &slot.name).await
}

pub fn name_taken(namespace: &str, name: &str) -> Error {
    Error::conflict(
        format!("Harvester already has a VM {namespace}/{name}, which is not this cluster's."),
        "Give the cluster or the pool another name, or use another namespace.",
    )
    .at("name")
}

async fn create(site: &Site<'_>, slot: &Slot) -> Result<()> {
    let (api, namespace) = (&site.api, site.namespace());
    let recipe = Recipe::for_slot(&site.subject.spec, slot).ok_or_else(|| {
        Error::conflict(format!("The spec no longer asks for {}.", slot.name), "Apply it again.")
    })?;
    let (image, keys) = tokio::try_join!(
        catalogue::image(api, &recipe.image, &recipe.image_field),
        catalogue::public_keys(api, &recipe.keys),
    )?;
    let boot_class = image.word("/status/storageClassName");
    let access_modes = disks::access_modes(api, [boot_class, recipe.data_class.as_deref()]).await?;
    let order = Order { site, slot, recipe: &recipe, image: &image, access_modes };
    put_secret(site, order.secret(keys).await?).await?;
    match api.create(kinds::VM, namespace, &order.vm()).await {
        // An earlier request may have landed after all.
        Err(error) if error.code == ErrorCode::Conflict => {
            match api.get(kinds::VM, namespace, &slot.name).await? {
                Some(found) if found.is_of(&site.subject.id) => Ok(()),
                Some(_) => Err(name_taken(namespace, &slot.name)),
                None => Err(error),
            }
        }
        Err(error) if matches!(error.code, ErrorCode::Quota | ErrorCode::Invalid | ErrorCode::Forbidden) => {
            teardown::release(site, &slot.name).await.ok();
            Err(error)
        }
        outcome => outcome.map(drop),
    }
}

async fn put_secret(site: &Site<'_>, mut secret: Value) -> Result<()> {
    let (api, namespace) = (&site.api, site.namespace());
    match api.get(kinds::SECRET, namespace, secret.name()).await? {
        None => api.create(kinds::SECRET, namespace, &secret).await.map(drop),
        Some(found) if found.is_of(&site.subject.id) => {
            secret["metadata"]["uid"] = json!(found.uid());
            api.patch(kinds::SECRET, namespace, found.name(), &secret).await.map(drop)
        }
        Some(found) => Err(Error::conflict(
            format!("The Secret {} exists, and is not this cluster's.", found.reference()),
            "Delete it in Harvester if it is not needed, then retry.",
        )),
    }
}

/// KubeVirt starts a VM when its run strategy changes, and one that its guest shut down keeps the old one.
async fn start(site: &Site<'_>, mut vm: Vm) -> Result<()> {
    if vm.status() == "Stopping" {
        let name = vm.name().to_owned();
        let stopped = poll(STAGE_LIMIT, INTERVAL, || async {
            let now = existing(site, &name).await?;
            Ok(if now.status() == "Stopping" { Look::NotYet(standing(&now)) } else { Look::Done(now) })
        });
        vm = stopped.await?;
    }
    let strategy = match vm.text("/spec/runStrategy") {
        "Halted" => "RerunOnFailure",
        _ if vm.status() == "Stopped" => "Always",
        _ => return Ok(()),
    };
    let patch = json!({"metadata": {"uid": vm.uid(), "annotations": {OVER_QUOTA: null}}, "spec": {"runStrategy": strategy}});
    site.api.patch(kinds::VM, site.namespace(), vm.name(), &patch).await.map(drop)
}

async fn existing(site: &Site<'_>, name: &str) -> Result<Vm> {
    let found = Vm::get(&site.api, site.namespace(), name).await?;
    found.filter(|vm| vm.is_of(&site.subject.id) && !vm.is_going()).ok_or_else(|| {
        Error::new(ErrorCode::NotFound, format!("The VM {name} was deleted in Harvester."), "Retry.")
    })
}

fn standing(vm: &Vm) -> String {
    format!("The VM {} is {}, not Running.{}", vm.name(), text::one_line(vm.status()), vm.complaint())
}

/// Gives the trouble that keeps it from running, if any.
async fn await_running(site: &Site<'_>, name: &str) -> Result<Option<Error>> {
    let troubled_looks = AtomicU32::new(0);
    poll(STAGE_LIMIT, INTERVAL, || async {
        let vm = existing(site, name).await?;
        Ok(match trouble(&vm) {
            _ if vm.runs() => Look::Done(None),
            Some(fault) if vm.annotation(OVER_QUOTA).is_some() => Look::Done(Some(fault)),
            Some(fault) if troubled_looks.fetch_add(1, Ordering::Relaxed) >= TROUBLED_LOOKS => {
                Look::Done(Some(fault))
            }
            _ => Look::NotYet(standing(&vm)),
        })
    })
    .await
}

pub fn trouble(vm: &Vm) -> Option<Error> {
    let (name, complaint) = (vm.name(), vm.complaint());
    if let Some(reason) = vm.annotation(OVER_QUOTA).filter(|_| !vm.runs()) {
        return Some(Error::new(
            ErrorCode::Quota,
            format!("The namespace's quota has no room for the VM {name}.{}", says(reason)),
            "Have the quota raised, or ask for fewer or smaller machines.",
        ));
    }
    let (code, what, action) = match vm.status() {
        // Its image is still being copied.
        "ErrorUnschedulable" if complaint.contains("unbound") => return None,
        "ErrorUnschedulable" => (
            ErrorCode::Quota,
            "fits on no host",
            "Free CPU or memory in Harvester, or ask for smaller machines.",
        ),
        "ErrorPvcNotFound" | "DataVolumeError" => (
            ErrorCode::Conflict,
            "did not get its disk",
            "Check the image, the storage class and the storage quota.",
        ),
        "CrashLoopBackOff" => {
            (ErrorCode::Conflict, "keeps failing to start", "Read its events in Harvester.")
        }
        "Paused" => (ErrorCode::Conflict, "is paused", "Unpause it in Harvester."),
        _ => return None,
    };
    Some(Error::new(code, format!("The VM {name} {what} ({}).{complaint}", vm.status()), action))
}

async fn await_address(site: &Site<'_>, name: &str) -> Result<()> {
    poll(STAGE_LIMIT, INTERVAL, || async {
        Ok(match existing(site, name).await? {
            vm if vm.is_up() => Look::Done(()),
            vm if vm.runs() => Look::NotYet(format!(
                "The VM {name} runs, but reports no IP address. Its network needs a DHCP server, and its image \
                 must be able to install qemu-guest-agent through cloud-init."
            )),
            vm => Look::NotYet(standing(&vm)),
        })
    })
    .await
}
