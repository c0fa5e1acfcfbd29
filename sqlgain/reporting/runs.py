"""The kinds of report, from their sources to their pages."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from sqlgain.change.comparison import compare_periods
from sqlgain.change.periods import open_periods
from sqlgain.change.wording import effect_text, figure_text
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.sources import Source, open_source
from sqlgain.options import Options, options_of
from sqlgain.prepare.prepared import prepare
from sqlgain.reporting.copying import RowFinder
from sqlgain.reporting.findings import gather
from sqlgain.reporting.page import page, source_name
from sqlgain.reporting.subject import Scale
from sqlgain.reporting.waterfall import period_name, steps_of
from sqlgain.reporting.words import for_readers
from sqlgain.trees.intake import open_rows
from sqlgain.trees.tree import Tree

#: The columns that `select` picks are the ones that get a chart.
_CHARTS = 6
#: What only the growing of a tree would heed.
_GROWING = (
    *("algorithm", "criterion", "max_depth", "max_leaves", "min_leaf", "prune"),
    *("holdout", "holdout_where", "target_bins"),
)


def run_report(
    workspace: Workspace,
    source: object,
    target: str | None,
    tree: Tree | None,
    baseline: object,
    options: Options,
) -> str:
    """The page on a comparison, on a stored `tree`, or else on the table."""
    given = [
        name for name, o in options_of("report").items() if getattr(options, name) != o.default
    ]
    compares = baseline is not None or bool({"before", "after", "measure"}.intersection(given))
    if tree and compares:
        raise SqlgainError(f"A report is on a {option('tree')} or on a comparison. Give only one.")
    if tree:
        _refuse([name for name in given if name in _GROWING], "a stored tree")
        opened = open_rows(workspace, source, tree.nodes, tree.model, options, to_predict=False)
        target = _target_of(tree, opened, target)
        options = _as_grown(tree, target, options)
    elif target is None:
        raise SqlgainError(f"Name the outcome in {option('target')}, or give a {option('tree')}.")
    elif compares:
        _refuse([name for name in given if name not in options_of("compare")], "a comparison")
        return _comparison_page(workspace, source, baseline, target, options)
    else:
        opened = open_source(workspace, source, options, target=target)
    prepared = prepare(workspace, opened, target, replace(options, k=_CHARTS), "report")
    findings = vars(gather(prepared, tree))
    name = source_name(source, opened)
    return page("report.html", **findings, name=name, options=options, scale_of=Scale.of)


def _refuse(names: list[str], kind: str) -> None:
    if names:
        raise SqlgainError(f"A report on {kind} has no use for {option(names[0])}. Leave it out.")


def _target_of(tree: Tree, source: Source, target: str | None) -> str:
    own = source.column(tree.model.target)
    if target is not None and source.column(target) != own:
        raise SqlgainError(
            f'The tree predicts "{own.name}", not "{target}". Leave out {option("target")}.'
        )
    return own.name


def _as_grown(tree: Tree, target: str, options: Options) -> Options:
    """`options`, with the target read as the tree reads it."""
    model = tree.model
    if model.is_regression:
        return replace(options, numeric=(*options.numeric, target))
    if model.target_edges is not None:
        return options
    positive = model.positive if options.positive is None else options.positive
    return replace(options, nominal=(*options.nominal, target), positive=positive)


def _comparison_page(
    workspace: Workspace, source: object, baseline: object, target: str, options: Options
) -> str:
    periods = open_periods(workspace, source, baseline, options, target)
    comparison, rows = compare_periods(workspace, periods, target, options), periods.source
    if options.before is None or options.after is None:
        name, names = None, [source_name(baseline), source_name(source)]
    else:
        name = source_name(source, rows)
        names = [period_name(condition, rows) for condition in (options.before, options.after)]
    return page(
        "comparison.html",
        target=comparison.target,
        name=name,
        options=options,
        comparison=comparison,
        periods=names,
        steps=steps_of(comparison, rows),
        figure=partial(figure_text, comparison),
        effect=partial(effect_text, comparison),
        finder=RowFinder(workspace, rows, rows.column(target), options),
        notes=for_readers(comparison.notices),
    )
