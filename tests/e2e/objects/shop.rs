//! The objects that the sitting works on. No controller runs, so their status is set here.

use keelyard_testbed::ControlPlane;
use serde_json::{Value, json};

use super::MARKUP;

pub fn populate(plane: &ControlPlane) {
    plane.add_node("worker-1", false, "4", "16Gi");
    plane.apply(
        "
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: 'shop/web:1.4'}]}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: look, namespace: shop}, data: {colour: blue, size: small}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: spare, namespace: shop}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop}, stringData: {password: correct-horse}}
---
{apiVersion: v1, kind: Secret, metadata: {name: other, namespace: shop}, stringData: {password: unasked}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: keep-web, namespace: shop}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: scaler}
rules:
- {apiGroups: ['', apps], resources: [pods, nodes, namespaces, deployments], verbs: [get, list, watch]}
- {apiGroups: [apps], resources: [deployments/scale], verbs: [get, patch]}
",
    );
    plane.kubectl(&["create", "clusterrolebinding", "scaler", "--clusterrole=scaler", "--user=alice"]);

    let pod = |metadata: Value| {
        let containers = [json!({ "name": "main", "image": "shop/web:1.4" })];
        let spec =
            json!({ "nodeName": "worker-1", "terminationGracePeriodSeconds": 0, "containers": containers });
        plane.apply(
            &json!({ "apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec }).to_string(),
        );
    };
    let uid = read(plane, "deployment/web", ".metadata.uid");
    let owner = json!({ "apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": uid, "controller": true });
    pod(json!({ "name": "by-hand", "namespace": "shop" }));
    pod(json!({
        "name": "web-1", "namespace": "shop", "ownerReferences": [owner],
        "labels": { "app": "web" }, "annotations": { "note": MARKUP },
    }));
    let conditions = json!([
        { "type": "Ready", "status": "True" },
        { "type": "example.com/Warm", "status": "False", "reason": "CacheEmpty", "message": MARKUP },
    ]);
    let containers = json!([{
        "name": "main", "image": "shop/web:1.4", "imageID": "", "ready": true, "restartCount": 3, "state": { "running": {} },
    }]);
    let status = json!({ "phase": "Running", "conditions": conditions, "containerStatuses": containers });
    set_status(plane, "pod/web-1", status);
    let budget = json!({
        "observedGeneration": 1, "disruptionsAllowed": 0, "currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1,
    });
    set_status(plane, "pdb/keep-web", budget);

    let uid = read(plane, "pod/web-1", ".metadata.uid");
    let event = json!({
        "apiVersion": "v1", "kind": "Event", "metadata": { "name": "web-1.1", "namespace": "shop" },
        "involvedObject": { "apiVersion": "v1", "kind": "Pod", "namespace": "shop", "name": "web-1", "uid": uid },
        "type": "Warning", "reason": "Unhealthy", "message": MARKUP, "count": 4,
    });
    plane.apply(&event.to_string());
}

fn set_status(plane: &ControlPlane, object: &str, status: Value) {
    let patch = json!({ "status": status }).to_string();
    plane.kubectl(&["-n", "shop", "patch", object, "--subresource=status", "--type=merge", "-p", &patch]);
}

pub fn set_data(plane: &ControlPlane, key: &str, value: &str) {
    plane.kubectl(&[
        "-n",
        "shop",
        "patch",
        "configmap/look",
        "-p",
        &json!({ "data": { key: value } }).to_string(),
    ]);
}

pub fn read(plane: &ControlPlane, object: &str, path: &str) -> String {
    plane.kubectl(&["-n", "shop", "get", object, "--ignore-not-found", "-o", &format!("jsonpath={{{path}}}")])
}
