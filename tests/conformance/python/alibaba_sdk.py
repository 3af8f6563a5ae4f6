"""Uses an account through Alibaba Cloud's own SDKs, and leaves it as it was. Fails at the first surprise.

Usage: alibaba_sdk.py ENDPOINT KEY_ID SECRET ROLE_ARN PUBLIC_KEY

The caller seeds four clusters, leaves ACK inactive, throttles the first DescribeZones, and makes the first
ScaleClusterNodePool task fail.
"""

import importlib
import json
import sys
import time
from urllib.parse import urlsplit

import yaml
from alibabacloud_tea_openapi.exceptions import AlibabaCloudException, ThrottlingException
from alibabacloud_tea_openapi.utils_models import Config

ENDPOINT, KEY_ID, SECRET, ROLE_ARN, PUBLIC_KEY = sys.argv[1:]
REGION, ZONE = "eu-central-1", "eu-central-1a"
# Every kind of character that the signature has to encode.
TAG = [{"Key": "made by", "Value": "a*b~c/d+e=f&é"}]


class Product:
    """Calls a method of the SDK with a request in the API's own spelling, and gives the reply in the same."""

    def __init__(self, package, key_id, secret, token=None):
        config = Config(
            access_key_id=key_id,
            access_key_secret=secret,
            security_token=token,
            endpoint=urlsplit(ENDPOINT).netloc,
            protocol="http",
            read_timeout=60000,
        )
        self.client = importlib.import_module(package + ".client").Client(config)
        self.models = importlib.import_module(package + ".models")

    def __call__(self, action, *ids, **fields):
        method = next(name for name in dir(self.client) if name.replace("_", "") == action.lower())
        model = getattr(self.models, action + "Request", None)
        request = [model().from_map(fields)] if model else []
        return getattr(self.client, method)(*ids, *request).to_map()["body"]


def refusal(call, *arguments, **fields):
    try:
        call(*arguments, **fields)
    except AlibabaCloudException as error:
        assert error.request_id != "None", "an error has no request id"
        return error
    raise AssertionError(f"{arguments} was not refused")


def until(what, holds):
    for _ in range(3000):
        if holds():
            return
        time.sleep(0.02)
    raise AssertionError(f"waited in vain for {what}")


def outcome(reply):
    until("a task", lambda: cs("DescribeTaskInfo", reply["task_id"])["state"] != "running")
    return cs("DescribeTaskInfo", reply["task_id"])["state"]


def finish(reply):
    assert outcome(reply) == "success", "a task failed"
    return reply


def sign_in():
    sts = Product("alibabacloud_sts20150401", KEY_ID, SECRET)
    assert sts("GetCallerIdentity")["IdentityType"] == "RAMUser"
    role = sts("AssumeRole", RoleArn=ROLE_ARN, RoleSessionName="sdk", DurationSeconds=900)["Credentials"]
    return role["AccessKeyId"], role["AccessKeySecret"], role["SecurityToken"]


def choose_type():
    assert isinstance(refusal(ecs, "DescribeZones", RegionId=REGION), ThrottlingException)
    assert ZONE in [it["ZoneId"] for it in ecs("DescribeZones", RegionId=REGION)["Zones"]["Zone"]]
    assert REGION in [it["RegionId"] for it in ecs("DescribeRegions")["Regions"]["Region"]]

    def in_stock(resource, **filters):
        reply = ecs("DescribeAvailableResource", RegionId=REGION, ZoneId=ZONE, DestinationResource=resource, **filters)
        offers = reply["AvailableZones"]["AvailableZone"][0]["AvailableResources"]["AvailableResource"][0]
        return [it["Value"] for it in offers["SupportedResources"]["SupportedResource"] if it["Status"] != "SoldOut"]

    first = ecs("DescribeInstanceTypes")
    assert not ecs("DescribeInstanceTypes", NextToken=first["NextToken"])["NextToken"]
    names = in_stock("InstanceType", Cores=4, Memory=8.0, SystemDiskCategory="cloud_essd")
    types = ecs("DescribeInstanceTypes", InstanceTypes=names, CpuArchitecture="X86")["InstanceTypes"]["InstanceType"]
    fit = [it["InstanceTypeId"] for it in types if not it["GPUAmount"] and it["InstanceTypeFamily"] != "ecs.t5"]
    assert fit == ["ecs.c6.xlarge", "ecs.c7.xlarge", "ecs.u1-c1m2.xlarge"], fit
    assert in_stock("SystemDisk", InstanceType=fit[1]) == ["cloud_essd"]
    return fit


