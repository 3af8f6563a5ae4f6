//! Things in a project as rows with a monthly cost.

use std::cmp::Reverse;

use keelyard_model::{CloudResource, CloudView, Instance, Money, text};

use super::estate::is_api;
use super::objects::{Kind, Object};
use super::prices::{NO_PRICES, PriceList};

const ORDER: [Kind; 10] = [
    Kind::Server,
    Kind::Balancer,
    Kind::Volume,
    Kind::PrimaryIp,
    Kind::FloatingIp,
    Kind::Snapshot,
    Kind::Network,
    Kind::Firewall,
    Kind::PlacementGroup,
    Kind::SshKey,
];

/// A view with only its resources and their cost. A server's own address is in the server's row.
pub fn of(
    objects: &[&Object],
    prices: Option<&PriceList>,
    follows_spec: impl Fn(&Object) -> bool,
) -> CloudView {
    let is_on_server = |object: &Object| {
        let holds = |server: &&Object| server.kind == Kind::Server && object.holder() == Some(server.id);
        object.kind == Kind::PrimaryIp && !is_api(object) && objects.iter().any(holds)
    };
    let mut rows: Vec<_> = objects.iter().copied().filter(|object| !is_on_server(object)).collect();
    rows.sort_by_key(|object| {
        (ORDER.iter().position(|kind| *kind == object.kind), Reverse((object.created, object.id)))
    });
    let has_row = |address: i64| rows.iter().any(|row| row.kind == Kind::PrimaryIp && row.id == address);
    let row = |object: &&Object| CloudResource {
        kind: object.kind.noun().into(),
        id: object.id.to_string(),
        name: object.name(),
        detail: text::one_line(&detail(object)),
        billed: object.is_billed(),
        monthly: prices
            .and_then(|prices| prices.of(object, object.primary_ip().is_some_and(|id| !has_row(id)))),
        follows_spec: follows_spec(object),
        created_at: object.created,
    };
    let resources: Vec<_> = rows.iter().map(row).collect();
    let billed =
        resources.iter().filter(|resource| resource.billed).map(|resource| resource.monthly.as_ref());
    CloudView {
        monthly: prices.and_then(|prices| Money::total(&prices.currency, billed)),
        price_note: prices.map_or(NO_PRICES.into(), |prices| {
            format!("{} A server's price includes its address.", prices.note())
        }),
        resources,
        ..CloudView::default()
    }
}

fn detail(object: &Object) -> String {
    let attachment = if object.holder().is_some() { "attached" } else { "not attached" };
    let size =
        object.gigabytes().map(|size| format!("{} GB", size.round_dp(1).normalize())).unwrap_or_default();
    let address =
        object.public_address().filter(|_| object.public_net.enabled != Some(false)).unwrap_or("not public");
    let parts = match object.kind {
        Kind::Server => &[object.type_name(), address, &object.status][..],
        Kind::Balancer => &[object.type_name(), address],
        Kind::Volume => &[&size, attachment],
        Kind::PrimaryIp | Kind::FloatingIp => &[&object.ip, attachment],
        Kind::Snapshot => &[size.as_str()],
        Kind::Network => &[object.ip_range.as_str()],
        Kind::Firewall => return text::count(object.rules.len(), "rule"),
        Kind::PlacementGroup => return text::count(object.servers.len(), "server"),
        Kind::SshKey => &[object.fingerprint.as_str()],
    };
    parts.join(", ")
}

pub fn instance(server: &Object, network: Option<i64>) -> Instance {
    let first = server.private_net.first().map(|link| link.ip.as_str());
    Instance {
        id: server.id.to_string(),
        name: server.name(),
        state: text::one_line(&server.status),
        machine_type: text::one_line(server.type_name()),
        private_address: network.and_then(|network| server.address_in(network)).or(first).map(text::one_line),
        public_address: server.public_address().map(text::one_line),
        ..Instance::default()
    }
}

/// The API's address, or else why there is none.
pub fn api_address(way_in: Option<&Object>) -> (Option<String>, Option<String>) {
    let Some(object) = way_in else { return (None, Some("It has no load balancer for its API.".into())) };
    let address =
        if object.kind == Kind::PrimaryIp { Some(object.ip.as_str()) } else { object.public_address() };
    match address.filter(|_| object.public_net.enabled != Some(false)) {
        Some(address) => {
            let ports: Vec<_> =
                object.services.iter().filter_map(|service| service["listen_port"].as_u64()).collect();
            let port = [6443, 443].into_iter().find(|port| ports.contains(port)).or(ports.first().copied());
            (Some(format!("{}:{}", text::one_line(address), port.unwrap_or(6443))), None)
        }
        None => (None, Some(format!("The {object} is not public."))),
    }
}
