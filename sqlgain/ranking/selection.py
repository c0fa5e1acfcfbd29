"""Forward selection by conditional mutual information maximisation (Fleuret's CMIM)."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass

from sqlgain.prepare.prepared import Prepared
from sqlgain.ranking.conditional import ConditionalScorer, Gain, descending
from sqlgain.results import Records, column_types

#: A near copy keeps a sliver of its gain, which in a large table is more than chance.
_SLIVER = 0.02


@dataclass(frozen=True)
class Pick:
    """One row of a selection. docs/explaining.md explains the fields."""

    rank: int
    attribute: str
    added_gain: float
    adjusted_gain: float
    makes_redundant: str
    note: str | None


@dataclass(frozen=True)
class Skip:
    """A column that was not picked, and why."""

    attribute: str
    added_gain: float
    adjusted_gain: float
    redundant_with: str | None
    note: str


class Selection(Records[Pick]):
    """The picks in order. `skipped` holds every other column."""

    def __init__(self, picks: Iterable[Pick], skips: Iterable[Skip], notices: Iterable[str]):
        super().__init__(column_types(Pick), picks, notices, charted="added_gain")
        self.skipped = Records(column_types(Skip), skips)

    def _repr_html_(self) -> str:
        skipped = "<p>Skipped:</p>" + self.skipped._repr_html_() if self.skipped else ""
        return super()._repr_html_() + skipped


def select_attributes(prepared: Prepared) -> Selection:
    workspace, options = prepared.workspace, prepared.options
    scorer = ConditionalScorer(prepared, for_pairs=False)
    alone = scorer.gains(scorer.names)
    # What each waiting attribute adds to the pick that leaves it least.
    waiting = {name: gain.adjusted for name, gain in alone.items()}
    eligible = [name for name in waiting if alone[name].is_real]
    picked: dict[str, float] = {}
    skips: list[Skip] = []
    while eligible and len(picked) < options.k:
        pick = min(eligible, key=lambda name: descending(waiting[name]))
        picked[pick] = waiting.pop(pick)
        for name, gain in scorer.gains(list(waiting), known=pick).items():
            # An attribute may tell more beside the first pick than it does alone.
            waiting[name] = gain.adjusted if len(picked) == 1 else min(waiting[name], gain.adjusted)
            if not _holds_up(alone[name], gain):
                skips.append(_dropped(name, waiting.pop(name), alone[name], gain, pick))
        eligible = list(waiting)
    scorer.close()
    note = "beyond k" if picked else "no more than chance"
    skips += [Skip(name, waiting[name], alone[name].adjusted, None, note) for name in waiting]
    skips.sort(key=lambda skip: descending(skip.adjusted_gain))
    skips += [Skip(name, 0.0, 0.0, None, reason) for name, reason in scorer.left_out.items()]
    if not picked:
        workspace.notice("No column alone tells more than chance. Two together may: try pairs.")
    picks = []
    for rank, (name, added) in enumerate(picked.items(), start=1):
        repeats = [skip.attribute for skip in skips if skip.redundant_with == name]
        listing = json.dumps(repeats, ensure_ascii=False)
        leak = "possible leak" if alone[name].gives_away else None
        picks.append(Pick(rank, name, added, alone[name].adjusted, listing, leak))
    return Selection(picks, skips, workspace.notices)


def _holds_up(alone: Gain, beside: Gain) -> bool:
    """Chance reaches further beside a pick of many values, so most of a real gain is enough."""
    if beside.is_real:
        return beside.adjusted >= _SLIVER * alone.adjusted
    return alone.is_real and beside.adjusted >= alone.adjusted / 2


def _dropped(name: str, added: float, alone: Gain, beside: Gain, pick: str) -> Skip:
    """A weak attribute can sink into the noise beside a pick without repeating it."""
    if alone.is_real and alone.adjusted - beside.adjusted > max(beside.adjusted, beside.threshold):
        return Skip(name, added, alone.adjusted, pick, "redundant")
    return Skip(name, added, alone.adjusted, None, "no more than chance")
