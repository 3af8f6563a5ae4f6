//! The real links, over loopback.

use std::sync::Arc;

use futures::future::try_join_all;
use keelyard_clouds::threefold::{
    FLIST_MD5, Layout, MNEMONIC, Options, SEEDED_TOKEN, ServedGrid, Simulator, Spoil, node,
};
use keelyard_model::ErrorCode;
use keelyard_provider_kit::Https;
use keelyard_tfchain::{AccountId, Identity, KeyType, Twin};
use keelyard_zos::{
    Deployment, DeploymentData, GIB, GridProxy, K3sMachine, Kyc, Mesh, Node, NodeFilter, Progress, Relays,
    Rmb, Workload, check_flist, kyc_status,
};

use crate::support::{TOKEN, master, new_mesh};

struct Grid {
    simulator: Simulator,
    served: ServedGrid,
    rmb: Rmb,
}

impl Grid {
    fn start() -> Self {
        let simulator = Simulator::new(Options::default());
        let served = simulator.serve();
        let identity = Identity::parse(MNEMONIC, KeyType::Sr25519).unwrap();
        let rmb = Relays::default().client(&served.relay_url(), identity, simulator.twin_id());
        Self { simulator, served, rmb }
    }

    fn node(&self, id: u32) -> Node {
        let twin = self.simulator.chain().twin(self.simulator.node_twin(id)).unwrap();
        self.rmb
            .node(id, Twin { id: twin.id, account: AccountId(twin.account), relay: twin.relay, pk: twin.pk })
    }

    fn contracted(&self, node: u32, workloads: Vec<Workload>) -> Deployment {
        let (twin, data) =
            (self.simulator.twin_id(), DeploymentData::kubernetes("demo", "demo", "c1").text().unwrap());
        let mut deployment = Deployment::new(twin, data.clone(), workloads);
        let hash = deployment.hash().unwrap().as_bytes().try_into().unwrap();
        deployment.contract_id =
            self.simulator.chain().create_contract(twin, node, hash, &data, deployment.public_ips()).unwrap();
        deployment
    }
}

#[tokio::test]
async fn calls_share_a_connection_and_outlive_bad_replies() {
    let grid = Grid::start();
    let nodes = [node::ACCESS, node::HIDDEN, node::IPV6_ONLY].map(|id| grid.node(id));
    let sites = try_join_all(nodes.iter().map(Node::site)).await.unwrap();
    let kinds: Vec<_> = sites.iter().map(|site| site.endpoint.map(|address| address.is_ipv4())).collect();
    assert_eq!(kinds, [Some(true), None, Some(false)]);
    let [access, hidden, _] = nodes;
    assert!(access.pools().await.unwrap().iter().any(|pool| pool.free_ssd() > GIB));
    assert_eq!(access.get(999).await, Ok(None));

    for spoil in [Spoil::Forged, Spoil::WrongSource] {
        grid.simulator.spoil_reply("zos.deployment.get", spoil);
        assert_eq!(access.get(999).await.unwrap_err().code, ErrorCode::Untrusted);
    }
    grid.simulator.set_online(node::HIDDEN, false);
    let error = hidden.get(999).await.unwrap_err();
    assert!(error.is_transient() && error.message.contains("offline"), "{error}");

    grid.simulator.drop_connections();
    // This call may still meet the old connection.
    assert!(access.version().await.err().is_none_or(|error| error.is_transient()));
    assert!(!access.version().await.unwrap().is_empty());
    assert!(grid.simulator.calls().iter().all(|call| call.encrypted));
}

#[tokio::test]
async fn a_refused_connection_does_not_show_its_token() {
    let mut grid = Grid::start();
    let stranger = Identity::parse(&"07".repeat(32), KeyType::Sr25519).unwrap();
    grid.rmb = Relays::default().client(&grid.served.relay_url(), stranger, grid.simulator.twin_id());
    let error = grid.node(node::ACCESS).version().await.unwrap_err().to_string();
    assert!(error.contains("relay") && !error.contains("eyJ"), "{error}");
}

