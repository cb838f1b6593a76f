"""A dbt project on DuckDB, run in each of `dbt-ol`'s modes and rewired in between."""

import subprocess

from tests.producers.running import tool_environment

DBT = ["openlineage-dbt==1.54.*", "dbt-core<1.12", "dbt-duckdb<1.13"]
DUCKDB = "duckdb://shop.duckdb"
_SCHEMA = """
version: 2
models:
  - name: revenue
    config: {tags: [daily], meta: {owner: ada, tier: gold}}
    columns:
      - name: country
        data_tests: [not_null, {unique: {config: {store_failures: true}}}]
exposures:
  - name: weekly_sales
    type: dashboard
    url: https://bi.example.com/weekly
    owner: {name: Bo}
    depends_on: ["ref('revenue')"]
"""
PROJECT_FILES = {
    "dbt_project.yml": "name: shop\nversion: 1.0.0\nprofile: shop\n",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}\n",
}
_FILES = PROJECT_FILES | {
    "models/schema.yml": _SCHEMA,
    **{f"models/orders_{v}.sql": "select 'NL' as country, 20 as amount" for v in "abc"},
    "models/revenue.sql": "select * from {{ ref('paid') }}",
}
# Each with the table that the ephemeral model `paid` then reads.
MODES = [
    (["run"], "orders_a"),
    (["--consume-structured-logs", "build", "-s", "paid+"], "orders_b"),
    (["build", "-s", "paid+"], "orders_c"),
]


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def dbt_ol(tools, folder, url, *arguments, check=True):
    env = {"OPENLINEAGE_URL": url, "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    command = [tools / "dbt-ol", *arguments]
    subprocess.run(command, cwd=folder, env=tool_environment(tools) | env, check=check)


def run_dbt(tools, folder, url):
    """Yield after each mode."""
    for arguments, source in MODES:
        paid = f"{{{{ config(materialized='ephemeral') }}}} select * from {{{{ ref('{source}') }}}}"
        write_files(folder, _FILES | {"models/paid.sql": paid})
        dbt_ol(tools, folder, url, *arguments)
        yield source
