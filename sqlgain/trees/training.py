"""Everything between a source and the rows of its tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace

from sqlgain import limits
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, listed, option
from sqlgain.io.columns import Attribute
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.prepare.codings import Coding, read_codings
from sqlgain.prepare.dataset import (
    Classes,
    Dataset,
    check_numbers,
    choose_attributes,
    choose_bins,
    choose_dataset,
    read_classes,
    snapshot,
)
from sqlgain.ranking.scores import score_attributes
from sqlgain.text import without_secrets
from sqlgain.trees.buds import Bud
from sqlgain.trees.evaluation import evaluate
from sqlgain.trees.evidence import prune_by_evidence
from sqlgain.trees.grower import Grower
from sqlgain.trees.nodes import Model, ModelColumn, Node
from sqlgain.trees.presets import Rules, rules_for
from sqlgain.trees.pruning import collapse, prune_by_errors
from sqlgain.trees.tabulate import tabulate


def train(workspace: Workspace, source: Source, target: str, options: Options) -> list[Node]:
    dataset = choose_dataset(source, target, options)
    attributes = _countable(workspace, choose_attributes(source, dataset, options))
    # A holdout makes a copy of its own.
    if (source.computed or options.where is not None) and not options.holdout:
        dataset = snapshot(workspace, dataset, attributes)
    check_numbers(workspace, dataset, attributes)
    if options.holdout:
        dataset, held_out = _hold_out(workspace, dataset, attributes, options.holdout)
    dataset, classes = read_classes(workspace, source, dataset, options)
    bins = choose_bins(attributes, classes, options)
    if not bins and dataset.relation == source.relation and source.table:
        # Exact codes are ranks, which a row written during the run would shift.
        dataset = snapshot(workspace, dataset, attributes)
    codings = read_codings(workspace, dataset, attributes, bins, options.columns is not None)
    codings = _usable(workspace, codings, options)
    rules = rules_for(options, classes.rows, classes.weights)
    root = Grower(workspace, dataset, classes, codings, rules).grow()
    had_split = root.split is not None
    _prune(root, dataset, classes, codings, rules)
    nodes = tabulate(workspace, root, codings, classes, rules, options.base)
    if root.split:
        _warn_of_leak(workspace, dataset, attributes, nodes[0], bins)
    elif had_split and rules.prune:
        workspace.notice(
            "No split stands out from chance, so the tree is a single leaf. "
            "To see the best guesses anyway, set prune=False (--no-prune)."
        )
    elif rules.max_depth != 0 and len(root.counts) > 1:
        workspace.notice(
            "No column divides the rows into branches that are large and different enough, so the "
            f"tree is a single leaf. Check {option('min_leaf')} and the columns in use."
        )
    model = _model(dataset, classes, codings, rules, options, len(nodes))
    if options.holdout:
        rows = replace(source, title="The holdout", relation=held_out)
        scoring = Options(weight=options.weight, base=options.base)
        model = replace(model, holdout=asdict(evaluate(workspace, rows, nodes, model, scoring)))
    return [replace(nodes[0], model=model.to_json()), *nodes[1:]]


def _countable(workspace: Workspace, attributes: Sequence[Attribute]) -> list[Attribute]:
    if skipped := [attribute.name for attribute in attributes if attribute.type == "other"]:
        workspace.notice(f"Left out nested or binary columns: {listed(skipped)}.")
    return [attribute for attribute in attributes if attribute.type != "other"]


def _hold_out(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], share: float
) -> tuple[Dataset, str]:
    """The dataset of the training rows, and the relation of the others."""
    sql = workspace.sql
    columns = dataset.columns(attributes)
    both = workspace.keep(sql.held_out(dataset, columns, share), "Holding rows out")
    training, held_out = (
        sql.holdout_side(both, columns, dataset.weight, held) for held in (False, True)
    )
    ((rows, *sides),) = workspace.run(sql.holdout_sizes(both, dataset))
    if rows and not all(sides):
        raise SqlgainError(
            f"There are too few rows to hold out a share of {share}. "
            f"Change {option('holdout')}, or leave it out."
        )
    return replace(dataset, relation=training), held_out


def _usable(workspace: Workspace, codings: Sequence[Coding], options: Options) -> list[Coding]:
    """The attributes that the tree may test, with a notice of those that it may not."""
    named = options.columns is not None
    if not named and (ids := [c.attribute.name for c in codings if c.is_identifier]):
        workspace.notice(
            f"Left out identifiers: {listed(ids)}. To use one, name it in {option('columns')}."
        )
        codings = [coding for coding in codings if not coding.is_identifier]
    large = [c.attribute.name for c in codings if not c.is_numeric and c.size > limits.BRANCHES]
    if large and named:
        raise SqlgainError(
            f"{listed(large)} has more values than a tree's limit of {limits.BRANCHES:,}. "
            f"Group them in a query, or take it out of {option('columns')}."
        )
    if large:
        workspace.notice(f"Left out columns of over {limits.BRANCHES:,} values: {listed(large)}.")
    return [coding for coding in codings if coding.attribute.name not in large]


def _prune(
    root: Bud, dataset: Dataset, classes: Classes, codings: Sequence[Coding], rules: Rules
) -> None:
    if rules.groups:
        if rules.prune:
            by_index = {coding.attribute.index: coding for coding in codings}
            prune_by_evidence(root, by_index, len(classes.labels), dataset.weight_scale)
        return
    if rules.prune or rules.needs_gain:
        collapse(root)
    if rules.prune:
        prune_by_errors(root)


def _warn_of_leak(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], root: Node, bins: int
) -> None:
    """A column that gives the target away wins the root by far, so only that one is ranked."""
    if (root.gain_ratio or 0) < 0.5 and (root.gain or 0) < 0.5 * root.entropy:
        return
    winner = [attribute for attribute in attributes if attribute.name == root.split_attribute]
    if score_attributes(workspace, dataset, winner, bins, Options())[0].note == "possible leak":
        workspace.notice(
            f'Possible leak: "{root.split_attribute}" all but determines the target. If it is '
            f"known only after the outcome, name it in {option('exclude')}."
        )


def _model(
    dataset: Dataset,
    classes: Classes,
    codings: Sequence[Coding],
    rules: Rules,
    options: Options,
    node_count: int,
) -> Model:
    settings = {
        "algorithm": options.algorithm,
        **{name: getattr(rules, name) for name in ("criterion", "max_depth", "prune")},
        "min_leaf": float(f"{rules.min_leaf:.9g}"),
        **{name: getattr(options, name) for name in ("base", "bins", "target_bins", "holdout")},
        "weight": dataset.weight.name if dataset.weight else None,
        "where": options.where and without_secrets(options.where),
    }
    attributes = (coding.attribute for coding in codings)
    return Model(
        target=dataset.target.name,
        target_type=dataset.target.type,
        target_edges=classes.edges,
        classes=classes.labels,
        columns=[ModelColumn(a.name, a.stored_type, a.type, a.kind) for a in attributes],
        options=settings,
        node_count=node_count,
    )
