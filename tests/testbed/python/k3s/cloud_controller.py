"""All that stands in for a cloud controller: it lifts the taint with which a node waits for one."""

from k3s.kubelet import NODES, UNINITIALIZED

HCLOUD_CHART = "/apis/helm.cattle.io/v1/namespaces/kube-system/helmcharts/hcloud-cloud-controller-manager"
HCLOUD_SECRET = "/api/v1/namespaces/kube-system/secrets/hcloud"


def would_run(config, api):
    if not config["disable-cloud-controller"]:
        return True
    # Without `bootstrap`, the chart's own install job does not tolerate the taint.
    if (api.get(HCLOUD_CHART) or {}).get("spec", {}).get("bootstrap") is not True:
        return False
    return bool((api.get(HCLOUD_SECRET) or {}).get("data", {}).get("token"))


def initialize(config, api, node):
    taints, metadata = node["spec"].get("taints", []), node["metadata"]
    others = [taint for taint in taints if taint["key"] != UNINITIALIZED["key"]]
    if others != taints and would_run(config, api):
        change = {"metadata": {"resourceVersion": metadata["resourceVersion"]}, "spec": {"taints": others}}
        api.patch(f"{NODES}/{metadata['name']}", change)
