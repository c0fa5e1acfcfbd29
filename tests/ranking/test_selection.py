"""`select` and `pairs`, against gains worked out row by row."""

import csv
import io
import json
import math
import random
from collections import Counter, defaultdict
from itertools import combinations

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sqlgain
from sqlgain.cli import main
from sqlgain.templates import macros
from tests.helpers import reference


def adjusted_gain(xs, ys):
    """Mutual information less its exact hypergeometric expectation, in bits."""
    total, sizes, classes = len(xs), Counter(xs), Counter(ys)

    def term(n, a, b):
        return n / total * math.log2(n * total / (a * b))

    gain = sum(
        term(n, sizes[x], classes[y]) for (x, y), n in Counter(zip(xs, ys, strict=True)).items()
    )
    chance = sum(
        term(n, a, b) * (math.comb(a, n) * math.comb(total - a, b - n) / math.comb(total, b))
        for a in sizes.values()
        for b in classes.values()
        for n in range(1, min(a, b) + 1)
    )
    return gain - chance


def added_gain(table, name, known=None):
    strata = defaultdict(list)
    for number, pair in enumerate(zip(table[name], table["y"], strict=True)):
        strata[table[known][number] if known else None].append(pair)
    parts = (len(rows) * adjusted_gain(*zip(*rows, strict=True)) for rows in strata.values())
    return max(0, sum(parts) / len(table["y"]))


def drawn(rows, seed, target, **sizes):
    """Columns of random labels, and `y` as the `target` function of a row and a random source."""
    rng = random.Random(seed)
    records = [{name: rng.randrange(size) for name, size in sizes.items()} for _ in range(rows)]
    table = {name: [f"v{record[name]}" for record in records] for name in sizes}
    return {**table, "y": [str(target(record, rng)) for record in records]}


def tangled(seed, classes=3):
    """Classes that depend on a, b, c and on a with d. Column c has missing values."""

    def target(row, rng):
        score = row["a"] + (row["b"] > 1) + (row["c"] == 0) + (row["a"] == row["d"])
        return min(classes - 1, int((score + rng.random()) / 1.5))

    table = drawn(600, seed, target, a=2, b=4, c=3, d=2, noise=12)
    return {**table, "c": [None if value == "v0" else value for value in table["c"]]}


def xor(rows=400, **noise):
    return drawn(rows, 1, lambda row, _: row["a"] ^ row["b"], **noise, a=2, b=2)


def names(records):
    return [record.attribute for record in records]


@pytest.mark.parametrize("classes", [2, 3])
@settings(max_examples=2)
@given(seed=st.integers(0, 1000))
def test_each_pick_adds_the_most_to_the_pick_that_leaves_it_least(classes, seed):
    table = tangled(seed, classes)
    selection = sqlgain.select(pa.table(table), "y", k=3)
    picked = []
    assert len(selection) == 3
    for pick in selection:
        scores = {
            name: min(added_gain(table, name, known) for known in picked or [None])
            for name in table.keys() - {"y", *picked}
        }
        assert pick.attribute == max(scores, key=scores.get)
        assert pick.added_gain == pytest.approx(scores[pick.attribute], abs=1e-5)
        assert pick.adjusted_gain == pytest.approx(added_gain(table, pick.attribute), abs=1e-5)
        picked.append(pick.attribute)


@pytest.mark.parametrize("classes", [2, 3])
@settings(max_examples=2)
@given(seed=st.integers(0, 1000))
def test_synergy_is_what_the_weaker_column_gains_from_the_stronger(classes, seed):
    table = tangled(seed, classes)
    alone = {name: added_gain(table, name) for name in table if name != "y"}
    synergy = {
        (first, second): added_gain(table, second, first) - alone[second]
        for first, second in combinations(sorted(alone, key=alone.get, reverse=True), 2)
    }
    found = sqlgain.pairs(pa.table(table), "y")
    assert (found[0].first, found[0].second) == max(synergy, key=synergy.get)
    for pair in found:
        assert pair.synergy == pytest.approx(synergy[pair.first, pair.second], abs=1e-5)
        assert pair.first_gain == pytest.approx(alone[pair.first], abs=1e-5)
        assert pair.joint_gain == pytest.approx(pair.first_gain + pair.second_gain + pair.synergy)


