"""`serve` and `neo4j`: start the parts, keep them running, stop them in order."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from lineage_backend.api.settings import AppSettings
from lineage_backend.core.errors import LineageError, Unavailable
from lineage_backend.intake.arrivals import arrival_of
from lineage_backend.intake.waiting import Backlog
from lineage_backend.intake.writer import Writer
from lineage_backend.naming.rules import DEFAULT_RULES, Rules
from lineage_backend.outbound.alerts.watcher import AlertSettings, Watcher
from lineage_backend.outbound.forwarding.forwarder import Forwarder, forwarding
from lineage_backend.outbound.forwarding.targets import Target
from lineage_backend.projection.projector import Projector
from lineage_backend.search import indexing
from lineage_backend.store.connection.database import Address, Database
from lineage_backend.store.connection.disk import Disk
from lineage_backend.store.connection.migrations import migrate
from . import ports
from .demo.week import demo_events
from .disk_watch import DiskWatch
from .logs import LogSettings, log_to_stderr
from .maintenance import Maintenance
from .memory import keep_tidy
from .neo4j.process import ManagedNeo4j, Neo4jOptions, managed_neo4j
from .other_servers import serving_with
from .processes import Child, keep_running, until_stopped
from .scheduled_syncs import ScheduledSource, ScheduledSyncs
from .warm_up import begin_warm_up
from .web import Gunicorn, WebSettings

_log = logging.getLogger(__name__)
_PATIENCE_S = 15


@dataclass(frozen=True)
class ServeOptions:
    host: str
    port: int
    workers: int
    demo: bool
    neo4j: Address | Neo4jOptions
    app: AppSettings
    log: LogSettings
    rules: Rules = DEFAULT_RULES
    targets: tuple[Target, ...] = ()
    min_free_mb: int = 100
    alerts: AlertSettings = field(default_factory=AlertSettings)
    sources: Sequence[ScheduledSource] = ()
    sync_settings: Mapping[str, str] = field(default_factory=dict, repr=False)


def serve(options: ServeOptions, on_ready: Callable[[int], str]) -> None:
    """Serve until a signal comes. `on_ready` is given the port, and returns the local URL."""
    log_to_stderr(options.log)
    forwarders = [Forwarder(target) for target in options.targets]
    with until_stopped(), ExitStack() as running:
        # Checked now and opened last: until then a client is refused, not left hanging.
        ports.free_port(options.host, options.port, "--port")
        gunicorn = running.enter_context(Gunicorn())
        address, database, disk, chores = _connect(options, running)
        projector = Projector(database, indexing.write_some)
        waits = Backlog(database, projector.wakeup.ring)
        maintenance = Maintenance(waits)
        with _naming_the_options(address):
            database.await_answer()
            migrate(database, options.app.limits.future_hours)
            begin_warm_up(database)
            running.enter_context(serving_with(database, options.rules))
            maintenance.prepare(options.rules)
            keep_tidy()
            running.enter_context(forwarding(database, forwarders))
            running.enter_context(projector.running())
            if options.demo:
                _load_demo(waits)

        listener = ports.listen(options.host, options.port, "--port")
        app = replace(options.app, disk=disk)
        settings = WebSettings(address, options.workers, app, options.log)
        start = partial(gunicorn.start, listener, projector.wakeup, settings)
        web = running.enter_context(Child("gunicorn", start, lambda: "See above."))
        running.enter_context(listener)
        url = on_ready(listener.getsockname()[1])
        if options.alerts.rules:
            watcher = Watcher(waits, options.alerts, app.retention, app.public_url or url)
            running.enter_context(watcher.running())
        if options.sources:
            syncs = ScheduledSyncs(
                database, options.sources, {**options.sync_settings, "LINEAGE_URL": url}
            )
            running.enter_context(syncs.running())
        keep_running([*chores, web.revive, maintenance.step])


def serve_neo4j(options: Neo4jOptions, on_ready: Callable[[str], None]) -> None:
    """Run only the managed Neo4j until a signal comes. `on_ready` is told how to connect."""
    log_to_stderr(LogSettings())
    with until_stopped(), managed_neo4j(options) as neo4j:
        on_ready(_how_to_connect(neo4j))
        keep_running([neo4j.child.revive])


def _connect(
    options: ServeOptions, running: ExitStack
) -> tuple[Address, Database, Disk | None, list[Callable[[], None]]]:
    """A managed Neo4j is started here. It has a disk to watch, and a chore that revives it."""
    if isinstance(options.neo4j, Address):
        return options.neo4j, running.enter_context(Database(options.neo4j)), None, []
    neo4j = running.enter_context(managed_neo4j(options.neo4j))
    _log.info("%s", _how_to_connect(neo4j))
    database = running.enter_context(Database(neo4j.address))
    disk = Disk(str(neo4j.folder.path), options.min_free_mb)
    return neo4j.address, database, disk, [DiskWatch(disk, neo4j.child, database).revive]


def _load_demo(waits: Backlog) -> None:
    """The first look at it should not have to wait."""
    Writer(waits).append([arrival_of(event) for event in demo_events()])
    with suppress(Unavailable):
        waits.await_acknowledged(_PATIENCE_S)
        waits.await_search(_PATIENCE_S)


@contextmanager
def _naming_the_options(address: Address) -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        raise LineageError(
            f"{error}\nCheck --neo4j-uri ({address.uri}), --neo4j-user, --neo4j-database "
            "and LINEAGE_NEO4J_PASSWORD."
        ) from None


def _how_to_connect(neo4j: ManagedNeo4j) -> str:
    return (
        f"Neo4j is ready at {neo4j.address.uri} (user {neo4j.address.user}, "
        f"password in {neo4j.folder.password_file})"
    )
