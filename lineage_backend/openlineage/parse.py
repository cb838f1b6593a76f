"""Reads one event. A fault in a facet is a warning; one in a required field is an error."""

import hashlib
import json
import re
from typing import Any

from msgspec.structs import replace

from lineage_backend.core.errors import BadInput, TooLarge
from lineage_backend.core.limits import DEFAULT_LIMITS, Limits, set_by
from lineage_backend.core.passwords import value_without_passwords
from lineage_backend.core.times import parse_time
from lineage_backend.naming.names import JobName, dataset_name
from .dbt import as_snapshot
from .documents import JsonDocument, canonical_text
from .events import Event, EventDataset, EventJob, EventRun, EventType, first_id_at
from .facets import DBT_SNAPSHOT, SQL, Facets, Query, query_of, read_facets
from .parts import event_dataset, event_job, event_run, with_io_facets
from .size import is_deeper, shared_column_edges
from .trino import as_logged_query

_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD]")
_KINDS = {dict: "an object", list: "an array", str: "text", bool: "true or false"}


def parse_event(document: JsonDocument, limits: Limits = DEFAULT_LIMITS) -> Event:
    """Raises BadInput, naming the field, or TooLarge."""
    if is_deeper(document.text, limits.nesting):
        raise TooLarge(
            f"event: nested too deeply, past {limits.nesting} levels; {set_by('nesting')}"
        )
    if shared_column_edges(document.value) > limits.run_edges:
        raise too_many_edges(limits.run_edges)
    try:
        return _parse(document)
    except RecursionError:
        raise BadInput("event: nested too deeply") from None


def too_many_edges(most: int) -> TooLarge:
    return TooLarge(f"event: gives its run more than {most:,} edges; {set_by('run_edges')}")


def parse_value(value: object) -> Event:
    """Parse an event that was built in Python, and so came as no text."""
    return parse_event(JsonDocument(json.dumps(value), value))


def parse_stored(text: str) -> Event:
    """Parse an event that was accepted once, and to which no limit applies any more."""
    return _parse(JsonDocument(text, json.loads(text)))


def stored_value(text: str) -> Any:
    """Return a stored event's JSON, fit to be sent as UTF-8."""
    value = json.loads(text)
    return _without_surrogates(value) if _ESCAPED_SURROGATE.search(text) else value


def shown_value(text: str) -> Any:
    """As `stored_value`, for an answer that needs no admin."""
    return value_without_passwords(stored_value(text), None if "\\" in text else text)


def shown_text(text: str) -> str:
    """Return a stored event as it came, unless it holds a secret."""
    shown = shown_value(text)
    return text if shown == stored_value(text) else json.dumps(shown)


def _parse(document: JsonDocument) -> Event:
    if isinstance(document.value, list):
        raise BadInput("event: must be an object; post an array to /api/v1/lineage/batch")
    canonical = canonical_text(document.value)
    value = _without_surrogates(document.value) if "\\ud" in canonical else document.value
    event = _object(value_without_passwords(value, canonical), "event")
    warnings: list[str] = []
    time = _time(event)
    run, job, inputs = None, None, _datasets(event, "inputs", 0, warnings)
    after_inputs = len(event.get("inputs") or ())
    if not event.get("job") and event.get("dataset") is not None:
        found = _dataset(event["dataset"], "dataset", after_inputs, warnings)
        outputs: tuple[EventDataset, ...] = (found,) if found else ()
    else:
        job, run = _job(event, warnings), _run(event, warnings)
        outputs = _datasets(event, "outputs", after_inputs, warnings)
        if SQL.name in job.facets:
            job = replace(job, query=_query(value, inputs + outputs, job.dbt_kind))
    event_type = _type(event, warnings)
    parsed = Event(
        id=first_id_at(time) + hashlib.blake2b(canonical.encode(), digest_size=16).hexdigest(),
        text=document.text,
        time=time,
        type=event_type,
        run=run,
        job=job,
        inputs=inputs,
        outputs=outputs,
        warnings=tuple(dict.fromkeys(warnings)),
    )
    return as_logged_query(parsed, event)


