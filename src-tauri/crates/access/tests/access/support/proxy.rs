//! HTTP and SOCKS5 proxies. Whatever host is asked for, they connect to its port on loopback.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::base64;
use super::web::{Stream, listen, trusted_tls};

const LOGIN: &str = "robot:p@ss+w/rd";
/// `LOGIN` as it stands in a URL.
pub const LOGIN_IN_URL: &str = "robot:p%40ss+w%2Frd@";

pub struct Proxy {
    /// With the user name and password, if it wants them.
    pub url: String,
    tunnels: Arc<AtomicUsize>,
}

impl Proxy {
    pub fn start(scheme: &'static str, wants_login: bool) -> Self {
        let tunnels = Arc::new(AtomicUsize::new(0));
        let counter = tunnels.clone();
        let port = listen(if scheme == "https" { trusted_tls() } else { None }, move |mut client| {
            let counter = counter.clone();
            async move {
                let mut server = match scheme {
                    "socks5" => socks(&mut client, wants_login).await?,
                    _ => http(&mut client, wants_login).await?,
                };
                counter.fetch_add(1, Ordering::SeqCst);
                tokio::io::copy_bidirectional(&mut client, &mut server).await
            }
        });
        let login = if wants_login { LOGIN_IN_URL } else { "" };
        Self { url: format!("{scheme}://{login}127.0.0.1:{port}"), tunnels }
    }

    /// Whether it has carried a connection since this was last asked.
    pub fn was_used(&self) -> bool {
        self.tunnels.swap(0, Ordering::SeqCst) > 0
    }
}

async fn refuse(client: &mut Stream, answer: &[u8]) -> io::Result<TcpStream> {
    client.write_all(answer).await?;
    client.shutdown().await?;
    Err(io::ErrorKind::PermissionDenied.into())
}

async fn http(client: &mut Stream, wants_login: bool) -> io::Result<TcpStream> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(client.read_u8().await?.into());
    }
    if wants_login && !head.contains(&format!("Basic {}\r\n", base64(LOGIN))) {
        return refuse(client, b"HTTP/1.1 407 Who\r\nContent-Length: 0\r\n\r\n").await;
    }
    let target: http::Uri = head.split(' ').nth(1).unwrap().parse().unwrap();
    let Ok(mut server) = TcpStream::connect(("127.0.0.1", target.port_u16().unwrap())).await else {
        return refuse(client, b"HTTP/1.1 502 No\r\nContent-Length: 0\r\n\r\n").await;
    };
    if head.starts_with("CONNECT") {
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    } else {
        server.write_all(head.as_bytes()).await?;
    }
    Ok(server)
}

async fn socks(client: &mut Stream, wants_login: bool) -> io::Result<TcpStream> {
    async fn take(client: &mut Stream, count: u8) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; count.into()];
        client.read_exact(&mut bytes).await.map(|_| bytes)
    }
    async fn counted(client: &mut Stream) -> io::Result<Vec<u8>> {
        let count = client.read_u8().await?;
        take(client, count).await
    }
    let method = if wants_login { 2 } else { 0 };
    client.read_u8().await?;
    if !counted(client).await?.contains(&method) {
        return refuse(client, &[5, 0xFF]).await;
    }
    client.write_all(&[5, method]).await?;
    if wants_login {
        client.read_u8().await?;
        if [counted(client).await?, counted(client).await?].join(&b':') != LOGIN.as_bytes() {
            return refuse(client, &[1, 1]).await;
        }
        client.write_all(&[1, 0]).await?;
    }
    match take(client, 4).await?[3] {
        1 => take(client, 4).await?,
        4 => take(client, 16).await?,
        _ => counted(client).await?,
    };
    let Ok(server) = TcpStream::connect(("127.0.0.1", client.read_u16().await?)).await else {
        return refuse(client, &[5, 5, 0, 1, 0, 0, 0, 0, 0, 0]).await;
    };
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    Ok(server)
}
