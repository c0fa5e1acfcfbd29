"""Only counts leave an engine, and it does none of the scoring."""

import logging

import pytest

import sqlgain
from sqlgain.engines.base import Engine
from sqlgain.engines.duck import DuckEngine
from tests.conformance import tables

#: Each is part of every value of one identifier, and of nothing else.
SECRETS = ("ticket-", "customer-", "refund-", "7391")


@pytest.fixture
def remote(site):
    if site.dialect == "duckdb":
        pytest.skip("DuckDB scores its own counts.")
    return site


@pytest.fixture
def fetched(monkeypatch):
    """Every row that an engine other than the embedded DuckDB gives to Python."""
    rows = []

    def watch(class_, name, rows_of):
        original = getattr(class_, name)

        def watched(engine, *arguments):
            result = original(engine, *arguments)
            if not isinstance(engine, DuckEngine) and result is not None:
                rows.extend(rows_of(result))
            return result

        monkeypatch.setattr(class_, name, watched)

    from sqlgain.engines.spark import SparkEngine

    watch(Engine, "run", list)
    watch(SparkEngine, "as_arrow", lambda table: table.to_pylist())
    return rows


def people(site, rows):
    text = "string" if site.dialect == "spark" else "varchar"
    return site.query(f"""
        select
            739100000 + i as id,
            'ticket-' || cast(i as {text}) as ticket,
            'customer-' || cast(i - i % 3 as {text}) as customer,
            case when (i - i % 3) % 7 = 0 then 'refund-' || cast(i as {text}) end as refund,
            colour, i % 11 as size,
            case when (i - i % 3) % 7 < 3 then 'yes' else 'no' end as y
        from large
        where i < {rows}
    """)


@pytest.mark.parametrize(
    ("call", "rows"),
    [(sqlgain.report, 3000), pytest.param(sqlgain.rank, 105_000, marks=pytest.mark.slow)],
    ids=["exact", "binned"],
)
def test_no_row_and_no_identifiers_value_leaves_the_engine(remote, fetched, call, rows):
    if rows > tables.FIRST_OF_LARGE:
        remote.need_all_of_large()
    call(people(remote, rows), "y", db=remote.db)
    assert len(fetched) > 20
    assert len(fetched) < rows / 2
    # A count may have the same digits by chance, but never as many.
    text = repr(fetched)
    assert [secret for secret in SECRETS[:3] if secret in text] == []
    values = [
        value for row in fetched for value in (row.values() if isinstance(row, dict) else row)
    ]
    assert [
        v
        for v in values
        if str(v).startswith(SECRETS[3]) and len(str(v)) >= 9 and "." not in str(v)[:9]
    ] == []


@pytest.mark.slow
def test_only_the_placeholder_of_an_identifier_leaves_the_engine(remote, fetched):
    text = "string" if remote.dialect == "spark" else "varchar"
    refunds = remote.query(f"""
        select
            case when i % 5 = 0 then 'refund-' || cast(i as {text}) else '' end as refund,
            case when i % 5 = 0 then 'yes' else 'no' end as y
        from large
        where i < 1000
    """)
    tree = sqlgain.grow(refunds, "y", db=remote.db)
    assert [node.row_count for node in tree.nodes] == [1000, 200, 800]
    assert tree.evaluate(refunds, db=remote.db).accuracy == 1
    assert "refund-" not in repr(fetched)


def test_the_engine_gets_no_scoring(remote, caplog, monkeypatch):
    monkeypatch.setattr(
        DuckEngine, "run", lambda engine, sql, _=None: [r for b in engine._execute(sql) for r in b]
    )
    with caplog.at_level(logging.DEBUG, "sqlgain.sql"):
        tree = sqlgain.grow(
            "mixed", "Target", db=remote.db, columns=["order", "flag"], max_depth=2, prune=False
        )
    statements = [record.message for record in caplog.records if record.name == "sqlgain.sql"]
    assert len(tree.nodes) > 3
    assert [sql for sql in statements if "group by" in sql]
    assert [sql for sql in statements if "ln(" in sql or "partition by node" in sql] == []
