"""The kinds of table that sqlgain writes, and how to tell one from a user's own table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ResultKind:
    """`describes` tells from a table's column names, in lower case and in order, whether it is a
    result of this kind. It must hold for the tables of every release."""

    title: str
    describes: Callable[[Sequence[str]], bool]


def _having(*signature: str) -> Callable[[Sequence[str]], bool]:
    return lambda names: set(signature) <= set(names)


def _ends_in_predictions(names: Sequence[str]) -> bool:
    """Whether the last columns are those that `predict` adds, in its order, with one prefix.
    A `prediction` column alone, or any column of the user's after these, is not enough."""
    for start, name in enumerate(names):
        prefix = name.removesuffix("prediction")
        added = [f"{prefix}prediction", f"{prefix}confidence", f"{prefix}node_id"]
        end = start + len(added)
        if list(names[start:end]) == added and all(
            later.startswith(f"{prefix}probability_") for later in names[end:]
        ):
            return True
    return False


RANKING = ResultKind("a ranking", _having("rank", "attribute", "adjusted_gain", "gain_ratio"))
SELECTION = ResultKind("a selection", _having("rank", "attribute", "added_gain", "makes_redundant"))
PAIRS = ResultKind("a table of pairs", _having("first", "second", "synergy", "joint_gain"))
BREAKDOWN = ResultKind("a breakdown", _having("attribute", "bin", "rule_sql", "woe", "iv"))
SEGMENTS = ResultKind("a table of segments", _having("rule_text", "rule_sql", "share", "excess"))
COMPARISON = ResultKind("a comparison", _having("rule_sql", "mix_effect", "rate_effect"))
DRIFT = ResultKind("a table of drift", _having("attribute", "adjusted_gain", "psi", "new_share"))
TREE = ResultKind("a tree", _having("node_id", "parent_id", "rule_sql", "split_attribute", "model"))
PREDICTIONS = ResultKind("a table of predictions", _ends_in_predictions)
