"""One real Neo4j for the whole run, emptied for each test."""

import os
import signal
import sys
import threading
from dataclasses import replace

import docker
import neo4j
import pytest
from click.testing import CliRunner
from hypothesis import settings

from lineage_backend.api.app import create_app
from lineage_backend.api.settings import AppSettings
from lineage_backend.cli.main import main
from lineage_backend.core.limits import Limits
from lineage_backend.intake.waiting import Backlog
from lineage_backend.projection.projector import Projector
from lineage_backend.search import indexing
from lineage_backend.server.neo4j.jars import NEO4J_VERSION
from lineage_backend.store.connection.database import Address, Database
from lineage_backend.store.connection.migrations import migrate
from tests.support import keeping_plans
from tests.support.kafka import running_broker
from tests.support.programs import PROGRAM, Daemon, listening, serving

pytest.register_assert_rewrite(
    "tests.producers.expected",
    "tests.support.agreement",
    "tests.support.amundsen",
    "tests.support.catalog",
    "tests.support.graph",
    "tests.support.rules",
    "tests.support.traffic",
)

from tests.support.amundsen import Amundsen  # noqa: E402
from tests.support.catalog import Catalog  # noqa: E402
from tests.support.graph import GraphClient, catch_up  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The tests' Java processes live too briefly to repay the optimising compiler or G1.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")

# A shell starts background jobs deaf to Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

PASSWORD = "only-for-tests"


def docker_answers():
    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False


@pytest.fixture(scope="session")
def address(tmp_path_factory, request):
    if docker_answers():
        from testcontainers.community.neo4j import Neo4jContainer

        with Neo4jContainer(f"neo4j:{NEO4J_VERSION}-community", password=PASSWORD) as container:
            yield Address(container.get_connection_url(), password=PASSWORD)
    else:
        arguments = ("neo4j", "--data-dir", tmp_path_factory.mktemp("neo4j"), "--bolt-port", 0)
        # Among the extended tests are those of plans and of cost, which need fresh plans.
        is_quick = not any(test.get_closest_marker("extended") for test in request.session.items)
        program = [sys.executable, "-P", keeping_plans.__file__] if is_quick else PROGRAM
        with Daemon(
            *arguments, env={"LINEAGE_NEO4J_PASSWORD": PASSWORD}, program=program
        ) as daemon:
            yield Address(daemon.url, password=PASSWORD)


@pytest.fixture(scope="session")
def database(address):
    with Database(address) as database:
        migrate(database)
        yield database


@pytest.fixture(scope="session")
def projector(database):
    """It works only when a test's own reads wake it, and so leaves real servers to themselves."""
    projector = Projector(database, indexing.write_some, polls=False)
    with projector.running():
        yield projector


@pytest.fixture
def waits(database, projector):
    return Backlog(database, projector.wakeup.ring)


@pytest.fixture
def empty_store(database, waits):
    """Empties the store before the test, and again when called."""

    def empty():
        # The projector may still be at work on what the test before has sent.
        catch_up(waits)
        database.run(
            "MATCH (store:LineageStore) SET store.writes = store.writes + 1 "
            "REMOVE store.live_rules, store.arrived, store.backups, store.restoring, "
            "store.outdated "
            "WITH store MATCH (n) WHERE NOT n:LineageStore AND NOT n:LineageLease DETACH DELETE n"
        )

    empty()
    return empty


@pytest.fixture(scope="session")
def app_with(database, projector):
    return lambda settings: create_app(
        database, replace(settings, health_seconds=120), projector.wakeup.ring
    )


@pytest.fixture(scope="session")
def app(app_with):
    return app_with(AppSettings(Limits(body_mb=16)))


@pytest.fixture
def graph(app, empty_store):
    return GraphClient(app.test_client())


@pytest.fixture
def catalog(graph):
    return Catalog(graph.client)


@pytest.fixture
def amundsen(graph):
    return Amundsen(graph.client)


@pytest.fixture(scope="module")
def running_server(address, database):
    """Not left running for other modules: its projector would take their events."""
    with serving(address, "--workers", 3, "--max-body-mb", 2) as server:
        yield server


@pytest.fixture
def server(running_server, empty_store):
    """`serve` with three workers, on the store that `graph` reads."""
    return running_server


@pytest.fixture
def session(address):
    auth = (address.user, address.password)
    with (
        neo4j.GraphDatabase.driver(address.uri, auth=auth, notifications_min_severity="OFF") as d,
        d.session() as session,
    ):
        yield session


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    with running_broker(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


@pytest.fixture
def limited(app_with, empty_store):
    """A client of an app with other limits."""
    return lambda **most: GraphClient(app_with(AppSettings(Limits(**most))).test_client())


@pytest.fixture
def url(app, graph):
    """Where the app listens. It is no `serve`, so one with other rules may start beside it."""
    with listening(app) as url:
        yield url


@pytest.fixture
def cli(url, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder, against the app."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(
        main, [*arguments, "--url", url], catch_exceptions=False
    )


@pytest.fixture
def slow_search(empty_store, monkeypatch):
    """Search writes no document until someone waits for it."""

    def once_awaited(*given):
        awaited.wait(60)
        return write(*given)

    def awaiting(*given):
        awaited.set()
        await_search(*given)

    awaited, write, await_search = threading.Event(), indexing._write, Backlog.await_search
    monkeypatch.setattr(indexing, "_write", once_awaited)
    monkeypatch.setattr(Backlog, "await_search", awaiting)
    yield
    awaited.set()
