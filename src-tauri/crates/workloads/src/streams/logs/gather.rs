//! Reads many containers as one log: first what there is, in time order, then what comes.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use futures::StreamExt;
use futures::future::join_all;
use futures::stream::FuturesUnordered;
use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, LogRequest, text};
use tokio::sync::{mpsc, watch};
use tokio::time::sleep;

use super::follow::{follow, not_started};
use super::reader::{Part, Reader};
use super::{MAX_LOG_STREAMS, Outlet};
use crate::streams::pods::Pod;
use crate::streams::selector::Selector;

const RETRIES: u32 = 3;
const PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

enum News {
    Found(Box<Reader>),
    /// The uids of all the pods that there are.
    Pods(HashSet<String>),
}

pub struct Gatherer {
    pub connection: watch::Receiver<Connection>,
    pub request: LogRequest,
    pub selector: Option<Selector>,
    pub longest_line: usize,
}

impl Gatherer {
    pub fn readers(&self, pod: &Pod) -> Vec<Reader> {
        let is_wanted = |name: &&str| self.request.container.as_deref().is_none_or(|wanted| wanted == *name);
        // A pod whose name cannot be in a path does not come from Kubernetes.
        let reader = |name| Reader::new(&self.connection, pod, name, self.longest_line).ok();
        pod.containers().filter(is_wanted).filter_map(reader).collect()
    }

    pub async fn run(self, mut readers: Vec<Reader>, outlet: Outlet) {
        // If not all can be read at once, those that run matter most.
        readers.sort_by_key(|reader| !reader.run.is_running());
        for reader in readers.iter_mut().filter(|reader| reader.run.has_started()) {
            reader.tail = self.request.tail;
        }
        if self.request.previous || !self.request.follow {
            let part = if self.request.previous { Part::Previous } else { Part::Present };
            for some in readers.chunks_mut(MAX_LOG_STREAMS) {
                let failed = merge(some, part, &outlet).await;
                let failed = some.iter_mut().filter(|reader| failed.contains(&reader.name()));
                join_all(failed.map(|reader| retry(reader, part, &outlet))).await;
            }
        } else {
            let first = readers.len().min(MAX_LOG_STREAMS);
            merge(&mut readers[..first], Part::Beginning, &outlet).await;
            let (found, later) = mpsc::unbounded_channel();
            let known = readers.iter().map(key).collect();
            tokio::join!(
                self.find_later(known, found, &outlet),
                follow_all(readers.into(), later, &outlet, self.selector.is_none())
            );
        }
    }

    /// Sends each container that appears, once. Ends at once for a single pod, and otherwise never.
    async fn find_later(
        &self,
        mut known: HashSet<(String, String)>,
        found: mpsc::UnboundedSender<News>,
        outlet: &Outlet,
    ) {
        let Some(selector) = &self.selector else { return };
        let name = text::one_line(&self.request.object.name);
        let (mut pause, mut connections) = (PAUSE, self.connection.clone());
        loop {
            let connection = connections.borrow_and_update().clone();
            match selector.list(&connection, None).await {
                Ok(list) => {
                    let uids: HashSet<_> = list.items.iter().map(|pod| pod.metadata.uid.clone()).collect();
                    known.retain(|(uid, _)| uids.contains(uid));
                    let _ = found.send(News::Pods(uids));
                    let mut add = |pod: Pod| {
                        for reader in self.readers(&pod).into_iter().filter(|it| known.insert(key(it))) {
                            let _ = found.send(News::Found(Box::new(reader)));
                        }
                    };
                    list.items.into_iter().for_each(&mut add);
                    outlet.problem(&name, None).await;
                    // Where watches fail or are not allowed, the lists find new pods.
                    let version = &list.metadata.resource_version;
                    tokio::select! {
                        watched = selector.watch(&connection, version, add) => if watched.is_ok() {
                            pause = PAUSE;
                        },
                        Ok(()) = connections.changed() => pause = PAUSE,
                    }
                }
                Err(error) => outlet.problem(&name, Some(error)).await,
            }
            sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }
}

fn key(reader: &Reader) -> (String, String) {
    (reader.uid.clone(), reader.container.clone())
}

/// Holds one line of each at a time. Gives the names of those that are worth another try.
async fn merge(readers: &mut [Reader], part: Part, outlet: &Outlet) -> Vec<String> {
    let firsts = join_all(readers.iter_mut().map(|reader| async move {
        let name = reader.name();
        let first = async move {
            if !reader.run.has_started() {
                return Err(not_started(&reader.run));
            }
            let mut reading = reader.open(part).await?;
            Ok(reading.next().await?.map(|line| (line, reading)))
        };
        (name, first.await)
    }));
    let (mut heads, mut failures) = (Vec::new(), Vec::new());
    for (name, first) in firsts.await {
        match first {
            Ok(head) => heads.extend(head.map(|(line, reading)| (line, Box::new(reading), name))),
            Err(error) => failures.push((name, error)),
        }
    }
    while let Some(oldest) = (0..heads.len()).min_by_key(|&index| heads[index].0.at) {
        let (line, mut reading, name) = heads.swap_remove(oldest);
        outlet.line(line).await;
        match reading.next().await {
            Ok(next) => heads.extend(next.map(|line| (line, reading, name))),
            Err(error) => failures.push((name, error)),
        }
    }
    for (name, error) in &failures {
        outlet.problem(name, Some(error.clone())).await;
    }
    failures.into_iter().filter(|(_, error)| error.is_transient()).map(|(name, _)| name).collect()
}

async fn retry(reader: &mut Reader, part: Part, outlet: &Outlet) {
    for attempt in 1..=RETRIES {
        sleep(PAUSE * attempt).await;
        let Err(error) = outlet.copy(reader, part).await else { return };
        outlet.problem(&reader.name(), Some(error)).await;
    }
}

async fn follow_all(
    mut waiting: VecDeque<Reader>,
    mut later: mpsc::UnboundedReceiver<News>,
    outlet: &Outlet,
    is_lone_pod: bool,
) {
    let mut following = FuturesUnordered::new();
    loop {
        let room = waiting.len().min(MAX_LOG_STREAMS - following.len());
        following.extend(waiting.drain(..room).map(|reader| follow(reader, outlet, is_lone_pod)));
        let crowded = (!waiting.is_empty()).then(|| {
            let left = text::count(waiting.len(), "container");
            let message = format!(
                "At most {MAX_LOG_STREAMS} containers are followed at once, which leaves out {left}."
            );
            Error::new(ErrorCode::Quota, message, "Choose one container, or one pod.")
        });
        // The followers share the outlet, so they must go on while it is waited for.
        let mut telling = std::pin::pin!(outlet.problem("other containers", crowded));
        loop {
            tokio::select! {
                biased;
                () = &mut telling => break,
                Some(()) = following.next() => {}
            }
        }
        if following.len() < MAX_LOG_STREAMS && !waiting.is_empty() {
            continue;
        }
        tokio::select! {
            Some(news) = later.recv() => match news {
                News::Found(reader) => waiting.push_back(*reader),
                News::Pods(uids) => waiting.retain(|reader| uids.contains(&reader.uid)),
            },
            Some(()) = following.next() => {}
            else => return,
        }
    }
}
