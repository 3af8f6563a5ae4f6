//! The real `keelyard` program creating and running clusters on testbed machines. Their sshd, sudo, etcd and
//! API servers are real; k3s and systemd are stand-ins.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod access;
#[allow(dead_code)]
#[path = "../cli/computer.rs"]
mod computer;
mod harvester;
mod hetzner;
mod lab;
mod lifecycle;
mod live;
mod real_cloud;
mod real_hetzner;
mod recovery;
mod refusals;
mod servers;
mod threefold;
mod uninstall;
#[path = "../cli/window.rs"]
mod window;
