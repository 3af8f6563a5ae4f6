//! The rules for a private network's addresses.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::Ipv4Net;
use keelyard_model::{Error, Result};

/// Every tunnel address lies in it.
pub const TUNNELS: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(100, 64, 0, 0), 16);
const CARRIER_NAT: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(100, 64, 0, 0), 10);

/// The range of a new network.
pub fn parse_ip_range(text: &str) -> Result<Ipv4Net> {
    let refused = |why: &str| {
        Error::invalid(format!("The IP range {text:?} {why}."), "Give a private /16, such as 10.20.0.0/16.")
    };
    let range: Ipv4Net = text.trim().parse().map_err(|_| refused("is not an IPv4 range"))?;
    match range.addr().octets() {
        _ if range.prefix_len() != 16 || range != range.trunc() => Err(refused("is not a whole /16")),
        _ if !range.addr().is_private() => Err(refused("is not private")),
        [10, 42 | 43, ..] => Err(refused("is what k3s uses for pods and services")),
        _ => Ok(range),
    }
}

/// The address of a subnet's end of its tunnels.
pub fn tunnel_address(subnet: Ipv4Net) -> Ipv4Net {
    let [_, second, third, _] = subnet.addr().octets();
    Ipv4Addr::new(100, 64, second, third).into()
}

/// Whether another node could reach it over the internet.
pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => {
            let is_local =
                v4.is_private() || v4.is_loopback() || v4.is_link_local() || CARRIER_NAT.contains(&v4);
            !is_local && (1..224).contains(&v4.octets()[0])
        }
        // Global unicast, which leaves out the planetary network and Mycelium.
        IpAddr::V6(v6) => v6.segments()[0] >> 13 == 1,
    }
}
