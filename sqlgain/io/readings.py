"""How to read a column of text cells, judged from the shapes of all of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlgain.errors import listed, option
from sqlgain.io.columns import family
from sqlgain.io.shapes import (
    FEW_NUMBERS,
    ISO_DATES,
    NUMBERS,
    UNMARKED,
    WORDS,
    WRITTEN_DATES,
    Shape,
    are_strays,
    cell_count,
    distinct_count,
    examples,
    mixture,
    named,
)
from sqlgain.options import DATE_ORDERS, Options

#: In place of a type: text that is not cleaned, for a tree whose own values are not clean.
AS_WRITTEN = "as written"
#: More distinct words than this are names or codes: never strays, nor spellings of one another.
MOST_WORDS = 2_000


@dataclass(frozen=True)
class Reading:
    """`form` names a branch of the `cell_value` macro; without one, a cast does. A column with a
    `problem` stays text, as does one with a `doubt`, which is only worth a notice. A reading
    `is_final` if more plain cells of its type cannot change it. `respelt` maps text to the text
    that it stands for, or to None if it is missing."""

    type: str = "text"
    form: str | None = None
    cleans: bool = False
    problem: str | None = None
    doubt: str | None = None
    is_final: bool = False
    decimal: str | None = None
    unit: str = ""
    respelt: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Trial:
    """How many cells a reading does not fit, and the first few of them."""

    reading: Reading
    misfits: int
    examples: list[str]


#: Tries readings on the column. Gives a cell on which they disagree, if any, and their trials.
Tester = Callable[[Sequence[Reading]], tuple[str | None, list[Trial]]]


def choose_reading(
    shapes: Sequence[Shape], wanted: str | None, test: Tester, options: Options
) -> Reading:
    """`wanted` is the type that the column must have, "number", "labels", AS_WRITTEN or None."""
    known = [shape for shape in shapes if shape.name not in ("missing", "marker", "error")]
    if wanted == AS_WRITTEN:
        return Reading(form=AS_WRITTEN)
    has_many_words = distinct_count(named(known, WORDS)) > MOST_WORDS
    if wanted is None and has_many_words:
        reading = _mixed(known)
    elif wanted is None:
        reading = (
            _numbers(known, False, options)
            or _moments(known, False, test, options)
            or _mixed(known)
        )
    elif wanted == "labels":
        reading = _labels(known)
    else:
        reading = _as_wanted(known, wanted, test, options)
    reading = reading or Reading(is_final=has_many_words and not named(shapes, ("error",)))
    return replace(reading, cleans=any(shape.needs_cleaning for shape in shapes))


def _mixed(shapes: Sequence[Shape]) -> Reading | None:
    """A column that is mostly numbers or dates never becomes text in silence."""
    found = mixture(shapes)
    if found is None:
        return None
    if found.may_be_codes:
        return Reading(doubt=found.examples[0])
    return _strays(found.kind, found.examples, False)


def _labels(shapes: Sequence[Shape]) -> Reading | None:
    """Labels keep their spelling, unless they are bare integers or ISO dates."""
    for name, type_ in (("digits", "bigint"), ("date", "date")):
        if shapes and all(shape.name == name and shape.is_plain is not False for shape in shapes):
            return Reading(type_)
    return None


def _as_wanted(
    shapes: Sequence[Shape], wanted: str, test: Tester, options: Options
) -> Reading | None:
    if family(wanted) == "text":
        return None
    if not shapes:
        return Reading("double" if wanted == "number" else wanted)
    if wanted == "number" or family(wanted) in ("integer", "decimal", "float"):
        reading = _numbers(shapes, True, options)
        # A threshold of a real is not the double that has the same digits.
        is_exact = wanted == "real" or (wanted.endswith(("hugeint", "ubigint")) and _whole(shapes))
        if reading and not reading.problem and is_exact:
            return replace(reading, type=wanted, is_final=False)
        return reading
    if wanted.startswith(("date", "timestamp")):
        reading = _moments(shapes, True, test, options)
        if reading and not reading.problem and wanted in ("timestamp_ns", "timestamptz"):
            return replace(reading, type=wanted, is_final=False)
        return reading
    _, (trial,) = test([Reading(wanted, "time" if wanted == "time" else None)])
    return _strays(f"{wanted} values", trial.examples, True) if trial.misfits else trial.reading


def _numbers(shapes: Sequence[Shape], forced: bool, options: Options) -> Reading | None:
    numbers = named(shapes, (*NUMBERS, "code") if forced else NUMBERS)
    unit = _unit(numbers, forced)
    # Among percentages, a bare 40 could be 40% or 4,000%.
    numbers = [
        shape
        for shape in numbers
        if (unit if shape.units else unit != "%" or (shape.largest or 0) <= 1)
    ]
    words = [shape for shape in shapes if shape not in numbers]
    if not forced and (
        all(shape.name == "infinite" for shape in numbers)
        or any(shape.name == "code" and not shape.units for shape in words)
        or not are_strays(words, numbers)
    ):
        return None
    if unmarked := named(numbers, UNMARKED):
        return _unclear_mark(unmarked[0].examples[0], forced)
    if words:
        return _strays("percentages" if unit == "%" else "numbers", examples(words), forced)
    dotted = next((shape for shape in numbers if shape.name == "dotted"), None)
    dots_may_group = dotted is not None and all(shape.name != "number" for shape in numbers)
    if dotted and dots_may_group:
        # Whatever writes 987 beside 12.500, or beside nothing but 1.234, is grouping thousands.
        bare = max((shape.largest or 0 for shape in numbers if shape.name == "digits"), default=0)
        if (1 if dotted.ends_in_zero else 100) <= bare < 1000:
            return _unclear_mark(dotted.examples[0], forced)
    is_plain = all(shape.is_plain is not False for shape in numbers)
    has_codes = any(shape.name == "code" for shape in numbers)
    type_ = "bigint" if _whole(numbers) else "double"
    is_final = is_plain and not (dots_may_group or has_codes or options.decimal == ",")
    if unit == "%":
        return Reading("double", "percentage", decimal=options.decimal, unit=unit)
    form = None if is_plain else "numeral"
    return Reading(type_, form, is_final=is_final, decimal=options.decimal, unit=unit)


def _whole(numbers: Sequence[Shape]) -> bool:
    return all(shape.is_whole for shape in numbers)


def _unit(numbers: Sequence[Shape], forced: bool) -> str:
    """The unit of cells such as "$12" or "3 kg", if they are numbers: most have the same one."""
    amounts = [shape for shape in numbers if shape.units]
    units = {unit.strip() for shape in amounts for unit in shape.units}
    are_numbers = forced or units == {"%"} or distinct_count(amounts) > FEW_NUMBERS
    is_usual = len(units) == 1 and 2 * cell_count(amounts) > cell_count(numbers)
    return units.pop() if are_numbers and is_usual else ""


def _moments(
    shapes: Sequence[Shape], forced: bool, test: Tester, options: Options
) -> Reading | None:
    names = {shape.name for shape in shapes}
    if names == {"time"} and not forced:
        return Reading("time", "time")
    dates = [shape for shape in shapes if shape.name in (*ISO_DATES, *WRITTEN_DATES)]
    words = [shape for shape in shapes if shape not in dates]
    if not forced and not (dates and are_strays(words, dates)):
        return None
    if names.isdisjoint(WRITTEN_DATES):
        if words:
            return _strays("dates", examples(words), forced)
        return Reading(max(names, key=ISO_DATES.index), is_final="timestamptz" not in names)
    type_ = "timestamp" if any("timestamp" in name for name in names) else "date"
    ambiguous, trials = test([Reading(type_, order) for order in DATE_ORDERS])
    fitting = {trial.reading.form: trial.reading for trial in trials if not trial.misfits}
    if not fitting:
        best = min(trials, key=lambda trial: trial.misfits)
        is_mostly_dates = forced or 2 * best.misfits <= cell_count(shapes)
        if is_mostly_dates:
            return _strays("dates", best.examples, forced)
        return Reading(doubt=best.examples[0]) if best.misfits < cell_count(shapes) else Reading()
    if len(fitting) > 1 and ambiguous and options.dates not in fitting:
        return Reading(
            problem=f'holds dates such as "{ambiguous}" that can be read in more than one order. '
            f"Set {option('dates')} to {' or '.join(map(str, fitting))}{_or_leave(forced)}."
        )
    return fitting.get(options.dates) or next(iter(fitting.values()))


def _strays(values: str, strays: Sequence[str], forced: bool) -> Reading:
    holds = "must hold" if forced else "holds"
    return Reading(
        problem=f"{holds} {values}, but also has {listed(strays)}. Mend such cells, or name "
        f"each in {option('null')} if it stands for no value{_or_leave(forced)}."
    )


def _unclear_mark(example: str, forced: bool) -> Reading:
    return Reading(
        problem=f'holds numbers such as "{example}", with a decimal comma or grouped thousands. '
        f'Set {option("decimal")} to the decimal mark, "," or "."{_or_leave(forced)}.'
    )


def _or_leave(forced: bool) -> str:
    return "" if forced else f"; or name the column in {option('nominal')} or {option('exclude')}"
