"""The README, the docs and the examples say what the product does."""

import re
import runpy
import shlex
from dataclasses import fields
from pathlib import Path

import pytest

import sqlgain
from sqlgain.cli import main
from sqlgain.cli.commands import commands
from sqlgain.options import Options
from tests.helpers.building import EXAMPLES

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])


def test_every_command_and_option_is_documented():
    page = (ROOT / "docs" / "options.md").read_text(encoding="utf-8")
    assert [name for name in commands.commands if f"`sqlgain {name} " not in page] == []
    assert [field.name for field in fields(Options) if f"`{field.name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    assert page.name == "README.md" or f"docs/{page.name}" in README


def test_the_readmes_first_command_prints_what_it_shows(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    main(shlex.split(re.search(r"\.venv/bin/sqlgain (.*)", README)[1]))
    assert f"```\n{capsys.readouterr().out}```" in README


def test_the_churn_example_and_the_readmes_python_run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / "churn.py"))
    assert (
        "days_since_login > 30 or missing: 80.4% yes, lift 4.14 (1,830 rows)"
        in capsys.readouterr().out
    )
    names = {}
    exec(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], names)
    names["con"].close()
    assert f"```\n{capsys.readouterr().out}```" in README


def test_the_query_in_how_it_works_gives_the_ranking_that_it_shows(con, monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / "how-it-works.md").read_text(encoding="utf-8")
    rows = con.execute(re.search(r"```sql\n(.*?)```", page, re.DOTALL)[1]).fetchall()
    ranking = sqlgain.rank(EXAMPLES / "weather.csv", "play", order="gain")
    assert rows == [pytest.approx((s.attribute, s.gain, s.gain_ratio)) for s in ranking]
    assert "".join(f"| {name} | {gain:.3f} | {ratio:.3f} |\n" for name, gain, ratio in rows) in page
