//! Follows one container through broken connections and restarts.

use std::time::Duration;

use keelyard_model::{Error, ErrorCode, Result};
use tokio::time::{Instant, sleep};

use super::Outlet;
use super::reader::{Part, Reader};
use crate::streams::pods::{Pod, Run};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_WAIT_FOR_A_START: Duration = Duration::from_secs(4);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// A stream that ends sooner does not reset the pause, so that no server can make us spin.
const SOUND_STREAM: Duration = Duration::from_secs(5);

struct Follower<'a> {
    reader: Reader,
    outlet: &'a Outlet,
    restarts: u32,
    /// The run with this restart count has ended, and all of it was read.
    is_drained: bool,
    /// Why the log of a container that is over could not be read.
    loss: Option<Error>,
    pause: Duration,
}

/// Ends when the container will never run again, or its pod is gone. A workload's pods come and go without
/// bound, so only `is_lone_pod` leaves a problem behind.
pub async fn follow(reader: Reader, outlet: &Outlet, is_lone_pod: bool) {
    let (name, restarts) = (reader.name(), reader.run.restart_count);
    let mut follower =
        Follower { reader, outlet, restarts, is_drained: false, loss: None, pause: FIRST_PAUSE };
    loop {
        let started = Instant::now();
        let longest = match follower.read().await {
            Ok(true) => {
                follower.end_run().await;
                let loss = follower.loss.filter(|_| is_lone_pod && follower.reader.has_read_nothing());
                return outlet.problem(&name, loss).await;
            }
            Ok(false) => LONGEST_WAIT_FOR_A_START,
            Err(error) => {
                outlet.problem(&name, Some(error)).await;
                LONGEST_PAUSE
            }
        };
        if started.elapsed() >= SOUND_STREAM {
            follower.pause = FIRST_PAUSE;
        }
        follower.pause = follower.pause.min(longest);
        tokio::select! {
            () = sleep(follower.pause) => follower.pause *= 2,
            Ok(()) = follower.reader.connection.changed() => follower.pause = FIRST_PAUSE,
        }
    }
}

pub fn not_started(run: &Run) -> Error {
    Error::conflict(format!("It {}.", run.why_not_running()), "See the pod's events.")
}

impl Follower<'_> {
    async fn end_run(&mut self) {
        if let Some(line) = self.reader.last_words() {
            self.outlet.line(line).await;
        }
        self.reader.cursor.start_run();
    }

    /// Reads what can be read now. Gives whether that was the last.
    async fn read(&mut self) -> Result<bool> {
        let Reader { connection, namespace, pod, uid, container, .. } = &self.reader;
        let connection = connection.borrow().clone();
        let (run, is_over) = match Pod::read(&connection, namespace, pod).await {
            Ok(pod) if pod.metadata.uid == *uid => (pod.run(container), pod.is_over(container)),
            Err(error) if error.code != ErrorCode::NotFound => return Err(error),
            _ => return Ok(true),
        };
        if !run.has_started() {
            self.outlet.problem(&self.reader.name(), Some(not_started(&run))).await;
            self.loss = is_over.then(|| not_started(&run));
            return Ok(is_over);
        }
        if run.restart_count != self.restarts {
            // The last words of the run before, unless the node has removed them.
            if let Err(error) = self.outlet.copy(&mut self.reader, Part::Previous).await
                && error.is_transient()
                && self.pause < LONGEST_PAUSE
            {
                return Err(error);
            }
            self.end_run().await;
            (self.restarts, self.is_drained, self.pause) = (run.restart_count, false, FIRST_PAUSE);
        }
        if run.is_running() && !is_over {
            if self.reader.tail.is_some() {
                self.outlet.copy(&mut self.reader, Part::Beginning).await?;
            }
            self.outlet.copy(&mut self.reader, Part::Following).await?;
        } else if self.is_drained {
            self.outlet.problem(&self.reader.name(), None).await;
        } else {
            match self.outlet.copy(&mut self.reader, Part::Present).await {
                // The log went with the container, as after an eviction.
                Err(error) if is_over && matches!(error.code, ErrorCode::Invalid | ErrorCode::NotFound) => {
                    self.loss = Some(error)
                }
                outcome => outcome?,
            }
            self.is_drained = true;
        }
        Ok(is_over)
    }
}
