//! The claims behind a cluster's disks and volumes.

use keelyard_harvester_api::{Api, Object, kinds, unless_forbidden};
use keelyard_model::Result;
use serde_json::{Value, json};

use crate::labels;
use crate::site::Site;
use crate::vm::Vm;

const LVM: &str = "lvm.driver.harvesterhci.io";
const DEFAULT_CLASS: &str = "storageclass.kubernetes.io/is-default-class";

/// One for each class, where `None` is the default one. A VM can migrate only with ReadWriteMany, which
/// LVM does not offer.
pub async fn access_modes(api: &Api, classes: [Option<&str>; 2]) -> Result<[&'static str; 2]> {
    let all = unless_forbidden(api.list(kinds::STORAGE_CLASS, "", "").await)?.unwrap_or_default();
    Ok(classes.map(|class| {
        let is_meant = |it: &&Value| {
            class.map_or(it.annotation(DEFAULT_CLASS) == Some("true"), |name| it.name() == name)
        };
        let is_local = all.iter().find(is_meant).is_some_and(|found| found["provisioner"] == LVM);
        if is_local { "ReadWriteOnce" } else { "ReadWriteMany" }
    }))
}

/// Labels those of the VM's own disks that lack labels, so that they can be told without the VM.
pub async fn mark(site: &Site<'_>, vm: &Vm, claims: &[Value]) -> Result<()> {
    let is_due =
        |claim: &&Value| claim.label(labels::CLUSTER).is_none() && !claim.is_going() && vm.owns(claim);
    for claim in claims.iter().filter(is_due) {
        let marks = site.labels(&[(labels::MACHINE, vm.name())]);
        let patch = json!({"metadata": {"uid": claim.uid(), "labels": marks}});
        site.api.patch(kinds::PVC, site.namespace(), claim.name(), &patch).await?;
    }
    Ok(())
}

/// The name of the NetworkFilesystem through which the CSI driver shares this claim, if it may have one.
pub fn share(claim: &Value) -> Option<&str> {
    let is_shared = claim.text("/spec/volumeMode") == "Filesystem"
        && claim.items("/spec/accessModes").contains(&json!("ReadWriteMany"));
    claim.word("/spec/volumeName").filter(|_| is_shared)
}
