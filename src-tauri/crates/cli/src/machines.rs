//! The commands on a created cluster's machines and snapshots.

use serde_json::json;

use crate::arguments::SnapshotCommand;
use crate::operations::needs_a_terminal_or_yes;
use crate::output::{ago, note, or_dash, table, word};
use crate::{Cli, Outcome, input};

impl Cli {
    pub async fn machines(&self, name: &str) -> Outcome {
        let machines = self.app.inventory(&self.unlocked_cluster(name).await?.id).await?.machines;
        let rows = machines.iter().map(|machine| {
            vec![
                machine.name.clone(),
                machine.pool.clone(),
                word(&machine.role),
                machine.address.clone(),
                or_dash(machine.version.as_ref()),
                machine.problem.clone().unwrap_or_default(),
            ]
        });
        self.out.show(&machines, || {
            if machines.is_empty() {
                note("Its provider lists none. `keelyard get NAME nodes` asks the cluster itself.");
            }
            table(&["NAME", "POOL", "ROLE", "ADDRESS", "VERSION", "PROBLEM"], rows)
        })
    }

    pub async fn logs(&self, name: &str, machine: &str, lines: u32) -> Outcome {
        let log = self.app.machine_log(&self.unlocked_cluster(name).await?.id, machine, lines).await?;
        let lines: Vec<String> = log.lines().map(str::to_owned).collect();
        self.out.show(&lines, || lines.clone())
    }

    pub async fn snapshot(&self, command: SnapshotCommand) -> Outcome {
        match command {
            SnapshotCommand::Take { name } => self.act(&name, "snapshot", true).await,
            SnapshotCommand::List { name } => {
                let snapshots = self.app.inventory(&self.unlocked_cluster(&name).await?.id).await?.snapshots;
                let snapshots = snapshots.ok_or_else(|| {
                    let message = "This cluster takes no snapshots, or its servers do not answer.";
                    keelyard_model::Error::conflict(message, "`keelyard machines` shows their state.")
                })?;
                let rows = snapshots.iter().map(|snapshot| {
                    let size = indicatif::HumanBytes(snapshot.bytes).to_string();
                    vec![snapshot.name.clone(), snapshot.machine.clone(), size, ago(snapshot.created_at)]
                });
                self.out.show(&snapshots, || table(&["NAME", "MACHINE", "SIZE", "TAKEN"], rows))
            }
            SnapshotCommand::Download { name, snapshot, file, recipient, force } => {
                input::check_free(&file, force)?;
                let id = self.unlocked_cluster(&name).await?.id;
                let path = file.display().to_string();
                self.app.download_snapshot(&id, &snapshot, file, input::lock(recipient).await?).await?;
                self.out.say(&json!({"path": path}), format!("Wrote {path}"))
            }
            SnapshotCommand::Restore { name, mut snapshot, file, identity, yes } => {
                if let Some(file) = file {
                    if !yes {
                        needs_a_terminal_or_yes()?;
                    }
                    let id = self.unlocked_cluster(&name).await?.id;
                    self.app.permit_machines(&id).await?;
                    snapshot = Some(self.app.upload_snapshot(&id, file, input::key(identity).await?).await?);
                }
                self.act(&name, &format!("restore/{}", snapshot.unwrap_or_default()), yes).await
            }
        }
    }
}
