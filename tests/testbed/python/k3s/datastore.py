"""The real etcd of one server."""

import base64
import os
import time

from k3s.client import Client
from k3s.common import SERVER, TLS, Failure, Program, keep_trying, log, read, save

FOLDER = f"{SERVER}/db/etcd"
# Without cluster-init k3s uses SQLite. An etcd in this folder plays its part, and admits no other server.
SQLITE = f"{SERVER}/db/state.db"
PLAIN_URL = "http://127.0.0.1:2382"
client = Client(PLAIN_URL)


def call(what, **arguments):
    return client.call("POST", f"/v3/{what}", arguments)


def encode(text):
    return base64.b64encode(text.encode()).decode()


def put(key, value):
    call("kv/put", key=encode(key), value=encode(value))


def under(prefix):
    found = call("kv/range", key=encode(prefix), range_end=encode(prefix + "~")).get("kvs", [])
    return {base64.b64decode(pair["key"]).decode(): base64.b64decode(pair["value"]).decode() for pair in found}


def members():
    return call("cluster/member/list")["members"]


def peer_url(address):
    return f"https://{address}:2380"


def address_of(member):
    return member["peerURLs"][0].removeprefix("https://").removesuffix(":2380")


def is_initialized(folder=FOLDER):
    return os.path.isdir(f"{folder}/member/wal")


def new_name(config):
    return f"{config.name}-{os.urandom(4).hex()}"


def member_name(config, folder):
    if not read(f"{folder}/name"):
        save(f"{folder}/name", new_name(config))
    os.chmod(folder, 0o700)
    return read(f"{folder}/name")


def admit(name, address):
    """Adds a learner, and gives the cluster as the newcomer must be told it."""
    for member in members():
        if member.get("name", name) != name and member["name"].rpartition("-")[0] == name.rpartition("-")[0]:
            raise Failure("duplicate node name found, please use a unique name for this node")
    if not any(address_of(member) == address and member.get("name", name) == name for member in members()):
        call("cluster/member/add", peerURLs=[peer_url(address)], isLearner=True)
    return ",".join(f"{member.get('name', name)}={member['peerURLs'][0]}" for member in members())


def start(config, folder, joining=None):
    name, peer = member_name(config, folder), peer_url(config.address)
    flags = {
        "name": name,
        "data-dir": folder,
        "heartbeat-interval": 200,
        "election-timeout": 2000,
        "listen-client-urls": f"https://127.0.0.1:2379,https://{config.address}:2379,{PLAIN_URL}",
        "advertise-client-urls": f"https://{config.address}:2379",
        "listen-peer-urls": peer,
        "initial-advertise-peer-urls": peer,
        "initial-cluster": joining or f"{name}={peer}",
        "initial-cluster-token": name,
        "initial-cluster-state": "existing" if joining else "new",
    }
    for prefix, leaf, authority in (("", "server-client", "server-ca"), ("peer-", "peer-server-client", "peer-ca")):
        flags[f"{prefix}cert-file"], flags[f"{prefix}key-file"] = f"{TLS}/etcd/{leaf}.crt", f"{TLS}/etcd/{leaf}.key"
        flags[f"{prefix}trusted-ca-file"], flags[f"{prefix}client-cert-auth"] = f"{TLS}/etcd/{authority}.crt", "true"
    return Program("etcd", flags)


def was_removed(etcd, folder):
    """Leaves the mark that makes the next start set the old data aside."""
    if etcd.is_running() or not any(sign in read(etcd.log) for sign in ("permanently removed", "has been removed")):
        return False
    if not os.path.exists(f"{folder}/tombstone"):
        save(f"{folder}/tombstone", "")
        log("this node has been removed from the cluster, please restart k3s to rejoin the cluster")
    return True


def set_aside(folder):
    if os.path.exists(folder):
        os.rename(folder, f"{folder}-old-{time.time_ns()}")


def read_alone(folder, prefix):
    """Makes the folder a cluster of one, and reads from it."""
    flags = {
        "data-dir": folder,
        "force-new-cluster": "true",
        "listen-client-urls": PLAIN_URL,
        "advertise-client-urls": PLAIN_URL,
    }
    etcd = Program("etcd", flags)
    try:
        return keep_trying("for etcd", lambda: under(prefix), etcd.check)
    finally:
        etcd.stop(10)
