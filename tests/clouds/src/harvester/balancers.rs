//! A LoadBalancer: its address, which comes before it is ready, and its backends.

use std::io::Result;
use std::net::Ipv4Addr;
use std::time::Duration;

use serde_json::{Value, json};

use super::instances::first_address;
use super::kind::{Kind, condition, finalizers_with, has_finalizer, is_deleting, uid};
use super::space::Pass;
use crate::kit::items;

const FINALIZER: &str = "wrangler.cattle.io/harvester-lb-controller";
const RETRY: Duration = Duration::from_secs(5);

/// What the controller remembers of a LoadBalancer.
pub(super) struct Balancer {
    pub id: u64,
    /// The address, and what the status says of its source.
    pub lease: Option<(Ipv4Addr, Value)>,
    pub backends: Vec<Ipv4Addr>,
    ipam: Value,
    asks_at: Duration,
    refusal: String,
}

impl Pass<'_> {
    pub fn run_balancers(&mut self) -> Result<()> {
        let objects = self.all(Kind::Balancer);
        self.space.balancers.retain(|known, _| objects.iter().any(|it| uid(it) == known));
        for object in &objects {
            let mut balancer = self.space.balancers.remove(uid(object)).unwrap_or_else(|| {
                self.check_balancer(object);
                Balancer {
                    id: self.new_id(),
                    lease: None,
                    backends: Vec::new(),
                    ipam: object["spec"]["ipam"].clone(),
                    asks_at: self.now + self.delays_for(object).address,
                    refusal: "service is waiting for external IP".into(),
                }
            });
            let outcome = self.run_balancer(object, &mut balancer);
            self.space.balancers.insert(uid(object).to_owned(), balancer);
            outcome?;
        }
        Ok(())
    }

    fn run_balancer(&mut self, object: &Value, balancer: &mut Balancer) -> Result<()> {
        if is_deleting(object) {
            if let Some((_, source)) = balancer.lease.take() {
                self.return_to_pool(&source)?;
            }
            return self.drop_finalizer(Kind::Balancer, object, FINALIZER);
        }
        if !has_finalizer(object, FINALIZER) {
            let finalizers = finalizers_with(object, &[FINALIZER]);
            return self.ensure(Kind::Balancer, object, json!({"metadata": {"finalizers": finalizers}}));
        }
        if object["spec"]["ipam"] != balancer.ipam {
            self.report(Kind::Balancer, object, "its ipam cannot change");
        }
        if balancer.lease.is_none() && self.now >= balancer.asks_at {
            balancer.asks_at = self.now + RETRY;
            if balancer.ipam == "dhcp" {
                balancer.lease = Some((self.lease_address(object), json!({"ip": "0.0.0.0"})));
            } else {
                match self.draw_from_pool(object)? {
                    Ok(lease) => balancer.lease = Some(lease),
                    Err(refusal) => balancer.refusal = refusal,
                }
            }
        }
        balancer.backends = self.backends(object);
        self.ensure(Kind::Balancer, object, json!({"status": status(object, balancer)}))
    }

    fn backends(&self, object: &Value) -> Vec<Ipv4Addr> {
        let selector = object["spec"]["backendServerSelector"].as_object();
        let Some(selector) = selector.filter(|selector| !selector.is_empty()) else { return Vec::new() };
        let is_chosen = |instance: &Value| {
            selector.iter().all(|(key, values)| items(values).contains(&instance["metadata"]["labels"][key]))
        };
        let instances = self.all(Kind::Instance);
        instances
            .iter()
            .filter(|it| !is_deleting(it) && is_chosen(it))
            .filter_map(|it| first_address(it))
            .collect()
    }
}

fn status(object: &Value, balancer: &Balancer) -> Value {
    let not_ready = |message: &str| json!([{"type": "Ready", "status": "False", "message": message}]);
    let ready = json!([condition("Ready", true)]);
    let Some((address, source)) = &balancer.lease else {
        return json!({"conditions": not_ready(&balancer.refusal)});
    };
    // The guest's own kube-vip holds the address of such a one.
    if object["spec"]["workloadType"] == "cluster" {
        return json!({"allocatedAddress": source, "conditions": ready});
    }
    let backends: Vec<_> = balancer.backends.iter().map(Ipv4Addr::to_string).collect();
    json!({
        "address": address.to_string(),
        "allocatedAddress": source,
        "conditions": if backends.is_empty() { not_ready("no running backend servers") } else { ready },
        "backendServers": (!backends.is_empty()).then_some(backends),
    })
}
