"""Adds up a log by query, so that its events grow with its distinct queries and not its rows.

The rows wait in a temporary SQLite file, which puts each session in order however long the log is.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from functools import lru_cache
from hashlib import blake2b
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from lineage_backend.core.times import DAY
from lineage_backend.sql.dialects import dialect_of
from lineage_backend.sql.shapes import name_of_query, words_of
from ..source import SourceEvent
from ..sql_events import Json, SqlOrigin
from .query_events import CountedQuery, events_of
from .rows import LoggedQuery
from .sessions import Ran, Session
from .steps import Step, sets_the_place, step_of

# As many as `why` compares.
_RUNS_KEPT = 10
_REMEMBERED = 30_000
_ROWS_AT_ONCE = 5000
_DATES_IN_NAMES = re.compile(r"_(?:\d{6,}|\d{4}_\d\d_\d\d)")
_TABLES = """
    pragma journal_mode = off;
    create table texts (id integer primary key, number, line, text, destination, recorded);
    create table logged (session, text, time, user, database, schema, job, times, since);
    create table runs (query, time, user, times, since);
    create table queries (id integer primary key, name, texts, database, schema, job, only_reads);
"""


class _Text(NamedTuple):
    """The first of the statements that differ only in their literals, and where it was."""

    number: int
    line: int
    text: str
    destination: str
    recorded: str


class Tally:
    """`defaults_for` is given a query and its schema, and returns more for its `sqlDefaults`."""

    def __init__(
        self,
        origin: SqlOrigin,
        *,
        keeps_names: bool,
        defaults_for: Callable[[str, str], Json] = lambda *_: {},
    ) -> None:
        self.dialect = dialect_of(origin.dialect, None, [origin.namespace])
        self._origin, self._keeps_names, self._defaults_for = origin, keeps_names, defaults_for
        self._file = sqlite3.connect("")
        self._file.executescript(_TABLES)
        self._rows: list[tuple[object, ...]] = []
        self._stored: set[int] = set()
        self._step = lru_cache(_REMEMBERED)(self._step_of)
        self._query_id = lru_cache(_REMEMBERED)(self._store_query)
        self.count = self.latest = 0

    def add(self, query: LoggedQuery, number: int = 1, line: int = 1) -> None:
        text = query.text
        words = text if sets_the_place(text) else " ".join(words_of(text, self.dialect))
        own = _id_of(
            f"{words} {_DATES_IN_NAMES.findall(text)} {query.destination} {query.recorded}"
        )
        if own not in self._stored:
            self._stored = self._stored if len(self._stored) < _REMEMBERED else set()
            self._stored.add(own)
            row = own, number, line, text, query.destination, json.dumps(query.recorded)
            self._file.execute("insert or ignore into texts values (?, ?, ?, ?, ?, ?)", row)
        session, user = f"{query.session} {query.user}", query.user * self._keeps_names
        place = query.database, query.schema, query.job
        self._rows.append((session, own, query.time, user, *place, query.times, query.since))
        self.count, self.latest = self.count + query.times, max(self.latest, query.time)
        if len(self._rows) == _ROWS_AT_ONCE:
            self._flush()

    def events(self) -> Iterator[SourceEvent]:
        self._flush()
        self._file.executemany("insert into runs values (?, ?, ?, ?, ?)", self._runs())
        self._file.execute("create index by_query on runs (query, time)")
        for row in self._file.execute("select * from queries order by name, job"):
            yield from self._events_of(*row)
        self._file.close()

    def _flush(self) -> None:
        self._file.executemany("insert into logged values (?, ?, ?, ?, ?, ?, ?, ?, ?)", self._rows)
        self._rows.clear()

    def _runs(self) -> Iterator[tuple[object, ...]]:
        rows = self._file.execute("select * from logged order by session, time, rowid")
        for _, own in groupby(rows, itemgetter(0)):
            for ran in self._of_session(own):
                query = self._query_id(ran.texts, ran.database, ran.schema, ran.job, ran.only_reads)
                yield query, ran.time, ran.user, ran.times, ran.since

    def _of_session(self, rows: Iterator[Any]) -> Iterator[Ran]:
        session = Session()
        for row in rows:
            yield from session.add(Ran((row[1],), *row[2:]), self._step(row[1]))
        yield from session.end()

    def _text(self, text_id: int) -> _Text:
        row = self._file.execute("select * from texts where id = ?", [text_id]).fetchone()
        return _Text(*row[1:])

    def _step_of(self, text_id: int) -> Step:
        found = self._text(text_id)
        step = step_of(found.text, self.dialect)
        return step._replace(kind="write") if found.destination and step.kind == "read" else step

    def _script(self, texts: tuple[int, ...]) -> str:
        parts = [self._text(each).text for each in texts]
        return "\n;\n".join(each.rstrip("; \n") for each in parts) if parts[1:] else parts[0]

    def _store_query(
        self, texts: tuple[int, ...], database: str, schema: str, job: str, only_reads: bool
    ) -> int:
        destination = _DATES_IN_NAMES.sub("", self._text(texts[-1]).destination)
        place = [*self._origin_in(database, schema)[:4], *filter(None, [destination])]
        name = name_of_query(self._script(texts) or f"load {destination}", self.dialect, place)
        row = _id_of(f"{name} {job}"), name, json.dumps(texts), database, schema, job, only_reads
        self._file.execute("insert or replace into queries values (?, ?, ?, ?, ?, ?, ?)", row)
        return row[0]

    def _origin_in(self, database: str, schema: str) -> SqlOrigin:
        own = self._origin
        return own._replace(database=database or own.database, schema=schema or own.schema)

    def _events_of(
        self, query: int, name: str, texts: str, database: str, schema: str, job: str, reads: int
    ) -> Iterator[SourceEvent]:
        ids, origin = tuple(json.loads(texts)), self._origin_in(database, schema)
        last, script = self._text(ids[-1]), self._script(ids)
        by_day = """select max(time), min(coalesce(since, time)), user, sum(times) from runs
            where query = ? group by user, time / ? order by 1, 3"""
        # A counter does not tell when the query ran, and so gives no run.
        latest = """select distinct time from runs where query = ? and since is null
            order by time desc limit ?"""
        only_reads = bool(reads and not job)
        runs = () if only_reads else self._file.execute(latest, [query, _RUNS_KEPT])
        counted = CountedQuery(
            *(name, job, script, origin, self._defaults_for(script, origin.schema or "")),
            *(last.destination, json.loads(last.recorded), only_reads),
            uses=self._file.execute(by_day, [query, DAY]).fetchall(),
            run_times=sorted(time for (time,) in runs),
        )
        return (SourceEvent(last.number, last.line, e) for e in events_of(counted, self.dialect))


def _id_of(text: str) -> int:
    digest = blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
