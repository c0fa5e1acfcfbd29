"""Options are declared once, and each call, flag and type follows from the declaration."""

import inspect
import pydoc
import runpy
from dataclasses import make_dataclass
from pathlib import Path
from typing import get_type_hints

import pytest

import sqlgain
from sqlgain.cli.commands import commands
from sqlgain.options import CALLS, options_of
from sqlgain.results import BigInt, column_types
from tests.helpers.building import EXAMPLES


@pytest.mark.parametrize("name", CALLS)
def test_a_call_and_its_command_list_every_option(name):
    call = getattr(sqlgain, name, None) or getattr(sqlgain.Tree, name)
    shown, options = pydoc.render_doc(call), options_of(name)
    assert [o.name for o in options.values() if f"{o.name}: {o.help}" not in shown] == []
    assert options.keys() <= inspect.signature(call).parameters.keys()
    assert options.keys() <= {flag.name for flag in commands.commands[name].params}


def test_the_signature_has_the_types_and_defaults_of_its_own_options():
    parameters = inspect.signature(sqlgain.grow).parameters
    assert (parameters["bins"].default, parameters["algorithm"].default) == (256, "auto")
    assert get_type_hints(sqlgain.grow)["max_depth"] == int | None
    assert "max_depth" not in inspect.signature(sqlgain.rank).parameters
    arguments = inspect.signature(sqlgain.grow).bind(EXAMPLES / "weather.csv", "play", prune=False)
    plain = sqlgain.grow(**arguments.arguments)
    arguments.apply_defaults()
    assert sqlgain.grow(**arguments.arguments).to_rules() == plain.to_rules()


def test_every_public_call_has_type_hints_that_resolve():
    public = [getattr(sqlgain, name) for name in sqlgain.__all__] + [*vars(sqlgain.Tree).values()]
    assert all("return" in get_type_hints(call) for call in public if inspect.isfunction(call))


def test_the_keywords_for_type_checkers_are_up_to_date():
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "write_keywords.py"))
    written = script["PATH"].read_text(encoding="utf-8")
    assert written == script["source"](), "Run: python scripts/write_keywords.py"


def test_a_records_fields_give_its_columns():
    hints = [int, BigInt, BigInt | None, float | None, bool, str | None]
    types = column_types(make_dataclass("Record", zip("abcdef", hints, strict=True)))
    assert list(types.values()) == ["integer", "bigint", "bigint", "double", "boolean", "text"]
