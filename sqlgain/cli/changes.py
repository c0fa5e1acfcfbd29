"""What `compare` and `drift` add to the command line: a second source, and tables for people."""

from __future__ import annotations

from collections.abc import Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from sqlgain.change.wording import effect_text, figure_text
from sqlgain.cli.flags import Command
from sqlgain.cli.output import echo
from sqlgain.cli.tables import bar, print_table
from sqlgain.errors import SqlgainError
from sqlgain.io.sources import query
from sqlgain.text import printable, weight_text

if TYPE_CHECKING:
    from sqlgain.change.comparison import Comparison
    from sqlgain.change.drift import Drift


def baseline_flags(command: Command) -> Command:
    """--baseline, which is a table or a file, and --baseline-query, which is SQL."""

    @click.option("--baseline", metavar="SOURCE", help="The earlier rows, if SOURCE has the later.")
    @click.option("--baseline-query", metavar="SQL", help="The same, as a SELECT statement.")
    @wraps(command)
    def run(*, baseline: str | None, baseline_query: str | None, **arguments: Any) -> None:
        if baseline is not None and baseline_query is not None:
            raise SqlgainError("Give --baseline or --baseline-query, not both.")
        command(baseline=baseline if baseline_query is None else query(baseline_query), **arguments)

    return run


def print_comparison(comparison: Comparison, top: int | None) -> None:
    def figure(value: float | None) -> str:
        return "-" if value is None else figure_text(comparison, value)

    echo(printable(comparison.summary) + "\n")
    rows = (
        [
            *(
                effect_text(comparison, effect)
                for effect in (part.contribution, part.mix_effect, part.rate_effect)
            ),
            *map(figure, (part.value_before, part.value_after)),
            *map(weight_text, (part.rows_before, part.rows_after)),
            part.rule_text,
        ]
        for part in comparison[:top]
    )
    effects = [">contribution", ">mix", ">rate"]
    print_table([*effects, ">before", ">after", ">rows before", ">rows after", "part"], rows)


def print_drift(drifts: Sequence[Drift]) -> None:
    longest = max(drift.adjusted_gain for drift in drifts)
    rows = (
        [
            drift.attribute,
            bar(drift.adjusted_gain, longest),
            f"{drift.adjusted_gain:.4f}",
            f"{drift.psi:.3f}",
            f"{drift.new_share:.1%}",
            drift.note or "",
        ]
        for drift in drifts
    )
    print_table(["attribute", "", ">adjusted gain", ">psi", ">new values", "note"], rows)
