//! Whether an account has what ACK needs before its first cluster.

use http::Method;
use keelyard_model::{Error, ErrorCode, Result};
use serde_json::json;

use crate::api::refusal::{ACTIVATE, GRANT_ROLES};
use crate::api::{Api, Call, Product, unexpected};

const ROLES: [&str; 11] = [
    "AliyunCSDefaultRole",
    "AliyunCSKubernetesAuditRole",
    "AliyunOOSLifecycleHook4CSRole",
    "AliyunCSManagedKubernetesRole",
    "AliyunCSManagedNetworkRole",
    "AliyunCSManagedCsiRole",
    "AliyunCSManagedCsiPluginRole",
    "AliyunCSManagedCsiProvisionerRole",
    "AliyunCSManagedLogRole",
    "AliyunCSManagedCmsRole",
    "AliyunCSManagedArmsRole",
];

/// What the account lacks, if anything. Activating ACK places an order, so that is left to the user.
pub async fn lack(api: &Api) -> Result<Option<Error>> {
    let body = json!({"roles": ROLES.map(|name| json!({"name": name}))});
    let call = Call::ack("CheckServiceRole", Method::POST, "/ram/check-service-role").body(body);
    let (is_deactivated, reply) = tokio::join!(is_deactivated(api), api.call(call));
    if is_deactivated {
        let message = "ACK is not activated in this Alibaba Cloud account.";
        return Ok(Some(Error::new(ErrorCode::Forbidden, message, ACTIVATE).at("account")));
    }
    let reply = reply?;
    let roles = reply["roles"].as_array().ok_or_else(unexpected)?;
    let is_missing = |name: &&str| roles.iter().any(|role| role["name"] == *name && role["granted"] != true);
    let missing = Vec::from_iter(ROLES.into_iter().filter(is_missing));
    let message = format!("The account has not granted ACK these service roles: {}.", missing.join(", "));
    Ok((!missing.is_empty()).then(|| Error::new(ErrorCode::Forbidden, message, GRANT_ROLES).at("account")))
}

/// Only ROS can tell, and a key need not have the right to ask it. CreateCluster then has the last word.
async fn is_deactivated(api: &Api) -> bool {
    let query = [("RegionId", api.region.as_str()), ("Services.1.ServiceName", "CS")];
    let reply = api.call(Call::rpc(Product::Ros, "GetServiceProvisions", &query)).await.unwrap_or_default();
    let mut services = reply["ServiceProvisions"].as_array().into_iter().flatten();
    services.any(|service| service["ServiceName"] == "CS" && service["Status"] == "Disabled")
}
