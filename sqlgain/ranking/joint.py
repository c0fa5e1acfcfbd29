"""What one attribute tells about the target once another is known."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqlgain import limits
from sqlgain.counting.encoding import encode
from sqlgain.counting.layout import Layout
from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute
from sqlgain.options import Options
from sqlgain.prepare.codings import Coding, read_codings, top_value
from sqlgain.prepare.scales import define_scales
from sqlgain.ranking.blocks import FieldPair, plan_blocks
from sqlgain.ranking.cuts import define_cuts
from sqlgain.ranking.study import Study
from sqlgain.text import rows_text

#: With fewer rows hardly anything can be told from luck, so it is not tried.
_FEWEST_ROWS = 30
_PAIRS_PER_STATEMENT = 256
_DOING = "Profiling columns"


@dataclass(frozen=True)
class Gain:
    """A gain less its chance value, how much of that `luck` could give, and the target's
    `entropy` before it."""

    adjusted: float
    luck: float
    entropy: float
    gives_away: bool

    @property
    def is_real(self) -> bool:
        return self.adjusted > self.luck


def descending(score: float) -> int:
    """A sort key under which scores that differ only by rounding tie, as in the ranking."""
    return -math.floor(score * 1e10 + 0.37)


class JointScorer:
    """The rows, encoded once. `names` are the attributes that can be scored, in the source's
    order, and `left_out` gives the reason for each of the others.

    A numeric attribute is cut as in the ranking. One that matters only together with another has
    no such cut, so it is cut into parts of equal weight; if `finely`, every one is, as well."""

    def __init__(
        self, workspace: Workspace, study: Study, options: Options, *, finely: bool
    ) -> None:
        self._workspace, self._dataset, self._base = workspace, study.dataset, options.base
        codings = {coding.attribute.name: coding for coding in _codings(workspace, study, finely)}
        reasons = {a.name: _why_unusable(codings.get(a.name)) for a in study.attributes}
        self.left_out = {name: reason for name, reason in reasons.items() if reason}
        self.names = [name for name, reason in reasons.items() if not reason]
        self._layout = Layout([codings[name] for name in self.names], len(study.classes.labels))
        self._fields = {field.coding.attribute.name: field for field in self._layout.fields}
        self._tests_luck = _evidence(study) >= _FEWEST_ROWS
        if not self.names:
            return
        if not self._tests_luck:
            workspace.notice(f"With only {rows_text(_evidence(study))}, any result may be luck.")
        self._rows = encode(workspace, study.dataset, study.classes, self._layout)

    def gains(self, names: Sequence[str], known: str | None = None) -> dict[str, Gain]:
        """What each of `names` tells on its own, or else beyond the attribute `known`."""
        doing = "Scoring columns" if known is None else f"Comparing with {known}"
        gains = self.pair_gains([(known, name) for name in names], len(self.names), doing)
        return dict(zip(names, gains, strict=True))

    def pair_gains(
        self, pairs: Sequence[tuple[str | None, str]], tries: int, doing: str
    ) -> list[Gain]:
        """What the second of each pair adds to the first. Luck has so many `tries`."""
        workspace, sql = self._workspace, self._workspace.sql
        side_by_side = self._layout.class_bits == 1 and not self._dataset.weight
        class_bits = 0 if side_by_side else self._layout.class_bits
        numbered: list[tuple[int, FieldPair]] = [
            (number, (None if known is None else self._fields[known], self._fields[added]))
            for number, (known, added) in enumerate(pairs)
        ]
        rows = []
        for start in range(0, len(pairs), _PAIRS_PER_STATEMENT):
            blocks = plan_blocks(dict(numbered[start : start + _PAIRS_PER_STATEMENT]), class_bits)
            counts = sql.joint_counts(self._dataset, self._rows, blocks, side_by_side)
            keep = not sql.dialect()["materialized"]
            workspace.define([("sqlgain_joint", counts)], keep=keep, doing=doing)
            rows += workspace.run(sql.conditional_gains(tries, self._base), doing)
        return [
            Gain(float(gain), luck if self._tests_luck else 1e-10, float(entropy), bool(gives_away))
            for _, gain, luck, entropy, gives_away in sorted(rows)
        ]


def _evidence(study: Study) -> float:
    return round(sum(study.classes.weights) * study.dataset.weight_scale, 6)


def _why_unusable(coding: Coding | None) -> str | None:
    if coding is None:
        return "nested or binary type"
    if coding.is_identifier:
        return "identifier"
    if not coding.varies:
        return "constant" if coding.size else "empty"
    return "too many values" if coding.size > limits.BRANCHES else None


def _codings(workspace: Workspace, study: Study, finely: bool) -> list[Coding]:
    nominal = [a for a in study.attributes if a.kind == "nominal" and a.type != "other"]
    numeric = [a for a in study.attributes if a.kind == "numeric"]
    codings = read_codings(workspace, study.dataset, nominal, study.bins, named=False)
    return codings + (_interval_codings(workspace, study, numeric, finely) if numeric else [])


def _interval_codings(
    workspace: Workspace, study: Study, attributes: Sequence[Attribute], finely: bool
) -> list[Coding]:
    sql, dataset = workspace.sql, study.dataset
    define_scales(workspace, dataset, attributes, ["class"], study.bins, keep=True)
    define_cuts(workspace, dataset, sql.ranking_keys(dataset))
    # Two such columns make a grid whose cells must not be left nearly empty.
    parts = next(parts for parts in (16, 8, 4, 2) if parts == 2 or _evidence(study) >= parts**3)
    by_index = {attribute.index: attribute for attribute in attributes}
    edges: dict[int, list[str]] = {index: [] for index in by_index}
    for index, _, label, high in sorted(workspace.run(sql.interval_edges(parts, finely), _DOING)):
        edges[index].append(top_value(by_index[index], label, high))
    return [
        Coding(
            by_index[index],
            "search",
            min(values, len(edges[index]) + 1),
            bool(has_missing),
            bool(is_identifier),
            tuple(edges[index]),
        )
        for index, values, has_missing, is_identifier, *_ in workspace.run(sql.numeric_summary())
    ]
