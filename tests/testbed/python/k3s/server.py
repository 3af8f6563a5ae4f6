"""`k3s server`: founds, joins or resumes a cluster with a real etcd and a real kube-apiserver."""

import contextlib
import os
import shutil
import tempfile
import time

from k3s import agent, bootstrap, datastore, kubelet, pki, skew, snapshots, supervisor
from k3s.client import DISCOVERY_TOKEN, Client, Refused, Supervisor, trusting
from k3s.common import SERVER, STATE, TLS, Failure, Program, keep_trying, log, read, remove, save
from k3s.controllers import ETCD, SECRETS, Controllers, password_secret

LOCAL_URL = "https://127.0.0.1:6443"
DEFINITIONS = [
    ("k3s.cattle.io", "ETCDSnapshotFile", "Cluster"),
    ("helm.cattle.io", "HelmChart", "Namespaced"),
    ("helm.cattle.io", "HelmChartConfig", "Namespaced"),
]


def compare_settings(config, theirs):
    if differing := [key for key, value in config.critical().items() if theirs[key] != value]:
        raise Failure(f"critical configuration value mismatch between servers: {', '.join(differing)}")


def join(config):
    if not config["token"]:
        raise Failure("K3S_TOKEN is required to join a cluster")
    other = Supervisor(config["server"], config["token"], "server")
    settings = other.ask("settings")
    compare_settings(config, settings["critical"])
    skew.check(config, other.ask("versions"))
    bootstrap.install(settings["files"])
    bootstrap.check_tokens(config)
    name = datastore.member_name(config, datastore.FOLDER)
    log(f"Adding member {name}={datastore.peer_url(config.address)} to etcd cluster")
    for attempts_left in reversed(range(60)):
        try:
            return other.ask("admit", name=name, address=config.address)["cluster"]
        except Refused as refusal:
            if not attempts_left or "duplicate" in str(refusal):
                raise Failure(f"etcd cluster join failed: {refusal}") from None
        time.sleep(1)


def resume(config, folder):
    skew.check_upgrade(read(f"{folder}/k3s-version"), config.version)
    if not all(os.path.exists(path) for path in bootstrap.FILES if path != bootstrap.ENCRYPTION):
        with tempfile.TemporaryDirectory() as copy:
            stored = datastore.read_alone(shutil.copytree(folder, f"{copy}/etcd"), bootstrap.PREFIX)
        bootstrap.install(bootstrap.unseal(stored, bootstrap.server_password(config)))
    bootstrap.check_tokens(config)
    settings = None
    if config["server"]:
        with contextlib.suppress(Failure):
            settings = Supervisor(config["server"], config["token"], "server", timeout=5).ask("settings")
    if settings:
        compare_settings(config, settings["critical"])


def prepare_datastore(config):
    """Gives etcd's folder and, for a server that is joining, the cluster to join."""
    folder = datastore.FOLDER
    if os.path.exists(f"{folder}/tombstone"):
        log("tombstone file has been detected, removing data dir to rejoin the cluster")
        datastore.set_aside(folder)
    if not datastore.is_initialized():
        if config["server"]:
            return folder, join(config)
        if not config["cluster-init"]:
            folder = datastore.SQLITE
        elif datastore.is_initialized(datastore.SQLITE):
            log("Migrating content from sqlite to etcd")
            os.rename(datastore.SQLITE, folder)
    if datastore.is_initialized(folder):
        resume(config, folder)
    else:
        log("Initializing a new cluster")
        bootstrap.create(config)
    return folder, None


def start_api_server(config):
    save(f"{STATE}/tokens.csv", f"{DISCOVERY_TOKEN},discovery,discovery\n")
    flags = {
        "secure-port": 6443,
        "advertise-address": config.address,
        "anonymous-auth": "false",
        "tls-cert-file": f"{pki.SERVING}.crt",
        "tls-private-key-file": f"{pki.SERVING}.key",
        "client-ca-file": f"{TLS}/client-ca.crt",
        "token-auth-file": f"{STATE}/tokens.csv",
        "authorization-mode": "Node,RBAC",
        "enable-admission-plugins": "NodeRestriction",
        # The first would make tests wait for a controller, and nothing here lifts the second's taint.
        "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
        "etcd-servers": "https://127.0.0.1:2379",
        "etcd-cafile": f"{TLS}/etcd/server-ca.crt",
        "etcd-certfile": f"{TLS}/etcd/client.crt",
        "etcd-keyfile": f"{TLS}/etcd/client.key",
        "service-account-issuer": f"https://kubernetes.default.svc.{config['cluster-domain']}",
        "service-account-key-file": f"{TLS}/service.key",
        "service-account-signing-key-file": f"{TLS}/service.key",
        "service-cluster-ip-range": config.services,
        "allow-privileged": "true",
        "watch-cache": "false",
        "enable-priority-and-fairness": "false",
        "profiling": "false",
    }
    if config["secrets-encryption"]:
        flags["encryption-provider-config"] = bootstrap.ENCRYPTION
    for argument in config["kube-apiserver-arg"]:
        key, _, value = argument.lstrip("-").partition("=")
        flags[key] = value or "true"
    return Program("kube-apiserver", flags)


