//! The real Hetzner provider and journal against the simulator, on a simulated clock: how close a
//! create comes to its plan's critical path, and how much of the API's hourly budget it spends.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use keelyard_clouds::Exchange;
use keelyard_clouds::hetzner::{self as cloud, Options};
use keelyard_matrix::hetzner::{HetznerWorld, Setup, spec};
use keelyard_matrix::{Rig, World, machines};
use keelyard_model::{ClusterSpec, OperationState, Plan, Step};
use keelyard_operations::{Goal, Run};

const CLOUD: cloud::Delays = cloud::Delays::REALISTIC;
const LATENCY: Duration = Duration::from_millis(150);
const BOOT: Duration = Duration::from_secs(25);
const MACHINES: machines::Delays = machines::Delays {
    login: Duration::from_millis(300),
    request: Duration::from_millis(50),
    install: Duration::from_secs(15),
    server_start: Duration::from_secs(20),
    agent_start: Duration::from_secs(8),
    join: Duration::from_secs(10),
    heartbeat: Duration::from_secs(10),
};
const HOURLY_BUDGET: usize = 3600;

fn main() {
    print_delays();
    let (small, large) = (measure(spec(3, 3)), measure(spec(3, 87)));
    println!("\n{:<44}{:>10}{:>12}", "simulated clock", "3+3", "3+87");
    let row = |title: &str, cell: &dyn Fn(&Figures) -> String| {
        println!("{title:<44}{:>10}{:>12}", cell(&small), cell(&large));
    };
    row("create, from the click on it", &|it| seconds(it.create));
    row("critical path of its plan", &|it| seconds(it.critical_path));
    row("ratio (target for 3+3: 1.20)", &|it| format!("{:.2}", it.create.div_duration_f64(it.critical_path)));
    row("requests: form, review and create", &|it| it.create_requests.len().to_string());
    row("  of 3,600 an hour (target for 3+87: 50%)", &|it| share(&it.create_requests));
    row("destroy", &|it| seconds(it.destroy));
    row("requests: review and destroy", &|it| it.destroy_requests.len().to_string());
    row("  of 3,600 an hour", &|it| share(&it.destroy_requests));
    print_requests("create 3+87", &large.create_requests);
    print_requests("destroy 3+87", &large.destroy_requests);
}

struct Figures {
    create: Duration,
    critical_path: Duration,
    create_requests: Vec<Exchange>,
    destroy: Duration,
    destroy_requests: Vec<Exchange>,
}

/// Asks the provider what the wizard asks, in its order.
fn measure(spec: ClusterSpec) -> Figures {
    let cloud = Options { delays: CLOUD, ..Options::default() };
    let setup = Setup { cloud, latency: LATENCY, boot: BOOT, machines: MACHINES };
    Rig::run_in(
        |faults| HetznerWorld::new(faults, setup),
        async |rig, world| {
            let account = rig.now(|| world.account()).unwrap();
            let validate = async || {
                let faults = rig.ask(async |provider| provider.validate(&spec, Some(&account)).await).await;
                assert_eq!(faults.unwrap(), []);
            };
            rig.ask(async |provider| provider.form(&spec, Some(&account)).await).await.unwrap();
            rig.ask(async |provider| provider.cloud().unwrap().estimate(&spec, &account).await)
                .await
                .unwrap();
            validate().await;
            let plan = rig.journal.plan_apply(&spec, rig.account()).await.unwrap();
            let create = time(&rig, async {
                validate().await;
                rig.journal.apply(&spec, rig.account(), false).await.unwrap().unwrap()
            })
            .await;
            let create_requests = rig.now(|| world.simulator.requests());
            let nodes: u32 = spec.pools.iter().filter_map(|pool| pool.count).sum();
            assert_eq!(rig.now(|| world.machines.state().nodes(0)).len(), nodes as usize);

            rig.let_pass(Duration::from_secs(3600)).await;
            let cluster = rig.cluster(&spec.name).await;
            rig.journal.plan(&cluster, &Goal::Destroy { delete_volumes: true }).await.unwrap();
            let destroy = time(&rig, async { rig.journal.destroy(cluster.id(), true).await.unwrap() }).await;
            assert_eq!(rig.now(|| world.simulator.resources()), []);
            let destroy_requests = rig.now(|| world.simulator.requests()).split_off(create_requests.len());
            Figures {
                create,
                critical_path: critical_path(&plan),
                create_requests,
                destroy,
                destroy_requests,
            }
        },
    )
}

