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


def test_no_later_dbt_is_ruled_out():
    assert "<" not in (SQL / "dbt_project.yml").read_text()


def test_the_macros_use_only_what_the_fusion_engine_has():
    """The methods of its strings, lists and dicts are listed in its source, in pycompat.rs and
    object.rs. It cannot look a macro up by a computed name, and has no format specifications."""
    of_values = """append count endswith extend format get index insert isalnum isascii islower
        isupper items lower pop replace rstrip setdefault split startswith strip update upper
        values"""
    of_dbt = """create dispatch escape findall fullmatch get_columns_in_relation get_relation group
        incorporate raise_compiler_error render search type"""
    code = re.sub(r"\{#.*?#\}", "", TEXT, flags=re.DOTALL)
    methods = set(re.findall(r"(?<!sqlgain)\.(\w+)\(", code))
    assert methods - {*of_values.split(), *of_dbt.split()} == set()
    # dbt never asks for SQLite's dialect, which writes doubles with {0:.17g}.
    assert re.findall(r"\bcontext\b|sqlgain\[|\{\d*[!:](?!\.17g)[^ ]*\}", code) == []
