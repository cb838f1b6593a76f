"""Who reads a table, and what the last sync of a source has left."""

from typing import Any

from msgspec import Struct

from .common import IsoTime, NodeReference


class Counted(Struct, frozen=True):
    """A user, a column, a query or a join, with how many queries had it, and the last of them."""

    name: str
    queries: int
    last: IsoTime | None


class Usage(Struct, frozen=True):
    """Each list has the commonest first. The columns of `unclear` queries are not all known."""

    dataset: NodeReference
    total: int
    unclear: int
    users: list[Counted]
    columns: list[Counted]
    queries: list[Counted]
    joins: list[Counted]


class SourceQuestion(Struct, frozen=True, forbid_unknown_fields=True):
    """`names` are those of the datasets that the source has now."""

    source: str
    namespace: str
    names: list[str] = []


class SourceState(Struct, frozen=True):
    """Of the names asked for, the graph lacks the `missing` ones, and has the `dropped` as gone.

    `others` are the datasets of the namespace that events have stated, and that no name means.
    """

    last_sync: IsoTime | None
    objects: Any
    cursor: Any
    missing: list[str]
    dropped: list[str]
    others: list[str]
