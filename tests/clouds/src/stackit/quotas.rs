//! The project's limits, and how much of each is used.

use serde_json::{Value, json};

use super::catalogue::machine_type;
use super::error::{Result, ensure};
use super::project::{Kind, Project};
use super::shape::Checked;

impl Project {
    pub fn quotas(&self) -> Value {
        let limits = self.options.quotas;
        let count = |kind| self.all(kind).count() as u64;
        let of_servers = |field: &str| {
            let types = self.all(Kind::Server).flat_map(|it| machine_type(it.json["machineType"].text()));
            types.map(|it| it[field].number()).sum()
        };
        let rules = self.all(Kind::SecurityGroup).map(|group| group.json["rules"].items().len() as u64).sum();
        let quotas = [
            ("vcpu", limits.vcpu, of_servers("vcpus")),
            ("ram", limits.ram, of_servers("ram")),
            ("volumes", limits.volumes, count(Kind::Volume)),
            ("gigabytes", limits.gigabytes, self.all(Kind::Volume).map(|it| it.json["size"].number()).sum()),
            ("publicIps", limits.public_ips, count(Kind::PublicIp)),
            ("networks", limits.networks, count(Kind::Network)),
            ("nics", limits.nics, count(Kind::Nic)),
            ("securityGroups", limits.security_groups, count(Kind::SecurityGroup)),
            ("securityGroupRules", limits.security_group_rules, rules),
            ("snapshots", 100, 0),
            ("backups", 100, 0),
            ("backupGigabytes", 10_000, 0),
        ];
        quotas
            .into_iter()
            .map(|(name, limit, usage)| (name, json!({"limit": limit, "usage": usage})))
            .collect()
    }

    /// Refuses with `status`, which differs from call to call, unless all these amounts fit.
    pub fn ensure_room(&self, status: u16, amounts: &[(&str, u64)]) -> Result<()> {
        let quotas = self.quotas();
        amounts.iter().filter(|(_, more)| *more > 0).try_for_each(|(name, more)| {
            let (limit, usage) = (quotas[name]["limit"].number(), quotas[name]["usage"].number());
            let message =
                format!("Quota exceeded for {name}: requested {more}, but already used {usage} of {limit}");
            ensure(usage + more <= limit, status, &message)
        })
    }
}
