use keelyard_model::{ErrorCode, LogSlice};
use keelyard_testbed::Kubelet;

use super::shells::Session;
use super::support::*;

#[test]
fn a_log_survives_a_broken_and_a_silent_link_which_ends_a_shell() {
    let Some(kubelet) = Kubelet::shared() else { return };
    let count = "i=0; while :; do i=$((i+1)); echo $i; sleep 0.1; done";
    kubelet.run_pod("wire", "app", Kubelet::pod_spec(&[("main", count)]));
    let long = "head -c 20000 /dev/zero | tr '\\0' x; sleep 0.2; echo end; sleep 999";
    kubelet.run_pod("wire", "long", Kubelet::pod_spec(&[("main", long)]));
    kubelet.ready_pods("wire", "app", 1);
    // Its long wait passes during the rest.
    let (connection, wire) = by_wire(kubelet);
    let shell = Session::open(&connection, &object("pods", "wire", "app"), None).unwrap();
    wire.send_replace(Wire::Deaf);
    let quiet = Log::open(&admin(kubelet), following(object("pods", "wire", "long")));
    let settled = quiet.until("the long line", |slice| slice.kept == 1 && slice.problems.is_empty());

    let (pod, (connection, wire)) = (object("pods", "wire", "app"), by_wire(kubelet));
    let (log, direct) =
        (Log::open(&connection, following(pod.clone())), Log::open(&admin(kubelet), following(pod.clone())));
    let last = |slice: &LogSlice| slice.lines.last().map_or(0, |line| line.text.parse::<usize>().unwrap());
    let catches_up = || {
        let missed = last(&log.slice("", None, None)) + 15;
        direct.until("more lines", |slice| last(slice) > missed);
        wire.send_if_modified(|wire| std::mem::replace(wire, Wire::Up) == Wire::Down);
        let slice = log.until("the missed lines", |slice| last(slice) > missed && slice.problems.is_empty());
        let expected: Vec<_> = (slice.offset + 1..=slice.kept).map(|number| number.to_string()).collect();
        assert_eq!(texts(&slice), expected);
    };
    log.until_line("5");

    wire.send_replace(Wire::Down);
    let (name, problem) = log.until("a problem", |slice| !slice.problems.is_empty()).problems.remove(0);
    assert!(name == "app/main" && problem.is_transient(), "{name}: {problem}");
    catches_up();

    wire.send_replace(Wire::Deaf);
    catches_up();
    assert_eq!(run(shell.task).unwrap().unwrap_err().code, ErrorCode::Unavailable);
    // The checks of a sound stream that ends in a long line have found nothing to tell.
    assert_eq!(quiet.slice("", None, None).revision, settled.revision);
}
