//! What exists in the cloud, asked of the simulator itself: its API may lag, and has a budget.

use std::io::{BufReader, Write};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::folder;

const PATIENCE: Option<Duration> = Some(Duration::from_secs(30));

pub fn serve(listener: &UnixListener, bill: impl Fn() -> Value) {
    for mut asker in listener.incoming().flatten() {
        let bill = bill();
        let _ = asker.set_write_timeout(PATIENCE).and_then(|()| asker.write_all(bill.to_string().as_bytes()));
    }
}

pub fn ask(path: &Path) -> Result<Value> {
    let stream = folder::connect(path).with_context(|| {
        format!("no testbed serves {}. Ask while `keelyard-testbed up` runs there", path.display())
    })?;
    stream.set_read_timeout(PATIENCE)?;
    serde_json::from_reader(BufReader::new(stream)).context("the testbed did not answer")
}
