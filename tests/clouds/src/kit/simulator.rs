//! A vendor's API with a clock and a request log around it.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use http::{Request, Response};
use tokio::time::Instant;

use super::{Exchange, LogEntry, Served, lock};

/// An account's state, and how its vendor answers.
pub trait Api: Send + 'static {
    /// [`Exchange`], unless the vendor says something in headers.
    type Entry: LogEntry;

    /// Ends the endpoint.
    const BASE_PATH: &str = "";

    /// Lets all happen that is due by `now`, which counts from the simulator's making.
    fn catch_up(&mut self, now: Duration);

    fn respond(&mut self, arrival: &Arrival) -> Response<Vec<u8>>;

    fn clear_faults(&mut self);
}

/// A request that is to be answered.
pub struct Arrival<'a> {
    pub request: &'a Request<Vec<u8>>,
    /// Its parts, parsed.
    pub sent: &'a Exchange,
    /// For how long lists must not show its effect.
    pub lag: Duration,
    /// How many came before it.
    pub serial: usize,
}

/// One account. Clones share it. Time is tokio's and is read at each call, so paused time works.
pub struct Simulator<A: Api> {
    born: Instant,
    api: Arc<Mutex<A>>,
    log: Arc<Mutex<Vec<A::Entry>>>,
}

impl<A: Api> Clone for Simulator<A> {
    fn clone(&self) -> Self {
        Self { born: self.born, api: self.api.clone(), log: self.log.clone() }
    }
}

impl<A: Api> Simulator<A> {
    pub(crate) fn around(api: A) -> Self {
        Self { born: Instant::now(), api: Arc::new(Mutex::new(api)), log: Arc::default() }
    }

    /// The state, brought up to the present.
    pub(crate) fn state(&self) -> MutexGuard<'_, A> {
        let mut api = self.timeless();
        api.catch_up(self.born.elapsed());
        api
    }

    /// For what does not change with time, and so may be read on any clock.
    pub(crate) fn timeless(&self) -> MutexGuard<'_, A> {
        lock(&self.api)
    }

    /// Serves the API on a loopback port.
    pub fn serve(&self) -> Served {
        Served::start(self.clone())
    }

    pub fn handle(&self, request: Request<Vec<u8>>) -> Response<Vec<u8>> {
        self.handle_lagging(request, Duration::ZERO)
    }

    /// Lists do not show the effect of this call for `lag`. Reading one resource does.
    pub fn handle_lagging(&self, request: Request<Vec<u8>>, lag: Duration) -> Response<Vec<u8>> {
        let mut api = self.state();
        let mut sent = Exchange::unanswered(self.born.elapsed(), &request);
        let mut response =
            api.respond(&Arrival { request: &request, sent: &sent, lag, serial: self.request_count() });
        sent.status = response.status().as_u16();
        sent.reply = response.extensions_mut().remove().unwrap_or_default();
        lock(&self.log).push(LogEntry::of(sent, &request));
        response
    }

    /// Refused ones too, and those to a token service.
    pub fn requests(&self) -> Vec<A::Entry> {
        lock(&self.log).clone()
    }

    pub fn request_count(&self) -> usize {
        lock(&self.log).len()
    }

    /// Forgets the failures that have not struck yet.
    pub fn clear_faults(&self) {
        self.state().clear_faults();
    }
}
