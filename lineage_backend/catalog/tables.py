"""Tables, each with its columns, from both sides."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from lineage_backend.amundsen.resources import (
    Edit,
    Link,
    LoadedNode,
    Resource,
    linked,
    standing_nodes,
)
from lineage_backend.catalog.annotations import DEFAULT_TAG, Annotations, loaded_annotations
from lineage_backend.catalog.datasets import Dataset, described_datasets
from lineage_backend.catalog.facets import Field
from lineage_backend.catalog.lookup import DatasetReference, by_key, find_root
from lineage_backend.catalog.shapes import TableSummary
from lineage_backend.core.errors import BadInput, UnknownName
from lineage_backend.core.times import SECOND
from lineage_backend.naming.databuilder_keys import KeyParts, parts_of
from lineage_backend.naming.keys import table_key, unescaped
from lineage_backend.naming.names import DatasetName, column_identity, is_location
from lineage_backend.store import edits, loaded, lookup
from lineage_backend.store.generations import View
from lineage_backend.store.ids import resource_id

DELETED = {"deleted": "table_status"}


class Column(NamedTuple):
    name: str
    type: str | None
    notes: Annotations
    links: list[Link]


class Table(NamedTuple):
    """`node` is databuilder's and `events` is what events say; either may be missing."""

    id: str
    parts: KeyParts
    name: DatasetName
    node: LoadedNode | None
    links: list[Link]
    events: Dataset | None
    notes: Annotations
    columns: list[Column]

    @property
    def key(self) -> str:
        return self.parts.key

    @property
    def summary(self) -> TableSummary:
        return TableSummary(*self.parts, self.notes.description)

    @property
    def hidden_since(self) -> int | None:
        """A table that databuilder still loads stays listed, whatever an event said."""
        return self.events.life.deleted_at if self.events and not self.node else None

    @property
    def last_updated(self) -> int | None:
        stamps = (node.properties for node in linked(self.links, "LAST_UPDATED_AT"))
        times = [s.number("last_updated_timestamp") or s.number("timestamp") for s in stamps]
        if self.events and self.events.life.current:
            times.append(self.events.life.current.time // SECOND)
        return max(filter(None, times), default=None)

    @property
    def own_keys(self) -> list[Resource]:
        """Edits are kept under the key without a key rule too, so they outlast any rule."""
        plain = [table_key(self.name)] if self.events else []
        return [Resource("Table", key) for key in dict.fromkeys([self.key, *plain])]

    def column(self, name: str) -> Column:
        """Take a name as it is, or as a key spells it."""
        for spelling in (name, unescaped(name)):
            alike = [
                c for c in self.columns if column_identity(c.name) == column_identity(spelling)
            ]
            if alike:
                return next((column for column in alike if column.name == spelling), alike[0])
        raise UnknownName(f"column: {self.key} has no column {name!r}.")


def table_called(view: View, key: str) -> Table:
    found = find_root(view, DatasetReference(key=key)).dataset
    if not (tables := tables_with_keys(view, [found.key])):
        raise UnknownName(f"key: no dataset has the key {key!r}.")
    return tables[0]


def tables_known_as(view: View, keys: Iterable[str]) -> list[Table]:
    """Also follow the keys that tables have had."""
    wanted = list(keys)
    current = {dataset.id for dataset in lookup.with_keys(view, wanted)}
    found = (key if view.ids.key(key) in current else current_key(view, key) for key in wanted)
    return tables_with_keys(view, filter(None, found))


def tables_with_keys(view: View, keys: Iterable[str]) -> list[Table]:
    """Return those that exist, in the order asked."""
    stored = [found for found in lookup.with_summaries(view, keys) if found[0].key]
    summaries = [summary for _, summary in stored if summary]
    described = {dataset.name: dataset for dataset in described_datasets(view, summaries)}
    ids = {dataset.id: resource_id(Resource("Table", dataset.key)) for dataset, _ in stored}
    parts = loaded.lineage(view.runner, ids.values())
    links = loaded.links(view.runner, (node.id for listed in parts.values() for node, _ in listed))

    tables = []
    for dataset, _ in stored:
        own, events = ids[dataset.id], described.get(dataset.full_name)
        nodes = standing_nodes(parts[own])
        notes = loaded_annotations(links[own]).over(_stated(events))
        key_parts = parts_of(dataset.key)
        assert key_parts, "every dataset has a key that the frontend can split"
        node = next((node for node in nodes if node.id == own and node.is_loaded), None)
        columns = _columns(nodes, links, events)
        name = dataset.full_name
        tables.append(Table(dataset.id, key_parts, name, node, links[own], events, notes, columns))
    written = edits.of(view.runner, {table.id: _every_key(view, table) for table in tables})
    return [_edited(table, written[table.id]) for table in tables]


def current_key(view: View, key: str) -> str | None:
    """None unless the key leads to exactly one table."""
    with suppress(BadInput):
        return found.key if (found := by_key(view, key)) else None
    return None


def _stated(events: Dataset | None) -> Annotations:
    if events is None:
        return Annotations()
    return Annotations(
        description=events.about.text,
        tags=dict.fromkeys(events.about.tags, DEFAULT_TAG),
        badges=DELETED if events.life.deleted else {},
        owners=frozenset(events.about.owner_names),
    )


def _columns(
    nodes: list[LoadedNode], links: dict[str, list[Link]], events: Dataset | None
) -> list[Column]:
    """Databuilder's in their order, then the latest schema's, then those named by lineage."""
    fields = events.fields if events else []
    if events and not fields:
        spellings = sorted(events.profile.columns.items())
        fields = [Field(spelling, None, None, []) for _, spelling in spellings]
    others = {column_identity(field.name): _from_field(field) for field in fields}

    declared = []
    for node in sorted(nodes, key=lambda n: (n.properties.number("sort_order") or 0, n.key)):
        if (found := node.table_and_column) and (name := found[1]):
            stated = others.get(column_identity(name)) or Column(name, None, Annotations(), [])
            kind = node.properties.text("col_type") or stated.type
            notes = loaded_annotations(links[node.id]).over(stated.notes)
            column = Column(name, kind, notes, links[node.id])
            if node.is_loaded:
                declared.append(column)
            else:
                others[column_identity(name)] = column
    taken = {column_identity(column.name) for column in declared}
    return declared + [column for identity, column in others.items() if identity not in taken]


def _from_field(field: Field) -> Column:
    kind, text = (each if isinstance(each, str) else None for each in field[1:3])
    return Column(
        field.name, kind, Annotations(text or None, badges=dict.fromkeys(field.tags, "column")), []
    )


def _every_key(view: View, table: Table) -> list[Resource]:
    """People may have written on a location's page before a table claimed it."""
    others = table.events.profile.other_names if table.events else ()
    merged = (o for o in others if is_location(o) or view.ids.rules.meant_by(o) == table.name)
    return [*table.own_keys, *(Resource("Table", table_key(other)) for other in merged)]


def _edited(table: Table, written: list[Edit]) -> Table:
    by_column = defaultdict(list)
    for edit in written:
        by_column[edit.column].append(edit)
    columns = [
        column._replace(notes=column.notes.edited(by_column[column_identity(column.name)]))
        for column in table.columns
    ]
    return table._replace(notes=table.notes.edited(by_column[None]), columns=columns)
