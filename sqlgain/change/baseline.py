"""A source and its baseline, put one above the other."""

from __future__ import annotations

import os
from dataclasses import replace

from sqlgain.engines.workspace import Workspace
from sqlgain.errors import SqlgainError, listed, option
from sqlgain.io.columns import Column
from sqlgain.io.files import is_data_file
from sqlgain.io.sources import Source, open_source
from sqlgain.io.text_dates import text_dates
from sqlgain.options import FILE_OPTIONS, Options


def open_both(
    workspace: Workspace, baseline: object, source: object, options: Options, target: str | None
) -> tuple[Source, Source]:
    """The baseline and the source, neither of which may be empty."""
    earlier, later = (
        open_source(workspace, one, options_for(one, other, options), target=target)
        for one, other in ((baseline, source), (source, baseline))
    )
    earlier = replace(earlier, title="The baseline")
    for opened in (earlier, later):
        if not workspace.run(workspace.sql.any_row(opened.relation)):
            raise SqlgainError(f"{opened.title} has no rows. Check it, and {option('where')}.")
    return earlier, later


def options_for(source: object, other: object, options: Options) -> Options:
    """If only the `other` source is a file, the options for files are meant for that one."""
    if _is_file(source) or not _is_file(other):
        return options
    return replace(options, **{name: getattr(Options, name) for name in FILE_OPTIONS})


def _is_file(source: object) -> bool:
    return isinstance(source, os.PathLike) or (isinstance(source, str) and is_data_file(source))


def stacked(
    workspace: Workspace,
    earlier: Source,
    later: Source,
    period: Column,
    options: Options,
    target: str | None,
) -> tuple[Source, dict[str, str]]:
    """The rows of both, in the columns that they share and with their `period`; and for each other
    column, why it was left out."""
    sql = workspace.sql
    pairs = {new.name: (old, new) for new in later.columns if (old := earlier.find(new.name))}
    shared = {old for old, _ in pairs.values()}
    unmatched = {c.name: "not in the baseline" for c in later.columns if c.name not in pairs}
    unmatched |= {c.name: "only in the baseline" for c in earlier.columns if c not in shared}
    types = {}
    empty: tuple[list[str], list[str]] = ([], [])
    for name, (old, new) in pairs.items():
        type_ = sql.common_type(old.type, new.type)
        if type_ is None:
            old_type, new_type = _type_of(workspace, earlier, old), _type_of(workspace, later, new)
            type_ = sql.common_type(old_type or new.type, new_type or old_type or new.type)
            for names, found in zip(empty, (old_type, new_type), strict=True):
                names += [] if found else [name]
        if type_ is None:
            unmatched[name] = f"{new.type}, but {old.type} in the baseline"
        else:
            types[name] = type_
    for name in filter(None, (target, options.weight, options.frequency, options.unit)):
        earlier.column(name)
        if why := unmatched.get(later.column(name).name):
            raise SqlgainError(f'Column "{name}" holds {why}. Cast one of them in a query.')
    if not types:
        raise SqlgainError(f"{later.title} and the baseline have no column in common. Check both.")
    _report_unmatched(workspace, unmatched, options)
    halves = [
        sql.rows_of_period(
            source.relation,
            {name: replace(pairs[name][number], type=type_) for name, type_ in types.items()},
            empty[number],
            period.name,
            number,
        )
        for number, source in enumerate((earlier, later))
    ]
    old_names = {old.name: name for name, (old, _) in pairs.items()}
    problems = {
        old_names[name]: f"of the baseline {problem}"
        for name, problem in earlier.problems.items()
        if name in old_names
    }
    both = replace(
        later,
        relation=sql.subquery(sql.union_all(halves)),
        columns=(*(Column(name, type_, type_) for name, type_ in types.items()), period),
        computed=earlier.computed or later.computed,
        categorical=later.categorical | {old_names.get(n, n) for n in earlier.categorical},
        problems={**problems, **later.problems},
        table=None,
    )
    return both, unmatched


def _type_of(workspace: Workspace, source: Source, column: Column) -> str | None:
    """The type of a column's values: None if it has none, and a date's if they are ISO text."""
    if workspace.run(workspace.sql.filled_counts(source.relation, [column])) == [(0,)]:
        return None
    return next(iter(text_dates(workspace, source.relation, [column])), column).type


def _report_unmatched(workspace: Workspace, unmatched: dict[str, str], options: Options) -> None:
    """Give notice of the columns that would have been used."""
    chosen = unmatched if options.columns is None else options.columns
    wanted = {name.casefold() for name in chosen} - {name.casefold() for name in options.exclude}
    for why in dict.fromkeys(unmatched.values()):
        if names := [n for n in unmatched if unmatched[n] == why and n.casefold() in wanted]:
            workspace.notice(f"Left out ({why}): {listed(names)}.")
