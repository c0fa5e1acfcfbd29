"""Which columns explain this outcome, and by what rules? Answered inside your database."""

from sqlgain.api import entropy, grow, load, pairs, rank, report, select
from sqlgain.errors import SqlgainError
from sqlgain.io.sources import query
from sqlgain.trees.tree import Tree

__all__ = [
    "SqlgainError",
    "Tree",
    "entropy",
    "grow",
    "load",
    "pairs",
    "query",
    "rank",
    "report",
    "select",
]
