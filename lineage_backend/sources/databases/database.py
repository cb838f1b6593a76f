"""A database as a source: its catalog as a snapshot, and its history as events."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from more_itertools import map_reduce

from lineage_backend.sql.dialects import dialect_of
from lineage_backend.sql.scripts.jobs import jobs_in
from ..logs.rows import LoggedQuery
from ..logs.steps import WORD
from ..logs.tally import Tally
from ..snapshots import Gap, Item, Known, Snapshot
from ..sql_events import Json, SqlOrigin, facet, sql_facets
from ..syncing import NewHistory
from .address import Address
from .connection import OWN_MARK, Connection, QueryFailed
from .engine import History, Part
from .places import Places, Scope
from .reflection import reflected

# The catalog has the result of these, and an old one must not outrank it.
_ONLY_DEFINES = re.compile(
    r"\s*(?:drop|comment|alter(?!\s+table\s+\S+\s+(?:rename\s+to|swap))"
    r"|create\s+(?:or\s+replace\s+)?(?:\S+=\S+\s+|sql\s+security\s+\w+\s+|materialized\s+)*"
    r"(?:view|function|procedure|trigger|event|rule|schema|type|sequence|dictionary)"
    r"|create\s+table\b(?!.*\b(?:select|like|clone)\b))\b",
    re.IGNORECASE | re.DOTALL,
)


class Database:
    def __init__(
        self, address: Address, connection: Connection, scope: Scope, *, keeps_names: bool
    ) -> None:
        self._connection, self._engine, self._scope = connection, address.engine, scope
        self._namespace, self._keeps_names = address.namespace, keeps_names
        engine, url = address.engine, address.url
        given: Any = "" if address.is_file else url.database, url.username, None
        database, self._role, path = connection.rows(engine.place)[0] if engine.place else given
        self._places = Places(address.namespace, engine.scheme, database or "", path or ())
        self._dialect = dialect_of(engine.scheme, None, [address.namespace])
        self._words: set[str] = set()
        for statement in engine.setup:
            connection.rows(statement)
        connection.raw.commit()

    @property
    def prefix(self) -> str:
        return self._places.prefix

    def read(self, cursor: Any) -> tuple[Snapshot, NewHistory]:
        """The history's end is fixed before the catalog is read. Its queries are read after."""
        history, new = None, NewHistory()
        with self._noting_a_gap_in_the_history(cursor):
            history = self._engine.history and self._engine.history(self._connection, cursor)
        snapshot = self._snapshot()
        with self._noting_a_gap_in_the_history(cursor):
            new = self._added_up(history) if history else new
        own = self._connection.gaps
        gaps = [e._replace(remedy=e.remedy.replace("{role}", self._role or "")) for e in own]
        return snapshot._replace(gaps=gaps), new

    @contextmanager
    def _noting_a_gap_in_the_history(self, cursor: Any) -> Iterator[None]:
        """None of it then counts, and the next sync reads it again."""
        try:
            yield
        except QueryFailed as error:
            gap = Gap("history", str(error), self._engine.history_remedy, cursor is not None)
            self._connection.gaps.append(gap)

    def _snapshot(self) -> Snapshot:
        connection, engine, places = self._connection, self._engine, self._places
        if engine.tables:
            tables, columns = connection.rows(engine.tables), connection.rows(engine.columns)
        else:
            tables, columns = reflected(connection)
        places.remember((row[0], row[1]) for row in tables)
        listed = map_reduce(columns, lambda row: (row[0], row[1]), lambda row: tuple(row[2:]))
        items, unread, hidden = [], set[str](), 0
        for schema, table, is_view, comment, owner, identity, sql in tables:
            if self._scope.has(name := places.name_of(schema, table)):
                fields = listed.get((schema, table), [])
                facets = _facets(bool(is_view), comment, owner, [f for f in fields if f[0]])
                own = name.replace('"', "").lower()
                jobs = [self._job(own, sql, schema, is_own=True)] if sql else []
                items.append(Item("tables", name, facets, jobs, str(identity or "")))
                self._words.add(table.lower())
                hidden += bool(is_view and not sql)
                unread.update([name] if (is_view and not sql) or not fields else ())
        if hidden:
            reason = f"the definitions of {hidden:,} of its views are hidden"
            connection.gaps.append(Gap("views", reason, engine.view_remedy))
        items += (item for part in engine.parts for item in self._items_of(part))
        connection.raw.rollback()
        return Snapshot(
            self._namespace,
            items,
            [],
            self._is_in_scope,
            self._surely_gone,
            frozenset(unread),
        )

    def _added_up(self, history: History) -> NewHistory:
        path = self._places.path

        def defaults(sql: str, schema: str) -> Json:
            # The catalog says what has been dropped.
            return self._places.elsewhere(sql, schema) | {"mayNotHaveRun": True}

        origin = self._origin(path[0] if path else "")
        tally = Tally(origin, keeps_names=self._keeps_names, defaults_for=defaults)
        for query in filter(self._is_of_interest, history.queries):
            tally.add(query)
        texts = (each.text for each in tally.events())
        return NewHistory(texts, tally.count, tally.latest, history.cursor)

    def _is_of_interest(self, query: LoggedQuery) -> bool:
        """A query that fills a temporary table, or sets a schema, matters to later ones."""
        text, words = query.text, set(WORD.findall(query.text.lower()))
        if OWN_MARK in text or _ONLY_DEFINES.match(text):
            return False
        words.add(query.destination.rpartition(".")[2].lower())
        return not (self._words.isdisjoint(words) and words.isdisjoint(("temp", "temporary")))

    def _items_of(self, part: Part) -> Iterator[Item]:
        connection = self._connection
        try:
            applies = not part.applies or connection.rows(part.applies)
            rows = connection.rows(part.query) if applies else []
        except QueryFailed as error:
            connection.gaps.append(Gap(part.name, str(error), part.remedy))
            return
        if any(not sql for *_, sql in rows):
            connection.gaps.append(Gap(part.name, "some may be hidden from this role", part.remedy))
        for schema, own, sql in (row for row in rows if row[2]):
            place = self._places.name_of(schema, "_").removesuffix("_")
            if self._scope.has(place + own.partition(".")[0]):
                job = self._job((place + own).lower(), sql, schema, is_own=False)
                self._words.add(WORD.findall(f"{own.lower()} _")[0])
                yield Item(part.name, place + own, jobs=[job])

    def _job(self, name: str, sql: str, schema: str, *, is_own: bool) -> Json:
        """A routine's job has the name that `load` gives it, so a dump and a sync agree."""
        path, places = self._places.path, self._places
        origin = self._origin(path[0] if path else schema)
        if not is_own:
            place = origin.database or "", origin.schema or ""
            name = next(
                (
                    j.name
                    for j in jobs_in(sql, self._dialect, self._engine.scheme, *place)
                    if j.name
                ),
                name,
            )
        facets = sql_facets(sql, origin, **places.elsewhere(sql, origin.schema or ""))
        return {"job": {"namespace": "sql", "name": name, "facets": facets}}

    def _origin(self, schema: str) -> SqlOrigin:
        database, schema = map(self._places.spelled, (self._places.database, schema))
        return SqlOrigin(self._namespace, self._dialect or None, database or None, schema or None)

    def _is_in_scope(self, name: str) -> bool:
        return name.startswith(self.prefix) and self._scope.has(name)

    def _surely_gone(self, absent: list[Known]) -> list[Known]:
        tables, gone = (
            [self._places.table_of(e.name) for e in absent if e.is_dataset],
            set[object](),
        )
        with suppress(QueryFailed):
            gone.update(self._engine.gone(self._connection, tables) if tables else ())
        is_sure = not tables or gone.issuperset(tables)
        return [
            e
            for e in absent
            if (self._places.table_of(e.name) in gone if e.is_dataset else is_sure)
        ]


def _facets(is_view: bool, comment: str | None, owner: str | None, columns: list[Any]) -> Json:
    """What the database leaves empty is not sent, so that dbt's descriptions stay."""
    fields = [
        {"name": name, "type": kind, "description": text or None} for name, kind, text in columns
    ]
    return {
        "datasetType": facet(datasetType="VIEW" if is_view else "TABLE"),
        **({"schema": facet(fields=fields)} if fields else {}),
        **({"documentation": facet(description=comment)} if comment else {}),
        **({"ownership": facet(owners=[{"name": owner}])} if owner else {}),
    }
