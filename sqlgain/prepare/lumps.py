"""Units that coarse columns cannot tell apart, as with 300 customers among 120 combinations.

A pattern then holds several units, so its rows need not agree. But they come in lumps, which makes
two things vary more than chance allows: the patterns' sizes, and their outcomes. Both dispersions
are about the size of a lump, however finely the patterns are drawn. A rule raises only the second,
and columns that go together only the first. A table may have both, but then a further column
dilutes them, as it does not dilute lumps.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqlgain.engines.workspace import Workspace
from sqlgain.prepare.patterns import DOING, Candidate, Patterns, total_entropy

#: With fewer patterns, or fewer contrasts between them, nothing can be told.
_FEWEST_PATTERNS, _FEWEST_CONTRASTS = 20, 4
#: A dispersion below this is chance, once it rests on so many contrasts.
_LEAST_DISPERSION, _MANY_CONTRASTS = 1.4, 30
#: Lumps of uneven sizes must be this clear and this large. Enough of the outcome's variance must
#: lie between the patterns to flatter a tree.
_LEAST_DEVIATIONS, _SMALLEST_LUMP, _LEAST_BETWEEN = 6, 2, 0.04
#: With less noise there is a rule. That within patterns counts twice, as no rule can make it.
_LEAST_NOISE = 0.6
#: Independent rows often meet once the table has one in so many of the possible patterns.
_CROWDED = 20
#: Even counts are worth a pass over the table if chance gives them once in e to this power.
_LEAST_SURPRISE = 5
#: Neighbouring patterns that differ by less than this share of the variance may follow a rule.
_RULE_LIKE = 0.75
#: Two estimates of a lump's size may differ by this factor. Columns that go together may also
#: double the dispersion of the sizes.
_LEEWAY = 3
#: A column that varies within units explains at most this share of the variance within patterns,
#: and leaves at most so many times the dispersion that an even spread over its values would.
_MOST_EXPLAINED, _SPREAD_LEEWAY = 0.15, 1.5


@dataclass(frozen=True)
class Lumps:
    """The rows that agree in `columns` come in lumps of about `size`. They are in doubt if no
    coarser patterns bear them out: an effect of columns that go together would look the same."""

    columns: Sequence[Candidate]
    size: float
    are_in_doubt: bool = False


@dataclass(frozen=True)
class _Trial:
    """The patterns of some `columns`, with their row of the `lump_summary` macro."""

    columns: Sequence[Candidate]
    patterns: float
    cases: float
    largest: float
    indivisible: float
    size_dispersion: float
    contrasts: float
    outcome_dispersion: float
    share_within: float

    @property
    def can_be_judged(self) -> bool:
        """A pattern with a fifth of the rows could not be held out whole."""
        return (
            self.patterns >= _FEWEST_PATTERNS
            and self.contrasts >= _FEWEST_CONTRASTS
            and self.largest < self.cases / 5
        )

    @property
    def deviations(self) -> float:
        """How many standard deviations the outcomes' dispersion is above that of chance."""
        return (self.outcome_dispersion - 1) * math.sqrt(max(0, self.contrasts) / 2)

    @property
    def variance_within(self) -> float:
        """`share_within`, corrected for the degrees of freedom that the patterns use."""
        return self.share_within / (1 - self.patterns / self.cases)

    @property
    def share_between(self) -> float:
        """The share of the outcome's variance that lumps would put between the patterns."""
        return self.outcome_dispersion * self.patterns / self.cases

    @property
    def noise(self) -> float:
        """The share of the outcome's variance that no rule explains."""
        return self.share_within + self.share_between

    @property
    def lump_size(self) -> float:
        return self.outcome_dispersion / self.noise if self.noise else 0

    def shows_lumps(self, coarser: _Trial | None) -> bool:
        """`coarser` has the same columns but the last."""
        dispersion, size = self.outcome_dispersion, self.lump_size
        is_steady = (
            coarser is None
            or coarser.contrasts < _FEWEST_CONTRASTS
            or dispersion / 2 / _LEEWAY <= coarser.outcome_dispersion <= size * _LEEWAY
        )
        return (
            self.can_be_judged
            and self.deviations >= _LEAST_DEVIATIONS
            and min(size, self.size_dispersion) >= _SMALLEST_LUMP
            and self.noise + self.variance_within >= _LEAST_NOISE
            and self.share_between >= _LEAST_BETWEEN
            and size / _LEEWAY <= self.size_dispersion <= size * 2 * _LEEWAY
            and is_steady
        )

    def scatters_lumps(self, coarser: _Trial) -> bool:
        """Whether the last column may vary within units, as a month does. It then explains little,
        and spreads each lump over its values. Otherwise lumps would show here too."""
        explains = self.variance_within < (1 - _MOST_EXPLAINED) * coarser.variance_within
        return self.dilutes(coarser) and not explains

    def is_borne_out(self, coarser: _Trial | None) -> bool:
        """Whether the sizes of `coarser` patterns show the same lumps."""
        least = max(_SMALLEST_LUMP, self.size_dispersion / _LEEWAY)
        return bool(coarser and coarser.size_dispersion >= least and not self.dilutes(coarser))

    def dilutes(self, coarser: _Trial) -> bool:
        """Whether the sizes vary as if each `coarser` pattern's rows were dealt out at random."""
        excess_if_dealt = (coarser.size_dispersion - 1) / math.exp(self.columns[-1].entropy)
        return self.size_dispersion - 1 <= _SPREAD_LEEWAY * excess_if_dealt


