//! TCP load balancers. Each has a NIC in its network, and a security group that it gives to its targets.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::error::{Result, ensure};
use super::project::{Item, Kind, Project, Step};
use super::shape::Checked;
use super::{PROJECT_ID, REGION, bodies};

/// A client may send these back as it read them.
const READ_ONLY: [&str; 6] =
    ["status", "errors", "privateAddress", "region", "targetSecurityGroup", "loadBalancerSecurityGroup"];

impl Item {
    pub fn network_of_balancer(&self) -> &str {
        self.json["networks"][0]["networkId"].text()
    }

    /// The address and port of each target.
    pub fn targets(&self) -> impl Iterator<Item = (&str, u16)> {
        self.json["targetPools"].items().iter().flat_map(|pool| {
            pool["targets"]
                .items()
                .iter()
                .map(|target| (target["ip"].text(), pool["targetPort"].number() as u16))
        })
    }
}

impl Project {
    pub fn balancer_quota(&self) -> Value {
        json!({
            "projectId": PROJECT_ID,
            "region": REGION,
            "maxLoadBalancers": self.options.quotas.load_balancers,
            "usedLoadBalancers": self.all(Kind::Balancer).count(),
        })
    }

    pub fn create_balancer(&mut self, body: &Value) -> Result<Value> {
        check(body)?;
        let name = body["name"].text();
        ensure(body["version"].text().is_empty(), 400, "version must be empty")?;
        ensure(self.find(Kind::Balancer, name).is_err(), 409, "the load balancer already exists")?;
        let has_room = (self.all(Kind::Balancer).count() as u64) < self.options.quotas.load_balancers;
        ensure(has_room, 403, "Quota exceeded for load balancers")?;
        let nic =
            self.design_nic(body["networks"][0]["networkId"].text(), &json!({"securityGroups": []}), 400)?;

        let fields = json!({"planId": "p10"}).with(body).with(&json!({"version": "1", "region": REGION}));
        let serial = self.add(Kind::Balancer, &fields).serial;
        let nic_id = self.add(Kind::Nic, &nic.clone().with(&json!({"status": "ACTIVE"}))).id.clone();
        let group_name = format!("loadbalancer/{name}/backend");
        let group = self.add_group(&json!({"name": group_name}), false, |_| {
            let (tcp, source) = (json!({"name": "tcp", "number": 6}), format!("{}/32", nic["ipv4"].text()));
            vec![json!({"direction": "ingress", "ethertype": "IPv4", "protocol": tcp, "ipRange": source})]
        });
        for part in self.items.iter_mut().filter(|item| item.serial > serial) {
            (part.is_system, part.goes_with) = (true, Some(serial));
        }
        self.patch(Kind::Balancer, name, &json!({"targetSecurityGroup": {"id": group, "name": group_name}}))?;
        self.open_targets();

        let failure = self.doom(Kind::Balancer).map(|message| ("TYPE_INTERNAL", message));
        let end = match failure.or_else(|| self.take_address(body, &nic_id)) {
            Some((kind, message)) => {
                json!({"status": "STATUS_ERROR", "errors": [{"type": kind, "description": message}]})
            }
            None => json!({"status": "STATUS_READY", "privateAddress": nic["ipv4"]}),
        };
        let delay = self.options.delays.create_load_balancer;
        self.begin(Kind::Balancer, name, "STATUS_PENDING", delay, Step::Show(end))
    }

    /// The API does not check the address, but reports a wrong one later. This gives that report.
    fn take_address(&mut self, body: &Value, nic: &str) -> Option<(&'static str, String)> {
        let address = body["externalAddress"].as_str()?;
        let free =
            self.having(Kind::PublicIp, "ip", address).find(|it| it.json["networkInterface"].is_null());
        let taken = free.map(|it| it.id.clone()).and_then(|id| self.point_public_ip(&id, Some(nic)).ok());
        let message = format!("Floating IP {address} could not be found, or is in use");
        taken.is_none().then_some(("TYPE_FIP_NOT_CONFIGURED", message))
    }

