"""Makes events of one file's queries that ran to their end."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from lineage_backend.core.errors import BadInput
from ..source import SourceEvent
from ..sql_events import Json, SqlOrigin
from . import postgres
from .rows import Fields, LeftOut, fields_of, is_cut_short, logged_query
from .tally import Tally
from .times import Ambiguous, LogTimes


class QueryLog:
    """`default_time` is asked for the rows that have no time, and `origin` once there is a row."""

    def __init__(
        self, default_time: Callable[[], int], origin: Callable[[], SqlOrigin], *, keeps_names: bool
    ) -> None:
        self._default_time, self._times = cache(default_time), LogTimes()
        self._origin, self._keeps_names = origin, keeps_names
        self._tally: Tally | None = None
        self._waiting: list[tuple[SourceEvent, Fields]] = []
        self._of_postgres = postgres.Statements()
        self.left_out, self.cut_short = Counter[str](), 0

    def add(self, found: SourceEvent, row: Json) -> Iterator[SourceEvent]:
        """Yield only faults. The events come at the end."""
        rows = self._of_postgres.add(found, row) if postgres.is_message(row) else [(found, row)]
        for place, each in rows:
            yield from self._add(place, fields_of(each), may_wait=True)

    def events(self) -> Iterator[SourceEvent]:
        for found, row in self._of_postgres.remaining():
            yield from self._add(found, fields_of(row), may_wait=True)
        for found, fields in self._waiting:
            yield from self._add(found, fields, may_wait=False)
        yield from self._tally.events() if self._tally else ()

    def _add(self, found: SourceEvent, fields: Fields, *, may_wait: bool) -> list[SourceEvent]:
        """A row whose date can be read in two ways waits, since a later one may tell which."""
        self._tally = self._tally or Tally(self._origin(), keeps_names=self._keeps_names)
        try:
            if query := logged_query(fields, self._tally.dialect, self._time_of):
                self._tally.add(query, found.number, found.line)
                self.cut_short += is_cut_short(query)
        except LeftOut as outcome:
            self.left_out[str(outcome)] += 1
        except BadInput as error:
            if not (may_wait and isinstance(error, Ambiguous)):
                return [found._replace(fault=str(error))]
            self._waiting.append((found, fields))
        return []

    def _time_of(self, stated: str) -> int:
        return self._times.read(stated) if stated else self._default_time()
