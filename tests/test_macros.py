"""The macro files, as both Python and dbt read them."""

import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SQL = "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob("sql/**/*.sql"))
DEFINED = re.findall(r"\{%-? macro (\w+)", SQL)


def test_no_macro_hides_another():
    assert [name for name, count in Counter(DEFINED).items() if count > 1] == []


def test_every_macro_that_is_called_exists():
    assert set(re.findall(r"\bsqlgain\.(\w+)\(", SQL)) - set(DEFINED) == set()