def even_columns(candidates: Sequence[Candidate]) -> list[Lumps]:
    """Sets of columns whose counts are all multiples of one number, as when each customer has six
    rows. The least likely by chance comes first. A column whose values all have the same outcome is
    the period, which every unit has."""
    even = [column for column in candidates if column.divisor > 1 and column.dispersion > 0]

    def sharing(divisor: int) -> list[Candidate]:
        return [column for column in even if column.divisor % divisor == 0]

    def surprise(divisor: int) -> float:
        return sum(column.values - 1 for column in sharing(divisor)) * math.log(divisor)

    divisors = sorted(sorted({column.divisor for column in even}), key=surprise, reverse=True)
    unlikely = [divisor for divisor in divisors if surprise(divisor) >= _LEAST_SURPRISE]
    return [Lumps(sharing(n), n) for n in unlikely if _may_form_enough(sharing(n))]


def even_lumps(workspace: Workspace, rows: str, suspected: Lumps) -> Lumps | None:
    """One of the `even_columns`, if the `outcome_rows` bear them out. A table made to a design has
    such counts too, but they do not vary as a sample's do. Where a unit's outcome may change, its
    rows prove more than one would."""
    trial = _measured(workspace, rows, suspected.columns, int(suspected.size))
    is_sample = (
        trial.can_be_judged
        and not trial.indivisible
        and trial.largest > trial.cases / trial.patterns
        and trial.outcome_dispersion >= max(1, suspected.size / _LEEWAY**2)
        and _own_size_dispersion(workspace, rows, trial) >= max(1, suspected.size / _LEEWAY)
    )
    size = min(suspected.size, _LEEWAY * trial.lump_size)
    return Lumps(suspected.columns, size) if is_sample else None


def uneven_lumps(
    workspace: Workspace, rows: str, cases: int, candidates: Sequence[Candidate]
) -> Lumps | None:
    """Lumps of any sizes among the `outcome_rows`, in the patterns of the first `candidates`.
    The whole table has so many `cases`."""
    # Each trial that shows lumps, with whether a coarser one bears it out.
    lumpy: list[tuple[bool, _Trial]] = []
    coarser = None
    for depth in range(2, len(candidates) + 1):
        # The last depth with too few patterns is still needed, as the next one's `coarser`.
        if total_entropy(candidates[: depth + 1]) < math.log(_FEWEST_PATTERNS / 2):
            continue
        # With more possible patterns than lumps, units would have patterns of their own.
        if total_entropy(candidates[:depth]) > math.log(cases / _SMALLEST_LUMP):
            break
        trial = _measured(workspace, rows, candidates[:depth], 1)
        if trial.patterns > trial.cases / 2:
            break
        is_sure = trial.contrasts >= _MANY_CONTRASTS
        if trial.shows_lumps(coarser):
            lumpy.append((trial.is_borne_out(coarser), trial))
        elif is_sure and coarser and not trial.scatters_lumps(coarser):
            # What looked like lumps in coarser patterns was a real effect.
            lumpy.clear()
        if is_sure and trial.outcome_dispersion < _LEAST_DISPERSION:
            break
        coarser = trial
    if not lumpy:
        return None
    _, best = max(lumpy, key=lambda found: found[1].deviations)
    size = min(_own_size_dispersion(workspace, rows, best), best.lump_size)
    if size < max(_SMALLEST_LUMP, best.lump_size / _LEEWAY):
        return None
    return Lumps(
        best.columns, size, are_in_doubt=not any(is_borne_out for is_borne_out, _ in lumpy)
    )


def _own_size_dispersion(workspace: Workspace, rows: str, trial: _Trial) -> float:
    """The dispersion of the sizes without the columns that follow from others, as a plan's price
    does. They make patterns impossible, which looks like lumps. One column alone shows none."""
    for column in sorted(trial.columns, key=lambda column: column.entropy):
        others = [other for other in trial.columns if other is not column]
        if others[1:]:
            fewer = _measured(workspace, rows, others, 1)
            trial = fewer if fewer.patterns == trial.patterns else trial
        elif others[0].values == trial.patterns:
            return 0
    return trial.size_dispersion


def meet_by_chance(workspace: Workspace, rows: str, units: Patterns) -> bool:
    """Whether the rows of these `units` are independent after all, and agree because of a rule.
    Their patterns are then hardly more uneven in size than chance would make them."""
    is_rule_like = units.between < _RULE_LIKE * units.overall
    if not (is_rule_like and _may_form_enough(units.columns)):
        return False
    trial = _measured(workspace, rows, units.columns, 1)
    is_crowded = math.log(trial.patterns * _CROWDED) > total_entropy(units.columns)
    return is_crowded and trial.size_dispersion < _SMALLEST_LUMP


def _may_form_enough(columns: Sequence[Candidate]) -> bool:
    return len(columns) > 1 and total_entropy(columns) >= math.log(_FEWEST_PATTERNS / 2)


def _measured(workspace: Workspace, rows: str, columns: Sequence[Candidate], copies: int) -> _Trial:
    query = workspace.sql.lump_summary(rows, [column.attribute for column in columns], copies)
    (summary,) = workspace.run(query, DOING)
    # The last digits depend on the order of parallel sums.
    return _Trial(columns, *(round(float(number or 0), 6) for number in summary))
