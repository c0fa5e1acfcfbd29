"""A stand-in for BigQuery: the part of its REST API that the client uses for queries, in front of
ZetaSQL. It has no rights, quotas or billing, and knows only the DDL that the tests send."""

import json
import re
import secrets
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.servers import googlesql
from tests.servers.googlesql import Rejected
from tests.servers.processes import HOST

PROJECT, DATASET, LOCATION = "test-project", "main", "EU"
_PART = r"`(?:\\.|[^`\\])+`|\w+"
_NAME = rf"(?P<name>(?:{_PART})(?:\.(?:{_PART}))*)"
_STATEMENTS = {
    "create": rf"create (?P<replace>or replace )?(?P<temporary>temp\w* )?(?P<kind>table|view) "
    rf"{_NAME}\s+(options\s*\(.*?\)\s+)?as\b(?P<query>.*)",
    "drop": rf"drop (table|view) (?P<if_exists>if exists )?{_NAME}\s*",
    "create_schema": rf"create schema {_NAME}\s*",
    "drop_schema": rf"drop schema (if exists )?{_NAME} cascade\s*",
    "refill": rf"merge {_NAME} as \w+ using \((?P<query>.*)\) as \w+ on false\s+"
    r"when not matched then insert row\s+when not matched by source then delete\s*",
    "abort_session": r"call bq\.abort_session\(\)\s*",
}
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


class NotFound(Rejected):
    pass


@dataclass
class Job:
    """One statement. `reads` are the lasting tables that it read, through views too."""

    settings: dict
    session: str | None
    is_dry: bool
    location: str | None = None
    reads: set = field(default_factory=set)
    result: googlesql.Table | None = None
    resource: dict = field(default_factory=dict)

    @property
    def sql(self):
        return self.settings["query"]


class Warehouse:
    """`tables` maps a full name's parts to a table, or to the SQL of a view. A session's tables are
    under (session, "_SESSION"). A job whose SQL has the text `held` runs until it is cancelled."""

    def __init__(self):
        self.datasets, self.tables, self.sessions = {DATASET}, {}, set()
        self.jobs, self.cancelled, self.held = {}, [], None

    def answer(self, method, path, query, body):
        match method, path:
            case "POST", ["jobs"]:
                return self._start(body)
            case "POST", ["jobs", job, "cancel"]:
                self.cancelled.append(job)
                return {"job": self.jobs[job].resource}
            case "GET", ["jobs", job]:
                return self.jobs[job].resource
            case "GET", ["queries", job]:
                return _results(self.jobs[job], query)
            case "GET", ["datasets", dataset, "tables"] if dataset in self.datasets:
                names = [name for name in self.tables if name[:2] == (PROJECT, dataset)]
                return {"tables": [self._listed(name) for name in names]}
            case "GET", ["datasets", dataset, "tables", table]:
                name = (PROJECT, dataset, table)
                schema = _schema(self._read(name, Job({}, None, True)))
                return {**self._listed(name), "schema": schema, "location": LOCATION}
        raise NotFound(f"Not found: {'/'.join(path)}")

    def _listed(self, name):
        kind = "VIEW" if isinstance(self.tables[name], str) else "TABLE"
        return {"tableReference": _reference(name), "type": kind}

    def _start(self, body):
        configuration, reference = body["configuration"], body["jobReference"]
        settings = configuration["query"]
        properties = {p["key"]: p["value"] for p in settings.get("connectionProperties", [])}
        job = Job(settings, properties.get("session_id"), configuration.get("dryRun", False))
        job.location = reference.get("location")
        if settings.get("createSession"):
            job.session = secrets.token_hex(8)
            self.sessions.add(job.session)
        if job.session and job.session not in self.sessions:
            raise Rejected("The session has ended.")
        self.jobs[reference["jobId"]] = job
        status = {"state": "RUNNING" if self.held and self.held in job.sql else "DONE"}
        try:
            if status["state"] == "DONE":
                self._run(job)
        except Rejected as error:
            if job.is_dry:
                raise
            status["errorResult"] = {"reason": _reason(error), "message": str(error)}
            status["errors"] = [status["errorResult"]]
        facts = {"referencedTables": [_reference(name) for name in job.reads]}
        facts["statementType"] = "SELECT" if job.result else "OTHER"
        if job.is_dry and job.result:
            facts["schema"] = _schema(job.result)
        job.resource = {
            "jobReference": {**reference, "location": LOCATION},
            "configuration": configuration,
            "status": status,
            "statistics": {"query": facts, "sessionInfo": {"sessionId": job.session}},
        }
        return job.resource

    def _run(self, job):
        sql = re.sub(r"^\s*(/\*.*?\*/\s*)*", "", job.sql, flags=re.DOTALL)
        for action, pattern in _STATEMENTS.items():
            if match := re.fullmatch(pattern, sql, re.DOTALL | re.IGNORECASE):
                return getattr(self, f"_{action}")(job, match)
        job.result = _with_valid_names(self._evaluate(sql, job))
        return None

    def _evaluate(self, sql, job):
        return googlesql.evaluate(sql, self._tables_of(sql, job))

    def _tables_of(self, sql, job):
        return {path: self._read(self._full(path, job), job) for path in googlesql.table_paths(sql)}

    def _read(self, name, job):
        if name not in self.tables:
            raise NotFound(f"Not found: Table {'.'.join(name)}")
        table = self.tables[name]
        if isinstance(table, str):
            return self._evaluate(
                table,
                Job({"defaultDataset": {"datasetId": name[1]}}, None, job.is_dry, reads=job.reads),
            )
        if name[0] == PROJECT:
            job.reads.add(name)
        return googlesql.Table(table.columns, type(table.data)()) if job.is_dry else table

    def _full(self, path, job):
        parts = tuple(".".join(path).split("."))
        if parts[0] == "_SESSION":
            return (job.session, *parts)
        if len(parts) == 1:
            if "defaultDataset" not in job.settings:
                raise Rejected(f'Table "{parts[0]}" must be qualified with a dataset.')
            parts = (job.settings["defaultDataset"]["datasetId"], *parts)
        return (PROJECT, *parts)[-3:]

    def _target(self, job, match):
        path = [re.sub(r"\\(.)|`", r"\1", part) for part in re.findall(_PART, match["name"])]
        if match.groupdict().get("temporary"):
            if not job.session:
                raise Rejected("Use of CREATE TEMPORARY TABLE requires a script or session.")
            path = ["_SESSION", path[-1]]
        return self._full(path, job)

    def _create(self, job, match):
        name = self._target(job, match)
        if name[1] not in {*self.datasets, "_SESSION"}:
            raise NotFound(f"Not found: Dataset {name[0]}:{name[1]}")
        if name in self.tables and not match["replace"]:
            raise Rejected(f"Already Exists: Table {'.'.join(name)}")
        table = _with_valid_names(self._evaluate(match["query"], job))
        names = [column.lower() for column, _ in table.columns]
        if len(set(names)) < len(names) or any(column[:1] in "$" for column in names):
            raise Rejected("CREATE TABLE has columns with duplicate names, or with none.")
        if not job.is_dry:
            self.tables[name] = match["query"] if match["kind"].lower() == "view" else table

    def _refill(self, job, match):
        name = self._target(job, match)
        googlesql.analyze(job.sql, self._tables_of(job.sql, job))
        rows = self._evaluate(match["query"], job).data
        self.tables[name] = googlesql.Table(self.tables[name].columns, rows)

    def _drop(self, job, match):
        if self.tables.pop(self._target(job, match), None) is None and not match["if_exists"]:
            raise NotFound(f"Not found: Table {match['name']}")

    def _create_schema(self, job, match):
        self.datasets.add(self._target(job, match)[-1])

    def _drop_schema(self, job, match):
        dataset = self._target(job, match)[-1]
        self.datasets.discard(dataset)
        self._drop_under((PROJECT, dataset))

    def _abort_session(self, job, _):
        self.sessions.remove(job.session)
        self._drop_under((job.session, "_SESSION"))

    def _drop_under(self, qualifier):
        for name in [name for name in self.tables if name[:2] == qualifier]:
            del self.tables[name]


