//! The kinds of resource that a project holds, and how the API names and lists them.

use super::options::Quotas;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Server,
    SshKey,
    Network,
    Firewall,
    PlacementGroup,
    LoadBalancer,
    PrimaryIp,
    FloatingIp,
    Volume,
    Image,
}

impl Kind {
    const ALL: [Self; 10] = [
        Self::Server,
        Self::SshKey,
        Self::Network,
        Self::Firewall,
        Self::PlacementGroup,
        Self::LoadBalancer,
        Self::PrimaryIp,
        Self::FloatingIp,
        Self::Volume,
        Self::Image,
    ];

    pub fn from_plural(plural: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| plural.strip_suffix('s') == Some(kind.name()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Server => "server",
            Self::SshKey => "ssh_key",
            Self::Network => "network",
            Self::Firewall => "firewall",
            Self::PlacementGroup => "placement_group",
            Self::LoadBalancer => "load_balancer",
            Self::PrimaryIp => "primary_ip",
            Self::FloatingIp => "floating_ip",
            Self::Volume => "volume",
            Self::Image => "image",
        }
    }

    /// The query parameters of its list, apart from those for paging and sorting.
    pub fn filters(self) -> &'static [&'static str] {
        match self {
            Self::Server | Self::Volume => &["name", "label_selector", "status"],
            Self::SshKey => &["name", "label_selector", "fingerprint"],
            Self::PlacementGroup => &["name", "label_selector", "type"],
            Self::PrimaryIp => &["name", "label_selector", "ip"],
            Self::Image => &[
                "name",
                "label_selector",
                "type",
                "status",
                "bound_to",
                "architecture",
                "include_deprecated",
            ],
            _ => &["name", "label_selector"],
        }
    }

    pub fn sort_keys(self) -> &'static [&'static str] {
        match self {
            Self::SshKey => &["id", "name"],
            Self::PrimaryIp | Self::FloatingIp => &["id", "created"],
            _ => &["id", "name", "created"],
        }
    }

    pub fn can_be_protected(self) -> bool {
        !matches!(self, Self::SshKey | Self::Firewall | Self::PlacementGroup)
    }

    pub fn quota(self, quotas: &Quotas) -> usize {
        match self {
            Self::Server => quotas.servers,
            Self::Network => quotas.networks,
            Self::Firewall => quotas.firewalls,
            Self::PlacementGroup => quotas.placement_groups,
            Self::LoadBalancer => quotas.load_balancers,
            Self::PrimaryIp => quotas.primary_ips,
            Self::FloatingIp => quotas.floating_ips,
            Self::Volume => quotas.volumes,
            Self::SshKey | Self::Image => usize::MAX,
        }
    }
}