def test_xor_is_found_by_pairs_and_not_by_select():
    table = pa.table(xor(n1=3, n2=30, n3=5))
    [pair] = sqlgain.pairs(table, "y")
    assert {pair.first, pair.second} == {"a", "b"}
    assert pair.synergy > 0.97 and pair.explained > 0.98 and pair.first_gain < 0.02
    selection = sqlgain.select(table, "y")
    assert list(selection) == []
    assert "try pairs" in selection.notices[0]


@pytest.mark.parametrize(("rows", "edge"), [(200, 0.5), (3000, 0.3), (120_000, 0.5)])
def test_xor_of_two_numbers_is_found(con, rows, edge):
    con.execute(f"""create table t as
        select *, (x > {edge}) <> (z > 0.5) as y from (
            select hash(i, 1) / 2 ** 64 as u, hash(hash(i)) / 2 ** 64 as x,
                hash(hash(i) // 7) / 2 ** 64 as z
            from range({rows}) as t(i))""")
    [pair] = sqlgain.pairs("t", "y", db=con)
    assert {pair.first, pair.second} == {"x", "z"}
    assert pair.explained > 0.7


def test_pairs_beyond_one_statement_and_one_word_are_scored():
    table = pa.table(xor(200, **{f"n{number}": 4 for number in range(24)}))
    found = sqlgain.pairs(table, "y", max_pairs=325)
    assert [{pair.first, pair.second} for pair in found] == [{"a", "b"}]
    assert found.notices == ()


def test_the_cap_on_pairs_is_stated_and_keeps_the_strongest_columns():
    found = sqlgain.pairs(pa.table(tangled(0)), "y", max_pairs=1)
    assert "Tried 1 of 10 pairs" in found.notices[0]
    assert all(pair.second != "d" for pair in found)


