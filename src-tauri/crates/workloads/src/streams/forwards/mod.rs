//! A port on this computer that leads to a pod, whichever that is by now.

mod target;
mod tunnel;

use std::io::{self, ErrorKind};
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, ForwardRequest, Result};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use self::target::Target;
use super::locked;
use super::pods::Pod;

/// More wait in the listener's queue.
pub const MAX_FORWARDED_CONNECTIONS: usize = 128;
/// How long a connection is held while no pod is ready.
const WAIT_FOR_A_POD: Duration = Duration::from_secs(15);
const PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ForwardState {
    pub pod: Option<String>,
    /// Why the last connection failed.
    pub problem: Option<Error>,
}

pub struct Forwarder {
    listener: TcpListener,
    local_port: u16,
    route: Arc<Route>,
}

struct Route {
    connection: Mutex<Connection>,
    target: Target,
    state: watch::Sender<ForwardState>,
    crowded: Notify,
    /// When the last look for a pod began, and what it found.
    picked: tokio::sync::Mutex<Option<(Instant, Picked)>>,
}

type Picked = Result<(Arc<Pod>, u16)>;

impl Forwarder {
    /// Listens on 127.0.0.1. That no pod is ready yet is a problem in its state, not an error.
    pub async fn bind(connection: Connection, request: &ForwardRequest) -> Result<Self> {
        let target = Target::find(&connection, request).await?;
        let state = match target.pick(&connection, None).await {
            Ok((pod, _)) => ForwardState { pod: Some(pod.metadata.name), problem: None },
            Err(error) if error.code == ErrorCode::Conflict => {
                ForwardState { pod: None, problem: Some(error) }
            }
            Err(error) => return Err(error),
        };
        target.check_permission(&connection, state.pod.as_deref()).await?;
        let wanted = request.local_port.unwrap_or(0);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, wanted)).await;
        let listener = listener.map_err(|cause| cannot_listen(wanted, &cause))?;
        let local_port = listener.local_addr().map_err(Error::internal)?.port();
        let state = watch::Sender::new(state);
        let route = Route {
            connection: connection.into(),
            target,
            state,
            crowded: Notify::new(),
            picked: None.into(),
        };
        Ok(Self { listener, local_port, route: Arc::new(route) })
    }

    pub fn local_port(&self) -> u16 {
        self.local_port
    }

    pub fn state(&self) -> watch::Receiver<ForwardState> {
        self.route.state.subscribe()
    }

    /// For the connections that come from now on.
    pub fn use_connection(&self, connection: Connection) {
        *locked(&self.route.connection) = connection;
    }

    /// Never ends. Dropping it ends every connection.
    pub async fn serve(&self) {
        let mut open = JoinSet::new();
        loop {
            let has_room = open.len() < MAX_FORWARDED_CONNECTIONS;
            tokio::select! {
                Some(_) = open.join_next() => {}
                () = sleep(PAUSE), if !has_room => self.route.crowded.notify_waiters(),
                accepted = self.listener.accept(), if has_room => match accepted {
                    Ok((client, _)) => drop(open.spawn(Arc::clone(&self.route).serve(client))),
                    Err(cause) => {
                        self.route.report(Some(cannot_listen(self.local_port, &cause)));
                        sleep(PAUSE).await;
                    }
                },
            }
        }
    }
}

impl Route {
    async fn serve(self: Arc<Self>, mut client: TcpStream) {
        let _ = client.set_nodelay(true);
        self.report(self.carry(&mut client).await.err());
        // Closing with unread input would reset the connection, and lose the end of the answer.
        let _ = client.shutdown().await;
        let _ = timeout(PAUSE * 4, tokio::io::copy(&mut client, &mut tokio::io::sink())).await;
    }

    async fn carry(&self, client: &mut TcpStream) -> Result<()> {
        let deadline = Instant::now() + WAIT_FOR_A_POD;
        let (pod, port) = loop {
            match self.pick().await {
                Err(error) if error.code == ErrorCode::Conflict && Instant::now() < deadline => {}
                picked => break picked?,
            }
        };
        let connection = locked(&self.connection).clone();
        tunnel::carry(&connection, (&pod, port), client, &self.crowded, || self.report(None)).await
    }

    /// One look serves all who asked before it began. After one that found no ready pod, the next waits.
    async fn pick(&self) -> Picked {
        let asked = Instant::now();
        let mut shared = self.picked.lock().await;
        match &*shared {
            Some((began, picked)) if *began > asked => return picked.clone(),
            Some((began, Err(error))) if error.code == ErrorCode::Conflict => {
                sleep_until(*began + PAUSE).await
            }
            _ => {}
        }
        let (connection, last) = (locked(&self.connection).clone(), self.state.borrow().pod.clone());
        let began = Instant::now();
        let picked = self.target.pick(&connection, last.as_deref()).await;
        match &picked {
            Ok((pod, _)) if last.as_ref() != Some(&pod.metadata.name) => {
                self.change(ForwardState { pod: Some(pod.metadata.name.clone()), problem: None });
            }
            Err(error) if error.code == ErrorCode::Conflict => {
                self.change(ForwardState { pod: None, problem: Some(error.clone()) });
            }
            _ => {}
        }
        let picked = picked.map(|(pod, port)| (Arc::new(pod), port));
        *shared = Some((began, picked.clone()));
        picked
    }

    fn change(&self, new: ForwardState) {
        self.state.send_if_modified(|state| std::mem::replace(state, new) != *state);
    }

    fn report(&self, problem: Option<Error>) {
        self.state.send_if_modified(|state| std::mem::replace(&mut state.problem, problem) != state.problem);
    }
}

fn cannot_listen(port: u16, cause: &io::Error) -> Error {
    let error = match cause.kind() {
        ErrorKind::AddrInUse => Error::conflict(
            format!("Port {port} is already in use on this computer."),
            "Choose another local port, or let Keelyard pick a free one.",
        ),
        ErrorKind::PermissionDenied => Error::invalid(
            format!("This computer does not let Keelyard listen on port {port}."),
            "Choose a local port above 1023.",
        ),
        _ => Error::new(
            ErrorCode::Unavailable,
            format!("Could not listen on 127.0.0.1: {cause}."),
            "Try again.",
        ),
    };
    error.at("localPort")
}
