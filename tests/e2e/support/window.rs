//! The app's window, as blocking calls that wait for what they need.

use std::cell::RefCell;
use std::future::Future;
use std::path::Path;
use std::thread;
use std::time::Duration;

use fantoccini::elements::Element;
use fantoccini::error::CmdError;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use keelyard_testbed::{Daemon, Port, eventually};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::computer::{Computer, succeed};
use super::find;

const DRIVER_PATIENCE: Duration = Duration::from_secs(60);

/// The visible text of each match. WebKitWebDriver's own "element text" leaves out what is clipped.
const TEXTS: &str = "
    const found = document.evaluate(arguments[0], document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index))
        .filter((element) => element.getClientRects().length > 0)
        .map((element) => (element.matches('input, textarea, select') ? element.value : element.innerText.trim()));
";

pub struct Window<'a> {
    client: Client,
    runtime: Runtime,
    pub(super) computer: &'a Computer,
    driver: Daemon,
    /// What axe-core has found. It fails the test at its end, so that one run lists all.
    pub(super) barriers: RefCell<Vec<String>>,
}

impl<'a> Window<'a> {
    pub(super) fn open(computer: &'a Computer) -> Self {
        let port = Port::reserve();
        let mut command = computer.command("WebKitWebDriver");
        command
            .args(["--host=127.0.0.1", &format!("--port={}", port.number())])
            .env("TAURI_WEBVIEW_AUTOMATION", "true");
        let driver = Daemon::start(&command, &computer.path("driver.log"));
        eventually("WebKitWebDriver to listen", || {
            std::net::TcpStream::connect(("127.0.0.1", port.number())).ok()
        });

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(
            [("webkitgtk:browserOptions".into(), computer.browser_options())].into_iter().collect(),
        );
        let address = format!("http://127.0.0.1:{}", port.number());
        let session = runtime
            .block_on(async { tokio::time::timeout(DRIVER_PATIENCE, builder.connect(&address)).await });
        let Ok(Ok(client)) = session else {
            panic!("the app did not start: {session:?}\n{}", driver.output())
        };
        let window = Self { client, runtime, computer, driver, barriers: RefCell::default() };
        window.wait_for("//h1");
        window.script(
            "window.violations = [];
             addEventListener('securitypolicyviolation', (event) => violations.push(event.violatedDirective));",
            Vec::new(),
        );
        window
    }

    /// Ends the app, having checked that the page never ran into its content security policy.
    pub fn quit(self) {
        assert_eq!(self.script("return violations", Vec::new()), json!([]));
        self.run(self.client.clone().close()).unwrap();
    }

    fn run<T>(&self, call: impl Future<Output = Result<T, CmdError>>) -> Result<T, Box<CmdError>> {
        let answer = self.runtime.block_on(async { tokio::time::timeout(DRIVER_PATIENCE, call).await });
        answer.unwrap_or(Err(CmdError::WaitTimeout)).map_err(Box::new)
    }

    #[track_caller]
    pub fn script(&self, script: &str, args: Vec<Value>) -> Value {
        self.run(self.client.execute(script, args)).unwrap()
    }

    /// For a script that ends by calling its last argument.
    #[track_caller]
    pub fn script_until_done(&self, script: &str, args: Vec<Value>) -> Value {
        self.run(self.client.execute_async(script, args)).unwrap()
    }

    /// The text, or the value, of each match that is on screen now.
    pub fn texts(&self, path: &str) -> Vec<String> {
        serde_json::from_value(self.script(TEXTS, vec![json!(path)])).unwrap()
    }

    /// Waits for a match, and gives its text.
    #[track_caller]
    pub fn wait_for(&self, path: &str) -> String {
        self.see(path, "")
    }

    /// Waits for a match with these words in it, and gives its whole text.
    #[track_caller]
    pub fn see(&self, path: &str, words: &str) -> String {
        eventually(&format!("{words:?} in {path}"), || {
            self.texts(path).into_iter().find(|text| text.contains(words))
        })
    }

    #[track_caller]
    pub fn wait_until_gone(&self, path: &str) {
        eventually(&format!("{path} to go"), || self.texts(path).is_empty().then_some(()));
    }

