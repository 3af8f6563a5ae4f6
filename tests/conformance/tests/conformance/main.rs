//! Checks the simulated clouds and the providers against the vendors' specifications, SDKs and cloud-init.

mod alibaba;
mod calls;
mod cloud_init;
mod harvester;
mod hetzner;
mod logs;
mod ske;
mod stackit;
mod threefold;
mod tools;
