use keelyard_model::{ClusterStatus, Health, Timestamp, Usage};
use keelyard_store::Store;
use serde_json::json;

use crate::computer::*;

#[tokio::test]
async fn history_shows_use_or_requests_and_names_its_gaps() {
    let computer = Computer::new();
    computer.connect("prod", admin());
    assert_eq!(computer.json(&["history", "prod"]), json!([]));
    computer.run(&["history", "other"]).fails("no cluster named");
    assert_eq!(computer.run(&["history", "prod", "--since", "lately"]).code, 2);

    let store = Store::open(&computer.data()).await.unwrap();
    let id = store.cluster_named("prod").await.unwrap().unwrap().cluster.id;
    let (now, mut change) = (Timestamp::now().as_second(), store.change().await.unwrap());
    for (age, health, used) in
        [(5400, Health::Healthy, Some(250)), (630, Health::Degraded, None), (600, Health::Unreachable, None)]
    {
        let at = Timestamp::from_second(now - age).unwrap();
        let mut status = ClusterStatus { observed_at: Some(at), ..ClusterStatus::silent(health, "", None) };
        status.figures.resources.cpu_millis =
            Usage { capacity: Some(4000), allocatable: Some(4000), requested: Some(1500), used };
        change.save_sample(&id, &status, at).await.unwrap();
    }
    change.commit().await.unwrap();

    let recent = computer.json(&["history", "prod"]);
    assert_eq!(recent.as_array().unwrap().len(), 2);
    assert_eq!(
        (&recent[0]["health"], &recent[0]["cpuMillis"]["requested"]),
        (&json!("degraded"), &json!(1500))
    );
    let text = computer.ok(&["history", "prod", "--since", "2h"]);
    let lines: Vec<_> =
        text.lines().skip(1).map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let endings = [
        "30s healthy 0.25 of 4.00 used - -",
        "79m not watched - - -",
        "30s degraded 1.50 of 4.00 requested - -",
        "30s unreachable - - -",
    ];
    assert!(lines.len() == 4 && lines.iter().zip(endings).all(|(line, end)| line.ends_with(end)), "{text}");
}
