"""`serve` and `neo4j`: start the parts, keep them running, stop them in order."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from lineage_backend.api.settings import AppSettings
from lineage_backend.connectors.forwarding.forwarder import Forwarder, forwarding
from lineage_backend.connectors.forwarding.targets import Target
from lineage_backend.core.errors import LineageError, Unavailable
from lineage_backend.ingest.apply import apply_events
from lineage_backend.naming.key_rules import NO_RULES, KeyRules
from lineage_backend.store.database import Address, Database
from lineage_backend.store.migrations import migrate
from . import ports
from .demo.week import demo_events
from .logs import LogSettings, log_to_stderr
from .maintenance import Maintenance
from .neo4j.process import ManagedNeo4j, Neo4jOptions, managed_neo4j
from .processes import Child, keep_running, until_stopped
from .web import Gunicorn, WebSettings

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServeOptions:
    host: str
    port: int
    workers: int
    demo: bool
    neo4j: Address | Neo4jOptions
    app: AppSettings
    log: LogSettings
    key_rules: KeyRules = NO_RULES
    targets: tuple[Target, ...] = ()


def serve(options: ServeOptions, on_ready: Callable[[int], None]) -> None:
    """Serve until a signal comes. `on_ready` is given the port."""
    log_to_stderr(options.log)
    forwarders = [Forwarder(target) for target in options.targets]
    with until_stopped(), ExitStack() as running:
        # Checked now and opened last: until then a client is refused, not left hanging.
        ports.free_port(options.host, options.port, "--port")
        gunicorn, children = running.enter_context(Gunicorn()), []
        if isinstance(options.neo4j, Address):
            address = options.neo4j
        else:
            neo4j = running.enter_context(managed_neo4j(options.neo4j))
            _log.info("%s", _how_to_connect(neo4j))
            address = neo4j.address
            children.append(neo4j.child)
        database = running.enter_context(Database(address))
        maintenance = _prepare_store(database, address, options)

        running.enter_context(forwarding(database, forwarders))
        listener = ports.listen(options.host, options.port, "--port")
        settings = WebSettings(address, options.workers, options.app, options.log)
        start = partial(gunicorn.start, listener, settings)
        children.append(running.enter_context(Child("gunicorn", start, lambda: "See above.")))
        running.enter_context(listener)
        on_ready(listener.getsockname()[1])
        keep_running(children, maintenance.step)


def serve_neo4j(options: Neo4jOptions, on_ready: Callable[[str], None]) -> None:
    """Run only the managed Neo4j until a signal comes. `on_ready` is told how to connect."""
    log_to_stderr(LogSettings())
    with until_stopped(), managed_neo4j(options) as neo4j:
        on_ready(_how_to_connect(neo4j))
        keep_running([neo4j.child])


def _prepare_store(database: Database, address: Address, options: ServeOptions) -> Maintenance:
    maintenance = Maintenance(database)
    try:
        database.await_answer()
        migrate(database)
        maintenance.prepare(options.key_rules)
        if options.demo:
            database.transact(partial(apply_events, demo_events()))
    except Unavailable as error:
        raise LineageError(
            f"{error}\nCheck --neo4j-uri ({address.uri}), --neo4j-user, --neo4j-database "
            "and LINEAGE_NEO4J_PASSWORD."
        ) from None
    return maintenance


def _how_to_connect(neo4j: ManagedNeo4j) -> str:
    return (
        f"Neo4j is ready at {neo4j.address.uri} (user {neo4j.address.user}, "
        f"password in {neo4j.folder.password_file})"
    )
