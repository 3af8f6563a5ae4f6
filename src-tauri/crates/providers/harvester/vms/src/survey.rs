//! A whole Harvester, sorted into guest clusters and the disks that Keelyard's have left.

use std::collections::BTreeMap;

use keelyard_harvester_api::{Api, Object, kinds, unless_forbidden};
use keelyard_model::{
    CloudResource, CloudView, ClusterId, Error, ErrorCode, FoundCluster, InstanceGroup, Result, Survey, text,
};
use keelyard_provider_kit::groups::by_pool;
use serde_json::Value;

use crate::estate::Part;
use crate::view::{self, NO_PRICES};
use crate::vm::Vm;
use crate::{balancer, labels};

/// The start of a found cluster's id, `TOOL/NAMESPACE/KEY`. Those are stored with attached clusters.
const OURS: &str = "keelyard";
const OTHERS: &str = "guest";
const NODE_DRIVER: &str = "docker-machine-driver-harvester";

#[derive(Default)]
struct Contents {
    vms: Vec<Vm>,
    claims: Vec<Value>,
    balancers: Vec<Value>,
}

impl Contents {
    /// An empty namespace is all of them.
    async fn read(api: &Api, namespace: &str) -> Result<Self> {
        let (vms, claims, balancers) = tokio::try_join!(
            Vm::list(api, namespace),
            api.list(kinds::PVC, namespace, ""),
            api.list(kinds::LOAD_BALANCER, namespace, ""),
        )?;
        Ok(Self { vms, claims, balancers })
    }

    /// Of every namespace that the account can find and read.
    async fn visible(api: &Api) -> Result<Self> {
        if let Some(whole) = unless_forbidden(Self::read(api, "").await)? {
            return Ok(whole);
        }
        let mut namespaces = api.namespaces().await?;
        let own = api.namespace().filter(|own| !namespaces.contains(own));
        namespaces.extend(own);
        let mut all: Option<Self> = None;
        for namespace in namespaces {
            if let Some(part) = unless_forbidden(Self::read(api, &namespace).await)? {
                let all = all.get_or_insert_default();
                all.vms.extend(part.vms);
                all.claims.extend(part.claims);
                all.balancers.extend(part.balancers);
            }
        }
        all.ok_or_else(|| {
            Error::new(
                ErrorCode::Forbidden,
                "This account may not look across namespaces, and names none whose VMs it may list.",
                "You can still create clusters with it. To see what a namespace holds, name that in the \
                 context of the account's kubeconfig.",
            )
        })
    }

    fn members(&self, found: &str) -> Vec<&Vm> {
        self.vms.iter().filter(|vm| cluster_of(vm.json()).as_deref() == Some(found)).collect()
    }

    fn view(&self, found: &str) -> CloudView {
        let vms = self.members(found);
        let is_marked = |object: &&Value| cluster_of(object).as_deref() == Some(found);
        let serves = |it: &&Value| {
            let guest = it.label(labels::GUEST_OF_BALANCER);
            guest.is_some()
                && vms.iter().any(|vm| vm.namespace() == it.namespace() && vm.label(labels::GUEST) == guest)
        };
        let own: Vec<_> = self.balancers.iter().filter(is_marked).collect();
        let used = self.claims.iter().filter(|claim| vms.iter().any(|vm| vm.uses(claim)));
        let resources = (vms.iter().map(|vm| view::machine(vm)))
            .chain(own.iter().map(|it| view::part(Part::Balancer, it)))
            .chain(self.balancers.iter().filter(serves).map(|it| view::part(Part::ServiceBalancer, it)))
            .chain(used.map(|claim| view::part(Part::Disk, claim)));
        let address =
            own.iter().find_map(|it| balancer::address(it)).or(vms.iter().find_map(|vm| vm.virtual_ip()));
        CloudView {
            resources: view::in_order(resources.collect()),
            price_note: NO_PRICES.into(),
            api_address: address.map(|address| address.to_string()),
            groups: groups(&vms),
            ..CloudView::default()
        }
    }

    fn found(&self, id: String, member: &Value) -> FoundCluster {
        let tool = match (member.label(labels::CLUSTER), member.label(labels::CREATOR)) {
            (Some(_), _) => "Keelyard",
            (None, Some(NODE_DRIVER)) => "Rancher",
            (None, creator) => creator.unwrap_or("Another tool"),
        };
        FoundCluster {
            name: member.label(labels::NAME).or(member.label(labels::GUEST)).unwrap_or(&id).into(),
            tool: tool.into(),
            made_as: member.label(labels::CLUSTER).and_then(|id| ClusterId::try_from(id.to_owned()).ok()),
            machines: self.members(&id).len() as u32,
            location: Some(member.namespace().into()),
            api_address: self.view(&id).api_address,
            id,
            ..FoundCluster::default()
        }
    }
}

fn cluster_of(object: &Value) -> Option<String> {
    let ours = object.label(labels::CLUSTER).map(|id| (OURS, id));
    let (tool, key) = ours.or(object.label(labels::GUEST).map(|name| (OTHERS, name)))?;
    Some(format!("{tool}/{}/{key}", object.namespace()))
}

pub async fn survey(api: &Api) -> Result<Survey> {
    let all = Contents::visible(api).await?;
    let objects = all.balancers.iter().chain(all.vms.iter().map(Object::json));
    let members: BTreeMap<_, _> = objects.filter_map(|object| Some((cluster_of(object)?, object))).collect();
    let mut clusters: Vec<_> = members.into_iter().map(|(id, member)| all.found(id, member)).collect();
    clusters.sort_by(|a, b| a.name.cmp(&b.name));
    let is_left = |it: &&Value| it.label(labels::CLUSTER).is_some() && !all.vms.iter().any(|vm| vm.uses(it));
    let placed = |claim: &Value| {
        let disk = view::part(Part::Disk, claim);
        CloudResource { detail: format!("{}, in {}", disk.detail, claim.namespace()), ..disk }
    };
    let unclaimed = view::in_order(all.claims.iter().filter(is_left).map(placed).collect());
    Ok(Survey { clusters, unclaimed, unclaimed_monthly: None, price_note: NO_PRICES.into() })
}

pub async fn view_found(api: &Api, found: &str) -> Result<CloudView> {
    let view = match found.split('/').nth(1).filter(|namespace| keelyard_harvester_api::is_label(namespace)) {
        Some(namespace) => Contents::read(api, namespace).await?.view(found),
        None => CloudView::default(),
    };
    if view.resources.is_empty() {
        let message = format!("Harvester holds nothing of \"{}\".", text::one_line(found));
        return Err(Error::new(ErrorCode::NotFound, message, "Look at the clusters that the account has."));
    }
    Ok(view)
}

/// Their sizes are in a spec that this computer does not have.
fn groups(vms: &[&Vm]) -> Vec<InstanceGroup> {
    by_pool(vms.iter().map(|vm| (vm.label(labels::NODE_POOL), vm.as_instance())))
}
