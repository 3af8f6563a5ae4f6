//! The SSH client, against real OpenSSH, sudo and shells, with keys from ssh-keygen, OpenSSL and PuTTYgen.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod addresses;
mod connecting;
mod keys;
mod known_hosts;
mod scripts;
mod support;
