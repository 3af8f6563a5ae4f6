//! Says in plain words why a server could not be reached.

use std::error::Error as StdError;
use std::io::{self, ErrorKind};
use std::time::Duration;

use keelyard_model::text::one_line;
use keelyard_model::{Error, ErrorCode, Timestamp};
use rustls::pki_types::UnixTime;
use rustls::{AlertDescription as Alert, CertificateError};
use url::Url;

use crate::address;
use crate::auth::summary::moment;

const CHECK_NETWORK: &str = "Check that it is running, and your network, VPN or proxy.";

pub(super) fn silent(server: &str, waited: Duration) -> Error {
    let message = format!("{server} did not answer within {} seconds.", waited.as_secs());
    Error::new(ErrorCode::TimedOut, message, CHECK_NETWORK)
}

pub(super) fn of_dialling(cause: &(dyn StdError + 'static), url: &Url) -> Error {
    // The connector's error type is private, and its text is the only sign of the step that failed.
    if cause.to_string().starts_with("dns") {
        return unavailable(
            format!("The host name {} could not be found.", address::host(url)),
            "Check its spelling, and your network or VPN.",
        );
    }
    explain(cause, &address::origin(url))
}

pub(super) fn of_proxy(error: Error) -> Error {
    Error::new(
        error.code,
        format!("The proxy cannot be used. {}", error.message),
        "Check the proxy, and \"proxy-url\" in the kubeconfig or HTTPS_PROXY.",
    )
}

pub(super) fn of_tunnel(cause: &str, proxy: &Url, server: &Url) -> Error {
    let (proxy, server) = (address::origin(proxy), address::origin(server));
    if cause.contains("auth") || cause.contains("credentials") {
        return unavailable(
            format!("The proxy {proxy} wants a user name and password, or rejected those given."),
            "Write them into its address, as in http://name:password@host:port.",
        );
    }
    unavailable(
        format!("The proxy {proxy} would not connect to {server}."),
        "Check that the cluster is running, and that the proxy may reach it.",
    )
}

pub(super) fn explain(error: &(dyn StdError + 'static), server: &str) -> Error {
    let causes = || std::iter::successors(Some(error), |error| underlying(*error));
    if let Some(explained) = causes().find_map(|cause| cause.downcast_ref::<Error>()) {
        return explained.clone();
    }
    if let Some(tls) = causes().find_map(|cause| cause.downcast_ref()) {
        return of_tls(tls, server);
    }
    if causes().filter_map(|cause| cause.downcast_ref()).any(hyper::Error::is_parse) {
        return Error::invalid(
            format!("{server} is not a Kubernetes API server: it does not speak HTTP."),
            "Check the port, and whether the address should start with https://.",
        );
    }
    match causes().find_map(|cause| cause.downcast_ref()).map(io::Error::kind) {
        Some(ErrorKind::ConnectionRefused) => unavailable(
            format!("{server} refused the connection."),
            "Check that it is running, and that the port is right.",
        ),
        Some(ErrorKind::TimedOut) => {
            Error::new(ErrorCode::TimedOut, format!("{server} did not answer in time."), CHECK_NETWORK)
        }
        Some(ErrorKind::HostUnreachable | ErrorKind::NetworkUnreachable | ErrorKind::NetworkDown) => {
            unavailable(format!("There is no network route to {server}."), "Check your network or VPN.")
        }
        None | Some(ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe) => {
            unavailable(format!("{server} closed the connection."), CHECK_NETWORK)
        }
        Some(_) => {
            let cause = one_line(&causes().last().unwrap_or(error).to_string());
            unavailable(format!("The connection to {server} failed: {cause}."), CHECK_NETWORK)
        }
    }
}

/// `source` skips the error that an `io::Error` wraps.
fn underlying<'a>(error: &'a (dyn StdError + 'static)) -> Option<&'a (dyn StdError + 'static)> {
    match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(wrapped) => Some(wrapped),
        None => error.source(),
    }
}

fn of_tls(error: &rustls::Error, server: &str) -> Error {
    match error {
        rustls::Error::InvalidCertificate(problem) => of_certificate(problem, server),
        rustls::Error::InvalidMessage(_) => Error::invalid(
            format!("{server} does not speak TLS."),
            "Check the port, and whether the address should start with http://.",
        ),
        rustls::Error::AlertReceived(
            Alert::BadCertificate
            | Alert::CertificateExpired
            | Alert::CertificateRequired
            | Alert::CertificateRevoked
            | Alert::CertificateUnknown
            | Alert::UnknownCA,
        ) => Error::new(
            ErrorCode::Unauthorized,
            format!("{server} wants a client certificate, or rejected the one given."),
            "Get a new kubeconfig from the cluster's administrator.",
        ),
        other => {
            unavailable(format!("No secure connection to {server} could be made: {other}."), CHECK_NETWORK)
        }
    }
}

fn of_certificate(problem: &CertificateError, server: &str) -> Error {
    let date = |at: &UnixTime| moment(Timestamp::from_second(at.as_secs() as i64).unwrap_or(Timestamp::MAX));
    let (what, action) = match problem {
        CertificateError::ExpiredContext { not_after, .. } => (
            format!("expired on {}", date(not_after)),
            "Renew the cluster's certificates, or check this computer's clock.",
        ),
        CertificateError::NotValidYetContext { not_before, .. } => (
            format!("is not valid until {}", date(not_before)),
            "Check this computer's clock, and the server's.",
        ),
        CertificateError::NotValidForNameContext { expected, .. } => (
            format!("was not issued for the name {}", expected.to_str()),
            "Use an address that the certificate lists, or set \"tls-server-name\" to one.",
        ),
        CertificateError::UnknownIssuer
        | CertificateError::BadSignature
        | CertificateError::UnsupportedSignatureAlgorithmForPublicKeyContext { .. } => (
            "is not signed by a certificate authority that the kubeconfig trusts".into(),
            "Get a current kubeconfig: the cluster may have been rebuilt, or this may be another server.",
        ),
        other => (
            format!("cannot be trusted ({})", one_line(&other.to_string())),
            "Check the kubeconfig's certificate authority, and the server's certificate.",
        ),
    };
    Error::new(ErrorCode::Untrusted, format!("The certificate of {server} {what}."), action)
}

fn unavailable(message: String, action: &str) -> Error {
    Error::new(ErrorCode::Unavailable, message, action)
}
