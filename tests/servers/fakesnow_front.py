"""fakesnow's server, on the port given. fakesnow turns each statement into DuckDB's and accepts
much that Snowflake does not, so `forbidden.py` reads each one first.

This also supplies what Snowflake documents and fakesnow lacks: `current_transaction()`, the commit
before DDL, an atomic INSERT OVERWRITE, EXPLAIN, and views in `information_schema.tables`."""

import asyncio
import gzip
import json
import re
import sys
from importlib import import_module

import sqlglot
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.servers.forbidden import forbidden_in_snowflake
from tests.servers.processes import HOST

# The package has a function of the same name.
server = import_module("fakesnow.server")

TABLES_AND_VIEWS = r"""(
    select table_schema, table_name, table_type from \1.information_schema.tables union all
    select table_schema, table_name, 'VIEW' from \1.information_schema.views
)"""


class Front:
    """Runs one statement at a time. `received` has the text of each."""

    def __init__(self):
        self.received, self._faults = [], []
        self._in_transaction, self._views, self._turn = set(), {}, asyncio.Lock()
        server.logger.addFilter(self._note_fault)

    def _note_fault(self, record):
        if record.exc_info:
            self._faults.append(str(record.exc_info[1]))

    async def query(self, request):
        body = await request.body()
        is_zipped = request.headers.get("Content-Encoding") == "gzip"
        message = json.loads(gzip.decompress(body) if is_zipped else body)
        sql = message["sqlText"].strip()
        self.received.append(sql)
        if faults := forbidden_in_snowflake(sql):
            return _refusal(f"Snowflake forbids {'; '.join(faults)}")
        async with self._turn:
            session = server.to_conn(server.to_token(request))
            self._follow_transaction(sql, session)
            message["sqlText"] = self._for_fakesnow(sql, session)
            if not sql.startswith("insert overwrite"):
                return await self._pass_on(request, message)
            session.cursor().execute("begin")
            response = await self._pass_on(request, message)
            session.cursor().execute(
                "commit" if json.loads(response.body)["success"] else "rollback"
            )
            return response

    def _follow_transaction(self, sql, session):
        verb = sql.split()[0].lower()
        if verb in ("create", "drop", "alter") and session in self._in_transaction:
            session.commit()
        if verb == "begin":
            self._in_transaction.add(session)
        elif verb in ("commit", "rollback", "create", "drop", "alter"):
            self._in_transaction.discard(session)

    def _for_fakesnow(self, sql, session):
        if view := re.match(r"create view (\w+) as (.*)", sql, re.DOTALL):
            self._views[view[1].upper()] = view[2]
        if sql.startswith("explain using json"):
            names = self._scanned(sql.removeprefix("explain using json"), session)
            scans = [{"operation": "TableScan", "objects": [name]} for name in names]
            plan = sqlglot.exp.convert(json.dumps({"Operations": [scans]}))
            return sqlglot.select(plan).sql("snowflake")
        # DuckDB has no temporary table in a named schema.
        sql = re.sub(r'^(create (or replace )?)temporary (?=table "?\w+"?\.)', r"\1", sql)
        sql = re.sub(r'("\w+")\.information_schema\.tables', TABLES_AND_VIEWS, sql)
        transaction = "'1'" if session in self._in_transaction else "cast(null as varchar)"
        return sql.replace("current_transaction()", transaction)

    def _scanned(self, query, session):
        """The full name of each table that `query` reads, through views too."""
        for table in sqlglot.parse_one(query, "snowflake").find_all(sqlglot.exp.Table):
            parts = [part.name if part.quoted else part.name.upper() for part in table.parts]
            parts = [session.database, session.schema][: 3 - len(parts)] + parts
            if parts[-1] in self._views:
                yield from self._scanned(self._views[parts[-1]], session)
            else:
                yield ".".join(part if part.isupper() else f'"{part}"' for part in parts)

    async def _pass_on(self, request, message):
        async def receive():
            return {"type": "http.request", "body": json.dumps(message).encode()}

        headers = [pair for pair in request.scope["headers"] if pair[0] != b"content-encoding"]
        response = await server.query_request(
            Request({**request.scope, "headers": headers}, receive)
        )
        # The connector would retry what fakesnow reports as a fault of its own.
        return _refusal(self._faults.pop()) if response.status_code == 500 else response


async def _log_in(request):
    """Without a master token, the connector cannot close its session."""
    answer = json.loads((await server.login_request(request)).body)
    answer["data"]["masterToken"] = answer["data"]["token"]
    return JSONResponse(answer)


def _refusal(message):
    answer = {"data": {"sqlState": "42000"}, "code": "001003", "message": message}
    return JSONResponse({**answer, "success": False})


if __name__ == "__main__":
    front = Front()
    routes = [
        Route("/queries/v1/query-request", front.query, methods=["POST"]),
        Route("/session/v1/login-request", _log_in, methods=["POST"]),
        Route("/received", lambda _: JSONResponse(front.received)),
        *server.routes,
    ]
    uvicorn.run(Starlette(routes=routes), host=HOST, port=int(sys.argv[1]), log_level="error")
