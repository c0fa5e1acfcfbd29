"""The sample on which a tree's splits are chosen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, option
from sqlgain.io.columns import Attribute
from sqlgain.io.sources import Source
from sqlgain.options import Options
from sqlgain.prepare.classes import Classes, recounted
from sqlgain.prepare.dataset import Dataset

#: A class of so few rows is kept whole, however small the sample.
_LEAST_OF_A_CLASS = 100


@dataclass(frozen=True)
class Population:
    """The engine's `relation` of all the rows that a sample was drawn from, and their `classes`."""

    relation: str
    classes: Classes


def check_sample(options: Options) -> None:
    """Refuse the options that `sample` does not go with."""
    if options.sample is None:
        return
    if options.algorithm != "auto":
        problem = f"{options.algorithm} looks at every row. Leave out {option('algorithm')}"
    elif options.frequency:
        problem = f"a table with a {option('frequency')} is a summary already. Leave one out"
    elif options.holdout:
        problem = f"{option('holdout')} is a share of every row. Use {option('holdout_where')}"
    else:
        return
    raise SqlgainError(f"{option('sample')} cannot be used here, since {problem}.")


def draw_sample(
    workspace: Workspace,
    source: Source,
    dataset: Dataset,
    classes: Classes,
    attributes: Sequence[Attribute],
    size: int,
) -> tuple[Dataset, Classes]:
    """The dataset on a copy of about `size` of its rows, and the classes of those."""
    shares = class_shares([total.row_count for total in classes.totals], size)
    query = workspace.sql.sampled_rows(dataset, dataset.columns(attributes), shares)
    dataset = replace(dataset, relation=workspace.keep(query, "Drawing a sample"))
    if not workspace.is_stored(dataset.relation):
        raise SqlgainError(
            f"{option('sample')} needs a working table, and none can be made here. "
            f"Set {option('scratch_schema')}."
        )
    classes = recounted(workspace, source, dataset, classes)
    return replace(dataset, rows=classes.rows), classes


def class_shares(rows: Sequence[float], size: int) -> list[float]:
    """The share to draw of each class, which has so many `rows`. A class that has no more than an
    equal part of the sample is rare, and is kept whole. The others keep their proportions."""
    rare = max(size / len(rows), _LEAST_OF_A_CLASS)
    common = sum(count for count in rows if count > rare)
    room = size - (sum(rows) - common)
    # A class just too large to be rare still gets half as many rows as one that is.
    return [
        1.0 if count <= rare else min(1.0, max(room / common, rare / 2 / count)) for count in rows
    ]
