//! Logs, shells and port forwards, against a real kubelet.

mod forwards;
mod lines;
mod logs;
mod oddities;
mod recovery;
mod shells;
mod support;
