//! Harvester's cloud provider and CSI driver, and the scoped credential that they read.

use std::collections::BTreeSet;

use keelyard_harvester_api::guest_terms;
use keelyard_k3s::marks::Marks;
use keelyard_k3s::{AddOn, Holdings};
use keelyard_model::{ClusterSpec, Result, Secret};
use keelyard_operations::Subject;
use serde_json::{Value, json};

use crate::estate::Detail;
use crate::{settings, site};

pub const CSI_DRIVER: &str = "driver.harvesterhci.io";
const CHARTS: &str = "https://charts.harvesterhci.io";
const CLOUD_PROVIDER: &str = "harvester-cloud-provider";
const CSI: &str = "harvester-csi-driver";
const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
/// A new node's, and those that the k3s crate allows on servers.
const SERVER_TAINTS: [&str; 3] =
    ["node.cloudprovider.kubernetes.io/uninitialized", CONTROL_PLANE, "CriticalAddonsOnly"];
/// How many earlier Secrets are looked for. Any older one holds a token that has been ended.
const EARLIER_SECRETS: u32 = 3;

/// The charts cannot be told to restart their pods, but do so when the Secret's name changes.
fn secret_name(serial: u32) -> String {
    format!("harvester-credential-{serial}")
}

fn toleration(key: &str, effect: &str) -> Value {
    json!({"key": key, "operator": "Exists", "effect": effect})
}

pub fn all(subject: &Subject, held: &Holdings) -> Result<Vec<AddOn>> {
    let (Detail { fixed, serial, next_serial, .. }, has_csi) =
        (Detail::of(held)?, settings::csi(&subject.spec)?);
    // Without a token these are only planned: its foundation comes before they are set.
    let (serial, kubeconfig) =
        (serial.unwrap_or(next_serial), held.secret.as_ref().map_or("", Secret::expose));
    let name = secret_name(serial);
    let mut secret =
        AddOn::secret(&name, &[("cloud-config", kubeconfig), ("cloud-provider-config", kubeconfig)])
            .read_by(format!("deployments/{CLOUD_PROVIDER}"));
    if has_csi {
        secret = secret.read_by(format!("daemonsets/{CSI}"));
    }
    // Helm replaces a list, and the charts' own miss taints that a spec may have.
    let on_servers: Vec<_> = SERVER_TAINTS.iter().map(|key| toleration(key, "NoSchedule")).collect();
    let taints = subject.spec.pools.iter().flat_map(|pool| Marks::of(pool).taints);
    let mut everywhere: BTreeSet<_> = taints.map(|taint| (taint.key, taint.effect)).collect();
    everywhere.extend(["kubevirt.io/drain", CONTROL_PLANE].map(|key| (key.into(), "NoSchedule".into())));
    let everywhere: Vec<_> = everywhere.iter().map(|(key, effect)| toleration(key, effect)).collect();
    let provider = json!({
        "tolerations": on_servers,
        "kube-vip": {"tolerations": on_servers},
        "cloudConfig": {"secretName": name},
        "global": {"cattle": {"clusterName": site::guest_name(&fixed, subject)}},
    });
    let class = settings::storage_class(&subject.spec)?.unwrap_or_default();
    let driver =
        json!({"cloudConfig": {"secretName": name}, "hostStorageClass": class, "tolerations": everywhere});
    let mut add_ons = vec![secret, AddOn::chart(CHARTS, CLOUD_PROVIDER, "0.2.15", true, &provider)];
    // The driver's chart has a VolumeSnapshotClass. These are never removed, since the user's snapshots would go.
    add_ons.extend(has_csi.then(|| {
        AddOn::chart(
            "https://rke2-charts.rancher.io",
            "rke2-snapshot-controller-crd",
            "5.2.003",
            false,
            &json!({}),
        )
    }));
    let warning = "The storage driver is removed. Its volumes stay in Harvester, but no pod can use them.";
    add_ons.push(AddOn::chart(CHARTS, CSI, "0.1.31", false, &driver).wanted(has_csi).if_removed(warning));
    let earlier = serial.saturating_sub(EARLIER_SECRETS).max(1)..serial;
    add_ons.extend(earlier.map(|serial| AddOn::secret(&secret_name(serial), &[]).wanted(false)));
    Ok(add_ons)
}

pub fn notes(spec: &ClusterSpec) -> Vec<String> {
    let scope = "The cluster gets a credential of its own, never the account's. With it, the cluster can read the \
                 VMs and change any volume or load balancer in its namespace.";
    let mut notes = vec![scope.to_owned()];
    if settings::csi(spec) == Ok(true) {
        notes.push(format!("The storage driver (CSI) is installed. {}", guest_terms().storage_warning));
        let classes = "Both harvester and k3s's local-path are default storage classes. A claim that names none \
                       gets the newer, harvester.";
        notes.push(classes.into());
    }
    notes
}
