//! Puts a simulator on a loopback port.

use std::net::{Ipv4Addr, TcpListener};
use std::thread::JoinHandle;
use std::time::Duration;

use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::sync::oneshot;

use super::{Api, Simulator};

/// How often what is due happens although nobody asks.
const TICK: Duration = Duration::from_millis(25);

/// An HTTP server with a thread of its own, in real time. It stops when dropped.
pub struct Served {
    endpoint: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Served {
    pub(super) fn start<A: Api>(simulator: Simulator<A>) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("bind a loopback port");
        listener.set_nonblocking(true).expect("make the listener non-blocking");
        let endpoint = format!("http://{}{}", listener.local_addr().expect("read the port"), A::BASE_PATH);
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("start a runtime").block_on(run(simulator, listener, stopped));
        });
        Self { endpoint, running: Some((stop, thread)) }
    }

    /// The base URL, such as `http://127.0.0.1:40000/v1`.
    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn run(simulator: Simulator<impl Api>, listener: TcpListener, mut stopped: oneshot::Receiver<()>) {
    let listener = tokio::net::TcpListener::from_std(listener).expect("hand the listener to tokio");
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            _ = &mut stopped => return,
            _ = ticks.tick() => drop(simulator.state()),
            Ok((stream, _)) = listener.accept() => {
                let _ = stream.set_nodelay(true);
                let simulator = simulator.clone();
                let service = service_fn(move |request| answer(simulator.clone(), request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        }
    }
}

async fn answer(
    simulator: Simulator<impl Api>,
    request: Request<Incoming>,
) -> hyper::Result<Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let body = body.collect().await?.to_bytes().to_vec();
    Ok(simulator.handle(Request::from_parts(head, body)).map(Full::from))
}
