"""Where each attribute's code sits in an encoded row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from sqlgain.prepare.codings import Coding

#: The sign bit of a BIGINT stays clear.
_WORD_BITS = 63


@dataclass(frozen=True)
class Field:
    coding: Coding
    word: int
    shift: int
    bits: int

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1

    @property
    def index(self) -> int:
        return self.coding.attribute.index


@dataclass(frozen=True)
class Bundle:
    """Neighbouring fields of one word that are counted as a single key."""

    number: int
    word: int
    shift: int
    bits: int
    fields: tuple[Field, ...]

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1


class Layout:
    """Codes packed into words, narrowest first, so that small fields can be bundled."""

    def __init__(self, codings: Sequence[Coding], classes: int) -> None:
        self.class_bits = (classes - 1).bit_length()
        self.fields: list[Field] = []
        word = shift = 0
        for coding in sorted(codings, key=lambda coding: coding.size):
            bits = coding.size.bit_length()
            if shift + bits > _WORD_BITS:
                word, shift = word + 1, 0
            self.fields.append(Field(coding, word, shift, bits))
            shift += bits
        self.words = word + 1
        self.by_attribute = {field.index: field for field in self.fields}

    def bundles(self, most_values: float) -> list[Bundle]:
        """The fields in runs that have at most `most_values` combinations of codes."""
        runs: list[list[Field]] = []
        combinations = 0
        for field in self.fields:
            values = field.coding.size + field.coding.has_missing
            combinations *= values
            if not runs or field.shift == 0 or combinations > most_values:
                runs.append([])
                combinations = values
            runs[-1].append(field)
        return [
            Bundle(number, run[0].word, run[0].shift, sum(field.bits for field in run), tuple(run))
            for number, run in enumerate(runs)
        ]
