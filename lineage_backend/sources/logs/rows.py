"""What a row of a query log says, under the names that each engine gives its columns."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from lineage_backend.core.errors import BadInput

QUERY_COLUMNS = (
    "query_text",
    "statement_text",
    "querytxt",
    "query",
    "sql",
    "statement",
    "sql_text",
)
_PARTS_OF_A_TABLE = ("project_id", "dataset_id", "table_id")
# A name with a dot is a field of an object, or a column that an export has made of that.
_FIELDS = {
    "query": QUERY_COLUMNS,
    "time": (
        *("end_time", "endtime", "end", "status.completiondatetime", "event_time_microseconds"),
        *("start_time", "starttime", "creation_time", "create_time", "created"),
        *("status.submissiondatetime", "time", "timestamp", "event_time"),
    ),
    "database": (
        *("database_name", "database", "datname", "dbname", "db", "current_database"),
        *("project_id", "catalog", "queryexecutioncontext.catalog"),
    ),
    "schema": ("schema_name", "schema", "queryexecutioncontext.database"),
    "user": (
        *("user_name", "username", "user_email", "executed_by", "usename", "user"),
        *("user_id", "userid"),
    ),
    "session": ("session_id", "session_info.session_id", "parent_job_id", "pid", "thread_id"),
    "status": (
        "execution_status",
        "query_status",
        "query_state",
        "status.state",
        "status",
        "state",
    ),
    "error": (
        *("error_result", "error_result.reason", "error_result.message"),
        *("error_message", "error_code", "error_type", "error"),
        *("exception", "exception_code", "aborted", "failed"),
    ),
    "success": ("success", "succeeded"),
    "type": ("type",),
    "job": ("job", "job_name"),
    "destination": ("destination_table",),
    "destination_parts": tuple(f"destination_table.{each}" for each in _PARTS_OF_A_TABLE),
    "is_initial": ("is_initial_query",),
}
_MEANINGS = {name: meaning for meaning, names in _FIELDS.items() for name in names}
_RANKS = {name: rank for rank, name in enumerate(_MEANINGS)}
_EMPTY = ("", "NULL", "\\N")
_FALSE = re.compile(r"0+(?:\.0+)?|false|f|no|n|none|nan|n/a|-|\{\}|\[\]", re.IGNORECASE)
_COMPLETED = re.compile(r"succe|finish|queryfinish|complete|done|ok|idle|pass|0+$", re.IGNORECASE)
_FAILED = re.compile(
    r"fail|cancel|abort|error|incident|exception|kill|time[d_ ]*out|reject", re.IGNORECASE
)
_UNFINISHED = re.compile(
    r"run|queue|pend|wait|block|resum|plan|start|querystart|active|execut|return|submit|dispatch"
    r"|finishing|in.progress",
    re.IGNORECASE,
)
# ClickHouse has the status under `type`, where other logs have the kind of statement.
_CLICKHOUSE_STATUS = re.compile(r"Query(?:Start|Finish)|Exception\w+")
_HAS_A_WORD = re.compile(r"\b[^\W\d]")
_ESCAPED_BREAK = re.compile(r"\\[nrt]")
# The lengths at which engines cut a query's text.
_CUT_AT = {"redshift": 4000, "snowflake": 100_000, "clickhouse": 100_000}
# No parser takes this, so the tables that the rest names are in doubt and none is invented.
_CUT_MARK = "\n) ) the log has cut this query short"

Fields = dict[str, list[str]]
# A source table, its column, a target table and its column.
RecordedEdge = tuple[str, str, str, str]


class LoggedQuery(NamedTuple):
    """It ran so many `times` up to `time`. With `since`, all that is known is the period.

    `destination` is a table that the engine has filled with its result, or from a file.
    """

    text: str
    time: int
    user: str = ""
    session: str = ""
    database: str = ""
    schema: str = ""
    job: str = ""
    destination: str = ""
    recorded: tuple[RecordedEdge, ...] = ()
    times: int = 1
    since: int | None = None


class LeftOut(Exception):
    """The query did not complete. The message says what became of it."""


def is_logged_query(value: object) -> bool:
    fields = fields_of(value) if isinstance(value, dict) and "eventTime" not in value else {}
    return not fields.keys().isdisjoint(["query", "destination", "destination_parts"])


def fields_of(row: Mapping[str, Any]) -> Fields:
    """Return by meaning the values that are not empty."""
    if dict in map(type, row.values()):
        row = dict(_flattened(row))
    found: Fields = {}
    for name, meaning in _columns(tuple(row)):
        if (value := row[name]) is not None:
            text = str(value).replace("\0", " ").strip().strip("\x1a")
            if len(text) > 4 or text.upper() not in _EMPTY:
                found.setdefault(meaning, []).append(text)
    return found


def logged_query(fields: Fields, dialect: str, time_of: Callable[[str], int]) -> LoggedQuery | None:
    """Raises LeftOut and BadInput. None if it is no query."""
    text, destination = fields.get("query", [""])[0], _destination(fields)
    # ClickHouse also logs the parts of a query that other servers have run.
    if not (_HAS_A_WORD.search(text) or destination) or fields.get("is_initial") == ["0"]:
        return None
    _require_completed(fields)
    longest = _CUT_AT.get(dialect)
    if longest and longest - 10 <= len(text.encode()) <= longest and not text.endswith(";"):
        text = text.rsplit(maxsplit=1)[0] + _CUT_MARK
    if dialect == "redshift":
        text = _ESCAPED_BREAK.sub("\n", text)
    named = ("time", "user", "session", "database", "schema", "job")
    time, user, session, database, schema, job = (fields.get(each, [""])[0] for each in named)
    return LoggedQuery(text, time_of(time), user, session, database, schema, job, destination)


def is_cut_short(query: LoggedQuery) -> bool:
    return query.text.endswith(_CUT_MARK)


def _destination(fields: Fields) -> str:
    """BigQuery keeps every result in a table, in a hidden dataset unless the job names one."""
    parts = fields.get("destination_parts", [])
    for given in fields.get("destination", ()):
        try:
            named = json.loads(given) if given.startswith("{") else None
            own = named and named.get("destination_table", named)
            parts = [own[each] for each in _PARTS_OF_A_TABLE] if own else [given]
        except (ValueError, KeyError, TypeError):
            raise BadInput(f"destination_table: {given[:60]!r} names no table") from None
    table = ".".join(filter(None, parts))
    return "" if "._" in table.rpartition(".")[0] else table


def _require_completed(fields: Fields) -> None:
    kinds = filter(_CLICKHOUSE_STATUS.fullmatch, fields.get("type", ()))
    statuses = [*fields.get("status", ()), *kinds]
    has_error = not all(map(_FALSE.fullmatch, fields.get("error", ())))
    has_error = has_error or any(map(_FALSE.fullmatch, fields.get("success", ())))
    if has_error or any(map(_FAILED.search, statuses)):
        raise LeftOut("failed")
    if any(map(_UNFINISHED.match, statuses)):
        raise LeftOut("had not ended")
    if statuses and not any(map(_COMPLETED.match, statuses)):
        raise BadInput(f"the status {statuses[0][:60]!r} is not known; use SUCCESS or FAILED")


def _flattened(row: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in row.items():
        if not isinstance(value, dict):
            yield name, value
        elif name == "QueryExecution":
            yield from _flattened(value)
        else:
            yield from ((f"{name}.{inner}", each) for inner, each in value.items())
            yield from [(name, any(value.values()))] if "error" in name.lower() else ()


@lru_cache(maxsize=256)
def _columns(names: tuple[str, ...]) -> list[tuple[str, str]]:
    plain = {name.strip(" \t\ufeff").lower().replace(" ", "_"): name for name in names}
    known = sorted(plain.keys() & _MEANINGS.keys(), key=_RANKS.__getitem__)
    return [(plain[each], _MEANINGS[each]) for each in known]
