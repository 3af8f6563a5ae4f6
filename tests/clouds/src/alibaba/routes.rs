//! Every call that is simulated, with the parameters that it understands.

use serde_json::Value;

use super::cloud::Cloud;
use super::error::{ApiError, Result, ensure, valid};
use super::input::Call;
use super::networks::Kind::{VSwitch, Vpc};

pub(super) const ACK: &str = "2015-12-15";
const ECS: &str = "2014-05-26";
const VPC: &str = "2016-04-28";
const ROS: &str = "2019-09-10";
const STS: &str = "2015-04-01";

type Handler = fn(&mut Cloud, &Call) -> Result<Value>;

pub(super) struct Route {
    pub action: &'static str,
    /// The method and path of a REST call, where `*` is one segment, or the version of an RPC call's product.
    place: &'static str,
    /// `N` stands for a list's index.
    parameters: &'static str,
    handler: Handler,
}

const fn route(
    action: &'static str,
    place: &'static str,
    parameters: &'static str,
    handler: Handler,
) -> Route {
    Route { action, place, parameters, handler }
}

#[rustfmt::skip]
static ROUTES: &[Route] = &[
    route("DescribeClustersV1", "GET /api/v1/clusters",
        "cluster_id cluster_spec cluster_type name page_number page_size profile region_id", Cloud::list_clusters),
    route("DescribeClustersForRegion", "GET /regions/*/clusters",
        "cluster_id cluster_spec cluster_type name page_number page_size profile", Cloud::list_clusters),
    route("DescribeClusterDetail", "GET /clusters/*", "", Cloud::describe_cluster),
    route("DescribeClusterUserKubeconfig", "GET /k8s/*/user_config",
        "PrivateIpAddress TemporaryDurationMinutes", Cloud::kubeconfig),
    route("DescribeKubernetesVersionMetadata", "GET /api/v1/metadata/versions",
        "Region ClusterType KubernetesVersion Mode Profile QueryUpgradableVersion runtime", Cloud::describe_versions),
    route("CreateCluster", "POST /clusters", "", Cloud::create_cluster),
    route("ModifyCluster", "PUT /api/v2/clusters/*", "", Cloud::modify_cluster),
    route("UpgradeCluster", "POST /api/v2/clusters/*/upgrade", "", Cloud::upgrade_cluster),
    route("DescribeClusterResources", "GET /clusters/*/resources", "with_addon_resources", Cloud::list_parts),
    route("DeleteCluster", "DELETE /clusters/*",
        "delete_options keep_slb retain_all_resources retain_resources", Cloud::delete_cluster),
    route("DescribeTaskInfo", "GET /tasks/*", "", Cloud::describe_task),
    route("DescribeClusterTasks", "GET /clusters/*/tasks", "page_number page_size", Cloud::list_tasks),
    route("DescribeClusterNodes", "GET /clusters/*/nodes", "nodepool_id state pageNumber pageSize", Cloud::list_nodes),
    route("DescribeClusterNodePools", "GET /clusters/*/nodepools", "NodepoolName", Cloud::list_pools),
    route("DescribeClusterNodePoolDetail", "GET /clusters/*/nodepools/*", "", Cloud::describe_pool),
    route("CreateClusterNodePool", "POST /clusters/*/nodepools", "", Cloud::create_pool),
    route("ModifyClusterNodePool", "PUT /clusters/*/nodepools/*", "", Cloud::modify_pool),
    route("ScaleClusterNodePool", "POST /clusters/*/nodepools/*", "", Cloud::scale_pool),
    route("UpgradeClusterNodepool", "POST /clusters/*/nodepools/*/upgrade", "", Cloud::upgrade_pool),
    route("DeleteClusterNodepool", "DELETE /clusters/*/nodepools/*", "force", Cloud::delete_pool),
    route("CheckServiceRole", "POST /ram/check-service-role", "", Cloud::check_roles),
    route("OpenAckService", "POST /service/open", "type", Cloud::open_service),

    route("DescribeRegions", ECS, "AcceptLanguage InstanceChargeType ResourceType", Cloud::describe_regions),
    route("DescribeZones", ECS,
        "RegionId AcceptLanguage InstanceChargeType SpotStrategy Verbose", Cloud::describe_zones),
    route("DescribeAvailableResource", ECS,
        "RegionId ZoneId DestinationResource InstanceChargeType InstanceType Cores Memory SystemDiskCategory \
         IoOptimized NetworkCategory ResourceType SpotStrategy", Cloud::describe_available),
    route("DescribeInstanceTypes", ECS,
        "InstanceTypes.N InstanceTypeFamily CpuArchitecture MinimumCpuCoreCount MaximumCpuCoreCount \
         MinimumMemorySize MaximumMemorySize MinimumGPUAmount MaximumGPUAmount MaxResults NextToken",
        Cloud::describe_types),
    route("ImportKeyPair", ECS, "RegionId KeyPairName PublicKeyBody Tag.N.Key Tag.N.Value", Cloud::import_key_pair),
    route("DescribeKeyPairs", ECS,
        "RegionId KeyPairName IncludePublicKey Tag.N.Key Tag.N.Value PageNumber PageSize", Cloud::list_key_pairs),
    route("DeleteKeyPairs", ECS, "RegionId KeyPairNames", Cloud::delete_key_pairs),

    route("CreateVpc", VPC,
        "RegionId CidrBlock VpcName Description ClientToken Tag.N.Key Tag.N.Value", Cloud::create_vpc),
    route("DescribeVpcAttribute", VPC, "RegionId VpcId", |cloud, call| cloud.describe_network(Vpc, call)),
    route("DescribeVpcs", VPC, "RegionId VpcId VpcName Tag.N.Key Tag.N.Value PageNumber PageSize",
        |cloud, call| cloud.list_networks(Vpc, call)),
    route("DeleteVpc", VPC, "RegionId VpcId ClientToken", |cloud, call| cloud.delete_network(Vpc, call)),
    route("CreateVSwitch", VPC,
        "RegionId VpcId ZoneId CidrBlock VSwitchName Description ClientToken Tag.N.Key Tag.N.Value",
        Cloud::create_vswitch),
    route("DescribeVSwitchAttributes", VPC, "RegionId VSwitchId", |cloud, call| cloud.describe_network(VSwitch, call)),
    route("DescribeVSwitches", VPC,
        "RegionId VpcId VSwitchId VSwitchName ZoneId Tag.N.Key Tag.N.Value PageNumber PageSize",
        |cloud, call| cloud.list_networks(VSwitch, call)),
    route("DeleteVSwitch", VPC, "RegionId VSwitchId", |cloud, call| cloud.delete_network(VSwitch, call)),

    route("GetServiceProvisions", ROS, "RegionId Services.N.ServiceName", Cloud::describe_provisions),

    route("GetCallerIdentity", STS, "", Cloud::caller_identity),
    route("AssumeRole", STS, "RoleArn RoleSessionName DurationSeconds ExternalId", Cloud::assume_role),
];

