"""The two calls, from their sources to their results."""

from __future__ import annotations

from sqlgain.change.baseline import options_for
from sqlgain.change.comparison import Comparison, Part, compare_periods
from sqlgain.change.drift import Drift, column_drifts, most_shifted_first
from sqlgain.change.leaves import leaf_drift
from sqlgain.change.periods import open_periods
from sqlgain.engines.workspace import Workspace
from sqlgain.io.destination import rows_destination
from sqlgain.io.result_kinds import COMPARISON, DRIFT
from sqlgain.options import Options
from sqlgain.results import Records, column_types
from sqlgain.trees.intake import open_rows
from sqlgain.trees.tree import Tree


def run_compare(
    workspace: Workspace, source: object, baseline: object, target: str, options: Options
) -> Comparison:
    periods = open_periods(workspace, source, baseline, options, target)
    table = rows_destination(workspace, periods.source, options, COMPARISON, column_types(Part))
    comparison = compare_periods(workspace, periods, target, options)
    if table:
        table.write(comparison.rows())
    return comparison


def run_drift(
    workspace: Workspace, source: object, baseline: object, tree: Tree | None, options: Options
) -> Records[Drift]:
    columns, drifts = column_types(Drift), []
    scored = periods = None
    if tree:
        reading = options_for(source, baseline, options)
        scored = open_rows(workspace, source, tree.nodes, tree.model, reading, to_predict=False)
    if scored and baseline is None and options.before is None and options.after is None:
        table = rows_destination(workspace, scored, options, DRIFT, columns)
    else:
        periods = open_periods(workspace, source, baseline, options)
        table = rows_destination(workspace, periods.source, options, DRIFT, columns)
    if tree and scored:
        drifts.append(leaf_drift(workspace, scored, tree, options))
    if periods:
        drifts += column_drifts(workspace, periods, options)
    result = Records(
        columns, most_shifted_first(drifts), workspace.notices, charted="adjusted_gain"
    )
    if table:
        table.write(result.rows())
    return result
