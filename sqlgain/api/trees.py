"""The calls that give a tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlgain.engines.workspace import open_workspace
from sqlgain.io.destination import rows_destination
from sqlgain.io.result_kinds import TREE
from sqlgain.io.sources import open_source
from sqlgain.options import Options, checked, lists_options
from sqlgain.prepare.prepared import prepare
from sqlgain.trees.nodes import NODE_COLUMNS
from sqlgain.trees.storage import read_nodes
from sqlgain.trees.training import train
from sqlgain.trees.tree import Tree

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from sqlgain.keywords import (
        GrowKeywords,
    )


@lists_options
def grow(
    source: object, target: str, *, db: object = None, **options: Unpack[GrowKeywords]
) -> Tree:
    """A decision tree for `target`, stored as a table if `into` names one."""
    settings = checked(options, "grow")
    with open_workspace(db, source, settings) as workspace:
        opened = open_source(workspace, source, settings, target=target)
        table = rows_destination(workspace, opened, settings, TREE, NODE_COLUMNS)
        nodes = train(prepare(workspace, opened, target, settings, "grow"), settings)
        if table:
            table.write([tuple(vars(node).values()) for node in nodes])
        return Tree(nodes, workspace.notices, db, workspace.sql.dialect()["name"])


def load(table: object, *, db: object = None) -> Tree:
    """The tree stored in a tree table."""
    with open_workspace(db, table, Options()) as workspace:
        opened = open_source(workspace, table, Options(), NODE_COLUMNS, verbatim=True)
        nodes = read_nodes(workspace, opened)
        return Tree(nodes, (), db, workspace.sql.dialect()["name"])


def given_tree(tree: object, db: object) -> Tree | None:
    return tree if tree is None or isinstance(tree, Tree) else load(tree, db=db)
