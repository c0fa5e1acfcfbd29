"""A stand-in for Snowflake: fakesnow's server, which the real connector talks to. fakesnow turns
each statement into DuckDB's and accepts much that Snowflake does not, so `forbidden.py` reads each
one first. Two things that fakesnow lacks are added: `current_transaction()` and EXPLAIN."""

import gzip
import json
import os
import re
import signal
import socket
import sys
import tempfile
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from unittest import mock

from tests.servers.forbidden import forbidden_in_snowflake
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
            [sys.executable, "-m", "tests.servers.snowflake", str(port)],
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


def _serve(port):
    import uvicorn
    from starlette.applications import Starlette
    from starlette.requests import Request
    from starlette.responses import JSONResponse
    from starlette.routing import Route

    # The package has a function of the same name.
    server = import_module("fakesnow.server")
    in_transaction, views = set(), {}

    def refusal(message):
        answer = {"data": {"sqlState": "42000"}, "code": "001003", "message": message}
        return JSONResponse({**answer, "success": False})

    async def query_request(request):
        body, session = await request.body(), server.to_token(request)
        is_zipped = request.headers.get("Content-Encoding") == "gzip"
        message = json.loads(gzip.decompress(body) if is_zipped else body)
        sql = message["sqlText"].strip()
        if faults := forbidden_in_snowflake(sql):
            return refusal(f"Snowflake forbids {'; '.join(faults)}")
        verb = sql.split()[0].lower()
        if verb == "begin":
            in_transaction.add(session)
        elif verb in ("commit", "rollback", "create", "drop", "alter"):
            # As in Snowflake, DDL commits.
            if session in in_transaction and verb not in ("commit", "rollback"):
                server.to_conn(session).commit()
            in_transaction.discard(session)
        if view := re.match(r"create view (\w+) as (.*)", sql, re.DOTALL):
            views[view[1].upper()] = view[2]
        # DuckDB has no temporary table in a named schema.
        sql = re.sub(r'^create temporary (?=table "\w+"\.)', "create ", sql)
        if verb == "explain":
            sql = _plan(sql.removeprefix("explain using json"), server.to_conn(session), views)
        transaction = "'1'" if session in in_transaction else "cast(null as varchar)"
        message["sqlText"] = sql.replace("current_transaction()", transaction)

        async def receive():
            return {"type": "http.request", "body": json.dumps(message).encode()}

        headers = [pair for pair in request.scope["headers"] if pair[0] != b"content-encoding"]
        log.clear()
        response = await server.query_request(
            Request({**request.scope, "headers": headers}, receive)
        )
        # The connector would retry what fakesnow reports as a fault of its own.
        return refusal(" ".join(log)) if response.status_code == 500 else response

    log = []
    server.logger.addFilter(lambda record: record.exc_info and log.append(str(record.exc_info[1])))
    routes = [Route("/queries/v1/query-request", query_request, methods=["POST"]), *server.routes]
    uvicorn.run(Starlette(routes=routes), host=HOST, port=port, log_level="error")


def _plan(query, connection, views):
    """A query for a plan in Snowflake's JSON, which has a scan of each table that `query` reads."""
    import sqlglot

    def scanned(sql):
        for table in sqlglot.parse_one(sql, "snowflake").find_all(sqlglot.exp.Table):
            parts = [part.name if part.quoted else part.name.upper() for part in table.parts]
            parts = [connection.database, connection.schema][: 3 - len(parts)] + parts
            if parts[-1] in views:
                yield from scanned(views[parts[-1]])
            else:
                yield ".".join(
                    p if re.fullmatch(r"[A-Z_][A-Z0-9_$]*", p) else f'"{p}"' for p in parts
                )

    scans = [{"operation": "TableScan", "objects": [name]} for name in scanned(query)]
    return sqlglot.select(sqlglot.exp.convert(json.dumps({"Operations": [scans]}))).sql("snowflake")


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
