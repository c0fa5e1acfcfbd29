"""Choosing the root where two columns tell together what neither tells alone, as in XOR.

No single split shows such a pair, so noise would win the root. Each pair is scored as `pairs` does.
"""

from __future__ import annotations

from itertools import combinations

from sqlgain.counting.blocks import FieldPair
from sqlgain.counting.rows import EncodedRows
from sqlgain.prepare.prepared import Prepared

#: A column of more values makes a grid of nearly empty cells. So many columns fit one statement.
_MOST_VALUES, _MOST_COLUMNS = 16, 22
_DOING = "Looking for pairs"


def first_of_best_pair(prepared: Prepared, rows: EncodedRows, tolerance: float) -> int | None:
    """The index of the narrower attribute of the pair whose synergy stands out most from chance,
    if any does. The `rows` must all be in the root. Scores within `tolerance` tie."""
    narrow = [field for field in rows.layout.fields if field.coding.size <= _MOST_VALUES]
    fields = narrow[:_MOST_COLUMNS]
    pairs = list(combinations(fields, 2))
    if not pairs:
        return None
    scored: list[FieldPair] = [*((None, field) for field in fields), *pairs]
    scorer = prepared.workspace.scorer
    counts = rows.pair_counts(dict(enumerate(scored)), _DOING)
    query = scorer.sql.conditional_gains(prepared.dataset, counts, len(pairs), 2, False)
    gains = {scored[n]: (gain, threshold) for n, gain, threshold, *_ in scorer.run(query, _DOING)}

    def margin(pair: FieldPair) -> float:
        (together, threshold), (alone, _) = gains[pair], gains[None, pair[1]]
        return float(together - alone - threshold)

    least = max(0, max(map(margin, pairs)) - tolerance)
    return next((pair[0].index for pair in pairs if margin(pair) > least), None)
