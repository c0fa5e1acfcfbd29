"""What drives this outcome, which groups should we act on, and why did the figure move?

Answered inside your database.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from sqlgain.errors import SqlgainError

__all__ = [
    "SqlgainError",
    "Tree",
    "breakdown",
    "compare",
    "drift",
    "entropy",
    "grow",
    "load",
    "pairs",
    "query",
    "rank",
    "report",
    "segments",
    "select",
]

if TYPE_CHECKING:
    from sqlgain.api import (
        breakdown,
        compare,
        drift,
        entropy,
        grow,
        load,
        pairs,
        rank,
        report,
        segments,
        select,
    )
    from sqlgain.io.sources import query
    from sqlgain.trees.tree import Tree
else:
    # Names are imported on first use, so that the command handles Ctrl-C before DuckDB loads.
    _MODULES = {"query": "sqlgain.io.sources", "Tree": "sqlgain.trees.tree"}

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'sqlgain' has no attribute {name!r}")
        globals()[name] = getattr(import_module(_MODULES.get(name, "sqlgain.api")), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
