//! Alibaba Cloud's managed Kubernetes.