def lay_foundations():
    order = dict(RegionId=REGION, CidrBlock="192.168.0.0/16", ClientToken="once", Tag=TAG)
    network = vpc("CreateVpc", **order)["VpcId"]
    assert vpc("CreateVpc", **order)["VpcId"] == network
    until("the VPC", lambda: vpc("DescribeVpcAttribute", RegionId=REGION, VpcId=network)["Status"] == "Available")
    switch = vpc("CreateVSwitch", VpcId=network, ZoneId=ZONE, CidrBlock="192.168.0.0/20", Tag=TAG)["VSwitchId"]
    until("the vSwitch", lambda: vpc("DescribeVSwitchAttributes", VSwitchId=switch)["Status"] == "Available")
    assert [it["Tags"]["Tag"] for it in vpc("DescribeVpcs", RegionId=REGION, Tag=TAG)["Vpcs"]["Vpc"]] == [TAG]
    assert vpc("DescribeVSwitches", RegionId=REGION, Tag=TAG)["VSwitches"]["VSwitch"][0]["VSwitchId"] == switch
    ecs("ImportKeyPair", RegionId=REGION, KeyPairName="sdk", PublicKeyBody=PUBLIC_KEY, Tag=TAG)
    assert ecs("DescribeKeyPairs", RegionId=REGION, Tag=TAG, IncludePublicKey=True)["TotalCount"] == 1
    return network, switch


def pool(name, size):
    group = dict(vswitch_ids=[switch], instance_types=types, system_disk_category="cloud_essd", key_pair="sdk")
    return {"nodepool_info": {"name": name}, "scaling_group": group | {"desired_size": size}}


def activation():
    ros = Product("alibabacloud_ros20190910", *session)
    reply = ros("GetServiceProvisions", RegionId=REGION, Services=[{"ServiceName": "CS"}])
    return reply["ServiceProvisions"][0]["Status"]


def create():
    versions = cs("DescribeKubernetesVersionMetadata", Region=REGION, ClusterType="ManagedKubernetes")
    order = dict(
        name="sdk",
        region_id=REGION,
        cluster_type="ManagedKubernetes",
        kubernetes_version=versions[-1]["version"],
        vpcid=network,
        vswitch_ids=[switch],
        container_cidr="172.20.0.0/16",
        service_cidr="172.21.0.0/20",
        snat_entry=True,
        endpoint_public_access=True,
        deletion_protection=True,
        tags=[{"key": "team", "value": "数据"}],
        nodepools=[pool("first", 2)],
    )
    assert refusal(cs, "CreateCluster", **order).code == "ErrorNotEnabled"
    assert activation() == "Disabled"
    cs("OpenAckService", type="propayasgo")
    assert activation() == "Enabled"
    assert cs("CheckServiceRole", roles=[{"name": "AliyunCSDefaultRole"}])["roles"][0]["granted"]
    cluster = finish(cs("CreateCluster", **order))["cluster_id"]
    assert refusal(cs, "CreateCluster", **order).code == "ErrorClusterNameAlreadyExist"
    return cluster


