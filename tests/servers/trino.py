"""A throwaway Trino server, with an in-memory catalog and an Iceberg one."""

import json
import os
import shutil
import signal
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.servers.processes import HOST, free_port, serving


def _prefix():
    """The conda environment that holds `trino-server`: TRINO_PREFIX, or the one on PATH."""
    program = shutil.which("trino-server")
    prefix = os.environ.get("TRINO_PREFIX") or (program and Path(program).parent.parent)
    if not prefix or not Path(prefix, "opt/trino-server").is_dir():
        raise RuntimeError("Trino is not installed: set TRINO_PREFIX to its conda environment.")
    return Path(prefix)


def _is_ready(port):
    """Trino answers some seconds before its worker has announced the catalogs."""
    import trino

    try:
        cursor = trino.dbapi.connect(HOST, port, "tester", max_attempts=1).cursor()
        cursor.execute(
            "create table if not exists memory.default.ready as select 1 as x"
        ).fetchall()
        cursor.execute("select x from memory.default.ready group by x").fetchall()
        cursor.execute("drop table memory.default.ready").fetchall()
    except (trino.exceptions.Error, trino.exceptions.HttpError):
        return False
    return True


@contextmanager
def trino_server():
    """Yields the SQLAlchemy URL of `memory.default`. The user `reader` cannot write."""
    prefix, port = _prefix(), free_port()
    home = prefix / "opt/trino-server"
    with tempfile.TemporaryDirectory(prefix="trino") as name:
        folder = Path(name)
        rules = [{"user": "reader", "allow": "read-only"}, {"allow": "all"}]
        files = {
            "config.properties": f"""
                node.environment=test
                node.bind-ip={HOST}
                node.internal-address={HOST}
                http-server.http.port={port}
                http-server.log.enabled=false
                discovery.uri=http://{HOST}:{port}
                task.concurrency=1
                """,
            "access-control.properties": """
                access-control.name=file
                security.config-file=etc/rules.json
                """,
            "rules.json": json.dumps({"catalogs": rules}),
            "catalog/memory.properties": """
                connector.name=memory
                memory.max-data-per-node=1GB
                """,
            "catalog/iceberg.properties": f"""
                connector.name=iceberg
                iceberg.catalog.type=TESTING_FILE_METASTORE
                hive.metastore.catalog.dir={(folder / "iceberg").as_uri()}
                """,
        }
        (folder / "etc/catalog").mkdir(parents=True)
        for path, text in files.items():
            (folder / "etc" / path).write_text(text)
        # Loading all forty plugins would take most of the start-up time.
        (folder / "plugin").mkdir()
        for plugin in ("memory", "iceberg"):
            (folder / "plugin" / plugin).symlink_to(home / "plugin" / plugin)
        java = [
            prefix / "bin/java",
            "-Xmx4g",
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=512m",
        ]
        with serving(
            [
                *java,
                "-cp",
                home / "lib/*",
                "-Dconfig=etc/config.properties",
                "io.trino.server.TrinoServer",
            ],
            is_ready=lambda: _is_ready(port),
            log=folder / "log",
            stop=signal.SIGKILL,
            cwd=folder,
        ):
            yield f"trino://tester@{HOST}:{port}/memory/default"
