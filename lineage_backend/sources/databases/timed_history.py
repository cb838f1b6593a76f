"""The history of an engine that keeps a row for each query."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from lineage_backend.core.times import DAY, SECOND
from ..logs.rows import LeftOut, LoggedQuery, fields_of, logged_query
from .engine import History, Reader

_FIRST_REACH = 30 * DAY


def timed_history(
    dialect: str, now: str, query: str, delay_seconds: float
) -> Callable[[Reader, Any], History]:
    """`now` gives the engine's clock, and `query` the rows whose `end_time` is in a period.

    Times are microseconds since 1970. The period ends `delay_seconds` ago, by when the engine has
    published all its rows. A column `recorded` has the engine's own lineage, as RecordedEdges in
    JSON.
    """

    def queries(reader: Reader, after: int, until: int) -> Iterator[LoggedQuery]:
        for row in reader.stream(query, after=after, until=until):
            given = json.loads(row.get("recorded") or "[]")
            edges = {(a or "", b or "", c or "", d or "") for a, b, c, d in given}
            with suppress(LeftOut):
                if found := logged_query(fields_of(row), dialect, int):
                    yield found._replace(recorded=tuple(sorted(edges)))

    def history(reader: Reader, cursor: Any) -> History:
        until = int(reader.rows(now)[0][0]) - round(delay_seconds * SECOND)
        after = cursor if isinstance(cursor, int) else until - _FIRST_REACH
        return History(queries(reader, after, until), max(after, until))

    return history
