"""Which fields to count together, so that a few passes over the rows serve many pairs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlgain.counting.layout import Field

#: A field that is known (or none), and a field that is added to it.
FieldPair = tuple[Field | None, Field]

#: Larger blocks save passes, but their counts leave the cache and take longer to sum apart.
_MOST_CELLS = 2**13
#: A further word is a further grouping column, which costs as much as this log of cells.
_NEW_WORD = 2


@dataclass(frozen=True)
class Block:
    """Fields that are counted together, as a mask for each word, and the numbered pairs served."""

    number: int
    words: Sequence[int]
    masks: Sequence[int]
    pairs: Mapping[int, FieldPair]

    def keys(self, width: int) -> list[int]:
        """The word and the mask of each of `width` keys. Keys that it does not need are empty."""
        padding = [(self.words[0], 0)] * (width - len(self.words))
        return [n for key in [*zip(self.words, self.masks, strict=True), *padding] for n in key]

    def members(self) -> list[tuple[int, ...]]:
        """Its rows of the `members` of the `block_members` macro."""

        def position(field: Field | None) -> tuple[int, int, int]:
            return (self.words.index(field.word), field.shift, field.mask) if field else (0, 0, 0)

        return [
            (self.number, number, added.index, *position(added), *position(known))
            for number, (known, added) in self.pairs.items()
        ]


def plan_blocks(pairs: Mapping[int, FieldPair], class_bits: int) -> list[Block]:
    """Blocks that serve each of `pairs` once. Each starts from the largest pair still waiting,
    and takes in the fields that complete the most pairs for the room that they need."""
    fields = {field.index: field for pair in pairs.values() for field in pair if field}
    sizes = {index: f.coding.size + f.coding.has_missing for index, f in fields.items()}
    waiting = {number: {f.index for f in pair if f} for number, pair in pairs.items()}
    blocks: list[Block] = []
    while waiting:
        largest = max(waiting.values(), key=lambda needed: math.prod(sizes[i] for i in needed))
        members = set(largest)
        while True:
            room = (_MOST_CELLS >> class_bits) / math.prod(sizes[index] for index in members)
            lacking = (needed - members for needed in waiting.values())
            completes = Counter(min(lack) for lack in lacking if len(lack) == 1)
            fitting = [index for index in completes if sizes[index] <= room]
            if not fitting:
                break
            words = {fields[index].word for index in members}
            costs = {
                index: math.log(sizes[index]) + _NEW_WORD * (fields[index].word not in words)
                for index in fitting
            }
            members.add(max(fitting, key=lambda index: completes[index] / costs[index]))
        served = {number: pairs[number] for number in waiting if waiting[number] <= members}
        waiting = {number: waiting[number] for number in waiting if number not in served}
        masks: Counter[int] = Counter()
        for field in (fields[index] for index in sorted(members)):
            masks[field.word] |= field.mask << field.shift
        blocks.append(Block(len(blocks), list(masks), list(masks.values()), served))
    return blocks
