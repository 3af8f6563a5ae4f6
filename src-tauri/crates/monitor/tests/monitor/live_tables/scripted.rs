//! What a real API server cannot be made to do on cue.

use std::time::Duration;

use keelyard_model::{ErrorCode, Freshness, RowOrder, RowQuery, Table, TableSlice, Timestamp};
use keelyard_monitor::{Listing, Scope, table_in_parts};
use serde_json::{Value, json};

use super::{Followed, all, column, sorted};
use crate::fake::{Fake, PODS, Reply, list, refusal};
use crate::support::run;
use crate::tables::get;

const POD_WATCH: &str = "/api/v1/pods?watch";

fn server(replies: impl IntoIterator<Item = Reply>) -> Fake {
    let fake = Fake::start();
    let pods = json!({"name": "pods", "kind": "Pod", "namespaced": true, "verbs": ["list", "watch"]});
    fake.on("/api", [Reply::Json(200, json!({"versions": ["v1"]}))]);
    fake.on("/api/v1", [Reply::Json(200, json!({"resources": [pods]}))]);
    fake.on(PODS, replies);
    fake
}

fn table_of(titles: &[&str], rows: &[&[&str]]) -> Value {
    let row = |cells: &&[&str]| json!({"cells": cells, "object": {"metadata": {"namespace": "n", "name": cells[0]}}});
    json!({
        "metadata": {"resourceVersion": "10"},
        "columnDefinitions": titles.iter().map(|title| json!({"name": title})).collect::<Vec<_>>(),
        "rows": rows.iter().map(row).collect::<Vec<_>>(),
    })
}

fn page(titles: &[&str], rows: &[&[&str]]) -> Reply {
    Reply::Json(200, table_of(titles, rows))
}

fn is_live(slice: &TableSlice) -> bool {
    slice.sources.iter().all(|source| source.freshness == Freshness::Live)
}

#[test]
fn an_expired_watch_leaves_the_rows_stale_until_a_new_list() {
    let expired = Reply::Events(vec![json!({"type": "ERROR", "object": {"kind": "Status", "code": 410}})]);
    for end in [expired, refusal(410)] {
        let fake = server([page(&["Name"], &[&["old"]]), refusal(503)]);
        fake.on(POD_WATCH, [end, Reply::OpenEvents(vec![])]);
        let table = Followed::start([fake.connection()], "pods", None);
        let stale = table.until("a failed new list", |slice| {
            matches!(slice.sources[0].freshness, Freshness::Stale { error: Some(_), .. })
        });
        assert!(stale.rows[0].stale);
        fake.on(PODS, [page(&["Name"], &[&["new"]])]);
        assert_eq!(column(&table.until("live rows", is_live), "NAME"), ["new"]);
    }
}

#[test]
fn a_watch_that_falls_silent_is_noticed_though_new_connections_work() {
    let fake = server([page(&["Name"], &[&["old"]]), Reply::Silence]);
    let table = Followed::start([fake.connection()], "pods", None);
    table.until("live rows", is_live);
    let stale = table.until("stale rows", |slice| slice.rows[0].stale);
    assert!(matches!(&stale.sources[0].freshness, Freshness::Stale { error: Some(error), .. }
        if error.code == ErrorCode::TimedOut));
}

#[test]
fn the_first_page_shows_while_the_next_is_awaited() {
    let mut first = table_of(&["Name"], &[&["a"]]);
    first["metadata"]["continue"] = json!("more");
    let fake = server([Reply::Json(200, first), Reply::Silence]);
    let table = Followed::start([fake.connection()], "pods", None);
    assert_eq!(table.until("a row", |slice| slice.total == 1).sources[0].freshness, Freshness::Loading);
}

fn page_before(next: &str, name: &str) -> Reply {
    let mut page = table_of(&["Name"], &[&[name]]);
    page["metadata"]["continue"] = json!(next);
    Reply::Json(200, page)
}

/// The names that are handed on, and how the list ends.
fn read_in_parts(fake: &Fake, is_sorted: bool) -> (Vec<String>, Result<(), ErrorCode>) {
    let sort = is_sorted.then(|| RowOrder { column: "NAME".into(), descending: false });
    let listing =
        Listing { kind: "pods".into(), scope: Scope::All, labels: String::new(), wide: false, sort };
    let connection = fake.connection();
    run(async move {
        let mut names = Vec::new();
        let take = |part: Table| {
            names.extend(part.rows.into_iter().map(|row| row[1].clone()));
            Ok(())
        };
        let end = table_in_parts(&connection, &listing, take).await;
        (names, end.map_err(|error| error.code))
    })
}

#[test]
fn expired_pages_start_a_table_again_once_unless_rows_were_handed_on() {
    let expiring =
        || server([page_before("x", "old"), refusal(410), page_before("x", "b"), page_before("", "a")]);
    let (whole, sorted) = (expiring(), expiring());
    assert_eq!(get(&whole.connection(), "pods", Scope::All).unwrap().rows, [["n", "b"], ["n", "a"]]);
    assert_eq!(read_in_parts(&sorted, true), (vec!["a".into(), "b".into()], Ok(())));

    let streamed = expiring();
    assert_eq!(
        (read_in_parts(&streamed, false).1, streamed.asked(PODS).len()),
        (Err(ErrorCode::Conflict), 2)
    );
    let never = server([refusal(410)]);
    assert_eq!((read_in_parts(&never, true).1, never.asked(PODS).len()), (Err(ErrorCode::Conflict), 2));
}

