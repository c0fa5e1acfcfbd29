"""A part's tests, from the nodes of the tree whose leaf it is. A node's id is its place in them."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sqlgain.templates import macros
from sqlgain.trees.nodes import Node
from sqlgain.trees.wording import PlainTest, path_text, worded

#: A longer list of values is worded by those that it lacks, if they are fewer.
_SHORT_LIST = 5


def conditions_of(nodes: Sequence[Node], leaf: int) -> tuple[PlainTest, ...]:
    """The tests on the way to `leaf`, without those that a later one implies."""
    tests: list[PlainTest] = []
    for node in _path(nodes, leaf):
        test = PlainTest(node.attribute, node.operator, node.value, node.includes_null)
        tests = macros().merged_path(tests, test)
    return tuple(tests)


def part_text(nodes: Sequence[Node], leaf: int, wording: Mapping[str, Mapping[str, str]]) -> str:
    tests = []
    for test in conditions_of(nodes, leaf):
        if others := _fewer_others(nodes, leaf, test):
            negated = worded(replace(test, value=json.dumps(others)), wording)
            tests.append(replace(negated, attribute=f"{test.attribute} not"))
        else:
            tests.append(worded(test, wording))
    return path_text(tests)


def _fewer_others(nodes: Sequence[Node], leaf: int, test: PlainTest) -> list[str]:
    """The values that took other branches, if `test` is better worded as "x not in" those."""
    values = macros().labels_of(test)
    forks = {node.parent_id for node in _path(nodes, leaf) if node.attribute == test.attribute}
    offered = {v for node in nodes if node.parent_id in forks for v in macros().labels_of(node)}
    others = sorted(offered.difference(values))
    return others if len(values) > max(_SHORT_LIST, len(others)) else []


def _path(nodes: Sequence[Node], number: int) -> Iterator[Node]:
    """The nodes from below the root down to this one."""
    if (parent := nodes[number].parent_id) is not None:
        yield from _path(nodes, parent)
        yield nodes[number]
