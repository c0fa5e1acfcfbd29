"""Rankings, trees and predictions are DuckDB's on every engine."""

import pytest

import sqlgain
from tests.conformance import tables
from tests.conformance.comparing import assert_same_records, assert_same_tree


def on_both(call, site, duck, source, *arguments, **options):
    """A `source` that is a query is in DuckDB's SQL."""
    sources = [source if isinstance(source, str) else site.query(source.sql), source]
    return [
        call(source, *arguments, db=where.db, **options)
        for source, where in zip(sources, (site, duck), strict=True)
    ]


def test_every_type_is_ranked_alike(site, duck):
    ours, theirs = on_both(sqlgain.rank, site, duck, "mixed", "Target")
    assert_same_records(ours, theirs, site)
    assert sum(score.cuts not in (None, "[]") for score in theirs) == 6


def test_weights_segments_and_filters_rank_alike(site, duck):
    options = {"columns": ["unit price", "order"], "weight": "copies %x", "by": "a'b:c"}
    ours, theirs = on_both(sqlgain.rank, site, duck, "mixed", "Target", where="flag = 1", **options)
    assert_same_records(ours, theirs, site)
    assert {score.segment for score in ours} == {"true", "false", None}


def test_a_binned_target_has_the_same_entropy(site, duck):
    ours, theirs = on_both(sqlgain.entropy, site, duck, "mixed", "unit price", target_bins=5)
    assert ours == pytest.approx(theirs, abs=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "auto", "max_depth": 6, "prune": False, "exclude": ["copies %x"]},
        {"algorithm": "c45", "max_depth": 4, "weight": "copies %x", "exclude": ["order"]},
        {"algorithm": "id3", "max_depth": 4, "columns": ["order", "unit price"]},
    ],
    ids=lambda options: options["algorithm"],
)
def test_trees_grow_and_score_alike(site, duck, options):
    ours, theirs = on_both(sqlgain.grow, site, duck, "mixed", "Target", **options)
    assert_same_tree(ours, theirs)
    assert max(node.depth for node in ours.nodes) == options["max_depth"]
    score, expected = ours.evaluate("fresh", db=site.db), theirs.evaluate("fresh", db=duck.db)
    assert score.confusion == expected.confusion
    assert score.log_loss == pytest.approx(expected.log_loss, abs=1e-9)
    if options["algorithm"] != "c45":
        counts = ", ".join(f"count(case when {node.rule_sql} then 1 end)" for node in ours.nodes)
        (counted,) = site.run(
            f"select {counts} from mixed where target is not null".replace(
                "target is", site.name("Target") + " is"
            )
        )
        assert list(counted) == [node.row_count for node in ours.nodes]


def test_a_large_table_is_ranked_on_the_same_bins(site, duck):
    site.need_all_of_large()
    ours, theirs = on_both(sqlgain.rank, site, duck, "large", "y")
    assert_same_records(ours, theirs, site)
    notes = {score.attribute.lower(): score.note for score in ours}
    assert (notes["skewed"], notes["crowded"], notes["i"]) == ("binned", "binned", "identifier")


def test_a_large_table_grows_the_same_tree(site, duck):
    site.need_all_of_large()
    ours, theirs = on_both(sqlgain.grow, site, duck, "large", "y", max_depth=5, exclude=["i"])
    assert_same_tree(ours, theirs)
    assert {str(node.split_attribute).lower() for node in ours.nodes} >= {"skewed", "crowded"}


@pytest.mark.slow
def test_a_large_table_holds_out_the_same_rows(site, duck):
    site.need_all_of_large()
    options = {"holdout": 0.2, "max_depth": 1, "exclude": ["i"]}
    ours, theirs = on_both(sqlgain.grow, site, duck, "large", "y", **options)
    assert_same_tree(ours, theirs)
    assert ours.holdout.confusion == theirs.holdout.confusion


def test_more_columns_than_grouping_sets_are_ranked_alike(site, duck):
    name = f"wide_{site.dialect}"
    for where in (site, duck):
        where.create(name, *tables.wide_table(site.widest))
    ours, theirs = on_both(sqlgain.rank, site, duck, name, "y")
    assert len(ours) == site.widest
    assert_same_records(ours, theirs, site)


