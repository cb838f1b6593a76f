"""Where the latest facet of each name is. The facet itself stays in its stored event."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.openlineage.events import Event, EventDataset


class FacetLocation(Struct, frozen=True, order=True, array_like=True, gc=False):
    """The greatest is the latest. `section` is `run`, `job`, or a dataset's field such as `facets`.

    `position` counts an event's inputs first, then its outputs.
    """

    time: int
    rank: int
    event_id: str
    position: int
    section: str
    facet_digest: int = 0


FacetLocations = dict[str, FacetLocation]


def location_in(event: Event, section: str, position: int = 0) -> FacetLocation:
    return FacetLocation(event.time, int(event.type), event.id, position, section)


def locations_in(
    names: Sequence[str], event: Event, section: str, position: int = 0
) -> FacetLocations:
    return dict.fromkeys(names, location_in(event, section, position)) if names else {}


def locations_of(given: EventDataset, event: Event) -> FacetLocations:
    """Return those of a dataset's own facets, with the digests of those that have one."""
    found = locations_in(given.facets, event, "facets", given.position)
    for name, digest in given.facet_digests.items():
        found[name] = replace(found[name], facet_digest=digest)
    return found


def latest_locations(a: FacetLocations, b: FacetLocations) -> FacetLocations:
    if not (a and b):
        return a or b
    return a | {name: at for name, at in b.items() if name not in a or at > a[name]}
