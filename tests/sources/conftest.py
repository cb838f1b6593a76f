"""Real databases, each started once."""

import pytest

from benchmarks.databases import is_installed, running_database


def _server(engine, *settings):
    if not is_installed(engine):
        pytest.skip(f"needs a {engine} server")
    with running_database(engine, *settings) as server:
        yield server


@pytest.fixture(scope="module")
def postgres_server():
    yield from _server(
        "postgres",
        "shared_preload_libraries=pg_stat_statements,pg_cron",
        "pg_stat_statements.track=all",
        "cron.database_name=scheduled",
        "cron.launch_active_jobs=off",
    )


@pytest.fixture(scope="module")
def mariadb_server():
    yield from _server("mysql", "log-output=TABLE", "slow-query-log", "long-query-time=0")
