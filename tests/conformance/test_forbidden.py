"""The checks that stand between every test's statements and a warehouse's stand-in."""

import pytest

from tests.servers.forbidden import forbidden_in_bigquery, forbidden_in_snowflake

COUNTING_UP = (
    "with recursive r as (select 1 as n union all select {} from r where n < 9) select n from r"
)


@pytest.mark.parametrize(
    ("sql", "fault"),
    [
        ("select sum(x) over w from t window w as (order by x)", "named window"),
        ("select x & 1, x >> 2 from t", "operator"),
        ("select x // 2 from t", "operator"),
        ("select count(*) filter (where x > 1) from t", "FILTER"),
        ("with a as materialized (select 1) select * from a", "MATERIALIZED"),
        ("select 1 as sample", "reserved word"),
        ("select cast(x as hugeint) from t", "type"),
        ("select x is true from t", "IS TRUE"),
        ("select row_number() over (partition by x) from t", "without ORDER BY"),
        ("select sum(x) over (rows unbounded preceding) from t", "frame without"),
        ("select list_position([1], x) from t", "function list_position"),
        ('select code from (select 1 as "code")', "without quotes"),
        (COUNTING_UP.format("max(n) + 1"), "recursive"),
        pytest.param("select 1" + " " * 1_000_000, "1 MB", id="long"),
    ],
)
def test_snowflake_forbids(sql, fault):
    assert fault in " ".join(forbidden_in_snowflake(sql))


@pytest.mark.parametrize(
    ("sql", "fault"),
    [
        (f"select * from ({COUNTING_UP.format('n + 1')}) as inner_query", "inside a query"),
        (COUNTING_UP.format("max(n) + 1"), "recursive"),
        ("select cast(x as numeric(8, 2)) from t", "size"),
        ("select cast(x as double) from t", "type"),
        ("select array_find(a, 1) from t", "function array_find"),
        pytest.param("select 1" + " " * 2**20, "1,024K", id="long"),
    ],
)
def test_bigquery_forbids(sql, fault):
    assert fault in " ".join(forbidden_in_bigquery(sql))


@pytest.mark.parametrize("check", [forbidden_in_bigquery, forbidden_in_snowflake])
def test_text_and_comments_are_not_taken_for_sql(check):
    assert check("select 'it\\'s f(x) & y' /* g(x) */ from t -- h(x)") == []
    assert check(COUNTING_UP.format("n + 1")) == []
