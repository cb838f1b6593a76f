"""Takes several events at once, from HTTP or Kafka: the good are stored, and the bad reported."""

import logging
from collections.abc import Iterable
from typing import NamedTuple

from lineage_backend.core.errors import BadInput, TooLarge
from lineage_backend.core.limits import set_by
from lineage_backend.openlineage.documents import JsonDocument
from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.parse import parse_event
from .writer import Failure, Writer

_log = logging.getLogger(__name__)


class Report(NamedTuple):
    """`failed` and `warnings` go by index, from 0."""

    received: int
    failed: dict[int, Failure]
    warnings: list[tuple[int, str]]


def take(documents: Iterable[JsonDocument], writer: Writer) -> Report:
    events: dict[int, Event] = {}
    failed: dict[int, Failure] = {}
    most = writer.limits.batch_events
    for index, document in enumerate(documents):
        if index == most:
            raise TooLarge(f"body: more than {most:,} events; {set_by('batch_events')}")
        try:
            events[index] = parse_event(document, writer.limits)
        except (BadInput, TooLarge) as error:
            failed[index] = Failure(str(error), retriable=False)
        else:
            log_warnings(events[index])
    received, failures = len(events) + len(failed), writer.write(list(events.values()))
    failed |= {index: failures[e.id] for index, e in events.items() if e.id in failures}
    warnings = [(index, text) for index, event in events.items() for text in event.warnings]
    return Report(received, dict(sorted(failed.items())), warnings)


def log_warnings(event: Event) -> None:
    if event.warnings:
        # As a repr, so that names from the event cannot forge a line of the log.
        _log.warning("Event of job %r: %r", event.job and event.job.name.name, event.warnings)
