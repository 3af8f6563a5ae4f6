//! Deletes VMs with what was made for them, and all else that a cluster has.

use std::time::Duration;

use keelyard_harvester_api::{Kind, Object, Propagation, kinds};
use keelyard_model::{Error, ErrorCode, Resource, Result};
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::{Value, json};

use crate::estate::Part;
use crate::site::Site;
use crate::vm::Vm;
use crate::{INTERVAL, credential, disks, labels};

const REMOVED_CLAIMS: &str = "harvesterhci.io/removedPersistentVolumeClaims";
const SHARE: Kind = Kind::namespaced("harvesterhci.io", "v1beta1", "NetworkFilesystem", "networkfilesystems");
const SHARES: &str = "harvester-system";
const LIMIT: Duration = Duration::from_secs(10 * 60);

pub async fn release(site: &Site<'_>, name: &str) -> Result<()> {
    let (api, namespace) = (&site.api, site.namespace());
    let mut others = Vm::list(api, namespace).await?;
    if let Some(index) = others.iter().position(|vm| vm.name() == name)
        && others[index].slot(site.subject).await?.is_some()
    {
        let vm = others.remove(index);
        delete_vm(site, &vm, &others).await?;
    }
    // A disk that outlived an earlier VM of this name may have been kept on purpose, and stays.
    let selector = format!("{},{}={name}", labels::selector(&site.subject.id), labels::MACHINE);
    let mut outcome = Ok(());
    for kind in [kinds::PVC, kinds::SECRET] {
        for part in api.list(kind, namespace, &selector).await? {
            if (kind == kinds::SECRET || part.is_going()) && !others.iter().any(|vm| vm.uses(&part)) {
                outcome = outcome.and(delete(site, kind, &part).await);
            }
        }
    }
    outcome
}

/// Harvester deletes the claims that the annotation names, so it is always written anew: with the disks
/// that were made for this VM, and never a volume that the CSI driver or a person has attached.
async fn delete_vm(site: &Site<'_>, vm: &Vm, others: &[Vm]) -> Result<()> {
    let (api, namespace) = (&site.api, site.namespace());
    let (mut own, mut coming) = (api.list(kinds::PVC, namespace, "").await?, vm.ordered_claims());
    coming.retain(|ordered| own.iter().all(|claim| claim.name() != ordered.name()));
    own.retain(|claim| vm.owns(claim) && !others.iter().any(|other| other.uses(claim)));
    disks::mark(site, vm, &own).await?;
    if vm.is_going() {
        // Somebody else is deleting it, or an earlier attempt was. What they did not name stays.
        let removed = vm.annotation(REMOVED_CLAIMS).unwrap_or_default();
        own.retain(|claim| removed.split(',').any(|name| name == claim.name()));
    } else {
        let names: Vec<_> = own.iter().chain(&coming).map(Object::name).collect();
        let patch = json!({"metadata": {"uid": vm.uid(), "annotations": {REMOVED_CLAIMS: names.join(",")}}});
        match api.patch(kinds::VM, namespace, vm.name(), &patch).await {
            Err(error) if error.code != ErrorCode::NotFound => return Err(error),
            _ => {}
        }
    }
    delete(site, kinds::VM, vm.json()).await?;
    let mut outcome = Ok(());
    for claim in &own {
        outcome = outcome.and(delete(site, kinds::PVC, claim).await);
    }
    outcome
}

/// Only this very object, and not a successor of its name. It ends once that is gone.
pub async fn delete(site: &Site<'_>, kind: Kind, object: &Value) -> Result<()> {
    let (api, namespace, name) = (&site.api, object.namespace(), object.name());
    if !object.is_going() {
        let propagation = if kind == kinds::VM { Propagation::Foreground } else { Propagation::Background };
        api.delete(kind, namespace, name, object.uid(), propagation).await?;
    }
    poll(LIMIT, INTERVAL, || async {
        Ok(match api.get(kind, namespace, name).await? {
            Some(now) if now.uid() == object.uid() => {
                Look::NotYet(format!("Harvester is still deleting the {} {namespace}/{name}.", kind.name))
            }
            _ => Look::Done(()),
        })
    })
    .await
}

/// `resource` is from a list of the cluster's holdings that was made a moment ago.
pub async fn delete_other(site: &Site<'_>, resource: &Resource) -> Result<()> {
    if resource.kind == credential::KIND {
        return credential::revoke(site).await;
    }
    let part = Part::named(&resource.kind)
        .ok_or_else(|| Error::internal(format!("Harvester has no {}", resource.kind)))?;
    let all = Vm::list(&site.api, site.namespace()).await?;
    if part == Part::Stray {
        let (strays, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|vm| vm.uid() == resource.id);
        return match strays.first() {
            Some(stray) => delete_vm(site, stray, &others).await,
            None => Ok(()),
        };
    }
    let found = site.api.get(part.kind(), site.namespace(), &resource.name).await?;
    let Some(object) = found.as_ref().filter(|object| object.uid() == resource.id) else { return Ok(()) };
    if let Some(vm) = all.iter().find(|vm| part.kind() == kinds::PVC && vm.uses(object)) {
        return Err(Error::conflict(
            format!("The {} {} is in use by the VM {}.", resource.kind, object.name(), vm.name()),
            "Detach it in Harvester, then retry.",
        ));
    }
    // Only the claim leads to it, so it goes first.
    if let Some(name) = disks::share(object).filter(|_| part == Part::Volume)
        && let Some(share) = site.api.get(SHARE, SHARES, name).await?
    {
        delete(site, SHARE, &share).await?;
    }
    delete(site, part.kind(), object).await
}
