"""dbt's exposures, in the shape of the dashboards that databuilder loads."""

from collections.abc import Iterable

from lineage_backend.amundsen.resources import Link, LoadedNode, Properties, Resource
from lineage_backend.openlineage.facets import EXPOSURE_KEYS
from lineage_backend.store.catalog import listings
from lineage_backend.store.connection.generations import View
from lineage_backend.store.connection.ids import resource_id


def exposures(view: View, keys: Iterable[str]) -> dict[str, tuple[LoadedNode, list[Link]]]:
    """Return those that exist, by id. Of the tables of one, the last to report it describes it."""
    exposed = listings.exposed(view, (key for key in keys if key.startswith(EXPOSURE_KEYS)))
    reports = sorted(
        (metadata.latest_exposures[0], table, exposure)
        for key, table, summary in exposed
        if (metadata := summary.metadata) and metadata.latest_exposures
        for exposure in metadata.exposures
        if exposure.key == key
    )
    found: dict[str, tuple[LoadedNode, list[Link]]] = {}
    for _, table, exposure in reports:
        node = as_loaded("Dashboard", exposure.key, name=exposure.name, dashboard_url=exposure.url)
        group = as_loaded("Dashboardgroup", exposure.key.rpartition("/")[0], name=exposure.project)
        links = found[node.id][1] if node.id in found else [_link("DASHBOARD_OF", group)]
        links.append(_link("DASHBOARD_WITH_TABLE", as_loaded("Table", table)))
        found[node.id] = node, links
    return found


def as_loaded(label: str, key: str, **properties: str) -> LoadedNode:
    given = Properties(properties | {"published_tag": "events"})
    return LoadedNode(resource_id(Resource(label, key)), label, key, given)


def _link(kind: str, to: LoadedNode) -> Link:
    return Link(kind, Properties({}), to)