impl Route {
    pub fn named(action: &str) -> Option<&'static Self> {
        ROUTES.iter().find(|route| route.action == action)
    }

    pub fn of_rest(method: &str, path: &str) -> Option<&'static Self> {
        ROUTES.iter().find(|route| route.version() == ACK && route.ids_in(method, path).is_some())
    }

    pub fn version(&self) -> &'static str {
        if self.place.contains(' ') { ACK } else { self.place }
    }

    /// The variable segments, if the method and path are this call's.
    pub fn ids_in<'a>(&self, method: &str, path: &'a str) -> Option<Vec<&'a str>> {
        let Some((own_method, pattern)) = self.place.split_once(' ') else {
            return (path == "/" && ["GET", "POST"].contains(&method)).then(Vec::new);
        };
        let pairs = || pattern.split('/').zip(path.split('/'));
        let fits = method == own_method
            && pattern.split('/').count() == path.split('/').count()
            && pairs().all(|(own, sent)| own == sent || own == "*" && !sent.is_empty());
        fits.then(|| pairs().filter(|(own, _)| *own == "*").map(|(_, sent)| sent).collect())
    }

    pub fn answer(&self, cloud: &mut Cloud, call: &Call) -> Result<Value> {
        cloud.action = self.action;
        let reply = self.check_parameters(call).and_then(|()| self.answer_once(cloud, call));
        reply.map_err(|mut error: ApiError| {
            error.is_acks = self.version() == ACK && error.code != "400";
            error
        })
    }

    fn check_parameters(&self, call: &Call) -> Result<()> {
        call.query.iter().try_for_each(|(name, _)| {
            let is_index = |part: &str| part.parse::<usize>().is_ok_and(|index| index > 0);
            let parts: Vec<_> = name.split('.').map(|part| if is_index(part) { "N" } else { part }).collect();
            let is_known = self.parameters.split_whitespace().any(|known| known == parts.join("."));
            valid(is_known, name, "it is unknown, or not simulated")
        })
    }

    /// A `ClientToken` gets its first reply for ever, even when what that made is gone.
    fn answer_once(&self, cloud: &mut Cloud, call: &Call) -> Result<Value> {
        let Some(token) = call.get("ClientToken") else { return (self.handler)(cloud, call) };
        valid(token.is_ascii() && token.len() <= 64, "ClientToken", "at most 64 ASCII characters")?;
        let (key, mut query) = (format!("{} {token}", self.action), call.query.to_vec());
        query.sort();
        if let Some((first, reply)) = cloud.client_tokens.get(&key) {
            let mismatch = "The ClientToken was used with other parameters.";
            return ensure(*first == query, "IdempotentParameterMismatch", mismatch).map(|()| reply.clone());
        }
        let reply = (self.handler)(cloud, call)?;
        cloud.client_tokens.insert(key, (query, reply.clone()));
        Ok(reply)
    }
}
