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
    from sqlgain.api.changes import compare, drift
    from sqlgain.api.ranking import entropy, pairs, rank, select
    from sqlgain.api.rates import breakdown, segments
    from sqlgain.api.reporting import report
    from sqlgain.api.trees import grow, load
    from sqlgain.io.sources import query
    from sqlgain.trees.tree import Tree
else:
    # Names are imported on first use, so that the command starts quickly, and handles Ctrl-C
    # before DuckDB loads.
    _MODULES = {
        **dict.fromkeys(["compare", "drift"], "api.changes"),
        **dict.fromkeys(["entropy", "pairs", "rank", "select"], "api.ranking"),
        **dict.fromkeys(["breakdown", "segments"], "api.rates"),
        **dict.fromkeys(["grow", "load"], "api.trees"),
        "report": "api.reporting",
        "query": "io.sources",
        "Tree": "trees.tree",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'sqlgain' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"sqlgain.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