def read():
    pages = [cs("DescribeClustersV1", page_number=number, page_size=100) for number in (1, 2)]
    assert [len(page["clusters"]) for page in pages] == [3, 2] and pages[0]["page_info"]["total_count"] == 5
    assert [it["cluster_id"] for it in cs("DescribeClustersForRegion", REGION, name="sdk")["clusters"]] == [cluster]
    detail = cs("DescribeClusterDetail", cluster)
    assert (detail["state"], detail["size"], detail["tags"][0]["value"]) == ("running", 2, "数据"), detail
    config = yaml.safe_load(cs("DescribeClusterUserKubeconfig", cluster, TemporaryDurationMinutes=15)["config"])
    assert config["clusters"][0]["cluster"]["server"] == json.loads(detail["master_url"])["api_server_endpoint"]
    assert [it["state"] for it in cs("DescribeClusterTasks", cluster)["tasks"]] == ["success"]


def change():
    def nodes():
        return len(cs("DescribeClusterNodes", cluster, pageSize="100")["nodes"])

    first = cs("DescribeClusterNodePools", cluster)["nodepools"][0]["nodepool_info"]["nodepool_id"]
    assert outcome(cs("ScaleClusterNodePool", cluster, first, count=1)) == "failed" and nodes() == 2
    finish(cs("ModifyClusterNodePool", cluster, first, scaling_group={"desired_size": 1}))
    finish(cs("ScaleClusterNodePool", cluster, first, count=2))
    second = finish(cs("CreateClusterNodePool", cluster, **pool("second", 1)))["nodepool_id"]
    assert nodes() == 4
    finish(cs("DeleteClusterNodepool", cluster, second, force=True))
    assert nodes() == 3

    asked = dict(KubernetesVersion=cs("DescribeClusterDetail", cluster)["current_version"], QueryUpgradableVersion=True)
    (metadata,) = cs("DescribeKubernetesVersionMetadata", Region=REGION, ClusterType="ManagedKubernetes", **asked)
    (newer,) = metadata["upgradable_versions"]
    finish(cs("UpgradeCluster", cluster, next_version=newer, master_only=True))
    assert cs("DescribeClusterNodePoolDetail", cluster, first)["node_components"][0]["version"] != newer
    finish(cs("UpgradeClusterNodepool", cluster, first, kubernetes_version=newer))
    assert cs("DescribeClusterNodePoolDetail", cluster, first)["node_components"][0]["version"] == newer


def delete():
    resources = cs("DescribeClusterResources", cluster, with_addon_resources=True)
    assert {"SLB", "NatGateway"} <= {it["resource_type"] for it in resources if it["auto_create"]}
    assert refusal(vpc, "DeleteVSwitch", VSwitchId=switch).code.startswith("DependencyViolation")
    refusal(cs, "DeleteCluster", cluster)
    finish(cs("ModifyCluster", cluster, deletion_protection=False))
    options = [{"resource_type": "SLB", "delete_mode": "delete"}]
    finish(cs("DeleteCluster", cluster, delete_options=options, retain_resources=[network]))
    until("the cluster to go", lambda: not cs("DescribeClustersV1", cluster_id=cluster)["clusters"])
    assert refusal(cs, "DescribeClusterDetail", cluster).code == "ErrorClusterNotFound"
    vpc("DeleteVSwitch", VSwitchId=switch)
    until("the vSwitch to go", lambda: not vpc("DescribeVSwitchAttributes", VSwitchId=switch)["VSwitchId"])
    vpc("DeleteVpc", VpcId=network)
    until("the VPC to go", lambda: not vpc("DescribeVpcs", RegionId=REGION, VpcId=network)["TotalCount"])
    ecs("DeleteKeyPairs", RegionId=REGION, KeyPairNames='["sdk"]')


assert Product("alibabacloud_cs20151215", KEY_ID, SECRET)("DescribeClustersV1")["page_info"]["total_count"] == 4
session = sign_in()
cs, ecs, vpc = (Product("alibabacloud_" + name, *session) for name in ("cs20151215", "ecs20140526", "vpc20160428"))
types = choose_type()
network, switch = lay_foundations()
cluster = create()
read()
change()
delete()
