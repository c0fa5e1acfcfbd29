"""The options, each declared once as a field of `Options`.

The checks, the command line's flags, and each call's signature and docstring follow from the
fields. Type checkers cannot run code, so after a change run `python scripts/write_keywords.py`.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar, get_type_hints

from sqlgain import checks, limits
from sqlgain.errors import SqlgainError, closest
from sqlgain.templates import macros

ALGORITHMS = ("auto", "id3", "c45")
CRITERIA = ("gain", "gain_ratio", "gini")
CUTS = ("auto", "mdl")
MEASURES = ("rate", "mean", "sum")
DATE_ORDERS = ("dmy", "mdy", "ymd")

_CHANGES = ("compare", "drift")
_PERIODS = (*_CHANGES, "report")
# The calls that take an option. Each group but the last holds the one before it.
_TREES = ("grow", "report")
_ANALYSES = (*_TREES, "breakdown", "segments", "rank", "select", "pairs", *_CHANGES)
_TARGETED = (*_ANALYSES, "entropy")
_COUNTING = (*_TARGETED, "evaluate")
CALLS = (*_COUNTING, "predict")
_WRITING = ("breakdown", "segments", "rank", "select", "pairs", "grow", "predict", *_CHANGES)
_SCORING = ("predict", "evaluate")

#: Where a call's default differs from that of the field.
_OWN_DEFAULTS = {"segments": {"k": 5}}

#: The placeholder of an option whose flag takes names with commas between them.
NAME_LIST = "A,B"


def _option(
    default: object, check: checks.Check, calls: Sequence[str], help_: str, placeholder: str = ""
) -> Any:
    """A field of `Options`. `placeholder` stands for the value in `--help`."""
    about = {"check": check, "calls": calls, "help": help_, "placeholder": placeholder}
    return field(default=default, metadata=about)


def _choice(default: str | None, choices: Sequence[str], calls: Sequence[str], help_: str) -> Any:
    return _option(default, checks.one_of(choices), calls, help_, "|".join(choices))


def _names(default: tuple[()] | None, calls: Sequence[str], help_: str) -> Any:
    return _option(default, checks.texts, calls, help_, NAME_LIST)


def _ranking_order(name: str, value: object) -> object:
    return checks.one_of(macros().ranking_orders())(name, value)


_bin_count = checks.number(
    "0 (exact) or a whole number from 2 to 4,096",
    lambda bins: bins == 0 or 2 <= bins <= 4096,
    whole=True,
)


@dataclass(frozen=True)
class _FileOptions:
    """The options that apply only to a file."""

    encoding: str | None = _option(
        None, checks.text, CALLS, "The file's text encoding, if it is not UTF-8."
    )
    delimiter: str | None = _option(
        None, checks.text, CALLS, "The character between the file's fields."
    )
    decimal: str | None = _choice(
        None, (".", ","), CALLS, "The file's decimal mark; the other groups thousands."
    )
    dates: str | None = _choice(None, DATE_ORDERS, CALLS, "The order in the file's dates.")
    skip: int | None = _option(None, checks.at_least(0), CALLS, "Lines above the file's header.")
    null: Sequence[str] = _option((), checks.texts, CALLS, "A cell's text that means missing.")
    sheet: str | None = _option(None, checks.text, CALLS, "The workbook's sheet to read.")


@dataclass(frozen=True)
class Options(_FileOptions):
    """Checked options. None leaves the choice to the algorithm or the data."""

    where: str | None = _option(
        None, checks.condition, CALLS, "Use only the rows that meet this condition.", "SQL"
    )
    scratch_schema: str | None = _option(
        None, checks.text, CALLS, "Where working tables may go, if not temporary.", "SCHEMA"
    )
    weight: str | None = _option(
        None, checks.text, _COUNTING, "How much each row matters. It is still one case.", "COLUMN"
    )
    frequency: str | None = _option(
        None,
        checks.text,
        _COUNTING,
        "How many cases each row stands for, as after GROUP BY.",
        "COLUMN",
    )
    unit: str | None = _option(
        None, checks.text, _ANALYSES, "What the rows are about, if each has several rows.", "COLUMN"
    )
    base: float = _option(2, checks.above(1), _COUNTING, "The base of logarithms.")
    columns: Sequence[str] | None = _names(None, _ANALYSES, "Use only these columns.")
    exclude: Sequence[str] = _names((), _ANALYSES, "Leave these columns out.")
    nominal: Sequence[str] = _names((), _TARGETED, "Treat these columns' values as labels.")
    numeric: Sequence[str] = _names((), _ANALYSES, "Treat these columns as numbers.")
    bins: int = _option(
        256, _bin_count, _ANALYSES, "Bins per number past 100,000 rows; 0 is exact."
    )
    cuts: str = _choice("auto", CUTS, _ANALYSES, "How to cut numbers; mdl is Weka's way.")
    target_bins: int | None = _option(
        None,
        checks.between(2, limits.CLASSES),
        [call for call in _TARGETED if call not in _CHANGES],
        "Turn a numeric target into this many classes.",
    )
    positive: str | int | float | None = _option(
        None,
        checks.label,
        (*_TREES, "breakdown", "segments", "evaluate", "predict", "compare"),
        "The class of interest; of two, the rarer by default.",
        "CLASS",
    )
    into: str | None = _option(
        None, checks.text, _WRITING, "Store the result in this table.", "TABLE"
    )
    replace: bool = _option(
        False, checks.flag, _WRITING, "Replace an earlier result in that table."
    )
    order: str = _option(
        "adjusted_gain", _ranking_order, ["rank"], "The score to rank by.", "SCORE"
    )
    by: str | None = _option(
        None, checks.text, ["rank"], "Give one ranking per value of this column.", "COLUMN"
    )
    k: int = _option(
        10,
        checks.at_least(1),
        ["select", "segments"],
        "The most columns to pick, or segments to find.",
    )
    max_conditions: int = _option(
        3, checks.at_least(1), ["segments"], "The most conditions in a segment."
    )
    min_share: float = _option(
        0.01, checks.share, ["segments"], "The least share of the rows in a segment."
    )
    max_bins: int = _option(
        8, checks.between(2, 1000), ["breakdown"], "The most bins per column, beside missing."
    )
    monotonic: bool = _option(
        False, checks.flag, ["breakdown"], "Keep each number's rates in order."
    )
    max_pairs: int = _option(1000, checks.at_least(1), ["pairs"], "The most pairs to try.")
    before: str | None = _option(
        None, checks.condition, _PERIODS, "The condition that chooses the earlier rows.", "SQL"
    )
    after: str | None = _option(
        None, checks.condition, _PERIODS, "The condition that chooses the later rows.", "SQL"
    )
    measure: str | None = _choice(
        None, MEASURES, ["compare", "report"], "What to explain; a rate or a mean by default."
    )
    algorithm: str = _choice("auto", ALGORITHMS, _TREES, "How to grow the tree.")
    criterion: str | None = _choice(None, CRITERIA, _TREES, "How to score a split.")
    max_depth: int | None = _option(
        None, checks.at_least(0), (*_TREES, "compare"), "The most tests on the way to a leaf."
    )
    max_leaves: int | None = _option(
        None, checks.at_least(1), (*_TREES, "compare"), "The most leaves, or parts of a comparison."
    )
    min_leaf: float | None = _option(
        None, checks.above(0), _TREES, "The least weight of rows in a leaf."
    )
    prune: bool | None = _option(
        None, checks.flag, _TREES, "Remove splits that do not hold up. All but id3 do by default."
    )
    sample: int | None = _option(
        None,
        checks.at_least(1),
        ["grow"],
        "Choose splits on about this many rows; then count every row.",
        "ROWS",
    )
    holdout: float | None = _option(
        None,
        checks.share,
        (*_TREES, "segments"),
        "Keep this share of rows back, and score the result on it.",
    )
    holdout_where: str | None = _option(
        None,
        checks.condition,
        (*_TREES, "segments"),
        "Keep back the rows that meet this condition.",
        "SQL",
    )
    probabilities: bool = _option(
        False, checks.flag, ["predict"], "Add a column for each class's probability."
    )
    threshold: float | None = _option(
        None,
        checks.number("a number from 0 to 1", lambda value: 0 <= value <= 1),
        _SCORING,
        "Predict the positive class when its probability is at least this.",
    )
    allow_unseen: bool = _option(
        False,
        checks.flag,
        (*_SCORING, "report"),
        "Score the rows even if the tree has no branch for most.",
    )
    prefix: str = _option(
        "", checks.text, ["predict"], "Put this before the names of the new columns."
    )


@dataclass(frozen=True)
class Declaration:
    """All that a field of `Options` says about its option."""

    name: str
    type: Any
    default: object
    check: checks.Check
    calls: Sequence[str]
    help: str
    placeholder: str

    @property
    def has_default(self) -> bool:
        """Whether the default is a value, and not just the absence of one."""
        return self.default is not False and self.default not in (None, (), "")


_TYPES = get_type_hints(Options)
FILE_OPTIONS = tuple(option.name for option in fields(_FileOptions))
#: In the order of `help()` and `--help`, where the options for files come last.
DECLARATIONS = tuple(
    Declaration(option.name, _TYPES[option.name], option.default, **option.metadata)
    for option in sorted(fields(Options), key=lambda option: option.name in FILE_OPTIONS)
)


def options_of(call: str) -> dict[str, Declaration]:
    defaults = _OWN_DEFAULTS.get(call, {})
    return {
        option.name: replace(option, default=defaults.get(option.name, option.default))
        for option in DECLARATIONS
        if call in option.calls
    }


def checked(given: Mapping[str, object], call: str) -> Options:
    """`given` as Options, if it holds only valid values of the options that `call` takes."""
    known = options_of(call)
    for name in given:
        if name not in known:
            raise SqlgainError(f'This call has no option "{name}". {closest(name, known)}')
    chosen = _OWN_DEFAULTS.get(call, {}) | {
        name: value for name, value in given.items() if value is not None
    }
    return Options(**{name: known[name].check(name, value) for name, value in chosen.items()})


_Call = TypeVar("_Call", bound=Callable[..., object])


def lists_options(call: _Call) -> _Call:
    """Spell out the `**options` of a public call in its signature, type hints and docstring."""
    options = options_of(call.__name__).values()
    del call.__annotations__["options"]
    call.__annotations__ = get_type_hints(call) | {option.name: option.type for option in options}
    *named, _ = inspect.signature(call).parameters.values()
    keywords = [
        inspect.Parameter(
            o.name, inspect.Parameter.KEYWORD_ONLY, default=o.default, annotation=o.type
        )
        for o in options
    ]
    signature = inspect.signature(call).replace(parameters=[*named, *keywords])
    call.__signature__ = signature  # type: ignore[attr-defined]
    lines = [inspect.getdoc(call) or "", "", "Options:", *map(_described, options)]
    call.__doc__ = "\n".join(lines)
    return call


def _described(option: Declaration) -> str:
    choices = option.placeholder.split("|")
    one_of = f" One of {', '.join(map(repr, choices))}." if len(choices) > 1 else ""
    default = f" Default: {option.default!r}." if option.has_default else ""
    return f"    {option.name}: {option.help}{one_of}{default}"
