"""What starting any server takes: a port, a process, and a wait."""

import socket
import subprocess
import time
from contextlib import contextmanager

HOST = "127.0.0.1"


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, *, is_ready, log, stop, **keywords):
    """Run `command` from when `is_ready()` until the block ends, then send it the signal `stop`."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, **keywords)
    try:
        deadline = time.monotonic() + 600
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-4000:]}")
            time.sleep(0.1)
        yield
    finally:
        process.send_signal(stop)
        process.wait()
