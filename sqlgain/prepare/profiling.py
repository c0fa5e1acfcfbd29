"""Counting every attribute in the engine, and bringing what may leave it to the scorer."""

from __future__ import annotations

from collections.abc import Sequence

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Attribute
from sqlgain.prepare.dataset import Dataset

_DOING = "Profiling columns"
#: Planning takes memory for every column of the table in every scan of a statement.
_COLUMNS_PER_STATEMENT = 200
_FIRST_ROWS = 1000
#: The most combinations of values in a bundle, and the most values in the first rows of a member.
_MOST_COMBINATIONS, _MOST_VALUES = 10_000, 100


def count_profile(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute], bins: int
) -> str:
    """The engine's relation of the profile."""
    sql, parts = workspace.sql, []
    for start in range(0, len(attributes), _COLUMNS_PER_STATEMENT):
        batch = attributes[start : start + _COLUMNS_PER_STATEMENT]
        plan = sql.scan_plan(dataset, len(attributes))
        if plan["sets"]:
            plan = sql.scan_plan(dataset, len(attributes), _bundles(workspace, dataset, batch))
        parts.append(workspace.keep(sql.profile(dataset, batch, bins, plan), _DOING))
    if len(parts) == 1:
        return parts[0]
    return str(sql.subquery(sql.union_all([sql.select_all(part) for part in parts])))


def _bundles(
    workspace: Workspace, dataset: Dataset, attributes: Sequence[Attribute]
) -> dict[int, int]:
    """The first attribute of each one's bundle. The first rows decide, which changes no count."""
    nominal = [attribute for attribute in attributes if attribute.kind == "nominal"]
    if not nominal:
        return {}
    (sizes,) = workspace.run(workspace.sql.first_distinct_counts(dataset, nominal, _FIRST_ROWS))
    bundles: dict[int, int] = {}
    first, combinations = 0, _MOST_COMBINATIONS
    for attribute, size in zip(nominal, sizes, strict=True):
        if size <= _MOST_VALUES:
            combinations *= max(size, 2)
            if combinations > _MOST_COMBINATIONS:
                first, combinations = attribute.index, max(size, 2)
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


def fetch_profile(workspace: Workspace, dataset: Dataset, profile: str, facts: str) -> str:
    """The engine's profile in the scorer, without the values of identifiers."""
    sql, scorer = workspace.sql, workspace.scorer
    pooled = _pooled(workspace, dataset, facts, "true")
    if pooled is None and scorer is workspace:
        return profile
    query = sql.pooled_profile(dataset, profile, pooled) if pooled else sql.select_all(profile)
    fetched = workspace.fetch(query, sql.profile_columns(dataset), _DOING)
    return scorer.keep(scorer.sql.select_all(fetched), _DOING)


def fetch_summaries(workspace: Workspace, dataset: Dataset, profile: str, facts: str) -> str | None:
    """The scorer's relation of `pooled_sizes`, if a nominal attribute is pooled."""
    sql, pooled = workspace.sql, _pooled(workspace, dataset, facts, "is_numeric = 0")
    if pooled is None:
        return None
    columns = {**sql.key_columns(dataset), **sql.size_columns()}
    return workspace.fetch(sql.pooled_sizes(dataset, profile, pooled), columns, _DOING)


def _pooled(workspace: Workspace, dataset: Dataset, facts: str, condition: str) -> str | None:
    """The engine's relation of the pooled splits that meet `condition`, if there are any."""
    scorer = workspace.scorer
    pooled = scorer.sql.filtered(facts, f"is_pooled = 1 and {condition}")
    if not scorer.run(scorer.sql.attributes_in(pooled)):
        return None
    return workspace.send(pooled, workspace.sql.key_columns(dataset))
