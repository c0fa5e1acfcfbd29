"""How far the rows' spread over a tree's leaves has moved from that of its training rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlgain.change.drift import Drift
from sqlgain.change.periods import with_period
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.prepare.classes import count_classes
from sqlgain.prepare.dataset import choose_dataset
from sqlgain.trees.nodes import Node, children_of
from sqlgain.trees.scoring import outline_for
from sqlgain.trees.tree import Tree

#: What stands in place of a column's name.
LEAVES = "(tree leaves)"


def leaf_drift(workspace: Workspace, source: Source, tree: Tree, options: Options) -> Drift:
    """`source` has the rows of the later period, or all the rows if there are no periods."""
    sql, scorer, nodes = workspace.sql, workspace.scorer, tree.nodes
    source, period = with_period(workspace, source, "1 = 0", options.after or "1 = 1")
    dataset = choose_dataset(source, period.name, _weighted_as_grown(source, tree, options))
    if dataset.weight or dataset.frequency:
        # This refuses bad weights.
        count_classes(workspace, source, dataset, 1)
    outline = outline_for(workspace, source, nodes, tree.model, options)
    names = [source.column(name).name for name in outline["columns"]]
    outcomes = workspace.run(sql.stop_counts(dataset, names, outline), "Scoring rows")
    if not outcomes:
        raise SqlgainError(f"{source.title} has no rows. Check the source and {option('where')}.")
    weights = [(node.node_id, 0, node.row_count) for node in nodes if node.is_leaf]
    for outcome, _, weight in outcomes:
        weights += [(node.node_id, 1, weight * share) for node, share in _ends(nodes, outcome)]
    rows_per_weight = sum(row[1] for row in outcomes) / sum(row[2] for row in outcomes)
    (scores,) = scorer.run(scorer.sql.leaf_shift(weights, rows_per_weight, options.base))
    adjusted_gain, psi, new_share = (round(float(score), 12) for score in scores)
    return Drift(LEAVES, adjusted_gain, psi, new_share, "against the tree's training rows")


def _weighted_as_grown(source: Source, tree: Tree, options: Options) -> Options:
    """The leaves' counts are weighted, so the new rows must be too."""
    if options.weight or options.frequency:
        return options
    weight, frequency = map(tree.model.options.get, ("weight", "frequency"))
    if weight and source.find(weight) is None:
        raise SqlgainError(
            f'The tree was grown on rows weighted by "{weight}", and these rows have no such '
            f"column. Name theirs in {option('weight')}."
        )
    # Rows with no frequency are the cases themselves.
    has_frequency = frequency and source.find(frequency)
    return replace(options, weight=weight, frequency=frequency if has_frequency else None)


def _ends(nodes: Sequence[Node], outcome: int) -> Iterator[tuple[Node, float]]:
    """Where the rows of an `outcome` of the `scored_rows` macro end, with each node's share of
    them. Those that C4.5 shares out at a node go to its leaves as the training rows did."""
    is_shared, number = divmod(outcome, len(nodes))
    start = nodes[number]
    if not is_shared:
        yield start, 1.0
        return
    children, below = children_of(nodes), [start]
    while below:
        node = below.pop()
        below += children[node.node_id]
        if node.is_leaf:
            yield node, node.row_count / start.row_count
