//! From a simulator's plans to the testbed's terms.

use keelyard_testbed::{self as testbed, AllowRule, CloudMachineOptions, MachineOptions};

use crate::{Architecture, InboundRule, Protocol, ServerPlan};

pub(super) fn options(server: &ServerPlan, disables_root: bool) -> CloudMachineOptions {
    let machine = MachineOptions {
        memory_mib: server.memory_mib.try_into().unwrap_or(u32::MAX),
        architecture: match server.architecture {
            Architecture::X86 => testbed::Architecture::X86_64,
            Architecture::Arm => testbed::Architecture::Aarch64,
        },
        ..MachineOptions::named(&server.name)
    };
    CloudMachineOptions {
        machine,
        user_data: server.user_data.clone(),
        authorized_keys: server.authorized_keys.clone(),
        disables_root,
        firewall: firewall(server),
        grid_env: server.grid.as_ref().map(|boot| boot.env.clone()),
    }
}

pub(super) fn firewall(server: &ServerPlan) -> Option<Vec<AllowRule>> {
    Some(server.inbound.as_ref()?.iter().flat_map(rule_per_source).collect())
}

fn rule_per_source(rule: &InboundRule) -> impl Iterator<Item = AllowRule> {
    let protocol = match rule.protocol {
        Protocol::Tcp => "tcp",
        Protocol::Udp => "udp",
        Protocol::Icmp => "icmp",
        Protocol::Esp => "esp",
        Protocol::Gre => "gre",
    };
    rule.sources.iter().map(move |range| AllowRule {
        protocol,
        ports: rule.ports.clone(),
        source: (range.network(), range.prefix_len()),
    })
}
