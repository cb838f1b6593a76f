"""The features and the people that a change reaches, as far as only databuilder knows them.

Of both it is known which tables they use, and not which columns.
"""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from lineage_backend.amundsen.resources import linked
from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.features import feature_summary
from lineage_backend.catalog.loaded_resources import LoadedResource, loaded_with_keys
from lineage_backend.core.walk import Path, walk
from lineage_backend.store.catalog import listings
from lineage_backend.store.connection.generations import View
from lineage_backend_client.replies.changes import Affected
from .rows import Hit, Reach, past_the_table, row_of


def feature_rows(view: View, found: Reach, tables: dict[str, Dataset]) -> Iterator[Affected]:
    firsts: dict[str, Hit] = {}
    for hit, table in _best_first(found, tables, "nothing says which columns a feature uses"):
        for node in linked(table.links, "HAS_DOWNSTREAM", "Feature"):
            firsts.setdefault(node.key, hit)
    features: dict[str, LoadedResource] = {}

    def made_of(keys: list[str], _: int) -> dict[str, list[str]]:
        features.update((each.node.key, each) for each in loaded_with_keys(view, "Feature", keys))
        links = {key: features[key].links if key in features else [] for key in keys}
        return {
            key: [n.key for n in linked(links[key], "HAS_DOWNSTREAM", "Feature")] for key in keys
        }

    for key, path in walk(map(Path, firsts), made_of).paths.items():
        if key in features:
            summary, owners = feature_summary(features[key]), features[key].annotations.owners
            name = summary.feature_group, summary.name
            row = row_of("feature", key, name, firsts[path.nodes[0]], sorted(owners), None)
            yield replace(row, distance=row.distance + len(path.nodes), path=row.path + path.nodes)


def reader_rows(
    view: View, found: Reach, tables: dict[str, Dataset], listed: Collection[str]
) -> Iterator[Affected]:
    """The `listed` users are left out. So is a doubt about a table whose queries a log shows."""
    read = {key: table for key, table in tables.items() if table.annotations.reads}
    logged, seen = listings.reads_by_user(view, [each.id for each in read.values()]), set(listed)
    for hit, table in _best_first(found, read, "nothing says which columns its readers use"):
        for user, count in table.annotations.reads.items():
            if count and user not in seen and (hit.certain or table.id not in logged):
                seen.add(user)
                row = past_the_table(row_of("user", None, ("", user), hit, [], None))
                yield replace(row, queries=count)


def _best_first(found: Reach, tables: dict[str, Dataset], doubt: str) -> list[tuple[Hit, Dataset]]:
    """The `doubt` goes to the tables that are affected only in some columns."""
    hits = {
        key: hit if found.used.get(key) is None else Hit(hit.path, doubt)
        for key, table in tables.items()
        if table.links and (hit := found.tables[key])
    }
    return [(hits[key], tables[key]) for key in sorted(hits, key=lambda k: (hits[k].rank, k))]
