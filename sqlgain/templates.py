"""The macros in `sql/`, callable from Python as they are from dbt."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NoReturn

import jinja2
from jinja2.bccache import Bucket

from sqlgain.errors import SqlgainError, listed

_MACRO = re.compile(r"\{%-? macro (\w+)\(.*?endmacro -?%\}", re.DOTALL)
#: Macros of text alone that a tree calls again and again with the same arguments.
_REPEATED = ("as_double", "engine_type", "family", "literal", "quoted")


class _Returned(Exception):
    """Carries the value of a macro's `return(...)`, which plain Jinja lacks."""


def _return(value: object) -> NoReturn:
    raise _Returned(value)


@cache
def _sources() -> dict[str, str]:
    root = files("sqlgain.sql")
    return {
        macro[1]: macro[0]
        for folder in (root / "macros", root / "macros" / "dialects", root / "queries")
        for file in folder.iterdir()
        if file.is_file()
        for macro in _MACRO.finditer(file.read_text(encoding="utf-8"))
    }


class _CompiledMacros(jinja2.FileSystemBytecodeCache):
    """Compiling takes longer than ranking a small table, so it is done once per machine.
    The cache only saves time, so no fault in it fails a run."""

    def load_bytecode(self, bucket: Bucket) -> None:
        # Unpickling a damaged file can raise almost anything. The macro is then compiled afresh.
        with suppress(Exception):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _compiled_macros() -> _CompiledMacros | None:
    """None where Jinja finds no temporary folder that is this user's alone."""
    try:
        return _CompiledMacros(pattern="sqlgain_%s.cache")
    except (OSError, RuntimeError):
        return None


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        undefined=jinja2.StrictUndefined,
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        bytecode_cache=_compiled_macros(),
    )


class Macros:
    """The `sqlgain.` namespace for one dialect. A macro is compiled when it is first called."""

    def __init__(self, dialect: str) -> None:
        if dialect not in self.dialect_names():
            known = listed(self.dialect_names())
            raise SqlgainError(f'sqlgain is not tested on "{dialect}". Choose from {known}.')
        self._dialect: dict[str, Any] = self.dialect_named(dialect)

    def dialect(self) -> dict[str, Any]:
        return self._dialect

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _sources():
            raise AttributeError(name)
        environment = _environment()
        names = {**environment.globals, "sqlgain": self, "return": _return, "fromjson": json.loads}
        template = jinja2.DictLoader(_sources()).load(environment, name, names)
        macro = getattr(template.module, name)

        def call(*arguments: object, **keywords: object) -> Any:
            try:
                return macro(*arguments, **keywords)
            except _Returned as returned:
                return returned.args[0]

        function = lru_cache(4096)(call) if name in _REPEATED else call
        setattr(self, name, function)
        return function


@cache
def macros(dialect: str = "duckdb") -> Macros:
    return Macros(dialect)
