"""Trees and their scores on stdout."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict, dataclass, fields
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from sqlgain.cli import flags
from sqlgain.cli.output import echo
from sqlgain.cli.tables import bar, print_table
from sqlgain.markup.phrases import amount_text, rate_text
from sqlgain.text import printable, rows_text, weight_text
from sqlgain.trees import SQL_OUTPUTS

if TYPE_CHECKING:
    from sqlgain.trees.scores import Evaluation
    from sqlgain.trees.tree import Tree

_FORMATS = ("text", "rules", "sql", "dot", "mermaid", "json", "importance")
#: Below this share of the rows a class is seldom the likeliest, so accuracy says little of it.
_RARE = 0.25
#: Headers and rows.
_Table = tuple[list[str], list[list[str]]]


@dataclass(frozen=True)
class View:
    """The flags that say how to print a tree."""

    format_: str
    depth: int | None
    top: int | None
    dialect: str | None
    output: str | None


def view_flags(command: flags.Command) -> flags.Command:
    """The flags of a `View`, which the command gets as `view`."""

    @flags.format_flag(*_FORMATS)
    @click.option("--depth", type=click.IntRange(0), help="Levels of the text to print.")
    @flags.top_flag
    @click.option("--dialect", help="The engine that --format sql is for.  [default: that of --db]")
    @click.option(
        "--output",
        type=click.Choice(SQL_OUTPUTS),
        help="What --format sql gives.  [default: prediction]",
    )
    @wraps(command)
    def run(**arguments: Any) -> None:
        view = View(*(arguments.pop(field.name) for field in fields(View)))
        if view.output and view.format_ != "sql":
            raise click.UsageError("--output says what the SQL gives. Add --format sql.")
        if view.top and view.format_ not in ("rules", "importance"):
            raise click.UsageError("--top is for --format rules or importance. Text takes --depth.")
        command(view=view, **arguments)

    return run


def print_tree(tree: Tree, view: View, positive: str | None = None) -> None:
    """`positive` is the class whose probability the SQL gives, if not the tree's own."""
    if view.format_ == "text":
        echo(tree.to_text(view.depth))
        if tree.holdout:
            echo("\nHeld out: " + "\n".join(_score_lines(tree.holdout)))
    elif view.format_ == "rules":
        echo("\n".join(tree.to_rules().split("\n")[: view.top]))
    elif view.format_ == "importance":
        shares = list(tree.importance.items())[: view.top]
        rows = ([name, bar(share, shares[0][1]), f"{share:.1%}"] for name, share in shares)
        print_table(["attribute", "", ">importance"], rows)
    elif view.format_ == "sql":
        output = view.output or "prediction"
        sql = tree.to_sql(view.dialect, output=output, positive=positive).strip()
        on_terminal = sys.stdout.isatty()
        echo("\n".join(map(printable, sql.split("\n"))) if on_terminal else sql)
    else:
        echo(getattr(tree, f"to_{view.format_}")())


def print_evaluation(score: Evaluation, format_: str, top: int | None) -> None:
    """`top` limits the leaves."""
    if format_ == "json":
        record = {**asdict(score), "classes": [asdict(class_) for class_ in score.classes]}
        del record["notices"]
        echo(json.dumps([{**record, "leaves": record["leaves"][:top]}], indent=2))
        return
    echo("\n".join(_score_lines(score)))
    parts = [_class_table(score), _leaf_table(score, top)]
    for headers, rows in reversed(parts) if _is_rare(score) else parts:
        if rows:
            echo("")
            print_table(headers, rows)


def _positive_share(score: Evaluation) -> float:
    return sum(score.confusion[score.positive or ""].values()) / score.row_count


def _is_rare(score: Evaluation) -> bool:
    return score.auc is not None and _positive_share(score) < _RARE


def _score_lines(score: Evaluation) -> list[str]:
    rows = rows_text(score.row_count)
    if score.mae is not None and score.rmse is not None:
        errors = (
            f"MAE {amount_text(score.mae, None)}, RMSE {amount_text(score.rmse, None)} on {rows}"
        )
        return [errors if score.r2 is None else f"R² {score.r2:.3f}, {errors}"]
    lines = [
        f"Accuracy {score.accuracy:.1%} on {rows} "
        f"(majority baseline {score.baseline:.1%}), log loss {score.log_loss:.4f}"
    ]
    if score.auc is not None:
        share = f"{rate_text(_positive_share(score))} of {rows}"
        line = printable(f"AUC {score.auc:.3f}, KS {score.ks:.3f} for {score.positive} ({share})")
        lines.insert(0 if _is_rare(score) else 1, line)
    return lines


def _class_table(score: Evaluation) -> _Table:
    rows = [
        [
            class_.label,
            weight_text(class_.row_count),
            f"{class_.precision:.1%}",
            f"{class_.recall:.1%}",
            *map(weight_text, score.confusion[class_.label].values()),
        ]
        for class_ in score.classes
    ]
    predicted = (f">as {label}" for label in score.confusion)
    return ["class", ">rows", ">precision", ">recall", *predicted], rows


def _leaf_table(score: Evaluation, top: int | None) -> _Table:
    def figure(value: float) -> str:
        return rate_text(value) if score.rmse is None else amount_text(value, score.rmse)

    rows = [
        [
            str(leaf.node_id),
            weight_text(leaf.row_count),
            figure(leaf.predicted),
            figure(leaf.actual),
            ""
            if leaf.low is None or leaf.high is None
            else f"{figure(leaf.low)} to {figure(leaf.high)}",
            f"{leaf.cumulative_share:.0%}",
            "" if leaf.cumulative_capture is None else f"{leaf.cumulative_capture:.0%}",
            leaf.rule_text,
        ]
        for leaf in score.leaves[:top]
    ]
    figures = ("node", "rows", "predicted", "actual", "95% interval", "rows so far", "captured")
    return [*(f">{name}" for name in figures), "rule"], rows
