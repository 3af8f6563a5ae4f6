"""Takes a cluster through its life with STACKIT's own SDK, signed in by key. Fails at the first surprise.

Usage: ske_sdk.py ENDPOINT PROJECT KEY_FILE CREDENTIALS_FILE

The caller has enabled the service, and made the cluster "legacy".
"""

import base64
import sys
import time
from datetime import datetime, timezone

import yaml
from cryptography import x509
from stackit.core.configuration import Configuration
from stackit.ske import models
from stackit.ske.api.default_api import DefaultApi
from stackit.ske.exceptions import ApiException

ENDPOINT, PROJECT, KEY_FILE, CREDENTIALS_FILE = sys.argv[1:]
REGION = "eu01"
OURS = (PROJECT, REGION, "sdk")

api = DefaultApi(
    Configuration(
        service_account_key_path=KEY_FILE,
        # Or the SDK would read the developer's own.
        credentials_file_path=CREDENTIALS_FILE,
        custom_endpoint=f"{ENDPOINT}/ske",
        custom_token_endpoint=f"{ENDPOINT}/token",
    )
)


def refusal(call):
    try:
        call()
    except ApiException as error:
        return error.status
    raise AssertionError("the call was not refused")


def until(probe):
    deadline = time.monotonic() + 60
    while not (found := probe()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def reaches(state):
    def probe():
        cluster = api.get_cluster(*OURS)
        error = cluster.status.error
        assert not (error and error.code == "SKE_QUOTA_EXCEEDED"), "the cluster is over the quota"
        return cluster if cluster.status.aggregated == state else None

    return until(probe)


def names():
    return sorted(cluster.name for cluster in api.list_clusters(PROJECT, REGION).items)


def create():
    everything = api.list_provider_options(REGION).kubernetes_versions
    options = api.list_provider_options(REGION, version_state="SUPPORTED")
    assert {it.state for it in options.kubernetes_versions} == {"supported"} != {it.state for it in everything}
    versions = sorted(it.version for it in options.kubernetes_versions)
    image = options.machine_images[0]
    pool = models.Nodepool(
        name="workers",
        availabilityZones=[options.availability_zones[0].name],
        minimum=2,
        maximum=3,
        maxSurge=1,
        allowSystemComponents=True,
        machine=models.Machine(
            type=options.machine_types[0].name,
            image=models.Image(name=image.name, version=image.versions[0].version),
        ),
        volume=models.Volume(size=20, type=options.volume_types[0].name),
        taints=[models.Taint(key="only", value="web", effect="NoSchedule")],
    )
    order = models.CreateOrUpdateClusterPayload(kubernetes=models.Kubernetes(version=versions[0]), nodepools=[pool])
    assert api.create_or_update_cluster(*OURS, order).status.aggregated == "STATE_CREATING"
    assert reaches("STATE_HEALTHY").nodepools[0].taints[0].key == "only"
    assert names() == ["legacy", "sdk"]
    return versions


def update(versions):
    cluster = api.get_cluster(*OURS)
    cluster.nodepools[0].minimum = 3

    def order(version):
        return models.CreateOrUpdateClusterPayload(
            kubernetes=models.Kubernetes(version=version), nodepools=cluster.nodepools, maintenance=cluster.maintenance
        )

    assert api.create_or_update_cluster(*OURS, order(versions[-1])).status.aggregated == "STATE_RECONCILING"
    updated = reaches("STATE_HEALTHY")
    assert (updated.kubernetes.version, updated.nodepools[0].minimum) == (versions[-1], 3)
    assert refusal(lambda: api.create_or_update_cluster(*OURS, order(versions[0]))) == 400


def sign_in():
    assert refusal(lambda: api.create_kubeconfig(*OURS, models.CreateKubeconfigPayload(expirationSeconds="599"))) == 400
    reply = api.create_kubeconfig(*OURS, models.CreateKubeconfigPayload(expirationSeconds="900"))
    pem = base64.b64decode(yaml.safe_load(reply.kubeconfig)["users"][0]["user"]["client-certificate-data"])
    assert x509.load_pem_x509_certificate(pem).not_valid_after_utc == reply.expiration_timestamp
    assert 600 < (reply.expiration_timestamp - datetime.now(timezone.utc)).total_seconds() <= 900


def sleep_and_rotate():
    api.trigger_hibernate(*OURS)
    assert reaches("STATE_HIBERNATED").status.hibernated
    api.trigger_wakeup(*OURS)
    assert not reaches("STATE_HEALTHY").status.hibernated
    api.start_credentials_rotation(*OURS)
    assert reaches("STATE_HEALTHY").status.credentials_rotation.phase == "PREPARED"
    api.complete_credentials_rotation(*OURS)
    status = reaches("STATE_HEALTHY").status
    assert status.credentials_rotation.last_completion_time >= status.credentials_rotation.last_initiation_time


def delete():
    api.delete_cluster(*OURS)
    until(lambda: names() == ["legacy"])
    assert refusal(lambda: api.get_cluster(*OURS)) == 404


update(create())
sign_in()
sleep_and_rotate()
delete()
