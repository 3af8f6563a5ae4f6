"""Connects the caller's network namespace to bridges of the switch."""

from system.layout import run


def set_kernel(name, value):
    with open(f"/proc/sys/net/ipv4/{name}", "w") as setting:
        setting.write(str(value))


def plug_in(switch, cards, forwarding=False):
    # Linux would otherwise answer for a private address on the public card.
    set_kernel("conf/all/arp_ignore", 1)
    set_kernel("ip_forward", int(forwarding))
    run("ip", "link", "set", "lo", "addrgenmode", "none", "up")
    for card in cards:
        name, port, mtu = card["name"], card["port"], card["mtu"]
        changes = [
            f"link add name {name} address {card['mac']} mtu {mtu} type veth peer name {port} mtu {mtu} netns {switch}",
            f"address add {card['address']} dev {name}",
            f"link set {name} addrgenmode none up",
            *([f"route add default via {card['gateway']}"] if card["gateway"] else []),
        ]
        run("ip", "-batch", "-", input="\n".join(changes))
        run("nsenter", "--target", str(switch), "--net", "ip", "link", "set", port, "master", card["bridge"], "up")
