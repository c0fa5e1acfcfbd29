"""Writes `sqlgain/keywords.py` from the fields of `Options`: `python scripts/write_keywords.py`."""

from __future__ import annotations

import inspect
from collections import defaultdict
from pathlib import Path

from sqlgain.options import CALLS, DECLARATIONS, Declaration

PATH = Path(__file__).parents[1] / "sqlgain" / "keywords.py"
HEAD = '''"""Each call's options, for type checkers. scripts/write_keywords.py writes this."""

from collections.abc import Sequence
from typing import TypedDict
'''


def source() -> str:
    """A TypedDict for each set of options that the same calls take, and then one for each call."""
    groups: dict[frozenset[str], list[Declaration]] = defaultdict(list)
    for option in DECLARATIONS:
        groups[frozenset(option.calls)].append(option)
    names = {calls: "_" + group[0].name.title().replace("_", "") for calls, group in groups.items()}
    classes = [
        f"class {names[calls]}(TypedDict, total=False):\n" + "".join(map(line, group))
        for calls, group in groups.items()
    ]
    for call in CALLS:
        bases = "".join(f"    {name},\n" for calls, name in names.items() if call in calls)
        classes.append(f"class {call.title()}Keywords(\n{bases}):\n    pass\n")
    return "\n\n".join([HEAD, *classes])


def line(option: Declaration) -> str:
    type_ = inspect.formatannotation(option.type).replace("collections.abc.", "")
    return f"    {option.name}: {type_}{' | None' if option.default == () else ''}\n"


if __name__ == "__main__":
    PATH.write_text(source(), encoding="utf-8")