def _with_valid_names(table):
    for name, _ in table.columns:
        if not name.startswith("$col") and re.search(r'[!"$()*,./;?@[\\\]^`{}~]', name):
            raise Rejected(f'Invalid field name "{name}".')
    return table


def _reason(error):
    return "notFound" if isinstance(error, NotFound) else "invalidQuery"


def _reference(name):
    return dict(zip(("projectId", "datasetId", "tableId"), name, strict=True))


def _schema(table):
    # BigQuery names an unnamed column by its place.
    names = [f"f{n}_" if name[:1] in "$" else name for n, (name, _) in enumerate(table.columns)]
    return {"fields": [{"name": n, "type": t} for n, t in zip(names, table.types(), strict=True)]}


def _results(job, query):
    is_done = job.resource["status"]["state"] == "DONE"
    answer = {"jobReference": job.resource["jobReference"], "jobComplete": is_done}
    if job.result is None:
        return answer
    rows = job.result.rows()
    if query.get("maxResults") != "0":
        answer["rows"] = [{"f": [{"v": _wire(value)} for value in row]} for row in rows]
    return {**answer, "schema": _schema(job.result), "totalRows": str(len(rows))}


def _wire(value):
    if isinstance(value, datetime):
        if value.tzinfo:
            return str((value - _EPOCH) // timedelta(microseconds=1))
        return value.isoformat()
    if isinstance(value, bool | float):
        return json.dumps(value)
    return None if value is None else str(value)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        # After /bigquery/v2/projects/<project>.
        path, status = [unquote(part) for part in url.path.split("/")[5:]], 200
        try:
            answer = self.server.warehouse.answer(
                self.command, path, dict(parse_qsl(url.query)), body
            )
        except Rejected as error:
            status = 404 if isinstance(error, NotFound) else 400
            errors = [{"reason": _reason(error), "message": str(error)}]
            answer = {"error": {"code": status, "message": str(error), "errors": errors}}
        content = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def bigquery_server():
    """Yields sqlgain's URL for an empty dataset, and the `Warehouse`. It takes no credentials."""
    with ThreadingHTTPServer((HOST, 0), _Handler) as server:
        server.warehouse = Warehouse()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            endpoint = f"http://{HOST}:{server.server_port}"
            yield f"bigquery://{PROJECT}/{DATASET}?api_endpoint={endpoint}", server.warehouse
        finally:
            server.shutdown()
