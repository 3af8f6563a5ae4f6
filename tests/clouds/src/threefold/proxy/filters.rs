//! Whether a row passes a filter. `None` for a filter that is not simulated, or a value that does not parse.

use serde_json::Value;

pub(super) fn node(row: &Value, key: &str, values: &[&str]) -> Option<bool> {
    let flag = |actual: bool| Some(values.last()?.parse::<bool>().ok()? == actual);
    let amount = |group: &str, unit: &str| row[group][unit].as_u64().unwrap_or_default();
    match key {
        "status" | "country" | "city" => one_of(&row[key], values),
        "region" => one_of(&"Europe".into(), values),
        "node_id" => one_of(&row["nodeId"], values),
        "twin_id" => one_of(&row["twinId"], values),
        "farm_ids" => one_of(&row["farmId"], &values.iter().flat_map(|it| it.split(',')).collect::<Vec<_>>()),
        "farm_name" => one_of(&row["farmName"], values),
        "certification_type" => one_of(&row["certificationType"], values),
        "rented_by" => one_of(&row["rentedByTwinId"], values),
        "healthy" | "has_ipv6" | "dedicated" | "rentable" | "rented" => flag(row[key] == true),
        "in_dedicated_farm" => flag(row["inDedicatedFarm"] == true),
        "has_gpu" => flag(row["num_gpu"] != 0),
        "ipv4" | "ipv6" | "domain" => flag(row["publicConfig"][key] != ""),
        "free_ips" => at_least(row["farm_free_ips"].as_u64()?, values),
        "free_mru" | "free_sru" | "free_hru" => {
            let unit = key.strip_prefix("free_")?;
            at_least(amount("total_resources", unit).saturating_sub(amount("used_resources", unit)), values)
        }
        "total_cru" | "total_mru" | "total_sru" | "total_hru" => {
            at_least(amount("total_resources", key.strip_prefix("total_")?), values)
        }
        "available_for" => {
            let twin: u64 = values.last()?.parse().ok()?;
            Some(row["dedicated"] == false || row["rentedByTwinId"] == twin)
        }
        "features" => {
            let features = row[key].as_array()?;
            Some(values.iter().all(|wanted| features.iter().any(|feature| feature == wanted)))
        }
        _ => None,
    }
}

pub(super) fn contract(row: &Value, key: &str, values: &[&str]) -> Option<bool> {
    match key {
        "contract_id" | "twin_id" | "type" | "state" => one_of(&row[key], values),
        "node_id" => one_of(&row["details"]["nodeId"], values),
        "deployment_data" | "deployment_hash" => Some(row["details"][key] == *values.last()?),
        "number_of_public_ips" => at_least(row["details"][key].as_u64()?, values),
        _ => None,
    }
}

pub(super) fn farm(row: &Value, key: &str, values: &[&str]) -> Option<bool> {
    let ips = row["publicIps"].as_array()?;
    match key {
        "farm_id" => one_of(&row["farmId"], values),
        "twin_id" => one_of(&row["twinId"], values),
        "name" | "dedicated" => one_of(&row[key], values),
        "name_contains" => Some(row["name"].as_str()?.contains(&values.last()?.to_lowercase())),
        "total_ips" => at_least(ips.len() as u64, values),
        "free_ips" => at_least(ips.iter().filter(|ip| ip["contract_id"] == 0).count() as u64, values),
        _ => None,
    }
}

pub(super) fn twin(row: &Value, key: &str, values: &[&str]) -> Option<bool> {
    match key {
        "twin_id" => one_of(&row["twinId"], values),
        "account_id" => Some(row["accountId"] == *values.last()?),
        "relay" => one_of(&row[key], values),
        "public_key" => one_of(&row["publicKey"], values),
        _ => None,
    }
}

fn one_of(actual: &Value, values: &[&str]) -> Option<bool> {
    if let Some(text) = actual.as_str() {
        return Some(values.iter().any(|value| value.eq_ignore_ascii_case(text)));
    }
    let parsed: Option<Vec<Value>> = values.iter().map(|value| value.parse().ok()).collect();
    Some(parsed?.contains(actual))
}

fn at_least(actual: u64, values: &[&str]) -> Option<bool> {
    Some(actual >= values.last()?.parse().ok()?)
}
