"""A stand-in for Snowflake, which the real connector talks to. See `fakesnow_front.py`."""

import os
import signal
import socket
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.servers.processes import HOST, free_port, serving

DATABASE, SCHEMA = "SHOP", "PUBLIC"


@contextmanager
def snowflake_server():
    """Yields sqlgain's URL for an empty schema, and the keywords of `snowflake.connector.connect`.
    Meanwhile no connector in this process or its children asks a cloud's metadata service."""
    port = free_port()

    def is_ready():
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    with (
        tempfile.TemporaryDirectory(prefix="snowflake") as folder,
        mock.patch.dict(
            os.environ, SNOWFLAKE_DISABLE_PLATFORM_DETECTION="true", SNOWFLAKE_HOME=folder
        ),
        serving(
            [sys.executable, "-m", "tests.servers.fakesnow_front", str(port)],
            is_ready=is_ready,
            log=Path(folder) / "log",
            stop=signal.SIGKILL,
            cwd=Path(__file__).parents[2],
        ),
    ):
        address = {"host": HOST, "port": port, "protocol": "http"}
        query = "&".join(f"{name}={value}" for name, value in address.items())
        keywords = {
            **address,
            "account": "fakesnow",
            "user": "me",
            "password": "hunter2",
            "database": DATABASE,
            "schema": SCHEMA,
            "session_parameters": {"CLIENT_TELEMETRY_ENABLED": False},
        }
        yield f"snowflake://me:hunter2@fakesnow/{DATABASE}/{SCHEMA}?{query}", keywords
