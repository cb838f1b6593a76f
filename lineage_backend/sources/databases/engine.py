"""What a module must say of its engine. Most of that is the text of catalog queries."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from ..logs.rows import LoggedQuery
from ..snapshots import Gap

# A schema and a name.
TableName = tuple[str, str]


class Reader(Protocol):
    """A connection. `gaps` has what it could not read."""

    gaps: list[Gap]

    def rows(self, query: str, **parameters: object) -> list[Any]: ...

    def stream(self, query: str, **parameters: object) -> Iterator[dict[str, Any]]: ...

    def error_in_describing(self, table: TableName) -> BaseException | None: ...


class Part(NamedTuple):
    """Its query gives a schema, a name, and SQL that is null if the role may not see it.

    It is asked only if the query `applies` gives a row. `remedy` may have a `{role}`.
    """

    name: str
    query: str
    remedy: str
    applies: str = ""


class History(NamedTuple):
    """`cursor` is where the next sync resumes."""

    queries: Iterator[LoggedQuery]
    cursor: Any


def all_gone(_: Reader, tables: list[TableName]) -> list[TableName]:
    """The catalog shows every table to every role."""
    return tables


def never_sure(_: Reader, tables: list[TableName]) -> list[TableName]:
    """The catalog hides what the role may not use, and nothing tells that from a DROP."""
    return []


class Engine(NamedTuple):
    """`tables` gives schema, name, whether it is a view, comment, owner, a lasting id, and SQL.

    `columns` gives schema, table, name, type and comment, in order. With neither, SQLAlchemy
    reflects them. `place` gives the database, the role, and the schemas of the search path.
    """

    scheme: str
    # SQLAlchemy's name for the driver that the extra of this package installs.
    driver: str = ""
    port: int | None = None
    place: str = ""
    # These make the session read-only, or its definitions whole.
    setup: Sequence[str] = ()
    tables: str = ""
    columns: str = ""
    parts: Sequence[Part] = ()
    view_remedy: str = "let {role} see the definitions of views"
    history: Callable[[Reader, Any], History] | None = None
    history_remedy: str = ""
    # Of some tables that are not listed, return those that surely do not exist.
    gone: Callable[[Reader, list[TableName]], list[TableName]] = never_sure
    connect_args: dict[str, object] | None = None
