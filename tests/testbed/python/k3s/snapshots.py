"""Real etcd snapshots, their ETCDSnapshotFile objects, and the restore."""

import os
import re
import shutil
import tempfile
import time
import zipfile

from k3s import bootstrap, datastore, pki
from k3s.client import digest
from k3s.common import SERVER, Failure, log, output, save, timestamp, tool

FOLDER = f"{SERVER}/db/snapshots"
RESET_FLAG = f"{SERVER}/db/reset-flag"
OBJECTS = "/apis/k3s.cattle.io/v1/etcdsnapshotfiles"


def take(config, prefix):
    if "/" in prefix:
        raise Failure(f"invalid snapshot name {prefix}")
    os.makedirs(FOLDER, 0o700, exist_ok=True)
    name = f"{prefix}-{config.name}-{int(time.time())}"
    path = f"{FOLDER}/{name}"
    output(tool("etcdctl"), f"--endpoints={datastore.PLAIN_URL}", "snapshot", "save", path)
    if not config["etcd-snapshot-compress"]:
        return name
    with zipfile.ZipFile(f"{path}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, name)
    os.remove(path)
    return f"{name}.zip"


def describe(node_name):
    objects = []
    for name in os.listdir(FOLDER) if os.path.isdir(FOLDER) else []:
        path, stamp = f"{FOLDER}/{name}", re.search(r"-(\d{10})(\.zip)?$", name)
        slug = re.sub(r"[^a-z0-9.]+", "-", name.lower())
        objects.append(
            {
                "apiVersion": "k3s.cattle.io/v1",
                "kind": "ETCDSnapshotFile",
                "metadata": {
                    "name": f"local-{slug}-{digest(node_name + path)[:6]}",
                    "labels": {"etcd.k3s.cattle.io/snapshot-storage-node": node_name},
                },
                "spec": {"snapshotName": name, "nodeName": node_name, "location": f"file://{path}"},
                "status": {
                    "size": str(os.path.getsize(path)),
                    "readyToUse": True,
                    "creationTime": timestamp(int(stamp[1]) if stamp else os.path.getmtime(path)),
                },
            }
        )
    return sorted(objects, key=lambda each: (each["status"]["creationTime"], each["spec"]["snapshotName"]))


def publish(api, node_name, objects):
    wanted = {each["metadata"]["name"]: each for each in objects}
    for known in api.items(OBJECTS):
        if known["spec"]["nodeName"] == node_name and not wanted.pop(known["metadata"]["name"], None):
            api.delete(f"{OBJECTS}/{known['metadata']['name']}")
    for each in wanted.values():
        api.create(OBJECTS, each)


def restore(config, path):
    if not os.path.isfile(path):
        raise Failure(f"etcd: snapshot path does not exist: {path}")
    datastore.set_aside(datastore.FOLDER)
    name, peer = datastore.new_name(config), datastore.peer_url(config.address)
    with tempfile.TemporaryDirectory() as unpacked:
        if path.endswith(".zip"):
            if not zipfile.is_zipfile(path):
                raise Failure("zip: not a valid zip file")
            with zipfile.ZipFile(path) as archive:
                path = archive.extract(archive.namelist()[0], unpacked)
        output(
            tool("etcdutl", "etcdctl"),
            "snapshot",
            "restore",
            path,
            f"--data-dir={unpacked}/etcd",
            f"--name={name}",
            f"--initial-cluster={name}={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster-token={name}",
        )
        os.makedirs(os.path.dirname(datastore.FOLDER), exist_ok=True)
        shutil.move(f"{unpacked}/etcd", datastore.FOLDER)
    save(f"{datastore.FOLDER}/name", name)


def reset_cluster(config):
    path, password = config["cluster-reset-restore-path"], bootstrap.server_password(config)
    if config["server"]:
        raise Failure(
            "cannot perform cluster-reset while server URL is set - remove server from configuration before resetting"
        )
    if not password:
        raise Failure(f"{SERVER}/token does not exist, please pass --token to complete the restoration")
    if path:
        # k3s changes to its data folder first, so a relative path starts there.
        restore(config, os.path.join(SERVER, path))
    elif os.path.exists(RESET_FLAG) or not datastore.is_initialized():
        raise Failure("there is no etcd cluster to reset, or its membership was previously reset")
    save(RESET_FLAG, "")
    # As in k3s, a wrong token shows only now, when the old data has been moved aside.
    bootstrap.install(
        bootstrap.unseal(datastore.read_alone(datastore.FOLDER, bootstrap.PREFIX), password), overwrite=True
    )
    bootstrap.write_tokens()
    pki.renew_server(config)
    log(
        "Managed etcd cluster membership has been reset, restart without --cluster-reset flag now. "
        "Backup and delete ${datadir}/server/db on each peer etcd server and rejoin the nodes"
    )
