"""The command line: results on stdout, everything else on stderr, and one line for an error."""

import csv
import io
import json
import os
import select
import signal
import subprocess
import time

import duckdb
import pytest

import sqlgain
from sqlgain.cli import main
from tests.helpers.shop import COMMAND, PEOPLE

TARGET = ("people", "--target", "bought")
SCORING = ("people", "--tree", "tree")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "shop.duckdb"
    with duckdb.connect(path) as con:
        con.execute(f"create table people as {PEOPLE}")
        sqlgain.grow("people", "bought", db=con, into="tree", algorithm="id3")
    return str(path)


@pytest.fixture(autouse=True)
def database_in_the_environment(path, monkeypatch):
    monkeypatch.setenv("SQLGAIN_DB", path)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        main(list(arguments))
        return capsys.readouterr()

    return run


def test_entropy_prints_a_number(run):
    assert run("entropy", "people", "--target", "region") == ("1.58496250072\n", "")
    assert run("entropy", "people", "--target", "region", "--base", "3").out == "1\n"


def test_the_flag_wins_over_the_environment(run, path, monkeypatch):
    monkeypatch.setenv("SQLGAIN_DB", "absent.duckdb")
    assert run("entropy", "people", "--target", "region", "--db", path).out.startswith("1.58")


def test_rank_prints_the_same_scores_in_each_format(run, path):
    ranking = sqlgain.rank("people", "bought", db=path)
    header, *lines = run("rank", *TARGET).out.splitlines()
    assert header.split()[:2] == ["#", "attribute"]
    assert [line.split()[1] for line in lines] == ["age", "region"]
    assert f"{ranking[0].gain:.4f}" in lines[0]
    as_json = json.loads(run("rank", *TARGET, "--format", "json").out)
    as_csv = list(csv.DictReader(io.StringIO(run("rank", *TARGET, "--format", "csv").out)))
    for rows in (as_json, as_csv):
        assert tuple(rows[0]) == ranking.columns
        assert [float(row["gain"]) for row in rows] == pytest.approx([s.gain for s in ranking])


def test_notices_and_sql_go_to_stderr(run):
    query = "select age, region, nullif(bought, 'no') as bought from people"
    out, err = run("rank", "--query", query, "--target", "bought", "--format", "json", "--show-sql")
    assert len(json.loads(out)) == 2
    assert 'Skipped 82 rows with no value for "bought".' in err
    assert query in err and "group by" in err


def test_grow_stores_what_show_prints(run):
    grown = run("grow", *TARGET, "--algorithm", "id3", "--max-depth", "1", "--into", "stump")
    assert grown.err == 'Stored in "stump".\n'
    assert grown.out.splitlines()[:3] == [
        "bought: 31.7% yes (120 rows)",
        "├── age <= 40: 0.0% yes, lift 0.00 (63 rows)",
        "└── age > 40: 66.7% yes, lift 2.11 (57 rows)",
    ]
    assert run("show", "stump").out == grown.out


@pytest.mark.parametrize("format_", ["text", "rules", "sql", "dot", "mermaid", "json"])
def test_show_prints_each_export(run, path, format_):
    export = getattr(sqlgain.load("tree", db=path), f"to_{format_}")()
    assert run("show", "tree", "--format", format_).out == export.strip() + "\n"


def test_predict_prints_rows_or_stores_them(run, path):
    rows = list(csv.DictReader(io.StringIO(run("predict", *SCORING).out)))
    assert list(rows[0]) == ["age", "region", "bought", "prediction", "confidence", "node_id"]
    assert [row["prediction"] == row["bought"] for row in rows] == [True] * 120
    assert run("predict", *SCORING, "--into", "scored") == ("", 'Stored in "scored".\n')
    assert sqlgain.entropy("scored", "confidence", db=path) == 0
    assert json.loads(run("predict", *SCORING, "--where", "false", "--format", "json").out) == []


def test_json_is_valid_for_every_type(run):
    query = """
        select *, ['nan'::double, 'inf'] as a, map {date '2024-01-02': 1.5} as b, 'x'::blob as c,
            timestamptz '2024-01-02 12:00:00+00' as d
        from people limit 1"""
    out = run("predict", "--query", query, "--tree", "tree", "--format", "json").out
    (row,) = json.loads(out, parse_constant=pytest.fail)
    assert (row["a"], row["b"], row["c"]) == ([None, "inf"], {"2024-01-02": "1.5"}, r"\x78")
    assert row["d"].startswith("2024-01-0")


