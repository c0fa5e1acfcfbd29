"""Under dbt, as in Python, text is taken exactly as stored."""

import pytest

from tests.helpers.dbt_projects import Project, empty_warehouse

pytestmark = pytest.mark.dbt

CASE_BLIND = {
    "duckdb": "",
    "postgres": """
        create collation nocase (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    """,
}


@pytest.mark.parametrize("engine", CASE_BLIND)
def test_a_case_blind_collation_does_not_merge_values(engine, tmp_path):
    with empty_warehouse(engine, tmp_path) as warehouse:
        warehouse.run(f"""
            {CASE_BLIND[engine]}
            create table letters (x text collate nocase, y text collate nocase);
            insert into letters
            select x, x from (values ('a'), ('A')) as letters (x), generate_series(1, 20)""")
        (tmp_path / "project").mkdir()
        (tmp_path / "project/dbt_project.yml").write_text("{name: consumer, profile: consumer}")
        project = Project(tmp_path / "project", warehouse, "consumer")
        source = {"name": "raw", "schema": warehouse.schema, "tables": [{"name": "letters"}]}
        project.write("models/raw.yml", {"sources": [source]})
        project.write("models/ranking.sql", "{{ sqlgain.rank(source('raw', 'letters'), 'y') }}")
        project.succeed("build")
        assert warehouse.run("select gain from ranking") == [{"gain": pytest.approx(1)}]
