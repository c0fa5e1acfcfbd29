"""Telling the user of rows that stop short of a leaf, for want of a branch for their value."""

from __future__ import annotations

from typing import Any

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.sources import Source

#: The quick check has a query per column, each of which names them all.
_MOST_COLUMNS = 50


def report_unseen(
    workspace: Workspace, source: Source, tree: Any, allowed: bool, *, is_holdout: bool = False
) -> None:
    """Give notice of such rows, or refuse if they are most and that is not `allowed`. A few in a
    holdout are to be expected, and pass in silence."""
    sql = workspace.sql
    if not sql.open_nodes(tree) or _is_plainly_covered(workspace, source, tree):
        return
    query = sql.unseen_values(source.relation, tree)
    finding = sql.unseen_finding(workspace.run(query, "Checking values"), tree)
    if finding is None:
        return
    if is_holdout:
        if finding["too_many"]:
            workspace.notice(f"{finding['text']} These are the rows held out, so it scores lower.")
    elif finding["too_many"] and not allowed:
        raise SqlgainError(
            f"{finding['text']} Write the values as they were for the tree, or grow it again. "
            f"To score such rows by the node at which they stop, set {option('allow_unseen')}."
        )
    else:
        workspace.notice(f"{finding['text']} Such a row is scored by the node at which it stops.")


def _is_plainly_covered(workspace: Workspace, source: Source, tree: Any) -> bool:
    """Whether a quick check, for tables stored with dictionaries, finds no row to doubt."""
    has_dictionaries = workspace.sql.dialect()["has_dictionaries"]
    is_stored = has_dictionaries and source.table and not source.computed
    if not is_stored or len(tree["sources"]) > _MOST_COLUMNS:
        return False
    return not workspace.run(workspace.sql.met_stop_tests(source.relation, tree), "Checking values")