def test_the_same_columns_are_selected(site, duck):
    columns = ["order", "a-b", "flag"]
    assert_same_records(
        *on_both(sqlgain.select, site, duck, "mixed", "Target", k=2, columns=columns), site
    )


def test_the_same_pairs_are_found(site, duck):
    columns = ["order", "a-b", "flag"]
    assert_same_records(
        *on_both(sqlgain.pairs, site, duck, "mixed", "Target", columns=columns), site
    )


def test_the_same_rows_are_held_out(site, duck):
    options = {
        "columns": ["order", "flag"],
        "holdout": 0.3,
        "max_depth": 1,
        "weight": "copies %x",
    }
    ours, theirs = on_both(sqlgain.grow, site, duck, "mixed", "Target", **options)
    assert_same_tree(ours, theirs)
    assert ours.holdout.confusion == theirs.holdout.confusion


def test_more_numeric_columns_than_one_statement_encodes_grow_the_same_tree(site, duck):
    columns = ", ".join(f"n * {factor} % 331 as x{factor}" for factor in range(2, 44))
    source = sqlgain.query(
        f"select {columns}, case when n * 43 % 331 > 99 then 'p' else 'q' end as y from numbers"
    )
    options = {"max_depth": 1, "numeric": [f"x{factor}" for factor in range(2, 44)]}
    ours, theirs = on_both(sqlgain.grow, site, duck, source, "y", **options)
    assert_same_tree(ours, theirs)
    assert ours.nodes[0].split_attribute.lower() == "x43"


def test_hundreds_of_values_and_classes_are_scored_alike(site, duck):
    classes = 13 if site.is_stand_in else 130
    source = sqlgain.query(
        f"select n % 256 as x, n % 300 as z, nullif(n % 5, 4) as w, n % {classes} as y from numbers"
    )
    options = {"nominal": ["x", "z", "w", "y"], "algorithm": "c45", "max_depth": 1, "prune": False}
    ours, theirs = on_both(
        sqlgain.grow, site, duck, source, "y", min_leaf=1, columns=["x", "z"], **options
    )
    assert_same_tree(ours, theirs)
    sharing = sqlgain.grow(source, "y", db=duck.db, columns=["w"], **options)
    assert len(ours.nodes) > 255 and len(sharing.nodes) > 1
    score, expected = on_both(sharing.evaluate, site, duck, source)
    assert score.confusion == expected.confusion


def test_names_may_have_quotes_dots_and_variables(site, duck):
    if site.dialect == "bigquery":
        pytest.skip("BigQuery allows none of these in a column's name.")
    columns = {'a"b`c': "integer", "a.b": "varchar", "${x}": "double", "y": "varchar"}
    rows = [(n % 2, f"v{n % 3}", 1.5 + n % 5, f"k{n % 6}") for n in range(60)]
    table, options = f"odd_{site.dialect}", {"weight": "${x}", "algorithm": "id3"}
    for where in (site, duck):
        where.create(table, columns, rows)
    ours, theirs = on_both(sqlgain.grow, site, duck, table, "y", **options)
    assert_same_tree(ours, theirs)
    assert ours.evaluate(table, db=site.db).accuracy == 1


def test_a_sampled_tree_counts_every_row(site):
    if not site.has_working_tables:
        with pytest.raises(sqlgain.SqlgainError, match=r"needs a working table.*scratch_schema"):
            sqlgain.grow("large", "y", db=site.db, sample=3000)
        return
    tree = sqlgain.grow("large", "y", db=site.db, sample=3000, max_depth=3)
    counts = ", ".join(f"count(case when {node.rule_sql} then y end)" for node in tree.nodes)
    assert list(site.run(f"select {counts} from large")[0]) == [n.row_count for n in tree.nodes]
    assert sum(n.row_count for n in tree.nodes[1:] if n.is_leaf) == tree.nodes[0].row_count
