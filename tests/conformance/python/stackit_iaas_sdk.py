"""Builds and removes a small cluster's resources with STACKIT's SDKs, which find the key through the environment.

Usage: stackit_iaas_sdk.py ENDPOINT PROJECT_ID PUBLIC_KEY
"""

import base64
import sys
import time
from uuid import UUID

from stackit import iaas, loadbalancer
from stackit.core.configuration import Configuration

ENDPOINT, PROJECT_ID, PUBLIC_KEY = sys.argv[1:]
REGION, ZONE = "eu01", "eu01-1"
HERE = (UUID(PROJECT_ID), REGION)
BALANCERS_HERE = (PROJECT_ID, REGION)
LABELS = {"made-by": "sdk"}


def connect(package, service):
    addresses = {"custom_endpoint": f"{ENDPOINT}/{service}", "custom_token_endpoint": f"{ENDPOINT}/token"}
    return package.DefaultApi(Configuration(**addresses))


api, balancers = connect(iaas, "iaas"), connect(loadbalancer, "load-balancer")


def refusal(call):
    """The HTTP status, or None if the call succeeds."""
    try:
        call()
    except (iaas.ApiException, loadbalancer.ApiException) as error:
        return error.status
    return None


def until(probe):
    deadline = time.monotonic() + 90
    while not (found := probe()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def leaves(status, read):
    return until(lambda: found if (found := read()).status != status else None)


def choose_image():
    assert api.get_project_details(HERE[0]).status == "CREATED"
    assert ZONE in api.list_availability_zones(REGION).items
    assert "g2i.1" not in [it.name for it in api.list_machine_types(*HERE, filter="vcpus >= 2").items]
    assert api.list_volume_performance_classes(*HERE).items
    usable = [it for it in api.list_images(*HERE).items if (it.status, it.scope) == ("AVAILABLE", "public")]
    [image] = [it for it in usable if (it.config.operating_system_version, it.config.architecture) == ("24.04", "x86")]
    return image


def create_network():
    wishes = {"name": "sdk", "labels": LABELS, "ipv4": {"prefixLength": 24, "nameservers": ["192.0.2.53"]}}
    created = api.create_network(*HERE, iaas.CreateNetworkPayload.from_dict(wishes))
    network = leaves("CREATING", lambda: api.get_network(*HERE, created.id))
    assert (network.status, network.ipv4.prefixes) == ("CREATED", ["10.0.0.0/24"])
    return network


def create_group():
    group = api.create_security_group(*HERE, iaas.CreateSecurityGroupPayload(name="sdk", labels=LABELS))
    ssh = {"direction": "ingress", "protocol": "tcp", "portRange": {"min": 22, "max": 22}, "ipRange": "192.0.2.0/24"}
    rule = api.create_security_group_rule(*HERE, group.id, iaas.CreateSecurityGroupRulePayload.from_dict(ssh))
    assert (rule.protocol.number, rule.port_range.max) == (6, 22)
    return group


def create_server(machine_type, image, networking):
    order = {
        "name": "sdk",
        "machineType": machine_type,
        "availabilityZone": ZONE,
        # The SDK cannot tell the two forms apart in a dictionary.
        "networking": iaas.CreateServerPayloadAllOfNetworking(networking),
        "bootVolume": {"size": 20, "source": {"type": "image", "id": image.id}},
        "keypairName": "sdk",
        "userData": base64.b64encode(b"#cloud-config\n").decode(),
        "labels": LABELS,
    }
    created = api.create_server(*HERE, iaas.CreateServerPayload(**order))
    assert created.status == "CREATING"
    return leaves("CREATING", lambda: api.get_server(*HERE, created.id, details=True))


def use_balancer(network, target):
    address = api.create_public_ip(*HERE, iaas.CreatePublicIPPayload(labels=LABELS))
    assert "p10" in [plan.plan_id for plan in balancers.list_plans(REGION).valid_plans]
    order = loadbalancer.CreateLoadBalancerPayload.from_dict(
        {
            "name": "sdk",
            "externalAddress": address.ip,
            "networks": [{"networkId": network.id, "role": "ROLE_LISTENERS_AND_TARGETS"}],
            "listeners": [{"displayName": "api", "port": 6443, "protocol": "PROTOCOL_TCP", "targetPool": "api"}],
            "targetPools": [{"name": "api", "targetPort": 6443}],
        }
    )
    balancers.create_load_balancer(*BALANCERS_HERE, order)
    assert refusal(lambda: balancers.create_load_balancer(*BALANCERS_HERE, order)) == 409

    def read():
        return balancers.get_load_balancer(*BALANCERS_HERE, "sdk")

    assert leaves("STATUS_PENDING", read).status == "STATUS_READY"
    pool = {"name": "api", "targetPort": 6443, "targets": [{"displayName": "sdk", "ip": target}]}
    balancers.update_target_pool(*BALANCERS_HERE, "sdk", "api", loadbalancer.UpdateTargetPoolPayload.from_dict(pool))
    change = loadbalancer.UpdateLoadBalancerPayload.from_dict(read().to_dict() | {"labels": LABELS})
    balancers.update_load_balancer(*BALANCERS_HERE, "sdk", change)
    [listed] = balancers.list_load_balancers(*BALANCERS_HERE).load_balancers
    assert (listed.labels, listed.target_pools[0].targets[0].ip) == (LABELS, target)
    assert balancers.get_quota(*BALANCERS_HERE).used_load_balancers == 1
    balancers.delete_load_balancer(*BALANCERS_HERE, "sdk")
    until(lambda: refusal(read) == 404)


def main():
    image, network, group = choose_image(), create_network(), create_group()
    api.create_key_pair(iaas.CreateKeyPairPayload(name="sdk", publicKey=PUBLIC_KEY))
    nic = api.create_nic(*HERE, network.id, iaas.CreateNicPayload(securityGroups=[group.id]))
    server = create_server("g2i.1", image, iaas.CreateServerNetworkingWithNics(nicIds=[nic.id]))
    assert server.status == "ACTIVE", server.error_message
    failed = create_server("g2i.8", image, iaas.CreateServerNetworking(networkId=network.id))
    assert failed.status == "ERROR" and "No valid host" in failed.error_message
    assert api.list_quotas(*HERE).quotas.vcpu.usage == 9

    address = api.create_public_ip(*HERE, iaas.CreatePublicIPPayload(labels=LABELS))
    api.add_public_ip_to_server(*HERE, server.id, address.id)
    api.update_nic(*HERE, network.id, nic.id, iaas.UpdateNicPayload.from_dict({"allowedAddresses": ["10.42.0.0/16"]}))
    [shown] = api.list_servers(*HERE, details=True, label_selector="made-by=sdk").items[0].nics
    assert (shown.public_ip, shown.allowed_addresses[0].actual_instance) == (address.ip, "10.42.0.0/16")
    api.stop_server(*HERE, server.id)
    assert leaves("STOPPING", lambda: api.get_server(*HERE, server.id)).power_status == "STOPPED"
    use_balancer(network, nic.ipv4)

    assert refusal(lambda: api.delete_network(*HERE, network.id)) == 409
    for doomed in (server, failed):
        api.delete_server(*HERE, doomed.id)
    until(lambda: not api.list_servers(*HERE).items)
    api.delete_volume(*HERE, server.boot_volume.id)
    for address in api.list_public_ips(*HERE, label_selector="made-by=sdk").items:
        api.delete_public_ip(*HERE, address.id)
    api.delete_nic(*HERE, network.id, nic.id)
    api.delete_security_group(*HERE, group.id)
    api.delete_key_pair("sdk")
    api.delete_network(*HERE, network.id)
    until(lambda: refusal(lambda: api.get_network(*HERE, network.id)) == 404)


main()
