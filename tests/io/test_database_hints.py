"""A database in the wrong place, or in none, gets an error that points to `db`."""

import duckdb
import pytest

import sqlgain
from sqlgain import SqlgainError


@pytest.mark.parametrize("name", ["shop.duckdb", "shop.DB", "shop.sqlite"])
def test_a_database_file_is_not_a_source(tmp_path, name):
    (tmp_path / name).write_bytes(b"\xff\x00")
    for source in (tmp_path / name, str(tmp_path / name)):
        with pytest.raises(SqlgainError, match=r"is a database\. Give it as db \(--db\)"):
            sqlgain.rank(source, "y")


def test_a_missing_database_is_told_from_an_empty_one():
    with pytest.raises(SqlgainError, match="No database was given"):
        sqlgain.rank("customers", "y")
    with duckdb.connect() as con, pytest.raises(SqlgainError, match="has no tables"):
        sqlgain.rank("customers", "y", db=con)
