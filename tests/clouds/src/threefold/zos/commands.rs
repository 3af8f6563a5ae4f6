//! A node's API.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Host, Hosted, Result, Surroundings};

impl Host {
    pub fn answer(
        &mut self,
        twin: u32,
        command: &str,
        payload: &[u8],
        around: &Surroundings,
    ) -> Result<Value> {
        self.reads += 1;
        Ok(match command {
            "zos.system.version" => json!({"zos": "3.17.0", "zinit": "v0.2.11"}),
            "zos.network.list_wg_ports" => json!(self.wireguard_ports()),
            "zos.network.public_config_get" => {
                let config = around.chain.node(self.id).and_then(|node| node.public_config);
                let config = config.ok_or("no public configuration")?;
                let (ipv6, gw6) = config.ipv6.unwrap_or_default();
                let domain = config.domain.unwrap_or_default();
                let (ipv4, gw4) = (config.ipv4, config.gw4);
                json!({"type": "macvlan", "ipv4": ipv4, "ipv6": ipv6, "gw4": gw4, "gw6": gw6, "domain": domain})
            }
            "zos.network.interfaces" => {
                let mut zos = vec![format!("192.168.1.{}", self.id), format!("fe80::{}", self.id)];
                zos.extend(self.ipv6.map(|address| address.to_string()));
                json!({"zos": zos, "ygg": [format!("300:{}::1", self.id)]})
            }
            "zos.network.list_private_ips" => {
                let arguments: Value = parse(payload)?;
                json!(self.private_ips(twin, arguments["network_name"].as_str().unwrap_or_default()))
            }
            "zos.storage.pools" => {
                json!([{"name": "pool0", "type": "ssd", "size": self.total.ssd, "used": self.used().ssd}])
            }
            "zos.deployment.deploy" => json!(self.deploy(twin, parse(payload)?, around)?),
            "zos.deployment.update" => json!(self.update(twin, parse(payload)?, around)?),
            "zos.deployment.get" => self.shuffled(self.asked_for(twin, payload)?),
            "zos.deployment.changes" => json!(self.asked_for(twin, payload)?.changes),
            "zos.deployment.list" => {
                let own = self.hosted.values().filter(|it| it.deployment.twin_id == twin && it.is_active());
                own.map(|hosted| self.shuffled(hosted)).collect()
            }
            "zos.deployment.delete" => {
                return Err(
                    "deletion over the api is disabled, please cancel your contract instead".to_owned()
                );
            }
            _ => return Err("function is not found".to_owned()),
        })
    }

    fn asked_for(&self, twin: u32, payload: &[u8]) -> Result<&Hosted> {
        let contract = parse::<Value>(payload)?["contract_id"].as_u64().unwrap_or_default();
        self.hosted.get(&(twin, contract)).ok_or_else(|| "deployment not found".to_owned())
    }

    /// A node takes the workloads out of a Go map, whose order differs from call to call.
    fn shuffled(&self, hosted: &Hosted) -> Value {
        let mut deployment = hosted.deployment.clone();
        let count = deployment.workloads.len().max(1);
        deployment.workloads.reverse();
        deployment.workloads.rotate_left(self.reads % count);
        json!(deployment)
    }
}

fn parse<T: DeserializeOwned>(payload: &[u8]) -> Result<T> {
    serde_json::from_slice(payload).map_err(|error| format!("json: cannot unmarshal: {error}"))
}
