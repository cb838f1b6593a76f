"""Lists datasets by namespace, folder, owner and tag."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from lineage_backend.catalog.dataset import Dataset
from lineage_backend.catalog.datasets import datasets_with_keys
from lineage_backend.core.pages import Page, Sorting
from lineage_backend.core.times import END_OF_TIME, format_optional_time
from lineage_backend.naming.keys import column_key
from lineage_backend.naming.names import DatasetName
from lineage_backend.store.catalog import listings, search_index
from lineage_backend.store.catalog.search_index import TableFilter
from lineage_backend.store.connection.generations import View
from lineage_backend.store.history.past import Past
from lineage_backend_client.replies.datasets import DatasetList, Group, ListedDataset

_MOST_GROUPS = 1000
# In a path, a dot only starts a file's extension.
_NEXT_FOLDER = re.compile(r"/*[^/]+/")
_NEXT_SCHEMA = re.compile(r"[^.]+\.")


def browse(view: View, wanted: TableFilter, page: Page, sorting: Sorting) -> DatasetList:
    found = sorted(search_index.tables(view, wanted), key=lambda d: (d.name.lower(), d.key))
    if sorting.by:
        found.sort(key=_sort_key(view, found, sorting.by), reverse=sorting.descending)
    parts = (
        (_NEXT_FOLDER if "/" in each.name else _NEXT_SCHEMA).match(each.name, len(wanted.folder))
        for each in found
    )
    shown = datasets_with_keys(view, (each.key for each in found[page.offset :][: page.limit]))
    return DatasetList(
        datasets=with_facts(view, [(each, None) for each in shown]),
        total=len(found),
        namespaces=_groups(each.namespace for each in found),
        folders=_groups(wanted.folder + part[0] for part in parts if part),
        owners=_groups(owner for each in found for owner in each.owners),
        tags=_groups(tag for each in found for tag in each.tags),
    )


def _sort_key(view: View, found: list[ListedDataset], by: str) -> Callable[[ListedDataset], Any]:
    past, names = Past(view), {each.key: DatasetName(each.namespace, each.name) for each in found}
    if by == "last_written":
        known = past.summaries(names.values()).items()
        times = {name: written.time for name, own in known if (written := own.lifecycle.written)}
        return lambda each: times.get(names[each.key], -END_OF_TIME)
    if by == "use":
        users = past.users(names.values())
        reads = listings.reads_by_user(view, list(map(view.ids.key, names)))
        return lambda each: (
            len(users[names[each.key]].readers),
            sum(reads[view.ids.key(each.key)].values()),
        )
    return lambda each: getattr(each, by).lower()


def with_facts(view: View, found: Sequence[tuple[Dataset, str | None]]) -> list[ListedDataset]:
    """Each may come with one of its columns."""
    users = Past(view).users([table.name for table, _ in found])
    return [
        ListedDataset(
            *(table.key if column is None else column_key(table.key, column), *table.name, column),
            owners=sorted(own.owners),
            tags=sorted(
                {
                    *own.shown_tags,
                    *own.badges,
                    *(b for c in table.columns for b in c.annotations.badges),
                }
            ),
            description=own.description,
            last_written=format_optional_time(
                written.time if (written := table.lifecycle.written) else None
            ),
            readers=len(users[table.name].readers),
            queries=sum(own.reads.values()),
        )
        for table, column in found
        for own in [table.annotations]
    ]


def _groups(names: Iterable[str]) -> list[Group]:
    """Of very many, the largest are kept."""
    return [Group(*each) for each in sorted(Counter(names).most_common(_MOST_GROUPS))]
