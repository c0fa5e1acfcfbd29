"""Every engine finds the same ISO dates in text, and compares them as dates."""

from datetime import date, timedelta

import pytest

import sqlgain
from sqlgain.engines.workspace import open_workspace
from sqlgain.io.sources import open_source
from sqlgain.io.text_dates import text_dates
from sqlgain.options import Options

VALUES = {
    "days": ["2024-02-29", "2023-12-31", None],
    "moments": ["2024-02-29T10:00:00", "2024-02-29 09:00:00.25", "2024-03-01"],
    "no_such_day": ["2024-02-29", "2023-02-29", "2024-01-01"],
    "zoned": ["2024-02-29T10:00:00+02:00", "2024-02-29T10:00:00Z", "2024-02-29 09:00-01"],
    "minutes": ["2024-02-29T09:30", "2024-02-29 09:31", "2024-02-29T09:31Z"],
    "compact": ["2024-02-29T10:00:00.5+0130", "2024-02-29T09:00-0100", "2024-02-29T10:00:00+0000"],
    "no_such_zone": ["2024-02-29T10:00:00+02:00", "2024-02-29T10:00:00+25:00", None],
    "padded": ["2024-02-29", "2024-02-29 ", "2024-02-29\n"],
    "words": ["a", "b", None],
}


def test_iso_text_is_read_as_dates(site):
    site.create("dated", dict.fromkeys(VALUES, "varchar"), list(zip(*VALUES.values(), strict=True)))
    try:
        with open_workspace(site.db, "dated", Options()) as workspace:
            source = open_source(workspace, "dated", Options())
            days, *moments = text_dates(workspace, source.relation, source.columns)
            assert days.type == "date"
            assert [(column.name.lower(), column.type) for column in moments] == [
                (name, "timestamp") for name in ("moments", "zoned", "minutes", "compact")
            ]
            for column in (days, *moments):
                value = "2024-01-01" if column is days else "2024-02-29 09:30:00"
                test = {"operator": "<=", "value": value, "includes_null": False}
                rule = workspace.sql.condition(test, column, column.type)
                assert site.run(f"select count(*) from dated where {rule}")[0][0] == 1
    finally:
        site.run("drop table dated")


@pytest.mark.slow
def test_a_tree_on_the_weekday_of_text_is_scored_in_its_engine(site):
    days = [date(2024, 1, 1) + timedelta(days=n) for n in range(280)]
    rows = [(day.isoformat(), n, int(day.weekday() > 4 or n > 2)) for day in days for n in range(4)]
    site.create("weekdays", {"day_text": "varchar", "x": "integer", "y": "integer"}, rows)
    try:
        tree = sqlgain.grow("weekdays", "y", db=site.db)
        assert tree.evaluate("weekdays", db=site.db).accuracy == 1
    finally:
        site.run("drop table weekdays")
