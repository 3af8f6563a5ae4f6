//! `keelyard object drain`.

use std::time::{Duration, Instant};

use keelyard_app::Interaction::Terminal;
use keelyard_model::text::count;
use keelyard_model::{DrainPlan, Error, ErrorCode, ObjectRef, Result};

use super::{Node, Target, agree};
use crate::output::note;
use crate::{Cli, Outcome};

const LONGEST_PAUSE: Duration = Duration::from_secs(4);

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    node: Node,
    /// Do not ask
    #[arg(long)]
    yes: bool,
    /// How long to wait for the pods to go, as in 90s, 5m or 1h
    #[arg(long, default_value = "10m", value_parser = duration)]
    timeout: Duration,
    /// Also evict pods that no controller brings back
    #[arg(long)]
    delete_lone_pods: bool,
    /// Also evict pods that lose the data in an emptyDir volume
    #[arg(long)]
    delete_emptydir_data: bool,
}

impl Cli {
    pub(super) async fn drain_node(&self, options: Options) -> Outcome {
        let target = Target::from(options.node);
        let node = self.object_to_change(&target).await?;
        let plan = self.app.drain_plan(&node, Terminal).await?;
        refuse_losses(&[
            (&plan.lone, options.delete_lone_pods, "No controller would bring back", "--delete-lone-pods"),
            (
                &plan.with_local_data,
                options.delete_emptydir_data,
                "Data in emptyDir volumes would be lost with",
                "--delete-emptydir-data",
            ),
        ])?;
        plan.evicts.iter().for_each(|pod| note(format!("evict  {pod}")));
        plan.stays.iter().for_each(|pod| note(format!("keep   {pod}")));
        if !options.yes {
            let pods = count(plan.evicts.len(), "pod");
            agree(&format!("Cordon {} in {} and evict {pods}?", node.name, target.cluster)).await?;
        }
        self.evict_all(&node, &plan, options.timeout).await?;
        self.out.say(&plan, format!("Drained {}. It stays cordoned until you uncordon it.", node.name))
    }

    async fn evict_all(&self, node: &ObjectRef, plan: &DrainPlan, patience: Duration) -> Result<()> {
        let (started, mut pause, mut told) = (Instant::now(), Duration::from_millis(250), Vec::new());
        loop {
            match self.app.drain_node(node, plan, Terminal).await {
                Ok(progress) if progress.left.is_empty() => return Ok(()),
                Ok(progress) => {
                    let news = progress.left.iter().filter(|entry| !told.contains(*entry));
                    news.for_each(|(pod, why)| note(format!("{pod}: {why}")));
                    told = progress.left;
                }
                Err(error) if error.is_transient() && started.elapsed() < patience => note(&error.message),
                Err(error) => return Err(error),
            }
            let Some(remaining) = patience.checked_sub(started.elapsed()) else {
                let left: String = told.iter().map(|(pod, why)| format!("\n  {pod}: {why}")).collect();
                return Err(Error::new(
                    ErrorCode::TimedOut,
                    format!(
                        "The time is up, and {} still has {}:{left}",
                        node.name,
                        count(told.len(), "pod")
                    ),
                    "The node stays cordoned. Run the same command again to go on, or uncordon it.",
                ));
            };
            tokio::time::sleep(pause.min(remaining)).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }
}

/// Each is the pods, whether their loss was accepted, what is lost, and the flag that accepts it.
fn refuse_losses(losses: &[(&Vec<String>, bool, &str, &str)]) -> Result<()> {
    let refused = losses.iter().filter(|(pods, is_accepted, ..)| !pods.is_empty() && !is_accepted);
    let (lines, flags): (Vec<_>, Vec<_>) =
        refused.map(|(pods, _, loss, flag)| (format!("{loss} {}.", pods.join(", ")), *flag)).unzip();
    if lines.is_empty() {
        return Ok(());
    }
    Err(Error::conflict(
        lines.join("\n"),
        format!("Nothing was changed. To accept that, add {}.", flags.join(" ")),
    ))
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("s", 1), ("m", 60), ("h", 3600), ("", 1)];
    let seconds = units
        .iter()
        .find_map(|(unit, size)| Some(u64::from(text.strip_suffix(unit)?.parse::<u32>().ok()?) * size));
    seconds.filter(|seconds| *seconds > 0).map(Duration::from_secs).ok_or("give a time such as 90s, 5m or 1h")
}
