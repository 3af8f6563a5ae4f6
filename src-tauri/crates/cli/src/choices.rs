//! `keelyard choices`: a provider's wizard, as text.

use keelyard_model::{ClusterSpec, Control, Field, MachineType};
use serde_json::Value;

use crate::arguments::Choices;
use crate::output::{note, or_dash, sections, table};
use crate::prices::price;
use crate::{Cli, Outcome};

impl Cli {
    pub async fn choices(&self, Choices { provider, account, location }: Choices) -> Outcome {
        let draft = ClusterSpec { account, location, ..ClusterSpec::new("my-cluster", provider) };
        if draft.account.is_some() {
            self.unlock().await?;
        }
        let pages = self.app.form(&draft).await?;
        let is_cloud = self.app.providers().iter().any(|info| info.id == draft.provider && info.is_cloud);
        if is_cloud && draft.account.is_none() {
            note(match self.is_priced(&draft.provider) {
                true => "Add --account to see locations, machine types and prices.",
                false => "Add --account to see what it offers.",
            });
        }
        let fields = pages.iter().flat_map(|page| &page.fields);
        self.out.show(&pages, || sections(fields.flat_map(|field| describe("", field))))
    }
}

/// A section for the field, and one for each field inside it.
fn describe(path: &str, field: &Field) -> Vec<Vec<String>> {
    let default = match &field.default {
        _ if field.required => " (required)".into(),
        Value::Null => String::new(),
        Value::String(text) => format!(" (default: {text})"),
        other => format!(" (default: {other})"),
    };
    let (options, inner) = match &field.control {
        Control::Choice { choices } => {
            let rows = choices.iter().map(|choice| {
                let label = Some(&choice.label).filter(|label| **label != choice.value);
                let words: Vec<_> = label.into_iter().chain(&choice.detail).cloned().collect();
                vec![choice.value.clone(), words.join(": ")]
            });
            (table(&["VALUE", "MEANS"], rows), &[][..])
        }
        Control::MachinePools { types, fields, .. } => {
            let header = ["MACHINE TYPE", "CORES", "MEMORY", "DISK", "KIND", "MONTHLY", "STOCK"];
            (table(&header, types.iter().map(type_row)), &fields[..])
        }
        _ => (Vec::new(), &[][..]),
    };
    let body = field.help.iter().cloned().chain(options).map(|line| format!("  {line}"));
    let own = [format!("{path}{}: {}{default}", field.key, field.label)].into_iter().chain(body).collect();
    let path = format!("{}.POOL.", field.key);
    [own].into_iter().chain(inner.iter().flat_map(|inner| describe(&path, inner))).collect()
}

fn type_row(machine: &MachineType) -> Vec<String> {
    vec![
        machine.name.clone(),
        machine.cores.to_string(),
        format!("{} GB", machine.memory_gb),
        // Such a type boots from a volume, whose size the pool sets.
        or_dash((machine.disk_gb > 0.0).then(|| format!("{} GB", machine.disk_gb))),
        machine.detail.clone(),
        price(machine.monthly.as_ref()),
        machine.unavailable.clone().unwrap_or_else(|| "available".into()),
    ]
}
