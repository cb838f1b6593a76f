"""Events as the backlog keeps them. Decoding one takes a fraction of the time of parsing it again.

The events of a run, and the readers of a table, describe it alike. Such a description is decoded
once for a whole batch, and what the rules work out from it is then shared too.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from msgspec import Raw, Struct, msgpack
from msgspec.structs import replace

from lineage_backend.openlineage.events import Event, EventDataset
from ..connection.packing import Packing


class _Mention(Struct, array_like=True):
    """A packed `EventDataset`, and those of its fields that differ from event to event."""

    description: bytes
    position: int
    io_facets: tuple[str, ...]
    rows: float | None


class _Packed(NamedTuple):
    event: Event
    inputs: list[_Mention]
    outputs: list[_Mention]


_PACKED, _DATASET = msgpack.Decoder(_Packed), msgpack.Decoder(EventDataset)
# The events of one node of the backlog, by id.
TOGETHER = Packing(dict[str, Raw])


def pack_event(event: Event) -> bytes:
    inputs, outputs = (list(map(_mention, side)) for side in (event.inputs, event.outputs))
    rest = replace(event, text="", warnings=(), inputs=(), outputs=())
    return msgpack.encode(_Packed(rest, inputs, outputs))


def pack_together(packed: Mapping[str, bytes]) -> bytes:
    return TOGETHER.pack({event_id: Raw(each) for event_id, each in packed.items()})


def _mention(given: EventDataset) -> _Mention:
    description = msgpack.encode(replace(given, position=0, io_facets=(), rows=None))
    return _Mention(description, given.position, given.io_facets, given.rows)


class EventDecoder:
    def __init__(self) -> None:
        self._described = cache(_DATASET.decode)

    def decode(self, packed: Raw) -> Event:
        event, inputs, outputs = _PACKED.decode(packed)
        read, written = (tuple(map(self._dataset, side)) for side in (inputs, outputs))
        return replace(event, inputs=read, outputs=written)

    def _dataset(self, given: _Mention) -> EventDataset:
        shared = self._described(given.description)
        return replace(shared, position=given.position, io_facets=given.io_facets, rows=given.rows)
