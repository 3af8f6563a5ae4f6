//! Paths, requests and paged lists.

use std::time::Duration;

use http::header;
use keelyard_access::Connection;
use keelyard_model::{Error, ErrorCode, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use url::form_urlencoded;

use crate::object::nullable;

pub const JSON: &str = "application/json";

const PAGE_SIZE: usize = 500;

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

/// One page of a list, or of a table of one.
pub trait Page: DeserializeOwned {
    fn position(&self) -> &Position;
}

#[derive(Deserialize)]
#[serde(bound = "T: DeserializeOwned")]
pub struct List<T> {
    #[serde(default)]
    metadata: Position,
    #[serde(deserialize_with = "nullable")]
    pub items: Vec<T>,
}

impl<T: DeserializeOwned> Page for List<T> {
    fn position(&self) -> &Position {
        &self.metadata
    }
}

/// Folds a list page by page, so that only one page is in memory. Also gives its resource version.
pub async fn fold_pages<P: Page, T: Default>(
    connection: &Connection,
    path: &str,
    accept: &str,
    mut add: impl FnMut(&mut T, P),
) -> Result<(T, String)> {
    let first_page = with_query(path, &format!("limit={PAGE_SIZE}"));
    let mut path = first_page.clone();
    let mut folded = T::default();
    let mut may_restart = true;
    loop {
        let page: P = match get(connection, &path, accept).await {
            // The server has compacted the version that the earlier pages came from.
            Err(error) if error.code == ErrorCode::Conflict && may_restart => {
                (path, folded, may_restart) = (first_page.clone(), T::default(), false);
                continue;
            }
            page => page?,
        };
        let Position { resource_version, next_page } = page.position();
        let last_version = next_page.is_empty().then(|| resource_version.clone());
        let next_path = format!("{first_page}&continue={}", escape(next_page));
        add(&mut folded, page);
        if let Some(version) = last_version {
            return Ok((folded, version));
        }
        if next_path == path {
            return Err(unexpected("it offers the same page again and again"));
        }
        path = next_path;
    }
}
