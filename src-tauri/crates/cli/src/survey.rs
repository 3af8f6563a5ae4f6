//! `keelyard account survey`: what a cloud account holds.

use keelyard_model::{FoundCluster, Survey};

use crate::output::{or_dash, price_table, sections};
use crate::prices::{a_month, note_lines, price};
use crate::{Cli, Outcome, cloud};

impl Cli {
    pub async fn survey(&self, account: &str, found: Option<&str>) -> Outcome {
        self.unlock().await?;
        let is_priced = self.is_account_priced(account).await?;
        let Some(found) = found else {
            let survey = self.app.survey(account).await?;
            return self.out.show(&survey, || describe(&survey, is_priced));
        };
        let view = self.app.found_view(account, found).await?;
        self.out
            .show(&view, || sections([cloud::group_lines(&view.groups), cloud::view_lines(&view, is_priced)]))
    }
}

fn describe(survey: &Survey, is_priced: bool) -> Vec<String> {
    let header = ["ID", "NAME", "MADE BY", "MACHINES", "API ADDRESS", "MONTHLY", "IN KEELYARD"];
    let managed_header = ["ID", "NAME", "STATE", "VERSION", "LOCATION", "MACHINES", "MONTHLY", "IN KEELYARD"];
    let clusters = match survey.clusters.as_slice() {
        [] => vec!["The account holds no cluster.".into()],
        all if all.iter().any(|found| found.state.is_some()) => {
            price_table(&managed_header, all.iter().map(managed_row), is_priced)
        }
        all => price_table(&header, all.iter().map(row), is_priced),
    };
    let creations = survey
        .clusters
        .iter()
        .filter_map(|found| Some(format!("Being created: {}: {}", found.name, found.creation.as_ref()?)));
    let heading = match survey.unclaimed.is_empty() {
        true if !is_priced => "In no cluster: nothing".into(),
        false if !is_priced => "In no cluster:".into(),
        true => "Billed, but in no cluster: nothing".into(),
        false => format!("Billed, but in no cluster: {}", a_month(survey.unclaimed_monthly.as_ref())),
    };
    let unclaimed = [vec![heading], cloud::resource_lines(&survey.unclaimed, is_priced)].concat();
    sections([clusters, creations.collect(), unclaimed, note_lines(&survey.price_note, is_priced)])
}

fn row(found: &FoundCluster) -> Vec<String> {
    vec![
        found.id.clone(),
        found.name.clone(),
        found.tool.clone(),
        found.machines.to_string(),
        or_dash(found.api_address.as_ref()),
        price(found.monthly.as_ref()),
        entry_name(found),
    ]
}

fn managed_row(found: &FoundCluster) -> Vec<String> {
    vec![
        found.id.clone(),
        found.name.clone(),
        or_dash(found.state.as_ref()),
        or_dash(found.version.as_ref()),
        or_dash(found.location.as_ref()),
        found.machines.to_string(),
        price(found.monthly.as_ref()),
        entry_name(found),
    ]
}

fn entry_name(found: &FoundCluster) -> String {
    let entry = found.entry.as_ref();
    or_dash(entry.map(|entry| entry.name.clone() + if entry.forgotten { " (forgotten)" } else { "" }))
}
