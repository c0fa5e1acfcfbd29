"""A grown or loaded tree, and what can be done with it."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import duckdb

from sqlgain import checks
from sqlgain.engines.base import Row
from sqlgain.engines.connect import is_duckdb_connection
from sqlgain.engines.workspace import open_workspace
from sqlgain.errors import SqlgainError
from sqlgain.io.destination import destination
from sqlgain.io.result_kinds import PREDICTIONS
from sqlgain.markup import render
from sqlgain.options import Options, checked, lists_options
from sqlgain.results import Records
from sqlgain.templates import macros
from sqlgain.trees import SQL_OUTPUTS, exports, scoring
from sqlgain.trees.drawing import Drawing
from sqlgain.trees.evaluation import Judge
from sqlgain.trees.intake import open_rows
from sqlgain.trees.nodes import NODE_COLUMNS, Model, Node
from sqlgain.trees.scores import Evaluation

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from sqlgain.keywords import EvaluateKeywords, PredictKeywords


class Tree:
    """`nodes` are the rows of the tree table, and `notices` come from the run that grew it."""

    def __init__(
        self,
        nodes: Sequence[Node],
        notices: Iterable[str] = (),
        db: object = None,
        dialect: str = "duckdb",
    ) -> None:
        self.nodes = Records(NODE_COLUMNS, nodes, notices)
        self.notices = self.nodes.notices
        self.model = Model.from_json(nodes[0].model or "")
        self._connection: Any = db if is_duckdb_connection(db) else duckdb
        self._dialect = dialect

    @property
    def holdout(self) -> Evaluation | None:
        """The score on the rows that `grow(holdout=...)` kept back."""
        stored = self.model.holdout
        return Evaluation.from_stored(stored, self.nodes) if stored else None

    @property
    def importance(self) -> dict[str, float]:
        """Each tested attribute's share of the tree's gain, the largest first. In a regression
        tree it is its share of the variance that the tree removes."""
        gains: dict[str, float] = defaultdict(float)
        by_id = {node.node_id: node for node in self.nodes}
        for node in self.nodes:
            if not self.model.is_regression and node.split_attribute is not None:
                gains[node.split_attribute] += node.row_count * (node.gain or 0)
            elif node.mean is not None and node.parent_id is not None:
                shift = node.mean - (by_id[node.parent_id].mean or 0)
                gains[node.attribute or ""] += node.row_count * shift * shift
        total = sum(gains.values()) or 1
        return {name: gains[name] / total for name in sorted(gains, key=lambda name: -gains[name])}

    @lists_options
    def predict(
        self, source: object, *, db: object = None, **options: Unpack[PredictKeywords]
    ) -> Records[Mapping[str, Any]] | None:
        """Score `source` in the database. The rows go `into` a table, or else are returned."""
        settings = checked(options, "predict")
        if settings.into is None:
            with self.scored_rows(source, db, settings) as (names, rows, notices):
                records = (MappingProxyType(dict(zip(names, row, strict=True))) for row in rows)
                return Records(names, records, notices)
        with open_workspace(db, source, settings) as workspace:
            opened = open_rows(workspace, source, self.nodes, self.model, settings, to_predict=True)
            table = destination(workspace, opened, settings, PREDICTIONS)
            names, query = scoring.predictions(workspace, opened, self.nodes, self.model, settings)
            if table:
                table.write(names, query)
        return None

    @contextmanager
    def scored_rows(
        self, source: object, db: object, options: Options
    ) -> Iterator[tuple[list[str], Iterator[Row], list[str]]]:
        """The scored table's column names, its rows, which arrive as they are read, and notices."""
        with open_workspace(db, source, options) as workspace:
            opened = open_rows(workspace, source, self.nodes, self.model, options, to_predict=True)
            names, query = scoring.predictions(workspace, opened, self.nodes, self.model, options)
            with closing(workspace.engine.stream(query)) as batches:
                yield names, (row for batch in batches for row in batch), workspace.notices

    @lists_options
    def evaluate(
        self, source: object, *, db: object = None, **options: Unpack[EvaluateKeywords]
    ) -> Evaluation:
        """Compare predictions with the target's values in `source`, in the database."""
        settings = checked(options, "evaluate")
        with open_workspace(db, source, settings) as workspace:
            opened = open_rows(
                workspace, source, self.nodes, self.model, settings, to_predict=False
            )
            score = Judge(workspace, opened, self.nodes, self.model, settings).evaluate()
            return replace(score, notices=tuple(workspace.notices))

    def to_sql(
        self,
        dialect: str | None = None,
        *,
        output: str = "prediction",
        positive: str | float | None = None,
        threshold: float | None = None,
    ) -> str:
        """One expression that gives a row's "prediction", its "probability" of the positive class
        or its "node_id". Unless `dialect` names another engine, it is for the one that the tree
        was grown or loaded on. `positive` and `threshold` are those of `predict`."""
        checks.one_of(SQL_OUTPUTS)("output", output)
        settings = checked({"positive": positive, "threshold": threshold}, "predict")
        sql = macros(self._dialect if dialect is None else dialect)
        is_moved = dialect not in (None, self._dialect)
        return scoring.expression(sql, self.nodes, self.model, output, settings, is_moved=is_moved)

    def to_relation(self) -> duckdb.DuckDBPyRelation:
        """The tree table, on the DuckDB connection that was passed as `db` if there was one."""
        query = macros().constants(NODE_COLUMNS, self.nodes.rows())
        relation: duckdb.DuckDBPyRelation = self._connection.sql(query)
        return relation

    def to_text(self, depth: int | None = None) -> str:
        """An outline down to `depth`, or of as many levels as fit on a screen."""
        if not (depth is None or (isinstance(depth, int) and depth >= 0)):
            raise SqlgainError(f"depth must be a whole number, 0 or more, not {depth!r}.")
        return exports.as_text(self.nodes, self.model, depth)

    def to_rules(self) -> str:
        return exports.as_rules(self.nodes, self.model)

    def to_dot(self) -> str:
        return exports.as_dot(self.nodes, self.model)

    def to_mermaid(self) -> str:
        return exports.as_mermaid(self.nodes, self.model)

    def to_json(self) -> str:
        """The tree table as an array of objects."""
        return json.dumps([vars(node) for node in self.nodes], indent=2)

    def to_pandas(self) -> Any:
        return self.nodes.to_pandas()

    def to_polars(self) -> Any:
        return self.nodes.to_polars()

    def to_arrow(self) -> Any:
        return self.nodes.to_arrow()

    def _repr_html_(self) -> str:
        return render("tree.html", drawing=Drawing(self.nodes, self.model))

    def __reduce__(self) -> tuple[type[Tree], tuple[object, ...]]:
        """A copy has everything but the connection."""
        return Tree, (tuple(self.nodes), self.notices, None, self._dialect)

    def __repr__(self) -> str:
        return self.to_text()
