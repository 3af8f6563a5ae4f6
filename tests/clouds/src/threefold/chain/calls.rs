//! Reads a decoded call by the names of its pallet, function and arguments.

use scale_value::{Composite, ValueDef};

use super::state::{CONTRACTS, GRID, Order};

pub const MAX_DEPLOYMENT_DATA: usize = 512;
const MAX_RELAY: usize = 255;
const MAX_PK: usize = 128;

type Value = scale_value::Value<u32>;

#[derive(Clone)]
pub struct Call {
    /// As in `Utility.batch`.
    pub name: String,
    pub action: Action,
}

#[derive(Clone)]
pub enum Action {
    CreateContract(Order),
    UpdateContract { id: u64, hash: [u8; 32], data: Vec<u8> },
    CancelContract(u64),
    AcceptTerms,
    StoreTwin { is_new: bool, relay: Option<String>, pk: Option<Vec<u8>> },
    Batch(OnFailure, Vec<Call>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum OnFailure {
    Stop,
    Undo,
    CarryOn,
}

impl Call {
    /// None for a call that is not simulated, or whose arguments exceed their bounds.
    pub fn read(value: &Value) -> Option<Self> {
        let ValueDef::Variant(pallet) = &value.value else { return None };
        let ValueDef::Variant(function) = &pallet.values.values().next()?.value else { return None };
        let Composite::Named(arguments) = &function.values else { return None };
        let argument = |name: &str| arguments.iter().find(|(key, _)| key == name).map(|(_, value)| value);
        let hash = || <[u8; 32]>::try_from(bytes(argument("deployment_hash")?, 32)?).ok();
        let data = || bytes(argument("deployment_data")?, MAX_DEPLOYMENT_DATA);
        let batch = |on_failure| {
            let ValueDef::Composite(calls) = &argument("calls")?.value else { return None };
            Some(Action::Batch(on_failure, calls.values().map(Self::read).collect::<Option<_>>()?))
        };
        let action = match (pallet.name.as_str(), function.name.as_str()) {
            (CONTRACTS, "create_node_contract") => Action::CreateContract(Order {
                node: number(argument("node_id")?)?,
                hash: hash()?,
                data: data()?,
                public_ips: number(argument("public_ips")?)?,
                solution_provider: optional(argument("solution_provider_id")?, number)?,
            }),
            (CONTRACTS, "update_node_contract") => {
                Action::UpdateContract { id: number(argument("contract_id")?)?, hash: hash()?, data: data()? }
            }
            (CONTRACTS, "cancel_contract") => Action::CancelContract(number(argument("contract_id")?)?),
            (GRID, "user_accept_tc") => Action::AcceptTerms,
            (GRID, name @ ("create_twin" | "update_twin")) => Action::StoreTwin {
                is_new: name == "create_twin",
                relay: optional(argument("relay")?, |relay| bytes(relay, MAX_RELAY))?
                    .map(|relay| String::from_utf8_lossy(&relay).into_owned()),
                pk: optional(argument("pk")?, |pk| bytes(pk, MAX_PK))?,
            },
            ("Utility", "batch") => batch(OnFailure::Stop)?,
            ("Utility", "batch_all") => batch(OnFailure::Undo)?,
            ("Utility", "force_batch") => batch(OnFailure::CarryOn)?,
            _ => return None,
        };
        Some(Self { name: format!("{}.{}", pallet.name, function.name), action })
    }

    /// Its own name, then those of the calls inside it.
    pub fn names(&self) -> Vec<String> {
        let mut names = vec![self.name.clone()];
        if let Action::Batch(_, calls) = &self.action {
            names.extend(calls.iter().flat_map(Self::names));
        }
        names
    }
}

fn number<T: TryFrom<u128>>(value: &Value) -> Option<T> {
    value.as_u128()?.try_into().ok()
}

fn bytes(value: &Value, most: usize) -> Option<Vec<u8>> {
    let ValueDef::Composite(items) = &value.value else { return None };
    match items.values().next() {
        Some(wrapped) if matches!(wrapped.value, ValueDef::Composite(_)) => bytes(wrapped, most),
        _ if items.len() > most => None,
        _ => items.values().map(number).collect(),
    }
}

fn optional<T>(value: &Value, read: impl FnOnce(&Value) -> Option<T>) -> Option<Option<T>> {
    let ValueDef::Variant(option) = &value.value else { return None };
    option.values.values().next().map_or(Some(None), |inner| read(inner).map(Some))
}
