"""How to read a column of text cells, judged from the shapes of all of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sqlgain.errors import listed, option
from sqlgain.io.columns import family
from sqlgain.options import DATE_ORDERS, Options

#: In place of a type: text that is not cleaned, for a tree whose own values are not clean.
AS_WRITTEN = "as written"
_NUMBERS = ("digits", "dotted", "number", "infinite")
_ISO_DATES = ("date", "timestamp", "timestamptz")
_WRITTEN_DATES = ("written date", "written timestamp")
#: Up to this many amounts in one unit, such as "36 months" and "60 months", are labels.
_FEW_AMOUNTS = 10
#: Words are strays among numbers or dates if they fill no more than this share of the cells,
_STRAY_SHARE = 0.1
#: or if there are this many distinct numbers for each of them. 2, 3, 4 and "5more" are labels.
_NUMBERS_PER_STRAY = 5
#: More distinct words than this make a column text, whatever else it holds.
_MOST_STRAYS = 2_000


@dataclass(frozen=True)
class Shape:
    """A column's cells of one shape: a row of the `cell_shapes` macro."""

    name: str
    cells: int
    distinct: int
    examples: list[str]
    needs_cleaning: bool
    is_plain: bool | None
    is_whole: bool | None
    largest: float | None
    ends_in_zero: bool | None
    units: list[str]


@dataclass(frozen=True)
class Reading:
    """`form` names a branch of the `cell_value` macro; without one, a cast does. A column with a
    `problem` stays text. A reading `is_final` if more plain cells of its type cannot change it."""

    type: str = "text"
    form: str | None = None
    cleans: bool = False
    problem: str | None = None
    is_final: bool = False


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
    known = [shape for shape in shapes if shape.name not in ("missing", "marker")]
    if wanted == AS_WRITTEN:
        return Reading(form=AS_WRITTEN)
    words = [shape for shape in known if shape.name == "word"]
    reading: Reading | None
    if wanted in (None, "labels", "text") and _distinct(words) > _MOST_STRAYS:
        reading = Reading(is_final=True)
    elif wanted is None:
        reading = _numbers(known, False, options) or _moments(known, False, test, options)
    elif wanted == "labels":
        reading = _labels(known)
    else:
        reading = _as_wanted(known, wanted, test, options)
    return replace(reading or Reading(), cleans=any(shape.needs_cleaning for shape in shapes))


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
    names = (*_NUMBERS, "foreign", "code") if forced else (*_NUMBERS, "foreign")
    numbers = [shape for shape in shapes if shape.name in names]
    if not _units_count(numbers, forced):
        numbers = [shape for shape in numbers if not shape.units]
    words = [shape for shape in shapes if shape not in numbers]
    if not forced and (
        all(shape.name == "infinite" for shape in numbers)
        or any(shape.name == "code" and not shape.units for shape in words)
        or not _are_strays(words, numbers)
    ):
        return None
    if foreign := [shape for shape in numbers if shape.name == "foreign"]:
        return _unclear_mark(foreign[0].examples[0], forced)
    if words:
        return _strays("numbers", _examples(words), forced)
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
    return Reading(type_, None if is_plain else "numeral", is_final=is_final)


def _whole(numbers: Sequence[Shape]) -> bool:
    return all(shape.is_whole for shape in numbers)


def _units_count(numbers: Sequence[Shape], forced: bool) -> bool:
    """Whether cells such as "$12" or "3 kg" are numbers: most have a unit, and it is the same."""
    amounts = [shape for shape in numbers if shape.units]
    return (
        len({unit.strip() for shape in amounts for unit in shape.units}) == 1
        and 2 * _cells(amounts) > _cells(numbers)
        and (forced or _distinct(amounts) > _FEW_AMOUNTS)
    )


def _are_strays(words: Sequence[Shape], values: Sequence[Shape]) -> bool:
    has_fractions = any(shape.is_whole is False for shape in values)
    return (
        _cells(words) <= _STRAY_SHARE * _cells([*words, *values])
        or _distinct(values) >= _NUMBERS_PER_STRAY * _distinct(words)
        or (has_fractions and _cells(words) < _cells(values) and _distinct(words) <= 3)
    )


def _moments(
    shapes: Sequence[Shape], forced: bool, test: Tester, options: Options
) -> Reading | None:
    names = {shape.name for shape in shapes}
    if names == {"time"} and not forced:
        return Reading("time", "time")
    dates = [shape for shape in shapes if shape.name in (*_ISO_DATES, *_WRITTEN_DATES)]
    words = [shape for shape in shapes if shape not in dates]
    if not forced and not (dates and _are_strays(words, dates)):
        return None
    if names.isdisjoint(_WRITTEN_DATES):
        if words:
            return _strays("dates", _examples(words), forced)
        return Reading(max(names, key=_ISO_DATES.index), is_final="timestamptz" not in names)
    type_ = "timestamp" if any("timestamp" in name for name in names) else "date"
    ambiguous, trials = test([Reading(type_, order) for order in DATE_ORDERS])
    fitting = {trial.reading.form: trial.reading for trial in trials if not trial.misfits}
    if not fitting:
        best = min(trials, key=lambda trial: trial.misfits)
        is_mostly_dates = forced or 2 * best.misfits <= _cells(shapes)
        return _strays("dates", best.examples, forced) if is_mostly_dates else None
    if len(fitting) > 1 and ambiguous and options.dates not in fitting:
        return Reading(
            problem=f'holds dates such as "{ambiguous}" that can be read in more than one order. '
            f"Set {option('dates')} to {' or '.join(map(str, fitting))}{_or_leave(forced)}."
        )
    return fitting.get(options.dates) or next(iter(fitting.values()))


def _strays(values: str, examples: Sequence[str], forced: bool) -> Reading:
    holds = "must hold" if forced else "holds"
    return Reading(
        problem=f"{holds} {values}, but also has {listed(examples)}. Mend such cells, or name "
        f"each in {option('null')} if it stands for no value{_or_leave(forced)}."
    )


def _unclear_mark(example: str, forced: bool) -> Reading:
    return Reading(
        problem=f'holds numbers such as "{example}", with a decimal comma or grouped thousands. '
        f'Set {option("decimal")} to the decimal mark, "," or "."{_or_leave(forced)}.'
    )


def _or_leave(forced: bool) -> str:
    return "" if forced else f"; or name the column in {option('nominal')} or {option('exclude')}"


def _examples(shapes: Sequence[Shape]) -> list[str]:
    return sorted(example for shape in shapes for example in shape.examples)[:3]


def _cells(shapes: Sequence[Shape]) -> int:
    return sum(shape.cells for shape in shapes)


def _distinct(shapes: Sequence[Shape]) -> int:
    return sum(shape.distinct for shape in shapes)
