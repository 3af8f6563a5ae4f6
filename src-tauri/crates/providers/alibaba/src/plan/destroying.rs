//! The plan that ends a cluster, and names what Alibaba Cloud keeps of it.

use keelyard_model::{Resource, Result, text};

use super::orders::Job;
use super::{Planner, protected};
use crate::belongings::Belonging;
use crate::estate::{cluster_resource, pool_resource};
use crate::foundations::Kind;
use crate::objects::NodePool;

impl Planner<'_> {
    /// Has its steps even for what is not listed, since that may still be on its way.
    pub(super) fn destroy(&mut self, delete_logs: bool) -> Result<()> {
        let estate = self.estate;
        if estate.clusters.iter().any(|cluster| cluster.deletion_protection) {
            return Err(protected());
        }
        if estate.record.is_adopted {
            self.note("Keelyard did not create this cluster. Destroying it deletes it at Alibaba Cloud, for everyone who uses it.");
        }
        let mut also = Vec::from_iter(estate.belongings.iter().flat_map(Belonging::log_options).copied());
        also.retain(|option| delete_logs && estate.may_delete_logs(option));
        also.sort_unstable();
        also.dedup();
        let (kept, deleted): (Vec<_>, Vec<_>) =
            estate.belongings.iter().partition(|found| found.is_kept_despite(&also));
        let title = match estate.cluster() {
            Some(cluster) if cluster.is_being_created() => "Cancel the creation, and delete the cluster",
            Some(_) => "Delete the cluster and its workers",
            None => "Make sure that the cluster is gone",
        };
        self.add("delete", title, Job::Delete { also: also.iter().map(ToString::to_string).collect() })?;
        self.plan.removes.extend(estate.clusters.iter().map(cluster_resource));
        self.plan.removes.extend(estate.pools.iter().map(pool_resource));
        self.plan.removes.extend(deleted.iter().map(|found| found.resource()));

        let is_network_held =
            estate.pools.iter().any(NodePool::is_prepaid) || kept.iter().any(|found| found.holds_network());
        self.plan.keeps.extend(estate.kept_despite(&also));
        let left_behind = estate.left_behind();
        if delete_logs && estate.cluster().is_none() && !left_behind.is_empty() {
            self.note(format!(
                "Keelyard stops listing these, and deletes none of them. Any that you have not deleted in Alibaba Cloud's console are still billed: {}.",
                names(&left_behind)
            ));
            // The network comes first, so that the note stays while something in it holds that.
            self.remove_foundations(is_network_held)?;
            return self.add("drop-note", "Stop listing what Alibaba Cloud kept", Job::DropKept);
        }
        self.plan.keeps.extend(left_behind);
        self.name_what_is_kept();
        self.remove_foundations(is_network_held)
    }

    fn name_what_is_kept(&mut self) {
        let names = names(&self.plan.keeps);
        if !names.is_empty() {
            self.note(format!(
                "Alibaba Cloud keeps these, and bills them until you delete them in its console: {names}."
            ));
            self.note(
                "Keelyard cannot see them once the cluster is gone, and lists it as forgotten. When you have deleted them, restore it and destroy it again with the box ticked (--delete-volumes), which ends the entry.",
            );
        }
        if self.estate.cluster().is_some() {
            self.note(
                "The disks of persistent volumes stay and are billed, unless you delete their claims first.",
            );
        }
    }

    fn remove_foundations(&mut self, is_network_held: bool) -> Result<()> {
        let estate = self.estate;
        for kind in Kind::ALL.into_iter().rev() {
            let found =
                estate.foundations.iter().filter(|found| found.kind == kind).map(|found| found.resource());
            let goes = match kind {
                Kind::KeyPair => !estate.record.is_adopted || estate.record.has_key_pair,
                Kind::Vpc | Kind::Vswitch => !estate.record.is_adopted && !is_network_held,
            };
            if goes {
                self.add(
                    format!("remove/{}", kind.in_api().1),
                    format!("Delete the {}", kind.noun()),
                    Job::Remove { kind },
                )?;
            }
            if goes { &mut self.plan.removes } else { &mut self.plan.keeps }.extend(found);
        }
        match estate.cluster().map(|cluster| text::one_line(&cluster.vpc_id)).filter(|id| !id.is_empty()) {
            Some(id) if estate.record.is_adopted => {
                self.plan.keeps.push(Resource { kind: "VPC".into(), name: id.clone(), id, billed: false, holds_data: false });
            }
            _ if is_network_held => self.note(
                "The VPC and vSwitch stay, since something that is kept uses them. Once that is gone, restore the cluster from the forgotten ones and destroy it again.",
            ),
            _ => {}
        }
        Ok(())
    }
}

/// Of those that are billed.
fn names(resources: &[Resource]) -> String {
    let billed = resources.iter().filter(|kept| kept.billed);
    Vec::from_iter(billed.map(|kept| format!("{} {}", kept.kind, kept.name))).join(", ")
}