    /// Tries each usable match until `act` works on one. While a dialog is open, only its own are usable.
    #[track_caller]
    fn act_on(&self, path: &str, act: impl AsyncFn(&Element) -> Result<(), CmdError>) {
        let usable = format!(
            "({path})[not(@disabled or @aria-disabled or ancestor::*[@hidden or @aria-hidden='true'])]"
        );
        eventually(&format!("{path} to be usable"), || {
            let elements = self.run(self.client.find_all(Locator::XPath(&usable))).unwrap();
            // The last is the innermost: the page's and not the sidebar's, a dialog's and not the page's.
            self.run(act(elements.last()?)).ok()
        });
    }

    #[track_caller]
    pub fn click(&self, path: &str) {
        self.act_on(path, async |element| element.click().await);
    }

    /// Clicks the button with these words.
    #[track_caller]
    pub fn press(&self, words: &str) {
        self.click(&find::button(words));
    }

    pub fn is_enabled(&self, path: &str) -> bool {
        self.wait_for(path);
        self.texts(&format!("({path})[@disabled]")).is_empty()
    }

    /// Puts text in place of a field's content, all at once, as pasting does.
    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) {
        self.fill_within("", label, text);
    }

    /// For a label that several parts of the page have.
    #[track_caller]
    pub fn fill_within(&self, part: &str, label: &str, text: &str) {
        self.click(&format!("{part}{}", find::field(label)));
        let paste = "document.activeElement.select();
                     document.execCommand(arguments[0] ? 'insertText' : 'delete', false, arguments[0]);";
        self.script(paste, vec![json!(text)]);
    }

    #[track_caller]
    pub fn select(&self, label: &str, option: &str) {
        self.act_on(&find::field(label), async |element| element.select_by_label(option).await);
    }

    /// Presses keys, named as xdotool names them, on whatever has the focus.
    pub fn keys(&self, keys: &[&str]) {
        self.xdotool(&["windowfocus", "--sync", &self.window_named("^Keelyard$")]);
        self.xdotool(&[&["key"], keys].concat());
    }

    /// Types on whatever has the focus.
    pub fn type_text(&self, text: &str) {
        self.xdotool(&["windowfocus", "--sync", &self.window_named("^Keelyard$")]);
        self.xdotool(&["type", "--", text]);
    }

    /// Types, and presses Return.
    pub fn type_line(&self, line: &str) {
        self.type_text(line);
        self.xdotool(&["key", "Return"]);
    }

    /// Answers the file dialog that the app has opened.
    pub fn choose_file(&self, title: &str, path: &Path) {
        let dialog = self.window_named(title);
        self.xdotool(&["windowfocus", "--sync", &dialog]);
        self.xdotool(&["key", "ctrl+l", "ctrl+a"]);
        self.xdotool(&["type", path.to_str().unwrap()]);
        // GTK ignores Return until it has looked the path up.
        eventually("the file dialog to close", || {
            if self.find_window(title).is_none() {
                return Some(());
            }
            self.xdotool(&["key", "Return"]);
            None
        });
    }

    pub(super) fn window_named(&self, title: &str) -> String {
        eventually(&format!("a window named {title}"), || self.find_window(title))
    }

    pub(super) fn find_window(&self, title: &str) -> Option<String> {
        let search = self
            .computer
            .command("xdotool")
            .args(["search", "--onlyvisible", "--name", title])
            .output()
            .unwrap();
        String::from_utf8_lossy(&search.stdout).lines().next().map(String::from)
    }

    pub(super) fn xdotool(&self, args: &[&str]) {
        succeed(self.computer.command("xdotool").args(args));
    }
}

impl Drop for Window<'_> {
    /// A failed test says what was on screen.
    fn drop(&mut self) {
        if !thread::panicking() {
            let barriers = self.barriers.take();
            assert!(barriers.is_empty(), "axe-core found:\n{}", barriers.join("\n"));
            return;
        }
        let shown = self.run(self.client.execute("return document.body.innerText", Vec::new()));
        let shown = shown.map(|text| text.as_str().unwrap_or_default().replace('\n', " | "));
        eprintln!("The window shows: {shown:?}\nThe app printed: {}", self.driver.output());
        for barrier in self.barriers.take() {
            eprintln!("axe-core found: {barrier}");
        }
        let test = thread::current().name().unwrap_or_default().replace("::", "-");
        self.capture("root", &format!("failed-{test}"));
    }
}
