"""What a cluster's servers share: CAs, passwords and the encryption key. etcd holds it, sealed with the token."""

import base64
import json
import os

from k3s import pki
from k3s.client import digest, parse_token
from k3s.common import SERVER, TLS, Failure, output, read, remove, save

PREFIX = "/bootstrap/"
ENCRYPTION = f"{SERVER}/cred/encryption-config.json"
PASSWORDS = f"{SERVER}/cred/passwd"
FILES = [f"{TLS}/{name}.{end}" for name in pki.AUTHORITIES for end in ("crt", "key")]
FILES += [f"{TLS}/service.key", PASSWORDS, ENCRYPTION]


def server_password(config):
    return parse_token(config["token"] or read(f"{SERVER}/token", "").strip())[2]


def passwords():
    rows = (line.rsplit(",", 3) for line in read(PASSWORDS).splitlines())
    return {user: password for password, user, _, _ in rows}


def create(config):
    pki.create_authorities()
    if parse_token(config["token"])[0] not in ("", digest(read(f"{TLS}/server-ca.crt"))):
        raise Failure("token CA hash does not match the Cluster CA certificate hash")
    server = server_password(config) or os.urandom(16).hex()
    node = parse_token(config["agent-token"])[2] or server
    save(PASSWORDS, f"{node},node,node,k3s:agent\n{server},server,server,k3s:server\n")
    write_tokens()


def create_encryption_key(config):
    provider = config["secrets-encryption-provider"]
    key = {"name": f"{provider}key", "secret": base64.b64encode(os.urandom(32)).decode()}
    resources = [{"resources": ["secrets"], "providers": [{provider: {"keys": [key]}}, {"identity": {}}]}]
    save(
        ENCRYPTION,
        json.dumps(
            {"kind": "EncryptionConfiguration", "apiVersion": "apiserver.config.k8s.io/v1", "resources": resources}
        ),
    )


def check_tokens(config):
    known = passwords()
    if server_password(config) not in ("", known["server"]):
        raise Failure("bootstrap data already found and encrypted with different token")
    if (parse_token(config["agent-token"])[2] or known["server"]) != known["node"]:
        raise Failure(f"agent-token differs from the cluster's, so {PASSWORDS} would be newer than datastore")


def write_tokens():
    known, authority = passwords(), digest(read(f"{TLS}/server-ca.crt"))
    save(f"{SERVER}/token", f"K10{authority}::server:{known['server']}\n")
    for name in ("node-token", "agent-token"):
        remove(f"{SERVER}/{name}")
        if name == "agent-token" and known["node"] != known["server"]:
            save(f"{SERVER}/{name}", f"K10{authority}::node:{known['node']}\n")
        else:
            os.symlink(f"{SERVER}/token", f"{SERVER}/{name}")


def collect():
    return {path: [read(path), os.path.getmtime(path)] for path in FILES if os.path.exists(path)}


def install(files, overwrite=False):
    newer = [path for path, (text, time) in files.items() if read(path, text) != text and os.path.getmtime(path) > time]
    if newer and not overwrite:
        raise Failure(f"{', '.join(newer)} newer than datastore and could cause a cluster outage")
    for path in FILES:
        remove(path)
    for path, (text, time) in files.items():
        save(path, text, 0o644 if path.endswith(".crt") else 0o600)
        os.utime(path, (time, time))


def cipher(direction, password, text):
    command = ["openssl", "enc", direction, "-aes-256-cbc", "-a", "-pbkdf2", "-pass", "env:PASSWORD"]
    return output(*command, input=text, env={**os.environ, "PASSWORD": password})


def key_for(password):
    return PREFIX + digest(password)[:12]


def seal():
    password = passwords()["server"]
    return key_for(password), cipher("-e", password, json.dumps(collect()))


def unseal(stored, password):
    if key_for(password) not in stored:
        raise Failure("bootstrap data already found and encrypted with different token")
    return json.loads(cipher("-d", password, stored[key_for(password)]))
