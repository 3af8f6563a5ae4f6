//! STACKIT's managed Kubernetes.
