//! The pods that wait or crash, kept apart so that finding them costs nothing for each healthy one.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use keelyard_model::{ConcernKind, Timestamp};

use crate::requests::{ContainerStatus, Pod, Run};
use crate::troubles::{Trouble, TroubledObject, capped, quoted};

const LONG_PENDING: SignedDuration = SignedDuration::from_mins(5);
/// After a run of this length the kubelet, too, forgets the crashes before it.
const SOUND_RUN: SignedDuration = SignedDuration::from_mins(10);
const SHORTEST_RECOVERY: SignedDuration = SignedDuration::from_mins(2);

#[derive(PartialEq)]
struct Suspect {
    /// As in "Deployment shop/web". A lone pod is its own.
    workload: Box<str>,
    why: Box<str>,
    since: Option<Timestamp>,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unscheduled,
    Starting,
    /// If nothing more is heard until then, it has recovered.
    Crashing {
        until: Timestamp,
    },
}

/// By `namespace/name`.
#[derive(Default)]
pub struct Suspects(BTreeMap<Box<str>, Suspect>);

/// The pods of one workload. The first speaks for all.
struct Group<'a> {
    key: &'a str,
    first: &'a Suspect,
    pods: usize,
    since: Option<Timestamp>,
}

impl Suspects {
    /// Returns whether anything has changed.
    pub fn put(&mut self, key: &str, pod: &Pod) -> bool {
        let is_leaving = pod.metadata.deletion_timestamp.is_some();
        match crashing(pod).or_else(|| pending(pod)).filter(|_| !is_leaving) {
            Some(suspect) if self.0.get(key) == Some(&suspect) => false,
            Some(suspect) => {
                self.0.insert(key.into(), suspect);
                true
            }
            None => self.remove(key),
        }
    }

    pub fn remove(&mut self, key: &str) -> bool {
        self.0.remove(key).is_some()
    }

    pub fn troubles(&self, now: Timestamp) -> Vec<Trouble> {
        let (mut crashing, mut pending) = (BTreeMap::new(), BTreeMap::new());
        for (key, suspect) in &self.0 {
            let is_overdue = || suspect.since.is_some_and(|since| now.duration_since(since) > LONG_PENDING);
            let groups = match suspect.state {
                State::Crashing { until } if now < until => &mut crashing,
                State::Unscheduled | State::Starting if is_overdue() => &mut pending,
                _ => continue,
            };
            let empty = Group { key, first: suspect, pods: 0, since: None };
            let group = groups.entry(&*suspect.workload).or_insert(empty);
            group.pods += 1;
            group.since = group.since.into_iter().chain(suspect.since).min();
        }
        let keep_crashing = ["workload keeps crashing", "workloads keep crashing"];
        let are_pending = ["workload has pending pods", "workloads have pending pods"];
        let mut troubles = capped(crashing.into_values(), "crash-loop", keep_crashing, Group::describe);
        troubles.extend(capped(pending.into_values(), "pending", are_pending, Group::describe));
        troubles
    }
}

impl Group<'_> {
    fn describe(self) -> Trouble {
        let Suspect { workload, why, state, .. } = self.first;
        let (key, kind, [one, several]) = match state {
            State::Crashing { .. } => {
                ("crash-loop", ConcernKind::CrashLoop, ["keeps crashing", "keep crashing"])
            }
            _ => ("pending", ConcernKind::Pending, ["is pending", "are pending"]),
        };
        let action = match state {
            State::Crashing { .. } => "Read the log of the container's previous run.",
            State::Unscheduled => "Add a node that fits, or change what the pod asks for.",
            State::Starting => "Read the pod's events.",
        };
        let what = match self.pods {
            _ if workload.starts_with("Pod ") => format!("{workload} {one}: {why}."),
            1 => format!("A pod of {workload} {one}: {why}."),
            pods => format!("{pods} pods of {workload} {several}: {why}."),
        };
        let (namespace, name) = self.key.split_once('/').unwrap_or_default();
        Trouble {
            key: format!("{key}/{}", workload.replace(' ', "/")),
            kind,
            what,
            action: action.into(),
            since: self.since,
            object: Some(TroubledObject {
                plural: "pods",
                namespace: Some(namespace.into()),
                name: name.into(),
            }),
        }
    }
}

fn workload(pod: &Pod) -> Box<str> {
    let metadata = &pod.metadata;
    // A static pod is owned by its node.
    let owner = metadata.owner_references.iter().find(|owner| owner.controller && owner.kind != "Node");
    let (kind, name) = owner.map_or(("Pod", &*metadata.name), |owner| {
        let hash = metadata.labels.template_hash.as_deref().filter(|_| owner.kind == "ReplicaSet");
        let deployment = hash.and_then(|hash| owner.name.strip_suffix(hash)?.strip_suffix('-'));
        let cron_job = scheduled_by(&owner.name).filter(|_| owner.kind == "Job");
        let top = deployment.map(|name| ("Deployment", name)).or(cron_job.map(|name| ("CronJob", name)));
        top.unwrap_or((&owner.kind, &owner.name))
    });
    quoted(&format!("{kind} {}/{name}", metadata.namespace)).into()
}