#[tokio::test]
async fn a_network_and_its_machines_are_deployed() {
    let (grid, mut mesh) = (Grid::start(), new_mesh());
    let nodes = [node::HIDDEN, node::ACCESS, node::IPV6_ONLY].map(|id| grid.node(id));
    mesh.grant_user_access().unwrap();
    for node in &nodes {
        mesh.add_node(&node.site().await.unwrap(), true).unwrap();
    }
    for node in &nodes {
        let network = grid.contracted(node.id(), vec![mesh.workload(node.id()).unwrap()]);
        node.deploy(&network).await.unwrap();
        node.wait(&network).await.unwrap();
    }
    grid.simulator.check_network("demonet").unwrap();
    grid.simulator.check_wireguard_file("demonet", mesh.wireguard_file().unwrap().expose()).unwrap();

    let (node, flist) = (&nodes[0], grid.served.flist_url());
    let ip = mesh.assign_host(node.id(), "master", &[]).unwrap();
    let machine = K3sMachine { ip, flist, ..master() };
    let sent = grid.contracted(node.id(), machine.workloads().unwrap());
    node.deploy(&sent).await.unwrap();
    node.deploy(&sent).await.unwrap();
    let member = node.wait(&sent).await.unwrap().members().remove(0);
    assert!(member.public_ipv4.is_some() && member.mycelium_ip.is_some());
    let held = node.get(sent.contract_id).await.unwrap().unwrap();
    assert!(held.same_workloads(&sent) && held.progress() == Progress::Ready);
    assert_eq!(node.private_ips("demonet").await.unwrap(), [ip]);

    grid.simulator.fail_workload_named("worker", &format!("no room for {TOKEN}"));
    let ip = mesh.assign_host(node.id(), "worker", &[]).unwrap();
    let worker = K3sMachine { name: "worker".into(), ip, public_ipv4: false, mycelium_seed: None, ..machine };
    let sent = grid.contracted(node.id(), worker.workloads().unwrap());
    node.deploy(&sent).await.unwrap();
    let error = node.wait(&sent).await.unwrap_err();
    assert!(error.message.ends_with("no room for [hidden]") && !error.is_transient(), "{error}");
    let frames = grid.simulator.envelopes().concat();
    assert!(!String::from_utf8_lossy(&frames).contains("wireguard_private_key"));
}

#[tokio::test]
async fn clusters_of_other_tools_are_read_and_their_networks_extended() {
    for layout in [Layout::Go, Layout::TypeScript] {
        let grid = Grid::start();
        let seeded = grid.simulator.seed_cluster(layout, "theirs");
        let proxy = GridProxy::new(Arc::new(Https::new("ThreeFold")), &grid.served.proxy_url());
        let (mut members, mut parts) = (Vec::new(), Vec::new());
        for contract in proxy.contracts(grid.simulator.twin_id()).await.unwrap() {
            let node = grid.node(contract.node_id);
            let deployment = node.get(contract.id).await.unwrap().unwrap();
            members.extend(deployment.members());
            if deployment.network().is_some() {
                parts.push((node.site().await.unwrap(), deployment));
            }
        }
        let masters: Vec<_> = members.iter().filter(|member| member.is_master()).collect();
        assert_eq!((members.len(), masters.len(), &masters[0].name), (3, 1, &seeded.master));
        assert!(masters[0].public_ipv4.is_some() && members.iter().all(|member| member.disk > 0));
        assert_eq!(masters[0].token.as_ref().unwrap().expose(), SEEDED_TOKEN);

        let (mut mesh, added) = (Mesh::rebuild(&parts).unwrap(), grid.node(node::HIDDEN));
        mesh.add_node(&added.site().await.unwrap(), false).unwrap();
        let part = grid.contracted(added.id(), vec![mesh.workload(added.id()).unwrap()]);
        added.deploy(&part).await.unwrap();
        added.wait(&part).await.unwrap();
        for (site, held) in parts {
            let node = grid.node(site.node_id);
            let next = held.updated(vec![mesh.workload(node.id()).unwrap()]).unwrap().unwrap();
            let hash = next.hash().unwrap().as_bytes().try_into().unwrap();
            grid.simulator.chain().update_contract(next.contract_id, hash);
            node.update(&next).await.unwrap();
            node.update(&next).await.unwrap();
            node.wait(&next).await.unwrap();
        }
        grid.simulator.check_network(&seeded.network).unwrap();
    }
}

#[tokio::test]
async fn the_proxy_kyc_and_hub_are_read() {
    let (grid, https) = (Grid::start(), Arc::new(Https::new("ThreeFold")));
    let (proxy, twin) = (GridProxy::new(https.clone(), &grid.served.proxy_url()), grid.simulator.twin_id());
    let filter =
        NodeFilter { available_for: Some(twin), access_node: true, free_ips: 1, ..NodeFilter::default() };
    let found = proxy.nodes(&filter, 10).await.unwrap();
    assert_eq!(found.iter().map(|node| node.id).collect::<Vec<_>>(), [node::ACCESS, node::SECOND_ACCESS]);
    assert!(
        found[0].is_up() && found[0].is_full() && found[0].has_public_ipv4() && found[0].free_memory() > GIB
    );
    assert_eq!(proxy.node(node::ACCESS).await.unwrap().as_ref(), found.first());
    assert!(!proxy.node(node::LIGHT).await.unwrap().unwrap().is_full());
    assert_eq!(proxy.node(999).await, Ok(None));
    assert_eq!(kyc_status(&*https, &grid.served.kyc_url(), twin).await, Ok(Kyc::Verified));
    check_flist(&*https, &grid.served.flist_url(), Some(FLIST_MD5)).await.unwrap();
}
