"""A server that greets a PostgreSQL client as Redshift does, and runs nothing."""

import struct
import threading
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

from tests.servers.processes import HOST

_ENCRYPTION_REQUESTS = (80877103, 80877104)


class _Greeter(StreamRequestHandler):
    def _body(self):
        (length,) = struct.unpack("!i", self.rfile.read(4))
        return self.rfile.read(length - 4)

    def _send(self, kind, body):
        self.wfile.write(kind + struct.pack("!i", len(body) + 4) + body)

    def handle(self):
        while struct.unpack_from("!i", self._body())[0] in _ENCRYPTION_REQUESTS:
            self.wfile.write(b"N")
        self._send(b"R", struct.pack("!i", 0))
        self._send(b"S", b"server_version\x008.0.2\0")
        self._send(b"S", b"client_encoding\0UNICODE\0")
        self._send(b"Z", b"I")
        with suppress(OSError):
            if self.rfile.read(1) not in (b"X", b""):
                self.server.statements.append(self._body())


@contextmanager
def redshift_server():
    """Yields a PostgreSQL URL, and a list that gets the first statement of each connection."""
    with ThreadingTCPServer((HOST, 0), _Greeter) as server:
        server.statements, server.daemon_threads, server.block_on_close = [], True, False
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"postgresql://me@{HOST}:{server.server_address[1]}/dev", server.statements
        finally:
            server.shutdown()
