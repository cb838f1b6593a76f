"""The latest facet of each name wins. Only its place is kept: the facet stays in its event."""

from collections.abc import Sequence

from msgspec import Struct

from lineage_backend.events.model import Event


class Place(Struct, frozen=True, order=True, array_like=True, gc=False):
    """The greatest is the latest. `section` and `position` are those of `facets_at`."""

    time: int
    rank: int
    event_id: str
    position: int
    section: str
    wording: int = 0


Places = dict[str, Place]


def place_in(event: Event, section: str, position: int = 0) -> Place:
    return Place(event.time, int(event.type), event.id, position, section)


def places(names: Sequence[str], event: Event, section: str, position: int = 0) -> Places:
    return dict.fromkeys(names, place_in(event, section, position)) if names else {}


def latest_places(a: Places, b: Places) -> Places:
    if not (a and b):
        return a or b
    return a | {name: place for name, place in b.items() if name not in a or place > a[name]}
