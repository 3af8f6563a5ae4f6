//! The plan that ends a cluster, and names what Alibaba Cloud keeps of it.

use std::collections::BTreeSet;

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
        // ACK takes the choice for a whole type, so one project of the user's own keeps the others too.
        let goes_too = |found: &Belonging| {
            let mut alike =
                estate.belongings.iter().filter(|other| other.resource_type == found.resource_type);
            delete_logs && alike.all(Belonging::is_log_that_may_go)
        };
        let (kept, deleted): (Vec<_>, Vec<_>) =
            estate.belongings.iter().partition(|found| found.outlives_cluster() && !goes_too(found));
        let also = BTreeSet::from_iter(
            deleted.iter().filter(|found| found.outlives_cluster()).map(|found| &found.resource_type),
        );
        let title = match estate.cluster() {
            Some(cluster) if cluster.is_being_created() => "Cancel the creation, and delete the cluster",
            Some(_) => "Delete the cluster and its workers",
            None => "Make sure that the cluster is gone",
        };
        self.add("delete", title, Job::Delete { also: also.into_iter().cloned().collect() })?;
        self.plan.removes.extend(estate.clusters.iter().map(cluster_resource));
        self.plan.removes.extend(estate.pools.iter().map(pool_resource));
        self.plan.removes.extend(deleted.iter().map(|found| found.resource()));

        let prepaid = Vec::from_iter(estate.pools.iter().filter(|pool| pool.is_prepaid()).map(subscription));
        let is_network_held = !prepaid.is_empty() || kept.iter().any(|found| found.holds_network());
        self.plan.keeps.extend(kept.iter().map(|found| found.resource()).chain(prepaid));
        self.name_what_is_kept();
        self.remove_foundations(is_network_held)
    }

    fn name_what_is_kept(&mut self) {
        let billed = self.plan.keeps.iter().filter(|kept| kept.billed);
        let names = Vec::from_iter(billed.map(|kept| format!("{} {}", kept.kind, kept.name))).join(", ");
        if !names.is_empty() {
            self.note(format!(
                "Alibaba Cloud keeps these, and bills them until you delete them in its console: {names}."
            ));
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

fn subscription(pool: &NodePool) -> Resource {
    Resource {
        kind: "subscription workers".into(),
        name: format!("in {}", pool.name()),
        ..pool_resource(pool)
    }
}
