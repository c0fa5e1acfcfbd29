"""The one grower. ID3's recursion is: count a node's rows, split it on the best attribute, and do
the same in each branch. Here each step is done a level at a time, for all its nodes at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqlgain import limits
from sqlgain.counting.rows import EncodedRows, source_changed
from sqlgain.engines.base import Row
from sqlgain.errors import SqlgainError, option
from sqlgain.prepare.classes import Classes
from sqlgain.prepare.codings import Coding
from sqlgain.prepare.holdout import Holdout
from sqlgain.prepare.prepared import Prepared
from sqlgain.trees.growing import MISSING, GrowingNode, Split
from sqlgain.trees.lookahead import first_of_best_pair
from sqlgain.trees.mdl import is_doubtful, stopped_paying
from sqlgain.trees.presets import Rules
from sqlgain.trees.routing import Routing
from sqlgain.trees.splitting import Splitter

#: Below this many rows, a level's cost is in its statements and not in its rows.
_MANY_ROWS = 50_000
#: The most counts that are scored at once, since that takes several times their own memory. From
#: so many, a level's memory is also worth a few statements to get back.
_MANY_COUNTS = 1_000_000

#: The nodes of a level that may yet be split, by the numbers that their rows carry.
_Frontier = Mapping[int, GrowingNode]


def grow(
    prepared: Prepared,
    classes: Classes,
    codings: Sequence[Coding],
    rules: Rules,
    holdout: Holdout | None,
) -> GrowingNode:
    """The unpruned tree. `classes` are those of the rows that the `holdout` keeps."""
    root = _root(prepared, classes, holdout)
    varying = [coding for coding in codings if coding.varies]
    if varying and _is_open(root, rules):
        rows = EncodedRows(
            prepared, varying, holdout, with_squares=rules.groups, may_pair=rules.groups
        )
        splitter = Splitter(prepared.dataset, codings, classes, rules, list(rows.statistics))
        _Grower(prepared, classes, rules, rows, splitter).grow(root)
        rows.close()
    return root


def _root(prepared: Prepared, classes: Classes, holdout: Holdout | None) -> GrowingNode:
    root, sql, dataset = GrowingNode(), prepared.workspace.sql, prepared.dataset
    if dataset.center is None:
        for class_, weight in enumerate(classes.weights):
            if weight:
                root.add(class_, {"weight": weight})
    else:
        kept = replace(dataset, relation=holdout.kept) if holdout else dataset
        (sums,) = prepared.workspace.run(sql.dataset_statistics(kept))
        root.add(0, dict(zip(sql.statistic_names(dataset), sums, strict=True)))
    return root


def _is_open(node: GrowingNode, rules: Rules) -> bool:
    if node.depth == rules.max_depth or node.depth + 1 == rules.max_leaves:
        return False
    if node.weight < 2 * rules.min_leaf - rules.tolerance:
        return False
    if node.is_pure or (rules.needs_gain and node.errors < rules.tolerance):
        return False
    return not (rules.patience and stopped_paying(node, rules))


class _Grower:
    def __init__(
        self,
        prepared: Prepared,
        classes: Classes,
        rules: Rules,
        rows: EncodedRows,
        splitter: Splitter,
    ) -> None:
        self._scorer, self._classes, self._rules = prepared.workspace.scorer, classes, rules
        self._prepared, self._rows, self._splitter = prepared, rows, splitter
        self._statistics = list(rows.statistics)
        self._codes = sum(field.coding.size for field in rows.layout.fields)
        self._nodes = 1

    def grow(self, root: GrowingNode) -> None:
        frontier: _Frontier = {0: root}
        counts = self._rows.root_counts(self._classes.rows, _doing(frontier))
        while frontier:
            # A large level's counts are kept, so that a child's can be found by subtraction.
            is_large, batches = self._is_large(frontier.values()), self._batches(frontier)
            if is_large or len(batches) > 1:
                counts = self._kept(counts, frontier)
            for batch in batches:
                whole = len(batches) == 1
                self._split(frontier, counts if whole else self._scorer.sql.of_nodes(counts, batch))
            if frontier.get(0) is root:
                self._reconsider(root, counts)
            routing = Routing(frontier, lambda node: _is_open(node, self._rules), subtract=is_large)
            frontier, parent_counts = routing.frontier, counts
            if frontier:
                counts = self._descend(routing, parent_counts)
            self._scorer.release(parent_counts, is_large=len(batches) > 1)

    def _batches(self, frontier: _Frontier) -> list[list[int]]:
        """The level's nodes, in runs that have about `_MANY_COUNTS` at most."""
        batches: list[list[int]] = [[]]
        room = float(_MANY_COUNTS)
        for number, node in frontier.items():
            counts = min(
                self._codes * (1 if self._rows.are_paired else len(node.counts)),
                self._row_count([node]) * len(self._rows.layout.fields),
            )
            if counts > room and batches[-1]:
                batches.append([])
                room = _MANY_COUNTS
            batches[-1].append(number)
            room -= counts
        return batches

    def _kept(self, counts: str, frontier: _Frontier) -> str:
        if self._scorer.is_stored(counts):
            return counts
        return self._scorer.keep(self._scorer.sql.select_all(counts), _doing(frontier))

    def _split(self, frontier: _Frontier, counts: str) -> None:
        """Give each node of the level its best split, and children with their statistics."""
        by_node: dict[int, list[Row]] = {}
        for row in self._scorer.run(self._splitter.query(counts), _doing(frontier)):
            by_node.setdefault(row[0], []).append(row)
        for number, rows in by_node.items():
            node = frontier[number]
            node.split = Split(*rows[0][1:9])
            self._add_children(node, (row[9:] for row in rows))
            self._nodes += len(node.children)
            check_size(self._nodes, node.depth + 1)

    def _reconsider(self, root: GrowingNode, counts: str) -> None:
        """Give up a root split that may be noise, for one that lets the next level gain much."""
        split, rules = root.split, self._rules
        if not (split and rules.patience and is_doubtful(root, rules)):
            return
        if not any(_is_open(child, rules) for child in root.children):
            return
        attribute = first_of_best_pair(self._prepared, self._rows, rules.tolerance)
        if attribute not in (None, split.attribute):
            self._nodes = 1
            self._split({0: root}, self._scorer.sql.of_attributes(counts, [attribute]))
            # It was chosen among all the attributes, and pays for that.
            root.split = replace(root.split or split, candidates=split.candidates)

    def _descend(self, routing: Routing, parent_counts: str) -> str:
        """Send the rows to the next level's nodes. Gives the relation of their counts."""
        rows, sql, doing = self._rows, self._scorer.sql, _doing(routing.frontier)
        is_last = _depth(routing.frontier) + 1 == self._rules.max_depth
        splits, routes = routing.tables(rows.layout, counted_only=is_last)
        rows.route(splits, routes, doing, shares=routing.shares, is_last=is_last)
        counts = rows.node_counts(len(routing.counted), self._row_count(routing.counted), doing)
        parents, siblings = routing.moves()
        if not parents:
            return counts
        counted = [node for node in routing.frontier if node < len(routing.counted)]
        query = sql.completed_counts(
            parent_counts, parents, counts, siblings, counted, self._statistics
        )
        return self._scorer.keep(query, doing)

    def _row_count(self, nodes: Iterable[GrowingNode]) -> float:
        return sum(node.weight for node in nodes) * self._classes.rows / sum(self._classes.weights)

    def _is_large(self, level: Iterable[GrowingNode]) -> bool:
        """Whether these nodes have so many more rows than counts that subtracting saves time."""
        nodes = list(level)
        counts = self._codes * sum(len(node.counts) for node in nodes)
        per_attribute = counts / len(self._rows.layout.fields)
        return self._row_count(nodes) > max(_MANY_ROWS, 16 * per_attribute)

    def _add_children(self, node: GrowingNode, branch_counts: Iterable[Row]) -> None:
        children: dict[int, GrowingNode] = {}
        for branch, code, class_, *statistics in branch_counts:
            if branch not in children:
                children[branch] = GrowingNode(node, branch, node.depth + 1)
            named = zip(self._splitter.statistics, statistics, strict=True)
            children[branch].add(class_, dict(named))
            if code is not None:
                children[branch].codes.add(code)
        unexplained = defaultdict(float, node.counts)
        for child in children.values():
            for class_, weight in child.counts.items():
                unexplained[class_] -= weight
        if max(map(abs, unexplained.values())) > max(1e-8 * node.weight, 1e-7):
            raise source_changed()
        if self._rules.missing == "shared" and (missing := children.pop(MISSING, None)):
            node.shares_missing = True
            known = sum(child.weight for child in children.values())
            for child in children.values():
                share = child.weight / known
                for class_, weight in missing.counts.items():
                    child.add(class_, {"weight": weight * share})
        node.children = [children[branch] for branch in sorted(children)]


def check_size(nodes: int, depth: int) -> None:
    if nodes > limits.NODES or depth > limits.DEPTH:
        limit = f"{limits.NODES:,} nodes" if nodes > limits.NODES else f"{limits.DEPTH:,} levels"
        raise SqlgainError(
            f"The tree has passed the limit of {limit}. "
            f"Set {option('max_depth')}, or raise {option('min_leaf')}."
        )


def _depth(frontier: _Frontier) -> int:
    return next(iter(frontier.values())).depth


def _doing(frontier: _Frontier) -> str:
    return f"Growing level {_depth(frontier) + 1} ({len(frontier):,} nodes)"
