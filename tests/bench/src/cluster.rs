//! A real API server that is filled with pods, and whose pods can be kept changing.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use keelyard_testbed::{ControlPlane, Scratch};
use reqwest::{Certificate, Client, Method};
use serde_json::Value;

use crate::objects::{self, NAMESPACES, PODS_PER_NODE};

const AT_ONCE: usize = 16;

pub struct Cluster {
    pub plane: ControlPlane,
    pub kubeconfig: PathBuf,
    pub pods: usize,
    client: Client,
    _folder: Scratch,
}

impl Cluster {
    pub async fn start() -> Result<Self> {
        let (plane, folder) = (ControlPlane::start_at_full_speed(), Scratch::create());
        let authority = Certificate::from_pem(plane.ca_pem().as_bytes())?;
        let client = Client::builder().tls_certs_only([authority]).no_proxy().timeout(Duration::from_mins(1));
        let kubeconfig = folder.write("kubeconfig", plane.kubeconfig("large"));
        let cluster = Self { plane, kubeconfig, pods: 0, client: client.build()?, _folder: folder };
        for index in 0..NAMESPACES {
            cluster.send(Method::POST, "/api/v1/namespaces", objects::namespace(index)).await?;
        }
        Ok(cluster)
    }

    pub async fn grow_to(&mut self, pods: usize) -> Result<()> {
        eprintln!("filling the cluster with {pods} pods");
        let this = &*self;
        let add = |index: usize| async move {
            if index.is_multiple_of(PODS_PER_NODE) {
                this.send(Method::POST, "/api/v1/nodes", objects::node(index / PODS_PER_NODE)).await?;
            }
            this.send(Method::POST, &objects::pods_path(index), objects::pod(index)).await?;
            this.set_restarts(index, index % 7).await
        };
        stream::iter(self.pods..pods).map(add).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
        self.pods = pods;
        Ok(())
    }

    /// Changes a visible cell of one pod after another. Gives the rate that was reached.
    pub async fn churn(&self, per_second: u32, seconds: u32) -> Result<f64> {
        let started = Instant::now();
        let change = |number: u32| async move {
            tokio::time::sleep_until((started + Duration::from_secs(1) * number / per_second).into()).await;
            // A prime stride spreads the changes over the table.
            self.set_restarts(number as usize * 7919 % self.pods, 10 + number as usize).await
        };
        let changes = per_second * seconds;
        stream::iter(0..changes).map(change).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
        Ok(f64::from(changes) / started.elapsed().as_secs_f64())
    }

    pub async fn set_restarts(&self, index: usize, restarts: usize) -> Result<()> {
        let path = format!("{}/{}/status", objects::pods_path(index), objects::pod_name(index));
        self.send(Method::PATCH, &path, objects::running(index, restarts)).await
    }

    async fn send(&self, method: Method, path: &str, body: Value) -> Result<()> {
        let form = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let request =
            self.client.request(method, self.plane.url() + path).bearer_auth(self.plane.admin_token());
        // The answer is not read, and this form of it costs the server least.
        let request = request.header("accept", "application/vnd.kubernetes.protobuf");
        let response = request.header("content-type", form).body(body.to_string()).send().await?;
        let (status, answer) = (response.status(), response.bytes().await?);
        ensure!(status.is_success(), "{path}: {status}: {}", String::from_utf8_lossy(&answer));
        Ok(())
    }
}
