//! `keelyard attention`, `mute` and `unmute`.

use keelyard_model::{ClusterQuery, Concern, Mute};
use serde_json::json;

use crate::output::{ago, note, table, word};
use crate::{Cli, Outcome};

#[derive(clap::Subcommand)]
pub enum AttentionCommand {
    /// Ask the clusters now, and list what needs attention
    Attention {
        /// Only this cluster
        name: Option<String>,
    },
    /// Stop the window's desktop notifications: all, a cluster's, or one concern's
    Mute(Muting),
    /// Undo a mute
    Unmute(Muting),
}

#[derive(clap::Args)]
pub struct Muting {
    /// Only this cluster
    name: Option<String>,
    /// Only the concern with this key, from `keelyard attention -o json`
    #[arg(long, value_name = "KEY", conflicts_with = "name")]
    concern: Option<String>,
}

impl Cli {
    pub async fn attention_command(&self, command: AttentionCommand) -> Outcome {
        match command {
            AttentionCommand::Attention { name } => self.attention(name).await,
            AttentionCommand::Mute(muting) => self.mute(muting, true).await,
            AttentionCommand::Unmute(muting) => self.mute(muting, false).await,
        }
    }

    async fn attention(&self, name: Option<String>) -> Outcome {
        let clusters = match &name {
            Some(name) => vec![self.app.cluster_named(name).await?],
            None => self.app.clusters(&ClusterQuery::default()).await?.items,
        };
        if !clusters.is_empty() || !self.app.accounts().await?.is_empty() {
            self.unlock().await?;
        }
        let mut concerns = self.app.attention_now(&clusters).await?.concerns;
        if let (Some(_), [only]) = (name, clusters.as_slice()) {
            concerns.retain(|concern| concern.cluster.as_ref() == Some(&only.id));
        }
        self.out.show(&concerns, || {
            if concerns.is_empty() {
                note("Nothing needs attention.");
            }
            table(&["WHERE", "KIND", "SINCE", "WHAT"], concerns.iter().map(row))
        })
    }

    async fn mute(&self, Muting { name, concern }: Muting, muted: bool) -> Outcome {
        let (mute, whose) = match (name, concern) {
            (Some(name), _) => (Mute::Cluster { id: self.app.cluster_named(&name).await?.id }, name),
            (None, Some(key)) => (Mute::Concern { key }, "that concern".into()),
            (None, None) => (Mute::All, "the whole fleet".into()),
        };
        self.app.mute(&mute, muted).await?;
        let line = if muted { format!("Muted {whose}.") } else { format!("Lifted the mute of {whose}.") };
        self.out.say(&json!({ "mute": mute, "muted": muted }), line)
    }
}

fn row(concern: &Concern) -> Vec<String> {
    let muted = if concern.muted { " (muted)" } else { "" };
    vec![concern.place.clone(), word(&concern.kind), ago(concern.since), format!("{}{muted}", concern.what)]
}
