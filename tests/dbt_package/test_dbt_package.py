"""What must hold for `sql/` to work as a dbt package. These need no dbt."""

import re
from collections import Counter
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import jinja2

from sqlgain import limits
from sqlgain.options import Options
from sqlgain.trees.nodes import FORMAT_VERSION

SQL = Path(__file__).parents[2] / "sql"
TEXT = "".join(
    path.read_text(encoding="utf-8")
    for folder in ("macros", "dbt")
    for path in (SQL / folder).rglob("*.sql")
)
DEFINED = Counter(re.findall(r"\{%-? macro (\w+)\(", TEXT))


def returned_by(macro):
    expression = re.search(rf"macro {macro}\(\) %}}\s*{{{{ return\((.*?)\) }}}}", TEXT, re.DOTALL)
    return jinja2.Environment().compile_expression(expression[1])()


def test_no_macro_is_defined_twice():
    assert [name for name, count in DEFINED.items() if count > 1] == []


def test_no_macro_needs_one_that_only_python_has():
    assert set(re.findall(r"\bsqlgain\.(\w+)", TEXT)) <= set(DEFINED)


def test_limits_are_those_of_python():
    assert returned_by("limits") == {
        "columns": limits.COLUMNS,
        "classes": limits.CLASSES,
        "numeric_classes": limits.NUMERIC_CLASSES,
        "tree_format": FORMAT_VERSION,
    }


def test_defaults_are_those_of_python():
    python = {name: [] if value == () else value for name, value in asdict(Options()).items()}
    assert returned_by("default_options").items() <= python.items()


def test_the_version_is_that_of_python():
    assert f'version: "{version("sqlgain")}"' in (SQL / "dbt_project.yml").read_text()
