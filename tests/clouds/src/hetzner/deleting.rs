//! Deleting resources, and what that does to the others.

use serde_json::{Value, json};

use super::balancer_targets::Aim;
use super::error::{Result, ensure};
use super::firewalls::Subject;
use super::kind::Kind;
use super::project::Project;

impl Project {
    pub fn delete(&mut self, kind: Kind, id: u64) -> Result<(u16, Value)> {
        self.check_unprotected(id)?;
        self.check_unlocked(id)?;
        match kind {
            Kind::Server => {
                let action = self.delete_server(id);
                return Ok((200, json!({"action": self.render_action(action)})));
            }
            Kind::LoadBalancer => {
                let action = self.change("delete_load_balancer", &[id], move |project| project.remove(id));
                return Ok((201, json!({"action": self.render_action(action)})));
            }
            Kind::Firewall => {
                ensure(
                    self.firewalls[&id].subjects.is_empty(),
                    "resource_in_use",
                    "the firewall is still in use",
                )?;
            }
            Kind::PrimaryIp => {
                ensure(
                    self.primary_ips[&id].server.is_none(),
                    "must_be_unassigned",
                    "the IP is still assigned",
                )?;
            }
            Kind::Volume => {
                ensure(self.volumes[&id].server.is_none(), "service_error", "the volume is still attached")?;
            }
            _ => {}
        }
        self.remove(id);
        Ok((204, Value::Null))
    }

    pub fn remove(&mut self, id: u64) {
        let Some(head) = self.heads.remove(&id) else { return };
        for network in self.networks.values_mut() {
            network.members.remove(&id);
        }
        match head.kind {
            Kind::Server => self.remove_server(id),
            Kind::PlacementGroup => self.remove_placement_group(id),
            Kind::SshKey => _ = self.ssh_keys.remove(&id),
            Kind::Network => _ = self.networks.remove(&id),
            Kind::Firewall => _ = self.firewalls.remove(&id),
            Kind::LoadBalancer => _ = self.balancers.remove(&id),
            Kind::PrimaryIp => _ = self.primary_ips.remove(&id),
            Kind::FloatingIp => _ = self.floating_ips.remove(&id),
            Kind::Volume => _ = self.volumes.remove(&id),
            Kind::Image => _ = self.snapshots.remove(&id),
        }
    }

    fn remove_server(&mut self, id: u64) {
        self.servers.remove(&id);
        let fleeting = self.primary_ips.iter().filter(|(_, ip)| ip.server == Some(id) && ip.auto_delete);
        for ip in fleeting.map(|(ip, _)| *ip).collect::<Vec<_>>() {
            self.remove(ip);
        }
        let primary = self.primary_ips.values_mut().map(|ip| &mut ip.server);
        let floating = self.floating_ips.values_mut().map(|ip| &mut ip.server);
        let volumes = self.volumes.values_mut().map(|volume| &mut volume.server);
        for holder in primary.chain(floating).chain(volumes) {
            holder.take_if(|server| *server == id);
        }
        for firewall in self.firewalls.values_mut() {
            firewall.subjects.retain(|subject| *subject != Subject::Server(id));
        }
        for balancer in self.balancers.values_mut() {
            balancer.targets.retain(|target| target.aim != Aim::Server(id));
        }
    }
}
