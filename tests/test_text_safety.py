"""Names and values stay text in every output, and passwords appear in none."""

import csv
import html
import io
import json
import logging
import re
import shutil
import subprocess
import traceback
from xml.etree import ElementTree

import duckdb
import pyarrow
import pytest

import sqlgain
from sqlgain import SqlgainError
from sqlgain.cli import main
from sqlgain.text import printable, without_secrets
from sqlgain.trees.wording import value_text
from tests.helpers.shop import PEOPLE

NAME = '=A1 [red]"x"\x1b[2J\\N<b>'
TARGET = "{{ y }}\x07`%%`"
VALUES = [
    *("=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1+1", " =1+1", "\x1b]0;title\x07", "\x9b2J", "a\r\nb"),
    *("[bold]:smile:", '"];evil[label="', "a\\", "\\G\\l", "&lt;", "</script>", "%%{init: {}}%%"),
    *(
        "`**b**`",
        "#quot;",
        "fa:fa-car",
        "$$x$$",
        "end",
        "\u202eevil",
        "{{ 7 * 7 }}",
        "\0",
        "\uffff",
    ),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "text.duckdb"
    with duckdb.connect(path) as con:
        con.register("given", pyarrow.table({"a": VALUES * 2}))
        name = NAME.replace('"', '""')
        con.execute(f'create table t as select a as "{name}", a as "{TARGET}" from given')
        sqlgain.grow("t", TARGET, db=con, algorithm="id3", into="tree")
    return str(path)


@pytest.fixture(scope="module")
def tree(path):
    return sqlgain.load("tree", db=path)


def test_values_are_stored_as_they_are(tree):
    assert sorted(node.value for node in tree.nodes[1:]) == sorted(VALUES)
    assert all(node.prediction == node.value for node in tree.nodes[1:])


@pytest.mark.parametrize(
    "command",
    [
        ["rank", "t", "--target", TARGET, "--show-sql"],
        ["rank", "t", "--target", TARGET, "--format", "csv"],
        ["predict", "t", "--tree", "tree", "--probabilities"],
        ["predict", "t", "--tree", "tree", "--format", "json"],
        ["evaluate", "t", "--tree", "tree"],
        *(
            ["show", "tree", "--format", format_]
            for format_ in ("text", "rules", "sql", "dot", "mermaid", "json", "importance")
        ),
    ],
    ids=lambda command: f"{command[0]} {command[-1]}",
)
def test_no_control_code_reaches_a_terminal(path, capsys, monkeypatch, command):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    main([*command, "--db", path])
    shown = "".join(capsys.readouterr()).replace("\r\n", "\n")
    assert len(shown) > 50
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", shown)


def test_markup_is_printed_as_it_is(path, capsys):
    main(["evaluate", "t", "--tree", "tree", "--db", path])
    assert "[bold]:smile:" in capsys.readouterr().out


def test_an_error_is_one_line_with_no_control_code(path):
    with pytest.raises(SqlgainError) as raised:
        sqlgain.rank("t", "=A1 [red]\n", db=path)
    assert str(raised.value).isprintable()
    assert r"\x1b[2J" in str(raised.value)


def test_half_a_surrogate_pair_is_an_error(con):
    con.execute(f"create table people as {PEOPLE}")
    for options in ({"where": "region = '\ud800'"}, {"into": "\udcff"}):
        with pytest.raises(SqlgainError, match="not valid Unicode"):
            sqlgain.rank("people", "bought", db=con, **options)


def test_csv_holds_no_formula_and_json_is_exact(path, capsys):
    main(["predict", "t", "--tree", "tree", "--db", path])
    header, *rows = csv.reader(io.StringIO(capsys.readouterr().out.replace("\0", "?"), newline=""))
    assert header[0] == "'" + NAME
    assert {row[0] for row in rows} == {
        "'" * (place < 6) + value.replace("\0", "?") for place, value in enumerate(VALUES)
    }
    main(["predict", "t", "--tree", "tree", "--db", path, "--format", "json"])
    assert {row[NAME] for row in json.loads(capsys.readouterr().out)} == set(VALUES)


@pytest.mark.skipif(not shutil.which("ssconvert"), reason="needs Gnumeric")
def test_a_spreadsheet_computes_nothing(path, capsys, tmp_path):
    def formulas(text):
        (tmp_path / "in.csv").write_text(text)
        command = ["ssconvert", "--export-type=Gnumeric_XmlIO:sax:0", "in.csv", "out.xml"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        return re.findall(
            r"<gnm:Cell (?![^>]*ValueType)[^>]*>(.*?)<", (tmp_path / "out.xml").read_text()
        )

    plain = f"""regexp_matches("{TARGET}", '^[ -~]+$')"""
    query = f"select * from t where {plain}"
    main(["predict", "--query", query, "--tree", "tree", "--db", path])
    output = capsys.readouterr().out.replace("\x1b", "").replace("\x07", "")
    assert formulas(output) == []
    assert "=1+1" in formulas(output.replace("'=", "="))


def edge_labels():
    return {printable("= " + value_text(value)) for value in VALUES}


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_every_value_as_text(tree):
    drawn = subprocess.run(["dot", "-Tsvg"], input=tree.to_dot().encode(), capture_output=True)
    assert drawn.returncode == 0
    svg = ElementTree.fromstring(drawn.stdout)
    edges = svg.findall(".//{*}g[@class='edge']/{*}text")
    assert {edge.text for edge in edges} == edge_labels()
    assert len(svg.findall(".//{*}g[@class='node']")) == len(tree.nodes)
    assert svg.find(".//{*}g[@class='node']/{*}text").text == printable(NAME) + "?"


def test_mermaid_labels_hold_only_plain_characters_and_entity_codes(tree):
    label = r'"((?:[^\W_]|[ ,.?()=]|#\d+;|<br>)*)"'
    edges = set()
    for line in tree.to_mermaid().splitlines()[1:]:
        if edge := re.fullmatch(rf"  n\d+ -->\|{label}\| n\d+", line):
            edges.add(html.unescape(edge[1].replace("#", "&#")))
        else:
            assert re.fullmatch(rf"  n\d+[(\[]{label}[)\]]", line)
    assert edges == edge_labels()


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("postgresql://ann:hunter2@db:5432/shop", "postgresql://ann:***@db:5432/shop"),
        ("postgresql://ann:p@ss/w:rd@db/shop", "postgresql://ann:***@db/shop"),
        ("postgresql://ann:1234@db/shop", "postgresql://ann:***@db/shop"),
        ("md:shop?motherduck_token=ey.J-1&a=b", "md:shop?motherduck_token=***&a=b"),
        ("'host=db password=hunter2 user=ann'", "'host=db password=*** user=ann'"),
        ("'password=''two words'' user=ann'", "'password=*** user=ann'"),
        ("s3://b/f.csv?s3_secret_access_key=a/b+c", "s3://b/f.csv?s3_secret_access_key=***"),
        ("https://db:8080/a and ann@example.org", "https://db:8080/a and ann@example.org"),
        ("where token = 'abc'", "where token = 'abc'"),
    ],
)
def test_secrets_are_masked(text, masked):
    assert without_secrets(text) == masked


SECRET = "hunter" + "2"


@pytest.mark.parametrize(
    ("source", "db"),
    [
        ("people", f"md:shop?motherduck_token={SECRET}"),
        (f"nosuch://ann:{SECRET}@127.0.0.1/people", None),
        (sqlgain.query(f"from nosuch_scan('user=ann password={SECRET}')"), None),
        (sqlgain.query(f"select 'password={SECRET}'::int as bought, 1 as a"), None),
    ],
    ids=["db", "source", "query", "failing query"],
)
def test_a_password_is_in_no_error_and_no_log(caplog, tmp_path, monkeypatch, source, db):
    monkeypatch.chdir(tmp_path)
    with caplog.at_level(logging.DEBUG, "sqlgain"), pytest.raises(SqlgainError) as raised:
        sqlgain.rank(source, "bought", db=db, into=db and "ranking")
    error = raised.value
    assert SECRET not in f"{traceback.format_exception(error)} {error.sql} {caplog.text}"
    assert list(tmp_path.iterdir()) == []


def test_a_password_is_not_stored_in_a_model():
    where = f"region <> 'postgresql://ann:{SECRET}@db/shop'"
    assert SECRET not in sqlgain.grow(sqlgain.query(PEOPLE), "bought", where=where).to_json()
