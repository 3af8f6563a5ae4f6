//! Kubernetes's garbage collector, for the kinds that the controller follows.

use std::io::Result;
use std::sync::Arc;

use serde_json::{Value, json};

use super::kind::{Kind, has_finalizer, is_deleting, uid};
use super::space::Pass;
use crate::kit::{items, text};

const FOREGROUND: &str = "foregroundDeletion";
const ORPHAN: &str = "orphan";

fn owners(object: &Value) -> &[Value] {
    items(&object["metadata"]["ownerReferences"])
}

impl Pass<'_> {
    pub fn collect_garbage(&mut self) -> Result<()> {
        for (kind, object) in self.everything() {
            let mut is_wanted = owners(&object).is_empty() || is_deleting(&object);
            for owner in owners(&object) {
                is_wanted = is_wanted || self.keeps_its_dependents(owner)?;
            }
            if !is_wanted {
                self.delete(kind, &object)?;
            }
        }
        for (kind, object) in self.everything().into_iter().filter(|(_, object)| is_deleting(object)) {
            let is_it = |owner: &Value| owner["uid"] == uid(&object);
            let mut dependents = self.everything();
            dependents.retain(|(_, it)| owners(it).iter().any(is_it));
            if has_finalizer(&object, ORPHAN) {
                for (kind, dependent) in &dependents {
                    let rest: Vec<_> = owners(dependent).iter().filter(|owner| !is_it(owner)).collect();
                    self.ensure(*kind, dependent, json!({"metadata": {"ownerReferences": rest}}))?;
                }
                if dependents.is_empty() {
                    self.drop_finalizer(kind, &object, ORPHAN)?;
                }
            }
            let blocks = |owner: &Value| is_it(owner) && owner["blockOwnerDeletion"] == true;
            if !dependents.iter().any(|(_, it)| is_deleting(it) && owners(it).iter().any(blocks)) {
                self.drop_finalizer(kind, &object, FOREGROUND)?;
            }
        }
        Ok(())
    }

    fn everything(&self) -> Vec<(Kind, Arc<Value>)> {
        Kind::ALL.into_iter().flat_map(|kind| self.all(kind).into_iter().map(move |it| (kind, it))).collect()
    }

    /// An owner of a kind that is not followed is taken to exist.
    fn keeps_its_dependents(&mut self, reference: &Value) -> Result<bool> {
        let Some(kind) = Kind::ALL.into_iter().find(|kind| reference["kind"] == kind.name()) else {
            return Ok(true);
        };
        let (name, is_it) = (text(&reference["name"]), |owner: &Arc<Value>| reference["uid"] == uid(owner));
        let owner = match self.find(kind, name).filter(is_it) {
            Some(owner) => Some(owner),
            None => self.reread(kind, name)?.filter(is_it),
        };
        Ok(owner.is_some_and(|owner| !(is_deleting(&owner) && has_finalizer(&owner, FOREGROUND))))
    }
}
