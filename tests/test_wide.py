"""Tables of very many columns."""

import logging
import random

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest

import sqlgain

WRITERS = {"csv": pyarrow.csv.write_csv, "parquet": pyarrow.parquet.write_table}


def wide(columns, rows=200):
    draw = random.Random(columns)
    table = {f"c{n}": draw.choices(["red", "green", "blue"], k=rows) for n in range(columns)}
    return pa.table({**table, "y": ["yes" if colour == "red" else "no" for colour in table["c7"]]})


@pytest.mark.slow
@pytest.mark.parametrize("format_", WRITERS)
def test_sql_grows_in_proportion_to_the_columns(tmp_path, caplog, format_):
    def sql_size(columns):
        path = tmp_path / f"{columns}.{format_}"
        WRITERS[format_](wide(columns), path)
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "sqlgain.sql"):
            assert sqlgain.rank(path, "y")[0].attribute == "c7"
            assert sqlgain.grow(path, "y").nodes[0].split_attribute == "c7"
        return sum(len(record.message) for record in caplog.records)

    assert sql_size(1500) < 5.5 * sql_size(300) < 10_000_000
