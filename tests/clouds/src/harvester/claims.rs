//! Disks: made from a VM's annotation, and protected while an instance uses them.

use std::io::Result;

use serde_json::{Value, json};

use super::kind::{Kind, annotation, is_deleting, name, quantity};
use super::seed::{CLASSES, LVM, images};
use super::space::Pass;
use super::vms::Guest;
use super::webhooks::{is_name, split_reference};
use crate::kit::{items, text};

pub(super) const TEMPLATES: &str = "harvesterhci.io/volumeClaimTemplates";
pub(super) const IMAGE_ID: &str = "harvesterhci.io/imageId";
const REMOVED: &str = "harvesterhci.io/removedPersistentVolumeClaims";
const PROTECTION: &str = "kubernetes.io/pvc-protection";

pub(super) fn templates(vm: &Value) -> std::result::Result<Vec<Value>, String> {
    let claims: Vec<Value> = match annotation(vm, TEMPLATES) {
        "" => Vec::new(),
        written => {
            serde_json::from_str(written).map_err(|error| format!("{TEMPLATES} is no JSON list: {error}"))?
        }
    };
    if claims.iter().all(|claim| is_name(name(claim)) && size(claim).is_some()) {
        Ok(claims)
    } else {
        Err(format!("a claim in {TEMPLATES} lacks a valid name or size"))
    }
}

fn size(claim: &Value) -> Option<u64> {
    quantity(&claim["spec"]["resources"]["requests"]["storage"])
}

/// `spec` is an instance's, or that of a VM's template.
fn claim_names(spec: &Value) -> impl Iterator<Item = &str> {
    items(&spec["volumes"]).iter().filter_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str())
}

impl Pass<'_> {
    /// A claim that exists is reused, whoever made it.
    pub fn create_claims(&mut self, vm: &Value, guest: &mut Guest) -> Result<()> {
        if guest.templates.0 != annotation(vm, TEMPLATES) {
            guest.templates = (annotation(vm, TEMPLATES).to_owned(), templates(vm).unwrap_or_default());
        }
        for claim in &guest.templates.1 {
            let is_settled =
                self.find(Kind::Claim, name(claim)).is_some() || guest.skipped.contains(name(claim));
            if !is_settled && !self.create_claim(vm, claim)? {
                guest.skipped.insert(name(claim).to_owned());
            }
        }
        Ok(())
    }

    fn create_claim(&mut self, vm: &Value, claim: &Value) -> Result<bool> {
        let (image_id, mut made) = (annotation(claim, IMAGE_ID), claim.clone());
        if !image_id.is_empty() {
            let Some((namespace, image)) = split_reference(image_id) else { return Ok(false) };
            let image = self.core.get(&format!("{}/{image}", images(namespace)))?.unwrap_or_default();
            let status = &image["status"];
            if status["storageClassName"].is_null() {
                return Ok(false);
            }
            // A DataVolume makes the claim, and is given none of the template's labels.
            if image["spec"]["backend"] == "cdi" {
                made["metadata"] = json!({"name": name(claim)});
            }
            if claim["spec"]["storageClassName"] != status["storageClassName"] {
                self.report(
                    Kind::Vm,
                    vm,
                    &format!("{} lacks its image's class, so it is blank", name(claim)),
                );
            }
            if size(claim) < status["virtualSize"].as_u64() {
                self.report(Kind::Vm, vm, &format!("{} is smaller than its image", name(claim)));
            }
        }
        if let Err(refusal) = self.create(Kind::Claim, made) {
            self.report(Kind::Vm, vm, &format!("{} was not made: {refusal}", name(claim)));
            return Ok(false);
        }
        Ok(true)
    }

    /// The `printableStatus` of a VM whose disks are not all there.
    pub fn wait_for_claims(&mut self, vm: &Value, guest: &mut Guest) -> Result<Option<&'static str>> {
        for name in claim_names(&vm["spec"]["template"]["spec"]) {
            let Some(claim) = self.find(Kind::Claim, name).filter(|claim| !is_deleting(claim)) else {
                return Ok(Some("ErrorPvcNotFound"));
            };
            if claim["status"]["phase"] == "Bound" {
                continue;
            }
            let class = text(&claim["spec"]["storageClassName"]);
            let wants_many = claim["spec"]["accessModes"] != json!(["ReadWriteOnce"]);
            let refuses = |class: Value| class["provisioner"] == LVM && wants_many;
            if guest.skipped.contains(name)
                || self.core.get(&format!("{CLASSES}/{class}"))?.is_none_or(refuses)
            {
                guest.skipped.insert(name.to_owned());
                return Ok(Some("WaitingForVolumeBinding"));
            }
            let capacity = &claim["spec"]["resources"]["requests"];
            self.ensure_status(Kind::Claim, &claim, json!({"phase": "Bound", "capacity": capacity}))?;
        }
        Ok(None)
    }

    /// Deletes exactly what the annotation names, the VM's or not.
    pub fn delete_removed_claims(&mut self, vm: &Value) -> Result<()> {
        for name in annotation(vm, REMOVED).split(',') {
            if let Some(claim) = self.find(Kind::Claim, name) {
                self.delete(Kind::Claim, &claim)?;
            }
        }
        Ok(())
    }

    pub fn release_claims(&mut self) -> Result<()> {
        let instances = self.all(Kind::Instance);
        for claim in self.all(Kind::Claim).iter().filter(|claim| is_deleting(claim)) {
            if !instances.iter().flat_map(|it| claim_names(&it["spec"])).any(|used| used == name(claim)) {
                self.drop_finalizer(Kind::Claim, claim, PROTECTION)?;
            }
        }
        Ok(())
    }
}
