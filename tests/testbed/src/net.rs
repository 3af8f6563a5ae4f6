//! Loopback ports and small TCP servers.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

/// A free loopback TCP port that no other test is given while this value lives.
///
/// It lies below the range that the kernel hands out, so it stays free while its server is down. The claim is
/// the UDP port of the same number, which holds across test processes.
pub struct Port {
    number: u16,
    _claim: UdpSocket,
}

impl Port {
    pub fn reserve() -> Self {
        let random = RandomState::new();
        let claim = |attempt: u32| {
            let number = 12_000 + (random.hash_one(attempt) % 8_000) as u16;
            let claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            TcpListener::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            Some(Self { number, _claim: claim })
        };
        (0..1_000).find_map(claim).expect("find a free loopback port")
    }

    pub fn number(&self) -> u16 {
        self.number
    }

    pub fn is_listening(&self) -> bool {
        TcpStream::connect((Ipv4Addr::LOCALHOST, self.number)).is_ok()
    }
}

/// Hands each connection to a function, until dropped.
pub(crate) struct Acceptor {
    address: SocketAddr,
    closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Acceptor {
    fn start(address: SocketAddr, mut serve: impl FnMut(TcpStream) + Send + 'static) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        let address = listener.local_addr()?;
        let closing = Arc::new(AtomicBool::new(false));
        let closed = Arc::clone(&closing);
        let thread = thread::spawn(move || {
            listener.incoming().take_while(|_| !closed.load(Ordering::SeqCst)).flatten().for_each(&mut serve);
        });
        Ok(Self { address, closing, thread: Some(thread) })
    }

    /// Relays `[::1]:port` to `127.0.0.1:port`. `None` on a machine without IPv6.
    pub(crate) fn ipv6_relay(port: u16) -> Option<Self> {
        Self::relay((Ipv6Addr::LOCALHOST, port).into(), port).ok()
    }

    fn relay(from: SocketAddr, port: u16) -> io::Result<Self> {
        let relay = move |client: TcpStream| {
            let Ok(server) = TcpStream::connect((Ipv4Addr::LOCALHOST, port)) else { return };
            let (client, server) = (Arc::new(client), Arc::new(server));
            for (from, to) in [(Arc::clone(&client), Arc::clone(&server)), (server, client)] {
                thread::spawn(move || {
                    let _ = io::copy(&mut &*from, &mut &*to);
                    let _ = to.shutdown(Shutdown::Write);
                });
            }
        };
        Self::start(from, relay)
    }
}

impl Drop for Acceptor {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::SeqCst);
        // One more connection wakes the thread.
        if let (Ok(_), Some(thread)) = (TcpStream::connect(self.address), self.thread.take()) {
            let _ = thread.join();
        }
    }
}

/// Passes TCP connections on to a loopback port, until dropped.
pub struct Relay {
    _acceptor: Acceptor,
}

impl Relay {
    pub(crate) fn start(from: SocketAddr, port: u16) -> Self {
        let acceptor = Acceptor::relay(from, port);
        Self { _acceptor: acceptor.unwrap_or_else(|error| panic!("listen on {from}: {error}")) }
    }
}

/// Accepts TCP connections and never answers.
pub struct SilentServer(Acceptor);

impl SilentServer {
    pub fn start() -> Self {
        let mut held = Vec::new();
        let acceptor = Acceptor::start((Ipv4Addr::LOCALHOST, 0).into(), move |stream| held.push(stream));
        Self(acceptor.expect("listen on loopback"))
    }

    /// `https://127.0.0.1:PORT`
    pub fn url(&self) -> String {
        format!("https://{}", self.0.address)
    }
}
