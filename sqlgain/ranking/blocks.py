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


def plan_blocks(pairs: Mapping[int, FieldPair], class_bits: int) -> list[Block]:
    """Blocks that serve each of `pairs` once. Each starts from the largest pair still waiting,
    and takes in the fields that complete the most pairs for the room that they need."""
    fields = {_index(field): field for pair in pairs.values() for field in pair if field}
    sizes = {index: f.coding.size + f.coding.has_missing for index, f in fields.items()}
    waiting = {number: {_index(f) for f in pair if f} for number, pair in pairs.items()}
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


def _index(field: Field) -> int:
    return field.coding.attribute.index
