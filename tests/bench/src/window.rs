//! A real window under WebKitWebDriver.

use std::net::TcpStream;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use fantoccini::wd::TimeoutConfiguration;
use fantoccini::{Client, ClientBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use keelyard_testbed::{Daemon, Port, eventually};
use serde_json::{Value, json};

use crate::computer::Computer;
use crate::processes;

const PATIENCE: Duration = Duration::from_mins(2);
const PAGE_SCRIPT: &str =
    concat!("const [name, argument, launched, done] = arguments;", include_str!("page.js"));

pub struct Window {
    client: Client,
    /// The Rust process.
    pub process: u32,
    /// In milliseconds since 1970, as the page counts.
    launched: f64,
    _driver: Daemon,
}

impl Window {
    pub async fn open(computer: &Computer, program: &str) -> Result<Self> {
        let (port, program) = (Port::reserve(), computer.program(program));
        let mut command = computer.command("WebKitWebDriver");
        command.args(["--host=127.0.0.1", &format!("--port={}", port.number())]);
        command.env("TAURI_WEBVIEW_AUTOMATION", "true");
        let driver = Daemon::start(&command, &computer.home.path().join("driver.log"));
        eventually("WebKitWebDriver to listen", || TcpStream::connect(("127.0.0.1", port.number())).ok());

        let mut builder = ClientBuilder::new(HttpConnector::new());
        let options = ("webkitgtk:browserOptions".into(), json!({ "binary": program }));
        builder.capabilities([options].into_iter().collect());
        let address = format!("http://127.0.0.1:{}", port.number());
        let launched = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs_f64() * 1000.0;
        let client = tokio::time::timeout(PATIENCE, builder.connect(&address)).await??;
        client.update_timeouts(TimeoutConfiguration::new(Some(PATIENCE), None, None)).await?;
        Ok(Self { client, process: processes::running(&program, driver.id())?, launched, _driver: driver })
    }

    /// Runs one of the steps in `page.js`, which give times in seconds.
    pub async fn step(&self, name: &str, argument: Value) -> Result<Vec<f64>> {
        let arguments = vec![json!(name), argument, json!(self.launched)];
        let answer = self.client.execute_async(PAGE_SCRIPT, arguments).await.context(name.to_owned())?;
        serde_json::from_value(answer.clone()).with_context(|| format!("{name}: {answer}"))
    }

    /// PSS, with the web view's processes.
    pub fn megabytes(&self) -> f64 {
        processes::family(self.process).into_iter().filter_map(processes::pss).sum()
    }

    pub async fn close(self) -> Result<()> {
        Ok(self.client.close().await?)
    }
}