/// A CronJob names each run after itself and its minute since 1970, which has eight digits.
fn scheduled_by(job: &str) -> Option<&str> {
    let (name, minute) = job.rsplit_once('-')?;
    // A smaller number is more likely a date, as in `migrate-20260301`.
    minute.parse::<u32>().is_ok_and(|minute| (28_000_000..100_000_000).contains(&minute)).then_some(name)
}

fn pending(pod: &Pod) -> Option<Suspect> {
    if pod.status.phase != "Pending" {
        return None;
    }
    let scheduled = pod.status.condition("PodScheduled");
    let (state, why) = if pod.spec.node_name.is_empty() {
        let said = scheduled.and_then(|condition| condition.message.as_ref().or(condition.reason.as_ref()));
        (State::Unscheduled, said.map_or_else(|| "no scheduler has placed it".into(), |said| quoted(said)))
    } else {
        (State::Starting, why_not_started(pod))
    };
    // A pod that has waited long for a node gets its time to start anew.
    let since = scheduled.and_then(|condition| condition.changed_at).or(pod.metadata.creation_timestamp);
    Some(Suspect { workload: workload(pod), why: why.into(), since, state })
}

fn why_not_started(pod: &Pod) -> String {
    let mut statuses = pod.status.init_container_statuses.iter().chain(&pod.status.container_statuses);
    let stuck = statuses.find_map(|status| {
        let waiting = status.state.waiting.as_ref().filter(|waiting| waiting.reason != "PodInitializing")?;
        Some(match waiting.reason.as_str() {
            // The kubelet goes back and forth between the two.
            "ErrImagePull" | "ImagePullBackOff" => format!("the image of {} cannot be pulled", status.name),
            reason if waiting.message.is_empty() => format!("{} waits in {reason}", status.name),
            _ => waiting.message.clone(),
        })
    });
    match stuck {
        Some(why) => quoted(&why),
        None if pod.status.init_container_statuses.is_empty() => "its node has not started it".into(),
        None => "its init containers have not finished".into(),
    }
}

fn crashing(pod: &Pod) -> Option<Suspect> {
    let first = pod.status.init_container_statuses.iter().map(|status| ("init container", status));
    let then = pod.status.container_statuses.iter().map(|status| ("container", status));
    let loops =
        first.chain(then).filter(|(_, status)| status.restart_count > 0).filter_map(|(noun, status)| {
            Some((loops_until(status, pod.restarts_after_success(&status.name))?, noun, status))
        });
    let (until, noun, status) = loops.max_by_key(|(until, ..)| *until)?;
    let end = match status.state.terminated.as_ref().or(status.last_state.terminated.as_ref()) {
        Some(run) if run.reason == "OOMKilled" => "ran out of memory".into(),
        Some(run) => format!("exited with code {}", run.exit_code),
        None => "is in back-off".into(),
    };
    let unready = pod.status.condition("Ready").filter(|ready| ready.status != "True");
    Some(Suspect {
        workload: workload(pod),
        why: quoted(&format!("{noun} {} {end}", status.name)).into(),
        since: unready.and_then(|ready| ready.changed_at),
        state: State::Crashing { until },
    })
}

/// A container in a loop says `CrashLoopBackOff` only part of the time. In between it runs and ends, and
/// its short runs give it away.
fn loops_until(status: &ContainerStatus, restarts_after_success: bool) -> Option<Timestamp> {
    let state = &status.state;
    if state.waiting.as_ref().is_some_and(|waiting| waiting.reason == "CrashLoopBackOff") {
        return Some(Timestamp::MAX);
    }
    if let Some(run) = &state.terminated {
        let is_done = run.exit_code == 0 && !restarts_after_success;
        return (!is_done && length(run) < SOUND_RUN).then_some(Timestamp::MAX);
    }
    // The first restart comes with no back-off, and is no loop yet.
    let last = status.last_state.terminated.as_ref();
    let last = last.filter(|last| status.restart_count > 1 && length(last) < SOUND_RUN)?;
    match &state.running {
        Some(run) => run.started_at?.checked_add((length(last) * 2).clamp(SHORTEST_RECOVERY, SOUND_RUN)).ok(),
        None => Some(Timestamp::MAX),
    }
}

/// A container that could not be started is said to have started in 1970.
fn length(run: &Run) -> SignedDuration {
    let ends = run.started_at.filter(|start| *start > Timestamp::UNIX_EPOCH).zip(run.finished_at);
    ends.map_or(SignedDuration::ZERO, |(start, end)| end.duration_since(start))
}