def install_packaged_objects(config, api):
    for group, kind, scope in DEFINITIONS:
        plural, schema = f"{kind.lower()}s", {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        versions = [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]
        api.create(
            "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
            {
                "metadata": {"name": f"{plural}.{group}"},
                "spec": {
                    "group": group,
                    "scope": scope,
                    "names": {"kind": kind, "plural": plural},
                    "versions": versions,
                },
            },
        )
    if "local-storage" not in config["disable"]:
        api.create(
            "/apis/storage.k8s.io/v1/storageclasses",
            {
                "metadata": {
                    "name": "local-path",
                    "annotations": {"storageclass.kubernetes.io/is-default-class": "true"},
                },
                "provisioner": "rancher.io/local-path",
                "volumeBindingMode": "WaitForFirstConsumer",
            },
        )
    snapshots.publish(api, config.name, snapshots.describe(config.name))


class Server:
    def __init__(self, config, cleanup):
        self.config = config
        self.folder, joining = prepare_datastore(config)
        self.has_etcd = self.folder == datastore.FOLDER
        os.chmod(SERVER, 0o700)
        if config["secrets-encryption"] and not read(bootstrap.ENCRYPTION):
            bootstrap.create_encryption_key(config)
        bootstrap.write_tokens()
        pki.renew_server(config)
        self.etcd = datastore.start(config, self.folder, joining)
        cleanup.callback(self.etcd.stop, 3)
        self.programs = [self.etcd]
        self.wait("for etcd to have a quorum", lambda: datastore.under(bootstrap.PREFIX))
        self.wait("to save the bootstrap data", lambda: datastore.put(*bootstrap.seal()))
        self.api_server = start_api_server(config)
        cleanup.callback(self.api_server.stop)
        self.programs.append(self.api_server)
        self.api = Client(LOCAL_URL, trusting(read(f"{TLS}/server-ca.crt"), f"{TLS}/client-supervisor"))
        self.controllers = Controllers(config, self.api)
        cleanup.callback(self.controllers.stop)

    def wait(self, what, attempt):
        def check():
            datastore.was_removed(self.etcd, self.folder)
            for program in self.programs:
                program.check()

        return keep_trying(what, attempt, check)

    def ask_readiness(self):
        if not self.api.call("GET", "/readyz", allow=[500]):
            raise Failure("not ready yet")

    def fetch_node_certificates(self, days=None):
        own = Supervisor(LOCAL_URL, read(f"{SERVER}/token").strip(), "server")
        kubelet.fetch_certificates(self.config, own, days)

    def come_up(self):
        config, api = self.config, self.api
        self.wait("for the API server", self.ask_readiness)
        routes = supervisor.Routes(config, api, self.has_etcd)
        skew.check(config, self.wait("for the nodes' versions", routes.versions))
        save(f"{self.folder}/k3s-version", config.version)
        supervisor.serve(routes)
        self.wait("to install packaged objects", lambda: install_packaged_objects(config, api))
        if os.path.exists(snapshots.RESET_FLAG):
            # The snapshot may know this name with another machine's password.
            self.wait("to drop the old node password", lambda: api.delete(f"{SECRETS}/{password_secret(config.name)}"))
            remove(snapshots.RESET_FLAG)
        self.wait("to retrieve agent configuration", self.fetch_node_certificates)
        kubelet.Kubelet(config, [LOCAL_URL]).start()
        agent.announce_ready("server")

    def label_node(self):
        roles = ["control-plane", "etcd"] if self.has_etcd else ["control-plane"]
        metadata = {"labels": {f"node-role.kubernetes.io/{role}": "true" for role in roles}}
        if self.has_etcd:
            metadata["annotations"] = {
                f"{ETCD}/node-name": read(f"{self.folder}/name"),
                f"{ETCD}/node-address": self.config.address,
            }
        return self.api.patch(f"{kubelet.NODES}/{self.config.name}", {"metadata": metadata})

    def age(self, days):
        self.fetch_node_certificates(days)
        pki.renew_server(self.config, days)

    def serve(self):
        labelled = False
        # A removed member's k3s lingers, with an API server that accepts connections and has no data.
        while not datastore.was_removed(self.etcd, self.folder):
            self.etcd.check()
            self.api_server.check()
            try:
                labelled = labelled or self.label_node()
                agent.age_if_asked(self.age)
                self.controllers.step()
            except Failure as failure:
                log(failure, "warning")
            time.sleep(1 if labelled else 0.3)
        self.controllers.stop()
        self.api_server.process.wait()
        self.api_server.check()


def run(config):
    if config["cluster-reset"]:
        return snapshots.reset_cluster(config)
    if config["cluster-reset-restore-path"]:
        raise Failure("invalid flag use; --cluster-reset required with --cluster-reset-restore-path")
    with contextlib.ExitStack() as cleanup:
        server = Server(config, cleanup)
        server.come_up()
        server.serve()
