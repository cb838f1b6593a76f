"""The shop's events. On the last night the rates do not come, and most orders miss their join."""

import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from lineage_backend.openlineage.events import Event
from lineage_backend.openlineage.parse import parse_value
from lineage_backend_client.dashboards import events_of
from . import shop
from .shop import Job, Table

_FIRST_NIGHT = datetime(2026, 3, 1, tzinfo=UTC)
_BROKEN_NIGHT = 6
_NIGHT_OF_THE_DROP = 3
_DAG = "nightly"
_ERROR = "HTTP 503 from bank.example after 3 tries"
_PRODUCER = "urn:lineage-backend:demo"
_SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json"

_Json = dict[str, object]


def demo_events() -> list[Event]:
    """Always the same events, so loading them again changes nothing."""
    return [parse_value(event) for event in _history()]


def _history() -> Iterator[_Json]:
    for night in range(_BROKEN_NIGHT + 1):
        midnight = _FIRST_NIGHT + timedelta(days=night)
        yield _event(shop.STREAM, 0, "RUNNING" if night else "START", midnight)
        yield from _dag(night, midnight)
        for job in shop.NIGHTLY:
            yield from _run(job, night, midnight + timedelta(minutes=job.minute))
    # Left running, the stream would have been silent ever since.
    yield _event(shop.STREAM, 0, "COMPLETE", midnight + timedelta(hours=3))
    yield from events_of("superset", "bi.shop.example", [shop.DASHBOARD], _FIRST_NIGHT.isoformat())


def _dag(night: int, midnight: datetime) -> Iterator[_Json]:
    ending = "FAIL" if night == _BROKEN_NIGHT else "COMPLETE"
    for kind, minute in (("START", 20), (ending, 160)):
        yield _envelope(kind, midnight + timedelta(minutes=minute)) | _dag_run(night)


def _dag_run(night: int) -> _Json:
    return {"run": {"runId": _run_id(_DAG, night)}, "job": {"namespace": "airflow", "name": _DAG}}


def _run(job: Job, night: int, start: datetime) -> Iterator[_Json]:
    end = start + timedelta(minutes=4)
    if job.output == shop.WEEKLY and night >= _NIGHT_OF_THE_DROP:
        if night == _NIGHT_OF_THE_DROP:
            dropped = _facet(lifecycleStateChange="DROP")
            event = _event(job._replace(name="cleanup", columns={}), night, "COMPLETE", end)
            yield event | {"outputs": [_dataset(job.output, lifecycleStateChange=dropped)]}
        return
    yield _event(job, night, "START", start)
    if night == _BROKEN_NIGHT and job.output == shop.RATES:
        error = _facet(message=_ERROR, programmingLanguage="python")
        yield _event(job, night, "FAIL", end, errorMessage=error)
    else:
        is_short = night == _BROKEN_NIGHT and job.output == shop.STAGED_ORDERS
        share = 0.18 if is_short else 1 + (night * 5 % 7 - 3) / 50
        yield _event(job, night, "COMPLETE", end, round(job.rows * share))


def _event(
    job: Job, run: int, kind: str, time: datetime, rows: int | None = None, **run_facets: _Json
) -> _Json:
    sources = [source for column in job.columns.values() for source in column]
    inputs = dict.fromkeys(table for table, _ in [*sources, *job.filters])
    # dbt sends only its SQL, and the server finds the columns in that.
    lineage = {} if job.engine == "dbt" else {"columnLineage": _column_lineage(job)}
    checks = [{"assertion": "not_null", "column": name, "success": True} for name in job.checked]
    tested = {"dataQualityAssertions": _facet(assertions=checks)} if checks and rows else {}
    output = _dataset(job.output, **lineage, **tested)
    if rows is not None:
        output["outputFacets"] = {"outputStatistics": _facet(rowCount=rows)}
    processing = "STREAMING" if job is shop.STREAM else "BATCH"
    facets = {
        "jobType": _facet(processingType=processing, integration=job.engine.upper()),
        "ownership": _facet(owners=[{"name": job.output.owner}]),
        **({"sql": _facet(query=job.sql)} if job.sql else {}),
    }
    if job.name.startswith(f"{_DAG}."):
        run_facets["parent"] = _facet(**_dag_run(run))
    return _envelope(kind, time) | {
        "run": {"runId": _run_id(job.name, run), "facets": run_facets},
        "job": {"namespace": job.engine, "name": job.name, "facets": facets},
        "inputs": [_dataset(table) for table in inputs],
        "outputs": [output],
    }


def _envelope(kind: str, time: datetime) -> _Json:
    spec = f"{_SPEC}#/$defs/RunEvent"
    return {
        "eventType": kind,
        "eventTime": time.isoformat(),
        "producer": _PRODUCER,
        "schemaURL": spec,
    }


def _run_id(job: str, run: int) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{_PRODUCER}:{job}:{run}"))


def _column_lineage(job: Job) -> _Json:
    def sources_of(column: str) -> list[_Json]:
        is_hashed = (job.output, column) == shop.HASHED
        return [_field(*source, type="DIRECT", masking=is_hashed) for source in job.columns[column]]

    fields = {column: {"inputFields": sources_of(column)} for column in job.columns}
    return _facet(
        fields=fields, dataset=[_field(*source, type="INDIRECT") for source in job.filters]
    )


def _dataset(table: Table, **facets: _Json) -> _Json:
    facets |= {
        "schema": _facet(fields=[{"name": n, "type": t} for n, t in table.types.items()]),
        "documentation": _facet(description=table.description),
        "ownership": _facet(owners=[{"name": table.owner}]),
    }
    personal_table, column = shop.PERSONAL
    if table == personal_table:
        facets["tags"] = _facet(tags=[{"key": "PII", "value": "true", "field": column}])
    return {"namespace": table.namespace, "name": table.name, "facets": facets}


def _field(table: Table, column: str, **transformation: object) -> _Json:
    name = {"namespace": table.namespace, "name": table.name}
    return {**name, "field": column, "transformations": [transformation]}


def _facet(**fields: object) -> _Json:
    return {"_producer": _PRODUCER, "_schemaURL": f"{_SPEC}#/$defs/BaseFacet", **fields}