@pytest.mark.parametrize(("rows", "share"), [(100, 0.5), (1000, 0.03), (20_000, 0.5)])
def test_noise_gives_no_picks_and_no_pairs(rows, share):
    table = drawn(rows, rows, lambda _, rng: rng.random() < share, a=2, b=5, c=40, d=rows // 10)
    rng = random.Random(0)
    frame = pa.table({**table, "x": [rng.random() for _ in range(rows)]})
    selection = sqlgain.select(frame, "y")
    assert list(selection) == []
    assert {skip.note for skip in selection.skipped} == {"no more than chance"}
    assert list(sqlgain.pairs(frame, "y")) == []


def test_every_skipped_column_has_its_reason():
    table = tangled(0)
    rows = len(table["y"])
    table |= {
        "copy": [f"also {value}" for value in table["a"]],
        "id": list(range(rows)),
        "code": [f"#{number}" for number in range(rows)],
        "same": [1.5] * rows,
        "none": pa.nulls(rows, pa.float64()),
        "nested": [[1]] * rows,
    }
    selection = sqlgain.select(pa.table(table), "y", k=2, exclude=["c", "d"])
    assert names(selection) == ["a", "b"]
    assert json.loads(selection[0].makes_redundant) == ["copy"]
    assert {skip.attribute: (skip.note, skip.redundant_with) for skip in selection.skipped} == {
        "copy": ("redundant", "a"),
        "noise": ("no more than chance", None),
        "id": ("identifier", None),
        "code": ("identifier", None),
        "same": ("constant", None),
        "none": ("empty", None),
        "nested": ("nested or binary type", None),
    }
    assert 'Left out (identifier): "id", "code".' in sqlgain.pairs(pa.table(table), "y").notices


def test_a_rescaled_copy_of_a_binned_number_is_redundant(con):
    con.execute("""create table t as
        select x, exp(3 * x) as z, hash(hash(i) // 7) / 2 ** 64 < x as y
        from (select i, hash(hash(i)) / 2 ** 64 as x from range(150000) as t(i))""")
    selection = sqlgain.select("t", "y", db=con)
    assert len(selection) == 1
    assert selection.skipped[0].note == "redundant"


def test_a_column_that_matters_only_beside_the_first_pick_is_picked():
    table = drawn(600, 0, lambda row, _: row["a"] and row["a"] % 2 == row["b"], a=3, b=2)
    assert added_gain(table, "b") < 0.01
    assert names(sqlgain.select(pa.table(table), "y")) == ["a", "b"]


def test_a_weak_column_is_not_lost_beside_a_pick_of_many_values():
    def target(row, rng):
        return rng.random() < 0.2 + 0.4 * (row["many"] % 2) + 0.15 * (row["weak"] % 2)

    table = drawn(4000, 0, target, many=50, weak=20)
    assert names(sqlgain.select(pa.table(table), "y")) == ["many", "weak"]


def test_adult_gets_education_once_and_the_gains_of_the_ranking(con):
    target = reference.load(con, "adult")["target"]
    selection = sqlgain.select("data", target, db=con, k=14)
    assert "education" in names(selection)
    repeats = {skip.attribute: skip.redundant_with for skip in selection.skipped}
    assert repeats["education-num"] == "education"
    ranked = {
        score.attribute: score.adjusted_gain for score in sqlgain.rank("data", target, db=con)
    }
    for pick in selection[:10]:
        assert pick.adjusted_gain == pytest.approx(ranked[pick.attribute])


def test_a_tiny_table_gets_picks_and_a_warning(con):
    target = reference.load(con, "weather.nominal")["target"]
    selection = sqlgain.select("data", target, db=con, k=2)
    assert names(selection) == ["outlook", "humidity"]
    assert selection.notices == ("With only 14 rows, any result may be luck.",)


@pytest.mark.parametrize("columns", ["i % 3 as a, 'no' as y", "1 as a, i % 2 as y"])
def test_a_constant_target_or_column_gives_nothing(columns):
    source = sqlgain.query(f"select {columns} from range(99) as t(i)")
    assert list(sqlgain.select(source, "y")) == list(sqlgain.pairs(source, "y")) == []


@pytest.mark.parametrize("call", [sqlgain.select, sqlgain.pairs])
def test_frequencies_count_as_rows_and_base_scales_gains(con, call):
    con.register("t", pa.table(tangled(3)))
    grouped = sqlgain.query("select *, count(*) as w from t group by all")
    expected = call("t", "y", db=con).rows()
    assert call(grouped, "y", db=con, frequency="w").rows() == [pytest.approx(r) for r in expected]
    gain = "added_gain" if call is sqlgain.select else "synergy"
    bits, quarters = (getattr(call("t", "y", db=con, base=base)[0], gain) for base in (2, 4))
    assert bits == pytest.approx(2 * quarters)


@pytest.mark.parametrize("call", [sqlgain.select, sqlgain.pairs])
def test_results_are_the_same_in_shared_scans(monkeypatch, call):
    table = drawn(500, 0, lambda row, _: row["a"] * row["b"] % 3 == 0, a=3, b=3, c=60, d=60, e=60)
    frame = pa.table({**table, "x": [number % 37 / 2 for number in range(500)]})
    expected = call(frame, "y").rows()
    monkeypatch.setitem(macros("duckdb").dialect(), "columns_per_scan", 200)
    assert expected
    assert call(frame, "y").rows() == [pytest.approx(row) for row in expected]


@pytest.mark.parametrize("command", ["select", "pairs"])
def test_commands_print_and_store_the_same_rows(tmp_path, capsys, command):
    path, odd = str(tmp_path / "shop.duckdb"), "a\"b {{ x }} 'c'"
    table = tangled(0)
    table[odd] = table.pop("a")
    with duckdb.connect(path) as con:
        con.from_arrow(pa.table({**table, "twin": table[odd]})).create("t")

    def run(*flags):
        main([command, "t", "--target", "y", "--db", path, *flags])
        return capsys.readouterr().out

    printed = json.loads(run("--format", "json", "--into", "result"))
    with duckdb.connect(path) as con:
        assert con.sql("from result order by rank").to_arrow_table().to_pylist() == printed
    assert odd in printed[0].values()
    assert list(next(csv.DictReader(io.StringIO(run("--format", "csv"))))) == list(printed[0])
    assert (f"redundant with {odd}" if command == "select" else "synergy") in run()
