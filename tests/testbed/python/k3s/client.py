"""JSON over HTTP: to an API server, to etcd, and to a server's supervisor."""

import hashlib
import http.client
import json
import re
import ssl
import threading
from urllib.parse import urlsplit

from k3s.common import Failure

SUPERVISOR_PORT = 9345
# Grants nothing but discovery, which names the server behind an address.
DISCOVERY_TOKEN = "testbed-discovery"


class Refused(Failure):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def trusting(authority_pem, user=None):
    """A TLS context that verifies with this CA, or not at all without one."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if authority_pem:
        context.load_verify_locations(cadata=authority_pem)
    else:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if user:
        context.load_cert_chain(f"{user}.crt", f"{user}.key")
    return context


class Client:
    def __init__(self, url, context=None, authorization=None, timeout=10):
        self.url, self.context, self.timeout = url, context, timeout
        self.headers = {"Authorization": authorization} if authorization else {}
        self.local = threading.local()

    def connect(self):
        host = urlsplit(self.url).netloc
        if self.context:
            connection = http.client.HTTPSConnection(host, timeout=min(self.timeout, 5), context=self.context)
        else:
            connection = http.client.HTTPConnection(host, timeout=self.timeout)
        connection.connect()
        connection.sock.settimeout(self.timeout)
        return connection

    def call(self, method, path, body=None, allow=(), kind="application/json"):
        """Gives None for a status in `allow`."""
        try:
            connection = self.local.__dict__.pop("connection", None) or self.connect()
            payload = None if body is None else json.dumps(body).encode()
            connection.request(method, path, payload, {"Content-Type": kind, **self.headers})
            response = connection.getresponse()
            text = response.read().decode()
        except (OSError, http.client.HTTPException) as error:
            raise Failure(f'{method} "{self.url}{path}": {error}') from None
        if not response.will_close:
            self.local.connection = connection
        try:
            answer = json.loads(text)
        except ValueError:
            answer = {"message": text.strip()}
        if response.status in allow:
            return None
        if response.status >= 300:
            raise Refused(response.status, answer.get("message", text))
        return answer

    def get(self, path):
        return self.call("GET", path, allow=[404])

    def items(self, path):
        return self.call("GET", path)["items"]

    def create(self, path, body):
        return self.call("POST", path, body, allow=[409])

    def patch(self, path, body):
        return self.call("PATCH", path, body, allow=[404], kind="application/merge-patch+json")

    def delete(self, path, body=None):
        return self.call("DELETE", path, body, allow=[404])


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def parse_token(token):
    """Gives the CA's hash, the user and the password. The short form has only the last."""
    if not token.startswith("K10"):
        return "", "", token
    if not (found := re.fullmatch(r"K10([0-9a-f]{64})?::([^:]*):(.+)", token)):
        raise Failure("invalid token format")
    return found[1] or "", found[2], found[3]


class Supervisor(Client):
    """k3s serves joining nodes on port 6443. Here the API server has that port, and names the server to ask."""

    def __init__(self, url, token, user, timeout=30):
        expected, named, password = parse_token(token)
        try:
            found = Client(url, trusting(None), f"Bearer {DISCOVERY_TOKEN}").call("GET", "/api")
            host = found["serverAddressByClientCIDRs"][0]["serverAddress"].rpartition(":")[0]
            supervisor = f"https://{host}:{SUPERVISOR_PORT}"
            self.authority = Client(supervisor, trusting(None)).call("POST", "/cacerts", {})["pem"]
        except Failure as failure:
            raise Failure(f"failed to get CA certs: {failure}") from None
        if expected not in ("", digest(self.authority)):
            raise Failure(
                f"token CA hash does not match the Cluster CA certificate hash: {expected} != {digest(self.authority)}"
            )
        context = trusting(self.authority)
        # Fails unless the certificate covers the address as it was given.
        Client(url, context, f"Bearer {DISCOVERY_TOKEN}").call("GET", "/api")
        super().__init__(supervisor, context, f"{named or user} {digest(password)}", timeout)

    def ask(self, what, **arguments):
        return self.call("POST", f"/{what}", arguments)
