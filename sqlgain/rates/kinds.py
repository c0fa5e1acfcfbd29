"""Which numbers are shown as lists of values, and not as ranges."""

from __future__ import annotations

from sqlgain.io.columns import Attribute
from sqlgain.prepare.codings import Facts, scattered_numbers
from sqlgain.prepare.prepared import Prepared


def unordered_numbers(prepared: Prepared, facts: dict[Attribute, Facts]) -> set[int]:
    """The indexes of the `scattered_numbers`, but for periods such as `day` and `month`. Those keep
    their order, since lists of them would pick out particular days in the past."""
    is_period = prepared.workspace.sql.is_named_as_period
    return scattered_numbers(prepared, {a: f for a, f in facts.items() if not is_period(a.name)})
