//! Records as trees of names, which any metadata can then encode.

use scale_value::Value;

use super::state::Account;
use super::{Cause, Contract, ContractState, Farm, Node, Prices, PublicConfig, PublicIp, Twin};

pub fn number(number: impl Into<u128>) -> Value {
    Value::u128(number.into())
}

pub fn bytes(bytes: impl AsRef<[u8]>) -> Value {
    Value::from_bytes(bytes)
}

pub fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::named_composite(fields)
}

pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::unnamed_composite(items)
}

pub fn unit(variant: &str) -> Value {
    Value::unnamed_variant(variant, [])
}

pub fn wrap(variant: &str, inner: Value) -> Value {
    Value::unnamed_variant(variant, [inner])
}

fn option(value: Option<Value>) -> Value {
    value.map_or_else(|| unit("None"), |value| wrap("Some", value))
}

pub fn account(account: &Account) -> Value {
    let zero = || number(0_u8);
    // The top bit says that the account follows the current rules for balances.
    let flags = number(1_u128 << 127);
    let data =
        record([("free", number(account.free)), ("reserved", zero()), ("frozen", zero()), ("flags", flags)]);
    record([
        ("nonce", number(account.nonce)),
        ("consumers", zero()),
        ("providers", number(1_u8)),
        ("sufficients", zero()),
        ("data", data),
    ])
}

pub fn twin(twin: &Twin) -> Value {
    record([
        ("id", number(twin.id)),
        ("account_id", bytes(twin.account)),
        ("relay", option(twin.relay.as_ref().map(bytes))),
        ("entities", list([])),
        ("pk", option(twin.pk.as_ref().map(bytes))),
    ])
}

pub fn ips(ips: &[PublicIp]) -> Value {
    list(ips.iter().map(|ip| {
        record([("ip", bytes(&ip.ip)), ("gateway", bytes(&ip.gateway)), ("contract_id", number(ip.contract))])
    }))
}

pub fn farm(farm: &Farm) -> Value {
    record([
        ("version", number(4_u8)),
        ("id", number(farm.id)),
        ("name", bytes(&farm.name)),
        ("twin_id", number(farm.twin)),
        ("pricing_policy_id", number(1_u8)),
        ("certification", unit("NotCertified")),
        ("public_ips", ips(&farm.ips)),
        ("dedicated_farm", Value::bool(farm.dedicated)),
        ("farming_policy_limits", option(None)),
    ])
}

pub fn node(node: &Node) -> Value {
    let resources = [("hru", node.hru), ("sru", node.sru), ("cru", node.cru), ("mru", node.mru)];
    let location = [("city", &*node.city), ("country", &node.country), ("latitude", "0"), ("longitude", "0")];
    record([
        ("version", number(6_u8)),
        ("id", number(node.id)),
        ("farm_id", number(node.farm)),
        ("twin_id", number(node.twin)),
        ("resources", record(resources.map(|(name, amount)| (name, number(amount))))),
        ("location", record(location.map(|(name, text)| (name, bytes(text))))),
        ("public_config", option(node.public_config.as_ref().map(public_config))),
        ("created", number(1_700_000_000_u32)),
        ("farming_policy_id", number(1_u8)),
        ("interfaces", list([])),
        ("certification", unit(if node.certified { "Certified" } else { "Diy" })),
        ("secure_boot", Value::bool(false)),
        ("virtualized", Value::bool(false)),
        ("serial_number", option(None)),
        ("connection_price", number(80_u8)),
    ])
}

fn public_config(config: &PublicConfig) -> Value {
    let route = |ip: &str, gateway: &str| record([("ip", bytes(ip)), ("gw", bytes(gateway))]);
    record([
        ("ip4", route(&config.ipv4, &config.gw4)),
        ("ip6", option(config.ipv6.as_ref().map(|(ip, gateway)| route(ip, gateway)))),
        ("domain", option(config.domain.as_ref().map(bytes))),
    ])
}

pub fn standby() -> Value {
    record([("state", wrap("Down", number(1_u8))), ("target", unit("Down"))])
}

pub fn pricing_policy(prices: &Prices) -> Value {
    let policy = |value: u32| record([("value", number(value)), ("unit", unit("Gigabytes"))]);
    record([
        ("version", number(1_u8)),
        ("id", number(1_u8)),
        ("name", bytes("threefold_default_pricing_policy")),
        ("su", policy(prices.su)),
        ("cu", policy(prices.cu)),
        ("nu", policy(prices.nu)),
        ("ipu", policy(prices.ipu)),
        ("unique_name", policy(2500)),
        ("domain_name", policy(5000)),
        ("foundation_account", bytes([1; 32])),
        ("certified_sales_account", bytes([2; 32])),
        ("discount_for_dedication_nodes", number(50_u8)),
    ])
}

pub fn contract(contract: &Contract) -> Value {
    let state = match contract.state {
        ContractState::Created => unit("Created"),
        ContractState::GracePeriod(block) => wrap("GracePeriod", number(block)),
        ContractState::Deleted(Cause::CanceledByUser) => wrap("Deleted", unit("CanceledByUser")),
        ContractState::Deleted(Cause::OutOfFunds) => wrap("Deleted", unit("OutOfFunds")),
    };
    let terms = record([
        ("node_id", number(contract.node)),
        ("deployment_hash", bytes(contract.hash)),
        ("deployment_data", bytes(&contract.data)),
        ("public_ips", number(contract.public_ips)),
        ("public_ips_list", ips(&contract.ips)),
    ]);
    any_contract(contract.id, contract.twin, state, wrap("NodeContract", terms))
}

pub fn rent_contract(id: u64, twin: u32, node: u32) -> Value {
    any_contract(id, twin, unit("Created"), wrap("RentContract", record([("node_id", number(node))])))
}

fn any_contract(id: u64, twin: u32, state: Value, terms: Value) -> Value {
    record([
        ("version", number(4_u8)),
        ("state", state),
        ("contract_id", number(id)),
        ("twin_id", number(twin)),
        ("contract_type", terms),
        ("solution_provider_id", option(None)),
    ])
}
