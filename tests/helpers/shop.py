"""A small table with a known tree, and ways to watch what a run does to its database."""

import logging
import sys
from contextlib import contextmanager

#: People buy if they are over 40 and do not live in the north.
PEOPLE = """
    select age, region, if(age > 40 and region <> 'north', 'yes', 'no') as bought
    from range(20, 60) as ages (age), unnest(['north', 'south', 'west']) as regions (region)"""

COMMAND = [sys.executable, "-m", "sqlgain"]


def contents(con):
    """Every table and view, temporary ones too, with its rows."""
    names = con.sql("select table_catalog, table_schema, table_name from information_schema.tables")
    return {
        parts: con.sql('from "{}"."{}"."{}" order by all'.format(*parts)).fetchall()
        for parts in names.fetchall()
    }


@contextmanager
def before_statement(number, action):
    """Call `action` just before a run's nth statement. Gives the list of its statements."""
    statements = []

    def watch(record):
        statements.append(record.getMessage())
        if len(statements) == number:
            action()

    log = logging.getLogger("sqlgain.sql")
    log.setLevel(logging.DEBUG)
    log.addFilter(watch)
    try:
        yield statements
    finally:
        log.removeFilter(watch)
        log.setLevel(logging.NOTSET)
