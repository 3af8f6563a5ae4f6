//! Lists a kind as the server's table. A small first page shows at once; each later one is asked for
//! while the one before it is still being read.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::{HeaderValue, header};
use keelyard_access::{Connection, Response, is_loopback};
use keelyard_model::{Error, Result, text};
use serde::de::IgnoredAny;
use url::Url;

use super::body::{Body, leading};
use super::clock;
use super::columns::{Columns, Definition};
use super::row::{Object, Packer, Row, Sent};
use crate::discovery::Resource;
use crate::namespace;
use crate::read::{self, Paging, Position};

const AS_TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io,\
                        application/json;as=Table;v=v1beta1;g=meta.k8s.io,application/json";
const BATCH: usize = 500;
const LARGEST_PAGE: usize = 4_000;
/// Pages grow only while the server makes them this quickly: objects may be large.
const QUICK_PAGE: Duration = Duration::from_secs(1);

/// Takes the rows in batches, of which there is at least one. An error ends the list.
pub type Sink<'a> = &'a mut (dyn FnMut(&Arc<Columns>, Vec<Row>) -> Result<()> + Send);

/// The address of a kind's objects in one namespace, or in all.
pub fn path(resource: &Resource, namespace: Option<&str>) -> Result<String> {
    if !resource.listable {
        return Err(Error::invalid(
            format!("The cluster does not list {}.", text::one_line(&resource.plural)),
            "Choose a kind that `kubectl api-resources --verbs=list` shows.",
        ));
    }
    let parent = match namespace.filter(|_| resource.namespaced) {
        Some(name) => format!("/{}", namespace::segment(name.trim())?),
        None => String::new(),
    };
    Ok(format!("{}{parent}/{}", resource.base_path, read::escape(&resource.plural)))
}

pub async fn ask(connection: &Connection, path: &str) -> Result<Response> {
    let mut request = read::request(path, AS_TABLE)?;
    // Compressing costs the server more time than it saves where there is no network.
    if Url::parse(&connection.kubeconfig().endpoint().server).is_ok_and(|url| is_loopback(&url)) {
        request.headers_mut().insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    }
    connection.send(request).await
}

/// Gives the columns, and the resource version to watch from.
pub async fn list(
    connection: &Connection,
    path: &str,
    packer: &mut Packer,
    sink: Sink<'_>,
) -> Result<(Arc<Columns>, String)> {
    let mut paging = Paging::default();
    let mut page = Page::open(connection, paging.turn(path, BATCH, "")?, BATCH).await?;
    let columns = Arc::new(Columns::new(&page.definitions));
    loop {
        let following = page.following(path, &mut paging)?;
        let open = |(address, size)| Page::open(connection, address, size);
        let early = async {
            match following {
                Some(following) => open(following).await.map(Some),
                None => Ok(None),
            }
        };
        let (next, ()) = tokio::try_join!(early, page.read_rows(&columns, packer, sink))?;
        // A plain list may name its next page after its items.
        let late = if next.is_none() { page.following(path, &mut paging)? } else { None };
        page.body.finish().await;
        page = match (next, late) {
            (Some(next), _) => next,
            (None, Some(following)) => open(following).await?,
            (None, None) => return Ok((columns, page.position.resource_version)),
        };
    }
}

struct Page {
    body: Body,
    next_size: usize,
    sent_at: i64,
    position: Position,
    definitions: Vec<Definition>,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Rows,
    Items,
    End,
}

impl Page {
    /// Reads as far as the first row.
    async fn open(connection: &Connection, address: String, size: usize) -> Result<Self> {
        let asked = Instant::now();
        let body = Body::new(ask(connection, &address).await?);
        let mut page = Self {
            body,
            next_size: if asked.elapsed() < QUICK_PAGE { (size * 4).min(LARGEST_PAGE) } else { size },
            sent_at: clock::now(),
            position: Position::default(),
            definitions: Vec::new(),
            place: Place::End,
        };
        page.body.expect(b'{').await?;
        page.place = page.read_fields().await?;
        Ok(page)
    }

    /// The address and the size of the next page.
    fn following(&self, path: &str, paging: &mut Paging) -> Result<Option<(String, usize)>> {
        match self.position.next_page.as_str() {
            "" => Ok(None),
            token => Ok(Some((paging.turn(path, self.next_size, token)?, self.next_size))),
        }
    }

    async fn read_fields(&mut self) -> Result<Place> {
        while !self.body.skip(b'}').await? {
            self.body.skip(b',').await?;
            let field: String = self.body.value().await?;
            self.body.expect(b':').await?;
            match field.as_str() {
                "rows" if self.body.skip(b'[').await? => return Ok(Place::Rows),
                "items" if self.body.skip(b'[').await? => return Ok(Place::Items),
                "metadata" => self.position = self.body.value().await?,
                "columnDefinitions" => {
                    self.definitions = self.body.value::<Option<_>>().await?.unwrap_or_default();
                }
                _ => _ = self.body.value::<IgnoredAny>().await?,
            }
        }
        Ok(Place::End)
    }

    async fn read_rows(&mut self, columns: &Arc<Columns>, packer: &mut Packer, sink: Sink<'_>) -> Result<()> {
        let mut batch = Vec::new();
        while self.place != Place::End {
            if self.body.skip(b']').await? {
                self.place = self.read_fields().await?;
                continue;
            }
            if batch.len() == BATCH {
                sink(columns, std::mem::take(&mut batch))?;
            }
            self.body.skip(b',').await?;
            let (place, sent_at) = (self.place, self.sent_at);
            let row = self.body.take(|bytes| {
                let (sent, length) = match place {
                    Place::Rows => leading::<Sent>(bytes)?,
                    _ => leading::<Object>(bytes).map(|(object, length)| (object.into(), length))?,
                };
                Some((packer.pack(&sent, columns, sent_at), length))
            });
            batch.push(row.await?);
        }
        sink(columns, batch)
    }
}