def test_evaluate_prints_its_scores(run):
    assert run("evaluate", *SCORING).out.startswith("Accuracy 100.0% on 120 rows")
    (score,) = json.loads(run("evaluate", *SCORING, "--format", "json").out)
    assert score["confusion"] == {"no": {"no": 82, "yes": 0}, "yes": {"no": 0, "yes": 38}}


def test_help_and_version_succeed(run):
    assert "Usage: sqlgain" in run().out == run("--help").out
    assert "--max-depth" in run("grow", "-h").out
    assert "version" in run("--version").out


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["rank", "peple", "--target", "bought"], 1, 'Closest: "people"'),
        (["rank", "people", "--target", "bougth"], 1, 'Closest: "bought"'),
        (["rank", *TARGET, "--exclude", "age,regoin"], 1, 'Closest: "region"'),
        (["rank", *TARGET, "--order", "gian"], 1, 'Closest: "gain"'),
        (["rank", *TARGET, "--where", "agee > 1"], 1, 'Closest: "age"'),
        (["rank", *TARGET, "--db", "absent.duckdb"], 1, "no database file"),
        (["rank", "select 1", "--target", "a"], 1, "--query"),
        (["rank", *TARGET, "--into", "tree"], 1, "--replace"),
        (["grow", *TARGET, "--algorithm", "c4.5"], 1, 'Closest: "c45"'),
        (["grow", *TARGET, "--max-depth", "-1"], 1, "0 or more"),
        (["show", "people"], 1, "not a tree table"),
        (
            ["show", "tree", "--format", "sql", "--dialect", "postgress"],
            1,
            'Choose from "duckdb", "postgres"',
        ),
        (["predict", "people", "--tree", "tre"], 1, 'Closest: "tree"'),
        (["rnak", *TARGET], 2, 'Closest: "rank"'),
        (["grow", *TARGET, "--max-dpth", "2"], 2, "--max-depth"),
        (["grow", *TARGET, "--max-depth", "deep"], 2, "not a valid integer"),
        (["rank", *TARGET, "--format", "xml"], 2, "'json'"),
        (["rank", "people"], 2, "--target"),
        (["show", "tree", "x://ann:hunter2@db/\x1b"], 2, r"x://ann:***@db/\x1b"),
    ],
)
def test_an_error_is_one_line_with_the_next_step(capsys, arguments, status, message):
    with pytest.raises(SystemExit) as stopped:
        main(arguments)
    out, err = capsys.readouterr()
    assert (stopped.value.code, out) == (status, "")
    (line,) = err.splitlines()
    assert line.startswith("Error: ") and message in line


def test_a_closed_pipe_ends_the_output_quietly():
    many = "select people.* from people, range(1000)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "predict", "--query", many, "--tree", "tree"], **pipes) as run:
        assert run.stdout.readline().startswith(b"age,region")
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 141)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_to_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        run = subprocess.run([*COMMAND, "predict", *SCORING], stdout=full, stderr=subprocess.PIPE)
    assert run.returncode == 1
    (line,) = run.stderr.splitlines()
    assert b"No space left" in line


def test_output_is_utf_8_in_any_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "└──".encode() in subprocess.check_output([*COMMAND, "show", "tree"])


def test_progress_shows_on_a_terminal_and_is_erased():
    pty = pytest.importorskip("pty")
    endless = "select 1 as y from range(1000000000000) r (n) where hash(n) = 1"
    ours, theirs = pty.openpty()
    shown, deadline = b"", time.monotonic() + 60

    def read():
        assert select.select([ours], [], [], 30)[0] and time.monotonic() < deadline, shown[-200:]
        return os.read(ours, 1000)

    command = [*COMMAND, "entropy", "--query", endless, "--target", "y"]
    terminal = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=terminal) as run:
        os.close(theirs)
        try:
            while b"Counting classes (" not in shown:
                shown += read()
            run.terminate()
            while not shown.endswith(b"Interrupted.\r\n"):
                shown += read()
            assert run.stdout.read() == b""
        finally:
            run.kill()
            os.close(ours)
    assert shown.endswith(b"\x1b[2KError: Interrupted.\r\n")
    assert shown.count(b"\x1b[?25l") == shown.count(b"\x1b[?25h"), "the cursor stays hidden"


def test_ctrl_c_while_libraries_load_is_one_line(tmp_path):
    (tmp_path / "duckdb.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    run = subprocess.run(
        [*COMMAND, "--help"],
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        capture_output=True,
    )
    assert (run.returncode, run.stderr) == (130, b"Error: Interrupted.\n")
