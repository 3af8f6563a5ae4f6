//! Plans as text. `priced` are the cluster's cloud resources, where they are known.

use keelyard_model::{CloudResource, Plan, Resource, Review};

use crate::output::sections;
use crate::prices::quote_lines;

pub fn describe_review(Review { plan, quote, .. }: &Review, is_priced: bool) -> Vec<String> {
    let price = if plan.steps.is_empty() { Vec::new() } else { quote_lines(quote, is_priced) };
    sections([describe(plan, &[]), price])
}

pub fn describe(plan: &Plan, priced: &[CloudResource]) -> Vec<String> {
    if plan.steps.is_empty() {
        return ["Nothing to do.".into()].into_iter().chain(plan.notes.clone()).collect();
    }
    let steps = plan.steps.iter().zip(1..).map(|(step, number)| format!("{number}. {}", step.title));
    steps.chain(consequences(plan, priced)).collect()
}

pub fn consequences(plan: &Plan, priced: &[CloudResource]) -> impl Iterator<Item = String> {
    let removed = plan.removes.iter().map(|resource| format!("Removes: {}", label(resource, priced)));
    removed
        .chain(plan.keeps.iter().map(|resource| format!("Keeps: {}", label(resource, priced))))
        .chain(plan.notes.clone())
}

pub fn label(resource: &Resource, priced: &[CloudResource]) -> String {
    let data = if resource.holds_data { " (holds data)" } else { "" };
    // A plan may have a more exact word for a kind.
    let is_same = |other: &&CloudResource| {
        other.id == resource.id && (other.kind == resource.kind || other.name == resource.name)
    };
    let same = priced.iter().find(is_same);
    let bill = match same.and_then(|same| same.monthly.as_ref()) {
        _ if !resource.billed => String::new(),
        Some(monthly) => format!(" (billed, {monthly} a month)"),
        None => " (billed)".into(),
    };
    format!("{} {}{data}{bill}", resource.kind, resource.name)
}
