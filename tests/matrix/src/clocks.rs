//! The provider lives in paused time, and the journal in real time.
//!
//! The database works on threads of its own. A paused clock takes that for idleness and jumps to
//! the next time-out, so one thread polls both sides, each within the runtime that has its clock.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::mpsc;

use tokio::runtime::{Builder, Handle};

pub type Hold = mpsc::Sender<()>;

#[derive(Clone)]
pub struct Clocks {
    paused: Handle,
    real: Handle,
}

impl Clocks {
    pub fn run<T>(test: impl AsyncFnOnce(Self) -> T) -> T {
        let real = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let paused = Builder::new_current_thread().enable_all().start_paused(true).build().unwrap();
        let clocks = Self { paused: paused.handle().clone(), real: real.handle().clone() };
        paused.block_on(within(real.handle(), test(clocks)))
    }

    pub async fn in_paused_time<T>(&self, work: impl Future<Output = T>) -> T {
        within(&self.paused, work).await
    }

    /// For a call from the provider back to the journal. It takes no paused time.
    pub async fn in_real_time<T>(&self, work: impl Future<Output = T>) -> T {
        let _hold = self.hold();
        within(&self.real, work).await
    }

    /// For work that only reads the paused clock.
    pub fn now<T>(&self, work: impl FnOnce() -> T) -> T {
        let _entered = self.paused.enter();
        work()
    }

    /// A paused clock stands still while one of its blocking tasks runs.
    pub fn hold(&self) -> Hold {
        let (until_dropped, released) = mpsc::channel();
        self.paused.spawn_blocking(move || released.recv());
        until_dropped
    }
}

async fn within<T>(runtime: &Handle, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    poll_fn(|context| {
        let _entered = runtime.enter();
        work.as_mut().poll(context)
    })
    .await
}
