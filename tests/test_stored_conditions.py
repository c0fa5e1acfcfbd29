"""A stored `where` keeps its tests of columns, and loses its secrets."""

import pytest

from sqlgain.text import sql_without_secrets


@pytest.mark.parametrize("where", ["token=3", "a='x' and (api_key=b or sig=1)", '"token"=3'])
def test_a_column_named_like_a_secret_is_kept(where):
    assert sql_without_secrets(where) == where


@pytest.mark.parametrize(
    "where",
    [
        "token=3 and a in (from 'https://example.org/a?token={}')",
        "a in (from postgres_scan('user=ann password={}', 'public', 't'))",
        "a <> 'it''s' and b <> 'postgresql://ann:{}@db/shop'",
        "a <> e'it\\'s' and b <> 'password={}'",
        'a in (from "s3://b/f.csv?s3_secret_access_key={}")',
        "a <> $q$it's password={} $q$",
        "a = 1 -- it's password={}",
        "a = 1 /* password={} */",
    ],
)
def test_a_secret_in_a_string_or_comment_is_masked(where):
    assert sql_without_secrets(where.format("hunter2")) == where.format("***")
