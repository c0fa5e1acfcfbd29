"""Whether two engines' results are the same."""

import json

import pytest


def _alike(ours, theirs, ignoring=()):
    assert len(ours) == len(theirs)
    for our, their in zip(ours, theirs, strict=True):
        for name, value in vars(their).items():
            wanted = pytest.approx(value, abs=1e-9) if isinstance(value, float) else value
            assert name in ignoring or getattr(our, name) == wanted, (name, our, their)


def assert_same_records(ours, theirs, site):
    names = () if site.keeps_case else ("attribute", "first", "second")
    _alike(ours, theirs, names)
    for name in names:
        our, their = ([getattr(r, name, "").lower() for r in side] for side in (ours, theirs))
        assert our == their


def assert_same_tree(ours, theirs):
    """The stored SQL is in each engine's dialect, and the model names each engine's types."""
    named = ("attribute", "split_attribute", "rule_text")
    _alike(ours.nodes, theirs.nodes, ("condition_sql", "rule_sql", "model", "class_counts", *named))
    for our, their in zip(ours.nodes, theirs.nodes, strict=True):
        assert json.loads(our.class_counts) == pytest.approx(json.loads(their.class_counts))
        for name in named:
            assert str(getattr(our, name)).lower() == str(getattr(their, name)).lower()


def in_lower_case(rows):
    """Scored rows by lower-case names, which Snowflake's own columns do not have."""
    return [{name.lower(): value for name, value in row.items()} for row in rows]