    pub fn replace_balancer(&mut self, name: &str, body: &Value) -> Result<Value> {
        let body = body.clone().with(&READ_ONLY.map(|field| (field, Value::Null)).into_iter().collect());
        check(&body)?;
        let old = &self.find(Kind::Balancer, name)?.json;
        ensure(body["version"] == old["version"], 409, "the version is not the current one")?;
        let fixed = ["name", "externalAddress", "networks"];
        ensure(
            body.only(&fixed) == old.only(&fixed),
            400,
            "name, externalAddress and networks cannot change",
        )?;
        self.update_balancer(name, old.only(&READ_ONLY).with(&old.only(&["planId"])).with(&body))
    }

    pub fn replace_target_pool(&mut self, name: &str, pool_name: &str, pool: &Value) -> Result<Value> {
        bodies::TARGET_POOL.check(pool)?;
        check_targets(pool)?;
        ensure(pool["name"] == pool_name, 400, "the pool's name differs from the path's")?;
        let mut fields = self.find(Kind::Balancer, name)?.json.clone();
        let index = fields["targetPools"].items().iter().position(|it| it["name"] == pool_name);
        ensure(index.is_some(), 404, "target pool not found")?;
        fields["targetPools"][index.unwrap_or_default()] = pool.clone();
        self.update_balancer(name, fields).map(|_| pool.clone())
    }

    fn update_balancer(&mut self, name: &str, mut fields: Value) -> Result<Value> {
        ensure(fields["status"] != "STATUS_TERMINATING", 409, "the load balancer is being deleted")?;
        let was_ready = fields["status"] == "STATUS_READY";
        fields["version"] = (fields["version"].text().parse().unwrap_or(0_u64) + 1).to_string().into();
        self.find_mut(Kind::Balancer, name)?.json = fields;
        self.open_targets();
        if was_ready {
            let ready = Step::Show(json!({"status": "STATUS_READY"}));
            self.begin(Kind::Balancer, name, "STATUS_PENDING", self.options.delays.other, ready)?;
        }
        self.show(Kind::Balancer, name)
    }

    /// Gives each balancer's security group to the NICs that are its targets, and to no others.
    pub fn open_targets(&mut self) {
        let assigning =
            self.all(Kind::Balancer).filter(|it| it.json["disableTargetSecurityGroupAssignment"] != true);
        let wanted = assigning.map(|it| {
            let targets: Vec<_> = it.targets().map(|(address, _)| Value::from(address)).collect();
            (it.json["targetSecurityGroup"]["id"].clone(), it.network_of_balancer().to_owned(), targets)
        });
        for (group, network, targets) in wanted.collect::<Vec<_>>() {
            let is_near = |it: &&mut Item| it.kind == Kind::Nic && it.json["networkId"] == network;
            for nic in self.items.iter_mut().filter(is_near) {
                nic.set_member(group.text(), targets.contains(&nic.json["ipv4"]));
            }
        }
    }
}

fn check(body: &Value) -> Result<()> {
    bodies::BALANCER.check(body)?;
    let (listeners, pools) = (body["listeners"].items(), body["targetPools"].items());
    let is_whole = !listeners.is_empty() && !body["networks"].items().is_empty();
    ensure(is_whole, 400, "a load balancer needs a network and a listener")?;
    let is_private = body["options"]["privateNetworkOnly"] == true;
    ensure(
        is_private == body["externalAddress"].is_null(),
        400,
        "give externalAddress or privateNetworkOnly",
    )?;
    ensure(
        differ_in(listeners, "port") && differ_in(pools, "name"),
        400,
        "ports and pool names must be unique",
    )?;
    let has_pool = |listener: &Value| pools.iter().any(|pool| pool["name"] == listener["targetPool"]);
    ensure(listeners.iter().all(has_pool), 400, "a listener names no target pool of this load balancer")?;
    pools.iter().try_for_each(check_targets)
}

fn check_targets(pool: &Value) -> Result<()> {
    ensure(differ_in(pool["targets"].items(), "ip"), 400, "target IPs must be unique within a pool")
}

fn differ_in(entries: &[Value], field: &str) -> bool {
    entries.iter().map(|entry| entry[field].to_string()).collect::<BTreeSet<_>>().len() == entries.len()
}

/// As the JSON form of protocol buffers may.
pub(super) fn drop_empty_lists(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_lists),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.as_array().is_some_and(Vec::is_empty));
            fields.values_mut().for_each(drop_empty_lists);
        }
        _ => {}
    }
}
