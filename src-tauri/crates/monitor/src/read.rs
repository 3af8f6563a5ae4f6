//! Paths, requests and paged lists.

use std::time::Duration;

use http::header;
use keelyard_access::Connection;
use keelyard_access::paging::Trail;
use keelyard_model::{Error, ErrorCode, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use url::form_urlencoded;

use crate::object::nullable;

pub const JSON: &str = "application/json";
/// Of one object or event.
pub const MAX_VALUE_BYTES: usize = 32 << 20;

const PAGE_SIZE: usize = 500;
const MAX_PAGES: usize = 10_000;

/// Text as one segment of a path, or one value of a query.
pub fn escape(part: &str) -> String {
    form_urlencoded::byte_serialize(part.as_bytes()).collect()
}

pub fn with_query(path: &str, query: &str) -> String {
    format!("{path}{}{query}", if path.contains('?') { '&' } else { '?' })
}

pub fn request(path: &str, accept: &str) -> Result<http::Request<Vec<u8>>> {
    http::Request::get(path).header(header::ACCEPT, accept).body(Vec::new()).map_err(Error::internal)
}

pub async fn get<T: DeserializeOwned>(connection: &Connection, path: &str, accept: &str) -> Result<T> {
    connection.send(request(path, accept)?).await?.json().await
}

pub async fn within<T>(deadline: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(deadline, work).await.unwrap_or_else(|_| {
        Err(Error::new(
            ErrorCode::TimedOut,
            format!("The API server did not finish its answer within {} seconds.", deadline.as_secs()),
            "Check the network and the load on the API server.",
        ))
    })
}

/// An answer that no API server should give.
pub fn unexpected(why: &str) -> Error {
    Error::new(
        ErrorCode::Unavailable,
        format!("The answer is not what a Kubernetes API server sends: {why}."),
        "Check the server's address, and any proxy or network sign-in page on the way to it.",
    )
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Position {
    pub resource_version: String,
    #[serde(rename = "continue")]
    pub next_page: String,
}

/// Keeps a list from going round in circles, or on for ever.
pub struct Paging(Trail);

impl Default for Paging {
    fn default() -> Self {
        Self(Trail::up_to(MAX_PAGES))
    }
}

impl Paging {
    /// The address of the page that `token` leads to, or of the first if that is empty.
    pub fn turn(&mut self, path: &str, size: usize, token: &str) -> Result<String> {
        let first = with_query(path, &format!("limit={size}"));
        match token {
            "" => Ok(first),
            _ if self.0.follow(token) => Ok(format!("{first}&continue={}", escape(token))),
            _ => Err(unexpected("it offers the same page again, or pages without end")),
        }
    }
}

/// The server has compacted the version that the earlier pages came from. Such a list is begun anew, once.
pub fn has_expired(error: &Error) -> bool {
    error.code == ErrorCode::Conflict
}

#[derive(Deserialize)]
#[serde(bound = "T: DeserializeOwned")]
pub struct List<T> {
    #[serde(default)]
    metadata: Position,
    #[serde(deserialize_with = "nullable")]
    pub items: Vec<T>,
}

/// Folds a list page by page, so that only one page is in memory. Also gives its resource version.
pub async fn fold_pages<O: DeserializeOwned, T: Default>(
    connection: &Connection,
    path: &str,
    mut add: impl FnMut(&mut T, O),
) -> Result<(T, String)> {
    let (mut paging, mut token, mut folded) = (Paging::default(), String::new(), T::default());
    let mut may_restart = true;
    loop {
        let page: List<O> = match get(connection, &paging.turn(path, PAGE_SIZE, &token)?, JSON).await {
            Err(error) if has_expired(&error) && may_restart => {
                (paging, token, folded) = Default::default();
                may_restart = false;
                continue;
            }
            page => page?,
        };
        page.items.into_iter().for_each(|object| add(&mut folded, object));
        token = page.metadata.next_page;
        if token.is_empty() {
            return Ok((folded, page.metadata.resource_version));
        }
    }
}
