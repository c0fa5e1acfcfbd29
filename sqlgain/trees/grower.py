"""The one grower: a level at a time, for all its nodes at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlgain import limits
from sqlgain.counting.encoding import encode
from sqlgain.counting.layout import Layout
from sqlgain.engines.base import Row
from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.prepare.codings import Coding
from sqlgain.prepare.dataset import Classes, Dataset
from sqlgain.trees.buds import MISSING, Bud, Split
from sqlgain.trees.evidence import stopped_paying
from sqlgain.trees.presets import Rules
from sqlgain.trees.routing import Routing

#: Handling one group of a count costs about as much as counting this many rows.
_ROWS_PER_GROUP = 40
#: More groups than this in one bundle outgrow the processor's cache.
_MOST_GROUPS = 1 << 16
#: Below this many rows, a level's cost is in its statements and not in its rows.
_MANY_ROWS = 50_000


@dataclass(frozen=True)
class _Facts:
    """The `table` of `sql/queries/splits.sql`."""

    classes: int
    weight_scale: float
    nominal: bool
    numeric: bool
    missing_numbers: bool
    many_valued: list[int]


class Grower:
    def __init__(
        self,
        workspace: Workspace,
        dataset: Dataset,
        classes: Classes,
        codings: Sequence[Coding],
        rules: Rules,
    ) -> None:
        self._workspace, self._sql = workspace, workspace.sql
        self._dataset, self._classes, self._rules = dataset, classes, rules
        self._layout = Layout([coding for coding in codings if coding.varies], len(classes.labels))
        self._facts = _facts(codings, classes, dataset.weight_scale)
        self._weighted = dataset.weight is not None
        self._nodes = 1
        self._rows = self._counts = ""

    def grow(self) -> Bud:
        root = Bud()
        for class_, weight in enumerate(self._classes.weights):
            if weight:
                root.add(class_, weight)
        frontier = {0: root} if self._layout.fields and self._is_open(root) else {}
        if frontier:
            self._rows = encode(self._workspace, self._dataset, self._classes, self._layout)
            self._keep_counts(self._count(self._rows, [root], None), frontier)
        while frontier:
            self._split(frontier)
            frontier = self._descend(frontier)
        self._workspace.release(self._rows)
        self._workspace.release(self._counts)
        return root

    def _is_open(self, bud: Bud) -> bool:
        rules = self._rules
        if bud.depth == rules.max_depth or bud.weight < 2 * rules.min_leaf - rules.tolerance:
            return False
        if len(bud.counts) == 1 or (rules.needs_gain and bud.errors < rules.tolerance):
            return False
        return not (rules.patience and stopped_paying(bud, rules, self._facts.weight_scale))

    def _split(self, frontier: Mapping[int, Bud]) -> None:
        """Give each node of the level its best split, and children with their class totals."""
        query = self._sql.best_splits(self._counts, self._rules, self._facts)
        by_node: dict[int, list[Row]] = {}
        for row in self._workspace.run(query, _doing(frontier)):
            by_node.setdefault(row[0], []).append(row)
        for node, rows in by_node.items():
            bud = frontier[node]
            bud.split = Split(*rows[0][1:8])
            _add_children(bud, (row[8:] for row in rows), self._rules)
            self._nodes += len(bud.children)
            check_size(self._nodes, bud.depth + 1)

    def _descend(self, parents: Mapping[int, Bud]) -> dict[int, Bud]:
        """Filter the rows to the next level's nodes, and count them. Gives those nodes."""
        workspace = self._workspace
        subtract = workspace.is_stored(self._counts) and self._is_large(parents.values())
        routing = Routing(parents, self._is_open, subtract=subtract)
        frontier = routing.frontier
        if not frontier:
            return {}
        is_last = _depth(frontier) + 1 == self._rules.max_depth
        splits, routes = routing.tables(self._layout, counted_only=is_last)
        routed = self._sql.routed_rows(
            self._rows, self._layout, splits, routes, self._weighted, routing.shares
        )
        self._weighted |= routing.shares
        rows = workspace.keep(routed, _doing(frontier))
        workspace.release(self._rows)
        self._rows = rows
        inherited, counted = routing.moves()
        counts = self._count(rows, routing.counted, len(routing.counted) if inherited else None)
        if inherited:
            counts = self._sql.completed_counts(self._counts, inherited, counts, counted)
        self._keep_counts(counts, frontier, must=bool(inherited))
        return frontier

    def _count(self, rows: str, buds: Sequence[Bud], counted: int | None) -> str:
        groups = min(self._row_count(buds) / _ROWS_PER_GROUP, _MOST_GROUPS)
        bundles = self._layout.bundles(groups / (len(buds) * self._facts.classes))
        return str(self._sql.node_counts(rows, self._layout, bundles, self._weighted, counted))

    def _keep_counts(self, query: str, frontier: Mapping[int, Bud], *, must: bool = False) -> None:
        workspace, previous = self._workspace, self._counts
        if must or self._is_large(frontier.values()) or not self._sql.dialect()["materialized"]:
            self._counts = workspace.keep(query, _doing(frontier), summary=True)
        else:
            self._counts = "sqlgain_counts"
            workspace.define([(self._counts, query)], keep=False, doing=None)
        workspace.release(previous)

    def _row_count(self, buds: Iterable[Bud]) -> float:
        return sum(bud.weight for bud in buds) * self._classes.rows / sum(self._classes.weights)

    def _is_large(self, buds: Iterable[Bud]) -> bool:
        """Whether these nodes have so many more rows than counts that subtracting saves time."""
        nodes, fields = list(buds), self._layout.fields
        codes = sum(field.coding.size for field in fields) / len(fields)
        return self._row_count(nodes) > max(
            _MANY_ROWS, 4 * len(nodes) * codes * self._facts.classes
        )


