//! `keelyard status`.

use keelyard_model::{Cluster, ClusterQuery, ClusterStatus, Resources, Usage};
use serde::Serialize;

use crate::output::{note, or_dash, table};
use crate::{Cli, Outcome};

#[derive(Serialize)]
struct Named<'a> {
    name: &'a str,
    #[serde(flatten)]
    status: &'a ClusterStatus,
}

impl Cli {
    pub async fn status(&self, name: Option<String>) -> Outcome {
        let clusters = match &name {
            Some(name) => vec![self.app.cluster_named(name).await?],
            None => self.app.clusters(&ClusterQuery::default()).await?.items,
        };
        if !clusters.is_empty() {
            self.unlock().await?;
        }
        let statuses = self.app.statuses_now(&clusters).await?;
        for Cluster { id, .. } in clusters.iter().filter(|cluster| cluster.source.is_some()) {
            let cluster = self.app.cluster(id).await?;
            if let Some(source) = cluster.source.filter(|source| source.changed) {
                note(format!(
                    "{} has changed in {}; connect it again to update.",
                    cluster.details.name, source.path
                ));
            }
        }
        let named: Vec<_> = clusters
            .iter()
            .zip(&statuses)
            .map(|(cluster, status)| Named { name: &cluster.details.name, status })
            .collect();
        match (name, named.as_slice()) {
            (Some(_), [one]) => self.out.show(one, || in_full(one)),
            _ => self.out.show(&named, || {
                table(
                    &["NAME", "HEALTH", "VERSION", "NODES", "CPU", "MEMORY", "REASON"],
                    named.iter().map(row),
                )
            }),
        }
    }
}

fn row(Named { name, status }: &Named) -> Vec<String> {
    let figures = &status.figures;
    let nodes = figures.nodes;
    let total =
        nodes.control_plane.zip(nodes.workers).map(|(control_plane, workers)| control_plane + workers);
    let share =
        |usage: Usage| {
            let known = usage.requested.zip(usage.allocatable.filter(|allocatable| *allocatable > 0));
            or_dash(known.map(|(requested, allocatable)| {
                format!("{:.0}%", requested as f64 * 100.0 / allocatable as f64)
            }))
        };
    vec![
        (*name).to_owned(),
        status.health.as_str().into(),
        or_dash(figures.version.as_ref()),
        or_dash(nodes.ready.zip(total).map(|(ready, total)| format!("{ready}/{total}"))),
        share(figures.resources.cpu_millis),
        share(figures.resources.memory_bytes),
        status.reason.clone().unwrap_or_default(),
    ]
}

fn in_full(Named { name, status }: &Named) -> Vec<String> {
    let figures = &status.figures;
    let mut lines = vec![format!("{name}: {}", status.health.as_str())];
    lines.extend(status.reason.iter().chain(&status.action).flat_map(|text| text.lines()).map(str::to_owned));
    if status.observed_at.is_none() {
        return lines;
    }
    let [control_plane, workers, ready] =
        [figures.nodes.control_plane, figures.nodes.workers, figures.nodes.ready].map(or_dash);
    let classes = figures
        .storage_classes
        .as_ref()
        .map(|names| if names.is_empty() { "none".into() } else { names.join(", ") });
    lines.push(format!("Version:          {}", or_dash(figures.version.as_ref())));
    lines.push(format!("Nodes:            {control_plane} control plane, {workers} worker, {ready} ready"));
    lines.push(format!("Storage classes:  {}", or_dash(classes)));
    if !figures.not_allowed.is_empty() {
        lines.push(format!("Not allowed:      {}", figures.not_allowed.join(", ")));
    }
    lines.push(String::new());
    lines.extend(match &figures.confined {
        Some(view) => resources(&format!("IN {}", view.namespace), &view.resources),
        None => resources("", &figures.resources),
    });
    lines
}

fn resources(title: &str, resources: &Resources) -> Vec<String> {
    let row = |title: &str, usage: Usage, unit: f64, decimals: usize| {
        let figures = [usage.capacity, usage.allocatable, usage.requested, usage.used];
        let cells = figures
            .map(|figure| or_dash(figure.map(|figure| format!("{:.decimals$}", figure as f64 / unit))));
        [title.to_owned()].into_iter().chain(cells).collect()
    };
    let rows = [
        row("CPU (cores)", resources.cpu_millis, 1000.0, 2),
        row("Memory (GiB)", resources.memory_bytes, f64::from(1 << 30), 2),
        row("Pods", resources.pods, 1.0, 0),
        row("GPUs", resources.gpus, 1.0, 0),
    ];
    table(&[title, "CAPACITY", "ALLOCATABLE", "REQUESTED", "USED"], rows)
}
