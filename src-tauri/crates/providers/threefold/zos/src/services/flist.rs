//! The image that machines boot. A node finds out that it is missing only once the contract is billed.

use http::header::LOCATION;
use http::{Method, Response, StatusCode};
use keelyard_model::{Error, Result};
use keelyard_provider_kit::Transport;
use url::Url;

use super::{fetch, unexpected};

/// On the hub.
pub const DEFAULT_FLIST_PATH: &str = "tf-official-apps/threefolddev-k3s-v1.31.0.flist";
const MAX_REDIRECTS: usize = 3;

/// Checks that it is there, and that the hub gives `checksum` as its MD5.
pub async fn check_flist(transport: &dyn Transport, flist_url: &str, checksum: Option<&str>) -> Result<()> {
    let mut url =
        Url::parse(flist_url).ok().filter(|url| ["https", "http"].contains(&url.scheme())).ok_or_else(
            || Error::invalid("The flist's address is not a web address.", "Give its https address."),
        )?;
    // Without a password or a query that it may hold.
    let shown = format!("{}{}", url.origin().ascii_serialization(), url.path());
    if follow(transport, Method::HEAD, url.clone()).await?.is_none() {
        return Err(Error::invalid(
            format!("There is no flist at {shown}."),
            "Check its address on the hub.",
        ));
    }
    let Some(wanted) = checksum else { return Ok(()) };
    url.set_path(&format!("{}.md5", url.path()));
    let reply = follow(transport, Method::GET, url).await?;
    let given = reply.map(|reply| String::from_utf8_lossy(reply.body()).trim().to_ascii_lowercase());
    match given.filter(|given| given.len() == 32 && given.bytes().all(|c| c.is_ascii_hexdigit())) {
        Some(given) if given.eq_ignore_ascii_case(wanted.trim()) => Ok(()),
        Some(given) => Err(Error::invalid(
            format!("The flist at {shown} has another checksum: {given}."),
            "Find out why it has changed before you accept that checksum.",
        )),
        None => Err(Error::invalid(
            format!("The hub gives no checksum for the flist at {shown}."),
            "Use an flist that has one, or leave the checksum out.",
        )),
    }
}

/// `None` if it is not there. The hub has moved before, so redirects count, but never down to plain HTTP.
async fn follow(
    transport: &dyn Transport,
    method: Method,
    mut url: Url,
) -> Result<Option<Response<Vec<u8>>>> {
    let mut redirects = 0;
    loop {
        let reply = fetch(transport, method.clone(), url.as_str()).await?;
        let next = reply.headers().get(LOCATION).and_then(|next| url.join(next.to_str().ok()?).ok());
        match (reply.status(), next.filter(|next| next.scheme() == "https" || next.origin() == url.origin()))
        {
            (StatusCode::OK, _) => return Ok(Some(reply)),
            (StatusCode::NOT_FOUND | StatusCode::GONE, _) => return Ok(None),
            (status, Some(next)) if status.is_redirection() && redirects < MAX_REDIRECTS => url = next,
            (status, _) => return Err(unexpected("The flist's hub", status)),
        }
        redirects += 1;
    }
}
