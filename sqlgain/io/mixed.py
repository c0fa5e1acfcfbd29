"""Columns of a table that hold numbers and text side by side, as SQLite's may."""

from __future__ import annotations

from collections.abc import Iterable

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import listed, option
from sqlgain.io.shapes import NUMBERS, WORDS, Shape, are_strays, examples, mixture, named


def mixed_problems(workspace: Workspace, relation: str, names: Iterable[str]) -> dict[str, str]:
    """Why those of `names` that are mostly numbers cannot be used, as in a file."""
    problems = {}
    for name in names:
        rows = workspace.run(workspace.sql.mixed_shapes(relation, name), "Reading types")
        shapes = [
            Shape(shape, cells, distinct, sorted(set(ends)), is_whole=shape != "number")
            for shape, cells, distinct, *ends in rows
        ]
        numbers, words = named(shapes, NUMBERS), named(shapes, WORDS)
        found = mixture(shapes)
        if are_strays(words, numbers) or (found and not found.may_be_codes):
            problems[name] = (
                f"holds numbers, but also has the text {listed(examples(words))}. Mend such "
                "values, or make them NULL in a query; or name the column in "
                f"{option('nominal')} or {option('exclude')}."
            )
        elif found:
            workspace.notice(
                f'Read "{name}" as text, not as numbers, because of values such as '
                f'"{found.examples[0]}". If that is right, {option("nominal")} says so.'
            )
    return problems
