"""Real Spark, dbt and Airflow against a running server. Spark needs Java 17 on the PATH."""

import pytest

from tests.producers import dbt_stars
from tests.producers.dbt_project import DBT, DUCKDB, dbt_ol, run_dbt, write_files
from tests.producers.expected import (
    DBT_FINDINGS,
    SPARK_FINDINGS,
    assert_airflow_graph,
    assert_dbt_graph,
    assert_each_nights_first_finding,
    assert_one_outage,
    assert_one_partitioned_table,
    assert_spark_graph,
)
from tests.producers.nights import run_dbt_nights, run_spark_nights
from tests.producers.running import AIRFLOW, SPARK, airflow_running, run_spark
from tests.support.programs import command, install, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    return install(tmp_path_factory.mktemp("spark"), *SPARK)


@pytest.fixture(scope="module")
def dbt(tmp_path_factory):
    return install(tmp_path_factory.mktemp("dbt"), *DBT)


def test_spark_creates_overwrites_renames_and_drops_beside_a_stream(spark, server, graph, tmp_path):
    run_spark(spark, tmp_path, server.url)
    assert_spark_graph(graph, tmp_path)


def test_sparks_partitions_and_globs_are_one_table(spark, server, graph, tmp_path):
    run_spark(spark, tmp_path, server.url, "spark_partitions.py")
    assert_one_partitioned_table(graph, tmp_path)


def test_a_dbt_model_that_is_rewired_has_only_its_new_edges_in_each_mode(
    dbt, server, graph, tmp_path
):
    for source in run_dbt(dbt, tmp_path / "shop", server.url):
        assert graph.upstream("shop.main.revenue", namespace=DUCKDB) == {f"shop.main.{source}"}
    assert_dbt_graph(graph)


def test_dbts_events_and_its_target_folder_give_every_column_edge(
    dbt, server, graph, empty_store, tmp_path
):
    write_files(tmp_path, dbt_stars.FILES)
    for mode in (["build"], ["--consume-structured-logs", "build"]):
        dbt_ol(dbt, tmp_path, server.url, *mode)
        dbt_stars.assert_as_a_person_would_draw(graph)
        empty_store()
    assert (
        command("load", tmp_path / "target", "--namespace", DUCKDB, "--url", server.url).returncode
        == 0
    )
    dbt_stars.assert_as_a_person_would_draw(graph)


def test_an_airflow_dag_stands_over_its_tasks_and_their_spark_jobs(spark, server, graph, tmp_path):
    def ended(job):
        reply = graph.client.get(f"/api/v1/namespaces/airflow/jobs/{job}")
        return reply.status_code == 200 and reply.json["latestRun"]["endedAt"]

    with airflow_running(install(tmp_path / "venv", *AIRFLOW), spark, tmp_path, server.url):
        wait_until(lambda: ended("nightly") and ended("nightly.check"), seconds=600)
    assert_airflow_graph(graph, tmp_path)


def test_a_failing_spark_job_under_an_airflow_task_is_one_cause(spark, server, graph, tmp_path):
    def has_failed():
        return "nightly" in [
            e["name"] for e in graph.client.get("/api/v1/graph/jobs?state=FAIL").json["jobs"]
        ]

    tools = install(tmp_path / "venv", *AIRFLOW)
    with airflow_running(tools, spark, tmp_path, server.url, "spark_failing.py"):
        wait_until(has_failed, seconds=600)
    (tmp_path / "events.ndjson").write_bytes(graph.client.get("/api/v1/events/export").data)
    assert_one_outage(graph)


def test_each_broken_night_of_dbt_has_its_one_cause(dbt, graph, tmp_path):
    assert_each_nights_first_finding(graph, run_dbt_nights(dbt, tmp_path), "revenue", DBT_FINDINGS)


def test_each_broken_night_of_spark_has_its_one_cause(spark, graph, tmp_path):
    events = run_spark_nights(spark, tmp_path)
    assert_each_nights_first_finding(graph, events, "lake/totals", SPARK_FINDINGS)
