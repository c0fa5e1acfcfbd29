"""What one attribute tells about the target once another is known."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlgain.counting.blocks import FieldPair
from sqlgain.counting.rows import EncodedRows
from sqlgain.prepare.codings import Facts, interval_codings, read_codings, read_facts
from sqlgain.prepare.prepared import Prepared
from sqlgain.templates import macros
from sqlgain.text import rows_text

#: With fewer rows hardly anything can be told from chance, so it is not tried.
_FEWEST_ROWS = 30
#: A number's cuts were chosen by its gain, which gives chance about so many tries.
_READINGS = 10
_PAIRS_PER_STATEMENT = 256


@dataclass(frozen=True)
class Gain:
    """A gain less its expected value, the significance `threshold` for that, and the target's
    `entropy` before it."""

    adjusted: float
    threshold: float
    entropy: float
    gives_away: bool

    @property
    def is_real(self) -> bool:
        return self.adjusted > self.threshold


def descending(score: float) -> int:
    """A sort key under which scores that differ only by rounding tie, as in the ranking."""
    return -math.floor(score * 1e10 + float(macros().step_offset()))


class ConditionalScorer:
    """The rows, encoded once. `names` are the attributes that can be scored, in the source's
    order, and `left_out` gives the reason for each of the others.

    A numeric attribute is cut as in the ranking. One that matters only together with another has
    no such cut, so it is cut into parts of equal weight; `for_pairs`, every one is, as well."""

    def __init__(self, prepared: Prepared, *, for_pairs: bool) -> None:
        self._prepared, self._for_pairs = prepared, for_pairs
        evidence = prepared.dataset.evidence
        # Two such columns make a grid whose cells must not be left nearly empty.
        parts = next(parts for parts in (16, 8, 4, 2) if parts == 2 or evidence >= parts**3)
        facts = read_facts(prepared)
        codings = interval_codings(prepared, read_codings(prepared, facts), parts, always=for_pairs)
        usable = {coding.attribute.name: coding for coding in codings if coding.varies}
        self.names = list(usable)
        self._readings = sum(_READINGS if coding.is_numeric else 1 for coding in usable.values())
        self.left_out = {
            attribute.name: _why_unusable(facts.get(attribute))
            for attribute in prepared.attributes
            if attribute.name not in usable
        }
        # Many rows that are little evidence, as repeats are, must still stand out from chance.
        self._tests_chance = max(evidence, prepared.classes.rows / 2) >= _FEWEST_ROWS
        self._rows = EncodedRows(prepared, list(usable.values())) if usable else None
        if usable and not self._tests_chance:
            prepared.workspace.notice(f"With only {rows_text(evidence)}, any result may be luck.")

    def gains(self, names: Sequence[str], known: str | None = None) -> dict[str, Gain]:
        """What each of `names` tells on its own, or else beyond the attribute `known`."""
        doing = "Scoring columns" if known is None else f"Comparing with {known}"
        candidates = self._readings if known is None else len(self.names)
        gains = self.pair_gains([(known, name) for name in names], candidates, doing)
        return dict(zip(names, gains, strict=True))

    def pair_gains(
        self, pairs: Sequence[tuple[str | None, str]], candidates: int, doing: str
    ) -> list[Gain]:
        """What the second of each pair adds to the first, as one of so many `candidates`."""
        if self._rows is None:
            return []
        prepared, scorer = self._prepared, self._prepared.workspace.scorer
        fields = {field.coding.attribute.name: field for field in self._rows.layout.fields}
        numbered: list[tuple[int, FieldPair]] = [
            (number, (None if known is None else fields[known], fields[added]))
            for number, (known, added) in enumerate(pairs)
        ]
        with_common = not self._for_pairs and any(known for known, _ in pairs)
        rows = []
        for start in range(0, len(pairs), _PAIRS_PER_STATEMENT):
            counts = self._rows.pair_counts(
                dict(numbered[start : start + _PAIRS_PER_STATEMENT]), doing
            )
            query = scorer.sql.conditional_gains(
                prepared.dataset,
                counts,
                candidates,
                prepared.options.base,
                with_common,
            )
            rows += scorer.run(query, doing)
        return [self._gain(*row) for _, *row in sorted(rows)]

    def _gain(
        self,
        adjusted: float,
        threshold: float,
        entropy: float,
        gives_away: bool,
        common: float = 0,
        common_threshold: float = math.inf,
    ) -> Gain:
        """The gain within strata or, if only that stands out from chance, their common effect."""
        gain = Gain(adjusted, threshold if self._tests_chance else 1e-10, entropy, gives_away)
        if not gain.is_real and common > common_threshold:
            return replace(gain, adjusted=max(adjusted, common), threshold=common_threshold)
        return gain

    def close(self) -> None:
        if self._rows:
            self._rows.close()


def _why_unusable(facts: Facts | None) -> str:
    if facts is None:
        return "nested or binary type"
    if facts.is_pooled:
        return "identifier" if facts.is_identifier else "too many values"
    return "constant" if facts.size else "empty"
