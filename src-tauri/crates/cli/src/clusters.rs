//! The commands on the registry, and on what is inside a cluster.

use keelyard_app::Interaction;
use keelyard_model::text::count;
use keelyard_model::{Cluster, ClusterPage, ClusterQuery, Error, ErrorCode, NamespaceOutcome, Result};
use serde_json::json;

use crate::adopting::is_adopted;
use crate::arguments::{Edit, List};
use crate::output::{ago, note, or_dash, table};
use crate::prices::last_known;
use crate::{Cli, Outcome, marks};

impl Cli {
    /// Looks the name up first, so that a slip in it is not answered with a passphrase prompt.
    pub async fn unlocked_cluster(&self, name: &str) -> Result<Cluster> {
        let cluster = self.app.cluster_named(name).await?;
        self.unlock().await.map(|()| cluster)
    }

    pub async fn list(&self, options: List) -> Outcome {
        let List { query, label: labels, limit, offset, forgotten } = options;
        let out_of_sight = self.app.forgotten().await?;
        let ClusterPage { items, total } = if forgotten {
            ClusterPage { total: out_of_sight.len(), items: out_of_sight.clone() }
        } else {
            let query = ClusterQuery {
                text: query.unwrap_or_default(),
                labels,
                limit,
                offset,
                ..ClusterQuery::default()
            };
            self.app.clusters(&query).await?
        };
        let mut is_any_priced = false;
        for cluster in &items {
            is_any_priced = is_any_priced || self.is_cluster_priced(cluster).await?;
        }
        self.out.show(&items, || {
            if items.is_empty() || items.len() < total {
                note(format!("Showing {} of {}.", items.len(), count(total, "cluster")));
            }
            if !forgotten && !out_of_sight.is_empty() {
                note(format!(
                    "{} may still be running; see --forgotten.",
                    count(out_of_sight.len(), "forgotten cluster")
                ));
            }
            let mut header = vec!["NAME", "HEALTH", "CHECKED", "VERSION", "PROVIDER", "SERVER", "LABELS"];
            let mut rows: Vec<_> = items.iter().map(row).collect();
            if is_any_priced {
                // Before the labels, which may be long or empty.
                let column = header.len() - 1;
                header.insert(column, "MONTHLY");
                for (row, cluster) in rows.iter_mut().zip(&items) {
                    row.insert(column, or_dash(cluster.cloud.as_ref().and_then(last_known)));
                }
            }
            table(&header, rows)
        })
    }

    pub async fn edit(&self, options: Edit) -> Outcome {
        let Cluster { id, mut details, .. } = self.app.cluster_named(&options.cluster).await?;
        details.name = options.name.unwrap_or(details.name);
        details.alias = options.alias.or(details.alias);
        details.description = options.description.or(details.description);
        details.icon = options.icon.or(details.icon);
        details.dashboard_url = options.dashboard_url.or(details.dashboard_url);
        details.labels.retain(|key, _| !options.remove_label.contains(key));
        details.labels.extend(options.label);
        let cluster = self.app.edit(&id, details).await?;
        self.out.say(&cluster, format!("Saved {}", cluster.details.name))
    }

    pub async fn set_hub(&self, name: &str, hub: bool) -> Outcome {
        self.app.set_hub(&self.app.cluster_named(name).await?.id, hub).await?;
        self.out.say(
            &json!({"name": name, "hub": hub}),
            format!("{name} is {}the hub", if hub { "" } else { "not " }),
        )
    }

    pub async fn forget(&self, name: &str) -> Outcome {
        let cluster = self.app.cluster_named(name).await?;
        self.app.forget(&cluster.id).await?;
        if is_adopted(&cluster) {
            note("It was not destroyed. `keelyard account connect` brings it back.");
        } else if let Some(provider) = &cluster.provider {
            let billed = if self.is_priced(provider) { " and billed" } else { "" };
            note(format!(
                "It was not destroyed, so it may still be running{billed}. `keelyard restore` brings it back."
            ));
        }
        self.out.say(&json!({"name": name}), format!("Forgot {name}"))
    }

    pub async fn restore(&self, name: &str) -> Outcome {
        let forgotten = self.app.forgotten().await?.into_iter().find(|cluster| cluster.details.name == name);
        let forgotten = forgotten.ok_or_else(|| {
            let message = format!("No forgotten cluster is named \"{name}\".");
            Error::new(ErrorCode::NotFound, message, "`keelyard list --forgotten` shows them.")
        })?;
        let cluster = self.app.restore(&forgotten.id).await?;
        self.out.say(&cluster, format!("Restored {}", cluster.details.name))
    }

    pub async fn create_namespace(&self, cluster: &str, name: &str) -> Outcome {
        let id = self.unlocked_cluster(cluster).await?.id;
        let outcome = self.app.create_namespace(&id, name, Interaction::Terminal).await?;
        let line = match outcome {
            NamespaceOutcome::Created => format!("Created the namespace {name}"),
            NamespaceOutcome::AlreadyExists => format!("The namespace {name} already exists"),
        };
        self.out.say(&json!({"name": name, "outcome": outcome}), line)
    }
}

fn row(cluster: &Cluster) -> Vec<String> {
    let status = cluster.status.as_ref();
    let labels: Vec<_> = cluster.details.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let tags: Vec<_> = cluster.hub.then_some("hub").into_iter().chain(marks::words(cluster.marks)).collect();
    let name = &cluster.details.name;
    vec![
        if tags.is_empty() { name.clone() } else { format!("{name} ({})", tags.join(", ")) },
        or_dash(status.map(|status| status.health.as_str())),
        or_dash(status.map(|status| ago(status.checked_at))),
        or_dash(status.and_then(|status| status.figures.version.as_ref())),
        or_dash(cluster.provider.as_ref()),
        or_dash(cluster.endpoint.as_ref().map(|endpoint| &endpoint.server)),
        labels.join(","),
    ]
}
