"""How the caller wants a source read."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from sqlgain.io.columns import Grown
from sqlgain.io.names import matching
from sqlgain.options import Options

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Request:
    """The arguments of `open_source`, which explains them."""

    options: Options
    expected: Mapping[str, str] = field(default_factory=dict)
    verbatim: bool = False
    target: str | None = None
    grown: Mapping[str, Grown] = field(default_factory=dict)
    passes_through: bool = False

    @property
    def nulls(self) -> list[str]:
        return [clean_text(text) for text in self.options.null]

    @property
    def names(self) -> list[str]:
        """Names by which to know the header."""
        return [*self.expected, *([] if self.target is None else [self.target])]

    def wanted(self, names: Sequence[str]) -> dict[str, str]:
        """What `choose_reading` is to make of those of `names` that are spoken for."""
        asked = {
            **dict.fromkeys(self.options.numeric, "number"),
            **dict.fromkeys(self.options.nominal, "labels"),
            **self.expected,
        }
        return matched(asked, names)

    def used(self, names: Sequence[str]) -> set[str]:
        """Those of `names` that the run will look at."""
        options = self.options
        if self.expected or self.passes_through:
            return set(matched(self.expected, names))
        chosen = names if options.columns is None else options.columns
        used = matched(dict.fromkeys([*chosen, *self.names]), names)
        return used.keys() - matched(dict.fromkeys(options.exclude), names).keys()


def matched(asked: Mapping[str, _Value], names: Sequence[str]) -> dict[str, _Value]:
    """`asked` under those of `names` that its keys mean."""
    known = set(names)
    found = {name if name in known else matching(name, known): v for name, v in asked.items()}
    return {name: value for name, value in found.items() if name is not None}


def clean_text(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").strip()
