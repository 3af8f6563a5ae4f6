//! The plan for a cluster that does not exist, or whose creation failed.

use keelyard_model::{Error, Result, text};
use keelyard_provider_kit::settings::in_pool;

use super::Planner;
use super::orders::{ClusterOrder, Job, PoolOrder};
use crate::estate::cluster_resource;
use crate::foundations::Kind;
use crate::settings::{self, BASIC};
use crate::validate;

impl Planner<'_> {
    pub(super) fn create(&mut self) -> Result<()> {
        let (spec, estate, offer) = (self.spec, self.estate, self.offer()?);
        if estate.is_name_taken {
            let message = format!("{} already has a cluster named \"{}\".", offer.region, spec.name);
            return Err(Error::conflict(
                message,
                "Use another name, or connect that cluster from its account.",
            )
            .at("name"));
        }
        if let Some(fault) = validate::of_new_cluster(spec, offer).into_iter().next() {
            return Err(fault);
        }
        let order = |(index, pool)| PoolOrder::new(pool, offer).map_err(|fault| in_pool(index, fault));
        let pools = spec.pools.iter().enumerate().map(order).collect::<Result<Vec<_>>>()?;
        let version = offer.version(spec.version.as_deref())?.clone();
        let edition = settings::edition(spec)?.unwrap_or(BASIC).into();
        self.found(ClusterOrder { version, edition, pools: pools.clone() })?;
        for order in pools {
            self.add_pool(order, true)?;
        }
        self.connect()?;
        // An earlier cluster left these, so a roll back need not remove them.
        self.plan.keeps.extend(estate.left_behind());
        if let Some(failed) = estate.cluster() {
            self.plan.removes.push(cluster_resource(failed));
            self.note("The cluster whose creation failed is deleted first, with its logs.");
        } else if estate.record.is_ready {
            self.note("The cluster was deleted elsewhere. This creates a new and empty one.");
        }
        self.note("ACK adds a NAT gateway, a load balancer and elastic IPs, which are billed too.");
        self.note("The Kubernetes API gets a public address. Creation takes about 15 minutes.");
        Ok(())
    }

    /// A creation that is taken up again has all of its steps, so that rolling it back leaves nothing.
    fn found(&mut self, order: ClusterOrder) -> Result<()> {
        self.add("check", "Check the account's service roles", Job::CheckAccount)?;
        for kind in Kind::ALL {
            let is_in_place = self.estate.foundation(kind).is_some_and(|found| {
                kind != Kind::Vswitch || Some(&found.zone) == self.spec.location.as_ref()
            });
            if !(is_in_place && self.estate.record.is_ready) {
                self.make(kind)?;
            }
        }
        let title = format!("Create the cluster, with Kubernetes {}", text::one_line(&order.version));
        self.add("cluster", title, Job::Create(order))
    }

    pub(super) fn add_pool(&mut self, order: PoolOrder, goes_with_cluster: bool) -> Result<()> {
        let workers = text::count(order.state.count.unwrap_or_default() as usize, "worker");
        let title =
            format!("Start {workers} in {} ({})", order.name, text::one_line(&order.types.join(" or ")));
        self.add(format!("add-pool/{}", order.name), title, Job::AddPool { order, goes_with_cluster })
    }

    pub(super) fn connect(&mut self) -> Result<()> {
        self.add("connect", "Fetch the kubeconfig", Job::Connect)
    }
}
