"""The report's tree, and its scores on rows that it was not grown on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlgain.io.columns import Attribute
from sqlgain.options import Options
from sqlgain.prepare.codings import read_facts, top_value
from sqlgain.prepare.holdout import hold_out_where
from sqlgain.prepare.prepared import Prepared
from sqlgain.rates.conditions import Condition, condition_sql
from sqlgain.reporting.drawn import class_names, drawing_of, recounted
from sqlgain.reporting.words import Clause, clause
from sqlgain.trees.drawing import Drawing
from sqlgain.trees.evaluation import Judge
from sqlgain.trees.scores import Evaluation, LeafScore
from sqlgain.trees.training import train
from sqlgain.trees.tree import Tree

_HOLDOUT = 0.2
#: A fifth of fewer rows would give a score that is mostly luck.
_FEWEST_ROWS_TO_HOLD_OUT = 50
#: What fits a page. A target with many classes gets a leaf for each, up to the larger number.
_LEAVES, _MOST_LEAVES = 8, 20
#: The lift is that of the fewest top leaves that hold this share of the positive rows.
_CAPTURE = 0.3
_CALENDAR = ("year", "quarter", "month", "week", "day")


@dataclass(frozen=True)
class Trial:
    """A tree's `score`, beside the `baseline` accuracy of always guessing the class that readers
    know as `guess`. `rows` says which rows were held out, if they were the latest."""

    score: Evaluation
    guess: str | None = None
    baseline: float | None = None
    rows: Clause | None = None

    @property
    def top(self) -> LeafScore | None:
        """The last of the leaves that the tree rates highest, if they are not all the rows."""
        leaves = self.score.leaves[:-1] if self.score.auc is not None else ()
        enough = (leaf for leaf in leaves if (leaf.cumulative_capture or 0) >= _CAPTURE)
        return next(enough, leaves[-1] if leaves else None)


@dataclass(frozen=True)
class TestedTree:
    """`trial` scores the very tree that is drawn. `latest` scores one that was grown in the same
    way on all but the latest rows. `class_names` are the words for the trials' classes."""

    drawing: Drawing
    class_names: dict[str, str]
    trial: Trial | None
    latest: Trial | None = None
    is_stored: bool = False


def grow_and_test(prepared: Prepared) -> TestedTree:
    options = _page_options(prepared)
    tree = Tree(train(prepared, options))
    nodes = recounted(prepared, tree) if options.holdout else tree.nodes
    drawing = drawing_of(nodes, tree.model)
    names = class_names(tree.model)
    trial = _trial(prepared, tree.holdout, names) if tree.holdout else None
    latest = _on_latest_rows(prepared, tree, options) if options.holdout else None
    return TestedTree(drawing, names, trial, latest)


def score_stored(prepared: Prepared, tree: Tree) -> TestedTree:
    """The values of a column are hidden unless this report finds that it is no identifier."""
    workspace, model = prepared.workspace, tree.model
    score = Judge(workspace, prepared.source, tree.nodes, model, prepared.options).evaluate()
    shown = {a.name for a, fact in read_facts(prepared).items() if not fact.is_pooled}
    found = {c.name: prepared.source.find(c.origin or c.name) for c in model.columns}
    hidden = {name for name, column in found.items() if not (column and column.name in shown)}
    drawing = drawing_of(tree.nodes, replace(model, positive=score.positive), hidden)
    names = class_names(model)
    return TestedTree(drawing, names, _trial(prepared, score, names), is_stored=True)


def _page_options(prepared: Prepared) -> Options:
    """The user's options, with a holdout, and for `auto` the size of a page."""
    options = prepared.options
    if prepared.set_aside is None and prepared.classes.rows >= _FEWEST_ROWS_TO_HOLD_OUT:
        options = replace(options, holdout=options.holdout or _HOLDOUT)
    if options.algorithm != "auto" or options.max_leaves is not None:
        return options
    leaves = min(max(_LEAVES, len(prepared.classes.labels) + 1), _MOST_LEAVES)
    depth = leaves // 2 + 1 if options.max_depth is None else options.max_depth
    return replace(options, max_leaves=leaves, max_depth=depth)


def _trial(prepared: Prepared, score: Evaluation, names: Mapping[str, str]) -> Trial:
    """The guess is the class that the report calls the most common. The tree's own rows may have
    another, if the classes are close in size."""
    if not score.confusion:
        return Trial(score)
    tested = {label: sum(row.values()) for label, row in score.confusion.items()}
    weights = dict(zip(prepared.classes.labels, prepared.classes.weights, strict=True))
    # A stored tree may have bins of its own. It is tested on all rows.
    weights = weights if weights.keys() == tested.keys() else tested
    labels = sorted(weights, key=lambda label: names.get(label, label))
    guess = max(labels, key=weights.__getitem__)
    return Trial(score, names.get(guess, guess), tested[guess] / score.row_count)


def _tested_time(prepared: Prepared, tree: Tree) -> Attribute | None:
    """The date or timestamp that the tree tests. If it tests a column such as `month` or `day`,
    which tells the time as well, it is the first one that the table has."""
    sql = prepared.workspace.scorer.sql
    tested = {node.attribute for node in tree.nodes if node.value is not None}
    times = [
        attribute
        for attribute, fact in read_facts(prepared).items()
        if sql.comparable(attribute.type) == "moment" and fact.is_numeric and not fact.is_pooled
    ]
    has_period = any(
        a.name in tested and not a.part and sql.last_word(a.name) in _CALENDAR
        for a in prepared.attributes
    )
    return next(iter([t for t in times if t.name in tested] or times * has_period), None)


def _on_latest_rows(prepared: Prepared, tree: Tree, options: Options) -> Trial | None:
    """A tree that tests a date can learn what happened when. That helps on a random holdout, which
    is from the same days, but not on the rows to come."""
    workspace, scorer = prepared.workspace, prepared.workspace.scorer
    time = _tested_time(prepared, tree)
    if time is None:
        return None
    starts = scorer.run(scorer.sql.start_of_latest(prepared.counts, time.index, options.holdout))
    if not starts:
        return None
    latest = Condition(time, above=top_value(time, *starts[0]))
    condition = condition_sql(workspace.sql, latest)
    attributes = [attribute for attribute in prepared.attributes if attribute.type != "other"]
    holdout = hold_out_where(workspace, prepared.dataset, attributes, condition)
    score = Tree(train(prepared, replace(options, holdout=None), holdout)).holdout
    assert score
    return replace(_trial(prepared, score, class_names(tree.model)), rows=clause(latest))
