"""Uses a project through Hetzner's own SDK, and leaves it empty. Fails at the first surprise.

Usage: hetzner_sdk.py ENDPOINT TOKEN READ_ONLY_TOKEN PUBLIC_KEY

The caller makes the first stop_server action fail.
"""

import sys

from hcloud import APIException, Client
from hcloud.actions import ActionFailedException
from hcloud.firewalls import FirewallRule
from hcloud.load_balancers import (
    LoadBalancerHealthCheck,
    LoadBalancerService,
    LoadBalancerTarget,
    LoadBalancerTargetLabelSelector,
)
from hcloud.networks import NetworkSubnet
from hcloud.servers import ServerCreatePublicNetwork

ENDPOINT, TOKEN, READ_ONLY_TOKEN, PUBLIC_KEY = sys.argv[1:]


def connect(token):
    return Client(token, api_endpoint=ENDPOINT, api_endpoint_hetzner=ENDPOINT, poll_interval=0.02, timeout=30)


def refusal(call):
    try:
        call()
    except APIException as error:
        assert error.correlation_id, "an error has no correlation id"
        return error
    raise AssertionError("the call was not refused")


def wait(*actions):
    for action in actions:
        action.wait_until_finished(max_retries=3000)


client = connect(TOKEN)


def read_catalogue():
    location = client.locations.get_by_name("fsn1")
    assert location.network_zone == "eu-central"
    types = client.server_types.get_all()
    assert len({it.id for it in types}) > 50, "the server types fill more than one page"
    offers = {it.name: offer for it in types for offer in it.locations if offer.location.name == "fsn1"}
    assert offers["cx23"].available and not offers["cx53"].available
    assert offers["cx22"].deprecation.unavailable_after.year == 2026
    images = [client.images.get_by_name_and_architecture("ubuntu-24.04", it) for it in ("x86", "arm")]
    assert images[0].id != images[1].id
    return {"location": location, "server_type": client.server_types.get_by_name("cx23"), "image": images[0]}


def create_first_server(order, network):
    key = client.ssh_keys.create("key", PUBLIC_KEY)
    rule = FirewallRule(direction="in", protocol="tcp", port="22", source_ips=["203.0.113.0/24"])
    firewall = client.firewalls.create("wall", rules=[rule])
    wait(*firewall.actions)
    group = client.placement_groups.create("spread", "spread").placement_group
    address = client.primary_ips.create(type="ipv4", name="api", location=order["location"]).primary_ip
    made = client.servers.create(
        "first",
        **order,
        ssh_keys=[key],
        networks=[network],
        firewalls=[firewall.firewall],
        placement_group=group,
        public_net=ServerCreatePublicNetwork(ipv4=address, enable_ipv6=False),
        labels={"role": "first"},
        user_data="#cloud-config\n",
    )
    assert (made.server.status, made.action.status, made.root_password) == ("initializing", "running", None)
    wait(made.action, *made.next_actions)
    server = client.servers.get_by_name("first")
    assert (server.status, server.private_net[0].ip) == ("running", "10.0.0.2")
    assert server.public_net.ipv4.ip == address.ip
    assert server.placement_group.servers == [server.id]
    assert refusal(firewall.firewall.delete).code == "resource_in_use"
    assert refusal(address.delete).code == "must_be_unassigned"
    return server


def create_balancer(order, network):
    check = LoadBalancerHealthCheck(protocol="tcp", port=6443, interval=5, timeout=3, retries=2)
    service = LoadBalancerService("tcp", 6443, 6443, proxyprotocol=False, health_check=check)
    selector = LoadBalancerTargetLabelSelector("role=first")
    made = client.load_balancers.create(
        "api",
        client.load_balancer_types.get_by_name("lb11"),
        location=order["location"],
        network=network,
        services=[service],
        targets=[LoadBalancerTarget(type="label_selector", label_selector=selector, use_private_ip=True)],
    )
    wait(made.action)
    balancer = client.load_balancers.get_by_id(made.load_balancer.id)
    assert balancer.public_net.ipv4.ip and balancer.private_net[0].ip == "10.0.0.3"
    assert balancer.services[0].health_check.interval == 5
    assert balancer.targets[0].label_selector.selector == "role=first"


def page_through_servers(order):
    made = [client.servers.create(f"many-{n}", **order, labels={"role": "many"}) for n in range(55)]
    assert all(it.root_password for it in made)
    wait(*[action for it in made for action in it.next_actions])
    first_page = client.servers.get_list(label_selector="role in (many)")
    assert (len(first_page.servers), first_page.meta.pagination.last_page) == (25, 3)
    assert [it.id for it in client.servers.get_all(label_selector="role=many")] == [it.server.id for it in made]


def meet_errors(order, server):
    assert refusal(connect("wrong").servers.get_all).code == "unauthorized"
    assert refusal(lambda: connect(READ_ONLY_TOKEN).servers.create("x", **order)).code == "token_readonly"
    assert refusal(lambda: client.servers.get_by_id(1)).code == "not_found"
    assert refusal(lambda: client.servers.create("first", **order)).code == "uniqueness_error"
    assert refusal(lambda: client.servers.create("no_host", **order)).details["fields"][0]["name"] == "name"
    sold_out = {**order, "server_type": client.server_types.get_by_name("cx53")}
    assert refusal(lambda: client.servers.create("big", **sold_out)).code == "resource_unavailable"
    try:
        wait(server.power_off())
        raise AssertionError("the action did not fail")
    except ActionFailedException as failure:
        assert failure.action.error["code"] == "action_failed"


def use_volume(server):
    made = client.volumes.create(10, "data", server=server)
    wait(made.action, *made.next_actions)
    volume = client.volumes.get_by_name("data")
    assert volume.server.id == server.id
    wait(volume.detach())
    volume.delete()


def delete_everything():
    wait(*[server.delete() for server in client.servers.get_all()])
    for kind in ("load_balancers", "primary_ips", "firewalls", "placement_groups", "networks", "ssh_keys"):
        for resource in getattr(client, kind).get_all():
            resource.delete()


def main():
    order = read_catalogue()
    subnet = NetworkSubnet(type="cloud", ip_range="10.0.0.0/24", network_zone="eu-central")
    network = client.networks.create("net", "10.0.0.0/16", subnets=[subnet])
    server = create_first_server(order, network)
    create_balancer(order, network)
    page_through_servers(order)
    meet_errors(order, server)
    use_volume(server)
    delete_everything()


main()