def _query(event: Any, datasets: tuple[EventDataset, ...], dbt_kind: str | None) -> Query | None:
    """Read with its passwords, since taking those out can break its syntax."""
    facets = {name: each for name, each in event["job"]["facets"].items() if isinstance(each, dict)}
    if dbt_kind == "SNAPSHOT" and isinstance(text := facets[SQL.name].get("query"), str):
        facets[SQL.name] = facets[SQL.name] | {
            "query": as_snapshot(text, Facets(facets)[DBT_SNAPSHOT])
        }
    namespaces = (each.dataset.namespace for each in datasets)
    return query_of(Facets(facets), event.get("producer"), namespaces)


def _without_surrogates(value: object) -> object:
    """Replace half characters, which Java leaves when it cuts a string and UTF-8 cannot hold."""
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def _time(event: dict[str, Any]) -> int:
    text = _text(event.get("eventTime"), "eventTime")
    try:
        return parse_time(text)
    except ValueError:
        raise BadInput(
            f"eventTime: {text[:60]!r} is not an ISO 8601 time such as 2026-03-01T02:00:00Z"
        ) from None


def _type(event: dict[str, Any], warnings: list[str]) -> EventType:
    given = str(event.get("eventType") or "OTHER")
    known = EventType.__members__.get(given.strip().upper())
    if known is None:
        warnings.append(f"eventType: {given[:60]!r} is unknown and read as OTHER")
        return EventType.OTHER
    return known


def _run(event: dict[str, Any], warnings: list[str]) -> EventRun | None:
    if event.get("run") is None:
        return None
    run = _object(event["run"], "run")
    run_id = _filled_text(run.get("runId"), "run.runId")
    return event_run(run_id, run.get("facets"), warnings)


def _job(event: dict[str, Any], warnings: list[str]) -> EventJob:
    if event.get("job") is None:
        raise BadInput("job: missing; an event needs `job`, or `dataset` if it is a dataset event")
    job = _object(event["job"], "job")
    namespace = _filled_text(job.get("namespace"), "job.namespace")
    name = JobName(namespace.strip(), _filled_text(job.get("name"), "job.name").strip())
    return event_job(name, job.get("facets"), warnings)


def _datasets(
    event: dict[str, Any], side: str, first_position: int, warnings: list[str]
) -> tuple[EventDataset, ...]:
    listed = event.get(side)
    if listed is None:
        return ()
    if not isinstance(listed, list):
        raise _wrong_kind(listed, side, "an array")
    datasets = (
        _dataset(value, f"{side}[{i}]", first_position + i, warnings)
        for i, value in enumerate(listed)
    )
    return tuple(filter(None, datasets))


def _dataset(value: object, path: str, position: int, warnings: list[str]) -> EventDataset | None:
    dataset = _object(value, path)
    namespace = _text(dataset.get("namespace"), f"{path}.namespace")
    name = _text(dataset.get("name"), f"{path}.name")
    if not (namespace.strip() and name.strip()):
        warnings.append(f"{path}.{'name' if namespace.strip() else 'namespace'}: empty; skipped")
        return None
    section = "inputFacets" if path.startswith("inputs") else "outputFacets"
    found = event_dataset(
        dataset_name(namespace, name), dataset.get("facets"), f"{path}.facets", warnings
    )
    io_facets = read_facets(dataset.get(section), f"{path}.{section}", "io", warnings)
    return with_io_facets(found, position, io_facets)


def _object(value: object, path: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _wrong_kind(value, path, "an object")
    return value


def _text(value: object, path: str) -> str:
    if not isinstance(value, str):
        raise _wrong_kind(value, path, "text")
    return value


def _filled_text(value: object, path: str) -> str:
    text = _text(value, path)
    if not text.strip():
        raise BadInput(f"{path}: must not be empty")
    return text


def _wrong_kind(value: object, path: str, expected: str) -> BadInput:
    if value is None:
        return BadInput(f"{path}: missing or null; must be {expected}")
    return BadInput(f"{path}: must be {expected}, not {_KINDS.get(type(value), 'a number')}")
