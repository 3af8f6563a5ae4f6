//! As much of a k3s mirror as planning asks for.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::LazyLock;

use serde_json::json;

pub fn address() -> &'static str {
    static ADDRESS: LazyLock<String> = LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || listener.incoming().flatten().for_each(answer));
        address
    });
    &ADDRESS
}

fn answer(mut stream: TcpStream) {
    let head: String =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let body = match head.contains("/v1-release/channels") {
        true => json!({"data": [{"id": "stable", "latest": "v1.34.3+k3s1"}]}).to_string(),
        false => format!("{0}  k3s\n{0}  k3s-arm64\n", "0".repeat(64)),
    };
    // The client may have gone.
    let _ = write!(
        stream,
        "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
}
