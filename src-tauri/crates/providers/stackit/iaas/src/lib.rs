//! k3s on STACKIT's servers.
