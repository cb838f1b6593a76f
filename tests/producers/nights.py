"""Thirteen nights of a dbt project and a Spark job, broken as pipelines break.

They are run one after another, and each night's events are then moved to 02:00 of its own day.
"""

import json
import subprocess

from lineage_backend.core.times import DAY, format_time, parse_time
from tests.producers.dbt_project import PROJECT_FILES, write_files
from tests.producers.running import JOBS, spark_submit, tool_environment

FIRST_NIGHT = parse_time("2026-03-01T02:00:00Z")
_SCHEMA = """
version: 2
models:
  - name: stg_orders
    config: {meta: {owner: ada}}
    columns:
      - {name: order_id, data_tests: [unique, not_null]}
      - name: status
        data_tests: [{accepted_values: {arguments: {values: [paid]}, config: {severity: warn}}}]
  - name: fct_orders
    config: {meta: {owner: bo}}
    columns: [{name: order_id, data_tests: [unique, not_null]}]
  - name: revenue
    columns: [{name: country, data_tests: [unique, not_null]}]
"""
_ORDERS = "id,country,cents,status\n1,NL,2000,paid\n2,BE,500,paid\n"
_STAGED = "select id as order_id, country, {} status from {{{{ ref('raw_orders') }}}}"
_TABLE = "{{ config(materialized='table') }} "
_HEALTHY = PROJECT_FILES | {
    "seeds/raw_orders.csv": _ORDERS,
    "models/schema.yml": _SCHEMA,
    "models/stg_orders.sql": _TABLE + _STAGED.format("cents / 100 as amount,"),
    "models/fct_orders.sql": _TABLE
    + "select order_id, country, amount from {{ ref('stg_orders') }}",
    "models/revenue.sql": _TABLE
    + "select country, sum(amount) as revenue from {{ ref('fct_orders') }} group by 1",
    "tests/no_negative_revenue.sql": "select * from {{ ref('revenue') }} where revenue < 0",
}
_TWICE = {"seeds/raw_orders.csv": _ORDERS + "2,BE,500,paid\n"}
_LOGS = "--consume-structured-logs"
# Each night's changed files, and its commands.
_DBT_NIGHTS = [
    *[({}, ["build"])] * 4,
    (_TWICE, ["build"]),
    (_TWICE, ["build -s not_null_stg_orders_order_id"]),
    ({}, ["seed", "run", "test"]),
    ({"models/stg_orders.sql": _TABLE + _STAGED.format("country::int as amount,")}, ["build"]),
    ({}, [f"{_LOGS} build"]),
    ({"seeds/raw_orders.csv": _ORDERS + "3,NL,100,open\n"}, ["build"]),
    ({"models/stg_orders.sql": _TABLE + _STAGED.format("")}, [f"{_LOGS} build"]),
    *[({}, ["build"])] * 2,
]
_SPARK_ROWS = [100, 104, 97, 101, 99, 0, 0, 0, 102, "kill", 98, 103, 100]


def run_dbt_nights(tools, folder):
    for night, (changed, commands) in enumerate(_DBT_NIGHTS, start=1):
        write_files(folder, _HEALTHY | changed)
        env = tool_environment(tools) | {
            "OPENLINEAGE__TRANSPORT__TYPE": "file",
            "OPENLINEAGE__TRANSPORT__APPEND": "true",
            "OPENLINEAGE__TRANSPORT__LOG_FILE_PATH": str(folder / f"dbt_{night}.ndjson"),
            "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        }
        for command in commands:
            subprocess.run([tools / "dbt-ol", *command.split()], cwd=folder, env=env, check=False)
    return _dated(folder, "dbt")


def run_spark_nights(tools, folder):
    nights = [f"{night}:{rows}" for night, rows in enumerate(_SPARK_ROWS, start=1)]
    restart = _SPARK_ROWS.index("kill") + 1
    for some in (nights[:restart], nights[restart:]):
        command = [
            *spark_submit(tools, folder, "http://127.0.0.1"),
            JOBS / "spark_nights.py",
            *some,
        ]
        subprocess.run(command, cwd=folder, env=tool_environment(tools), check=False, timeout=900)
    return _dated(folder, "spark")


def _dated(folder, producer):
    events = []
    for night in range(len(_SPARK_ROWS)):
        text = (folder / f"{producer}_{night + 1}.ndjson").read_text().replace(str(folder), "/shop")
        own = [json.loads(line) for line in text.splitlines()]
        shift = FIRST_NIGHT + night * DAY - min(parse_time(e["eventTime"]) for e in own)
        events += (e | {"eventTime": format_time(parse_time(e["eventTime"]) + shift)} for e in own)
    return events
