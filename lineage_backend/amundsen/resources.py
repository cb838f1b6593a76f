"""What Amundsen's catalog is made of: databuilder's nodes and links, and people's edits."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from lineage_backend.core.passwords import without_passwords
from lineage_backend.naming.databuilder_keys import joining_key, parts_of
from lineage_backend.naming.keys import split_key

# The labels of the resources that have a page, and that search finds.
LISTED = ("Table", "Dashboard", "User", "Feature")


# The last four are of corrections and of causes, and have no page in Amundsen.
EditField = Literal[
    "description", "tag", "badge", "owner", "follow", "profile", "edge", "file", "deleted", "note"
]


class Resource(NamedTuple):
    label: str
    key: str

    @property
    def joining_key(self) -> str:
        """A table's key has two spellings; any other has one."""
        return joining_key(self.key) if self.label == "Table" else self.key


LAST_LOAD = Resource("Updatedtimestamp", "lineage_backend_last_load")


class Properties(NamedTuple):
    """A CSV file knows no types, so each value is read as what its reader needs."""

    values: Mapping[str, object]

    def text(self, name: str) -> str | None:
        value = self.values.get(name)
        return None if value in (None, "") else without_passwords(str(value))

    def number(self, name: str) -> int | None:
        return whole_number(self.values.get(name))

    def flag(self, name: str) -> bool | None:
        text = self.text(name)
        return None if text is None else text.lower() in ("true", "t", "yes", "1")


class LoadedNode(NamedTuple):
    id: str
    label: str
    key: str
    properties: Properties

    @property
    def is_loaded(self) -> bool:
        """If not, only a link has named it."""
        return "published_tag" in self.properties.values

    @property
    def table_and_column(self) -> tuple[str, str | None] | None:
        """None unless this is a table or a column, with a key that the frontend can split."""
        table, column = self.key, None
        if self.label == "Column":
            column = self.properties.text("name")
            if column and self.key.endswith(f"/{column}"):
                table = self.key.removesuffix(f"/{column}")
            else:
                table, column = split_key(self.key)
        is_part = self.label == "Table" or (column and column.strip())
        return (table, column) if is_part and parts_of(table) else None

    @property
    def resource(self) -> Resource | None:
        """The listed resource that this is, or is a column of."""
        if self.label in ("Table", "Column"):
            return Resource("Table", found[0]) if (found := self.table_and_column) else None
        return Resource(self.label, self.key) if self.label in LISTED else None


class Link(NamedTuple):
    """`type` is as seen from the node whose link this is."""

    type: str
    properties: Properties
    to: LoadedNode


class Neighbour(NamedTuple):
    is_downstream: bool
    time: int
    node: LoadedNode


class TablePart(NamedTuple):
    """A table's node or one of its columns', with its neighbours in lineage."""

    node: LoadedNode
    neighbours: list[Neighbour]


class Edit(NamedTuple):
    """`name` is the tag, badge or user. With no `value`, the edit takes that away."""

    field: EditField
    name: str = ""
    value: str | None = None
    column: str | None = None


def whole_number(value: object) -> int | None:
    with suppress(ValueError, OverflowError):
        number = value if isinstance(value, int) else int(float(str(value)))
        return int(number) if abs(number) < 2**53 else None
    return None


def linked(links: list[Link], link_type: str, label: str | None = None) -> list[LoadedNode]:
    return [link.to for link in links if link.type == link_type and label in (None, link.to.label)]


def standing_nodes(parts: list[TablePart]) -> list[LoadedNode]:
    """Return what was loaded of one table or is named by lineage, unless the table is gone.

    The columns that a table's removal as stale has left behind do not keep it.
    """
    nodes = [node for node, neighbours in parts if node.is_loaded or neighbours]
    return nodes if any(node.label == "Table" or not node.is_loaded for node in nodes) else []
