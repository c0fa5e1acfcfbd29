"""Ctrl-C, a kill, a full disk, too little memory and a locked file, each for real."""

import os
import signal
import subprocess
import sys
import threading
import time

import duckdb
import pytest

import sqlgain
from sqlgain import SqlgainError
from tests.helpers.shop import COMMAND, PEOPLE, before_statement, contents

resource = pytest.importorskip("resource")

#: Many rows at once, and then days of work for a few more.
ENDLESS = """
    select 30::bigint as age, 'west' as region, 'no' as bought
    from range(1000000000000000) r (n) where n < 2000000 or hash(n) = 1"""
#: Minutes of work, all in a column that the tree does not test, so that checks before it are quick.
SLOW_TO_WRITE = """
    select 30::bigint as age, 'west' as region,
        case when n < 2000000 then 'no' else md5(repeat(n::text, 2000)) end as bought
    from range(20000000) r (n)"""


@pytest.fixture
def path(tmp_path):
    """A database with `people`, a stored `tree` and `old` results that must stay whole."""
    path = tmp_path / "shop.duckdb"
    with duckdb.connect(path) as con:
        con.execute(f"create table people as {PEOPLE}")
        tree = sqlgain.grow("people", "bought", db=con, into="tree", max_depth=1)
        tree.predict("people", db=con, into="old")
    return path


def stored(path):
    with duckdb.connect(path) as con:
        return contents(con)


def replacing_old(path, query):
    arguments = ["--query", query, "--tree", "tree", "--db", path, "--into", "old", "--replace"]
    return [*COMMAND, "predict", *arguments]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_a_table_is_replaced_leaves_the_old_one(path, stop):
    before = stored(path)
    with subprocess.Popen(
        [*replacing_old(path, SLOW_TO_WRITE), "--show-sql"],
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "TMPDIR": str(path.parent)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        watchdog = threading.Timer(40, run.kill)
        try:
            watchdog.start()
            next(line for line in run.stderr if "insert into" in line)
            time.sleep(0.3)
            run.send_signal(stop)
            said = run.communicate(timeout=30)[1]
        finally:
            watchdog.cancel()
            run.kill()
    assert stored(path) == before
    if stop != signal.SIGKILL:
        assert (run.returncode, said.splitlines()[-1]) == (130, "Error: Interrupted.")
        assert list(path.parent.glob("s*")) == [path]


def test_ctrl_c_stops_a_running_query_and_frees_the_connection(con):
    con.execute(f"create table people as {PEOPLE}")
    before = contents(con)
    timer = threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT])
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            sqlgain.grow(sqlgain.query(ENDLESS), "bought", db=con, into="tree")
    finally:
        timer.cancel()
    assert contents(con) == before


@pytest.mark.slow
def test_ctrl_c_between_any_two_statements_leaves_no_working_table(con):
    def interrupt():
        raise KeyboardInterrupt

    def grow(depth=2):
        sqlgain.grow("people", "bought", db=con, into="old", replace=True, max_depth=depth)

    con.execute(f"create table people as {PEOPLE}")
    grow()
    with before_statement(0, None) as statements:
        grow()
    grow(depth=0)
    before = contents(con)
    for number in range(1, statements.index("commit") + 2):
        with before_statement(number, interrupt), pytest.raises(KeyboardInterrupt):
            grow()
        assert contents(con) == before


def test_a_full_disk_leaves_the_old_table(path):
    before, room = stored(path), path.stat().st_size + 100_000
    run = subprocess.run(
        replacing_old(path, "select *, hash(n, age) from people, range(2000) r (n)"),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert run.returncode == 1
    assert run.stderr.startswith("Error: The disk is full.")
    assert stored(path) == before


@pytest.mark.parametrize(
    ("spill", "message"),
    [
        ("temp_directory = ''", "out of memory.*memory_limit"),
        ("max_temp_directory_size = '1KB'", "disk is full"),
    ],
)
def test_too_little_memory_leaves_the_old_table_and_no_working_one(path, spill, message):
    large = sqlgain.query("select *, random() as x from people, range(100000)")
    with duckdb.connect(path) as con:
        before = contents(con)
        con.execute(f"set memory_limit = '20MB'; set {spill}")
        with pytest.raises(SqlgainError, match=message):
            sqlgain.grow(large, "bought", db=con, into="tree", replace=True)
        assert contents(con) == before


@pytest.mark.parametrize("read_only", [False, True])
def test_a_file_that_another_process_holds_is_named_as_locked(path, read_only):
    hold = f"import duckdb; c = duckdb.connect({str(path)!r}, {read_only}); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", hold], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(SqlgainError, match=rf"locked by .*PID {holder.pid}\).*Close it"):
            sqlgain.rank("people", "bought", db=path, into="ranking")
        if read_only:
            assert len(sqlgain.rank("people", "bought", db=path)) == 2
        holder.communicate(b"\n")


@pytest.mark.skipif(os.geteuid() == 0, reason="permissions do not bind root")
def test_a_write_protected_file_is_read_but_not_written(path):
    path.chmod(0o444)
    assert len(sqlgain.grow("people", "bought", db=path).nodes) > 1
    with pytest.raises(SqlgainError, match=r"read-only.*permissions"):
        sqlgain.rank("people", "bought", db=path, into="ranking")


@pytest.mark.parametrize("call", [sqlgain.entropy, sqlgain.rank, sqlgain.grow])
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (f"{PEOPLE} limit 0", "has no rows"),
        (f"select age, null::text as bought from ({PEOPLE})", '"bought" is missing in every row'),
        (f"select age, 'nan'::double as bought from ({PEOPLE})", "missing in every row"),
    ],
    ids=["empty", "null", "nan"],
)
def test_a_table_with_nothing_to_learn_from_says_why(con, call, rows, message):
    con.execute(f"create table people as {rows}")
    with pytest.raises(SqlgainError, match=message):
        call("people", "bought", db=con)


def test_a_scoring_table_with_a_missing_or_retyped_column_names_it(con):
    con.execute(f"create table people as {PEOPLE}")
    tree = sqlgain.grow("people", "bought", db=con)
    for columns, message in [
        ("age as ages, region, bought", 'no column "age". Closest: "ages"'),
        ("age::text as age, region, bought", 'text in column "age".*grown on bigint'),
        ("age, 1 as region, bought", 'integer in column "region".*grown on text'),
    ]:
        for call in (tree.predict, tree.evaluate):
            with pytest.raises(SqlgainError, match=message):
                call(sqlgain.query(f"select {columns} from people"), db=con)


@pytest.mark.parametrize("fault", ["unusable folder", "cut file"])
def test_a_fault_in_the_cache_of_macros_fails_no_run(tmp_path, fault):
    def run():
        code = "from sqlgain.templates import macros; print(macros().quoted('a'))"
        environment = {**os.environ, "TMPDIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)

    if fault == "unusable folder":
        (tmp_path / f"_jinja2-cache-{os.getuid()}").touch()
    else:
        run()
        files = list(tmp_path.glob("*/*.cache"))
        assert files
        for file in files:
            file.write_bytes(file.read_bytes()[:30])
    assert run() == '"a"\n'
