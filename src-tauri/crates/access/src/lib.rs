//! From kubeconfig bytes to an authenticated Kubernetes client.
