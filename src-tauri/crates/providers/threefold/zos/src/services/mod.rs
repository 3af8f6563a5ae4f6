//! The Grid's public HTTP services. None of them takes a credential.

mod flist;
mod grid_node;
mod kyc;
mod proxy;

pub use flist::{DEFAULT_FLIST_PATH, check_flist};
pub use grid_node::{Capacity, GridNode, PublicConfig};
use http::{Method, Request, Response, StatusCode};
use keelyard_model::{Error, ErrorCode, Result};
use keelyard_provider_kit::Transport;
pub use kyc::{Kyc, kyc_status};
pub use proxy::{GridProxy, ListedContract, NodeFilter};

async fn fetch(transport: &dyn Transport, method: Method, url: &str) -> Result<Response<Vec<u8>>> {
    let request = Request::builder().method(method).uri(url).body(Vec::new());
    let unusable = |_| Error::invalid("An address of the Grid is not a URL.", "Correct it in the account.");
    transport.send(request.map_err(unusable)?).await
}

/// `service` is as in "The grid proxy".
fn unexpected(service: &str, status: StatusCode) -> Error {
    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
        let message = format!("{service} is not available (HTTP {}).", status.as_u16());
        return Error::new(ErrorCode::Unavailable, message, "Try again in a few minutes.");
    }
    let message = format!("{service} gave an answer that Keelyard cannot use (HTTP {}).", status.as_u16());
    Error::invalid(message, "Check its address in the account.")
}
