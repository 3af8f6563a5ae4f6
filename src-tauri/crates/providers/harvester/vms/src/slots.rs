//! The machines that a spec asks for, and what keeps this very cluster from having them.

use std::collections::BTreeSet;

use keelyard_harvester_api::{Object, kinds};
use keelyard_k3s::{Holdings, Slot, counted_slots};
use keelyard_model::{ClusterSpec, Result};
use keelyard_provider_kit::settings::fault;

use crate::credential::{self, Credential};
use crate::estate::Detail;
use crate::recipe::Recipe;
use crate::settings::{self, Ipam};
use crate::site::{Site, cannot_change};
use crate::vm::Vm;
use crate::{balancer, machines};

/// Only an apply or a replacement is refused with what this finds.
pub async fn check_surroundings(site: &Site<'_>) -> Result<()> {
    let (api, subject) = (&site.api, site.subject);
    if Credential::read(site).await?.flaw().is_some() {
        credential::check(site).await?;
    }
    if let Some(address) = site.fixed.virtual_ip {
        let all = Vm::list(api, site.namespace()).await?;
        // Once the cluster has it, a clash is no reason to refuse every change.
        let is_new = !all.iter().any(|vm| vm.is_of(&subject.id));
        return match all.iter().find(|vm| is_new && vm.holds(address)) {
            Some(vm) => {
                Err(fault("virtualIp", format!("The VM {} has {address}.", vm.name()), "Give a free one."))
            }
            None => Ok(()),
        };
    }
    let found = api.get(kinds::LOAD_BALANCER, site.namespace(), &balancer::name(site)).await?;
    let Some(found) = found.filter(|found| balancer::address(found).is_some()) else {
        return balancer::check_room(site, &subject.spec).await;
    };
    match (balancer::ipam(&found), settings::ipam(&subject.spec)?) {
        (Ipam::Dhcp, Ipam::Pool(_)) => Err(cannot_change("ipam", "source of its API address", "dhcp")),
        (Ipam::Pool(_), Ipam::Dhcp) => Err(cannot_change("ipam", "source of its API address", "pool")),
        (Ipam::Pool(had), Ipam::Pool(Some(wanted))) => {
            let had = had.as_deref().unwrap_or(found.text("/status/allocatedAddress/ipPool"));
            if had == wanted { Ok(()) } else { Err(cannot_change("ipPool", "IP pool", had)) }
        }
        _ => Ok(()),
    }
}

pub fn wanted(spec: &ClusterSpec, held: &Holdings) -> Result<Vec<Slot>> {
    let Detail { fixed, taken, .. } = Detail::of(held)?;
    fixed.check_unmoved(spec)?;
    held.surroundings.clone().transpose()?;
    let slots = counted_slots(spec, held, BTreeSet::new(), |pool| Ok(Recipe::of(spec, pool)?.request()))?;
    match slots.iter().find(|slot| taken.contains(&slot.name)) {
        Some(slot) => Err(machines::name_taken(&fixed.namespace, &slot.name)),
        None => Ok(slots),
    }
}
