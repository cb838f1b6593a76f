"""The one view of a dataset: what events say, what databuilder loaded, and what people wrote."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from uuid import UUID

from msgspec import Struct
from msgspec.structs import replace

from lineage_backend.amundsen.resources import Edit, Link, LoadedNode, Resource, linked
from lineage_backend.core.errors import UnknownName
from lineage_backend.core.times import SECOND
from lineage_backend.model.columns import SchemaColumns, joined_names, names_now
from lineage_backend.model.dataset_metadata import NO_METADATA, DatasetMetadata
from lineage_backend.model.datasets import hidden_since
from lineage_backend.model.lifecycle import LifecycleState
from lineage_backend.model.statements import Statement
from lineage_backend.naming.databuilder_keys import KeyParts, parts_of
from lineage_backend.naming.keys import table_key, unescaped
from lineage_backend.naming.names import DatasetName, column_identity
from lineage_backend.naming.readable_keys import readable_key
from lineage_backend.openlineage.facets import (
    DOCUMENTATION,
    SCHEMA_FIELDS,
    Facets,
    Labels,
    SchemaField,
    owner_names,
    tags_of,
)
from lineage_backend.sql.rows import UNKNOWN, TableColumns
from lineage_backend.store.connection.ids import resource_id, version_uuid
from .annotations import DEFAULT_TAG, Annotations, loaded_annotations
from .columns import Column, column_of_field, combined_columns

DELETED_BADGE = {"deleted": "table_status"}


class TableSummary(Struct, frozen=True):
    """Amundsen's short form of a table."""

    database: str
    cluster: str
    schema: str
    name: str
    description: str | None = None


@dataclass
class Dataset:
    id: str
    key: str
    name: DatasetName
    # From events. `schema` holds the latest schema facet that was not malformed.
    in_events: bool = False
    metadata: DatasetMetadata = NO_METADATA
    lifecycle: LifecycleState = field(default_factory=LifecycleState)
    listed_by_sql: TableColumns = UNKNOWN
    last_change: Statement | None = None
    facets: Facets = field(default_factory=Facets)
    schema: Facets = field(default_factory=Facets)
    # From query logs: how many of each user's queries have read it.
    reads: dict[str, int] = field(default_factory=dict)
    # From databuilder: the nodes of the table and of its columns, and their links by node id.
    nodes: list[LoadedNode] = field(default_factory=list)
    links_by_node: Mapping[str, list[Link]] = field(default_factory=lambda: defaultdict(list))
    # From people, the latest last.
    edits: list[Edit] = field(default_factory=list)
    # The keys of the edited tables that the naming rules have merged into this one.
    merged_keys: list[Resource] = field(default_factory=list)

    @cached_property
    def labels(self) -> Labels:
        """The tags and owners that events give it, or the runs that build it."""
        return self.metadata.labels.plus(tags_of(self.facets), owner_names(self.facets))

    @cached_property
    def annotations(self) -> Annotations:
        from_events = Annotations(
            description=self.facets[DOCUMENTATION],
            tags=dict.fromkeys(self.labels.tags, DEFAULT_TAG),
            badges=DELETED_BADGE if self.lifecycle.deleted else {},
            owners=frozenset(self.labels.owners),
            reads=self.reads,
        )
        return loaded_annotations(self.links).over(from_events).edited(self.edits)

    @cached_property
    def columns(self) -> list[Column]:
        """SQL adds to a schema. With neither, the columns are those that column lineage names."""
        declared, (listed, is_complete) = self.schema[SCHEMA_FIELDS], self.listed_by_sql
        if (altered := self.metadata.altered_columns) and altered.is_complete:
            declared = _as_altered(declared, altered)
        named = () if declared or is_complete else sorted(self.metadata.columns.items())
        more = joined_names(listed, (name for _, name in named))
        fields = [*declared, *map(SchemaField, more)]
        from_events = [column_of_field(each, tags_of(self.facets, each.name)) for each in fields]
        return [
            column._replace(annotations=column.annotations.edited(self.edits, column.name))
            for column in combined_columns(from_events, self.nodes, self.links_by_node)
        ]

    def spelled(self, identities: Iterable[str]) -> list[str]:
        """Return the names of those columns, sorted. Databuilder's spelling goes first."""
        loaded = (found[1] for node in self.nodes if (found := node.table_and_column))
        names = self.metadata.columns | {column_identity(n): n.strip() for n in loaded if n}
        return sorted(names.get(each, each) for each in identities)

    def column(self, name: str) -> Column:
        """Take a name as it is, or as a key spells it."""
        for spelling in (name, unescaped(name)):
            identity = column_identity(spelling)
            if alike := [each for each in self.columns if column_identity(each.name) == identity]:
                return next((column for column in alike if column.name == spelling), alike[0])
        raise UnknownName(f"column: {self.key} has no column {name!r}.")

    @cached_property
    def loaded_id(self) -> str:
        return resource_id(Resource("Table", self.key))

    @property
    def node(self) -> LoadedNode | None:
        return next((n for n in self.nodes if n.id == self.loaded_id and n.is_loaded), None)

    @property
    def links(self) -> list[Link]:
        return self.links_by_node[self.loaded_id]

    @property
    def dashboard_keys(self) -> list[str]:
        loaded = (node.key for node in linked(self.links, "TABLE_OF_DASHBOARD", "Dashboard"))
        return list(dict.fromkeys([*loaded, *(each.key for each in self.metadata.exposures)]))

    @property
    def key_parts(self) -> KeyParts:
        """As Amundsen's frontend is given them."""
        parts = parts_of(readable_key(self.key))
        assert parts, "every dataset has a key that the frontend can split"
        return parts

    @property
    def summary(self) -> TableSummary:
        return TableSummary(*self.key_parts, self.annotations.description)

    @property
    def version(self) -> UUID | None:
        return version_uuid(self.name, self.lifecycle.current) if self.lifecycle.current else None

    @property
    def hidden_since(self) -> int | None:
        """A table that databuilder still loads stays listed, even if an event dropped it."""
        return None if self.node else hidden_since(self.metadata, self.lifecycle)

    @property
    def last_updated(self) -> int | None:
        """In seconds, as Amundsen counts."""
        stamps = (node.properties for node in linked(self.links, "LAST_UPDATED_AT"))
        times = [s.number("last_updated_timestamp") or s.number("timestamp") for s in stamps]
        if self.lifecycle.current:
            times.append(self.lifecycle.current.time // SECOND)
        return max(filter(None, times), default=None)

    @property
    def edit_keys(self) -> list[Resource]:
        """Edits are also kept under the key that no key rule changed, so they outlast any rule."""
        plain = [table_key(self.name)] if self.in_events else []
        return [Resource("Table", key) for key in dict.fromkeys([self.key, *plain])]


def _as_altered(fields: list[SchemaField], altered: SchemaColumns) -> list[SchemaField]:
    """A renamed column keeps its type and its description."""
    renamed = names_now(altered.changes)
    known = {renamed.get(each.name.lower(), "").lower(): each for each in fields}
    known |= {each.name.lower(): each for each in fields}
    return [
        replace(known.get(name.lower(), SchemaField(name)), name=name) for name in altered.names
    ]
