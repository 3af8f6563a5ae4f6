"""All that stands in for a cloud controller: it lifts the taint with which a node waits for one."""

import base64
import ssl

from k3s.client import Client, trusting
from k3s.common import Failure, parse_documents
from k3s.kubelet import NODES, UNINITIALIZED

CHARTS = "/apis/helm.cattle.io/v1/namespaces/kube-system/helmcharts"
SECRETS = "/api/v1/namespaces/kube-system/secrets"


def installed_chart(api, name):
    spec = (api.get(f"{CHARTS}/{name}") or {}).get("spec", {})
    # Without `bootstrap`, the chart's own install job does not tolerate the taint.
    return spec if spec.get("bootstrap") is True else None


def secret(api, name, key):
    return base64.b64decode((api.get(f"{SECRETS}/{name}") or {}).get("data", {}).get(key, "")).decode()


def harvester_login(api, chart):
    """Harvester's API and the VMs' namespace, from the kubeconfig in the Secret that the chart names."""

    def named(kind, name):
        return {entry["name"]: entry[kind] for entry in kubeconfig[f"{kind}s"]}[name]

    try:
        [values] = parse_documents(chart["valuesContent"])
        [kubeconfig] = parse_documents(secret(api, values["cloudConfig"]["secretName"], "cloud-config"))
        context = named("context", kubeconfig["current-context"])
        cluster, user = named("cluster", context["cluster"]), named("user", context["user"])
        authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
        return Client(cluster["server"], trusting(authority), f"Bearer {user['token']}"), context["namespace"]
    except (LookupError, TypeError, ValueError, ssl.SSLError) as error:
        raise Failure(f"harvester-cloud-provider has no usable cloud-config: {error!r}") from None


def learn_about(config, api, name):
    """What the controller adds to the node's spec, or None while no controller would run."""
    if not config["disable-cloud-controller"]:
        return {}
    if installed_chart(api, "hcloud-cloud-controller-manager") and secret(api, "hcloud", "token"):
        return {}
    if chart := installed_chart(api, "harvester-cloud-provider"):
        harvester, namespace = harvester_login(api, chart)
        machine = harvester.call("GET", f"/apis/kubevirt.io/v1/namespaces/{namespace}/virtualmachines/{name}")
        return {"providerID": f"harvester://{machine['metadata']['uid']}"}
    return None


def initialize(config, api, node):
    taints, metadata = node["spec"].get("taints", []), node["metadata"]
    others = [taint for taint in taints if taint["key"] != UNINITIALIZED["key"]]
    if others != taints and (learnt := learn_about(config, api, metadata["name"])) is not None:
        # A provider ID that the kubelet gave stays.
        spec = learnt | node["spec"] | {"taints": others}
        change = {"metadata": {"resourceVersion": metadata["resourceVersion"]}, "spec": spec}
        api.patch(f"{NODES}/{metadata['name']}", change)
