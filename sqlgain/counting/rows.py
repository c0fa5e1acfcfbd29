"""The one way to count rows in groups. The engine counts, and the scorer gets a counts table: a row
per (group, attribute, code, class) with the target's statistics."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from sqlgain.counting.blocks import FieldPair, plan_blocks
from sqlgain.counting.encoding import Encoder
from sqlgain.counting.layout import Layout
from sqlgain.errors import SqlgainError
from sqlgain.prepare.codings import ABSENT, Coding, Method
from sqlgain.prepare.holdout import Holdout
from sqlgain.prepare.prepared import Prepared

#: From so many words in all, the memory of a level's table is worth a few statements to get back.
_MANY_WORDS = 200_000


class EncodedRows:
    """The training rows as packed codes, each in a numbered node. All start in node 0.

    Rows that a `holdout` keeps back are left out. `with_squares` adds the statistic from which a
    part of the rows gets a sample size of its own, if rows are weighted or come in units. If they
    `may_pair`, the counts of nodes are those of `sql/queries/paired.sql` wherever they can be."""

    def __init__(
        self,
        prepared: Prepared,
        codings: Sequence[Coding],
        holdout: Holdout | None = None,
        *,
        with_squares: bool = False,
        may_pair: bool = False,
    ) -> None:
        workspace, sql, dataset = prepared.workspace, prepared.workspace.sql, prepared.dataset
        self._prepared, self._workspace, self._sql = prepared, workspace, sql
        self._classes = len(prepared.classes.labels)
        self.layout = Layout(codings, self._classes)
        others, self._unit_weight = {}, None
        if with_squares and (dataset.weight or dataset.has_units):
            self._unit_weight = "weight"
            # Otherwise each row is a piece of evidence of its own weight.
            if dataset.has_units or dataset.frequency:
                self._unit_weight = "unit_weight"
                others["unit_weight"] = sql.unit_weight_of(dataset, dataset.unit)
        self._amounts = [*sql.amounts(dataset), *others]
        is_plain = self._classes == 2 and not (self._amounts or self._unit_weight)
        fits = workspace.scorer is workspace and prepared.classes.rows < sql.tally_base()
        self.are_paired = may_pair and is_plain and fits
        self._is_as_profiled = holdout is None and self._unit_weight is None
        if holdout:
            dataset, others["held"] = replace(dataset, relation=holdout.all_rows), holdout.mark
        encoder = Encoder(prepared, self.layout, others, [holdout.mark] if holdout else [])
        query = encoder.query(dataset)
        if holdout:
            query = sql.kept_rows(sql.subquery(query), self.layout.words, self._amounts)
        self._rows = workspace.keep(query, "Encoding rows")
        # An engine may compute a working table only when it is first read.
        self._spent = encoder.spent
        self._unstored_levels = 0

    @property
    def statistics(self) -> dict[str, str]:
        """What a row adds to each statistic of a node's counts. The first one counts the rows."""
        return {"tally": "tally"} if self.are_paired else self._row_statistics

    @property
    def _row_statistics(self) -> dict[str, str]:
        return dict(self._sql.statistics(self._amounts, self._unit_weight))

    def root_counts(self, rows: int, doing: str) -> str:
        """The counts of node 0, which has so many `rows`. The profile has them already, unless the
        rows differ. Without a snapshot they may have changed, so they are counted and compared."""
        scorer = self._workspace.scorer
        if not self._is_as_profiled:
            return self.node_counts(1, rows, doing)
        fields = [
            (f.index, ABSENT * (f.coding.method is Method.PRESENCE)) for f in self.layout.fields
        ]
        query = scorer.sql.root_counts(self._prepared.counts, fields, list(self._row_statistics))
        profiled = scorer.sql.subquery(
            scorer.sql.paired_counts(query) if self.are_paired else query
        )
        is_copied = self._workspace.is_stored(self._prepared.dataset.relation)
        is_file = self._prepared.source.table is None
        if not is_copied and (is_file or not self._workspace.engine.has_snapshot):
            counted = self.node_counts(1, rows, doing)
            if scorer.run(
                scorer.sql.first_difference(profiled, counted, next(iter(self.statistics)))
            ):
                raise source_changed()
        return str(profiled)

    def route(
        self,
        splits: Sequence[Sequence[int]],
        routes: Sequence[Sequence[float]],
        doing: str,
        *,
        shares: bool,
        is_last: bool,
    ) -> None:
        """Send the rows to new nodes, as the `routed_rows` macro does. With `shares`, a route takes
        only its share of a row's weight. The rows are stored again, unless they are those of the
        last level, which are counted only once, or the engine routes far quicker than it stores."""
        amounts = {name: name for name in self._amounts}
        if shares:
            amounts["weight"] = "weight * share" if "weight" in amounts else "share"
        dialect, self._unstored_levels = self._sql.dialect(), self._unstored_levels + 1
        is_cheap = False
        if dialect["json_element"] and not shares and _has_one_way(splits, routes):
            is_cheap = self._unstored_levels < dialect["levels_per_table"]
            arrays = _as_arrays(splits, routes)
            query = self._sql.indexed_routed_rows(self._rows, self.layout, *arrays, amounts)
        else:
            query = self._sql.routed_rows(self._rows, self.layout, splits, routes, amounts)
        self._amounts = list(amounts)
        self._spent.append(self._rows)
        is_read_once = is_last and self.layout.words <= dialect["words_per_scan"]
        if is_read_once or is_cheap:
            self._rows = self._sql.subquery(query)
        else:
            self._rows, self._unstored_levels = self._workspace.keep(query, doing), 0

    def node_counts(self, nodes: int, rows: float, doing: str) -> str:
        """The counts of the first so many `nodes`, which have about so many `rows` in all."""
        sql, scorer_sql, layout = self._sql, self._workspace.scorer.sql, self.layout
        dialect, statistics = sql.dialect(), self.statistics
        slots, counted, groups = nodes << layout.class_bits, self._rows, nodes * self._classes
        if self.are_paired:
            counted, groups = sql.paired_rows(counted, slots), nodes
        bundles = layout.bundles(
            min(rows / dialect["rows_per_cell"], dialect["most_cells"]) / groups
        )
        number_shift = max(bundle.bits for bundle in bundles)
        shifts = number_shift + len(bundles).bit_length(), number_shift
        count = sql.bundle_counts
        if dialect["grouping_sets"] or dialect["explode"]:
            count = sql.exploded_bundle_counts if dialect["explode"] else sql.bundle_set_counts
        # Unweighted rows have the same sum twice, which is fetched once.
        names = {adds: name for name, adds in reversed(statistics.items())}
        sums = {name: adds for adds, name in names.items()}
        scans = [
            count(counted, slots, list(batch), *shifts, sums)
            for _, batch in groupby(
                bundles, lambda bundle: bundle.word // dialect["words_per_scan"]
            )
        ]
        cells = self._fetch(scans, {"cell": "bigint", **dict.fromkeys(sums, "double")}, doing)
        read_as = {name: names[adds] for name, adds in statistics.items()}
        members = [
            (bundle.number, field.index, field.shift - bundle.shift, field.mask)
            for bundle in bundles
            for field in bundle.fields
        ]
        counts = scorer_sql.bundle_members(cells, members, *shifts, layout.class_bits, read_as)
        if bundled := [f.index for bundle in bundles if bundle.fields[1:] for f in bundle.fields]:
            counts = scorer_sql.unbundled_counts(counts, bundled, list(statistics))
        return str(scorer_sql.subquery(counts))

    def pair_counts(self, pairs: Mapping[int, FieldPair], doing: str) -> str:
        """The counts of the second field of each numbered `pair`, in a `stratum` for each code of
        the first. The rows must not have been routed."""
        sql, scorer_sql, statistics = self._sql, self._workspace.scorer.sql, self._row_statistics
        is_pivoted = self._classes <= sql.few_classes()
        pivot = sql.pivot(statistics, "slot", range(self._classes)) if is_pivoted else None
        others = [] if pivot else ["slot"]
        sums = (
            pivot["aggregates"]
            if pivot
            else {name: sql.sum_of(adds) for name, adds in statistics.items()}
        )
        blocks = plan_blocks(pairs, 0 if pivot else self.layout.class_bits)
        width = max(len(block.words) for block in blocks)
        if sql.dialect()["columns_per_scan"] == 1:
            scans = [sql.block_counts(self._rows, block, width, others, sums) for block in blocks]
        else:
            scans = [sql.stacked_block_counts(self._rows, blocks, width, others, sums)]
        keys = {"block": "integer", **{f"key{n}": "bigint" for n in range(width)}}
        columns = {**keys, **dict.fromkeys(others, "integer"), **dict.fromkeys(sums, "double")}
        members = [member for block in blocks for member in block.members()]
        counts = scorer_sql.block_members(
            self._fetch(scans, columns, doing), members, width, others, list(sums)
        )
        if pivot:
            counts = scorer_sql.unpivoted(counts, ["pair", "stratum", "attribute", "code"], pivot)
        return str(scorer_sql.subquery(counts))

    def close(self) -> None:
        self._spent.append(self._rows)
        self._release_spent()

    def _fetch(self, scans: Sequence[str], columns: Mapping[str, str], doing: str) -> str:
        counts = self._workspace.fetch(self._sql.union_all(scans), columns, doing)
        if self._workspace.is_stored(self._rows):
            self._release_spent()
        return counts

    def _release_spent(self) -> None:
        is_large = self._prepared.classes.rows * self.layout.words > _MANY_WORDS
        while self._spent:
            self._workspace.release(self._spent.pop(), is_large=is_large)


def _has_one_way(splits: Sequence[Sequence[int]], routes: Sequence[Sequence[float]]) -> bool:
    return all(len({row[0] for row in rows}) == len(rows) for rows in (splits, routes))


def _as_arrays(
    splits: Sequence[Sequence[int]], routes: Sequence[Sequence[float]]
) -> tuple[dict[str, list[int]], list[int]]:
    """The `splits` and `children` of the `indexed_routed_rows` macro. A node with no split reads
    no bits, and takes a route past the last."""
    children = {int(route): int(child) for route, child, _ in routes}
    no_split = (splits[0][1], 0, 0, 0, max(children) + 1)
    by_node = {node: split for node, *split in splits}
    rows = [by_node.get(node, no_split) for node in range(max(by_node) + 1)]
    columns = zip(
        ("word", "shift", "mask", "cut", "first_route"), zip(*rows, strict=True), strict=True
    )
    return {name: list(values) for name, values in columns}, [
        children.get(route, -1) for route in range(max(children) + 1)
    ]


def source_changed() -> SqlgainError:
    return SqlgainError(
        "The source changed while the tree grew, so its counts do not add up. "
        "Run it again, or grow the tree on a copy."
    )
