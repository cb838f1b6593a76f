"""Fetches facets from the stored events. A summary keeps only where each facet is."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from operator import itemgetter
from typing import Any

from lineage_backend.model.facet_locations import FacetLocation, FacetLocations
from lineage_backend.openlineage.facets import Facets, SomeFacets
from lineage_backend.openlineage.parse import shown_value
from lineage_backend.store.connection.generations import View
from lineage_backend.store.events import event_log
from .spool import Spool


class FacetLoader:
    """Gathers the facets that a reply needs, so that each event is fetched once.

    Most runs repeat a schema. Of the facets with one digest only the latest is fetched and read,
    since a prune takes that one last.
    """

    def __init__(self, view: View) -> None:
        self._view = view
        self._alike = defaultdict[tuple[str, Hashable], list[tuple[FacetLocation, Facets]]](list)

    def add(self, locations: FacetLocations, only: SomeFacets | None = None) -> Facets:
        """The result is empty until `load` is called."""
        facets = Facets()
        for name in locations if only is None else {facet.name for facet in only}:
            if location := locations.get(name):
                self._alike[name, location.facet_digest or location].append((location, facets))
        return facets

    def load(self) -> None:
        spool, wanted = Spool(), defaultdict(list)
        for (name, _), alike in self._alike.items():
            alike.sort(key=itemgetter(0))
            wanted[alike[-1][0].event_id].append((name, alike))
        for event_id, text in event_log.texts_of(self._view.runner, wanted):
            event = shown_value(text)
            spool.note(text)
            for name, (*others, (location, latest)) in wanted[event_id]:
                facet = _facets_at(event, location.section, location.position)[name]
                if facet.get("_deleted") is not True:
                    latest.raw[name] = spool.keep(facet)
                    for _, facets in others:
                        facets.borrow(name, latest)


def load_facets(
    view: View, listed: Iterable[FacetLocations], only: SomeFacets | None = None
) -> list[Facets]:
    loader = FacetLoader(view)
    found = [loader.add(locations, only) for locations in listed]
    loader.load()
    return found


def _facets_at(event: dict[str, Any], section: str, position: int) -> Any:
    if section in ("run", "job"):
        return event[section]["facets"]
    inputs = event.get("inputs") or []
    if position < len(inputs):
        return inputs[position][section]
    outputs = event["outputs"] if event.get("job") else [event["dataset"]]
    return outputs[position - len(inputs)][section]
