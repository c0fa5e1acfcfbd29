"""Counting every attribute in the engine, and bringing what may leave it to the scorer."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute, canonical, family
from sqlgain.prepare.dataset import Dataset

_DOING = "Profiling columns"
#: Planning takes memory for every column of the table in every scan of a statement.
_COLUMNS_PER_STATEMENT = 200
_FIRST_ROWS = 1000
#: The most values in the first rows of an attribute that is taken to have few.
_MOST_VALUES = 200
#: The most counts that a bundle should have. The first rows of a sorted table may mislead, and
#: then the limit on its attributes bounds the loss.
_MOST_COMBINATIONS, _MOST_BUNDLED = 10_000, 6


def count_profile(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], bins: int
) -> str:
    """The engine's relation of the profile."""
    sql, parts = workspace.sql, []
    for start in range(0, len(attributes), _COLUMNS_PER_STATEMENT):
        batch = attributes[start : start + _COLUMNS_PER_STATEMENT]
        bundles = _bundles(workspace, dataset, batch)
        plan = sql.scan_plan(dataset, len(attributes), bundles)
        parts.append(workspace.keep(sql.profile(dataset, batch, bins, plan), _DOING))
    if len(parts) == 1:
        return parts[0]
    return str(sql.subquery(sql.union_all([sql.select_all(part) for part in parts])))


def _bundles(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute]
) -> dict[int, int]:
    """The `bundles` of the `scan_plan` macro, each numbered as its first attribute. The first rows
    decide, which changes no count."""
    sql, rows = workspace.sql, dataset.rows or 0
    discrete = [a for a in attributes if a.kind == "nominal" or family(a.type) == "integer"]
    if not (discrete and rows > sql.exact_rows() / 2 and sql.dialect()["cheap_limit"]):
        return {}
    values: dict[int, int] = dict(
        workspace.run(sql.first_distinct_counts(dataset, discrete, _FIRST_ROWS))
    )
    few = [(a, values[a.index]) for a in discrete if 1 < values.get(a.index, 0) <= _MOST_VALUES]
    few.sort(key=lambda pair: (pair[0].kind, pair[0].type, pair[1]))
    classes = 1 if sql.has_few_classes(dataset) else sql.class_count(dataset)
    most = min(_MOST_COMBINATIONS, rows / 100) / classes
    bundles: dict[int, int] = {}
    for _, alike in groupby(few, lambda pair: (pair[0].kind, pair[0].type)):
        sizes: list[int] = []
        for attribute, size in alike:
            if not sizes or len(sizes) == _MOST_BUNDLED or math.prod(sizes) * size > most:
                first, sizes = attribute.index, []
            sizes.append(size)
            bundles[attribute.index] = first
    return bundles


def guess_kinds(
    workspace: Workspace,
    dataset: Dataset,
    attributes: list[Attribute],
    spares: list[Attribute],
    profile: str,
    *,
    is_binned: bool,
    is_thorough: bool,
) -> str:
    """The scorer's `guessed_kinds`, after a closer look at the binned numbers that need one."""
    scorer, sql, columns = workspace.scorer, workspace.sql, workspace.sql.summary_columns(dataset)
    summary = workspace.fetch(sql.profile_summary(dataset, profile), columns, _DOING)
    guesses = scorer.keep(scorer.sql.guessed_kinds(summary, attributes, spares), _DOING)
    found = scorer.run(scorer.sql.sample_candidates(guesses, is_thorough)) if is_binned else []
    if not found:
        return guesses
    chosen = [attribute for attribute in [*attributes, *spares] if (attribute.index,) in found]
    query = sql.sample_summary(dataset, chosen, sql.scan_plan(dataset, len(attributes)))
    sample = workspace.fetch(query, columns, _DOING)
    return scorer.keep(scorer.sql.resampled_kinds(dataset, guesses, sample), _DOING)


def fetch_profile(
    workspace: Workspace, dataset: Dataset, profile: str, facts: str
) -> tuple[str, str | None]:
    """The engine's profile in the scorer, without the values of identifiers; and the engine's
    relation of their `placeholders`, if they have any."""
    sql, scorer = workspace.sql, workspace.scorer
    pooled, has_placeholder = _pooled(workspace, dataset, facts, "true")
    if pooled is None and scorer is workspace:
        return profile, None
    placeholders = None
    if has_placeholder:
        placeholders = str(sql.subquery(sql.placeholders(dataset, profile, pooled)))
    query = sql.select_all(profile)
    if pooled:
        query = sql.pooled_profile(dataset, profile, pooled, placeholders)
    fetched = workspace.fetch(query, sql.profile_columns(dataset), _DOING)
    return scorer.keep(scorer.sql.select_all(fetched), _DOING), placeholders


def with_placeholders(
    workspace: Workspace, attributes: Sequence[Attribute], placeholders: str
) -> list[Attribute]:
    """`attributes`, of which those in `placeholders` read theirs as missing."""
    labels: dict[int, str] = dict(workspace.run(workspace.sql.select_all(placeholders), _DOING))
    marked = [
        replace(a, placeholder=canonical(labels[a.index], a.type)) if a.index in labels else a
        for a in attributes
    ]
    for attribute in marked:
        if attribute.placeholder is not None:
            workspace.notice(
                f'In the identifier "{attribute.name}", the placeholder '
                f'"{attribute.placeholder}" counts as missing.'
            )
    return marked


def fetch_summaries(workspace: Workspace, dataset: Dataset, profile: str, facts: str) -> str | None:
    """The scorer's relation of `pooled_sizes`, if a nominal attribute is pooled."""
    sql = workspace.sql
    pooled, _ = _pooled(workspace, dataset, facts, "is_numeric = 0")
    if pooled is None:
        return None
    if dataset.segment_scales:
        scales = {"segment": "text", "segment_scale": "double"}
        dataset = replace(dataset, segment_scales=workspace.send(dataset.segment_scales, scales))
    columns = {**sql.key_columns(dataset), **sql.size_columns()}
    return workspace.fetch(sql.pooled_sizes(dataset, profile, pooled), columns, _DOING)


def _pooled(
    workspace: Workspace, dataset: Dataset, facts: str, condition: str
) -> tuple[str | None, bool]:
    """The engine's relation of the pooled splits that meet `condition`, if there are any, and
    whether one of them has a placeholder."""
    scorer = workspace.scorer
    pooled = scorer.sql.filtered(facts, f"is_pooled = 1 and {condition}")
    flags = scorer.run(scorer.sql.select_columns(pooled, ["has_placeholder"]))
    if not flags:
        return None, False
    columns = {**workspace.sql.key_columns(dataset), "has_placeholder": "integer"}
    return workspace.send(pooled, columns), (1,) in flags
