//! Blocking HTTP/1.1 over TLS, which works alike with no runtime, inside one, and under paused time.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::kit::lock;

pub(super) const PATIENCE: Option<Duration> = Some(Duration::from_secs(90));
/// kube-apiserver closes a connection that has idled for 90 seconds.
const LONGEST_IDLE: Duration = Duration::from_secs(45);

type Connection = BufReader<StreamOwned<ClientConnection, TcpStream>>;

/// A request or a response.
pub(super) struct Message {
    first_line: String,
    headers: Vec<String>,
    pub body: Vec<u8>,
}

impl Message {
    pub fn read(from: &mut impl BufRead) -> io::Result<Self> {
        let mut message = Self { first_line: line(from)?, headers: Vec::new(), body: Vec::new() };
        loop {
            match line(from)? {
                header if header.is_empty() => break,
                header => message.headers.push(header),
            }
        }
        if message.header("transfer-encoding") != Some("chunked") {
            let length = message.header("content-length").unwrap_or("0").parse().map_err(io::Error::other)?;
            message.read_body(from, length)?;
            return Ok(message);
        }
        loop {
            let length = u64::from_str_radix(&line(from)?, 16).map_err(io::Error::other)?;
            message.read_body(from, length)?;
            line(from)?;
            if length == 0 {
                return Ok(message);
            }
        }
    }

    fn read_body(&mut self, from: &mut impl Read, length: u64) -> io::Result<()> {
        let read = from.take(length).read_to_end(&mut self.body)?;
        if read as u64 == length { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// A request's method and path are words 0 and 1.
    pub fn word(&self, position: usize) -> &str {
        self.first_line.split(' ').nth(position).unwrap_or_default()
    }

    pub fn status(&self) -> u16 {
        self.word(1).parse().unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut pairs = self.headers.iter().filter_map(|header| header.split_once(':'));
        pairs.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }
}

fn line(from: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    match from.read_line(&mut line)? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(line.trim_end().to_owned()),
    }
}

/// Writes `head`, which is the first line and any further headers, and the body.
pub(super) fn write(to: &mut impl Write, head: &str, content_type: &str, body: &[u8]) -> io::Result<()> {
    let head = format!("{head}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n\r\n", body.len());
    to.write_all(&[head.as_bytes(), body].concat())?;
    to.flush()
}

/// Keeps its connections to one loopback port open.
pub(super) struct Client {
    port: u16,
    tls: Arc<ClientConfig>,
    idle: Mutex<Vec<(Instant, Connection)>>,
}

impl Client {
    pub fn new(port: u16, ca_pem: &str) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(ca_pem.as_bytes()).expect("a CA")).expect("trust the CA");
        let tls = ClientConfig::builder_with_provider(default_provider().into())
            .with_safe_default_protocol_versions()
            .expect("TLS versions")
            .with_root_certificates(roots)
            .with_no_client_auth();
        Self { port, tls: tls.into(), idle: Mutex::default() }
    }

    pub fn send(
        &self,
        token: &str,
        method: &str,
        path: &str,
        content_type: &str,
        body: &[u8],
    ) -> io::Result<Message> {
        let kept = lock(&self.idle).pop().filter(|(since, _)| since.elapsed() < LONGEST_IDLE);
        let mut connection = kept.map_or_else(|| self.connect(), |(_, connection)| Ok(connection))?;
        let head = format!(
            "{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nUser-Agent: testbed\r\nAuthorization: Bearer {token}"
        );
        write(connection.get_mut(), &head, content_type, body)?;
        let reply = Message::read(&mut connection)?;
        if reply.header("connection") != Some("close") {
            lock(&self.idle).push((Instant::now(), connection));
        }
        Ok(reply)
    }

    fn connect(&self) -> io::Result<Connection> {
        let socket = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port))?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(PATIENCE)?;
        socket.set_write_timeout(PATIENCE)?;
        let name = ServerName::from(std::net::IpAddr::from(Ipv4Addr::LOCALHOST));
        let tls = ClientConnection::new(self.tls.clone(), name).map_err(io::Error::other)?;
        Ok(BufReader::new(StreamOwned::new(tls, socket)))
    }
}
