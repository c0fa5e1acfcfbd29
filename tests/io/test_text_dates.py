"""ISO dates that a table holds as text."""

import datetime
import re

import pytest

from sqlgain.engines.workspace import open_workspace
from sqlgain.io.sources import open_source
from sqlgain.io.text_dates import text_dates
from sqlgain.options import Options
from sqlgain.templates import macros


@pytest.mark.parametrize("year", [1900, 2000, 2023, 2024])
def test_the_pattern_of_a_day_is_the_calendar(year):
    written = {f"{year}-{month:02}-{day:02}" for month in range(14) for day in range(33)}
    days = (datetime.date(year, 1, 1) + datetime.timedelta(n) for n in range(366))
    matched = {text for text in written if re.fullmatch(macros().iso_day_pattern(), text)}
    assert matched == {str(day) for day in days if day.year == year}


@pytest.mark.parametrize("order", ["asc", "desc"])
def test_row_order_changes_nothing(con, order):
    con.execute(f"""
        create table t as select
            if(i < 500, null, '2024-01-31') as late,
            if(i = 0, 'soon', '2024-01-31') as spoilt,
            if(i = 0, '2024-01-31 10:00:00', '2024-01-31') as timed,
            null::varchar as empty
        from range(1000) as numbers(i) order by i {order}
    """)
    with open_workspace(con, "t", Options()) as workspace:
        source = open_source(workspace, "t", Options())
        found = text_dates(workspace, source.relation, source.columns)
    assert {column.name: column.type for column in found} == {"late": "date", "timed": "timestamp"}
    assert '"spoilt" is read as text, since it has "soon"' in workspace.notices[0]
