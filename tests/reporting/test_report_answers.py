"""The report's conclusions, on tables whose truth is known."""

import re

import pytest

import sqlgain
from tests.helpers import reference
from tests.helpers.pages import Page, report_on

pytestmark = pytest.mark.slow

CONTRACTS = """['monthly', 'one year', 'two years'][i % 3 + 1] as contract,
    if(i // 3 % 100 < if(i % 3 = 0, 34, 5), 'left', 'stayed') as y"""


def bars(page):
    """The value, the figure and the rows of each bar in the charts."""
    return [(row[0], *row[2:]) for row in page.section("rates").rows if row[0] != "Value"]


def widths(page):
    return [float(width.rstrip("%")) for width in page.values("width")]


def test_it_opens_with_which_way_a_column_moves_the_outcome():
    page = report_on(CONTRACTS, 3000)
    assert re.findall('<section id="(.*?)"', page.html)[:3] == ["answer", "groups", "tree"]
    sentence = "Where contract is monthly, y is left in 34% of rows, against 5% elsewhere."
    assert sentence in page.section("answer").text


def test_a_lesser_column_with_a_long_list_gets_a_chart_but_no_sentence():
    columns = "i % 3 = 0 as a, 'v' || i % 80 as code, draw(a) < 0.1 + 0.5 * a::int + i % 2 / 4 as y"
    page = report_on(columns, 8000)
    assert "code" in page.section("rates").text and "code" not in page.section("answer").text


def test_a_number_is_described_by_its_means():
    page = report_on("i % 4 = 0 as big, if(big, 300, 100) + i // 4 % 41 - 20 as y", 1640)
    assert "y averages 150.0." in page.text
    assert "Where big is true, y averages 300.0, against 100.0 elsewhere." in page.text
    assert re.search("big is true mean 300.0 ?sd 11.8 · 410 rows", page.section("tree").text)
    assert "explained 98" in page.section("answer").text


def test_small_values_with_a_high_rate_are_charted_together_and_first():
    columns = """if(i < 1800, 'small' || i % 18, 'large' || i % 32) as state,
        draw(a) < if(i < 1800, 0.51, 0.07) as y"""
    (states, rate, rows), *others = bars(report_on(columns, 15000))
    assert (len(set(re.findall(r"small\d+", states))), states.count("large"), rows) == (
        18,
        0,
        "1,800",
    )
    assert float(rate.rstrip("%")) == pytest.approx(51, abs=3)
    assert len(others) == 1


def test_a_spiky_number_gets_a_few_bands_that_show_its_trend(con):
    target = reference.load(con, "adult")["target"]
    found = bars(Page(sqlgain.report("data", target, db=con, columns=["capital-gain"]).html))
    rates = [float(rate.rstrip("%")) for _, rate, _ in found]
    assert 2 <= len(found) <= 4 and rates[-1] == max(rates) > 90
    assert min(int(rows.replace(",", "")) for *_, rows in found) > 500


def test_a_rare_outcome_leads_with_lift_and_auc_and_has_scaled_bars():
    page = report_on("i % 50 = 0 as abroad, draw(a) < if(abroad, 0.08, 0.0004) as y", 30000)
    answer = page.section("answer").text
    assert re.search(r"lift of \d\d\.\d.\. Its AUC is 0\.[89]", answer) and "right" not in answer
    assert [max(widths(page.section(name))) for name in ("groups", "tree", "rates")] == [100] * 3


@pytest.mark.parametrize("name", ["soybean", "iris"])
def test_the_baseline_is_that_of_the_class_named(con, name):
    target = reference.load(con, name)["target"]
    page = Page(sqlgain.report("data", target, db=con).html)
    named = re.search(r"The most common \S+ is (\S+),", page.text)[1]
    guessed, share = re.search(r"Always guessing (\S+) gets ([\d.]+)%", page.text).groups()
    cells = {row[0]: row[1] for row in page.section("score").rows}
    assert guessed == named
    assert float(share) == round(100 * int(cells[named]) / int(cells["Rowsin the test"]), 1)