async fn time(rig: &Rig, start: impl Future<Output = Run>) -> Duration {
    let began = rig.now(tokio::time::Instant::now);
    let run = start.await;
    let planning = rig.now(|| began.elapsed());
    let (ended, running) = rig.time(run).await;
    assert_eq!(ended.state, OperationState::Succeeded, "{:?}", ended.error);
    planning + running
}

/// The longest path through the steps, which come after those they wait for.
fn critical_path(plan: &Plan) -> Duration {
    let mut ends = HashMap::new();
    for step in &plan.steps {
        let start = step.after.iter().map(|id| ends[id]).max().unwrap_or(Duration::ZERO);
        ends.insert(&step.id, start + weight(step));
    }
    ends.into_values().max().unwrap()
}

/// The stated delays that the step cannot avoid: no polling, and no look before or after.
fn weight(step: &Step) -> Duration {
    let (task, about) = step.id.split_once('/').unwrap_or((&step.id, ""));
    match task {
        "foundation" if about.contains("balancer") => LATENCY + CLOUD.create_load_balancer,
        "foundation" => LATENCY,
        "acquire" => LATENCY + CLOUD.create_server + CLOUD.start_server,
        "check" => BOOT,
        "install" => MACHINES.install,
        "join" if about.contains("workers") => MACHINES.agent_start + MACHINES.join,
        "found" | "join" => MACHINES.server_start + MACHINES.join,
        _ => Duration::ZERO,
    }
}

fn print_delays() {
    println!("Stated delays. They are plausible, and were not measured at Hetzner.");
    let delays = [
        ("each request to the cloud's API", LATENCY),
        ("create a server", CLOUD.create_server),
        ("start it", CLOUD.start_server),
        ("boot, until sshd answers", BOOT),
        ("create a load balancer", CLOUD.create_load_balancer),
        ("shut a server down", CLOUD.shutdown),
        ("delete it", CLOUD.delete_server),
        ("any other action", CLOUD.other),
        ("each SSH session", MACHINES.login),
        ("each request to Kubernetes", MACHINES.request),
        ("download and install k3s", MACHINES.install),
        ("start k3s on a server", MACHINES.server_start),
        ("start k3s on a worker", MACHINES.agent_start),
        ("join, until the Node is Ready", MACHINES.join),
        ("between a kubelet's heartbeats", MACHINES.heartbeat),
    ];
    for (what, delay) in delays {
        println!("  {what:<42}{:>8.2} s", delay.as_secs_f64());
    }
}

fn print_requests(title: &str, requests: &[Exchange]) {
    let mut counts = BTreeMap::<_, usize>::new();
    for request in requests {
        let parts = request.path.split('/').map(|part| if part.parse::<u64>().is_ok() { "ID" } else { part });
        *counts.entry(format!("{} {}", request.method, Vec::from_iter(parts).join("/"))).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    println!("\nThe most frequent requests: {title}");
    for (request, count) in counts.iter().take(8) {
        println!("  {request:<42}{count:>10}");
    }
}

fn seconds(time: Duration) -> String {
    format!("{:.1} s", time.as_secs_f64())
}

fn share(requests: &[Exchange]) -> String {
    format!("{}%", (requests.len() * 100).div_ceil(HOURLY_BUDGET))
}
