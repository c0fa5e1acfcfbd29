"""The commands. Each mirrors a Python call."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict
from typing import Any

import click

from sqlgain import api
from sqlgain.cli import flags, rates, tables
from sqlgain.cli.output import echo, write_rows
from sqlgain.engines.workspace import NOTICE_LOG
from sqlgain.options import Options, checked
from sqlgain.text import printable
from sqlgain.trees.tree import Tree

_TREE_FORMATS = ("text", "rules", "sql", "dot", "mermaid", "json", "importance")


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sqlgain")
@click.pass_context
def commands(context: click.Context) -> None:
    """Which columns explain this outcome, and by what rules?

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
    echo(f"{api.entropy(source, target, **options):.12g}")


@commands.command()
@flags.target_flag
@flags.source_argument
@flags.format_flag("table", "csv", "json")
@flags.keyword_flags("rank")
def rank(source: object, target: str, format_: str, **options: Any) -> None:
    """Rank columns by how much they tell about the target."""
    ranking = api.rank(source, target, **options)
    if format_ == "table":
        tables.print_ranking(ranking, options["order"] or Options.order, options["by"])
    else:
        write_rows(ranking.columns, ranking.rows(), format_)
    _confirm(options["into"])


@commands.command()
@flags.target_flag
@flags.source_argument
@flags.format_flag("table", "csv", "json")
@flags.keyword_flags("select")
def select(source: object, target: str, format_: str, **options: Any) -> None:
    """Pick columns that do not repeat each other."""
    selection = api.select(source, target, **options)
    if format_ == "table":
        tables.print_selection(selection)
    else:
        write_rows(selection.columns, selection.rows(), format_)
    _confirm(options["into"])


@commands.command()
@flags.target_flag
@flags.source_argument
@flags.format_flag("table", "csv", "json")
@flags.keyword_flags("pairs")
def pairs(source: object, target: str, format_: str, **options: Any) -> None:
    """Find pairs of columns that tell more together than apart."""
    found = api.pairs(source, target, **options)
    if format_ != "table":
        write_rows(found.columns, found.rows(), format_)
    elif found:
        tables.print_pairs(found)
    _confirm(options["into"])


@commands.command()
@flags.target_flag
@flags.source_argument
@flags.format_flag("table", "csv", "json")
@flags.keyword_flags("breakdown")
def breakdown(source: object, target: str, format_: str, **options: Any) -> None:
    """Show the target's rate or mean by each column's values."""
    found = api.breakdown(source, target, **options)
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
    found = api.segments(source, target, **options)
    if format_ != "table":
        write_rows(found.columns, found.rows(), format_)
    elif found:
        rates.print_segments(found)
    _confirm(options["into"])


def _tree_flags(command: flags.Command) -> flags.Command:
    depth = click.option("--depth", type=click.IntRange(0), help="Levels of the text to print.")
    dialect = click.option(
        "--dialect", help="The engine that --format sql is for.  [default: that of --db]"
    )
    return flags.format_flag(*_TREE_FORMATS)(depth(dialect(command)))


@commands.command()
@flags.target_flag
@flags.source_argument
@_tree_flags
@flags.keyword_flags("grow")
def grow(
    source: object,
    target: str,
    format_: str,
    depth: int | None,
    dialect: str | None,
    **options: Any,
) -> None:
    """Grow a decision tree for the target."""
    _print_tree(api.grow(source, target, **options), format_, depth, dialect)
    _confirm(options["into"])


@commands.command()
@click.argument("table")
@flags.database_flags
@_tree_flags
def show(table: str, db: str | None, format_: str, depth: int | None, dialect: str | None) -> None:
    """Print a stored tree."""
    _print_tree(api.load(table, db=db), format_, depth, dialect)


@commands.command()
@flags.tree_flag
@flags.source_argument
@flags.format_flag("csv", "json")
@flags.keyword_flags("predict")
def predict(source: object, tree: str, db: str | None, format_: str, **options: Any) -> None:
    """Score rows with a stored tree."""
    loaded = api.load(tree, db=db)
    if options["into"] is not None:
        loaded.predict(source, db=db, **options)
        _confirm(options["into"])
        return
    with loaded.scored_rows(source, db, checked(options, "predict")) as (columns, rows):
        write_rows(columns, rows, format_)


@commands.command()
@flags.tree_flag
@flags.source_argument
@flags.format_flag("table", "json")
@flags.keyword_flags("evaluate")
def evaluate(source: object, tree: str, db: str | None, format_: str, **options: Any) -> None:
    """Measure how well a stored tree predicts."""
    score = api.load(tree, db=db).evaluate(source, db=db, **options)
    if format_ == "table":
        tables.print_evaluation(score)
    else:
        classes = [asdict(class_) for class_ in score.classes]
        echo(json.dumps([{**asdict(score), "classes": classes}], indent=2))


@commands.command()
@flags.target_flag
@click.option("--out", required=True, metavar="FILE.html", help="The file to write.")
@flags.source_argument
@flags.keyword_flags("report")
def report(source: object, target: str, out: str, **options: Any) -> None:
    """Explain the target in one HTML file, ready to send."""
    api.report(source, target, out=out, **options)
    NOTICE_LOG.info(f'Wrote "{out}".')


def _print_tree(tree: Tree, format_: str, depth: int | None, dialect: str | None) -> None:
    if format_ == "text":
        echo(tree.to_text(depth))
        if tree.holdout:
            echo(f"\nHeld out: {tables.score_line(tree.holdout)}")
    elif format_ == "importance":
        shares = tree.importance
        longest = max(shares.values(), default=0)
        rows = (
            [name, tables.bar(share, longest), f"{share:.1%}"] for name, share in shares.items()
        )
        tables.print_table(["attribute", "", ">importance"], rows)
    elif format_ == "sql":
        sql = tree.to_sql(dialect).strip()
        on_terminal = sys.stdout.isatty()
        echo("\n".join(map(printable, sql.split("\n"))) if on_terminal else sql)
    else:
        echo(getattr(tree, f"to_{format_}")())


def _confirm(table: str | None) -> None:
    if table is not None:
        NOTICE_LOG.info(f'Stored in "{table}".')