def _facts(codings: Sequence[Coding], classes: Classes, weight_scale: float) -> _Facts:
    numeric = [coding for coding in codings if coding.is_numeric]
    many_valued = [
        coding.attribute.index
        for coding in codings
        if not coding.is_numeric and coding.size >= 0.3 * classes.rows - 1e-6
    ]
    return _Facts(
        classes=len(classes.labels),
        weight_scale=weight_scale,
        nominal=len(numeric) < len(codings),
        numeric=bool(numeric),
        missing_numbers=any(coding.has_missing for coding in numeric),
        many_valued=many_valued if len(many_valued) < len(codings) else [],
    )


def _add_children(bud: Bud, branch_counts: Iterable[Row], rules: Rules) -> None:
    children: dict[int, Bud] = {}
    for branch, code, class_, weight in branch_counts:
        if branch not in children:
            children[branch] = Bud(bud, branch, bud.depth + 1)
        children[branch].add(class_, weight)
        if code is not None:
            children[branch].codes.add(code)
    unexplained = defaultdict(float, bud.counts)
    for child in children.values():
        for class_, weight in child.counts.items():
            unexplained[class_] -= weight
    if max(map(abs, unexplained.values())) > max(1e-8 * bud.weight, 1e-7):
        raise SqlgainError(
            "The source changed while the tree grew, so its counts do not add up. "
            "Run it again, or grow the tree on a copy."
        )
    if rules.missing == "shared" and (missing := children.pop(MISSING, None)):
        bud.shares_missing = True
        known = sum(child.weight for child in children.values())
        for child in children.values():
            share = child.weight / known
            for class_, weight in missing.counts.items():
                child.add(class_, weight * share)
    bud.children = [children[branch] for branch in sorted(children)]


def check_size(nodes: int, depth: int) -> None:
    if nodes > limits.NODES or depth > limits.DEPTH:
        limit = f"{limits.NODES:,} nodes" if nodes > limits.NODES else f"{limits.DEPTH:,} levels"
        raise SqlgainError(
            f"The tree has passed the limit of {limit}. "
            f"Set {option('max_depth')}, or raise {option('min_leaf')}."
        )


def _depth(frontier: Mapping[int, Bud]) -> int:
    return next(iter(frontier.values())).depth


def _doing(frontier: Mapping[int, Bud]) -> str:
    return f"Growing level {_depth(frontier) + 1} ({len(frontier):,} nodes)"
