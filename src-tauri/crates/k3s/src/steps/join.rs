//! Installs k3s, founds the cluster, and joins machines to it.

use std::sync::OnceLock;
use std::time::Duration;

use keelyard_model::{Error, Result, Role};
use keelyard_operations::wait::{not_yet, until};

use super::Work;
use super::check::checksum_for;
use crate::address::ApiAddress;
use crate::admin::Admin;
use crate::config::Config;
use crate::marks::Marks;
use crate::nodes::Node;
use crate::plan::marks_of;
use crate::probe::Probe;
use crate::record::{self, Tokens};
use crate::releases::{Release, Source};
use crate::remote::Remote;
use crate::settings;

const START_LIMIT: Duration = Duration::from_secs(600);
const READY_LIMIT: Duration = Duration::from_secs(300);
const ADDRESS_LIMIT: Duration = Duration::from_secs(90);
/// k3s exits and is restarted a few times in the ordinary course of joining.
const MAX_RESTARTS: u32 = 12;
const READ_THE_LOG: &str = "Mend what the log names, then retry.";

impl Work<'_> {
    pub(super) async fn install(&self, name: &str, release: &Release, afresh: bool) -> Result<()> {
        let remote = self.cluster.remote(name).await?;
        let probe = remote.probe().await?;
        let mirror = settings::mirror(&self.subject().spec)?;
        let source = Source { web: &*self.cluster.k3s.web, mirror: mirror.as_deref() };
        let url = source.program_url(release.version, &probe.architecture);
        remote.install(&url, checksum_for(name, &probe, release)?, afresh).await
    }

    pub(super) async fn found(&mut self, name: &str, marks: &Marks) -> Result<()> {
        if self.cluster.record.founded {
            let action = "Apply the spec again, so that the machine joins it.";
            return Err(Error::conflict("This cluster has already been founded.", action));
        }
        let tokens = Tokens::load_or_create(self.subject()).await?;
        let own = ApiAddress::of_server(&self.cluster.remote(name).await?.host.address);
        let supplied = self.cluster.held.api_address.as_deref().and_then(ApiAddress::parse);
        let api_address = settings::api_address(&self.subject().spec)?.or(supplied).unwrap_or(own);
        let cloud_controller = self.supplier().has_cloud_controller(&self.subject().spec);
        self.remember(|record| {
            record.generation += u32::from(record.founder.as_deref() != Some(name));
            record.founder = Some(name.into());
            record.api_address = Some(api_address);
            record.cloud_controller = cloud_controller;
        })
        .await?;

        let remote = self.cluster.remote(name).await?;
        let probe = remote.probe().await?;
        let config = Config::new(&self.cluster, remote.host, &probe, marks, &tokens)?;
        // An edited spec may have another address, which k3s reads only when it starts.
        if probe.is_running() {
            remote.stop().await?;
        }
        remote.configure(self.cluster.record.generation, &config.to_found()).await?;
        self.start_first_server(&remote).await?;
        self.admit(&remote, marks).await
    }

    pub(super) async fn start_first_server(&self, remote: &Remote<'_>) -> Result<()> {
        remote.start().await?;
        await_service(remote).await?;
        until(ADDRESS_LIMIT, || remote.admin()).await?.save(self.subject()).await
    }

    pub(super) async fn hand_over(&mut self) -> Result<()> {
        let kube = self.cluster.kube_through(std::iter::empty()).await?;
        let address = self.cluster.api_address()?;
        until(ADDRESS_LIMIT, || kube.nodes()).await.map_err(|error| {
            let founder = self.cluster.record.founder.as_deref().unwrap_or("the first server");
            let action = format!(
                "Make {address} lead to port 6443 of {founder} and retry, or correct the API address."
            );
            Error { action, ..error }.at(settings::API_ADDRESS)
        })?;
        self.remember(|record| record.founded = true).await?;
        self.store_kubeconfig(&Admin::load(self.subject()).await?).await?;
        self.remember(|record| record.handed_over = true).await
    }

    pub(super) async fn refresh(&self) -> Result<()> {
        self.store_kubeconfig(&until(START_LIMIT, || self.cluster.reread_admin()).await?).await
    }

    pub(super) async fn store_kubeconfig(&self, admin: &Admin) -> Result<()> {
        self.context
            .store_kubeconfig(admin.kubeconfig(&self.subject().spec.name, self.cluster.api_address()?))
            .await
    }

    pub(super) async fn join(&self, name: &str, marks: &Marks) -> Result<()> {
        let (cluster, subject) = (&self.cluster, self.subject());
        let (remote, kube) = (cluster.remote(name).await?, cluster.kube().await?);
        let probe = remote.probe().await?;
        // A roll back that failed halfway has uninstalled it.
        if probe.version.is_none() {
            let pin = cluster.record.pin.as_ref().ok_or_else(|| record::missing("version"))?;
            self.install(name, &pin.release, false).await?;
        }
        if probe.generation < cluster.record.generation {
            kube.delete_node_password(name).await?;
        } else if probe.is_running() {
            if kube.node(name).await?.is_some() {
                return self.admit(&remote, marks).await;
            }
            // A kubelet registers its Node only when it starts.
            remote.stop().await?;
        }
        let api_address = cluster.api_address()?;
        // The stable address may lead to the joining server itself.
        let through = match remote.host.slot.role {
            Role::ControlPlane => {
                ApiAddress::of_server(cluster.running_server(&[name.into()]).await?.host.inner_address())
            }
            // A firewall may keep the workers from a server's public address.
            Role::Worker => cluster
                .servers()
                .filter(|server| cluster.held.api_address.as_ref() == Some(&server.address))
                .find_map(|server| server.private_address.as_deref())
                .map_or_else(|| api_address.clone(), ApiAddress::of_server),
        };
        let tokens = Tokens::required(subject).await?;
        let config = Config::new(cluster, remote.host, &probe, marks, &tokens)?;
        remote
            .configure(cluster.record.generation, &config.to_join(&through, &Admin::load(subject).await?))
            .await?;
        remote.start().await?;
        self.admit(&remote, marks).await
    }

    /// A server that is set to found a cluster does so again if it starts after etcd has expelled
    /// it. k3s reads the new configuration at its next start, so nothing is restarted.
    pub(super) async fn point_founder_at(&self, joined: &str) -> Result<()> {
        let (cluster, subject) = (&self.cluster, self.subject());
        let server = |name: &str| cluster.servers().find(|host| host.slot.name == name);
        let founder = cluster.record.founder.as_deref().filter(|founder| *founder != joined);
        let Some((host, peer)) = founder.and_then(server).zip(server(joined)) else { return Ok(()) };
        if !cluster.kube().await?.node(&host.slot.name).await?.is_some_and(|node| node.is_ready()) {
            return Ok(());
        }
        let remote = cluster.remote(&host.slot.name).await?;
        let probe = remote.probe().await?;
        if probe.generation != cluster.record.generation {
            return Ok(());
        }
        let (marks, tokens) = (marks_of(&subject.spec, &host.slot), Tokens::required(subject).await?);
        let config = Config::new(cluster, host, &probe, &marks, &tokens)?;
        let through = ApiAddress::of_server(peer.inner_address());
        remote.configure(probe.generation, &config.to_join(&through, &Admin::load(subject).await?)).await
    }

    pub(super) async fn admit(&self, remote: &Remote<'_>, marks: &Marks) -> Result<()> {
        self.await_node(remote).await?;
        self.cluster.kube().await?.mark(remote.name(), marks).await
    }

    /// A Node stays Ready for a while after its kubelet has gone, and a snapshot brings back an old
    /// Ready. So that counts only once the service runs and the kubelet has been heard from since.
    pub(super) async fn await_node(&self, remote: &Remote<'_>) -> Result<()> {
        let (name, probe) = (remote.name(), await_service(remote).await?);
        let kube = self.cluster.kube().await?;
        let first_seen = OnceLock::new();
        let ready = until(READY_LIMIT, || async {
            let heartbeat = kube.heartbeat(name).await?;
            let is_alive = *first_seen.get_or_init(|| heartbeat.clone()) != heartbeat && heartbeat.is_some();
            let is_current = |node: &Node| node.version() == probe.version && !node.predates(&probe.boot);
            match kube.node(name).await? {
                Some(node) if is_alive && node.is_ready() && is_current(&node) => Ok(()),
                _ => Err(not_yet(format!("The node {name} did not become Ready."), READ_THE_LOG)),
            }
        });
        match ready.await {
            Ok(()) => Ok(()),
            Err(error) => Err(remote.explain(error).await),
        }
    }
}

async fn await_service(remote: &Remote<'_>) -> Result<Probe> {
    let running = until(START_LIMIT, || async {
        let probe = remote.probe().await?;
        let message = format!("k3s did not start on {} ({}).", remote.name(), remote.host.address);
        if probe.is_running() {
            Ok(probe)
        } else if probe.service == "failed" || probe.restarts >= MAX_RESTARTS {
            Err(Error::conflict(message, READ_THE_LOG))
        } else {
            Err(not_yet(message, READ_THE_LOG))
        }
    });
    match running.await {
        Ok(probe) => Ok(probe),
        Err(error) => Err(remote.explain(error).await),
    }
}
