"""Certificate authorities and leaves, made with openssl, in the files where k3s keeps them."""

import base64
import ipaddress
import os
import re
import time

from k3s.common import KUBECONFIG, SERVER, TLS, Failure, output, read, save

AUTHORITIES = ["server-ca", "client-ca", "request-header-ca", "etcd/server-ca", "etcd/peer-ca"]
LEAF_DAYS = 365
RENEWAL_DAYS = 120
ADMIN = f"{TLS}/client-admin"
SERVING = f"{TLS}/serving-kube-apiserver"


def new_key():
    return output("openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout")


def certificate(key, subject, days, extensions, authority=None):
    signer = ["-CA", f"{TLS}/{authority}.crt", "-CAkey", f"{TLS}/{authority}.key"] if authority else []
    added = [word for extension in extensions for word in ("-addext", extension)]
    request = [
        "req",
        "-x509",
        "-new",
        "-config",
        "/dev/null",
        "-key",
        "/dev/stdin",
        "-subj",
        subject,
        "-days",
        str(days),
    ]
    return output("openssl", *request, *signer, *added, input=key)


def create_authorities():
    """Keeps each complete pair that it finds."""
    for name in AUTHORITIES:
        if not (read(f"{TLS}/{name}.crt") and read(f"{TLS}/{name}.key")):
            key, subject = new_key(), f"/CN=k3s-{name.replace('/', '-')}@{int(time.time())}"
            extensions = [
                "basicConstraints=critical,CA:true",
                "keyUsage=critical,digitalSignature,keyCertSign",
                "subjectKeyIdentifier=hash",
            ]
            store(f"{TLS}/{name}", {"key": key, "crt": certificate(key, subject, 3650, extensions)})
    if not read(f"{TLS}/service.key"):
        save(f"{TLS}/service.key", new_key())


def alternative_name(host):
    try:
        return f"IP:{ipaddress.ip_address(host)}"
    except ValueError:
        if not re.fullmatch(r"[-\w.*]+", host, re.A):
            raise Failure(f"invalid tls-san: {host}") from None
        return f"DNS:{host}"


def issue(authority, subject, hosts=(), days=LEAF_DAYS):
    usage = "serverAuth,clientAuth" if authority.startswith("etcd") else "serverAuth" if hosts else "clientAuth"
    extensions = ["keyUsage=critical,digitalSignature", f"extendedKeyUsage={usage}", "authorityKeyIdentifier=keyid"]
    if hosts:
        extensions.append("subjectAltName=" + ",".join(map(alternative_name, dict.fromkeys(hosts))))
    key = new_key()
    # Like k3s, put the CA after the leaf.
    return {"key": key, "crt": certificate(key, subject, days, extensions, authority) + read(f"{TLS}/{authority}.crt")}


def store(stem, pair):
    save(f"{stem}.key", pair["key"])
    save(f"{stem}.crt", pair["crt"], 0o644)


def is_good(stem, authority_file, hosts=()):
    later = str(int(time.time()) + RENEWAL_DAYS * 86400)
    try:
        output("openssl", "verify", "-attime", later, "-CAfile", authority_file, f"{stem}.crt")
    except Failure:
        return False
    listed = output("openssl", "x509", "-noout", "-ext", "subjectAltName", "-in", f"{stem}.crt") if hosts else ""
    named = {alternative_name(host) for host in re.findall(r"(?:DNS|IP Address):([^,\s]+)", listed)}
    return os.path.exists(f"{stem}.key") and named == set(map(alternative_name, hosts))


def server_leaves(config):
    own = ["localhost", "127.0.0.1", "::1", config.name, config.address]
    service = [
        "kubernetes",
        "kubernetes.default",
        "kubernetes.default.svc",
        f"kubernetes.default.svc.{config['cluster-domain']}",
    ]
    public = [*config["tls-san"], *config["node-external-ip"], config["advertise-address"] or config.address]
    return {
        SERVING: ("server-ca", "/CN=kube-apiserver", [*own, *service, str(config.services[1]), *public]),
        ADMIN: ("client-ca", "/O=system:masters/CN=system:admin", []),
        f"{TLS}/client-supervisor": ("client-ca", "/O=system:masters/CN=system:k3s-supervisor", []),
        f"{TLS}/client-controller": ("client-ca", "/CN=system:kube-controller-manager", []),
        f"{TLS}/client-scheduler": ("client-ca", "/CN=system:kube-scheduler", []),
        f"{TLS}/client-kube-apiserver": ("client-ca", "/O=system:masters/CN=system:apiserver", []),
        f"{TLS}/client-auth-proxy": ("request-header-ca", "/CN=system:auth-proxy", []),
        f"{TLS}/etcd/client": ("etcd/server-ca", "/CN=etcd-client", []),
        f"{TLS}/etcd/server-client": ("etcd/server-ca", "/CN=etcd-server", own),
        f"{TLS}/etcd/peer-server-client": ("etcd/peer-ca", "/CN=etcd-peer", own),
    }


def agent_leaves(name, address):
    return {
        "client-kubelet": ("client-ca", f"/O=system:nodes/CN=system:node:{name}", []),
        "serving-kubelet": ("server-ca", f"/CN={name}", [name, "localhost", "127.0.0.1", address]),
        "client-kube-proxy": ("client-ca", "/CN=system:kube-proxy", []),
        "client-k3s-controller": ("client-ca", "/CN=system:k3s-controller", []),
    }


def renew_server(config, days=None):
    """Issues the leaves that are missing or due, or with `days` all of them, and writes the kubeconfig."""
    for stem, (authority, subject, hosts) in server_leaves(config).items():
        if days or not is_good(stem, f"{TLS}/{authority}.crt", hosts):
            store(stem, issue(authority, subject, hosts, days or LEAF_DAYS))
    save(KUBECONFIG, kubeconfig(ADMIN), config.kubeconfig_mode)
    save(f"{SERVER}/cred/supervisor.kubeconfig", kubeconfig(f"{TLS}/client-supervisor"))


def kubeconfig(user):
    def data(path):
        return base64.b64encode(read(path).encode()).decode()

    return f"""apiVersion: v1
clusters:
- cluster:
    certificate-authority-data: {data(f"{TLS}/server-ca.crt")}
    server: https://127.0.0.1:6443
  name: default
contexts:
- context:
    cluster: default
    user: default
  name: default
current-context: default
kind: Config
users:
- name: default
  user:
    client-certificate-data: {data(f"{user}.crt")}
    client-key-data: {data(f"{user}.key")}
"""
