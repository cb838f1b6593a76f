"""Tells a new table from one that `check` has looked for in the wrong place."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.tables import folded_parts, name_parts
from lineage_backend.store.catalog import lookup
from lineage_backend.store.connection.generations import View
from lineage_backend_client.replies.verdicts import Doubt
from ..references import dataset_reference
from ..verdict import doubt


def misplaced_tables(view: View, missing: list[DatasetName]) -> Iterator[Doubt]:
    """A table is misplaced if the graph has its like, and nothing at all in its database.

    `missing` may have some that the graph does have. A new schema in a known database is common,
    and so is a name that two schemas share.
    """
    alike = lookup.by_last_part(view, (each.name for each in missing)).datasets if missing else []
    known: set[tuple[str, ...]] | None = None
    for table in missing:
        own = [each for each in alike if _last_part(each.full_name) == _last_part(table)]
        if own and known is None:
            known = {_database_of(each.dataset) for each in lookup.every_dataset(view)}
        if own and _database_of(table) not in (known or ()):
            near = max(
                own, key=lambda e: SequenceMatcher(None, f"{e.full_name}", f"{table}").ratio()
            )
            namespace, *database = _database_of(table)
            place = f"the database {database[0]!r} of {namespace}" if database else namespace
            reason = (
                f"the graph has nothing in {place}, and so no {table.name}; "
                f"the nearest match is {near.name} in {near.namespace}"
            )
            yield doubt("not_compared", reason, dataset_reference(near.key, near.full_name))


def _last_part(table: DatasetName) -> str:
    return folded_parts(table)[-1]


def _database_of(table: DatasetName) -> tuple[str, ...]:
    return table.namespace, *name_parts(table)[:-1][:1]