def test_many_classes_are_told_apart_with_or_without_a_positive_one():
    columns = (
        "'v' || i % 30 as code, i % 30 // 10 + draw(a) as x, ['a', 'b', 'c'][i % 30 // 10 + 1] as y"
    )
    page = report_on(columns, 900, exclude=["x"])
    assert "y is a in 100% of rows, against 0% elsewhere" in page.text
    assert [row[1:] for row in page.section("rates").rows[1:]] == [
        [f"100% are {label}", "300"] for label in "abc"
    ]
    page = report_on(columns, 900, exclude=["code"])
    assert [row[2] for row in page.section("rates").rows[1:]] == ["300"] * 3
    assert [rows for _, rows in page.section("groups").groups()] == pytest.approx([300] * 3, abs=45)
    page = report_on(columns, 900, exclude=["code"], positive="c")
    assert re.search("Where x is over (2|1.99.*), y is c in 100% of rows, against 0%", page.text)


@pytest.mark.parametrize("rows", [300, 600, 1000])
def test_the_score_is_that_of_the_tree_shown(rows):
    page = report_on("draw(a) < 0.5 as a, draw(b) < 0.5 as b, a <> b as y", rows)
    assert "No column on its own" in page.text
    assert ('id="tree"' in page.html) == ("AUC is" in page.text) != ("no tree to draw" in page.text)


def test_noise_gets_no_headline_column():
    for seed in range(8):
        columns = (
            f"draw(a{seed}) as a, floor(9 * draw(b{seed}))::text as b, draw(y{seed}) < 0.3 as y"
        )
        assert "No column on its own clearly tells more" in report_on(columns, 400).text


def test_a_rich_table_gets_five_segments_and_a_tree_that_fits_a_page():
    columns = ", ".join(f"draw({name}) as {name}" for name in "abcdef")
    page = report_on(f"{columns}, draw(y) < (a + b + c + d + e + f - 2) / 2 as y", 20000)
    segments = page.section("groups").groups()
    assert len(segments) == 5 and min(rows for _, rows in segments) >= 200
    assert len(page.section("tree").groups()) == 8
    assert len(page.html) < 60_000


def test_any_row_can_be_followed_through_long_lists_and_long_values():
    tree = report_on("repeat('x', 90) || i % 40 as code, i % 2 = 0 as y", 2000).section("tree")
    assert "other values" not in tree.text
    assert set(re.findall(r"x{90}(\d+)", tree.text.partition("as rules")[0])) == {
        str(number) for number in range(40)
    }


def test_bins_times_and_notes_are_in_everyday_words():
    columns = "timestamp '2024-01-01' + to_microseconds(i * 3600123457) as sent, 1000.5 * i as y"
    text = report_on(columns, 600, target_bins=3).text
    text = re.sub(r'"sent".*?Copy SQL', "", text)
    assert re.search(r"y is over \d{3},\d{3}, up to \d{3},\d{3}|y is up to \d{3},\d{3}", text)
    assert re.search(r"sent is up to 2024-01-\d\d \d\d:\d\d", text)
    assert not re.search(r"<=|\d\]|:\d\d\.\d", text)
    text = report_on("i // 6 as customer_id, draw(a) as a, hash(i // 6) % 2 as y", 900).text
    assert "customer_id" in text and not re.search(r"--|=False|pairs", text)


def test_a_tree_that_tests_a_date_is_also_scored_on_the_latest_rows():
    """`kind` stops mattering when the latest fifth of the rows begins."""
    columns = """date '2020-01-01' + (i // 10)::int as sold, i % 2 as kind,
        draw(a) < if(i < 4000, 0.05, if(i < 8000, 0.1 + 0.7 * kind, 0.45)) as y"""
    page = report_on(columns, 10000)
    random, latest = map(float, re.findall(r"AUC is (\d\.\d\d)", page.section("answer").text))
    assert random > 0.8 and latest == pytest.approx(0.5, abs=0.05)
    assert "latest rows, where sold is after 2022-03-10" in page.text
    assert "latest" not in report_on(CONTRACTS, 600).text


def test_a_column_that_dominates_is_pointed_out():
    page = report_on(
        "draw(a) as delay, draw(b) as b, delay + 0.2 * b + 0.6 * draw(c) > 0.9 as y", 3000
    )
    assert "One column dominates. delay tells far more than any other." in page.text
