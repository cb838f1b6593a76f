"""Which tables a rule watches."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.openlineage.facets import OWNERSHIP, TAGS
from lineage_backend.store.catalog import search_index
from lineage_backend.store.catalog.search_index import TableFilter
from lineage_backend.store.connection.generations import View
from lineage_backend_client.replies.alerts import AlertRule

AFFECTED_SHOWN = 50


def watched_tables(view: View, rule: AlertRule) -> list[Dataset]:
    listed = search_index.tables(view, TableFilter())
    keys = (e.key for e in listed if _is_among(rule, e.name, e.owners, e.tags))
    found = datasets_with_keys(view, sorted(keys), only=[OWNERSHIP, TAGS])
    return [each for each in found if each.hidden_since is None and watches(rule, each)]


def watches_all(rule: AlertRule) -> bool:
    return not (rule.names or rule.owners or rule.tags or rule.dashboards)


def watches(rule: AlertRule, table: Dataset) -> bool:
    own = table.annotations
    return _is_among(rule, table.name.name, own.owners, [*own.tags, *own.badges])


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower(), each.lower()) for each in patterns)


def _is_among(rule: AlertRule, name: str, owners: Iterable[str], tags: Iterable[str]) -> bool:
    return (
        watches_all(rule)
        or matches(name, rule.names)
        or not _folded(owners).isdisjoint(_folded(rule.owners))
        or not _folded(tags).isdisjoint(_folded(rule.tags))
    )


def _folded(names: Iterable[str]) -> set[str]:
    return set(map(str.casefold, names))
