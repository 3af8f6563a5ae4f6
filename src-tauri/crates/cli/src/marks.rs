//! `keelyard mark`, and the name that a change to a production cluster takes.

use keelyard_model::text::shell_quote;
use keelyard_model::{Error, ErrorCode, Marks};
use serde_json::json;

use crate::arguments::Mark;
use crate::output::note;
use crate::{Cli, Failure, Outcome, input};

impl Cli {
    pub async fn mark(&self, options: Mark) -> Outcome {
        let Mark { name, read_only, no_read_only, production, no_production } = options;
        let cluster = self.app.cluster_named(&name).await?;
        let marks = Marks {
            read_only: (cluster.marks.read_only || read_only) && !no_read_only,
            production: (cluster.marks.production || production) && !no_production,
        };
        if marks != cluster.marks {
            match self.app.set_marks(&cluster.id, marks).await {
                // Only its account tells whether a running operation is on a guest of this cluster.
                Err(error) if error.code == ErrorCode::VaultLocked => {
                    self.unlock().await?;
                    self.app.set_marks(&cluster.id, marks).await?;
                }
                outcome => outcome?,
            }
        }
        let line = match words(marks).as_slice() {
            [] => format!("{name} has no marks"),
            words => format!("{name} is marked {}", words.join(" and ")),
        };
        self.out.say(&json!({"name": name, "marks": marks}), line)
    }
}

pub fn words(marks: Marks) -> Vec<&'static str> {
    let all = [(marks.production, "production"), (marks.read_only, "read-only")];
    all.into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect()
}

/// Gives the name that `refusal` wants, once the user has typed it.
pub async fn ask_name(mut refusal: Error) -> Result<String, Failure> {
    let name = refusal.field.take().unwrap_or_default();
    if !input::can_ask() {
        let action = format!("Add --confirm {} to change it.", shell_quote(&name));
        return Err(Failure::Misuse(Error { action, ..refusal }));
    }
    note(&refusal.message);
    if input::ask(&format!("Type {name} to change it:")).await? != name {
        return Err(
            Error::invalid("That is not the cluster's name, so nothing was changed.", "Try again.").into()
        );
    }
    Ok(name)
}
