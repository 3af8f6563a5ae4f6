//! `keelyard object show`.

use keelyard_app::Interaction::Terminal;
use keelyard_model::text::count;
use keelyard_model::{ObjectControl, ObjectDetails};
use serde::Serialize;

use super::Target;
use crate::output::{ago, minute, or_dash, sections, table, word};
use crate::{Cli, Outcome};

const LONGEST_ANNOTATION: usize = 100;

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    details: ObjectDetails,
    controls: Vec<ObjectControl>,
}

impl Cli {
    pub(super) async fn show_object(&self, target: &Target) -> Outcome {
        let object = self.find_object(target).await?;
        let details = self.app.object_details(&object, Terminal).await?;
        let shown = Shown { details, controls: self.app.object_controls(&object, Terminal).await? };
        self.out.show(&shown, || lines(&shown))
    }
}

fn lines(Shown { details, controls }: &Shown) -> Vec<String> {
    let containers = details.containers.iter().map(|it| {
        let name = format!("{}{}", it.name, if it.init { " (init)" } else { "" });
        let runs = !it.state.is_empty();
        let live = [it.state.clone(), if it.ready { "yes" } else { "no" }.into(), it.restarts.to_string()];
        [name, it.image.clone()].into_iter().chain(live.into_iter().filter(|_| runs)).collect()
    });
    let is_live = details.containers.iter().any(|it| !it.state.is_empty());
    let columns = &["CONTAINER", "IMAGE", "STATE", "READY", "RESTARTS"][..if is_live { 5 } else { 2 }];
    let conditions = details.conditions.iter().map(|it| {
        vec![
            it.kind.clone(),
            it.status.clone(),
            or_dash(it.since.map(ago)),
            it.reason.clone(),
            it.message.clone(),
        ]
    });
    let events = details.events.iter().map(|it| {
        let kind = if it.warning { "Warning" } else { "Normal" }.into();
        vec![kind, it.reason.clone(), or_dash(it.at.map(ago)), it.count.to_string(), it.message.clone()]
    });
    let keys = details.secret_keys.iter().map(|(key, size)| vec![key.clone(), count(*size, "byte")]);
    let controls = controls.iter().map(|it| {
        vec![word(&it.verb), it.refusal.as_ref().map_or_else(|| "yes".into(), |why| format!("no: {why}"))]
    });
    sections([
        summary(details),
        table(&["KEY", "SIZE"], keys),
        table(columns, containers),
        table(&["CONDITION", "STATUS", "SINCE", "REASON", "MESSAGE"], conditions),
        table(&["EVENT", "REASON", "LAST SEEN", "COUNT", "MESSAGE"], events),
        details
            .events_error
            .iter()
            .map(|error| format!("The events are unknown. {}", error.message))
            .collect(),
        table(&["ACTION", "ALLOWED"], controls),
    ])
}

fn summary(details: &ObjectDetails) -> Vec<String> {
    let mut rows: Vec<(&str, String)> = Vec::new();
    let mut add = |title, texts: Vec<String>| {
        rows.extend([title].into_iter().chain(std::iter::repeat("")).zip(texts));
    };
    add(&details.kind, vec![details.object.name.clone()]);
    add("Namespace", details.object.namespace.iter().cloned().collect());
    add("Created", details.created_at.map(minute).into_iter().collect());
    add("Deleting since", details.deleting_since.map(minute).into_iter().collect());
    add("Owners", details.owners.iter().map(|it| format!("{} {}", it.kind, it.name)).collect());
    for (title, text) in &details.facts {
        add(title, vec![text.clone()]);
    }
    add("Pod selector", details.pod_selector.iter().cloned().collect());
    add("Labels", details.labels.iter().map(|(key, value)| format!("{key}={value}")).collect());
    add(
        "Annotations",
        details.annotations.iter().map(|(key, value)| format!("{key}: {}", cut(value))).collect(),
    );
    let width = rows.iter().map(|(title, _)| title.chars().count()).max().unwrap_or(0).min(40);
    rows.iter().map(|(title, text)| format!("{title:width$}   {text}")).collect()
}

fn cut(text: &str) -> String {
    match text.char_indices().nth(LONGEST_ANNOTATION) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.trim_end().into(),
    }
}
