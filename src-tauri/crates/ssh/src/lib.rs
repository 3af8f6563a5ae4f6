//! Commands and terminals on other machines, with their host keys checked. Start at [`Session::open`].

mod address;
mod connect;
mod host_key;
mod key;
mod key_pair;
mod known_hosts;
mod login;
mod route;
mod script;
mod session;
mod terminal;

pub use address::Address;
pub use connect::learn_host_key;
pub use host_key::HostKey;
pub use key_pair::KeyPair;
pub use known_hosts::{Known, KnownHosts};
pub use route::{Hop, Identity, Route};
pub use script::Output;
pub use session::Session;
