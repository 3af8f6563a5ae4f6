#![allow(clippy::unwrap_used)]

mod differential;
#[cfg(target_os = "linux")]
mod environment;
mod export;
mod failures;
mod generated;
mod limits;
mod loading;
mod merge;
mod oidc;
mod plugins;
mod properties;
mod remote;
mod requests;
mod review;
mod support;
