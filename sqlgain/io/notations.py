"""Holding the rows to be scored to the notation that a tree was grown on."""

from __future__ import annotations

from collections.abc import Mapping

from sqlgain.engines.workspace import Workspace
from sqlgain.io.columns import Column, Grown, Notation
from sqlgain.io.contents import Contents
from sqlgain.io.spellings import by_word

#: Percentages and their fractions differ by a factor of 100. This is halfway, as ratios go.
_OTHER_SCALE = 10


def unit_problems(
    workspace: Workspace, contents: Contents, grown: Mapping[Column, Grown]
) -> dict[str, str]:
    """Why columns whose numbers are not in the tree's unit cannot be used."""
    sql, problems, unsure = workspace.sql, {}, {}
    for column, known in grown.items():
        unit = contents.notations.get(column.name, Notation()).unit
        if known.unit is None or unit is None or not sql.is_number(column.type):
            continue
        if unit and known.unit and unit.lower() != known.unit.lower():
            problems[column.name] = (
                f'is in "{unit}", but the tree was grown on "{known.unit}". '
                "Convert it, or grow the tree again."
            )
        elif {unit, known.unit} == {"%", ""} and known.threshold:
            unsure[column] = known.threshold
    sizes = workspace.run(sql.mean_sizes(contents.relation, unsure))[0] if unsure else ()
    for (column, threshold), size in zip(unsure.items(), sizes, strict=True):
        bare, fraction = (size, threshold) if grown[column].unit else (threshold, size)
        if size and bare > max(1, _OTHER_SCALE * fraction):
            problems[column.name] = (
                f"has numbers of about {size:.3g}, but the tree splits it at about "
                f'{threshold:.3g}, and "40%" is read as 0.4. Write it as it was for the tree.'
            )
    return problems


def merged_labels(grown: Mapping[Column, Grown]) -> dict[str, list[str]]:
    """The labels that stand for all their spellings, in the columns whose spellings were merged."""
    labels = {
        column.name: [spelling for spelling, *_ in by_word(known.labels).values()]
        for column, known in grown.items()
        if known.case == "merged" and column.type in ("text", "enum")
    }
    return {name: found for name, found in labels.items() if found}
