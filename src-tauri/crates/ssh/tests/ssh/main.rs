//! The SSH client, against real OpenSSH.
