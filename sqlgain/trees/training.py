"""Everything between a prepared dataset and the rows of its tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sqlgain import limits
from sqlgain.errors import SqlgainError, listed, option
from sqlgain.io.columns import Attribute
from sqlgain.options import Options
from sqlgain.prepare.classes import recounted
from sqlgain.prepare.codings import (
    Coding,
    Facts,
    read_codings,
    read_facts,
    scattered_numbers,
    with_lasting_cuts,
)
from sqlgain.prepare.holdout import Holdout
from sqlgain.prepare.prepared import Prepared
from sqlgain.prepare.random_holdout import hold_out
from sqlgain.trees.finishing import finish
from sqlgain.trees.grower import grow
from sqlgain.trees.growing import GrowingNode
from sqlgain.trees.mdl import drop_slivers, length_costs
from sqlgain.trees.nodes import Model, Node
from sqlgain.trees.presets import Rules, rules_for, rules_on_sample
from sqlgain.trees.pruning import (
    Cost,
    collapse,
    limit_leaves,
    lost_information,
    prune,
    prune_by_errors,
)
from sqlgain.trees.recounting import recount, take_in_all_values
from sqlgain.trees.regression import set_means, variance_costs
from sqlgain.trees.scoring import outline_for


def train(prepared: Prepared, options: Options, holdout: Holdout | None = None) -> list[Node]:
    """`options` may differ from those that it was prepared with in the tree's own settings.
    A ready `holdout` takes the place of the share that they name."""
    workspace, dataset, classes = prepared.workspace, prepared.dataset, prepared.classes
    facts = read_facts(prepared)
    if prepared.call == "grow":
        _report_left_out(prepared, facts)
    if options.algorithm == "auto":
        codings = read_codings(prepared, facts, scattered_numbers(prepared, facts))
        codings = with_lasting_cuts(prepared, codings)
    else:
        codings = read_codings(prepared, facts)
    held_rows = prepared.set_aside
    if options.holdout and not holdout:
        holdout = hold_out(workspace, dataset, codings, options.holdout)
    if holdout:
        classes = recounted(
            workspace, prepared.source, replace(dataset, relation=holdout.kept), classes
        )
        held_rows = holdout.held
    rules = rules_for(options, dataset, classes)
    growing = rules
    if prepared.population:
        growing = rules_on_sample(rules, options, classes.rows / prepared.population.classes.rows)
    root = grow(prepared, classes, codings, growing, holdout)
    had_split = root.split is not None
    _prune(root, len(classes.labels), codings, growing)
    sample = prepared
    if prepared.population:
        prepared, codings = _count_population(prepared, root, codings, rules, options)
    if dataset.center is not None:
        set_means(root, dataset)
    nodes = finish(prepared, root, codings, rules, options, held_rows)
    if root.split:
        _warn_of_leak(sample, root.split.attribute, nodes[0])
    elif rules.max_depth != 0 and rules.max_leaves != 1 and not root.is_pure:
        workspace.notice(_why_one_leaf(rules, had_split))
    return nodes


def _count_population(
    sample: Prepared, root: GrowingNode, codings: Sequence[Coding], rules: Rules, options: Options
) -> tuple[Prepared, list[Coding]]:
    """Count every row in a tree that was grown on `sample`. Gives the dataset and its codings with
    all those rows in place of the sample's."""
    assert sample.population
    relation, classes = sample.population.relation, sample.population.classes
    dataset = replace(sample.dataset, relation=relation, rows=classes.rows)
    whole = replace(sample, dataset=dataset, classes=classes)
    codings = take_in_all_values(whole, root, codings)
    if dataset.center is not None:
        set_means(root, dataset)
    nodes = finish(whole, root, codings, rules, options, None)
    model = Model.from_json(nodes[0].model or "")
    source = replace(whole.source, relation=relation)
    outline = outline_for(whole.workspace, source, nodes, model, Options())
    recount(whole, root, outline, rules.min_leaf - rules.tolerance)
    return whole, codings


def _report_left_out(prepared: Prepared, facts: dict[Attribute, Facts]) -> None:
    """Give notice of the attributes whose values the tree may not test."""
    notice = prepared.workspace.notice
    if skipped := [a.name for a in prepared.attributes if a not in facts]:
        notice(f"Left out nested or binary columns: {listed(skipped)}.")
    pooled = {a: fact for a, fact in facts.items() if fact.is_pooled}
    large = [
        a.name
        for a, f in pooled.items()
        if not f.is_numeric and f.distinct_values > limits.BRANCHES
    ]
    if large and prepared.options.columns is not None:
        raise SqlgainError(
            f"{listed(large)} has more values than a tree's limit of {limits.BRANCHES:,}. "
            f"Group them in a query, or take it out of {option('columns')}."
        )
    unit = prepared.dataset.unit
    ids = {
        a.name: f
        for a, f in pooled.items()
        if f.is_identifier and not (unit and a.name == unit.name)
    }
    if left_out := [name for name, fact in ids.items() if not fact.has_missing]:
        notice(
            f"Left out identifiers: {listed(left_out)}. To use one, name it in {option('columns')}."
        )
    if partly := [name for name, fact in ids.items() if fact.has_missing]:
        notice(
            f"Of these identifiers, the tree can test only whether a row has one: {listed(partly)}."
        )
    if large := [name for name in large if name not in ids]:
        notice(
            f"Left out the values of columns that have over {limits.BRANCHES:,}: {listed(large)}."
        )


def _prune(root: GrowingNode, classes: int, codings: Sequence[Coding], rules: Rules) -> None:
    split_cost: Cost = lost_information
    if rules.groups and rules.prune:
        by_index = {coding.attribute.index: coding for coding in codings}
        split_cost = (
            variance_costs(root, by_index, rules)
            if root.sums
            else length_costs(root, by_index, classes, rules)
        )
        prune(root, lambda _: 0, split_cost, slack=0 if root.sums else 1e-6)
        drop_slivers(root, by_index)
    elif rules.prune or rules.needs_gain:
        collapse(root)
        if rules.prune:
            prune_by_errors(root)
    if rules.max_leaves:
        limit_leaves(root, split_cost, rules.max_leaves)


def _why_one_leaf(rules: Rules, had_split: bool) -> str:
    if not had_split:
        return (
            "No column divides the rows into branches that are large and different enough, so the "
            f"tree is a single leaf. Check {option('min_leaf')} and the columns in use."
        )
    if rules.groups:
        return (
            "No split stands out from chance, so the tree is a single leaf. "
            "To see the best guesses anyway, set prune=False (--no-prune)."
        )
    return (
        "The tree is a single leaf, because C4.5's pruning keeps only splits that make fewer wrong "
        "predictions. A split that changes the rate but not the likeliest class makes no fewer. "
        f'To keep those, set {option("algorithm")} to "auto".'
    )


def _warn_of_leak(prepared: Prepared, index: int, root: Node) -> None:
    """A column that gives the target away wins the root by far, so only that one is scored."""
    scorer, sql = prepared.workspace.scorer, prepared.workspace.scorer.sql
    if (root.gain_ratio or 0) < 0.2 and (root.gain or 0) < 0.2 * (root.entropy or 1):
        return
    readings = prepared.readings_of([index])
    if scorer.run(
        sql.leaks(
            prepared.dataset,
            readings.scores,
            readings.chosen,
            sql.of_attributes(prepared.facts, [index]),
        )
    ):
        prepared.workspace.notice(
            f'Possible leak: "{root.split_attribute}" all but determines the target. If it is '
            f"known only after the outcome, name it in {option('exclude')}."
        )
