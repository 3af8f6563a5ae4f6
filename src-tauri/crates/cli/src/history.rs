//! `keelyard history`: the samples that the window has taken.

use keelyard_model::{Sample, Usage};

use crate::arguments::seconds;
use crate::output::{note, or_dash, table};
use crate::{Cli, Outcome};

#[derive(clap::Subcommand)]
pub enum HistoryCommand {
    /// Show a cluster's CPU, memory, pods and health over time, as sampled while the window ran
    History {
        name: String,
        /// How far to go back, as in 90m, 24h or 30d
        #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = seconds)]
        since: u32,
    },
}

impl Cli {
    pub async fn history_command(&self, command: HistoryCommand) -> Outcome {
        let HistoryCommand::History { name, since } = command;
        let samples = self.app.history(&self.app.cluster_named(&name).await?.id, since).await?;
        self.out.show(&samples, || {
            if samples.is_empty() {
                note("No samples in that time. They are taken while Keelyard's window is running.");
            }
            table(&["FROM (UTC)", "FOR", "HEALTH", "CPU (CORES)", "MEMORY (GIB)", "PODS"], rows(&samples))
        })
    }
}

fn rows(samples: &[Sample]) -> Vec<Vec<String>> {
    let (mut rows, mut last_end) = (Vec::new(), None);
    for sample in samples {
        let (start, length) = (sample.at.as_second(), i64::from(sample.seconds));
        if let Some(gap) = last_end.map(|end| start - end).filter(|gap| *gap > 0) {
            rows.push(["-", &span(gap), "not watched", "-", "-", "-"].map(str::to_owned).into());
        }
        last_end = Some(start + length);
        rows.push(vec![
            sample.at.strftime("%Y-%m-%d %H:%M:%S").to_string(),
            span(length),
            sample.health.as_str().into(),
            load(sample.cpu_millis, 1000.0),
            load(sample.memory_bytes, f64::from(1 << 30)),
            or_dash(sample.pods.requested),
        ]);
    }
    rows
}

fn load(usage: Usage, unit: f64) -> String {
    let show = |figure: i64| format!("{:.2}", figure as f64 / unit);
    let whole = usage.allocatable.map(|whole| format!(" of {}", show(whole))).unwrap_or_default();
    let known = usage.used.zip(Some("used")).or(usage.requested.zip(Some("requested")));
    or_dash(known.map(|(figure, basis)| format!("{}{whole} {basis}", show(figure))))
}

fn span(seconds: i64) -> String {
    match seconds {
        ..120 => format!("{seconds}s"),
        120..7200 => format!("{}m", seconds / 60),
        7200..172_800 => format!("{}h", seconds / 3600),
        _ => format!("{}d", seconds / 86_400),
    }
}
