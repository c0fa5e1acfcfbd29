"""The call that writes a report."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from sqlgain.api.trees import given_tree
from sqlgain.engines.workspace import open_workspace
from sqlgain.options import checked, lists_options
from sqlgain.reporting.page import Report, checked_path, write
from sqlgain.reporting.runs import run_report

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from sqlgain.keywords import (
        ReportKeywords,
    )


@lists_options
def report(
    source: object,
    target: str | None = None,
    *,
    db: object = None,
    out: str | PathLike[str] | None = None,
    tree: object = None,
    baseline: object = None,
    **options: Unpack[ReportKeywords],
) -> Report:
    """One HTML page that explains `target`, written to the file `out` if one is named.
    With a `tree`, or a tree table, it shows that tree and scores it on `source`. With periods
    given as for `compare`, it explains the change between them."""
    settings = checked(options, "report")
    path = None if out is None else checked_path(out)
    loaded = given_tree(tree, db)
    with open_workspace(db, source, settings) as workspace:
        html = run_report(workspace, source, target, loaded, baseline, settings)
    if path:
        write(path, html)
    return Report(html, path, tuple(workspace.notices))
