"""The names of one database's tables: in the graph, in a scope, and as bare words in its SQL."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from lineage_backend.naming.names import DatasetName
from lineage_backend.naming.tables import engine_of, name_parts, places_of, plain_identifiers
from ..logs.steps import WORD
from ..sql_events import Json
from .engine import TableName

_AFTER_A_DOT = re.compile(r'\.\s*["`]?[\w$#]+')


class Scope(NamedTuple):
    """A pattern is matched with the whole name, with `schema.table`, and with the schema."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def has(self, name: str) -> bool:
        parts = name.lower().replace('"', "").partition("(")[0].split(".")
        names = {".".join(parts), ".".join(parts[-2:]), *parts[-2:-1]}

        def matches(patterns: Sequence[str]) -> bool:
            return any(fnmatchcase(each, p.lower()) for p in patterns for each in names)

        return (not self.include or matches(self.include)) and not matches(self.exclude)


class Places:
    """`database` is empty if the connection is to a whole server that has no schemas."""

    def __init__(self, namespace: str, scheme: str, database: str, path: Sequence[str]) -> None:
        self._namespace, self._scheme, self.database, self.path = namespace, scheme, database, path
        self._schemas: dict[str, list[str]] = defaultdict(list)

    @property
    def prefix(self) -> str:
        return f"{self._spelled([self.database])}." if self.database else ""

    def name_of(self, schema: str, table: str) -> str:
        return self._spelled([*places_of(self._scheme, self.database, schema), table])

    def table_of(self, name: str) -> TableName:
        *_, schema, table = "", *name_parts(DatasetName(self._namespace, name))
        return schema.strip('"'), table.strip('"')

    def remember(self, tables: Iterable[TableName]) -> None:
        for schema, table in tables:
            self._schemas[table.lower()].append(schema)

    def elsewhere(self, sql: str, schema: str) -> Json:
        """Say which of its bare words are tables of another schema, for its `sqlDefaults`.

        Each role may have a search path of its own, so a name that only one schema has is that
        one's.
        """
        found = []
        for word in sorted(self._schemas.keys() & WORD.findall(_AFTER_A_DOT.sub("", sql.lower()))):
            schemas = self._schemas[word]
            on_the_path = [each for each in (schema, *self.path) if each in schemas]
            meant = on_the_path[:1] or schemas
            found += [(word, self._spelled(meant))] if len(meant) == 1 and meant != [schema] else []
        return {"elsewhere": found} if found and self.path else {}

    def spelled(self, part: str) -> str:
        return self._spelled([part]) if part else ""

    def _spelled(self, parts: Sequence[str]) -> str:
        quoted = ".".join('"' + each.replace('"', '""') + '"' for each in parts if each)
        return plain_identifiers(engine_of(self._namespace), quoted)
