"""Running the steps of `sql/macros/binning.sql`. Most columns need none of its further scans, so
each is run only for those that do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute
from sqlgain.prepare.dataset import Dataset

_DOING = "Binning numbers"


@dataclass(frozen=True)
class Histogram:
    """The scorer's relations of a `profile` and of its `buckets`."""

    profile: str
    buckets: str


class Binner:
    def __init__(
        self, workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], bins: int
    ) -> None:
        self._workspace, self._scorer, self._sql = workspace, workspace.scorer, workspace.scorer.sql
        self._dataset, self._attributes, self._bins = dataset, attributes, bins

    def bin(self, profile: str) -> tuple[Histogram, str]:
        """The finest histogram, and the relation of its `binned_buckets`."""
        sql, bins, engine_sql = self._sql, self._bins, self._workspace.sql
        histogram = self._histogram(profile)
        crowded = sql.crowded_buckets(histogram.buckets, bins)
        histogram = self._divided(histogram, crowded, engine_sql.bucket_parts)
        steps = self._sharp_steps(histogram)
        crowded = sql.crowded_buckets(histogram.buckets, bins, steps)
        histogram = self._divided(histogram, crowded, engine_sql.part_pieces)
        edges = None
        if steps:
            numbers = sql.subquery(self._bucket_counts(histogram, self._indexes_in(steps)))
            edges = self._keep(sql.step_edges(self._dataset, numbers, steps))
        return histogram, self._keep(sql.binned_buckets(histogram.buckets, edges, bins))

    def _keep(self, query: str) -> str:
        return self._scorer.keep(query, _DOING)

    def _histogram(self, profile: str) -> Histogram:
        return Histogram(profile, self._keep(self._sql.buckets(profile, self._bins)))

    def _indexes_in(self, relation: str) -> list[int]:
        return [index for (index,) in self._scorer.run(self._sql.attributes_in(relation), _DOING)]

    def _divided(self, histogram: Histogram, crowded: str, divide: Callable[..., str]) -> Histogram:
        """`histogram` with its `crowded` buckets counted again by the macro `divide`."""
        workspace, sql, dataset = self._workspace, self._workspace.sql, self._dataset
        divided = self._keep(crowded)
        if not (indexes := self._indexes_in(divided)):
            return histogram
        attributes = [attribute for attribute in self._attributes if attribute.index in indexes]
        plan = sql.scan_plan(dataset, len(self._attributes))
        listed = workspace.send(divided, sql.divided_columns())
        query = sql.finer_profile(divide, dataset, attributes, plan, listed)
        finer = workspace.fetch(query, sql.profile_columns(dataset), _DOING)
        profile = self._sql.of_attributes(histogram.profile, indexes)
        new = self._histogram(
            self._keep(self._sql.divided_profile(dataset, profile, divided, finer))
        )
        return Histogram(
            self._sql.with_attributes_replaced(histogram.profile, new.profile, indexes),
            self._sql.with_attributes_replaced(histogram.buckets, new.buckets, indexes),
        )

    def _bucket_counts(self, histogram: Histogram, indexes: Sequence[int]) -> str:
        profile = self._sql.of_attributes(histogram.profile, indexes)
        buckets = self._sql.of_attributes(histogram.buckets, indexes)
        return str(self._sql.bucket_counts(self._dataset, profile, buckets, self._bins))

    def _sharp_steps(self, histogram: Histogram) -> str | None:
        sql, dataset = self._sql, self._dataset
        telling = sql.telling_numbers(dataset, histogram.profile, histogram.buckets, self._bins)
        if not (indexes := self._indexes_in(sql.subquery(telling))):
            return None
        numbers = self._keep(self._bucket_counts(histogram, indexes))
        cuts = sql.subquery(sql.mdl_cuts(dataset, numbers, ["attribute"]))
        steps = self._keep(sql.sharp_steps(dataset, numbers, cuts, self._bins))
        self._scorer.release(numbers)
        return steps if self._indexes_in(steps) else None
