"""PostgreSQL's own log, as `csvlog` or `jsonlog`.

A statement is logged as a message, and with `log_statement` before it runs. The field called
`statement` is there only on the error of one that has failed.
"""

import re
from collections.abc import Iterator

from ..source import SourceEvent
from ..sql_events import Json

# Under the names that jsonlog has. Later versions add columns at the end.
CSVLOG_COLUMNS = [
    *("timestamp", "user", "dbname", "pid", "remote_host", "session_id", "line_num", "ps"),
    *("session_start", "vxid", "txid", "error_severity", "state_code", "message", "detail", "hint"),
    *("internal_query", "internal_position", "context", "statement", "cursor_position"),
    *(f"more_{number}" for number in range(20)),
]
_CSVLOG = re.compile(r'\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} [^,]++,(?:(?:"[^"]*+")?,){2}\d++,')
_STATEMENT = re.compile(r"(?:duration: [\d.]+ ms\s+)?(?:statement|execute [^:]*): (.*)", re.DOTALL)
_Row = tuple[SourceEvent, Json]


def starts_a_csvlog(line: str) -> bool:
    return _CSVLOG.match(line) is not None


def is_message(row: Json) -> bool:
    return "error_severity" in row and "message" in row


class Statements:
    """Holds each session's last statement until it is clear that no error follows it."""

    def __init__(self) -> None:
        self._last: dict[str, _Row] = {}

    def add(self, found: SourceEvent, message: Json) -> Iterator[_Row]:
        session, text = str(message.get("session_id")), str(message["message"])
        if message["error_severity"] in ("ERROR", "FATAL") and session in self._last:
            if self._last[session][1]["query"].strip() == str(message.get("statement")).strip():
                self._last[session][1]["error"] = True
        elif (statement := _STATEMENT.match(text)) or text.startswith("disconnection:"):
            yield from [self._last.pop(session)] if session in self._last else ()
            if statement:
                own = {name: message.get(name) for name in CSVLOG_COLUMNS[:6]}
                self._last[session] = found, own | {"query": statement[1]}

    def remaining(self) -> Iterator[_Row]:
        yield from self._last.values()
