"""Reads the events of a request into the form in which they are stored. This needs no store."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import msgpack

from lineage_backend.core.errors import BadInput, LineageError, TooLarge
from lineage_backend.core.limits import Limits, set_by
from lineage_backend.core.times import CLOCK_TOLERANCE, HOUR, format_time, now
from lineage_backend.model.content import size_of
from lineage_backend.model.sizes import WIDE
from lineage_backend.openlineage.documents import JsonDocument
from lineage_backend.openlineage.events import Event, time_of_id
from lineage_backend.openlineage.parse import parse_event
from lineage_backend.store.connection import packing
from lineage_backend.store.connection.ids import digest
from lineage_backend.store.events.appending import NewEvent
from lineage_backend.store.events.event_log import namespace_tag_of
from lineage_backend.store.events.parsed_events import pack_event

_BYTES_A_ROW = 300


class Arrival(NamedTuple):
    """An event as it is stored, and what tells how much work it will be."""

    stored: NewEvent
    length: int
    # The digest and the length of its SQL.
    query: tuple[bytes, int] | None
    warnings: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.stored.id


# Each event of a request in turn, or why it is refused.
Arrivals = list[Arrival | LineageError]


def read_arrivals(documents: Iterable[JsonDocument], limits: Limits) -> Arrivals:
    arrivals: Arrivals = []
    for document in documents:
        if len(arrivals) == (most := limits.batch_events):
            raise TooLarge(f"body: more than {most:,} events; {set_by('batch_events')}")
        try:
            arrivals.append(arrival_of(parse_event(document, limits)))
        except (BadInput, TooLarge) as error:
            # Without its traceback, which holds the whole event.
            arrivals.append(type(error)(str(error)))
    return arrivals


def arrival_of(event: Event) -> Arrival:
    warnings = (*event.warnings, *_clock_warnings(event))
    datasets, size = event.inputs + event.outputs, size_of(event)
    weight = 1 + size.rows + sum(len(d.schema.columns) + len(d.tags) for d in datasets if d.schema)
    parsed = pack_event(event) if weight <= WIDE else b""
    weight += len(parsed) // _BYTES_A_ROW
    properties: dict[str, object] = {
        "id": event.id,
        "body": packing.pack_text(event.text),
        "namespace": namespace_tag_of(event),
    }
    if weight > WIDE:
        parsed, weight, datasets = b"", 0, ()
    stored = NewEvent(
        id=event.id,
        properties=properties,
        parsed=parsed,
        weight=weight,
        run_id=event.run_id or event.id,
        size=size,
        likeness=int((_likeness(event) if parsed else event.id)[-15:], 16),
        job=event.job.name if event.job else None,
        is_dbt_model=bool(event.job and event.job.is_dbt_model),
        outputs=tuple(output.dataset for output in event.outputs) if parsed else (),
        claims=tuple((location, each.dataset) for each in datasets for location in each.claims),
    )
    query = event.job.query if event.job else None
    of_query = (query.digest, len(query.text)) if query else None
    return Arrival(stored, len(event.text), of_query, warnings)


def _likeness(event: Event) -> str:
    named = [
        [(d.dataset, d.column_lineage, d.lineage) for d in side]
        for side in (event.inputs, event.outputs)
    ]
    return digest(msgpack.encode([named, event.job and event.job.lineage]))


def _clock_warnings(event: Event) -> list[str]:
    if event.time - now() <= CLOCK_TOLERANCE:
        return []
    advice = "Until then it outranks later runs; `purge` removes it"
    return [f"{_in_the_future(event.time)}. {advice}"]


def is_too_far_ahead(event_id: str, limits: Limits) -> bool:
    return time_of_id(event_id) - now() > limits.future_hours * HOUR


def wrong_clock(event_id: str, limits: Limits) -> BadInput:
    return BadInput(
        f"{_in_the_future(time_of_id(event_id))}, by more than {limits.future_hours} h. "
        f"Check the producer's clock and time zone; {set_by('future_hours')}"
    )


def _in_the_future(time: int) -> str:
    return f"eventTime: {format_time(time)} is in the future by the server's clock"
