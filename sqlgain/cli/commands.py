"""The commands. Each mirrors a Python call."""

from __future__ import annotations

from typing import Any

import click

import sqlgain
from sqlgain.cli import changes, flags, rates, tables, trees
from sqlgain.cli.output import echo, write_rows
from sqlgain.engines.workspace import NOTICE_LOG
from sqlgain.options import Options, checked
from sqlgain.results import Records


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sqlgain")
@click.pass_context
def commands(context: click.Context) -> None:
    """What drives this outcome, which groups should we act on, and why did the figure move?

    SOURCE is a table or view in --db, or a file.
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


@commands.command()
@flags.target_flag
@flags.source_argument
@flags.keyword_flags("entropy")
def entropy(source: object, target: str, **options: Any) -> None:
    """Print the entropy of a column."""
    echo(f"{sqlgain.entropy(source, target, **options):.12g}")


@commands.command()
@flags.target_flag
@flags.source_argument
@flags.format_flag("table", "csv", "json")
@flags.top_flag
@flags.keyword_flags("rank")
def rank(source: object, target: str, format_: str, top: int | None, **options: Any) -> None:
    """Rank columns by how much they tell about the target."""
    whole = sqlgain.rank(source, target, **options)
    ranking = Records(whole.columns, (s for s in whole if top is None or s.rank <= top))
    if format_ == "table":
        tables.print_ranking(ranking, options["order"] or Options.order, options["by"])
    else:
        write_rows(ranking.columns, ranking.rows(), format_)
    _confirm(options["into"])


@commands.command()
@flags.target_flag
@flags.source_argument
@flags.format_flag("table", "csv", "json")
@flags.top_flag
@flags.keyword_flags("select")
def select(source: object, target: str, format_: str, top: int | None, **options: Any) -> None:
    """Pick columns that do not repeat each other."""
    selection = sqlgain.select(source, target, **options)
    if format_ == "table":
        tables.print_selection(selection, top)
    else:
        write_rows(selection.columns, selection.rows()[:top], format_)
    _confirm(options["into"])


@commands.command()
@flags.target_flag
@flags.source_argument
@flags.format_flag("table", "csv", "json")
@flags.top_flag
@flags.keyword_flags("pairs")
def pairs(source: object, target: str, format_: str, top: int | None, **options: Any) -> None:
    """Find pairs of columns that tell more together than apart."""
    found = sqlgain.pairs(source, target, **options)
    if format_ != "table":
        write_rows(found.columns, found.rows()[:top], format_)
    elif found:
        tables.print_pairs(found[:top])
    _confirm(options["into"])


@commands.command()
@flags.target_flag
@flags.source_argument
@flags.format_flag("table", "csv", "json")
@flags.top_flag
@flags.keyword_flags("breakdown")
def breakdown(source: object, target: str, format_: str, top: int | None, **options: Any) -> None:
    """Show the target's rate or mean by each column's values."""
    whole = sqlgain.breakdown(source, target, **options)
    shown = list(dict.fromkeys(row.attribute for row in whole))[:top]
    found = Records(whole.columns, (row for row in whole if row.attribute in shown))
    if format_ != "table":
        write_rows(found.columns, found.rows(), format_)
    elif found:
        rates.print_breakdown(found)
    _confirm(options["into"])


@commands.command()
@flags.target_flag
@flags.source_argument
@flags.format_flag("table", "csv", "json")
@flags.keyword_flags("segments")
def segments(source: object, target: str, format_: str, **options: Any) -> None:
    """Find the few groups of rows in which the target is high."""
    found = sqlgain.segments(source, target, **options)
    if format_ != "table":
        write_rows(found.columns, found.rows(), format_)
    elif found:
        rates.print_segments(found)
    _confirm(options["into"])


@commands.command()
@flags.target_flag
@flags.source_argument
@changes.baseline_flags
@flags.format_flag("table", "csv", "json")
@flags.top_flag
@flags.keyword_flags("compare")
def compare(source: object, target: str, format_: str, top: int | None, **options: Any) -> None:
    """Explain why a rate, a mean or a total moved between two periods."""
    comparison = sqlgain.compare(source, target, **options)
    if format_ == "table":
        changes.print_comparison(comparison, top)
    else:
        write_rows(comparison.columns, comparison.rows()[:top], format_)
    _confirm(options["into"])


@commands.command()
@flags.source_argument
@changes.baseline_flags
@click.option("--tree", metavar="TABLE", help="Also compare the spread over this tree's leaves.")
@flags.format_flag("table", "csv", "json")
@flags.top_flag
@flags.keyword_flags("drift")
def drift(source: object, format_: str, top: int | None, **options: Any) -> None:
    """Rank columns by how far they moved between two periods."""
    drifts = sqlgain.drift(source, **options)
    if format_ == "table":
        changes.print_drift(drifts[:top])
    else:
        write_rows(drifts.columns, drifts.rows()[:top], format_)
    _confirm(options["into"])


@commands.command()
@flags.target_flag
@flags.source_argument
@trees.view_flags
@flags.keyword_flags("grow")
def grow(source: object, target: str, view: trees.View, **options: Any) -> None:
    """Grow a decision tree for the target."""
    trees.print_tree(sqlgain.grow(source, target, **options), view)
    _confirm(options["into"])


@commands.command()
@click.argument("table")
@flags.database_flags
@trees.view_flags
@click.option("--positive", metavar="CLASS", help="The class for --output probability.")
def show(table: str, db: str | None, view: trees.View, positive: str | None) -> None:
    """Print a stored tree."""
    trees.print_tree(sqlgain.load(table, db=db), view, positive)


@commands.command()
@flags.tree_flag
@flags.source_argument
@flags.format_flag("csv", "json")
@flags.keyword_flags("predict")
def predict(source: object, tree: str, db: str | None, format_: str, **options: Any) -> None:
    """Score rows with a stored tree."""
    loaded = sqlgain.load(tree, db=db)
    if options["into"] is not None:
        loaded.predict(source, db=db, **options)
        _confirm(options["into"])
        return
    with loaded.scored_rows(source, db, checked(options, "predict")) as (columns, rows, _):
        write_rows(columns, rows, format_)


@commands.command()
@flags.tree_flag
@flags.source_argument
@flags.format_flag("table", "json")
@flags.top_flag
@flags.keyword_flags("evaluate")
def evaluate(
    source: object, tree: str, db: str | None, format_: str, top: int | None, **options: Any
) -> None:
    """Measure how well a stored tree predicts."""
    trees.print_evaluation(
        sqlgain.load(tree, db=db).evaluate(source, db=db, **options), format_, top
    )


@commands.command()
@click.option("--target", metavar="COLUMN", help="The outcome. With --tree, it is the tree's.")
@click.option("--out", required=True, metavar="FILE.html", help="The file to write.")
@flags.source_argument
@click.option("--tree", metavar="TABLE", help="Show this stored tree, and score it on SOURCE.")
@changes.baseline_flags
@flags.keyword_flags("report")
def report(source: object, target: str | None, out: str, **options: Any) -> None:
    """Explain the target, or a change in it, in one HTML file, ready to send."""
    sqlgain.report(source, target, out=out, **options)
    NOTICE_LOG.info(f'Wrote "{out}".')


def _confirm(table: str | None) -> None:
    if table is not None:
        NOTICE_LOG.info(f'Stored in "{table}".')
