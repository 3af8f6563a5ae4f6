//! The measurements, each as the median of a few rounds where it is quick enough to repeat.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use keelyard_testbed::{ControlPlane, SilentServer};
use serde_json::json;

use crate::cluster::Cluster;
use crate::computer::Computer;
use crate::terminal::{self, Listing};
use crate::window::Window;
use crate::{objects, processes};

const APP: &str = "keelyard-desktop";
const ROUNDS: usize = 3;
/// Lets the last program's work, such as the API server's garbage collection, end.
const REST: Duration = Duration::from_secs(1);
pub const FLEET: usize = 200;
pub const SILENT: usize = 20;

pub struct Loads {
    pub pods: usize,
    pub bytes_per_pod: usize,
    pub raw: Listing,
    pub k9s: Listing,
    pub cli: Listing,
    pub window: Listing,
    /// From the launch until the fleet's figures count every pod.
    pub counted: f64,
    pub sorts: Vec<f64>,
    pub filters: Vec<f64>,
}

pub struct Starts {
    pub empty: Listing,
    pub painted: f64,
    pub fresh: f64,
}

pub struct Churn {
    pub rate: f64,
    pub share_of_core: f64,
    /// The PSS of the Rust process and of the whole app, after each tenth of the time.
    pub megabytes: Vec<(f64, f64)>,
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

fn typical(rounds: &[Listing]) -> Listing {
    let of = |field: fn(&Listing) -> f64| median(rounds.iter().map(field));
    Listing {
        first_rows: of(|it| it.first_rows),
        seconds: of(|it| it.seconds),
        megabytes: of(|it| it.megabytes),
    }
}

pub async fn loads(computer: &Computer, cluster: &Cluster, k9s_folder: &Path) -> Result<Loads> {
    let pods = cluster.pods;
    eprintln!("listing {pods} pods");
    let (mut raws, mut clis, mut windows, mut counts) = (vec![], vec![], vec![], vec![]);
    let (mut sorts, mut filters, mut bytes) = (vec![], vec![], 0);
    for _ in 0..ROUNDS {
        tokio::time::sleep(REST).await;
        let raw;
        (raw, bytes) = terminal::raw(cluster)?;
        raws.push(raw);
        tokio::time::sleep(REST).await;
        clis.push(terminal::keelyard(computer, cluster)?);

        let window = Window::open(computer, APP).await?;
        let times = window.step("load", json!(pods)).await?;
        windows.push(Listing { first_rows: times[0], seconds: times[1], megabytes: window.megabytes() });
        counts.push(times[2]);
        sorts.extend(window.step("sort", json!(pods)).await?);
        let named = |text| (text, (0..pods).filter(|index| objects::pod_name(*index).contains(text)).count());
        let cases = [named("app-1"), named("app-12-"), ("running", pods), named("app-7"), ("", pods)];
        filters.extend(window.step("filter", json!(cases)).await?);
        window.close().await?;
    }
    let k9s = terminal::k9s(computer, cluster, k9s_folder)?;
    let (raw, cli, window, counted) = (typical(&raws), typical(&clis), typical(&windows), median(counts));
    Ok(Loads { pods, bytes_per_pod: bytes / pods, raw, k9s, cli, window, counted, sorts, filters })
}

pub async fn starts(programs: &Path) -> Result<Starts> {
    eprintln!("starting with {FLEET} clusters");
    let planes = [(); 3].map(|()| ControlPlane::start_at_full_speed());
    for plane in &planes {
        (0..5).for_each(|index| plane.add_node(&format!("node-{index}"), index == 0, "4", "16Gi"));
    }
    let (computer, silent) = (Computer::start(programs), SilentServer::start());
    for index in 0..FLEET {
        let plane = &planes[index % planes.len()];
        let is_silent = index.is_multiple_of(FLEET / SILENT);
        let server = if is_silent { silent.url() } else { plane.url() };
        // Each has a namespace of its own, or it would be taken for one that is already connected.
        let own = format!("  context:\n    namespace: team-{index}\n");
        let kubeconfig = plane.kubeconfig(&format!("cluster-{index}"));
        computer.connect(&kubeconfig.replace(&plane.url(), &server).replace("  context:\n", &own))?;
    }
    let (mut empties, mut fleets) = (vec![], vec![]);
    // The first round fills the font and file caches, and is dropped.
    for _ in 0..=ROUNDS {
        tokio::time::sleep(REST).await;
        let window = Window::open(&computer, "keelyard-empty-window").await?;
        let seconds = window.step("empty", json!(null)).await?[0];
        tokio::time::sleep(REST).await;
        empties.push(Listing { first_rows: seconds, seconds, megabytes: window.megabytes() });
        window.close().await?;
        tokio::time::sleep(REST).await;
        let window = Window::open(&computer, APP).await?;
        fleets.push(window.step("fleet", json!(FLEET - SILENT)).await?);
        window.close().await?;
    }
    let time = |index: usize| median(fleets[1..].iter().map(|times| times[index]));
    Ok(Starts { empty: typical(&empties[1..]), painted: time(0), fresh: time(1) })
}

pub async fn churn(computer: &Computer, cluster: &Cluster, seconds: u32) -> Result<Churn> {
    eprintln!("changing 100 pods a second for {seconds} seconds");
    let window = Window::open(computer, APP).await?;
    window.step("load", json!(cluster.pods)).await?;
    let before = processes::processor_seconds(window.process)?;
    let started = std::time::Instant::now();
    let sample = async {
        let mut megabytes = vec![];
        for tenth in 1..=10 {
            tokio::time::sleep_until((started + Duration::from_secs(seconds.into()) * tenth / 10).into())
                .await;
            megabytes
                .push((processes::pss(window.process).context("the app has ended")?, window.megabytes()));
        }
        Ok(megabytes)
    };
    let (rate, megabytes) = tokio::try_join!(cluster.churn(100, seconds), sample)?;
    let spent = processes::processor_seconds(window.process)? - before;
    let share_of_core = spent / started.elapsed().as_secs_f64();
    // A table that had stopped following would cost nothing.
    cluster.set_restarts(0, 987_654_321).await?;
    window.step("see", json!("987654321")).await?;
    window.close().await?;
    Ok(Churn { rate, share_of_core, megabytes })
}
