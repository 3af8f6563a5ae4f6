"""Relays between two loopback ports of the node's network and the same two of the computer's."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress


class Side:
    """A socket belongs to the network of the thread that made it, so this keeps a thread where it was made."""

    def __init__(self):
        self.thread = ThreadPoolExecutor(1)
        self.socket().close()

    def socket(self):
        return self.thread.submit(socket.socket).result()


def relay(port, source, target):
    listener = source.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(("127.0.0.1", port))
    listener.listen(128)

    def accept():
        while True:
            aside(join, listener.accept()[0], target.socket(), port)

    aside(accept)


def join(client, server, port):
    with client, server, suppress(OSError):
        server.connect(("127.0.0.1", port))
        back = aside(pour, server, client)
        pour(client, server)
        back.join()


def pour(source, sink):
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def aside(work, *arguments):
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
