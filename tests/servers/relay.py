"""A relay to a test server, whose connections a test can cut."""

import socket
import threading
from contextlib import contextmanager, suppress

from tests.servers.processes import HOST


def _forward(source, sink):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


@contextmanager
def relay(port):
    """Yields the port that leads to `port`, and a function that cuts the way for good."""
    listener = socket.create_server((HOST, 0))
    sockets = [listener]

    def accept():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection((HOST, port))
                sockets.extend(ends)
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=_forward, args=pair, daemon=True).start()

    def cut():
        for open_socket in sockets:
            with suppress(OSError), open_socket:
                open_socket.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=accept, daemon=True).start()
    try:
        yield listener.getsockname()[1], cut
    finally:
        cut()
