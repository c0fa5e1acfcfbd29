"""Results on stdout, for people."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sqlgain.cli.messages import end_progress
from sqlgain.cli.output import echo
from sqlgain.text import printable

if TYPE_CHECKING:
    from sqlgain.ranking.interactions import Pair
    from sqlgain.ranking.scores import Score
    from sqlgain.ranking.selection import Selection

_BAR_WIDTH = 14


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A header that starts with `>` aligns its column to the right."""
    table = Table(box=None, pad_edge=False)
    for header in headers:
        justify_right = header.startswith(">")
        name = Text(printable(header.removeprefix(">")))
        table.add_column(name, justify="right" if justify_right else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    end_progress()
    console = Console(width=shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:
        console.print(table)
    echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def bar(value: float, longest: float) -> str:
    whole, eighths = divmod(round(8 * _BAR_WIDTH * value / longest) if longest else 0, 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def print_ranking(ranking: Sequence[Score], order: str, by: str | None) -> None:
    shown = list(dict.fromkeys([order, "explained", "gain"]))
    longest = max(getattr(score, order) for score in ranking)
    for number, (segment, scores) in enumerate(groupby(ranking, lambda score: score.segment)):
        if by is not None:
            title = f"{by} is missing" if segment is None else f"{by} = {segment}"
            echo("\n" * bool(number) + printable(title))
        rows = (
            [
                str(score.rank),
                score.attribute,
                bar(getattr(score, order), longest),
                *(format(getattr(score, s), ".1%" if s == "explained" else ".4f") for s in shown),
                score.note or "",
            ]
            for score in scores
        )
        names = (">" + name.replace("_", " ") for name in shown)
        print_table([">#", "attribute", "", *names, "note"], rows)


def print_selection(selection: Selection, top: int | None) -> None:
    longest = max((pick.added_gain for pick in selection), default=0)
    picks = [
        [
            str(pick.rank),
            pick.attribute,
            bar(pick.added_gain, longest),
            f"{pick.added_gain:.4f}",
            f"{pick.adjusted_gain:.4f}",
            pick.note or "",
        ]
        for pick in selection
    ]
    skips = [
        [
            "-",
            skip.attribute,
            "",
            f"{skip.added_gain:.4f}",
            f"{skip.adjusted_gain:.4f}",
            skip.note if skip.redundant_with is None else f"redundant with {skip.redundant_with}",
        ]
        for skip in selection.skipped
    ]
    print_table([">#", "attribute", "", ">adds", ">alone", "note"], (picks + skips)[:top])


def print_pairs(pairs: Sequence[Pair]) -> None:
    rows = (
        [
            str(pair.rank),
            pair.first,
            pair.second,
            bar(pair.synergy, pairs[0].synergy),
            f"{pair.synergy:.4f}",
            f"{pair.joint_gain:.4f}",
            f"{pair.first_gain + pair.second_gain:.4f}",
        ]
        for pair in pairs
    )
    print_table([">#", "first", "second", "", ">synergy", ">together", ">apart"], rows)
