"""The dashboards among some datasets, or on them, and those that nobody views."""

from collections.abc import Iterable

from lineage_backend.catalog.charts import title_of
from lineage_backend.catalog.dashboards import dashboards_with_keys
from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.core.pages import Page
from lineage_backend.naming.dashboards import is_dashboard, is_dashboard_key
from lineage_backend.openlineage.facets import DASHBOARD, OWNERSHIP
from lineage_backend.store.catalog import listings
from lineage_backend.store.connection.generations import View
from lineage_backend_client.replies.common import DashboardReference

_NAMESPACES = Page(10_000)


class Dashboards:
    """Those that are among the datasets, and those known only to read one of them."""

    def __init__(self, view: View, keys: Iterable[str]) -> None:
        tables = datasets_with_keys(view, sorted(keys), only=[DASHBOARD, OWNERSHIP])
        alive = [each for each in tables if not each.lifecycle.deleted]
        self._stated = {each.key: _reference(each) for each in alive if is_dashboard(each.name)}
        stated = {each.key for each in tables}
        self._on = {each.key: set(each.dashboard_keys) - stated for each in tables}
        self._loaded = {e.key: e for e in references_to(view, set().union(*self._on.values()))}

    def among(self, keys: Iterable[str]) -> list[DashboardReference]:
        return sorted(
            (self._stated[key] for key in set(keys) if key in self._stated), key=_by_title
        )

    def on(self, keys: Iterable[str]) -> list[DashboardReference]:
        found = {each for key in keys for each in self._on.get(key, ())}
        return sorted((self._loaded[key] for key in found if key in self._loaded), key=_by_title)

    def reached(self, keys: set[str]) -> list[DashboardReference]:
        return sorted([*self.among(keys), *self.on(keys)], key=_by_title)


def references_to(view: View, keys: Iterable[str]) -> list[DashboardReference]:
    return [
        DashboardReference(own.uri, own.name, own.url or None, sorted(each.annotations.owners))
        for each in dashboards_with_keys(view, keys)
        for own in [each.summary]
    ]


def not_viewed(view: View) -> list[DashboardReference]:
    sites = (each.name for each in listings.terms(view, "namespace", _NAMESPACES))
    states = [listings.dataset_states(view, each) for each in filter(is_dashboard_key, sites)]
    keys = (view.ids.rules.key(n) for each in states for n in each if not each[n].is_dropped)
    found = datasets_with_keys(view, keys, only=[DASHBOARD, OWNERSHIP])
    return sorted((_reference(e) for e in found if e.facets[DASHBOARD].views == 0), key=_by_title)


def _reference(own: Dataset) -> DashboardReference:
    url, owners = own.facets[DASHBOARD].url, sorted(own.annotations.owners)
    return DashboardReference(own.key, title_of(own), url, owners)


def _by_title(each: DashboardReference) -> tuple[str, str]:
    return each.title, each.key
