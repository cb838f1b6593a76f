"""`consume`: from Kafka into the store, until a signal comes."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from lineage_backend.connectors.kafka.consumer import EventConsumer, Sink, Subscription
from lineage_backend.core.errors import Unavailable
from lineage_backend.core.limits import Limits
from lineage_backend.ingest import intake
from lineage_backend.ingest.writer import Writer
from lineage_backend.openlineage.documents import JsonDocument
from lineage_backend.store.cypher_files import FORMAT
from lineage_backend.store.database import Address, Database
from lineage_backend.store.migrations import stored_format
from .logs import LogSettings, log_to_stderr
from .processes import stop_if_requested, until_stopped

_log = logging.getLogger(__name__)


def consume(
    subscription: Subscription, into: Sink | Address, limits: Limits, log: LogSettings
) -> None:
    log_to_stderr(log)
    opened = _direct(into, limits) if isinstance(into, Address) else nullcontext(into)
    with until_stopped(), opened as sink, EventConsumer(subscription, sink) as consumer:
        _log.info(
            "Consuming %s in the group %s", ", ".join(subscription.topics), subscription.group
        )
        while True:
            stop_if_requested()
            consumer.step(stop_if_requested)


@contextmanager
def _direct(address: Address, limits: Limits) -> Iterator[Sink]:
    def store(documents: Sequence[JsonDocument]) -> dict[int, str]:
        if stored_format(database) < FORMAT:
            raise Unavailable("The store is not ready: `lineage-backend serve` prepares it.")
        return {i: each.reason for i, each in intake.take(documents, writer).failed.items()}

    with Database(address) as database:
        writer = Writer(database, limits)
        yield store
