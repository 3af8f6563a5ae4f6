//! Applies the events of a watch to a source's rows.

use std::sync::Arc;
use std::time::Duration;

use keelyard_access::Response;
use keelyard_model::{Error, ErrorCode, Result};
use serde::Deserialize;
use tokio::time::{Instant, timeout_at};

use super::clock;
use super::columns::{Columns, Definition};
use super::row::{Object, Packer, Sent};
use super::source::Source;
use crate::event::{self, Event, Events, parse};
use crate::object::nullable;
use crate::read::Position;

const WATCH_GRACE: Duration = Duration::from_secs(4);
/// A watch that ends sooner is not renewed at once, so that no server can make us spin.
const SHORTEST_SOUND_WATCH: Duration = Duration::from_secs(1);

/// Why the rows must be listed again, where nothing has failed.
pub enum End {
    /// The server no longer has the changes since our version, or has changed the columns.
    Outdated,
    /// The kind can be listed but not watched.
    Unwatchable { listing_took: Duration },
}

pub struct Watcher<'a> {
    pub source: &'a Source,
    pub columns: Arc<Columns>,
    pub packer: Packer,
    pub version: String,
}

impl Watcher<'_> {
    /// `None` if the next watch can go on where this one ended.
    pub async fn read(&mut self, mut response: Response, length: Duration) -> Result<Option<End>> {
        let opened = Instant::now();
        let mut events = Events::default();
        loop {
            let deadline = (opened + length).max(Instant::now()) + WATCH_GRACE;
            let chunk = timeout_at(deadline, response.chunk()).await.map_err(|_| silent())??;
            let Some(chunk) = chunk else { break };
            if let Some(end) = events.read(&chunk, |event| self.apply(event))? {
                return Ok(Some(end));
            }
            self.source.confirm();
        }
        if opened.elapsed() < SHORTEST_SOUND_WATCH {
            return Ok(Some(End::Outdated));
        }
        self.source.confirm();
        Ok(None)
    }

    fn apply(&mut self, event: Event) -> Result<Option<End>> {
        let object = event.object.get().as_bytes();
        if event.kind == "ERROR" {
            return event::expiry(object).map(|()| Some(End::Outdated));
        }
        let Update { metadata, column_definitions, mut rows } = parse(object)?;
        // Only a watch's first event names the columns.
        if !column_definitions.is_empty() && Columns::new(&column_definitions) != *self.columns {
            return Ok(Some(End::Outdated));
        }
        if self.columns.are_made_up && rows.is_empty() {
            rows.push(parse::<Object>(object)?.into());
        }
        for sent in rows.iter().filter(|_| event.kind != "BOOKMARK") {
            let row = self.packer.pack(sent, &self.columns, clock::now());
            if event.kind == "DELETED" { self.source.remove(&row) } else { self.source.put(row) }
        }
        if !metadata.resource_version.is_empty() {
            self.version = metadata.resource_version;
        }
        Ok(None)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Update<'a> {
    metadata: Position,
    #[serde(deserialize_with = "nullable")]
    column_definitions: Vec<Definition>,
    #[serde(borrow, deserialize_with = "nullable")]
    rows: Vec<Sent<'a>>,
}

fn silent() -> Error {
    Error::new(ErrorCode::TimedOut, "The API server has fallen silent.", "Check the network or the VPN.")
}
