//! Networks and public IPs.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde_json::{Value, json};

use super::bodies;
use super::error::{ApiError, Result, ensure};
use super::project::{Caller, Item, Kind, Project, Step};
use super::shape::Checked;

/// Multicast, so that a connection to such an address fails at once and sends nothing.
const UNREAL_ADDRESSES: Ipv4Addr = Ipv4Addr::new(239, 255, 0, 0);

impl Item {
    pub fn range(&self) -> Ipv4Net {
        self.json["ipv4"]["prefixes"][0].text().parse().expect("a network has a range")
    }

    pub fn address(&self, field: &str) -> Option<Ipv4Addr> {
        self.json[field].text().parse().ok()
    }
}

impl Project {
    pub fn create_network(&mut self, body: &Value) -> Result<Value> {
        bodies::NETWORK.check(body)?;
        self.ensure_room(409, &[("networks", 1)])?;
        let range = match body["ipv4"]["prefix"].text().parse::<Ipv4Net>() {
            Ok(range) => range,
            Err(_) => self.free_range(body["ipv4"]["prefixLength"].as_u64().unwrap_or(25) as u8)?,
        };
        let is_usable = range == range.trunc() && (8..=29).contains(&range.prefix_len());
        ensure(is_usable, 400, "request invalid: the prefix must be a network of length 8 to 29")?;
        let ipv4 = json!({
            "prefixes": [range.to_string()],
            "gateway": range.hosts().next(),
            "publicIp": (body["routed"] != false).then(|| self.unreal_address()),
            "nameservers": body["ipv4"]["nameservers"].items(),
        });
        let fields = json!({"ipv4": ipv4, "routed": true, "dhcp": true, "labels": {}});
        let fields = fields.with(&body.only(&["name", "labels", "routed", "dhcp"]));
        let id = self.add(Kind::Network, &fields).id.clone();
        let end = if self.doom(Kind::Network).is_some() { "FAILED" } else { "CREATED" };
        self.begin(
            Kind::Network,
            &id,
            "CREATING",
            self.options.delays.network,
            Step::Show(json!({"status": end})),
        )
    }

    fn unreal_address(&self) -> Ipv4Addr {
        Ipv4Addr::from_bits(UNREAL_ADDRESSES.to_bits() | (self.serial as u32 & 0xffff))
    }

    fn free_range(&self, length: u8) -> Result<Ipv4Net> {
        let is_free = |range: &Ipv4Net| {
            self.all(Kind::Network).all(|it| !it.range().contains(range) && !range.contains(&it.range()))
        };
        let area = Ipv4Net::new_assert(Ipv4Addr::new(10, 0, 0, 0), 8);
        let free = area.subnets(length).ok().and_then(|mut ranges| ranges.find(is_free));
        free.ok_or_else(|| ApiError::new(409, "no free prefix of this length"))
    }

    pub fn delete_network(&mut self, id: &str) -> Result<()> {
        let is_empty = self.having(Kind::Nic, "networkId", id).next().is_none();
        ensure(is_empty, 409, "there are one or more ports still in use on the network")?;
        self.begin_deleting(Kind::Network, id, "DELETING", self.options.delays.network)
    }

    pub fn create_public_ip(&mut self, body: &Value) -> Result<Value> {
        bodies::PUBLIC_IP.check(body)?;
        self.ensure_room(403, &[("publicIps", 1)])?;
        if let Some(nic) = body["networkInterface"].as_str() {
            self.ensure_nic_takes(nic, "", 400)?;
        }
        let address = match self.options.metal.as_ref().filter(|_| self.caller != Caller::Seeder) {
            Some(metal) => metal.public_address(),
            None => self.unreal_address(),
        };
        let item = self.add(Kind::PublicIp, &json!({"ip": address, "labels": {}}).with(body));
        item.json["networkInterface"] = body["networkInterface"].clone();
        Ok(item.json.clone())
    }

    pub fn change_public_ip(&mut self, id: &str, body: &Value) -> Result<Value> {
        bodies::PUBLIC_IP.check(body)?;
        if let Some(nic) = body.get("networkInterface") {
            self.ensure_no_balancer_has(id, 400)?;
            nic.as_str().map(|nic| self.ensure_nic_takes(nic, id, 400)).transpose()?;
            self.point_public_ip(id, nic.as_str())?;
        }
        self.patch(Kind::PublicIp, id, &body.only(&["labels"]))
    }

    pub fn delete_public_ip(&mut self, id: &str) -> Result<()> {
        self.ensure_no_balancer_has(id, 409)?;
        self.remove(self.find(Kind::PublicIp, id)?.serial);
        Ok(())
    }

    pub fn attach_public_ip(&mut self, server: &str, id: &str) -> Result<()> {
        self.ensure_settled(server)?;
        let nic = self.nics_of(server).next().ok_or_else(|| ApiError::not_found("nic"))?.id.clone();
        let holder = &self.find(Kind::PublicIp, id)?.json["networkInterface"];
        ensure(holder.is_null() || *holder == nic, 409, "the public IP is attached elsewhere")?;
        self.ensure_nic_takes(&nic, id, 409)?;
        self.point_public_ip(id, Some(&nic))
    }

    pub fn detach_public_ip(&mut self, server: &str, id: &str) -> Result<()> {
        self.find(Kind::Server, server)?;
        let holder = &self.find(Kind::PublicIp, id)?.json["networkInterface"];
        ensure(self.nics_of(server).any(|nic| *holder == nic.id), 409, "the server does not have this IP")?;
        self.point_public_ip(id, None)
    }

    pub fn point_public_ip(&mut self, id: &str, nic: Option<&str>) -> Result<()> {
        self.find_mut(Kind::PublicIp, id)?.json["networkInterface"] = nic.into();
        Ok(())
    }

    pub fn public_address_of(&self, nic: &Item) -> Option<Ipv4Addr> {
        self.having(Kind::PublicIp, "networkInterface", &nic.id).next()?.address("ip")
    }

    fn ensure_nic_takes(&self, nic: &str, public_ip: &str, status: u16) -> Result<()> {
        self.find(Kind::Nic, nic)?;
        let is_free = self.having(Kind::PublicIp, "networkInterface", nic).all(|it| it.id == public_ip);
        ensure(is_free, status, "the NIC has a public IP already")
    }

    fn ensure_no_balancer_has(&self, id: &str, status: u16) -> Result<()> {
        let nic = self.find(Kind::Nic, self.find(Kind::PublicIp, id)?.json["networkInterface"].text());
        ensure(!nic.is_ok_and(|nic| nic.is_system), status, "the public IP is in use by a load balancer")
    }
}
