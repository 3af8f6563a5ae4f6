//! From reachable machines to a k3s cluster, over SSH.
