//! Clients recognise some types by their path in Substrate's source.

const PALLETS: [(&str, &str); 7] = [
    ("System", "frame_system"),
    ("Timestamp", "pallet_timestamp"),
    ("Utility", "pallet_utility"),
    ("Balances", "pallet_balances"),
    ("Payment", "pallet_transaction_payment"),
    ("Tfgrid", "pallet_tfgrid"),
    ("Contract", "pallet_smart_contract"),
];

pub fn path_of(name: &str) -> Vec<String> {
    let of_pallet = PALLETS.iter().find_map(|(prefix, module)| {
        let kind = name.strip_prefix(prefix).filter(|kind| ["Call", "Event", "Error"].contains(kind))?;
        Some(format!("{module}::pallet::{kind}"))
    });
    let path = of_pallet.unwrap_or_else(|| format!("{}::{name}", module_of(name)));
    path.split("::").map(String::from).collect()
}

fn module_of(name: &str) -> &'static str {
    match name {
        "AccountId32" => "sp_core::crypto",
        "H256" => "primitive_types",
        "BoundedVec" => "bounded_collections::bounded_vec",
        "AccountInfo" | "EventRecord" | "Phase" => "frame_system",
        "AccountData" | "ExtraFlags" => "pallet_balances::types",
        "DispatchInfo" | "DispatchClass" | "Pays" => "frame_support::dispatch",
        "Weight" => "sp_weights::weight_v2",
        "DispatchError" | "ModuleError" | "MultiSignature" => "sp_runtime",
        "UncheckedExtrinsic" => "sp_runtime::generic::unchecked_extrinsic",
        "MultiAddress" => "sp_runtime::multiaddress",
        "Era" => "sp_runtime::generic::era",
        "ChargeTransactionPayment" => "pallet_transaction_payment",
        _ if name.starts_with("Check") => "frame_system::extensions",
        _ if name.starts_with("Runtime") => "tfchain_runtime",
        _ => "tfchain_support::types",
    }
}
