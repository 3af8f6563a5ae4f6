//! What the grid's pallets store.

use scale_info::TypeInfo;

use super::frame::{AccountId32, BoundedVec, Bytes};

#[derive(TypeInfo)]
pub struct Twin {
    id: u32,
    account_id: AccountId32,
    relay: Option<Bytes>,
    entities: Vec<EntityProof>,
    pk: Option<Bytes>,
}

#[derive(TypeInfo)]
pub struct EntityProof {
    entity_id: u32,
    signature: Vec<u8>,
}

#[derive(TypeInfo)]
pub struct Farm {
    version: u32,
    id: u32,
    name: Name,
    twin_id: u32,
    pricing_policy_id: u32,
    certification: FarmCertification,
    public_ips: BoundedVec<PublicIp>,
    dedicated_farm: bool,
    farming_policy_limits: Option<FarmingPolicyLimit>,
}

#[derive(TypeInfo)]
pub struct Name(Bytes);

#[derive(TypeInfo)]
pub enum FarmCertification {
    NotCertified,
    Gold,
}

#[derive(TypeInfo)]
pub struct FarmingPolicyLimit {
    farming_policy_id: u32,
}

#[derive(TypeInfo)]
pub struct PublicIp {
    ip: Bytes,
    gateway: Bytes,
    contract_id: u64,
}

#[derive(TypeInfo)]
pub struct Node {
    version: u32,
    id: u32,
    farm_id: u32,
    twin_id: u32,
    resources: Resources,
    location: Location,
    public_config: Option<PublicConfig>,
    created: u64,
    farming_policy_id: u32,
    interfaces: Vec<Interface>,
    certification: NodeCertification,
    secure_boot: bool,
    virtualized: bool,
    serial_number: Option<Name>,
    connection_price: u32,
}

#[derive(TypeInfo)]
pub struct Resources {
    hru: u64,
    sru: u64,
    cru: u64,
    mru: u64,
}

#[derive(TypeInfo)]
pub struct Location {
    city: Name,
    country: Name,
    latitude: Bytes,
    longitude: Bytes,
}

#[derive(TypeInfo)]
pub struct PublicConfig {
    ip4: Route,
    ip6: Option<Route>,
    domain: Option<Bytes>,
}

#[derive(TypeInfo)]
pub struct Route {
    ip: Bytes,
    gw: Bytes,
}

#[derive(TypeInfo)]
pub struct Interface {
    name: Name,
    mac: Name,
    ips: BoundedVec<Name>,
}

#[derive(TypeInfo)]
pub enum NodeCertification {
    Diy,
    Certified,
}

#[derive(TypeInfo)]
pub struct NodePower {
    state: PowerState,
    target: Power,
}

#[derive(TypeInfo)]
pub enum PowerState {
    Up,
    Down(u32),
}

#[derive(TypeInfo)]
pub enum Power {
    Up,
    Down,
}

#[derive(TypeInfo)]
pub struct PricingPolicy {
    version: u32,
    id: u32,
    name: Vec<u8>,
    su: Policy,
    cu: Policy,
    nu: Policy,
    ipu: Policy,
    unique_name: Policy,
    domain_name: Policy,
    foundation_account: AccountId32,
    certified_sales_account: AccountId32,
    discount_for_dedication_nodes: u8,
}

#[derive(TypeInfo)]
pub struct Policy {
    value: u32,
    unit: Unit,
}

#[derive(TypeInfo)]
pub enum Unit {
    Bytes,
    Kilobytes,
    Megabytes,
    Gigabytes,
    Terrabytes,
}

#[derive(TypeInfo)]
pub struct Contract {
    version: u32,
    state: ContractState,
    contract_id: u64,
    twin_id: u32,
    contract_type: ContractData,
    solution_provider_id: Option<u64>,
}

#[derive(TypeInfo)]
pub enum ContractState {
    Created,
    Deleted(Cause),
    GracePeriod(u64),
}

#[derive(TypeInfo)]
pub enum Cause {
    CanceledByUser,
    OutOfFunds,
    CanceledByCollective,
}

#[derive(TypeInfo)]
pub enum ContractData {
    NodeContract(NodeContract),
    NameContract(NameContract),
    RentContract(RentContract),
}

#[derive(TypeInfo)]
pub struct NodeContract {
    node_id: u32,
    deployment_hash: [u8; 32],
    deployment_data: Bytes,
    public_ips: u32,
    public_ips_list: BoundedVec<PublicIp>,
}

#[derive(TypeInfo)]
pub struct NameContract {
    name: Name,
}

#[derive(TypeInfo)]
pub struct RentContract {
    node_id: u32,
}
