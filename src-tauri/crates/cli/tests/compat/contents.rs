//! Every row of a database, read through the store. A sealed value is opened, and given as its SHA-256.

use std::collections::{BTreeMap, BTreeSet};

use keelyard_model::{Marks, Secret, Timestamp};
use keelyard_store::{ClusterRecord, Store};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// The rows by table, in a fixed order.
#[derive(Default)]
pub struct Contents(pub BTreeMap<&'static str, Vec<Value>>);

impl Contents {
    pub async fn of(store: &Store) -> Self {
        let mut contents = Self::default();
        contents.add("vault", json!({"mode": store.vault_mode().await.unwrap()}));
        let seen = store.revisions().await.unwrap();
        contents.add("revisions", json!([seen.registry, seen.operations, seen.vault]));
        contents.add_accounts(store).await;
        contents.add_clusters(store).await;
        contents.add_operations(store).await;
        contents.add_attention(store).await;
        contents
    }

    fn add(&mut self, table: &'static str, row: Value) {
        self.0.entry(table).or_default().push(row);
    }

    async fn add_accounts(&mut self, store: &Store) {
        let mut accounts = store.accounts().await.unwrap();
        accounts.sort_by(|a, b| a.name.cmp(&b.name));
        for account in accounts {
            let fields = store.account_fields(&account.id).await.unwrap().unwrap();
            let fields = BTreeMap::from_iter(fields.iter().map(|(key, value)| (key, digest(value.expose()))));
            self.add("accounts", json!({"account": account, "fields": fields}));
        }
        let mut guests = store.guests().await.unwrap();
        guests.sort_by(|a, b| a.request.guest.cmp(&b.request.guest));
        for guest in guests {
            let kubeconfig = store.guest_kubeconfig(&guest.id).await.unwrap();
            self.add(
                "guests",
                json!({"guest": guest, "kubeconfig": kubeconfig.map(|it| digest(it.expose()))}),
            );
        }
    }

    async fn add_clusters(&mut self, store: &Store) {
        let mut records = store.clusters().await.unwrap();
        records.sort_by(|a, b| a.name().cmp(b.name()));
        let mut credentials = BTreeSet::new();
        for record in &records {
            self.add_record(record);
            let cluster = record.name();
            for (name, secret) in store.secrets(record.id()).await.unwrap() {
                let (sealed, kubeconfig) = (digest(secret.expose()), part(&secret, "kubeconfig"));
                let row =
                    json!({"cluster": cluster, "name": name, "sealed": sealed, "kubeconfig": kubeconfig});
                self.add("secrets", row);
            }
            if let Some(credential) = record.credential.as_ref().filter(|it| credentials.insert(*it))
                && let Some(secret) = store.sign_in(credential).await.unwrap()
            {
                let (sealed, issued) = (digest(secret.expose()), part(&secret, "credential"));
                self.add("sign_ins", json!({"cluster": cluster, "sealed": sealed, "issued": issued}));
            }
            for sample in store.samples(record.id(), u32::MAX, last_sampled()).await.unwrap() {
                self.add("samples", json!({"cluster": cluster, "sample": sample}));
            }
        }
    }

    fn add_record(&mut self, record: &ClusterRecord) {
        let (mut cluster, name) = (record.cluster.clone(), record.name());
        if let Some(status) = cluster.status.take() {
            self.add("statuses", json!({"cluster": name, "status": status}));
        }
        if cluster.marks != Marks::default() {
            self.add("marks", json!({"cluster": name, "marks": cluster.marks}));
        }
        if let Some(link) = cluster.cloud.as_ref().filter(|link| link.checked_at.is_some()) {
            self.add(
                "costs",
                json!({"cluster": name, "monthly": link.monthly, "checkedAt": link.checked_at}),
            );
        }
        let row = json!({
            "cluster": cluster, "spec": record.spec, "account": record.account,
            "credential": record.credential, "accessRevision": record.access_revision,
        });
        self.add("clusters", row);
    }

    async fn add_operations(&mut self, store: &Store) {
        for it in store.operations(u32::MAX).await.unwrap().into_iter().rev() {
            let row = json!({
                "id": it.id, "clusterId": it.cluster_id, "clusterName": it.cluster_name, "kind": it.kind,
                "title": it.title, "state": it.state, "spec": it.spec, "previousSpec": it.previous_spec,
                "plan": it.plan, "error": it.error, "leftovers": it.leftovers, "startedAt": it.started_at,
                "finishedAt": it.finished_at, "cancelRequested": store.is_cancel_requested(&it.id).await.unwrap(),
            });
            self.add("operations", row);
            for (id, step) in it.steps {
                let agreed_to = store.agreed_to(&it.id, &id).await.unwrap();
                let row = json!({"of": it.title, "id": id, "run": step.run, "output": step.output, "agreedTo": agreed_to});
                self.add("steps", row);
            }
        }
    }

    async fn add_attention(&mut self, store: &Store) {
        for (key, it) in BTreeMap::from_iter(store.sightings().await.unwrap()) {
            let row = json!({"key": key, "since": it.since, "goneAt": it.gone_at, "notified": it.notified});
            self.add("concerns", row);
        }
        for mute in store.mutes().await.unwrap() {
            self.add("mutes", json!(mute));
        }
    }
}

/// A fixed time in the past, so that no test depends on the date.
pub fn last_sampled() -> Timestamp {
    "2025-01-01T12:00:00Z".parse().unwrap()
}

pub fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// Of one text in a sealed JSON object.
fn part(secret: &Secret, key: &str) -> Option<String> {
    serde_json::from_str::<Value>(secret.expose()).ok()?[key].as_str().map(digest)
}

/// A later release may add fields, and change nothing else.
#[track_caller]
pub fn assert_holds(actual: &Value, expected: &Value, path: &str) {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            for (key, expected) in expected {
                let actual = actual.get(key).unwrap_or_else(|| panic!("{path}.{key} is gone"));
                assert_holds(actual, expected, &format!("{path}.{key}"));
            }
        }
        (Value::Array(actual), Value::Array(expected)) => {
            assert_eq!(actual.len(), expected.len(), "the length of {path}");
            for (position, (actual, expected)) in actual.iter().zip(expected).enumerate() {
                assert_holds(actual, expected, &format!("{path}[{position}]"));
            }
        }
        _ => assert_eq!(actual, expected, "at {path}"),
    }
}
