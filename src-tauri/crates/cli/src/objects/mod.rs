//! `keelyard object`: one object of a cluster.

mod drain;
mod edit;
mod show;

use clap::{Args, Subcommand};
use keelyard_app::Interaction::Terminal;
use keelyard_app::stamp_yaml;
use keelyard_model::text::count;
use keelyard_model::{Error, ObjectChange, ObjectRef, Result};

use crate::arguments::Format;
use crate::operations::needs_a_terminal_or_yes;
use crate::output::{note, verbatim};
use crate::{Cli, Outcome, input};

#[derive(Subcommand)]
pub enum ObjectCommand {
    /// Look at one object of a cluster, or change it
    #[command(subcommand)]
    Object(Action),
}

#[derive(Subcommand)]
pub enum Action {
    /// Show its facts, conditions, owners and events, and what you may do to it
    Show(Target),
    /// Print it as YAML
    Yaml {
        #[command(flatten)]
        target: Target,
        /// Include a Secret's values
        #[arg(long)]
        reveal: bool,
    },
    /// Save an edited copy of its YAML, after a dry run on the server
    Edit(edit::Options),
    /// Set its number of replicas
    Scale {
        #[command(flatten)]
        target: Target,
        replicas: u32,
    },
    /// Replace the pods of a Deployment, StatefulSet or DaemonSet, in a rolling update
    Restart(Target),
    /// Delete it, and what it owns
    Delete {
        #[command(flatten)]
        target: Target,
        /// Do not ask
        #[arg(long)]
        yes: bool,
    },
    /// Keep new pods off a node
    Cordon(Node),
    /// Let a node take new pods again
    Uncordon(Node),
    /// Cordon a node and evict its pods, honouring disruption budgets
    Drain(drain::Options),
}

#[derive(Args)]
pub struct Target {
    cluster: String,
    /// As `keelyard get` takes it
    kind: String,
    name: String,
    /// Without it, the context's
    #[arg(short, long)]
    namespace: Option<String>,
}

#[derive(Args)]
pub struct Node {
    cluster: String,
    node: String,
}

impl From<Node> for Target {
    fn from(Node { cluster, node }: Node) -> Self {
        Self { cluster, kind: "nodes".into(), name: node, namespace: None }
    }
}

impl Cli {
    pub async fn object_command(&self, ObjectCommand::Object(action): ObjectCommand) -> Outcome {
        match action {
            Action::Show(target) => self.show_object(&target).await,
            Action::Yaml { target, reveal } => self.print_object(&target, reveal).await,
            Action::Edit(options) => self.edit_object(options).await,
            Action::Scale { target, replicas } => {
                let end = format!(" to {}", count(replicas as usize, "replica"));
                self.alter_object(target, ObjectChange::Scale { replicas }, "Scaled", &end).await
            }
            Action::Restart(target) => {
                self.alter_object(target, ObjectChange::Restart, "Restarting", "").await
            }
            Action::Delete { target, yes } => self.delete_object(&target, yes).await,
            Action::Cordon(node) => {
                self.alter_object(node.into(), ObjectChange::Cordon, "Cordoned", "").await
            }
            Action::Uncordon(node) => {
                self.alter_object(node.into(), ObjectChange::Uncordon, "Uncordoned", "").await
            }
            Action::Drain(options) => self.drain_node(options).await,
        }
    }

    async fn find_object(&self, target: &Target) -> Result<ObjectRef> {
        let id = self.unlocked_cluster(&target.cluster).await?.id;
        self.app.object_named(&id, &target.kind, target.namespace.as_deref(), &target.name).await
    }

    /// The marks speak before any question is asked, and the uid is taken before it is answered.
    async fn object_to_change(&self, target: &Target) -> Result<ObjectRef> {
        self.app.permit(&self.app.cluster_named(&target.cluster).await?.id).await?;
        self.app.pin_object(&self.find_object(target).await?, Terminal).await
    }

    async fn print_object(&self, target: &Target, reveal: bool) -> Outcome {
        let yaml =
            stamp_yaml(self.app.object_yaml(&self.find_object(target).await?, reveal, Terminal).await?);
        if yaml.hidden {
            note("Add --reveal to see the Secret's values.");
        }
        match self.out.0 {
            Format::Text => verbatim(&yaml.text),
            Format::Json => self.out.show(&yaml, Vec::new),
        }
    }

    async fn alter_object(&self, target: Target, change: ObjectChange, done: &str, end: &str) -> Outcome {
        let object = self.object_to_change(&target).await?;
        self.app.change_object(&object, &change, Terminal).await?;
        self.out.say(&object, format!("{done} {}{end}.", title(&object)))
    }

    async fn delete_object(&self, target: &Target, yes: bool) -> Outcome {
        let object = self.object_to_change(target).await?;
        if !yes {
            let with = match object.plural.as_str() {
                "namespaces" => "everything in it",
                "customresourcedefinitions" => "every object of that kind",
                _ => "what it owns",
            };
            agree(&format!("Delete {} from {}, with {with}?", title(&object), target.cluster)).await?;
        }
        self.app.change_object(&object, &ObjectChange::Delete, Terminal).await?;
        self.out.say(&object, format!("Deleting {}.", title(&object)))
    }
}

async fn agree(question: &str) -> Outcome {
    needs_a_terminal_or_yes()?;
    if input::confirm(question).await? { Ok(()) } else { Err(Error::cancelled().into()) }
}

fn title(object: &ObjectRef) -> String {
    let place = object.namespace.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
    format!("{}/{}{place}", object.plural, object.name)
}
