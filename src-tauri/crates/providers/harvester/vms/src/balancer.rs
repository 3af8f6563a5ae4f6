//! Harvester's load balancer in front of the control plane.

use std::net::Ipv4Addr;
use std::time::Duration;

use keelyard_harvester_api::{Object, kinds};
use keelyard_model::{ClusterSpec, Error, ErrorCode, Result, Role};
use keelyard_provider_kit::wait::{Look, poll};
use serde_json::{Value, json};

use crate::settings::{self, Ipam};
use crate::site::Site;
use crate::{INTERVAL, catalogue, labels, teardown, vm};

pub const KIND: &str = "load balancer";
const PORT: u16 = 6443;
const ADDRESS_LIMIT: Duration = Duration::from_secs(180);

/// It becomes a Service's name, which starts with a letter.
pub fn name(site: &Site<'_>) -> String {
    format!("api-{}", site.guest_name())
}

pub fn address(balancer: &Value) -> Option<Ipv4Addr> {
    balancer.text("/status/address").parse().ok().filter(vm::is_usable)
}

pub fn ipam(balancer: &Value) -> Ipam {
    match balancer.text("/spec/ipam") {
        "dhcp" => Ipam::Dhcp,
        _ => Ipam::Pool(balancer.word("/spec/ipPool").map(Into::into)),
    }
}

/// The part of its spec that can be put back.
fn wiring(site: &Site<'_>) -> [(&'static str, Value); 3] {
    let servers =
        json!({labels::CLUSTER: [site.subject.id], labels::ROLE: [labels::role(Role::ControlPlane)]});
    let health = json!({"port": PORT, "successThreshold": 1, "failureThreshold": 3, "periodSeconds": 5, "timeoutSeconds": 3});
    [
        ("listeners", json!([{"name": "api", "port": PORT, "backendPort": PORT, "protocol": "TCP"}])),
        ("backendServerSelector", servers),
        ("healthCheck", health),
    ]
}

/// As the end of a sentence.
pub fn flaw(site: &Site<'_>, balancer: &Value) -> Option<&'static str> {
    if wiring(site).iter().any(|(key, wanted)| balancer["spec"][key] != *wanted) {
        return Some("has other listeners, backends or health checks than it should");
    }
    address(balancer).is_none().then_some("has no address")
}

pub async fn check_room(site: &Site<'_>, spec: &ClusterSpec) -> Result<()> {
    match settings::ipam(spec)? {
        Ipam::Pool(name) => catalogue::check_free_address(&site.api, site.namespace(), name.as_deref()).await,
        Ipam::Dhcp => Ok(()),
    }
}

pub async fn acquire(site: &Site<'_>) -> Result<()> {
    let (api, namespace, name) = (&site.api, site.namespace(), name(site));
    let source = settings::ipam(&site.subject.spec)?;
    match api.get(kinds::LOAD_BALANCER, namespace, &name).await? {
        Some(found) if !found.is_of(&site.subject.id) => {
            let message = format!("The load balancer {namespace}/{name} exists, and is not this cluster's.");
            return Err(Error::conflict(message, "Delete it in Harvester if it is not needed, then retry."));
        }
        // The source of its address cannot be edited, and one that has no address is of no use yet.
        Some(found) if found.is_going() || (address(&found).is_none() && ipam(&found) != source) => {
            teardown::delete(site, kinds::LOAD_BALANCER, &found).await?;
            create(site, &source).await?;
        }
        Some(found) => {
            let mut mended = found.clone();
            for (key, wanted) in wiring(site) {
                mended["spec"][key] = wanted;
            }
            if mended != found {
                api.update(kinds::LOAD_BALANCER, namespace, &name, &mended).await?;
            }
        }
        None => create(site, &source).await?,
    }
    // It is not Ready before a server answers, and servers need its address first.
    poll(ADDRESS_LIMIT, INTERVAL, || async {
        match api.get(kinds::LOAD_BALANCER, namespace, &name).await? {
            Some(now) if address(&now).is_some() => Ok(Look::Done(())),
            Some(now) => {
                Ok(Look::NotYet(format!("The load balancer {name} has no address.{}", now.complaint())))
            }
            None => {
                Err(Error::new(ErrorCode::NotFound, format!("The load balancer {name} is gone."), "Retry."))
            }
        }
    })
    .await
}

async fn create(site: &Site<'_>, source: &Ipam) -> Result<()> {
    check_room(site, &site.subject.spec).await?;
    let mut spec: Value = wiring(site).into_iter().collect();
    spec["workloadType"] = json!("vm");
    spec["ipam"] = json!(if *source == Ipam::Dhcp { "dhcp" } else { "pool" });
    if let Ipam::Pool(Some(pool)) = source {
        spec["ipPool"] = json!(pool);
    }
    let body = json!({"metadata": {"name": name(site), "labels": site.labels(&[])}, "spec": spec});
    site.api.create(kinds::LOAD_BALANCER, site.namespace(), &body).await.map(drop)
}
