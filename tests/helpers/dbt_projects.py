"""Real dbt on a consumer project, which installs the package from a git URL."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
from sqlalchemy import make_url

from tests.servers.postgres import postgres_server

ROOT = Path(__file__).parents[2]
OFFLINE = {
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DO_NOT_TRACK": "1",
    "DBT_VERSION_CHECK": "false",
}


class Duck:
    """dbt locks the file, so every use opens it anew."""

    name = "duckdb"
    schema = "main"

    def __init__(self, folder):
        self.url = str(folder / "warehouse.duckdb")
        self.output = {"type": "duckdb", "path": self.url, "threads": 2}

    def run(self, sql):
        with duckdb.connect(self.url) as con:
            return _records(con.execute(sql))

    def copy(self, con, table):
        rows = con.table(table).to_arrow_table()
        with duckdb.connect(self.url) as own:
            own.from_arrow(rows).create(table)


class Postgres:
    name = "postgres"
    schema = "public"

    def __init__(self, url):
        self.url = url
        parts = make_url(url)
        self._login = {
            "host": parts.host,
            "port": parts.port,
            "user": parts.username,
            "password": parts.password,
            "dbname": parts.database,
        }
        self.output = {"type": "postgres", "schema": self.schema, "threads": 2, **self._login}

    @contextmanager
    def _cursor(self):
        import psycopg2

        with closing(psycopg2.connect(**self._login)) as connection, connection:
            yield connection.cursor()

    def run(self, sql):
        with self._cursor() as cursor:
            cursor.execute(sql)
            return _records(cursor)

    def copy(self, con, table):
        from psycopg2.extras import execute_values

        floats = {"DOUBLE": "float8", "FLOAT": "float4"}
        columns = ", ".join(
            '"{}" {}'.format(name.replace('"', '""'), floats.get(type_, type_))
            for name, type_, *_ in con.sql(f"describe {table}").fetchall()
        )
        with self._cursor() as cursor:
            cursor.execute(f"create table {table} ({columns})")
            rows = con.table(table).fetchall()
            execute_values(cursor, f"insert into {table} values %s", rows, page_size=5000)
            cursor.execute(f"analyze {table}")


def _records(cursor):
    if cursor.description is None:
        return []
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


@contextmanager
def empty_warehouse(engine, folder):
    if engine == "duckdb":
        yield Duck(folder)
    else:
        with postgres_server() as url:
            yield Postgres(url)


class Project:
    """The dbt project in `folder`, with the working tree's `sql/` installed."""

    def __init__(self, folder, warehouse, profile):
        self.folder = folder
        repository = folder.with_name("repository")
        shutil.copytree(ROOT / "sql", repository / "sql")
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for command in (["init"], ["add", "."], ["commit", "-m", "sql"], ["tag", "release"]):
            subprocess.run([*git, *command], cwd=repository, check=True, capture_output=True)
        package = {"git": repository.as_uri(), "revision": "release", "subdirectory": "sql"}
        self.write("packages.yml", {"packages": [package]})
        outputs = {warehouse.name: warehouse.output}
        self.write("profiles.yml", {profile: {"target": warehouse.name, "outputs": outputs}})
        self.succeed("deps")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        path.write_text(text, encoding="utf-8")

    def dbt(self, *arguments):
        (self.folder / "target" / "run_results.json").unlink(missing_ok=True)
        return subprocess.run(
            [Path(sys.executable).with_name("dbt"), *arguments, "--no-use-colors"],
            cwd=self.folder,
            env={**os.environ, **OFFLINE, "DBT_PROFILES_DIR": str(self.folder)},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def succeed(self, *arguments):
        done = self.dbt(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "WARNING" not in done.stdout, done.stdout
        return done.stdout

    def outcomes(self, *arguments):
        """Run a command in which some nodes may fail. Gives each node's result by name."""
        done = self.dbt(*arguments)
        assert done.returncode in (0, 1), done.stdout + done.stderr
        results = self.artifact("run_results")["results"]
        return {result["unique_id"].split(".")[2]: result for result in results}

    def artifact(self, name):
        return json.loads((self.folder / "target" / f"{name}.json").read_text(encoding="utf-8"))
