use std::net::Ipv4Addr;
use std::sync::LazyLock;
use std::time::Duration;

use keelyard_access::{Connection, load_text};
use keelyard_model::{ClusterId, LogQuery, LogRequest, LogSlice, ObjectRef};
use keelyard_testbed::{Kubelet, eventually};
use keelyard_workloads::{KeptLog, LogSource};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::watch;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

#[track_caller]
pub fn run<T>(work: impl Future<Output = T>) -> T {
    RUNTIME.block_on(async { tokio::time::timeout(Duration::from_secs(90), work).await }).unwrap()
}

pub fn connect(text: &str) -> Connection {
    let kubeconfig = load_text(text.as_bytes(), "test").contexts.remove(0).entry.unwrap().inline().unwrap();
    Connection::direct(&kubeconfig).unwrap()
}

pub fn connect_as(kubelet: &Kubelet, user: &str) -> Connection {
    connect(&kubelet.plane().kubeconfig_with_token("test", kubelet.plane().user_token(user)))
}

pub fn admin(kubelet: &Kubelet) -> Connection {
    connect_as(kubelet, "admin")
}

pub fn object(plural: &str, namespace: &str, name: &str) -> ObjectRef {
    ObjectRef {
        cluster: ClusterId::random(),
        api_version: if plural == "deployments" { "apps/v1" } else { "v1" }.into(),
        plural: plural.into(),
        namespace: Some(namespace.into()),
        name: name.into(),
        uid: None,
    }
}

/// Runs a script in a pod, through kubectl.
pub fn exec(kubelet: &Kubelet, namespace: &str, pod: &str, script: &str) {
    kubelet.plane().kubectl(&["exec", "-n", namespace, pod, "--", "sh", "-c", script]);
}

pub fn following(object: ObjectRef) -> LogRequest {
    LogRequest { object, container: None, previous: false, follow: true, tail: None }
}

pub struct Log(KeptLog);

impl Log {
    #[track_caller]
    pub fn open(connection: &Connection, request: LogRequest) -> Self {
        Self::open_on(watch::channel(connection.clone()).1, request)
    }

    #[track_caller]
    pub fn open_on(connection: watch::Receiver<Connection>, request: LogRequest) -> Self {
        let first = connection.borrow().clone();
        let source = run(LogSource::find(&first, request)).unwrap();
        Self(run(async { KeptLog::start(source, connection) }))
    }

    pub fn slice(&self, search: &str, offset: Option<usize>, after: Option<u64>) -> LogSlice {
        run(self.0.slice(&LogQuery { search: search.into(), offset, limit: 1000 }, after))
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&LogSlice) -> bool) -> LogSlice {
        eventually(what, || Some(self.slice("", None, None)).filter(&holds))
    }

    #[track_caller]
    pub fn until_line(&self, text: &str) -> LogSlice {
        self.until(text, |slice| texts(slice).contains(&text))
    }

    pub fn saved(&self) -> String {
        self.0.text()
    }
}

pub fn texts(slice: &LogSlice) -> Vec<&str> {
    slice.lines.iter().map(|line| line.text.as_str()).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
    Up,
    Down,
    /// The connections that are open carry nothing from now on, and never close. New ones work.
    Deaf,
}

/// A way to the API server that can fail.
pub fn by_wire(kubelet: &Kubelet) -> (Connection, watch::Sender<Wire>) {
    let (plane, wire) = (kubelet.plane(), watch::Sender::new(Wire::Up));
    let listener = run(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    let (port, states) = (plane.port(), wire.clone());
    RUNTIME.spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            let mut state = states.subscribe();
            if *state.borrow() == Wire::Down {
                continue;
            }
            tokio::spawn(async move {
                let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.unwrap();
                tokio::select! {
                    _ = tokio::io::copy_bidirectional(&mut client, &mut server) => return,
                    _ = state.changed() => {}
                }
                if *state.borrow() == Wire::Deaf {
                    std::future::pending::<()>().await;
                }
            });
        }
    });
    (connect(&plane.kubeconfig("test").replace(&plane.url(), &url)), wire)
}
