"""Makes ordinary events of `.sql` files and of query logs. The server parses their SQL."""

import csv
import json
import re
import uuid
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from itertools import takewhile
from pathlib import Path
from typing import IO, Any, NamedTuple

from lineage_backend.core.errors import BadInput
from lineage_backend.core.times import SECOND, format_time, parse_time
from lineage_backend.openlineage.facets import SQL_DEFAULTS
from .scanner import ScannedEvent

Json = dict[str, Any]

_PRODUCER = "urn:lineage-backend:load"
_SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs"
_RUN_IDS = uuid.UUID("7b1d6a0e-2c53-4f0a-9a47-3e8f5c6d1b90")
# What the logs of Snowflake, BigQuery, Redshift, Databricks, Trino and Postgres call each field.
_FIELDS = {
    "query": ("query_text", "statement_text", "querytxt", "query", "sql", "statement"),
    "time": (
        "end_time",
        "endtime",
        "start_time",
        "starttime",
        "creation_time",
        "time",
        "timestamp",
    ),
    "database": ("database_name", "database", "datname", "catalog"),
    "schema": ("schema_name", "schema"),
    "status": ("execution_status", "status", "state"),
    "error": ("error_result", "error_message", "error"),
    "job": ("job", "job_name"),
}
_FAILED = re.compile(r"fail|cancel|abort|error|incident", re.IGNORECASE)
_VARYING = re.compile(
    r"'(?:[^']|'')*+'?|--[^\n]*+|/\*.*?(?:\*/|\Z)|\d{6,}+|\d{4}_\d\d_\d\d", re.DOTALL
)
_WORDS = re.compile(r"\b[^\W\d][\w.]*+")
_LONGEST_TITLE = 60


class SqlOrigin(NamedTuple):
    """Where SQL runs, and the namespace of the jobs that are made of it."""

    namespace: str
    dialect: str | None = None
    database: str | None = None
    schema: str | None = None
    job_namespace: str | None = None


def facet(**fields: object) -> Json:
    given = {name: value for name, value in fields.items() if value is not None}
    return {"_producer": _PRODUCER, "_schemaURL": f"{_SPEC}/BaseFacet", **given}


def event_text(kind: str, time: int, **parts: object) -> str:
    header = {"eventTime": format_time(time), "producer": _PRODUCER, "schemaURL": f"{_SPEC}/{kind}"}
    return json.dumps(header | parts)


def sql_facets(query: str, origin: SqlOrigin) -> Json:
    defaults = facet(namespace=origin.namespace, database=origin.database, schema=origin.schema)
    return {"sql": facet(query=query, dialect=origin.dialect), SQL_DEFAULTS.name: defaults}


def time_of(file: Path) -> int:
    return file.stat().st_mtime_ns // 1000


def of_sql_file(file: Path, text: str, origin: SqlOrigin) -> Iterator[ScannedEvent]:
    """The job is called by the file's path in its repository, so it is one job in every clone."""
    path = file.resolve()
    roots = (*(each for each in path.parents if (each / ".git").exists()), Path.cwd().resolve())
    name = next((path.relative_to(root) for root in roots if path.is_relative_to(root)), path)
    facets = sql_facets(text.replace("\ufeff", "").removesuffix("\x1a"), origin)
    job = {"namespace": origin.job_namespace or "sql", "name": name.as_posix(), "facets": facets}
    if text.strip():
        yield ScannedEvent(1, 1, event_text("JobEvent", time_of(file), job=job))


def rows_of_csv(text: IO[str]) -> Iterator[tuple[int, Json]]:
    """Yield each row with its line. The header tells which character parts the cells."""
    header = text.readline()
    delimiter = max(",;\t|", key=header.count)
    names = next(csv.reader([header], delimiter=delimiter), [])
    if header and _field(dict.fromkeys(names, "-"), "query") is None:
        raise BadInput(f"no column holds the query; call it one of {', '.join(_FIELDS['query'])}")
    csv.field_size_limit(2**31 - 1)
    rows, line = csv.reader(text, delimiter=delimiter, strict=True), 2
    try:
        for cells in rows:
            if len(cells) > len(names):
                raise csv.Error(f"{len(cells)} cells under {len(names)} names; quote the query")
            yield line, dict(zip(names, cells, strict=False))
            line = rows.line_num + 2
    except csv.Error as error:
        raise BadInput(f"line {line}: {error}") from None


def is_logged_query(value: object) -> bool:
    return isinstance(value, dict) and "eventTime" not in value and bool(_field(value, "query"))


def of_logged_query(row: Json, origin: SqlOrigin, default_time: int) -> str | None:
    """Return a completed run, or None for a query that failed. Raises BadInput."""
    query, status = _field(row, "query"), _field(row, "status") or ""
    if not query or _FAILED.match(status) or _field(row, "error"):
        return None
    stated = _field(row, "time")
    time = _logged_time(stated) if stated else default_time
    origin = origin._replace(
        database=_field(row, "database") or origin.database,
        schema=_field(row, "schema") or origin.schema,
    )
    name = _field(row, "job") or _name_of_query(query, origin)
    job = {
        "namespace": origin.job_namespace or "sql",
        "name": name,
        "facets": sql_facets(query, origin),
    }
    run = {"runId": str(uuid.uuid5(_RUN_IDS, json.dumps([time, job])))}
    return event_text("RunEvent", time, eventType="COMPLETE", run=run, job=job)


def _field(row: Mapping[str, object], meaning: str) -> str | None:
    plain = {name.strip().lower().replace(" ", "_"): value for name, value in row.items()}
    texts = (str(value).strip() for name in _FIELDS[meaning] if (value := plain.get(name)))
    return next((text for text in texts if text.upper() not in ("", "NULL", "\\N")), None)


def _logged_time(text: str) -> int:
    """Warehouses put a space before the zone. A number counts seconds or milliseconds."""
    try:
        if re.fullmatch(r"[0-9]{9,13}(\.[0-9]+)?", text):
            return round(float(text) * (SECOND if float(text) < 1e11 else 1000))
        return parse_time(re.sub(r" (?:UTC|(?=[-+Z]))", "", text))
    except ValueError:
        raise BadInput(f"{text[:60]!r} is not a time such as 2026-03-01 02:00:00") from None


def _name_of_query(query: str, origin: SqlOrigin) -> str:
    """Queries that differ only in their literals, dates and comments are runs of one job."""
    words = _WORDS.findall(_VARYING.sub(" ", query).lower())
    digest = blake2b(json.dumps([words, origin[:4]]).encode(), digest_size=5).hexdigest()
    shown = takewhile(lambda word: word not in ("select", "as", "password", "by"), words[1:4])
    return f"{' '.join([*words[:1], *shown])[:_LONGEST_TITLE]} {digest}".strip()
