//! Puts a simulator on a loopback port.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::sync::oneshot;

const TICK: Duration = Duration::from_millis(25);

pub(crate) trait Api: Send + Sync + 'static {
    fn answer(&self, request: Request<Vec<u8>>) -> Response<Vec<u8>>;

    /// Lets what is due happen although nobody asks.
    fn tick(&self);
}

/// An HTTP server with a thread of its own, in real time. It stops when dropped.
pub struct Served {
    endpoint: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Served {
    pub(crate) fn start(api: Arc<dyn Api>, base_path: &str) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("bind a loopback port");
        listener.set_nonblocking(true).expect("make the listener non-blocking");
        let endpoint = format!("http://{}{base_path}", listener.local_addr().expect("read the port"));
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("start a runtime").block_on(run(api, listener, stopped));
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

async fn run(api: Arc<dyn Api>, listener: TcpListener, mut stopped: oneshot::Receiver<()>) {
    let listener = tokio::net::TcpListener::from_std(listener).expect("hand the listener to tokio");
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            _ = &mut stopped => return,
            _ = ticks.tick() => api.tick(),
            Ok((stream, _)) = listener.accept() => {
                let _ = stream.set_nodelay(true);
                let api = api.clone();
                let service = service_fn(move |request| answer(api.clone(), request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        }
    }
}

async fn answer(api: Arc<dyn Api>, request: Request<Incoming>) -> hyper::Result<Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let body = body.collect().await?.to_bytes().to_vec();
    Ok(api.answer(Request::from_parts(head, body)).map(Full::from))
}