#[test]
fn pages_that_go_round_in_a_circle_end_the_table() {
    let fake =
        server([page_before("x", "a"), page_before("y", "b"), page_before("x", "c"), page_before("", "d")]);
    assert_eq!(read_in_parts(&fake, true), (vec![], Err(ErrorCode::Unavailable)));
}

#[test]
fn clusters_share_columns_and_fail_alone() {
    let older = server([page(&["Name", "Status", "Zone"], &[&["a", "Up", "east"]])]);
    let newer = server([page(&["Name", "Ready", "Status"], &[&["a", "1/1", "Down"]])]);
    let (dead, lacking) = (server([refusal(503)]), server([refusal(404)]));
    let garbled = server([Reply::Text(200, r#"{"rows": [{"cells": ["a"]}, {"cel"#)]);
    let table =
        Followed::start([&older, &newer, &dead, &lacking, &garbled].map(Fake::connection), "pods", None);
    let slice = table.until("each cluster's answer", |slice| {
        let (good, bad) = slice.sources.split_at(2);
        good.iter().all(|source| source.freshness == Freshness::Live)
            && bad.iter().all(|source| matches!(source.freshness, Freshness::Failed { .. }))
    });
    assert_eq!(slice.columns, ["CLUSTER", "NAMESPACE", "NAME", "READY", "STATUS", "ZONE"]);
    let cells: Vec<_> = slice.rows.iter().map(|row| row.cells.join("|")).collect();
    assert_eq!(cells, ["c0|n|a||Up|east", "c1|n|a|1/1|Down|"]);
    assert_eq!(column(&table.slice(&RowQuery { text: "dOWn C1".into(), ..all() }), "CLUSTER"), ["c1"]);
    assert_eq!(table.slice(&RowQuery { offset: 9, limit: 1, ..all() }).offset, 1);
}

#[test]
fn cells_sort_by_their_value_and_times_advance_unprompted() {
    let titles = ["Name", "Ready", "Restarts", "Size", "Address", "Last Seen"];
    let ascending: [&[&str]; 4] = [
        &["web-2", "1/2", "0", "-3", "10.0.0.9", "9s"],
        &["web-10", "2/2", "3 (20s ago)", "500m", "10.0.0.10", "2m5s"],
        &["web-11", "2/10", "3 (4h ago)", "900Mi", "10.0.1.1", "3h"],
        &["web-100", "10/10", "12 (9s ago)", "1Gi", "<none>", "2d"],
    ];
    let fake = server([page(&titles, &ascending)]);
    let table = Followed::start([fake.connection()], "pods", None);
    table.until("live rows", is_live);
    for title in titles {
        let mut names = ascending.map(|row| row[0]);
        assert_eq!(column(&table.slice(&sorted(title, false)), "NAME"), names, "{title}");
        names.reverse();
        assert_eq!(column(&table.slice(&sorted(title, true)), "NAME"), names, "{title}");
    }
    table.until("later times", |slice| {
        column(slice, "RESTARTS")[0] != "3 (20s ago)" && column(slice, "LAST SEEN")[0] != "2m5s"
    });
    assert_eq!(column(&table.slice(&all()), "RESTARTS")[2], "3 (4h ago)");
}

#[test]
fn changes_keep_a_sorted_and_filtered_table_as_a_new_one_would_be() {
    let mut random = fastrand::Rng::with_seed(9);
    let mut expected = std::collections::BTreeMap::new();
    let mut events =
        vec![json!({"type": "BOOKMARK", "object": table_of(&["Name", "Size", "Side"], &[&[""]])})];
    for _ in 0..300 {
        let (name, size, side) =
            (format!("p{}", random.u8(..40)), random.u8(..12), ["left", "right"][random.usize(..2)]);
        let kind = if random.u8(..4) == 0 { "DELETED" } else { "MODIFIED" };
        events.push(json!({"type": kind, "object": table_of(&[], &[&[&name, &size.to_string(), side]])}));
        expected.remove(&name);
        if kind != "DELETED" && side == "left" {
            expected.insert(name, size);
        }
    }
    events.push(json!({"type": "ADDED", "object": table_of(&[], &[&["last", "99", "left"]])}));
    expected.insert("last".into(), 99);
    let fake = server([page(&["Name", "Size", "Side"], &[])]);
    fake.on(POD_WATCH, [Reply::OpenEvents(events)]);

    let table = Followed::start([fake.connection()], "pods", None);
    let query = RowQuery { text: "left".into(), ..sorted("size", true) };
    let slice = keelyard_testbed::eventually("the last change", || {
        Some(table.slice(&query)).filter(|slice| slice.rows.iter().any(|row| row.object.name == "last"))
    });
    let mut expected: Vec<_> = expected.into_iter().collect();
    expected.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
    assert_eq!(column(&slice, "NAME"), expected.iter().map(|(name, _)| name).collect::<Vec<_>>());
}

#[test]
fn an_api_without_tables_gives_names_and_ages_and_nothing_else() {
    let object = |name| {
        let created = Timestamp::now() - Duration::from_secs(3 * 86_400);
        let metadata = json!({"name": name, "namespace": "n", "creationTimestamp": created});
        json!({"metadata": metadata, "data": {"password": "hunter2"}})
    };
    let fake = server([list("10", vec![object("a")])]);
    fake.on(POD_WATCH, [Reply::OpenEvents(vec![json!({"type": "ADDED", "object": object("b")})])]);
    let slice = Followed::start([fake.connection()], "pods", None).until("both", |slice| slice.total == 2);
    assert!(slice.rows.iter().map(|row| &row.cells).eq([["n", "a", "3d"], ["n", "b", "3d"]].iter()));
}
