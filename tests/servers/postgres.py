"""A throwaway PostgreSQL server."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.servers.processes import HOST, free_port, serving


def _programs():
    # Debian keeps the server's programs off PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    initdb = shutil.which("initdb") or next(iter(debian), None)
    if initdb is None:
        raise RuntimeError("PostgreSQL is not installed: no initdb on PATH or in /usr/lib.")
    return Path(initdb).resolve().parent


@contextmanager
def postgres_server():
    """Yields the SQLAlchemy URL, with a password, of the superuser's empty database."""
    programs, port, password = _programs(), free_port(), secrets.token_hex(12)
    with tempfile.TemporaryDirectory(prefix="postgres") as name:
        folder = Path(name)
        (folder / "password").write_text(password)
        account = {"cwd": folder}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            account["user"] = "nobody"
            for path in (folder, folder / "password"):
                shutil.chown(path, "nobody")
        initdb = ["-D", "data", "-U", "postgres", "-A", "scram-sha-256", "--pwfile", "password"]
        subprocess.run(
            [programs / "initdb", *initdb, "-E", "UTF8", "--locale", "C.UTF-8", "--no-sync"],
            check=True,
            stdout=subprocess.DEVNULL,
            **account,
        )
        probe = [programs / "pg_isready", "-q", "-h", HOST, "-p", str(port)]
        with serving(
            [programs / "postgres", "-D", "data", "-h", HOST, "-p", str(port), "-k", "", "-F"],
            is_ready=lambda: subprocess.run(probe, check=False).returncode == 0,
            log=folder / "log",
            stop=signal.SIGINT,
            **account,
        ):
            yield f"postgresql+psycopg://postgres:{password}@{HOST}:{port}/postgres"
