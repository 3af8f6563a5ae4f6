//! Where a load balancer sends its traffic.

use std::net::Ipv4Addr;

use serde_json::{Value, json};

use super::balancers::Balancer;
use super::error::{Result, ensure};
use super::input::Input;
use super::kind::Kind;
use super::labels::Selector;
use super::project::{Project, edit};
use super::servers::Status;

pub(super) struct Target {
    pub aim: Aim,
    pub private: bool,
}

#[derive(PartialEq)]
pub(super) enum Aim {
    Server(u64),
    Selected(Selector),
    Address(Ipv4Addr),
}

impl Project {
    fn read_aim(&self, input: &Input, other_fields: &[&str]) -> Result<Aim> {
        let kind = input.get("type").one_of(&["server", "label_selector", "ip"])?;
        input.allow(&[&["type", kind], other_fields].concat())?;
        let detail = input.get(kind);
        Ok(match kind {
            "server" => {
                detail.allow(&["id"])?;
                Aim::Server(self.read_id(Kind::Server, &detail.get("id"))?)
            }
            "ip" => {
                detail.allow(&["ip"])?;
                Aim::Address(detail.get("ip").parsed()?)
            }
            _ => Aim::Selected(Selector::read(&detail)?),
        })
    }

    pub fn read_new_target(
        &self,
        balancer: &Balancer,
        network: Option<u64>,
        input: &Input,
    ) -> Result<Target> {
        let aim = self.read_aim(input, &["use_private_ip"])?;
        let private = input.get("use_private_ip").flag_or(false)?;
        let is_new = balancer.targets.iter().all(|other| other.aim != aim);
        ensure(is_new, "target_already_defined", "the target is already defined")?;
        input.check(
            balancer.targets.len() < self.balancer_limit(balancer, "max_targets"),
            "is one too many",
        )?;
        ensure(
            !private || network.is_some(),
            "load_balancer_not_attached_to_network",
            "it is in no network",
        )?;
        ensure(private || balancer.public, "load_balancer_public_interface_disabled", "it is not public")?;
        let target = Target { aim, private };
        if matches!(target.aim, Aim::Server(_)) {
            let code = if private {
                "resolve_cloud_private_targets_error"
            } else {
                "resolve_cloud_public_targets_error"
            };
            ensure(
                !self.resolve_target(network, &target).is_empty(),
                code,
                "the server has no such address",
            )?;
        }
        Ok(target)
    }

    pub fn add_target(&mut self, id: u64, body: &Input) -> Result<u64> {
        let target = self.read_new_target(&self.balancers[&id], self.balancer_network(id), body)?;
        Ok(self.change("add_target", &[id], move |project| {
            if !matches!(target.aim, Aim::Server(server) if !project.servers.contains_key(&server)) {
                edit(&mut project.balancers, id, |balancer| balancer.targets.push(target));
            }
        }))
    }

    pub fn remove_target(&mut self, id: u64, body: &Input) -> Result<u64> {
        let aim = self.read_aim(body, &[])?;
        let exists = self.balancers[&id].targets.iter().any(|target| target.aim == aim);
        ensure(exists, "not_found", "target not found")?;
        Ok(self.change("remove_target", &[id], move |project| {
            edit(&mut project.balancers, id, |balancer| balancer.targets.retain(|kept| kept.aim != aim));
        }))
    }

    /// The addresses that a target stands for, each with its server. A server without the right kind is left out.
    pub fn resolve_target(&self, network: Option<u64>, target: &Target) -> Vec<(Option<u64>, Ipv4Addr)> {
        let servers = match &target.aim {
            Aim::Address(address) => return vec![(None, *address)],
            Aim::Server(server) => vec![*server],
            Aim::Selected(selector) => self.selected_servers(selector),
        };
        let address = |server| match target.private {
            true => self.networks[&network?].members.get(&server).copied(),
            false => self.public_ipv4(server),
        };
        servers.into_iter().filter_map(|server| Some((Some(server), address(server)?))).collect()
    }

    pub fn balancers_of(&self, server: u64) -> Vec<u64> {
        let hits = |target: &Target| match &target.aim {
            Aim::Server(id) => *id == server,
            Aim::Selected(selector) => selector.matches(&self.heads[&server].labels),
            Aim::Address(_) => false,
        };
        self.balancers.iter().filter(|(_, it)| it.targets.iter().any(hits)).map(|(id, _)| *id).collect()
    }

    /// Health follows the server's power: nothing is probed.
    pub fn render_target(&self, id: u64, target: &Target) -> Value {
        let health = |status: &str| -> Value {
            let services = self.balancers[&id].services.iter();
            services
                .map(|(service, _)| json!({"listen_port": service.listen_port, "status": status}))
                .collect()
        };
        let server = |server: u64, address: String| {
            let running = self.servers[&server].status == Status::Running;
            json!({
                "type": "server",
                "server": {"id": server, "ip": address},
                "health_status": health(if running { "healthy" } else { "unhealthy" }),
                "use_private_ip": target.private,
            })
        };
        let resolved = self.resolve_target(self.balancer_network(id), target).into_iter();
        let mut servers = resolved.filter_map(|(id, address)| Some(server(id?, address.to_string())));
        match &target.aim {
            Aim::Server(id) => servers.next().unwrap_or_else(|| server(*id, String::new())),
            Aim::Address(ip) => json!({"type": "ip", "ip": {"ip": ip}, "health_status": health("unknown")}),
            Aim::Selected(selector) => json!({
                "type": "label_selector",
                "label_selector": {"selector": selector.text},
                "targets": servers.collect::<Value>(),
                "use_private_ip": target.private,
            }),
        }
    }
}
