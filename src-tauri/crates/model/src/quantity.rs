//! Kubernetes resource quantities, such as `250m` and `1.5Gi`.
