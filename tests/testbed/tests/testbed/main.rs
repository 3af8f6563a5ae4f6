//! The testbed's own guards: other tests prove nothing unless these hold.
#![allow(clippy::unwrap_used)]

mod cleanup;
#[cfg(target_os = "linux")]
mod cloud;
mod control_plane;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod k3s;
#[cfg(target_os = "linux")]
mod kube_vip;
#[cfg(target_os = "linux")]
mod kubelet;
#[cfg(target_os = "linux")]
mod machines;
mod secrets;
